package source

import (
	"slices"
	"strings"
)

// A Kind is a class of statements.
type Kind uint8

// The classes of statements. Each arm of an if, switch or try is a statement.
const (
	Plain     Kind = iota
	Import         // also a package clause
	Attribute      // a decorator or annotation, beside what it describes
	Function
	Type   // a class, struct, module or other body of declarations
	Member // a field, constant or signature in a Type
	Branch
	Loop
	Try
	Handler // catch or except
	Return  // also break and continue
	Throw
)

// A Statement is a statement or declaration. What stands in its blocks, those
// of its closures too, is in Children and not in Tokens.
type Statement struct {
	File     *File
	Parent   *Statement
	Children []*Statement
	Tokens   Tokens
	// Key is Tokens.Key().
	Key string
	// Name is what a Function or Type declares.
	Name      string
	Index     int // in File.Statements
	Line, End int
	Kind      Kind

	span
	rank      int // among the children of Parent
	nextToken int
}

// take adds a token, without copying while the statement is all of a piece.
func (s *Statement) take(all Tokens, i int) {
	if n := len(s.Tokens); n == 0 || s.nextToken == i {
		s.Tokens, s.nextToken = all[i-n:i+1:i+1], i+1
		return
	}
	s.Tokens, s.nextToken = append(s.Tokens, all[i]), -1
}

func (s *Statement) finish() {
	if n := len(s.Tokens); n > 1 && s.Tokens[n-1].Is(";") && s.File.Language != Rust && s.File.Language != Other {
		s.Tokens = s.Tokens[:n-1]
	}
	if s.nextToken < 0 {
		s.Tokens = slices.Clone(s.Tokens) // Its own copy has room to spare.
	}
	s.Key = s.Tokens.Key()
	if s.File.Language == Other {
		s.Key = strings.TrimSpace(s.File.Line(s.Line))
		return
	}
	s.Kind, s.Name = classify(s)
	if s.File.Language == Shell {
		return
	}
	for i := range s.Tokens {
		t, next := &s.Tokens[i], s.Tokens.At(i+1)
		macro := s.File.Language == Rust && next.Is("!") && s.Tokens.At(i+2).Opens()
		t.Called = t.Kind == Name && (next.Is("(") || macro) && t.Text != s.Name && !s.Tokens.At(i-1).Is("function")
	}
}

// Shape is Tokens.Shape(). In shell, where spaces and quotes have meaning, it
// is the code as written with single spaces.
func (s *Statement) Shape() string {
	if s.File.Language != Shell {
		return strings.TrimSuffix(s.Tokens.Shape(), ";")
	}
	var shape strings.Builder
	for i, t := range s.Tokens {
		if i > 0 && s.Tokens[i-1].End < t.Offset {
			shape.WriteByte(' ')
		}
		shape.WriteString(s.File.Text[t.Offset:t.End])
	}
	return shape.String()
}

// Text is the statement as written, with its children.
func (s *Statement) Text() string { return s.File.Text[s.from:s.to] }

// Holds tells whether other is s or stands inside it.
func (s *Statement) Holds(other *Statement) bool {
	return s.File == other.File && s.from <= other.from && other.to <= s.to
}

// TokenAt finds the one of the statement's own tokens that covers a column of a line.
func (s *Statement) TokenAt(line, column int) (token Token, found bool) {
	offset := s.File.Offset(line, column)
	i, _ := slices.BinarySearchFunc(s.Tokens, offset+1, func(t Token, end int) int { return t.End - end })
	return s.Tokens.At(i), i < len(s.Tokens) && s.Tokens[i].Offset <= offset
}

// All lists s and everything inside it.
func (s *Statement) All() []*Statement {
	last := s
	for len(last.Children) > 0 {
		last = last.Children[len(last.Children)-1]
	}
	return s.File.Statements[s.Index : last.Index+1]
}

// Next is the following child of the same parent, or nil.
func (s *Statement) Next() *Statement {
	if i := s.Index + len(s.All()); i < len(s.File.Statements) && s.File.Statements[i].Parent == s.Parent {
		return s.File.Statements[i]
	}
	return nil
}

// Follows tells whether s comes right after previous in one block. The blocks of a statement's
// closures and its own body are all its children.
func (s *Statement) Follows(previous *Statement) bool {
	return previous.Next() == s && (s.Parent == nil ||
		!slices.ContainsFunc(s.Parent.Tokens, func(t Token) bool { return t.Closes() && previous.to <= t.Offset && t.Offset < s.from }))
}

// Previous is the preceding statement of the same block, or nil.
func (s *Statement) Previous() *Statement {
	if s.Index == 0 || s.Parent != nil && s.rank == 0 {
		return nil
	}
	previous := s.File.Statements[s.Index-1]
	for previous.Parent != s.Parent {
		previous = previous.Parent
	}
	return previous
}

// Attributes lists the decorators or annotations of s.
func (s *Statement) Attributes() []*Statement {
	var attributes []*Statement
	for a := s.Previous(); a != nil && a.Kind == Attribute; a = a.Previous() {
		attributes = append(attributes, a)
	}
	return attributes
}

// Subject is what an Attribute describes. For any other statement it is s.
func (s *Statement) Subject() *Statement {
	for next := s; next != nil; next = next.Next() {
		if next.Kind != Attribute {
			return next
		}
	}
	return s
}

// Function is the innermost named function that is or holds s, or nil.
func (s *Statement) Function() *Statement {
	for s != nil && s.Kind != Function {
		s = s.Parent
	}
	return s
}

// Within tells whether s or a statement around it satisfies is.
func (s *Statement) Within(is func(*Statement) bool) bool {
	for ; s != nil; s = s.Parent {
		if is(s) {
			return true
		}
	}
	return false
}

// Mentions tells whether a name occurs in s or inside it.
func (s *Statement) Mentions(name string) bool {
	return slices.ContainsFunc(s.All(), func(inner *Statement) bool { return inner.Tokens.Has(name) })
}
