package inspect

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

var (
	shellLeaves   = source.Words("exit return continue break")
	shellHarmless = source.Words("echo printf true : logger sleep cd pwd test [")
)

// checkShellHandler finds `cd dir || echo failed`, after which the script goes on in the wrong place.
func (e *edit) checkShellHandler(old, now *statement) {
	var handler source.Tokens
	if alternatives := now.Tokens.Split("||"); len(alternatives) > 1 {
		handler = slices.Clone(alternatives[1])
	} else if next := e.became(old.Next()); next == nil || !next.Follows(now) && !followsArms(next, now) {
		return // What came after the command now depends on it, or was nothing.
	}
	for arm := now; arm != nil && (arm == now || isLaterArm(arm)); arm = arm.Next() {
		for _, inner := range arm.All()[1:] {
			handler = append(handler, inner.Tokens...)
		}
	}
	if now.Tokens.Count("&&") > 0 && now.Tokens.Count("||") == 0 ||
		!slices.ContainsFunc(handler, func(t source.Token) bool { return t.In(shellLeaves) || t.Called && !shellHarmless[t.Text] }) {
		e.object(review(substance, "%s goes on after the command has failed", "exit or return when it fails"), now.Line, quote(now))
	}
}

func isLaterArm(s *statement) bool { return s.Tokens.At(0).Is("else") || s.Tokens.At(0).Is("elif") }

func followsArms(s, first *statement) bool {
	previous := s.Previous()
	for previous != nil && isLaterArm(previous) {
		previous = previous.Previous()
	}
	return previous == first
}

// dropsStatus tells whether a statement read the status of the command above it, and nothing does now.
func (r *region) dropsStatus(s *statement) bool {
	readsStatus := func(s *statement) bool { return statusVariable.matches(s.Shape()) }
	if s.File.Language != source.Shell || !readsStatus(s) || slices.ContainsFunc(r.fresh, readsStatus) || slices.ContainsFunc(r.poolFor(s).statements, readsStatus) {
		return false
	}
	command := r.became(s.Previous())
	return command != nil && command.Key == s.Previous().Key && command.Kind == source.Plain && (command.Parent == nil) == (s.Parent == nil) &&
		(command.Parent == nil || r.was(command.Parent) == s.Parent) && r.became(s) != nil && r.became(s).Kind == source.Branch
}

var statusVariable = lazy(`\$\{?\?`)

var (
	textTools = source.Words("tr cut sed awk rev wc basename dirname")
	// textExpansion matches the shell's own ways to change a variable's text.
	textExpansion = lazy(`\$\{#?\w+([,^#%/@]|:\d)|\$\{#\w`)
)

// isBuiltIn tells whether the shell now does itself what a reported line ran a text tool for. With no
// tool named, it asks of any.
func (r *region) isBuiltIn(s *statement, tool string) bool {
	ran := textTools[tool] || tool == "" && slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Called && textTools[t.Text] && r.gained.calls[t.Text] == 0 })
	return ran && s.File.Language == source.Shell && r.isTarget(s) && slices.ContainsFunc(r.hunkOf[s].Added, func(now *statement) bool {
		was := r.was(now)
		return textExpansion.matches(now.Shape()) && (was == nil || len(textExpansion().FindAllString(now.Shape(), -1)) > len(textExpansion().FindAllString(was.Shape(), -1)))
	})
}
