package search

import (
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/proof"
)

// minTraced is how many patches make a traced run of a test cheaper than halving them.
const minTraced = 8

// A lead is a failing test, and the patches among which its culprit is sought, the likeliest first.
type lead struct {
	fault    proof.Fault
	suspects []int
}

// aside returns the suspects to leave out of the next question.
func (l lead) aside() []int { return l.suspects[:(len(l.suspects)+1)/2] }

// hunt finds at least one culprit of an objection, unless the judge takes that back.
func (s *search) hunt(ctx context.Context, objection *Objection) error {
	tests := failedTests(objection)
	if tests == nil || len(s.active) < minTraced || s.untraceable {
		return s.bisect(ctx, objection)
	}
	leads, err := s.trace(ctx, objection, tests)
	var explained []string
	for len(leads) > 0 && err == nil {
		var convicted []string
		leads, convicted, err = s.follow(ctx, leads, objection)
		explained = append(explained, convicted...)
	}
	switch {
	case err != nil:
		return err
	case len(explained) == 0:
		s.untraceable = true
		return s.bisect(ctx, objection)
	}
	return s.pursue(ctx, tests, explained)
}

// trace stops at the first test that gives no lead of its own: many may fail for one cause.
func (s *search) trace(ctx context.Context, objection *Objection, tests []string) (leads []lead, err error) {
	likelihood, taken := s.judge.Likelihood(s.active, objection), map[int]bool{}
	err = s.judge.Trace(ctx, s.active, tests, func(test string, ran []int) bool {
		if len(ran) == 0 || slices.ContainsFunc(ran, func(patch int) bool { return taken[patch] }) {
			return false
		}
		for _, patch := range ran {
			taken[patch] = true
		}
		slices.SortStableFunc(ran, func(a, b int) int { return likelihood[b] - likelihood[a] })
		leads = append(leads, lead{objection.Faults[slices.Index(tests, test)].Fault, ran})
		return true
	})
	return leads, err
}

// follow halves the suspects of all leads in one run. Once each has a single suspect, those are left out one at a
// time, since another lead's may be what mends its test. A test that has two culprits, or one that it was not seen
// to run, loses its lead. Explained are the tests that pass now that a patch is held.
func (s *search) follow(ctx context.Context, leads []lead, earlier *Objection) (open []lead, explained []string, err error) {
	var tests []string
	aside := map[int]bool{}
	halving := slices.ContainsFunc(leads, func(l lead) bool { return len(l.suspects) > 1 })
	for i, l := range leads {
		tests = append(tests, l.fault.Test)
		if len(l.suspects) > 1 || !halving && i == 0 {
			for _, patch := range l.aside() {
				aside[patch] = true
			}
		}
	}
	objection, err := s.judge.Retest(ctx, slices.DeleteFunc(slices.Clone(s.active), func(patch int) bool { return aside[patch] }), tests)
	if err != nil || objection.undecided() {
		return nil, nil, err
	}
	var cured proof.Faults
	for _, l := range leads {
		fails := objection != nil && slices.ContainsFunc(objection.Faults, func(f Fault) bool { return f.Test == l.fault.Test })
		switch half := l.aside(); {
		case !fails && len(aside) == 1:
			cured, explained = append(cured, l.fault), append(explained, l.fault.Test)
		case !aside[half[0]]:
			open = append(open, l)
		case !fails:
			open = append(open, lead{l.fault, half})
		case len(half) < len(l.suspects):
			open = append(open, lead{l.fault, l.suspects[len(half):]})
		}
	}
	if len(cured) > 0 {
		culprit := slices.Collect(maps.Keys(aside))
		s.hold(cured, culprit...)
		s.strike(earlier, culprit...)
	}
	return open, explained, nil
}
