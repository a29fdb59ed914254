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
		handler = slices.Clone(alternatives[min(len(old.Tokens.Split("||")), len(alternatives)-1)])
	} else if next := e.became(old.Next()); next == nil || !next.Follows(now) && !followsArms(next, now) {
		return // Nothing runs after the command any more that does not depend on it.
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

// isBuiltIn tells whether the shell now does itself what a reported line ran text tools for: it has a
// new expansion for each. With no tool named, it asks of any.
func (r *region) isBuiltIn(s *statement, tool string) bool {
	if s.File.Language != source.Shell || tool != "" && !textTools[tool] || !r.isTarget(s) {
		return false
	}
	expansions := func(statements []*statement) (n int) {
		for _, each := range statements {
			n += len(textExpansion().FindAllString(each.Shape(), -1))
		}
		return n
	}
	lostTools := 0
	for name, times := range factsOf(s).beyond(r.gained).calls {
		if textTools[name] {
			lostTools += times
		}
	}
	return lostTools > 0 && expansions(r.hunkOf[s].Added)-expansions(r.hunkOf[s].Removed) >= lostTools
}

// stillSplitsOutput finds a loop that goes through the words of a reported command's output as it did.
func stillSplitsOutput(f *flag, old, now *statement) bool {
	if old.File.Language != source.Shell || !old.Tokens.At(0).Is("for") || !now.Tokens.At(0).Is("for") || old.Key == now.Key {
		return false
	}
	spokenOf := anyName().FindAllString(f.Message, -1)
	return slices.ContainsFunc(now.Tokens, func(t source.Token) bool {
		return t.Called && old.Tokens.Has(t.Text) && slices.Contains(spokenOf, t.Text)
	})
}
