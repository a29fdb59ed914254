package check

import (
	"context"
	"path"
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

// maxNamedRules is how many rules are named one by one. Beyond that, codes such as SIM102 are given by family.
const maxNamedRules = 30

var ruleCode = regexp.MustCompile(`^([A-Z]+)\d+$`)

// RulesOn returns the project's own rules for the file of a finding, and those that its check has on, if the tool can say.
func (s *Suite) RulesOn(ctx context.Context, pool *checkout.Pool, f finding.Finding) []string {
	key := [2]string{f.Check, "rules on for " + path.Ext(f.Path)}
	on, known := s.docs.Load(key)
	if !known {
		on = strings.Join(s.askRules(ctx, pool, f), " ")
		s.docs.Store(key, on)
	}
	return append(s.forbidding(f.Path), strings.Fields(on.(string))...)
}

func (s *Suite) askRules(ctx context.Context, pool *checkout.Pool, f finding.Finding) []string {
	i := slices.IndexFunc(s.checks, func(c *check) bool { return c.name == f.Check && c.linter != nil && len(c.linter.Rules.Command) > 0 })
	if i < 0 {
		return nil
	}
	checkout, err := pool.Borrow(ctx, s.base.Tree())
	if err != nil {
		return nil
	}
	defer checkout.Release()
	on, _ := s.newPass(checkout, Options{}).rulesOn(ctx, s.checks[i], func(*pass) []string { return []string{f.Path} })
	if len(on) > maxNamedRules {
		for n, rule := range on {
			on[n] = ruleCode.ReplaceAllString(rule, "$1*")
		}
	}
	return slices.Compact(on)
}

// forbidding names the project's own rules for the text of a file, each with what it forbids.
func (s *Suite) forbidding(name string) (rules []string) {
	for _, r := range s.rules {
		if r.Forbid != "" && (len(r.Files) == 0 || matchesAny(r.Files, name)) && !matchesAny(r.Exclude, name) {
			rules = append(rules, r.ID+" (forbids "+r.Forbid+")")
		}
	}
	return rules
}
