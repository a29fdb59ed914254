// Package search finds a large set of patches that the proof accepts together, in few proofs.
//
// It tries all the patches at once. While the judge objects, it takes out the patch at fault, found in
// the cheapest way that applies: the judge may name it; the patch nearest to the fault is set aside to
// see whether the fault goes too (suspect.go); the patches that a failing test runs are halved
// (trace.go); or the whole set is (bisect.go). A large family that keeps failing is sampled, and may be
// held whole (family.go).
//
// Patches are known by number. Each other that is held makes a set that holds fail, and of two that fail
// only together, one is held. With b such patches among n it asks at most (b+1)·(3·log₂n + 14) questions,
// besides those of the samples.
package search

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/proof"
)

// A Judge proves sets of patches. Each method returns nil if it has no objection.
type Judge interface {
	// Prove asks the whole proof, and stops at the first stage that objects.
	Prove(ctx context.Context, patches []int) (*Objection, error)
	// Repeat asks again only the stage that raised an objection.
	Repeat(ctx context.Context, patches []int, earlier *Objection) (*Objection, error)
	// Retest runs only some tests, once. That is quick, but a test may fail only beside the others.
	Retest(ctx context.Context, patches []int, tests []string) (*Objection, error)
	// Trace runs tests one at a time, and shows visit the patches whose lines each runs, until it returns false.
	// There are none where that is not known, or the test does not fail by itself.
	Trace(ctx context.Context, patches []int, tests []string, visit func(test string, ran []int) bool) error
	// Likelihood rates how likely each patch is to have caused an objection. Higher is likelier.
	Likelihood(patches []int, objection *Objection) map[int]int
	// Families names the sets of patches that were made as this one was, the widest first.
	Families(patch int) []string
}

// An Objection is why a set of patches is not proved.
type Objection struct {
	// Stage tells the judge's stages apart. One that objects hides the faults of later ones.
	Stage  int
	Faults []Fault
	// Blinding means that the stage saw too little to tell what other faults there are, as with a syntax error.
	Blinding bool
}

// A Fault is a fault of the proof, with what the judge knows of its cause.
type Fault struct {
	proof.Fault
	// Symptom is what stays the same in it from one set of patches to the next.
	Symptom string
	// Suspects are the patches near it, the nearest first, and Nearness is how near.
	Suspects []int
	Nearness Nearness
}

// Nearness says how a fault's first suspect stands to it.
type Nearness int

// The degrees of nearness.
const (
	Elsewhere Nearness = iota // the fault is in lines that no patch edited
	Within                    // it is in the suspect's lines
	Certain                   // it is the suspect's, whatever else is in the set
)

func (o *Objection) faults() proof.Faults {
	faults := make(proof.Faults, len(o.Faults))
	for i, fault := range o.Faults {
		faults[i] = fault.Fault
	}
	return faults
}

func (o *Objection) undecided() bool { return o != nil && o.faults().Verdict() == proof.Undecided }

// A Result says which patches hold together, and what is wrong with each of the others.
type Result struct {
	// Proved is the set that the judge was last asked to prove, if any is.
	Proved []int
	Held   map[int]proof.Faults
}

// maxFruitless bounds the rounds that blame no patch, because the judge gave no answer or took its objection back.
const maxFruitless = 4

type search struct {
	judge Judge
	// active are the patches that are still in the running.
	active []int
	held   map[int]proof.Faults
	sound  sound
	// baffling holds the symptoms that the patches nearest to them did not cause.
	baffling             map[string]bool
	undecided, withdrawn int
	// untraceable says that tracing has once led nowhere.
	untraceable bool
	// strikes counts how often each family has lost a patch, and doubts are those yet to be sampled.
	strikes map[string]int
	doubts  []doubt
}

// Run searches among some patches.
func Run(ctx context.Context, judge Judge, patches []int) (Result, error) {
	s := &search{judge: judge, active: slices.Clone(patches), held: map[int]proof.Faults{}, baffling: map[string]bool{}, strikes: map[string]int{}}
	var suspicions []suspicion
	for len(s.active) > 0 || len(suspicions) > 0 {
		objection, err := s.prove(ctx)
		if err != nil {
			return Result{}, err
		}
		var changed bool
		if suspicions, changed = s.judgeSuspects(suspicions, objection); changed {
			continue
		}
		if objection == nil {
			break
		}
		if changed, err = s.settleDoubts(ctx, objection); err == nil && !changed {
			suspicions, err = s.blame(ctx, objection)
		}
		if err != nil {
			return Result{}, err
		}
	}
	return Result{Proved: s.active, Held: s.held}, nil
}

func (s *search) prove(ctx context.Context) (*Objection, error) {
	if len(s.active) == 0 {
		return nil, nil
	}
	return s.judge.Prove(ctx, s.active)
}

// blame takes patches out of the running for an objection, for good or on suspicion.
func (s *search) blame(ctx context.Context, objection *Objection) ([]suspicion, error) {
	if s.holdCertain(objection) {
		return nil, nil
	}
	if objection.undecided() {
		switch s.undecided++; {
		case s.undecided == 1:
			return nil, nil // A busy machine may be all that it was.
		case s.undecided > maxFruitless:
			s.hold(objection.faults(), slices.Clone(s.active[s.knownToPass(objection):])...)
			return nil, nil
		}
	}
	if len(s.active) > 1 {
		if suspicions := s.suspect(objection); len(suspicions) > 0 {
			return suspicions, nil
		}
	}
	return nil, s.hunt(ctx, objection)
}

func (s *search) holdCertain(objection *Objection) bool {
	var guilty []int
	for _, fault := range objection.Faults {
		if fault.Nearness == Certain {
			s.held[fault.Suspects[0]] = append(s.held[fault.Suspects[0]], fault.Fault)
			guilty = append(guilty, fault.Suspects[0])
		}
	}
	s.setAside(guilty...)
	s.strike(objection, guilty...)
	return len(guilty) > 0
}

func (s *search) hold(faults proof.Faults, patches ...int) {
	for _, patch := range patches {
		s.held[patch] = faults
	}
	s.setAside(patches...)
}

func (s *search) setAside(patches ...int) {
	gone := map[int]bool{}
	for _, patch := range patches {
		gone[patch] = true
	}
	isGone := func(patch int) bool { return gone[patch] }
	if slices.ContainsFunc(s.active[:s.sound.count], isGone) {
		s.sound = sound{}
	}
	s.active = slices.DeleteFunc(s.active, isGone)
}
