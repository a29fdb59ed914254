package search

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/proof"
)

// sound records that the first few active patches pass a stage together, so that the search for the
// next culprit starts after them.
type sound struct {
	count, stage int
	// tests are those that they were seen to pass, where not all were run.
	tests []string
}

// knownToPass returns how many of the first active patches cannot have caused an objection.
func (s *search) knownToPass(objection *Objection) int {
	tests := failedTests(objection)
	unseen := func(name string) bool { return !slices.Contains(s.sound.tests, name) }
	if s.sound.stage != objection.Stage || s.sound.tests != nil && (tests == nil || slices.ContainsFunc(tests, unseen)) {
		return 0
	}
	return min(s.sound.count, len(s.active)-1)
}

// maxRetested keeps the names of tests within a command line.
const maxRetested = 200

// failedTests names the tests that fail, if those are few and all that is wrong.
func failedTests(objection *Objection) (names []string) {
	for _, fault := range objection.Faults {
		if fault.Test == "" || fault.Result != proof.Fail || len(names) == maxRetested {
			return nil
		}
		names = append(names, fault.Test)
	}
	return names
}

// A question judges the first few active patches.
type question func(count int) (*Objection, error)

// bisect holds the first patch that makes those before it fail. It holds none if the judge no longer objects.
func (s *search) bisect(ctx context.Context, objection *Objection) error {
	known, tests := s.knownToPass(objection), failedTests(objection)
	onlyRetested := s.sound.tests != nil
	hint := s.likeliestLast(objection, known)
	questions := []question{func(count int) (*Objection, error) { return s.judge.Repeat(ctx, s.active[:count], objection) }}
	if tests != nil {
		questions = slices.Insert(questions, 0, func(count int) (*Objection, error) { return s.judge.Retest(ctx, s.active[:count], tests) })
	}
	for _, ask := range questions {
		culprit, found, err := firstFailing(known, len(s.active), hint, ask)
		if err != nil {
			return err
		}
		if found != nil {
			s.sound = sound{}
			patch := s.active[culprit]
			s.hold(found.faults(), patch)
			s.strike(objection, patch)
			s.sound = sound{count: culprit, stage: objection.Stage, tests: tests}
			return s.pursue(ctx, tests, failedTests(found))
		}
		if tests = nil; onlyRetested {
			known = 0 // Those were only seen to pass some tests alone.
		}
	}
	// An objection that comes back, but never when it is asked for again, has no culprit to find.
	if s.withdrawn++; s.withdrawn > maxFruitless {
		s.hold(unsteady(objection.faults()), slices.Clone(s.active)...)
	}
	return nil
}

// pursue goes on to the tests that failed beside those of a culprit, since a whole proof would only fail on them again.
func (s *search) pursue(ctx context.Context, failed, explained []string) error {
	rest := slices.DeleteFunc(slices.Clone(failed), func(name string) bool { return slices.Contains(explained, name) })
	if len(rest) == 0 || len(s.active) == 0 || len(s.doubts) > 0 {
		return nil
	}
	objection, err := s.judge.Retest(ctx, s.active, rest)
	if err != nil || objection == nil || failedTests(objection) == nil {
		return err
	}
	return s.hunt(ctx, objection)
}

func unsteady(faults proof.Faults) proof.Faults {
	for i := range faults {
		faults[i].Result, faults[i].Detail = proof.Unknown, faults[i].Detail+", but not every time"
	}
	return faults
}

// firstFailing returns the most patches that pass, given a count that does, and the objection to one
// more, which it has seen twice. That is nil if all of them pass. The first question is about hint.
func firstFailing(passes, all, hint int, ask question) (most int, objection *Objection, err error) {
	failures := map[int]int{}
	for count := hint; passes < all; count = 0 {
		// fails is the least count that was seen to fail; all are taken to, until they are asked.
		fails := all
		for failed := range failures {
			if failed > passes {
				fails = min(fails, failed)
			}
		}
		if count <= passes || count >= fails {
			count = max((passes+fails)/2, passes+1)
		}
		if objection, err = ask(count); err != nil {
			return 0, nil, err
		}
		if objection == nil {
			passes = count
		} else if failures[count]++; count == passes+1 && (failures[count] > 1 || count == all) {
			return passes, objection, nil
		}
	}
	return passes, nil, nil
}

// likeliestLast reorders the active patches after the first few so that the likeliest culprits come
// last, and returns where those start.
func (s *search) likeliestLast(objection *Objection, known int) int {
	rest := s.active[known:]
	if known < s.sound.count {
		s.sound = sound{}
	}
	likelihood := s.judge.Likelihood(rest, objection)
	slices.SortStableFunc(rest, func(a, b int) int { return likelihood[a] - likelihood[b] })
	return known + slices.IndexFunc(rest, func(patch int) bool { return likelihood[patch] == likelihood[rest[len(rest)-1]] })
}
