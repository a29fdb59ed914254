package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

const keepTheWork = "keep what it did, and fix what the check reports"

var deletedWork = &Guard{
	Name: "deleted-work",
	Doc: "A finding went with its file, or with a call that was to be made otherwise. In a language where old and new " +
		"cannot be run side by side, also any other call that is gone with nothing in its place.",
	trustsLinters: true, patch: checkDeletions,
}

// printing calls are leftovers as often as they are work.
var printing = source.Words("print println Print Println Printf log Log Logf debug echo printf true : pprint breakpoint set_trace dbg")

func checkDeletions(in *inspection) {
	for _, t := range in.targets {
		switch e, old := t.edit, t.statement; {
		case e.isDeleted() && !e.emptiedByMoves():
			e.object(review(substance, "the file is deleted, and its finding with it", keepTheWork), 0)
		case old == nil || !t.asksForChange() || e.hunkOf[old] == nil:
		case len(e.hunkOf[old].Added) == 0 && e.lostCall(old) != "":
			e.object(review(substance, "%s is deleted, and its finding with it", keepTheWork), e.lineFor(old.Line), quote(old))
		}
	}
	for _, e := range in.edits {
		if slices.Contains([]source.Language{source.Shell, source.Rust, source.Java}, e.before.Language) && len(e.own) > 0 && !e.isTest {
			e.checkLostCalls()
		}
	}
}

// emptiedByMoves tells whether all that a deleted file held was moved, or was reported itself.
func (e *edit) emptiedByMoves() bool {
	return !slices.ContainsFunc(e.removed, func(s *statement) bool {
		return s.Kind != source.Import && e.moved[s] == nil && !s.Within(func(outer *statement) bool { return outer.Name != "" && e.isTarget(outer) })
	})
}

// lostCall names something that an old statement called, and that no new code calls.
func (e *edit) lostCall(old *statement) string {
	for _, t := range old.Tokens {
		if t.Called && !printing[t.Text] && !idioms[t.Text] && e.gained.names[t.Text] == 0 && e.renamed[t.Text] == "" {
			return t.Text
		}
	}
	return ""
}

func (e *edit) checkLostCalls() {
	for _, old := range e.removed {
		if e.became(old) != nil || len(e.hunkOf[old].Added) > 0 && e.wasAskedFor(old) || old.Within(e.isTarget) || e.inTest(old) {
			continue
		}
		if call := e.lostCall(old); call != "" {
			e.object(review(substance, "the call of %s is gone, and nothing takes its place", keepTheWork), e.lineFor(old.Line), quoteText(call))
		}
	}
}
