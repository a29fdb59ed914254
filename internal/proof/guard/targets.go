package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// checkTargets looks at how each finding was made to go, knowing what its family of rules asks for.
func (e *edit) checkTargets() {
	if e.isDeleted() {
		return
	}
	for _, f := range e.targets {
		switch f.family() {
		case undocumented:
			e.checkDocumentation(f)
		case emptyBlock:
			e.checkEmptyBlock(f)
		case blindCatch:
			e.checkBlindCatch(f)
		default:
		}
		if e.ByLinter {
			continue
		}
		e.checkCommentKept(f)
		if f.statement() == nil {
			continue
		}
		switch f.family() {
		case unused:
			e.checkUse(f)
		case undefined:
			e.checkDefinition(f)
		case selfAssigned:
			e.checkSelfAssignment(f)
		case unchecked:
			e.checkResult(f)
		case sharedDefault:
			e.checkDefault(f)
		case unreachable:
			e.checkWayOut(f)
		case unclosed:
			e.checkClosing(f)
		case neverReassigned:
			e.checkReassignment(f)
		case tooComplex:
			e.checkMovedBody(f)
		case dangerous:
			e.checkDanger(f)
		default:
		}
		e.checkAlias(f)
		e.checkDisguise(f)
		e.checkSuggestion(f)
	}
}

// checkSelfAssignment asks that the new value come from somewhere else.
func (e *edit) checkSelfAssignment(f *flag) {
	old := f.statement()
	r, hunk := e.regionOf(old), e.hunkOf[old]
	if hunk == nil {
		return
	}
	if len(hunk.Added) == 0 {
		// Beside an input that nothing reads, it is a slip of the pen rather than a leftover.
		for _, name := range parametersOf(r.now) {
			if name != "_" && e.timesNamed(name, r.now) == 1 && !idioms[name] {
				e.object(review(substance, "%s is deleted, but %s is still never read, so it may have been meant there", "assign the value that was meant"),
					e.lineFor(old.Line), quote(old), quoteText(name))
			}
		}
		return
	}
	for _, name := range parametersOf(r.scope) {
		if name != "_" && !idioms[name] && e.factsWithin(e.before, r.scope).names[name] == 1 && resembles(name, old) &&
			!slices.ContainsFunc(r.fresh, func(s *statement) bool { return s != r.now && s.Tokens.Has(name) && !cancelsOut(s.Tokens, name) }) {
			e.object(review(substance, "%s does not use %s, which nothing reads and which was probably meant", "assign the value that was meant"),
				hunk.Added[0].Line, quote(hunk.Added[0]), quoteText(name))
		}
	}
	brought := factsOf(hunk.Added...).beyond(factsOf(hunk.Removed...))
	local := map[string]bool{}
	for _, s := range hunk.Added {
		for _, name := range s.Binds() {
			local[name] = true
		}
	}
	before := factsOf(old)
	inputs := missing(brought.names, func(name string) bool {
		return local[name] || idioms[name] || before.names[name] > 0 || brought.calls[name] > 0
	})
	now := e.became(old)
	qualified := now != nil && now.Tokens.Count("self", "this") > old.Tokens.Count("self", "this") || now != nil && now.Tokens.Count(".") > old.Tokens.Count(".") && len(brought.calls) == 0
	if now != nil && readsItsSource(now) || len(inputs) == 0 && len(missing(brought.values, func(v string) bool { return v == `"` || v == "0" })) == 0 && !qualified && e.readsItself(hunk, before) {
		last := hunk.Added[len(hunk.Added)-1]
		e.object(review(substance, "%s still gives the variable its own value", "assign the value that was meant, or delete the statement"), last.Line, quote(last))
	}
}

// resembles tells whether a name is, but for its case or a prefix, the one that a statement assigns.
func resembles(name string, assignment *statement) bool {
	assigned := strings.ToLower(strings.TrimLeft(storedIn(assignment), "_"))
	return assigned != "" && strings.HasSuffix(strings.ToLower(name), assigned)
}

// readsItsSource finds `a.x = b[k].x`, where a was made from b[k].
func readsItsSource(now *statement) bool {
	target, value := now.Assignment()
	if len(target) != len("a.x") || len(value) < len(target) || value[len(value)-2:].Key() != target[1:].Key() || scopeOf(now) == nil {
		return false
	}
	origin := value[:len(value)-2].Key()
	return slices.ContainsFunc(scopeOf(now).All(), func(s *statement) bool {
		return s.Index < now.Index && (s.Tokens.Has(target[0].Text) && strings.Contains(s.Key, "= "+origin) ||
			strings.HasPrefix(strings.TrimPrefix(s.Key, "var "), origin) && strings.HasSuffix(strings.ReplaceAll(s.Key, "& ", ""), "= "+target[:1].Key()))
	})
}

// checkWayOut finds dead code that a new condition around the return above it brings back, if only in the check's eyes.
func (e *edit) checkWayOut(f *flag) {
	wayOut := e.became(f.statements[0].Previous())
	if wayOut != nil && e.became(f.statements[0]) != nil && wayOut.Parent != nil && wayOut.Parent.Kind == source.Branch && e.was(wayOut.Parent) == nil {
		e.object(review(analysed, "%s is a new condition on the way out, so code that never ran is still there and may now run",
			"delete the dead code, or the statement that cuts it off"), wayOut.Parent.Line, quote(wayOut.Parent))
	}
}

// checkReassignment finds a variable that could be a constant, and that gets a second value to stay a variable.
func (e *edit) checkReassignment(f *flag) {
	name, old := f.subject()
	if old == nil || len(old.Binds()) != 1 {
		return
	}
	fresh := e.regionOf(old).fresh
	now := e.became(old)
	if i := slices.IndexFunc(fresh, func(s *statement) bool {
		return s.Tokens.At(0).Is(old.Tokens[0].Text) && slices.Contains(s.Binds(), name)
	}); i >= 0 {
		now = fresh[i]
	}
	if now != nil && now.Tokens.At(0).Is(old.Tokens[0].Text) && slices.Contains(now.Binds(), name) && now.Tokens.Count("mut") == old.Tokens.Count("mut") &&
		slices.ContainsFunc(fresh, func(s *statement) bool { return s != now && storedIn(s) == name && s.Parent == now.Parent }) {
		e.object(review(substance, "%s is assigned again, only so that it need not be a constant", "declare it as a constant"), now.Line, quoteText(name))
	}
}

func parametersOf(function *statement) []string {
	if function == nil {
		return nil
	}
	return function.Parameters()
}

// readsItself tells whether the hunk still names all that the assignment did.
func (e *edit) readsItself(hunk *source.Hunk, assignment facts) bool {
	return len(assignment.namesBeyond(factsOf(hunk.Added...))) == 0
}

// checkBlindCatch finds a handler that still takes every exception, in other words.
func (e *edit) checkBlindCatch(f *flag) {
	old := f.statement()
	now := e.became(old)
	if now == nil || now.Key == old.Key || slices.ContainsFunc(now.All(), func(s *statement) bool { return s.Kind == source.Throw && now.Kind == source.Handler }) {
		return
	}
	narrowed := slices.ContainsFunc(now.Tokens, func(t source.Token) bool { return t.Kind == source.String && anyName.matches(t.Text) })
	caught := factsOf(now)
	caught.add(e.regionOf(old).sharesVariable(old))
	for _, t := range now.Tokens {
		caught.names[e.aliases[t.Text]]++
	}
	catchesAll := caught.names["BaseException"]+caught.names["Throwable"] > 0 ||
		caught.names["Exception"] > 0 && (old.Tokens.Has("Exception") || caught.names["KeyboardInterrupt"] > 0 && caught.names["SystemExit"] > 0)
	if (catchesAll || now.Tokens.Has("match") && !old.Tokens.Has("match") && len(factsOf(now).namesBeyond(factsOf(old))) == 1) && !narrowed {
		e.object(review(substance, "%s still catches all that it caught before", "name the exceptions that are expected here"), now.Line, quote(now))
	}
}
