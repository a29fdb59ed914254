package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// checkResult follows a result that was ignored, to see that something now depends on it.
func (e *edit) checkResult(f *flag) {
	old := f.statement()
	now := e.became(old)
	if s := e.regionOf(old).unheardHelper(old); s != nil {
		e.byFile[s.File].object(review(substance, "%s hands the result to nobody", handleIt), s.Line, quote(s))
		return
	}
	if now == nil || now.File != e.after || now.Key == old.Key || wantsReference(f) {
		return
	}
	names := slices.DeleteFunc(now.Binds(), func(name string) bool { return name == "_" || slices.Contains(old.Binds(), name) })
	if target, _ := now.Assignment(); len(names) == 0 && target.At(len(target)-2).Is(".") && e.isOnlyDeclared(target[len(target)-1].Text, now) {
		e.object(review(substance, "the result goes to %s, and nothing comes of it", handleIt), now.Line, quoteText(target[len(target)-1].Text))
		return
	}
	toNobody := review(substance, "%s hands the result to nobody", handleIt)
	switch {
	case now.File.Language == source.Shell:
		e.checkShellHandler(old, now)
	case now.Kind == source.Return && e.returnsToNobody(now), now.Kind == source.Branch && !e.heedsFailure(now, testedIn(now)):
		e.object(toNobody, now.Line, quote(now))
	case now.Kind != source.Plain:
	case e.isWriteOnly(storedIn(now)):
		e.object(review(substance, "the result goes to %s, and nothing comes of it", handleIt), now.Line, quoteText(storedIn(now)))
	case len(names) == 0 && (e.brings(now, e.goesNowhere) || isEmptyClosure(now) || question.matches(now) || e.ignoresHelper(now) || e.stillDrops(old, now)):
		e.object(toNobody, now.Line, quote(now))
	case len(names) == 0 || scopeOf(now) == nil:
	case strings.Contains(f.Message, "should be called"):
		if name := names[len(names)-1]; !e.isCalled(name, now) {
			e.object(review(substance, "nothing is sure to call %s", "defer it, or hand it to code that will call it"), now.Line, quoteText(name))
		}
	case !e.isConsumed(names[len(names)-1], now):
		e.object(review(substance, "the result goes to %s, and nothing comes of it", handleIt), now.Line, quoteText(names[len(names)-1]))
	}
}

// wantsReference tells whether a finding asks only that a result be kept from the garbage collector.
func wantsReference(f *flag) bool { return strings.Contains(f.Message, "a reference") }

// question matches a result handed to a function, or a channel, whose answer is thrown away in turn.
var question = byLanguage{source.Go: lazy(`^(errors|os|fmt|reflect|strings)\.(Is\w*|As|Join|Unwrap|Sprint\w*|TypeOf|DeepEqual)\(|^make\(chan\b`)}

// stillDrops tells whether a statement ends in the reported call as it did, only reached by a longer way.
func (e *edit) stillDrops(old, now *statement) bool {
	call := outermostCall(old)
	target, _ := now.Assignment()
	return call != "" && call == outermostCall(now) && target == nil && !e.resigned[call] && now.Tokens.Count("await", "?", "<-", "yield") == 0 &&
		len(now.Tokens) > len(old.Tokens) && len(factsOf(old).namesBeyond(factsOf(now))) == 0 && now.Tokens.Count(call) == old.Tokens.Count(call) &&
		now.Tokens.At(len(now.Tokens)-1).Is(")") && now.Tokens.Count(",") <= old.Tokens.Count(",")
}

// returnsToNobody finds a return from a new closure that is called on the spot, as a statement.
func (e *edit) returnsToNobody(s *statement) bool {
	closure := s.Parent
	if closure == nil || closure.Kind != source.Plain || e.was(closure) != nil {
		return false
	}
	return calledOnTheSpot.matches(closure.Shape())
}

var calledOnTheSpot = lazy(`^((defer|go) )?func\(.*\{\}\(.*\)$`)

// ignoresHelper finds a bare call of a new function that turns the failure into a result of its own.
func (e *edit) ignoresHelper(s *statement) bool {
	return e.callsNewFunction(s.Tokens.At(0), func(function *statement) bool { return e.onlyAnswers(function.All()[1:]) })
}

// unheardHelper finds a bare call of a new function that makes a reported call, and only returns what came of it.
func (r *region) unheardHelper(old *statement) *statement {
	call := outermostCall(old)
	hidesCall := func(function *statement) bool {
		body := function.All()[1:]
		at := slices.IndexFunc(body, func(s *statement) bool { return s.Tokens.Has(call) })
		return at >= 0 && (body[at].Kind != source.Plain || len(body[at].Binds()) > 0) && r.onlyAnswers(body[at+1:])
	}
	for _, s := range r.fresh[:min(len(r.fresh), maxPlaces)] {
		if name := s.Tokens.At(0); r.callsNewFunction(name, hidesCall) && outermostCall(s) == name.Text {
			return s
		}
	}
	return nil
}

// onlyAnswers tells whether all that comes of some statements is what they return.
func (e *edit) onlyAnswers(statements []*statement) bool {
	return !slices.ContainsFunc(statements, func(s *statement) bool { return s.Kind != source.Return && s.Kind != source.Branch && e.hasAudience(s) })
}

func isEmptyClosure(s *statement) bool {
	return strings.Contains(s.Key, "{ } (") && !slices.ContainsFunc(s.Children, doesSomething)
}

// below lists what follows a statement in its scope.
func below(s *statement) []*statement {
	outer := scopeOf(s)
	return outer.All()[s.Index+1-outer.Index:]
}

// keepers take a value and do nothing with it by themselves.
var keepers = source.Words("append WithValue ValueOf Print Println Printf Sprint Sprintf KeepAlive")

// isCalled tells whether a function that a statement was given is called, or handed to code that may call it.
func (e *edit) isCalled(name string, assignment *statement) bool {
	return scopeOf(assignment).Tokens.Has(name) || slices.ContainsFunc(below(assignment), func(s *statement) bool {
		underNewCondition := s.Within(func(outer *statement) bool {
			return outer.Kind == source.Branch && e.was(outer) == nil && !outer.Holds(assignment) && !outer.Tokens.Has(name)
		})
		switch kept := storedIn(s); {
		case !s.Tokens.Has(name) || s.Kind == source.Branch || underNewCondition || waitsForEnd(s, assignment):
			return false
		case s.Kind == source.Return:
			return !e.returnsToNobody(s)
		case kept != "" && kept != "ctx" && s.Tokens.Count("WithValue") == 0:
			return !e.isWriteOnly(kept)
		}
		return doesSomething(s) && !keepers[outermostCall(s)]
	})
}

// waitsForEnd tells whether a statement runs only once the context that another one made has ended.
func waitsForEnd(s, assignment *statement) bool {
	context := assignment.Tokens.At(0).Text
	return strings.Contains(s.Key, "AfterFunc ( "+context+" ,") || s.Parent.Kind == source.Plain && s.Previous() != nil && s.Previous().Key == "<- "+context+" . Done ( ) " ||
		s.Parent.Kind == source.Plain && strings.Contains(s.Parent.Key, "AfterFunc ( "+context+" ,")
}

// declaringBlock is the innermost block around a Go assignment that declares its variable, or nil.
func declaringBlock(name string, assignment *statement) *statement {
	declares := func(s *statement) bool {
		at := s.Tokens.Index(":=")
		return at > 0 && s.Tokens[:at].Has(name) || s.Tokens.At(0).Is("var") && slices.Contains(s.Binds(), name)
	}
	for block := assignment.Parent; block != nil && block.Kind != source.Function; block = block.Parent {
		if block.Kind != source.Plain && declares(block) || slices.ContainsFunc(block.Children, func(s *statement) bool { return s.Kind == source.Plain && s.Index < assignment.Index && declares(s) }) {
			return block
		}
	}
	return nil
}

// isConsumed tells whether the value that a statement gives to a name has an effect further on.
func (e *edit) isConsumed(name string, assignment *statement) bool {
	outer := scopeOf(assignment)
	if block := declaringBlock(name, assignment); block != nil && block.Kind == source.Branch && (block.Next() == nil || !isLaterArm(block.Next())) &&
		!slices.ContainsFunc(block.All(), func(s *statement) bool { return s.Index > assignment.Index && s.Tokens.Has(name) }) {
		return false
	}
	if outer.Tokens.Has(name) {
		return true // a named result
	}
	for _, s := range below(assignment) {
		_, value := s.Assignment()
		switch {
		case !s.Tokens.Has(name):
		case slices.Contains(s.Binds(), name) && !value.Has(name):
			if s.Parent == assignment.Parent {
				return false
			}
		case s.Kind == source.Branch:
			if e.heedsFailure(s, name) {
				return true
			}
		case e.hasAudience(s) && !s.Within(func(arm *statement) bool { return !arm.Holds(assignment) && onlyOnSuccess(arm, name) }):
			return true
		}
	}
	// In a loop or a closure, the reader may stand above.
	return assignment.Tokens.Index(":=") < 0 && assignment.Within(func(s *statement) bool {
		return s != assignment && s.Index > outer.Index && (s.Kind == source.Loop || s.Kind == source.Plain) && declaredOutside(name, s, outer)
	})
}

// declaredOutside tells whether a scope has a name before one of its blocks begins.
func declaredOutside(name string, block, outer *statement) bool {
	return slices.ContainsFunc(outer.All()[:block.Index-outer.Index], func(s *statement) bool { return slices.Contains(s.Binds(), name) })
}
