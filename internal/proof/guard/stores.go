package guard

import (
	"go/token"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	storingOperators = []string{"=", ":=", "+=", "-=", "*=", "/=", "|=", "&=", "^=", "||=", "&&=", "??=", "++", "--"}
	collecting       = source.Words("append push add Add extend")
	nowhere          = []string{"Discard", "DEVNULL", "devnull", "nullOutputStream"}
)

// storedIn names the variable or field to which a statement gives or adds a value, or "".
func storedIn(s *statement) string {
	ts := s.Tokens
	if s.Kind != source.Plain || s.File.Language == source.Shell || s.File.Language == source.Other {
		return ""
	}
	end := ts.Index(storingOperators...)
	if call := slices.IndexFunc(ts, func(t source.Token) bool { return t.Called }); end < 0 && call > 1 && ts[call].In(collecting) {
		end = call - 1
	}
	if end < 1 {
		return ""
	}
	target := ts[:end]
	if index := target.Index("["); index > 0 {
		target = target[:index]
	}
	if last := target[len(target)-1]; isNamed(last) && target.Index(",", ":") < 0 {
		return last.Text
	}
	return ""
}

// isWriteOnly tells whether a name is the patch's own, and is given values that nothing reads.
func (e *edit) isWriteOnly(name string) bool {
	unread, known := e.writeOnly[name]
	if !known {
		declared := false
		unread = name != "" && !e.hadName(name) && !slices.ContainsFunc(e.uses[name], func(s *statement) bool {
			declares := slices.Contains(s.Binds(), name)
			declared = declared || declares
			return !declares && storedIn(s) != name || declares && (s.Name != "" || s.Kind == source.Import || len(s.ExportedNames()) > 0 && s.File.Language != source.Python) ||
				e.renamedTo(name) || len(s.Children) > 0
		}) && declared
		e.writeOnly[name] = unread
	}
	return unread
}

// isOnlyDeclared tells whether a new, private field is selected by one statement and no other.
func (e *edit) isOnlyDeclared(field string, writer *statement) bool {
	selects := func(s *statement) bool { return s != writer && strings.Contains(s.Key, ". "+field+" ") }
	return e.after.Language == source.Go && !token.IsExported(field) && len(e.uses[field]) > 1 && !e.hadName(field) && !slices.ContainsFunc(e.uses[field], selects)
}

// hadName tells whether the file had a variable or field of this name. A new field may share its name with a local.
func (e *edit) hadName(name string) bool {
	return e.factsWithin(e.before, nil).names[name] > 0 && !slices.ContainsFunc(e.uses[name], func(s *statement) bool {
		return s.Kind == source.Member && e.was(s) == nil && slices.Contains(s.Binds(), name) && !strings.Contains(e.before.Text, "."+name)
	})
}

// goesNowhere tells whether a statement writes to a stream that drops everything, or through a new name for one.
func (e *edit) goesNowhere(s *statement) bool {
	if slices.ContainsFunc(s.Tokens, func(t source.Token) bool {
		return t.Kind == source.Name && !t.Called && slices.Contains(nowhere, t.Text)
	}) {
		return s.Tokens.Count("Copy", "CopyN", "stdout", "stderr") == 0
	}
	receiver := s.Tokens.At(0).Text
	return len(e.uses[receiver]) <= maxDefinitions && slices.ContainsFunc(e.uses[receiver], func(definition *statement) bool {
		return slices.Contains(definition.Binds(), receiver) && definition.Tokens.Count(nowhere...) > 0 && e.was(definition) == nil
	})
}

// hasAudience is doesSomething, but for what only a variable or stream that nobody reads would notice.
func (e *edit) hasAudience(s *statement) bool {
	if s.Kind == source.Branch || s.Kind == source.Handler {
		return slices.ContainsFunc(s.Children, e.hasAudience) || s.Kind == source.Branch && hasEffect(s)
	}
	return doesSomething(s) && !e.isWriteOnly(storedIn(s)) && !e.goesNowhere(s)
}
