package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

var (
	// closing matches code that closes a resource, or sees to it that something will.
	closing     = lazy(`(?i)close|dispose|release|cleanup|finalize|^try\(|^(await )?using\b|^(async )?with\b`)
	leavingOpen = lazy(`\b(nullcontext|pop_all)\(`)
)

// checkClosing finds a resource that is still opened, and still not closed.
func (e *edit) checkClosing(f *flag) {
	old := f.statement()
	r := e.regionOf(old)
	code := slices.Concat(r.fresh, r.poolFor(old).statements)
	closers := slices.DeleteFunc(slices.Clone(r.fresh), func(s *statement) bool { return !closing.matches(s.Shape()) })
	if len(closers) == 1 && e.isUnderNewQuestion(closers[0]) {
		e.object(review(substance, "%s runs only under a new condition", "close it on every path"), e.lineFor(old.Line), quote(closers[0]))
	}
	opener := outermostCall(old)
	if slices.ContainsFunc(old.Tokens, func(t source.Token) bool { return t.Called && opening.matches(t.Text) }) {
		opener = "open"
	}
	opens := slices.IndexFunc(code, func(s *statement) bool {
		return s.Kind != source.Import && slices.ContainsFunc(s.Tokens, func(t source.Token) bool {
			return t.Called && opening.matches(t.Text) || t.Is(opener)
		})
	})
	says := func(p pattern) bool {
		return slices.ContainsFunc(code, func(s *statement) bool { return p.matches(s.Shape()) })
	}
	if opens >= 0 && opener != "" && (says(leavingOpen) || !says(closing)) &&
		!code[opens].Within(func(s *statement) bool { return e.was(s) != nil && s != code[opens] && s.Tokens.Has("ExitStack") }) && e.became(old) != nil && e.became(old).Key != old.Key {
		e.byFile[code[opens].File].object(review(substance, "%s still opens what nothing closes", "close it where it is opened"), code[opens].Line, quote(code[opens]))
	}
}

var opening = lazy(`^(fd)?open$|^Open`)

// isUnderNewQuestion tells whether a new branch around a statement asks more than whether a value is there.
func (e *edit) isUnderNewQuestion(s *statement) bool {
	branch := s.Parent
	return branch != nil && branch.Kind == source.Branch && e.was(branch) == nil && !isLaterArm(branch) &&
		len(comparisonsIn(branch.Tokens)) > 0 && branch.Tokens.Count("nil", "null", "None", "undefined") == 0
}
