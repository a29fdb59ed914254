package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

// maxSamples bounds how many files a tool is asked about, where its rules differ by file.
const maxSamples = 8

// RequireRules returns a usage error for a rule that no check has on, so that its lack of findings is no all-clear.
// found are the checks' findings. A tool that cannot say what it has on is given the benefit of the doubt.
func (s *Suite) RequireRules(ctx context.Context, pool *checkout.Pool, rules []string, found []finding.Finding) error {
	rules = slices.DeleteFunc(slices.Clone(rules), func(name string) bool {
		return slices.ContainsFunc(found, func(f finding.Finding) bool { return f.IsOf(name) }) ||
			slices.ContainsFunc(s.rules, func(r *rule) bool { return strings.EqualFold(r.ID, name) })
	})
	if len(rules) == 0 {
		return nil
	}
	checkout, err := pool.Borrow(ctx, s.base.Tree())
	if err != nil {
		return err
	}
	defer checkout.Release()
	p := s.newPass(checkout, Options{})
	var known []string
	for _, c := range s.checks {
		if _, idle := s.standing.idle(c); idle || c.judgeOnly || len(rules) == 0 {
			continue
		}
		on, told := p.rulesOn(ctx, c, c.samples)
		known = append(known, on...)
		rules = slices.DeleteFunc(rules, func(name string) bool { return c.mayHave(name, on, told) })
	}
	if len(rules) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	for _, f := range found {
		known = append(known, f.Rule)
	}
	hint := "turn it on in the linter's config; `pawl check` lists the rules that have findings"
	if nearest := text.Nearest(rules[0], known); nearest != "" {
		hint = "did you mean " + nearest + "? If not, " + hint
	}
	return failure.Usage("no check has the rule %q on", rules[0]).Try("%s", hint)
}

// mayHave reports whether a check has a rule on, as far as can be known.
func (c *check) mayHave(rule string, on []string, told bool) bool {
	isOn := func(name string) bool {
		return slices.ContainsFunc(on, func(other string) bool { return strings.EqualFold(name, other) })
	}
	switch {
	case c.linter == nil:
		return true
	case !told:
		return c.linter.Rules.Form.Regexp == nil || c.linter.Rules.Form.Matches(rule)
	}
	for linter, form := range c.linter.Rules.Within {
		if isOn(linter) && form.Matches(rule) {
			return true
		}
	}
	return isOn(rule)
}

// rulesOn asks a tool which rules it has on.
func (p *pass) rulesOn(ctx context.Context, c *check, files func(*pass) []string) (on []string, told bool) {
	if c.linter == nil || len(c.linter.Rules.Command) == 0 {
		return nil, false
	}
	query := c.linter.Rules
	asked, samples := *c, []string{c.dir}
	asked.args = withoutTargets(c.args, c.targets)
	if slices.Contains(query.Command, "{file}") {
		samples = files(p)
	}
	for _, sample := range samples {
		command, err := p.command(ctx, &asked, query.Command, nil)
		if err != nil {
			return nil, false
		}
		if query.Bare {
			command.Args = query.Command
		}
		if i := slices.Index(command.Args, "{file}"); i >= 0 {
			command.Args[i] = relativeTo(c.dir, sample)
		}
		result, err := p.checkout.Run(ctx, command.Command)
		list := query.List.FindSubmatch(result.Stdout)
		if err != nil || result.ExitCode != 0 || list == nil {
			continue
		}
		told = true
		for _, match := range query.Each.FindAllSubmatch(list[1], -1) {
			on = append(on, string(match[1]))
		}
	}
	return on, told
}

// samples returns a source file of each kind and top folder.
func (c *check) samples(p *pass) []string {
	var samples []string
	met := map[string]bool{}
	for _, name := range c.sources(p.checkout.Files) {
		top, _, _ := strings.Cut(path.Dir(strings.TrimPrefix(name, c.dir+"/")), "/")
		if kind := top + "/" + path.Ext(name); !met[kind] && len(samples) < maxSamples {
			met[kind], samples = true, append(samples, name)
		}
	}
	return samples
}
