package main

import (
	"cmp"
	"slices"

	"github.com/pawl/pawl/internal/fix"
)

// sample takes findings that have no linter edit from each rule in turn, so that the commonest rule
// does not make the result. Within a rule it goes by id, a hash, so nobody picks the easy ones.
func sample(findings []fix.PlannedEntry, count int) []fix.PlannedEntry {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f fix.PlannedEntry) bool { return f.HasEdit || f.UnsafeEdit })
	slices.SortFunc(findings, func(a, b fix.PlannedEntry) int { return cmp.Compare(a.ID, b.ID) })
	seen, round := map[string]int{}, map[string]int{}
	for _, f := range findings {
		round[f.ID] = seen[f.Rule]
		seen[f.Rule]++
	}
	slices.SortStableFunc(findings, func(a, b fix.PlannedEntry) int { return round[a.ID] - round[b.ID] })
	return findings[:min(count, len(findings))]
}
