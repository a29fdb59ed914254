package search

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pawl/pawl/internal/proof"
)

// A rule's edits may all be wrong for a project, as when they use syntax that is too new for it. A syntax error
// or a crash hides the next one, so each would cost a round. This file gives up on such a family after a sample.

const (
	// minStrikes is how many separate times a family must lose a patch before it is sampled.
	minStrikes = 3
	// samples is how many of its patches must then fail alone. A family of which a quarter is good escapes 19 times in 20.
	samples = 10
	// minFamily is the size below which trying each patch costs little more.
	minFamily = 2 * samples
)

// A doubt is that any patch of a family passes the stage that raised an objection.
type doubt struct {
	family    string
	objection *Objection
}

// strike notes that an objection has cost some patches their place.
func (s *search) strike(objection *Objection, patches ...int) {
	struck := map[string]bool{}
	for _, patch := range patches {
		for _, family := range s.judge.Families(patch) {
			if struck[family] || s.held[patch].Verdict() != proof.Refused {
				continue
			}
			struck[family] = true
			if s.strikes[family]++; s.strikes[family] == minStrikes {
				s.doubts = append(s.doubts, doubt{family, objection})
			}
		}
	}
}

// settleDoubts holds each doubted family whose whole sample fails, and reports whether there was one.
func (s *search) settleDoubts(ctx context.Context, now *Objection) (held bool, err error) {
	for ; len(s.doubts) > 0; s.doubts = s.doubts[1:] {
		// Patches that pass the stage in company may still fail it alone, for want of another's import.
		if now.Stage != s.doubts[0].objection.Stage {
			s.strikes[s.doubts[0].family] = minStrikes - 1
			continue
		}
		members := slices.DeleteFunc(slices.Clone(s.active), func(patch int) bool {
			return !slices.Contains(s.judge.Families(patch), s.doubts[0].family)
		})
		if len(members) < minFamily {
			continue
		}
		sample := s.sample(members)
		faults, err := s.failAlone(ctx, sample, s.doubts[0].objection)
		if err != nil {
			return false, err
		}
		if faults == nil {
			continue
		}
		s.hold(untried(faults[0]), members...)
		for n, patch := range sample {
			s.held[patch] = faults[n]
		}
		held = true
	}
	return held, nil
}

// sample spreads its choice over the narrower families, since good patches tend to stand together.
func (s *search) sample(members []int) (sample []int) {
	rest := slices.Sorted(slices.Values(members))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(rest), func(a, b int) { rest[a], rest[b] = rest[b], rest[a] })
	drawn := map[string]int{}
	draws := func(patch int) (counts []int) {
		for _, family := range s.judge.Families(patch) {
			counts = append(counts, drawn[family])
		}
		return counts
	}
	for len(sample) < samples {
		next := slices.MinFunc(rest, func(a, b int) int { return slices.Compare(draws(a), draws(b)) })
		for _, family := range s.judge.Families(next) {
			drawn[family]++
		}
		sample, rest = append(sample, next), slices.DeleteFunc(rest, func(patch int) bool { return patch == next })
	}
	return sample
}

// failAlone returns the faults of each patch by itself, or nil as soon as one is not refused.
func (s *search) failAlone(ctx context.Context, patches []int, earlier *Objection) (faults []proof.Faults, err error) {
	for _, patch := range patches {
		objection, err := s.judge.Repeat(ctx, []int{patch}, earlier)
		if err != nil || objection == nil || objection.faults().Verdict() != proof.Refused {
			return nil, err
		}
		faults = append(faults, objection.faults())
	}
	return faults, nil
}

func untried(example proof.Faults) proof.Faults {
	fault := example.Gravest()
	fault.Remedy = ""
	return proof.Faults{{
		Obligation: fault.Obligation, Guard: "untried", Result: proof.Fail, Output: fault.Output,
		Detail: fmt.Sprintf("the edit was not tried alone, since %d others of its rule were and all failed, one with %s", samples, fault),
	}}
}
