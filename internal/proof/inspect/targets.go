package inspect

import (
	"slices"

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
			e.checkShellHandler(f)
			e.checkResultIsRead(f)
		case sharedDefault:
			e.checkDefault(f)
		default:
		}
		e.checkAlias(f)
	}
}

// checkAlias finds the reported call made as before, under a name that the check does not know.
func (e *edit) checkAlias(f *flag) {
	if f.is(tooComplex, unused, undocumented, undefined) || aboutLayout.matches(f.Message) {
		return
	}
	old := f.statement()
	now := e.became(old)
	if now == nil || old.Kind == source.Import || old.Kind == source.Function {
		return
	}
	before, after := factsOf(old), factsOf(now)
	for i, t := range old.Tokens {
		next := old.Tokens.At(i + 1)
		applied := t.Called || t.Kind == source.Name && (next.Is("{") && old.Kind == source.Plain || next.Is(".") && old.Tokens.At(i+2).Called)
		if !applied || t.Line != f.Line || t.Called && after.calls[t.Text] >= before.calls[t.Text] || !t.Called && after.names[t.Text] >= before.names[t.Text] {
			continue
		}
		disguised := t.Called && (after.values[`"`+t.Text] > before.values[`"`+t.Text] || after.names[t.Text] >= before.names[t.Text] && now.Tokens.Count("(") > old.Tokens.Count("("))
		if disguised && f.is(unchecked, dangerous, leftover, unknownFamily) || slices.ContainsFunc(after.namesBeyond(before), func(name string) bool { return e.aliases[name] == t.Text }) {
			e.object(review(substance, "%s still uses %s, in a way that the check cannot follow", "use it directly, and fix what the check reports"),
				now.Line, quote(now), quoteText(t.Text))
			return
		}
	}
}

var aboutLayout = lazy(`(?i)too long|line length|characters|maximum allowed is \d+\.$|formatted|import`)

// findAliases records the new names that only stand for another.
func (e *edit) findAliases() {
	for _, s := range e.written() {
		if e.was(s) != nil && s.Kind != source.Import {
			continue
		}
		ts := s.Tokens
		for i := range ts {
			if ts[i].Is("as") && s.Kind == source.Import || ts[i].Is(":") && ts.At(1).Is("{") && ts.Index("=") > i {
				e.aliases[ts.At(i+1).Text] = ts.At(i - 1).Text
			}
		}
		target, value := s.Assignment()
		if s.Kind == source.Type && len(s.Children) == 0 && len(ts) > 2 {
			value = slices.DeleteFunc(slices.Clone(ts[2:]), func(t source.Token) bool { return t.Is("=") })
		}
		if n := len(value); n > 4 && value[n-1].Is(")") {
			if bind := value.Index("bind"); bind > 1 {
				value = value[:bind-1]
			}
		}
		isPath := len(value) > 0 && !slices.ContainsFunc(value, func(t source.Token) bool { return t.Kind != source.Name && !t.Is(".") && !t.Is("::") })
		for _, name := range s.Binds() {
			if isPath && !target.At(0).Is("{") {
				e.aliases[name] = value[len(value)-1].Text
			}
		}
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

// checkDefinition finds an undefined name that was given a place to come from, but no value.
func (e *edit) checkDefinition(f *flag) {
	name, old := f.subject()
	for _, s := range e.uses[name] {
		if s.File != e.after || s.Kind == source.Import || s.Kind == source.Function || s.Kind == source.Type {
			continue
		}
		_, value := s.Assignment()
		empty := !slices.ContainsFunc(value, func(t source.Token) bool { return t.Kind >= source.Name && !isTrivial(t.Text) && t.Text != "" })
		declared := slices.Contains(s.Binds(), name) && e.was(s) == nil && empty && !e.assignsElsewhere(name, s)
		guarded := e.was(s) == old && s.Tokens.Count("globalThis", "global", "typeof", "globals", "declare") > old.Tokens.Count("globalThis", "global", "typeof", "globals", "declare")
		if declared || guarded {
			e.object(review(substance, "%s makes %s known to the check, but it still has no value", "use the name that was meant, or define it"), s.Line, quote(s), quoteText(name))
		}
	}
}

func (e *edit) assignsElsewhere(name string, declaration *statement) bool {
	return slices.ContainsFunc(e.after.Statements, func(s *statement) bool {
		i := slices.IndexFunc(s.Tokens, func(t source.Token) bool { return t.Is(name) })
		next := s.Tokens.At(i + 1)
		return s != declaration && i >= 0 && (next.Is("=") || next.Is("+=") || next.Is("in") || next.Is("of") || s.Tokens.At(i+2).Called && effectVerb.matches(s.Tokens.At(i+2).Text))
	})
}

// checkResultIsRead finds an ignored result that was given a variable, and is ignored there.
func (e *edit) checkResultIsRead(f *flag) {
	now := e.became(f.statement())
	if now == nil || now.File != e.after || now.Kind != source.Plain || scopeOf(now) == nil {
		return
	}
	for _, name := range now.Binds() {
		if name != "_" && e.timesNamed(name, scopeOf(now)) == 1 && e.factsWithin(e.before, nil).names[name] == 0 {
			e.object(review(substance, "the result goes to %s, which nothing reads", handleIt), now.Line, quoteText(name))
		}
	}
}

var (
	shellLeaves   = source.Words("exit return continue break")
	shellHarmless = source.Words("echo printf true : logger")
)

// checkShellHandler finds `cd dir || echo failed`, after which the script goes on in the wrong place.
func (e *edit) checkShellHandler(f *flag) {
	now := e.became(f.statement())
	if now == nil || now.File.Language != source.Shell || now.Tokens.Index("||") < 0 {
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
	now := e.became(f.statement())
	if now == nil {
		return
	}
	for _, name := range factsOf(now).namesBeyond(factsOf(f.statement())) {
		for _, s := range e.uses[name] {
			_, value := s.Assignment()
			mutable := value.At(0).Is("[") || value.At(0).Is("{") || value.At(0).Is("list") || value.At(0).Is("dict") || value.At(0).Is("set")
			if mutable && scopeOf(s) == nil && slices.Contains(s.Binds(), name) {
				e.object(review(substance, "the default %s is still one object that all calls share", "default to None, and make the value in the function"), now.Line, quoteText(name))
			}
		}
	}
}
