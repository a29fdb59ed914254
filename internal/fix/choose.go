package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

var severities = []finding.Severity{finding.Info, finding.Warning, finding.Error}

// choose returns the findings that the run is about, in the order of all.
func (s *Settings) choose(all []finding.Finding) (chosen []finding.Finding, warnings []string, err error) {
	all = slices.DeleteFunc(slices.Clone(all), func(f finding.Finding) bool { return slices.Contains(s.Judges, f.Check) })
	chosen = all
	if len(s.Findings) > 0 {
		if chosen, err = s.selected(all); err != nil {
			return nil, nil, err
		}
	}
	if s.Report != nil {
		var stale int
		if chosen, stale = reported(chosen, s.Report); stale > 0 && len(chosen) == 0 {
			return nil, nil, failure.Usage("no check of this project reports any finding of that report").
				Try("add the tool that wrote it under checks in pawl.yaml, so that a fix can be proved")
		} else if stale > 0 && len(s.Findings) == 0 {
			warnings = append(warnings, fmt.Sprintf("left out %s of the report that no check reports now", text.Count(stale, "finding")))
		}
	}
	warnings = append(warnings, idleRules(all, s.Rules)...)
	chosen = slices.DeleteFunc(chosen, func(f finding.Finding) bool {
		return f.Exempt || !s.covers(f.Path) || s.Adopt && !s.Enabled.Cover(f) ||
			len(s.Rules) > 0 && !slices.ContainsFunc(s.Rules, f.IsOf) ||
			slices.Index(severities, f.Severity) < slices.Index(severities, s.Severity)
	})
	return s.limit(chosen), warnings, nil
}

func (s *Settings) covers(path string) bool {
	return len(s.Paths) == 0 || slices.ContainsFunc(s.Paths, func(scope string) bool {
		return scope == "." || scope == path || strings.HasPrefix(path, scope+"/")
	})
}

// idleRules warns of rules that have no finding while others have: not every tool can say whether such a rule is on.
func idleRules(all []finding.Finding, rules []string) (warnings []string) {
	known := map[string]bool{}
	for _, f := range all {
		known[f.Rule] = true
	}
	for _, rule := range rules {
		if len(all) > 0 && !slices.ContainsFunc(all, func(f finding.Finding) bool { return f.IsOf(rule) }) {
			warnings = append(warnings, fmt.Sprintf("no finding has the rule %q; %s", rule, text.Suggest(rule, slices.Sorted(maps.Keys(known)))))
		}
	}
	return warnings
}

// limit keeps the first findings, preferring those that the run can do something about.
func (s *Settings) limit(findings []finding.Finding) []finding.Finding {
	if s.Limit <= 0 || len(findings) <= s.Limit {
		return findings
	}
	rank := func(f finding.Finding) int {
		switch _, rejected := s.Rejected[f.ID]; {
		case rejected:
			return 2
		case s.mayTry(f.Fix):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return rank(a) - rank(b) })
	findings = findings[:s.Limit]
	slices.SortStableFunc(findings, finding.Compare)
	return findings
}

// reported returns the findings that a saved report has too, with the report's edits, and counts
// those that only the report has.
func reported(findings, report []finding.Finding) (both []finding.Finding, stale int) {
	type place struct {
		rule, path   string
		line, column int
	}
	fixes := map[int]*finding.Fix{}
	// Formats differ in their columns, so those only tell twins apart.
	for _, placeOf := range []func(finding.Finding) place{
		func(f finding.Finding) place { return place{f.Rule, f.Path, f.Line, f.Column} },
		func(f finding.Finding) place { return place{f.Rule, f.Path, f.Line, 0} },
		func(f finding.Finding) place { return place{f.Message, f.Path, f.Line, 0} },
	} {
		free := map[place][]int{}
		for i, f := range findings {
			if _, matched := fixes[i]; !matched {
				free[placeOf(f)] = append(free[placeOf(f)], i)
			}
		}
		report = slices.DeleteFunc(slices.Clone(report), func(saved finding.Finding) bool {
			candidates := free[placeOf(saved)]
			if len(candidates) > 0 {
				fixes[candidates[0]], free[placeOf(saved)] = saved.Fix, candidates[1:]
			}
			return len(candidates) > 0
		})
	}
	for i, f := range findings {
		fix, matched := fixes[i]
		if !matched {
			continue
		}
		if fix != nil {
			// SARIF does not say which edits are unsafe; the tool's own format does.
			f.Fix = &finding.Fix{Edits: fix.Edits, Unsafe: fix.Unsafe || f.Fix != nil && f.Fix.Unsafe}
		}
		both = append(both, f)
	}
	return both, len(report)
}
