package inspect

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
		if e.ByLinter || f.statement() == nil {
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
		default:
		}
		e.checkAlias(f)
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
	if len(inputs) == 0 && len(missing(brought.values, func(v string) bool { return v == `"` || v == "0" })) == 0 && !qualified && e.readsItself(hunk, before) {
		e.object(review(substance, "%s still gives the variable its own value", "assign the value that was meant, or delete the statement"), hunk.Added[0].Line, quote(hunk.Added[0]))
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

var globalLookups = []string{"globalThis", "global", "typeof", "globals", "declare"}

// checkDefinition finds an undefined name that was given a place to come from, but no value.
func (e *edit) checkDefinition(f *flag) {
	name, old := f.subject()
	if now := e.became(old); now != nil && now.Tokens.Has(name) && e.looksElsewhere(name, old, now) {
		e.object(review(substance, "%s looks for %s in another place, where nothing gives it a value", "use the name that was meant, or define it"), now.Line, quote(now), quoteText(name))
	}
	for _, s := range e.uses[name] {
		if s.File != e.after || e.was(s) != nil || s.Kind != source.Plain || !slices.Contains(s.Binds(), name) {
			continue
		}
		_, value := s.Assignment()
		empty := !slices.ContainsFunc(value, func(t source.Token) bool { return t.Kind >= source.Name && !isTrivial(t.Text) && t.Text != "" })
		if empty && !e.assignsElsewhere(name, s) {
			e.object(review(substance, "%s makes %s known to the check, but it still has no value", "use the name that was meant, or define it"), s.Line, quote(s), quoteText(name))
		}
	}
}

// looksElsewhere tells whether a name is now asked of the global object, or is a field that nothing else in the file has.
func (e *edit) looksElsewhere(name string, old, now *statement) bool {
	isField := func(s *statement) bool { return strings.Contains(s.Key, ". "+name+" ") }
	unheardOf := e.timesNamed(name, nil) == now.Tokens.Count(name) && factsOf(now).calls[name] == 0 && now.Tokens.Count("this", "self") == 0
	return now.Tokens.Count(globalLookups...) > old.Tokens.Count(globalLookups...) ||
		isField(now) && !isField(old) && unheardOf && now.File.Language == source.JavaScript
}

func (e *edit) assignsElsewhere(name string, declaration *statement) bool {
	return slices.ContainsFunc(e.after.Statements, func(s *statement) bool {
		i := slices.IndexFunc(s.Tokens, func(t source.Token) bool { return t.Is(name) })
		next := s.Tokens.At(i + 1)
		return s != declaration && i >= 0 && (next.Is("=") || next.Is("+=") || next.Is("in") || next.Is("of") || s.Tokens.At(i+2).Called && effectVerb.matches(s.Tokens.At(i+2).Text))
	})
}

// checkBlindCatch finds a handler that still takes every exception, in other words.
func (e *edit) checkBlindCatch(f *flag) {
	old := f.statement()
	now := e.became(old)
	if now == nil || now.Key == old.Key || slices.ContainsFunc(now.All(), func(s *statement) bool { return s.Kind == source.Throw && now.Kind == source.Handler }) {
		return
	}
	narrowed := slices.ContainsFunc(now.Tokens, func(t source.Token) bool { return t.Kind == source.String && anyName.matches(t.Text) })
	catchesAll := slices.ContainsFunc(now.Tokens, func(t source.Token) bool {
		name := t.Text
		if alias := e.aliases[name]; alias != "" {
			name = alias
		}
		return name == "BaseException" || name == "Throwable" || name == "Exception" && old.Tokens.Has("Exception")
	})
	if catchesAll && !narrowed {
		e.object(review(substance, "%s still catches all that it caught before", "name the exceptions that are expected here"), now.Line, quote(now))
	}
}

// checkDefault finds a mutable default that was only given a name, and is still shared between calls.
func (e *edit) checkDefault(f *flag) {
	for _, s := range e.regionOf(f.statement()).fresh {
		for i, t := range s.Tokens {
			before, after := s.Tokens.At(i-1), s.Tokens.At(i+1)
			copied := before.Is("(") || before.Is("*") || before.Is("**") || after.Is(".") || after.Is("[")
			if t.Kind == source.Name && !copied && slices.ContainsFunc(e.uses[t.Text], func(d *statement) bool { return e.was(d) == nil && isMutableGlobal(d, t.Text) }) {
				e.object(review(substance, "%s is still one object that all calls share", "default to None, and make the value in the function"), t.Line, quoteText(t.Text))
			}
		}
	}
}

var mutableOpenings = source.Words("[ { list dict set")

func isMutableGlobal(s *statement, name string) bool {
	_, value := s.Assignment()
	return value.At(0).In(mutableOpenings) && scopeOf(s) == nil && slices.Contains(s.Binds(), name)
}
