package fix

import (
	"slices"

	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
)

const (
	// maxTaskFindings bounds a task that spans functions, and maxFunctionFindings one within a function.
	maxTaskFindings     = 5
	maxFunctionFindings = 20
)

// A batch is the findings that one task takes, all in one file.
type batch struct {
	// members are indexes into the findings, those of the rule first.
	members []int
	// rule is that of the largest change.
	rule string
	// bytes is the size of the functions that findings are about as a whole.
	bytes int
	mixed bool
}

// batches cuts findings, sorted by place, into tasks, the largest changes first. All findings in
// one function go together, and functions with findings of one rule share a task while it stays small.
func batches(findings []finding.Finding, scopeOf func(finding.Finding) codetools.Scope) []*batch {
	type key struct{ rule, path string }
	var all []*batch
	filling := map[key]*batch{}
	for _, b := range byFunction(findings, scopeOf) {
		k := key{b.rule, findings[b.members[0]].Path}
		open := filling[k]
		switch {
		case b.mixed:
			all = append(all, b)
		case open == nil || len(open.members)+len(b.members) > maxTaskFindings || open.bytes+b.bytes > codetools.OrdinaryBytes:
			all, filling[k] = append(all, b), b
		default:
			open.members, open.bytes = append(open.members, b.members...), open.bytes+b.bytes
		}
	}
	slices.SortStableFunc(all, func(a, b *batch) int { return b.bytes - a.bytes })
	return all
}

// byFunction makes a batch of each function's findings, and of each finding outside any.
func byFunction(findings []finding.Finding, scopeOf func(finding.Finding) codetools.Scope) (all []*batch) {
	type function struct {
		path        string
		first, last int
	}
	filling := map[function]*batch{}
	for i, f := range findings {
		scope := scopeOf(f)
		key := function{f.Path, scope.First, scope.Last}
		b := filling[key]
		if b == nil || scope.First == 0 || len(b.members) == maxFunctionFindings {
			b = &batch{rule: f.Rule}
			all, filling[key] = append(all, b), b
		}
		b.members, b.mixed = append(b.members, i), b.mixed || f.Rule != b.rule
		if scope.Bytes > b.bytes {
			b.rule, b.bytes = f.Rule, scope.Bytes
		}
	}
	for _, b := range all {
		other := func(i int) bool { return findings[i].Rule != b.rule }
		own := slices.DeleteFunc(slices.Clone(b.members), other)
		b.members = append(own, slices.DeleteFunc(b.members, func(i int) bool { return !other(i) })...)
	}
	return all
}
