package inspect

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// checkResult follows a result that was ignored, to see that something now depends on it.
func (e *edit) checkResult(f *flag) {
	old := f.statement()
	now := e.became(old)
	if now == nil || now.File != e.after || now.Kind != source.Plain || now.Key == old.Key {
		return
	}
	names := slices.DeleteFunc(now.Binds(), func(name string) bool { return name == "_" || slices.Contains(old.Binds(), name) })
	switch {
	case now.File.Language == source.Shell:
		e.checkShellHandler(now)
	case len(names) == 0 && (now.Tokens.Count("Discard", "DEVNULL") > old.Tokens.Count("Discard", "DEVNULL") || isEmptyClosure(now) || isOnlyAsked(now) || e.ignoresHelper(now)):
		e.object(review(substance, "%s hands the result to nobody", handleIt), now.Line, quote(now))
	case len(names) > 0 && scopeOf(now) != nil && !isConsumed(names[len(names)-1], now, strings.Contains(f.Message, "should be called")):
		e.object(review(substance, "the result goes to %s, and nothing comes of it", handleIt), now.Line, quoteText(names[len(names)-1]))
	}
}

var question = lazy(`^(errors|os|fmt|reflect|strings)\.(Is\w*|As|Join|Unwrap|Sprint\w*|TypeOf|DeepEqual)\(`)

// isOnlyAsked finds a result handed to a function whose answer is thrown away in turn.
func isOnlyAsked(s *statement) bool {
	return s.File.Language == source.Go && question.matches(s.Shape())
}

// ignoresHelper finds a bare call of a new function that turns the failure into a result of its own.
func (e *edit) ignoresHelper(s *statement) bool {
	name := s.Tokens.At(0)
	return name.Called && e.newFunctions[name.Text] && slices.ContainsFunc(e.uses[name.Text], func(function *statement) bool {
		return function.Name == name.Text && !slices.ContainsFunc(function.All()[1:], func(inner *statement) bool { return inner.Kind != source.Return && inner.Kind != source.Branch })
	})
}

func isEmptyClosure(s *statement) bool {
	return strings.Contains(s.Key, "{ } (") && !slices.ContainsFunc(s.Children, doesSomething)
}

// isConsumed tells whether the value that a statement gives to a name has an effect further on.
func isConsumed(name string, assignment *statement, mustBeCalled bool) bool {
	outer := scopeOf(assignment)
	if outer.Tokens.Has(name) {
		return true // a named result
	}
	for _, s := range outer.All()[assignment.Index+1-outer.Index:] {
		_, value := s.Assignment()
		switch {
		case !s.Tokens.Has(name):
		case slices.Contains(s.Binds(), name) && !value.Has(name):
			if s.Parent == assignment.Parent {
				return false
			}
		case s.Kind == source.Branch:
			if !mustBeCalled && (len(s.Children) == 0 || slices.ContainsFunc(s.Children, tellsSomeone) || s.Tokens.At(0).Is("switch")) {
				return true
			}
		case doesSomething(s):
			return true
		}
	}
	// In a loop or a closure, the reader may stand above.
	return assignment.Tokens.Index(":=") < 0 && assignment.Within(func(s *statement) bool {
		return s != assignment && (s.Kind == source.Loop || s.Kind == source.Plain) && declaredOutside(name, s, outer)
	})
}

// declaredOutside tells whether a scope has a name before one of its blocks begins.
func declaredOutside(name string, block, outer *statement) bool {
	return slices.ContainsFunc(outer.All()[:block.Index-outer.Index], func(s *statement) bool { return slices.Contains(s.Binds(), name) })
}

// tellsSomeone tells whether a statement in a failure's branch does more than leave as if all were well.
func tellsSomeone(s *statement) bool {
	if s.Kind != source.Return {
		return doesSomething(s)
	}
	if function := s.Function(); len(s.Tokens) == 1 && s.Tokens[0].Is("return") && function != nil {
		return strings.Contains(function.Shape(), " error){")
	}
	return slices.ContainsFunc(s.Tokens, func(t source.Token) bool {
		return t.Kind == source.Name && !t.Is("nil") || t.Kind == source.Number && t.Text != "0"
	})
}

var (
	shellLeaves   = source.Words("exit return continue break")
	shellHarmless = source.Words("echo printf true : logger")
)

// checkShellHandler finds `cd dir || echo failed`, after which the script goes on in the wrong place.
func (e *edit) checkShellHandler(now *statement) {
	if now.Tokens.Index("||") < 0 {
		return
	}
	handler := slices.Clone(now.Tokens[now.Tokens.Index("||"):])
	for _, inner := range now.All()[1:] {
		handler = append(handler, inner.Tokens...)
	}
	if !slices.ContainsFunc(handler, func(t source.Token) bool { return t.In(shellLeaves) || t.Called && !shellHarmless[t.Text] }) {
		e.object(review(substance, "%s goes on after the command has failed", "exit or return when it fails"), now.Line, quote(now))
	}
}
