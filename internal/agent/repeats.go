package agent

import (
	"slices"
)

const (
	// recentTurns is how far back a turn counts as a repeat.
	recentTurns = 8
	// adviseAfter equal turns, or failed turns in a row, the model gets advice.
	adviseAfter = 3
	// stopAfter turns in a row that repeat one of the two before them, the task ends.
	stopAfter = 5
)

// repeats notices a model that is getting nowhere. A turn repeats another only if its calls and
// their results are all the same, so reading on, or checking again after an edit, is progress.
type repeats struct {
	recent []string
	stale  int
	failed int
}

// advise looks at a finished turn, adds advice to it if need be, and reports whether to give up.
func (r *repeats) advise(t *turn) (looping bool) {
	if t == nil || t.reviewed || len(t.steps) == 0 {
		return r.stale >= stopAfter
	}
	t.reviewed = true
	signature := t.signature()
	r.stale = streak(r.stale, slices.Contains(r.recent[max(len(r.recent)-2, 0):], signature))
	r.failed = streak(r.failed, !slices.ContainsFunc(t.steps, func(s *step) bool { return s.result.OK }))
	r.recent = append(r.recent[max(len(r.recent)-recentTurns+1, 0):], signature)
	others := slices.DeleteFunc(slices.Clone(r.recent), func(s string) bool { return s == signature })
	switch {
	case len(r.recent)-len(others) >= adviseAfter:
		t.note = "You are repeating yourself: the same call gave the same result before, and will again. " +
			"Use what it told you and try a different step, or end the task and say what is in the way."
	case r.failed >= adviseAfter:
		t.note = "Your last calls all failed. Read the error, look again at what is there now, and try a different way; " +
			"or end the task and say what is in the way."
	}
	return r.stale >= stopAfter
}

func streak(length int, goesOn bool) int {
	if goesOn {
		return length + 1
	}
	return 0
}

func (t *turn) signature() string {
	var parts []string
	for _, s := range t.steps {
		parts = append(parts, s.call.Name, s.call.Arguments, s.result.Text)
	}
	return hashOf(parts)
}
