package check

import (
	"context"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/configedit"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// A Rule is one that the user has turned on for a check, on top of its config.
type Rule struct {
	Check string `json:"check"`
	Dir   string `json:"dir"`
	// Name is as the config spells it, and IDs are as findings do. Group says that it stands for a family of rules.
	Name  string   `json:"name"`
	IDs   []string `json:"ids"`
	Group bool     `json:"group,omitempty"`
	// Standard says that it is on unless the config turns it off, and On that the config has it on already.
	Standard bool `json:"standard,omitempty"`
	On       bool `json:"on,omitempty"`
	// Scopes are the files for which its plugin is loaded, if not all.
	Scopes []configedit.Scope `json:"scopes,omitempty"`
	// Except names the source files and configs that keep it off for all that they take in.
	Except []string `json:"except,omitempty"`
	// Apart names the configs in folders below that do not take it from the main one, and so are edited too.
	Apart []string `json:"apart,omitempty"`
	// ByConfig and ByFlag say how pawl's own runs of the tool turn it on.
	ByConfig bool `json:"by_config,omitempty"`
	ByFlag   bool `json:"by_flag,omitempty"`
	// Overruled says that the tool has it off even with the edited config.
	Overruled bool `json:"overruled,omitempty"`
}

// Rules are all that the user has turned on.
type Rules []Rule

// Cover reports whether a finding is of one of the rules.
func (rules Rules) Cover(f finding.Finding) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.Check == f.Check && slices.Contains(r.IDs, f.Rule) })
}

// Names lists the rules once each.
func (rules Rules) Names() []string {
	var names []string
	for _, r := range rules {
		names = append(names, r.Name)
	}
	return distinct(names)
}

func (rules Rules) of(c *check) Rules {
	return slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.Check != c.name || r.Dir != c.dir })
}

// With returns a suite that also has some rules on.
func (s *Suite) With(rules Rules) *Suite {
	with := &Suite{
		base: s.base, rules: s.rules, exemptions: s.exemptions, baseline: s.baseline, kinds: s.kinds,
		config: s.config, styles: s.styles, notices: s.notices,
	}
	for _, c := range s.checks {
		with.checks = append(with.checks, c.with(rules.of(c)))
	}
	for _, r := range rules {
		for _, name := range r.Except {
			with.notices = append(slices.Clip(with.notices), name+" keeps "+r.Name+" off, so the rule finds nothing in the code that this takes in")
		}
	}
	return with
}

// On returns a suite of the same checks, for a base that differs in its marks alone.
func (s *Suite) On(base *git.Files) *Suite {
	on := s.With(nil)
	on.base = base
	return on
}

func (c check) with(rules Rules) *check {
	if c.enabled = rules; len(rules) > 0 {
		// Were the tool passed over, the rule would seem to have no findings.
		c.optional, c.guessed = false, false
	}
	return &c
}

// turnOn writes the check's edited config into the checkout, and returns its further flags.
func (p *pass) turnOn(c *check) (own, passed []string, err error) {
	var inConfig Rules
	for _, r := range c.enabled {
		if r.ByConfig {
			inConfig = append(inConfig, r)
		}
		for i := 0; r.ByFlag && i < len(c.linter.Enable.Flags); i++ {
			own = append(own, strings.ReplaceAll(c.linter.Enable.Flags[i], "{rule}", r.Name))
		}
	}
	if c.linter.Enable.Passed {
		own, passed = nil, own
	}
	if len(inConfig) == 0 {
		return own, passed, nil
	}
	edit := c.editConfig(p.checkout.Files, inConfig)
	if edit.Why != "" {
		return nil, nil, failure.Usage("cannot turn on %s in %s: %s", inConfig[0].Name, edit.File, edit.Why).Try("turn it on there yourself")
	}
	root, err := os.OpenRoot(p.checkout.Dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	for name, content := range edit.Edits {
		p.disturbed, p.overlaid = true, append(p.overlaid, name)
		if err := root.WriteFile(name, content, 0o644); err != nil {
			return nil, nil, err
		}
	}
	return own, passed, nil
}

// Resolve finds the rules that the user named, as RULE or CHECK:RULE, and the way to turn each on.
func (s *Suite) Resolve(ctx context.Context, pool *checkout.Pool, names []string) (Rules, error) {
	checkout, err := pool.Borrow(ctx, s.base.Tree())
	if err != nil {
		return nil, err
	}
	defer checkout.Release()
	p := s.newPass(checkout, Options{})
	var catalogs []catalog
	for _, c := range s.checks {
		if !c.canEnable() || slices.ContainsFunc(catalogs, func(other catalog) bool { return other.check.label() == c.label() }) {
			continue
		}
		all, err := p.catalogOf(ctx, c)
		if err != nil && (!c.optional || ctx.Err() != nil) {
			return nil, err
		} else if err == nil {
			catalogs = append(catalogs, all)
		}
	}
	var named, rules Rules
	for _, name := range names {
		found, err := s.find(catalogs, strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		for _, r := range found {
			if !slices.ContainsFunc(named, func(other Rule) bool { return other.Check == r.Check && other.Dir == r.Dir && other.Name == r.Name }) {
				named = append(named, r)
			}
		}
	}
	for _, all := range catalogs {
		own := named.of(all.check)
		for i := range own {
			if own[i].Except, err = all.check.silencing(s.base, own[i].Name); err != nil {
				return nil, err
			}
		}
		if err := p.chooseMeans(ctx, all.check, own); err != nil {
			return nil, err
		}
		rules = append(rules, own...)
	}
	return rules, ctx.Err()
}

// silencing returns the roots of the code that turn a rule off, which no config can overrule. It fails if all do.
func (c *check) silencing(files *git.Files, rule string) (silent []string, err error) {
	how := c.linter.Enable
	if len(how.Roots) == 0 {
		return nil, nil
	}
	roots := slices.DeleteFunc(c.sources(files), func(name string) bool { return !slices.Contains(how.Roots, path.Base(name)) })
	for _, name := range roots {
		content, _ := files.Read(name)
		names := func(match []string) bool { return slices.Contains(memberID.FindAllString(match[1], -1), rule) }
		if slices.ContainsFunc(how.Silences.FindAllStringSubmatch(text.Decode(content), -1), names) {
			silent = append(silent, name)
		}
	}
	if len(silent) > 0 && len(silent) == len(roots) {
		return nil, failure.Usage("%s turns %s off for all its code", silent[0], rule).Try("take the rule out there, and run this again")
	}
	return silent, nil
}

func (c *check) canEnable() bool {
	return c.linter != nil && !c.judgeOnly && len(c.linter.Enable.Settings) > 0
}

var checkAndRule = regexp.MustCompile(`^([^:]+):([^:].*)$`)

// find returns the rule that a name stands for, once for each folder in which its check runs.
func (s *Suite) find(catalogs []catalog, typed string) (Rules, error) {
	name := typed
	if match := checkAndRule.FindStringSubmatch(typed); match != nil {
		isNamed := func(c *check) bool { return c.name == match[1] || c.linter != nil && c.linter.Is(match[1]) }
		if !slices.ContainsFunc(s.checks, isNamed) {
			return nil, failure.Usage("the project has no check %q", match[1]).Try("%s", text.Suggest(match[1], s.Names()))
		}
		name, catalogs = match[2], slices.DeleteFunc(slices.Clone(catalogs), func(all catalog) bool { return !isNamed(all.check) })
	}
	for _, search := range []func(catalog, string) []Rule{catalog.exactly, catalog.endingIn} {
		var found Rules
		var choices []string
		for i := 0; name != "" && i < len(catalogs); i++ {
			for _, r := range search(catalogs[i], name) {
				found, choices = append(found, r), append(choices, r.Check+":"+r.Name)
			}
		}
		if choices = distinct(choices); len(choices) > 1 {
			return nil, failure.Usage("%q may mean several rules", typed).Try("name one: %s", strings.Join(choices, ", "))
		} else if len(found) > 0 {
			return found, nil
		}
	}
	return nil, s.unknownRule(catalogs, name)
}

func (s *Suite) unknownRule(catalogs []catalog, name string) error {
	if len(catalogs) == 0 {
		return failure.Usage("pawl cannot turn on %q, or any rule, for %s", name, strings.Join(s.Listed(), " or ")).
			Try("name the rule's linter with `use` under `checks` in pawl.yaml, or turn the rule on in its config and run pawl fix")
	}
	unknown, spellings := failure.Usage("unknown rule %q", name), map[string]string{}
	var tools, nearest []string
	for _, all := range catalogs {
		for linter, form := range all.check.linter.Rules.Within {
			if form.Matches(name) {
				return unknown.Try("%s turns on whole linters: name %s, or pick its rules in the config", all.check.name, linter)
			}
		}
		all.spellings(spellings)
		tools = append(tools, all.check.name)
	}
	for range 3 {
		if near := text.Nearest(name, slices.Sorted(maps.Keys(spellings))); near != "" {
			suggestion := spellings[near]
			nearest = append(nearest, suggestion)
			maps.DeleteFunc(spellings, func(_, other string) bool { return other == suggestion })
		}
	}
	if len(nearest) == 0 {
		return unknown.Try("give an id from the list of rules of %s", strings.Join(distinct(tools), " or "))
	}
	return unknown.Try("did you mean %s?", strings.Join(nearest, " or "))
}

// chooseMeans settles how a check's rules are turned on. Where the tool can say what it has on, it is asked.
func (p *pass) chooseMeans(ctx context.Context, c *check, rules Rules) error {
	if len(rules) == 0 {
		return nil
	}
	how, files := c.linter.Enable, p.checkout.Files
	// ask returns whether the tool has a rule on. One that cannot say has none.
	ask := func(rules Rules) (has func(Rule) bool, told bool) {
		if how.Exact || p.restore(ctx) != nil {
			return func(Rule) bool { return false }, false
		}
		on, told := p.rulesOn(ctx, c.with(rules), c.samples)
		return func(r Rule) bool {
			return slices.ContainsFunc(r.IDs, func(id string) bool { return slices.Contains(on, id) })
		}, told
	}
	has, _ := ask(nil)
	for i := range rules {
		r := &rules[i]
		if r.On = has(*r) && !r.Group && len(c.configs(files)) == 1; r.On {
			continue
		}
		edit, hasFlag := c.editConfig(files, rules[i:i+1]), len(how.Flags) > 0 && !r.Standard && len(r.Scopes) == 0
		if edit.Why != "" && !hasFlag {
			return failure.Usage("cannot turn on %s in %s: %s", r.Name, edit.File, edit.Why).
				Try("%s", strings.TrimSuffix("turn it on there yourself, and run pawl fix:\n"+edit.Lines, ":\n"))
		}
		// A flag would also overrule the files that the config excepts from the rule.
		r.ByConfig = edit.Why == "" && (!how.Exact || !hasFlag || c.configs(files)[0].mentions(files, *r))
	}
	if err := p.findApart(ctx, c, rules); err != nil {
		return err
	}
	has, told := ask(rules)
	doubted := false
	for i := range rules {
		if r := &rules[i]; !has(*r) && (!how.Exact || !r.ByConfig) {
			r.ByFlag, r.Overruled, doubted = !r.Standard && len(r.Scopes) == 0, told && r.ByConfig, told
		}
	}
	if !doubted {
		return nil
	}
	has, _ = ask(rules)
	if i := slices.IndexFunc(rules, func(r Rule) bool { return !has(r) }); i >= 0 {
		return failure.Usage("%s keeps %s off even when it is asked for", c.label(), rules[i].Name).
			Try("see whether the rule is still in preview, or whether the project's own command turns it off")
	}
	return nil
}
