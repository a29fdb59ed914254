package fix

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof"
)

// A suspicion is that the patch nearest to a fault caused it. The patch is set aside, and is blamed
// only if the fault goes with it; so one attempt tests many suspicions.
type suspicion struct {
	symptom symptom
	// seen is how many faults showed the symptom, and proof is where.
	seen  int
	proof *proof.Proof
	fault proof.Fault
	// suspects are the patch that is set aside and those to try next.
	suspects []int
}

// A symptom is what stays the same in a fault when lines move.
type symptom struct{ path, detail, code string }

// maxSuspects is how many patches are tried for one fault before bisecting is the better guess.
const maxSuspects = 3

// maxBaffling is how often that may fail before nearness is no longer tried.
const maxBaffling = 2

// blame takes at least one patch or claim out of the running, for the faults of a failed attempt.
func (s *search) blame(ctx context.Context, a *attempt) ([]suspicion, error) {
	if a.proof.Verdict == proof.Undecided {
		s.undecided++
	}
	if s.dropUncleared(a) {
		return nil, nil
	}
	switch {
	case s.undecided == 1 && a.proof.Verdict == proof.Undecided:
		return nil, nil // A busy machine may be all that it was.
	case len(s.active) == 1:
		s.rule(rulingOf(a.proof), s.active...)
		return nil, nil
	case s.undecided > maxUndecided && a.proof.Verdict == proof.Undecided:
		s.rule(rulingOf(a.proof), slices.Clone(s.active[s.sound[a.stage]%len(s.active):])...)
		return nil, nil
	}
	if suspicions := s.suspect(a); len(suspicions) > 0 {
		return suspicions, nil
	}
	return nil, s.bisect(ctx, a)
}

// dropUncleared stops patches from claiming findings that are still there, and refuses those that
// are left with no claim. It reports whether there were any.
func (s *search) dropUncleared(a *attempt) (dropped bool) {
	for fault := range faults(a.proof) {
		if fault.Finding != "" {
			s.stayed[fault.Finding], dropped = fault, true
		}
	}
	if !dropped {
		return false
	}
	var idle []int
	for _, i := range s.active {
		if len(s.claimed(i)) > 0 {
			continue
		}
		own := &proof.Proof{Obligations: []proof.Obligation{{Name: proof.FindingGone}}}
		for _, id := range s.patches[i].Findings {
			if f := s.current(id); f != nil {
				own.Obligations[0].Faults = append(own.Obligations[0].Faults, s.stayed[f.ID])
			}
		}
		s.rulings[i], idle = rulingOf(own.Narrow(func(proof.Fault) bool { return true })), append(idle, i)
	}
	s.setAside(idle...)
	return true
}

func faults(p *proof.Proof) iter.Seq[proof.Fault] {
	return func(yield func(proof.Fault) bool) {
		for _, o := range p.Obligations {
			for _, fault := range o.Faults {
				if !yield(fault) {
					return
				}
			}
		}
	}
}

// symptoms returns a function that describes the attempt's faults, and how often each symptom shows.
func (s *search) symptoms(a *attempt) (describe func(proof.Fault) symptom, counts map[symptom]int) {
	lines := map[string][][]byte{}
	describe = func(fault proof.Fault) symptom {
		if _, split := lines[fault.Path]; !split && fault.Line > 0 {
			content, edited := a.contents[fault.Path]
			if !edited {
				content = s.base.file(fault.Path).content
			}
			lines[fault.Path] = bytes.Split(content, []byte("\n"))
		}
		described := symptom{path: fault.Path, detail: finding.Normalize(fault.Detail)}
		if fault.Line > 0 && fault.Line <= len(lines[fault.Path]) {
			described.code = string(bytes.TrimSpace(lines[fault.Path][fault.Line-1]))
		}
		return described
	}
	counts = map[symptom]int{}
	for fault := range faults(a.proof) {
		counts[describe(fault)]++
	}
	return describe, counts
}

// suspect sets aside each patch that has a fault in its own lines. Failing that it takes one alone,
// the nearest to some fault: faults in lines that nobody edited may all have one cause.
func (s *search) suspect(a *attempt) []suspicion {
	places := layOut(s.base, s.patches, s.active)
	describe, counts := s.symptoms(a)
	var direct, distant []suspicion
	for fault := range faults(a.proof) {
		described := describe(fault)
		if fault.Path == "" || s.baffling[described] {
			continue
		}
		var suspects []int
		for _, i := range places.nearest(cameFrom(a.diff, fault.Path, fault.Line)) {
			if len(suspects) < maxSuspects && !slices.Contains(suspects, i) {
				suspects = append(suspects, i)
			}
		}
		suspected := suspicion{described, counts[described], a.proof, fault, suspects}
		// What reading finds is about the file's own change, wherever it points.
		switch _, kept := a.diff.Backward(fault.Path, fault.Line); {
		case len(suspects) == 0:
		case !kept || a.stage == reading:
			direct = append(direct, suspected)
		case distant == nil && len(s.baffling) < maxBaffling:
			distant = append(distant, suspected)
		}
	}
	if direct == nil {
		direct = distant
	}
	s.setAside(firstSuspects(direct)...)
	return direct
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
func (s *search) judgeSuspects(suspicions []suspicion, a *attempt) (open []suspicion, changed bool) {
	if len(suspicions) == 0 {
		return nil, false
	}
	_, counts := s.symptoms(a)
	for n, suspected := range suspicions {
		// An attempt that gave no answer, or newly broken code, hides the fault and does not cure it.
		if a.proof.Verdict == proof.Undecided || unanalysed(a.proof) && !unanalysed(suspected.proof) && suspected.proof.Stage != "" {
			counts[suspected.symptom], suspicions[n].suspects = suspected.seen, suspected.suspects[:1]
		}
	}
	caused := map[int][]suspicion{}
	for _, suspected := range suspicions {
		if counts[suspected.symptom] < suspected.seen {
			caused[suspected.suspects[0]] = append(caused[suspected.suspects[0]], suspected)
		}
	}
	for _, i := range firstSuspects(suspicions) {
		if own := caused[i]; own != nil {
			s.rule(rulingOf(own[0].proof.Narrow(func(fault proof.Fault) bool {
				return slices.ContainsFunc(own, func(o suspicion) bool { return o.fault == fault })
			})), i)
		} else {
			s.active, changed = append(s.active, i), true
		}
	}
	for _, suspected := range suspicions {
		if counts[suspected.symptom] < suspected.seen {
			continue
		}
		suspected.suspects = slices.DeleteFunc(suspected.suspects[1:], func(i int) bool { return s.rulings[i].Verdict != "" })
		if len(suspected.suspects) == 0 {
			s.baffling[suspected.symptom] = true
			continue
		}
		open, changed = append(open, suspected), true
	}
	s.setAside(firstSuspects(open)...)
	return open, changed
}

func unanalysed(p *proof.Proof) bool {
	return slices.ContainsFunc(p.Obligations, func(o proof.Obligation) bool { return o.Name == proof.Analysed && o.Result == proof.Fail })
}
