package search

import (
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/proof"
)

// A suspicion is that the patch nearest to a fault caused it. The patch is set aside, and is blamed
// only if the fault goes with it; so one proof tests many suspicions.
type suspicion struct {
	fault     Fault
	objection *Objection
	// seen is how many of the objection's faults showed the symptom.
	seen int
	// suspects are the patch that is set aside and those to try next.
	suspects []int
}

const (
	// maxSuspects is how many patches are tried for one fault before halving is the better guess.
	maxSuspects = 3
	// maxBaffling is how often that may fail before faults in unedited lines go straight to halving.
	maxBaffling = 2
)

func (o *Objection) symptoms() map[string]int {
	counts := map[string]int{}
	if o != nil {
		for _, fault := range o.Faults {
			counts[fault.Symptom]++
		}
	}
	return counts
}

// hides reports whether a later objection keeps an earlier one's faults from showing, cured or not.
func (o *Objection) hides(earlier *Objection) bool {
	if o == nil {
		return false
	}
	return o.undecided() || o.Stage < earlier.Stage || o.Stage == earlier.Stage && o.Blinding && !earlier.Blinding
}

// suspect sets aside each patch that has a fault in its own lines. Failing that it takes one alone,
// the nearest to some fault: faults in lines that nobody edited may all have one cause.
func (s *search) suspect(objection *Objection) []suspicion {
	counts := objection.symptoms()
	var within, elsewhere []suspicion
	for _, fault := range objection.Faults {
		suspected := suspicion{fault, objection, counts[fault.Symptom], slices.Clone(fault.Suspects[:min(len(fault.Suspects), maxSuspects)])}
		switch {
		case len(fault.Suspects) == 0 || s.baffling[fault.Symptom]:
		case fault.Nearness == Within:
			within = append(within, suspected)
		case elsewhere == nil && len(s.baffling) < maxBaffling:
			elsewhere = append(elsewhere, suspected)
		}
	}
	if within == nil {
		within = elsewhere
	}
	s.setAside(firstSuspects(within)...)
	return within
}

func firstSuspects(suspicions []suspicion) []int {
	suspects := make([]int, len(suspicions))
	for n, suspected := range suspicions {
		suspects[n] = suspected.suspects[0]
	}
	slices.Sort(suspects)
	return slices.Compact(suspects)
}

// judgeSuspects blames each suspect whose fault went with it. Where a fault stayed, its suspect comes
// back and the next is set aside. It reports whether that changed the patches in the running.
func (s *search) judgeSuspects(suspicions []suspicion, now *Objection) (open []suspicion, changed bool) {
	if len(suspicions) == 0 {
		return nil, false
	}
	counts, hidden := now.symptoms(), now.hides(suspicions[0].objection)
	caused := map[int]proof.Faults{}
	var uncured []suspicion
	for _, suspected := range suspicions {
		if patch := suspected.suspects[0]; !hidden && counts[suspected.fault.Symptom] < suspected.seen {
			caused[patch] = append(caused[patch], suspected.fault.Fault)
		} else {
			uncured = append(uncured, suspected)
		}
	}
	for _, patch := range firstSuspects(suspicions) {
		if faults := caused[patch]; faults != nil {
			s.held[patch] = faults
		} else {
			s.active, changed = append(s.active, patch), true
		}
	}
	s.strike(suspicions[0].objection, slices.Sorted(maps.Keys(caused))...)
	for _, suspected := range uncured {
		suspected.suspects = slices.DeleteFunc(suspected.suspects[1:], func(patch int) bool { return s.held[patch] != nil })
		if hidden || len(suspected.suspects) == 0 {
			s.baffling[suspected.fault.Symptom] = true
		} else {
			open, changed = append(open, suspected), true
		}
	}
	s.setAside(firstSuspects(open)...)
	return open, changed
}
