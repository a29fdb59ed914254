package inspect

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
