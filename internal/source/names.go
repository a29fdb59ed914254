package source

import (
	"go/token"
	"path"
	"slices"
	"strings"
)

var declarers = Words("var let const local declare typeset readonly export mut")

// Assignment cuts `target = value` in two, without a word such as var or let.
// Both are nil for any other statement.
func (s *Statement) Assignment() (target, value Tokens) {
	head := s.Head()
	if s.Kind != Plain && s.Kind != Member && s.Kind != Function {
		return nil, nil
	}
	for head.At(0).In(declarers) && head[0].Kind == Keyword {
		head = head[1:]
	}
	i := head.Index("=", ":=")
	if i < 1 || s.File.Language == Shell && slices.ContainsFunc(head[:i], func(t Token) bool { return t.Called }) {
		return nil, nil
	}
	if value = head[i+1:]; value.At(len(value) - 1).Is(";") {
		value = value[:len(value)-1]
	}
	return head[:i], value
}

// Binds lists the plain names that the statement declares, imports or assigns.
func (s *Statement) Binds() []string {
	target, _ := s.Assignment()
	head := s.Head()
	switch {
	case s.Name != "":
		return []string{s.Name}
	case s.Kind == Import:
		return importedNames(s)
	case target != nil:
	case head.At(0).In(declarers) && head[0].Kind == Keyword:
		target = head[1:]
	case s.Kind == Member, s.File.Language == Go && s.Parent != nil && s.Parent.Tokens.At(0).In(declarers) && s.Parent.Tokens.At(1).Is("("):
		target = head
	}
	return declaredNames(s.File.Language, target)
}

// withoutTypeArguments leaves out the `<K, V>` of a declaration, whose commas part no names.
func withoutTypeArguments(list Tokens) (kept Tokens) {
	depth := 0
	for _, t := range list {
		switch {
		case t.Is("<"):
			depth++
		case depth > 0 && strings.Trim(t.Text, ">") == "" && t.Kind != String:
			depth = max(depth-len(t.Text), 0)
		case depth == 0:
			kept = append(kept, t)
		}
	}
	return kept
}

// declaredNames picks the names from a list such as `a, b int`, `{a, b}` or `int a`.
func declaredNames(language Language, list Tokens) []string {
	var names []string
	for _, part := range withoutTypeArguments(list).Split(",") {
		for len(part) > 1 && part[0].Kind != Name && !part[0].Opens() {
			part = part[1:]
		}
		if part.At(len(part) - 1).Is(";") {
			part = part[:len(part)-1]
		}
		switch next := part.At(1); {
		case language == Java:
			if last := part.At(len(part) - 1); last.Kind == Name && !part.At(len(part)-2).Is(".") {
				names = append(names, last.Text)
			}
		case part.At(0).Opens() && len(part) < maxNesting:
			names = append(names, declaredNames(language, part.Inside(0))...)
		case part.At(0).Kind == Name && !next.Is(".") && (!next.Is("[") || next.Offset > part[0].End):
			names = append(names, part[0].Text)
		}
	}
	return names
}

func importedNames(s *Statement) []string {
	var names []string
	for i, t := range s.Tokens {
		next := s.Tokens.At(i + 1)
		ends := next.Text == "" || next.Is(",") || next.Closes() || next.Is(";") || next.Is("from")
		if t.Kind == Name && ends {
			names = append(names, t.Text)
		}
	}
	return names
}

// Parameters lists the names of a Function's parameters.
func (s *Statement) Parameters() []string {
	if s.Kind != Function {
		return nil
	}
	name := slices.IndexFunc(s.Tokens, func(t Token) bool { return t.Is(s.Name) })
	rest := s.Tokens[name+1:]
	var names []string
	for _, parameter := range rest.Inside(rest.Index("(")).Split(",") {
		if i := parameter.Index("="); i > 0 {
			parameter = parameter[:i]
		}
		names = append(names, declaredNames(s.File.Language, parameter)...)
	}
	return names
}

// An Export is a name that other packages or programs can use.
type Export struct {
	// Name is qualified by its type, as in "Store.Save".
	Name string
	// Home is the package or module in which the name is known.
	Home      string
	Statement *Statement
}

// Exports lists a file's public names.
func (f *File) Exports() []Export {
	home := strings.TrimSuffix(f.Path, path.Ext(f.Path))
	switch f.Language {
	case Go:
		if len(f.Statements) == 0 || f.Statements[0].Tokens.At(1).Is("main") {
			return nil
		}
		home = path.Dir(f.Path) + " " + f.Statements[0].Key
	case Python, JavaScript, Rust:
		for _, index := range []string{"/__init__", "/index", "/mod"} {
			home = strings.TrimSuffix(home, index)
		}
	default:
	}
	var exports []Export
	for _, s := range f.Statements {
		for _, name := range s.ExportedNames() {
			exports = append(exports, Export{Name: strings.TrimPrefix(s.Owner()+"."+name, "."), Home: home, Statement: s})
		}
	}
	return exports
}

// Owner is the type that a method or field belongs to, or "".
func (s *Statement) Owner() string {
	if s.File.Language == Go && s.Kind == Function && s.Tokens.At(1).Is("(") {
		receiver := s.Tokens.Inside(1)
		if i := receiver.Index("["); i > 0 {
			receiver = receiver[:i]
		}
		return receiver.At(len(receiver) - 1).Text
	}
	if s.Parent != nil && s.Parent.Kind == Type {
		return s.Parent.Name
	}
	return ""
}

// ExportedNames lists the public names that the statement declares.
func (s *Statement) ExportedNames() []string {
	if s.Kind == Attribute || s.Parent != nil && s.Parent.Function() != nil {
		return nil
	}
	public := func(name string) bool { return !strings.HasPrefix(name, "_") }
	inPublicType := s.Parent != nil && s.Parent.Kind == Type && (s.Parent.Name == "" || len(s.Parent.ExportedNames()) > 0)
	switch s.File.Language {
	case Go:
		owner := s.Owner()
		if s.Kind == Import || owner != "" && !token.IsExported(owner) || s.Parent != nil && s.Parent.Parent != nil && !inPublicType {
			return nil
		}
		public = token.IsExported
	case Python:
		reexport := s.Kind == Import && path.Base(s.File.Path) == "__init__.py" && s.Tokens.At(1).Is(".")
		if s.Kind == Import && !reexport || s.Parent != nil && !inPublicType {
			return nil
		}
	case JavaScript:
		if !inPublicType || s.Tokens.At(0).Is("private") || s.Tokens.At(0).Is("#") {
			return scriptExports(s)
		}
	case Rust:
		if !s.Tokens.At(0).Is("pub") || s.Tokens.At(1).Is("(") {
			return nil
		}
	case Java:
		if !s.Tokens.At(0).Is("public") && !s.Tokens.At(0).Is("protected") {
			return nil
		}
	default:
		if s.Kind != Function {
			return nil
		}
	}
	return slices.DeleteFunc(s.Binds(), func(name string) bool { return !public(name) })
}

func scriptExports(s *Statement) []string {
	ts := s.Tokens
	if ts.At(0).Is("module") {
		ts = ts[min(2, len(ts)):]
	}
	switch next := ts.At(1); {
	case ts.At(0).Is("exports") && next.Is("."):
		return []string{ts.At(2).Text}
	case ts.At(0).Is("exports") && next.Is("=") && ts.At(2).Is("{"):
		return append(declaredNames(JavaScript, ts.Inside(2)), "default")
	case ts.At(0).Is("exports") && next.Is("="), ts.At(0).Is("export") && next.Is("default"):
		return []string{"default"}
	case !ts.At(0).Is("export"):
		return nil
	case next.Is("*"):
		return []string{"*"}
	case next.Is("{") || ts.At(2).Is("{"):
		return slices.DeleteFunc(importedNames(s), func(name string) bool { return name == "from" })
	}
	return s.Binds()
}
