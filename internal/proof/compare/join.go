package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

const (
	// minInputs is how many distinct inputs must agree, unless the function has no more.
	minInputs = 20
	// maxCandidates is how many differing inputs of one function are run again alone.
	maxCandidates = 4
)

// A pair is one input on both sides.
type pair struct{ old, fresh *Record }

// A joining is the two logs of one function.
type joining struct {
	Function
	sides            [2]*functionLog
	agreed           int
	reached, entered map[int]bool
	unsteady         bool
	// doubt tells of the shortest input with a difference that is no witness.
	doubt string
	// differing are the inputs with two results, the best witness first.
	differing []pair
}

func join(functions []Function, both [2]logs) []*joining {
	joined := make([]*joining, len(functions))
	for i, function := range functions {
		j := &joining{Function: function, sides: [2]*functionLog{both[textdiff.Old].of(i), both[textdiff.New].of(i)}}
		j.reached, j.entered = map[int]bool{}, map[int]bool{}
		for key, old := range j.sides[textdiff.Old].calls {
			if fresh := j.sides[textdiff.New].calls[key]; fresh != nil {
				j.add(pair{old, fresh})
			}
		}
		joined[i] = j
	}
	for i, j := range joined {
		// An input that differs with no help from another changed function says more.
		borrowed := func(p pair) int { return len(differingCallees(joined, i, p)) }
		slices.SortFunc(j.differing, func(a, b pair) int {
			return cmp.Or(min(borrowed(a), 1)-min(borrowed(b), 1), a.old.Distance-b.old.Distance, a.firstDifference()-b.firstDifference(),
				len(a.old.Input)-len(b.old.Input), cmp.Compare(a.old.Key, b.old.Key))
		})
	}
	return joined
}

func (j *joining) add(p pair) {
	for _, function := range slices.Concat(p.old.Entered, p.fresh.Entered) {
		j.entered[function] = true
	}
	switch {
	case p.old.Outside:
	case p.old.Unsteady || p.fresh.Unsteady:
		j.unsteady = true
	case p.old.Doubtful && !slices.Equal(p.old.Seen, p.fresh.Seen):
		j.addDoubt("old and new differ on an input that callers may never give: " + p.witness(j.Name).String())
	case !slices.Equal(p.old.Seen, p.fresh.Seen):
		j.differing = append(j.differing, p)
	case !slices.Equal(p.old.Faint, p.fresh.Faint):
		j.addDoubt(fmt.Sprintf("old and new differ in %s, after %s", p.faintAspect(), p.old.Input))
	default:
		j.agreed++
		for _, site := range slices.Concat(p.old.Sites, p.fresh.Sites) {
			j.reached[site] = true
		}
	}
}

func (j *joining) addDoubt(doubt string) {
	if j.doubt == "" || cmp.Or(len(doubt)-len(j.doubt), cmp.Compare(doubt, j.doubt)) < 0 {
		j.doubt = doubt
	}
}

// faintAspect names the first faint observation that the two sides do not share.
func (p pair) faintAspect() string {
	for _, o := range slices.Concat(p.old.Faint, p.fresh.Faint) {
		if !slices.Contains(p.old.Faint, o) || !slices.Contains(p.fresh.Faint, o) {
			return o.Aspect
		}
	}
	return "the order of their effects"
}

func (p pair) firstDifference() int {
	i := 0
	for i < min(len(p.old.Seen), len(p.fresh.Seen)) && p.old.Seen[i] == p.fresh.Seen[i] {
		i++
	}
	return i
}

// differingCallees lists the other functions that a call went through, and that differ themselves.
func differingCallees(joined []*joining, caller int, p pair) []int {
	callees := slices.DeleteFunc(slices.Concat(p.old.Entered, p.fresh.Entered), func(i int) bool {
		return i == caller || i < 0 || i >= len(joined) || len(joined[i].differing) == 0
	})
	slices.Sort(callees)
	return slices.Compact(callees)
}

func (j *joining) best() []pair { return j.differing[:min(len(j.differing), maxCandidates)] }

func candidates(joined []*joining) []Input {
	var inputs []Input
	for i, j := range joined {
		for _, p := range j.best() {
			inputs = append(inputs, Input{Function: i, Key: p.old.Key})
		}
	}
	return inputs
}

// conclude gives each function its outcome. Again holds the second run of the differing inputs.
func conclude(joined []*joining, again [2]logs) []Outcome {
	confirmed := make([]*pair, len(joined))
	for i, j := range joined {
		for _, p := range j.best() {
			if reproduced(p.old, again[textdiff.Old].of(i)) && reproduced(p.fresh, again[textdiff.New].of(i)) {
				confirmed[i] = &p
				break
			}
		}
	}
	outcomes := make([]Outcome, len(joined))
	for i, j := range joined {
		outcomes[i] = Outcome{Function: j.Function, Inputs: j.agreed + len(j.differing), entered: j.entered}
		switch cause := causeOf(joined, confirmed, i); {
		case confirmed[i] == nil:
			outcomes[i].Missing = j.missing()
		case cause != i:
			outcomes[i].Missing = fmt.Sprintf("it calls %s, which now gives other results", joined[cause].Name)
		default:
			outcomes[i].Witness, outcomes[i].key = confirmed[i].witness(j.Name), confirmed[i].old.Key
		}
	}
	return outcomes
}

func reproduced(first *Record, again *functionLog) bool {
	second := again.calls[first.Key]
	return second != nil && !second.Unsteady && slices.Equal(first.Seen, second.Seen)
}

// causeOf follows a function's witness to the innermost function that has one too. Of functions that
// call each other, the first answers for all.
func causeOf(joined []*joining, confirmed []*pair, function int) int {
	var path []int
	for confirmed[function] != nil {
		if start := slices.Index(path, function); start >= 0 {
			return slices.Min(path[start:])
		}
		path = append(path, function)
		callees := differingCallees(joined, function, *confirmed[function])
		next := slices.IndexFunc(callees, func(i int) bool { return confirmed[i] != nil })
		if next < 0 {
			break
		}
		function = callees[next]
	}
	return function
}

// missing says what keeps a function with no witness from being compared, or "".
func (j *joining) missing() string {
	old, fresh := j.sides[textdiff.Old], j.sides[textdiff.New]
	unreached := slices.IndexFunc(j.Needs, func(site Site) bool { return !j.reached[site.ID] })
	switch {
	case len(j.differing) > 0:
		return "old and new differed on an input, but not when it ran alone"
	case cmp.Or(j.Unfit, fresh.blind, old.blind) != "":
		return text.Clip(text.Line(cmp.Or(j.Unfit, fresh.blind, old.blind)), maxShown)
	case old.unfinished != 0 || fresh.unfinished != 0:
		return "it hung, exited or ran out of time under some input"
	case j.unsteady:
		return "it gives different results for the same input"
	case j.doubt != "":
		return text.Clip(text.Line(j.doubt), maxShown)
	case j.agreed == 0:
		return "no test calls it, and no input could be built for it"
	case unreached >= 0:
		return j.Needs[unreached].unreached()
	case j.agreed < minInputs && (!old.exhaustive || !fresh.exhaustive):
		return fmt.Sprintf("only %s ran", text.Count(j.agreed, "distinct input"))
	}
	return ""
}
