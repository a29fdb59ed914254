package check

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

const maxRuleDoc = 4 << 10

var plainRule = regexp.MustCompile(`^\w[\w:./-]*$`)

// RuleDoc returns the documentation that a finding's own tool has for its rule, or "".
func (s *Suite) RuleDoc(ctx context.Context, pool *checkout.Pool, tree git.Tree, f finding.Finding) string {
	if i := slices.IndexFunc(s.rules, func(r *rule) bool { return r.ID == f.Rule }); i >= 0 && f.Check == houseRules {
		return s.rules[i].describe()
	}
	i := slices.IndexFunc(s.checks, func(c *check) bool { return c.name == f.Check && c.linter != nil && len(c.linter.Explain) > 0 })
	if i < 0 || !plainRule.MatchString(f.Rule) {
		return ""
	}
	key := [2]string{f.Check, f.Rule}
	if known, ok := s.docs.Load(key); ok {
		return known.(string)
	}
	checkout, err := pool.Borrow(ctx, tree)
	if err != nil {
		return ""
	}
	defer checkout.Release()
	command := proc.Command{Dir: s.checks[i].dir, Timeout: time.Minute}
	for _, word := range s.checks[i].linter.Explain {
		command.Args = append(command.Args, strings.ReplaceAll(word, "{rule}", f.Rule))
	}
	result, err := checkout.Run(ctx, command)
	if err != nil {
		return ""
	}
	doc := ""
	if result.ExitCode == 0 {
		doc = text.Clip(strings.TrimSpace(string(result.Stdout)), maxRuleDoc)
	}
	s.docs.Store(key, doc)
	return doc
}
