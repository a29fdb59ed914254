package source

import (
	"bytes"
	"slices"
	"strings"
)

// Comments that start like this steer a compiler or a test, so they are code.
var pragmaOpenings = []string{"#!", "//go:", "//line ", "/*line ", "//export ", "/// <reference", "/** @jsx", "/* @jsx"}

// SameTokens tells whether two versions read alike once comments and layout are dropped. That is a hint;
// only a compiler can say that they are the same program.
func SameTokens(path string, before, after []byte) bool {
	if max(len(before), len(after)) > MaxBytes {
		return bytes.Equal(before, after)
	}
	return bytes.Equal(before, after) || Parse(path, before).SameTokens(Parse(path, after))
}

// SameTokens is the function of that name for parsed files.
func (f *File) SameTokens(other *File) bool {
	switch {
	case f.Text == other.Text || f.Language == Prose && other.Language == Prose:
		return true
	case f.Language != other.Language || f.Language == Other || f.SyntaxError != nil || other.SyntaxError != nil:
		return false
	case !slices.Equal(f.pragmas(), other.pragmas()):
		return false
	case f.Language == Shell:
		tree, err := ShellTree(f.Path, f.Text)
		otherTree, otherErr := ShellTree(other.Path, other.Text)
		return err == nil && otherErr == nil && tree == otherTree
	}
	return slices.EqualFunc(f.Statements, other.Statements, func(a, b *Statement) bool {
		return a.Key == b.Key && len(a.Children) == len(b.Children)
	})
}

func (f *File) pragmas() []string {
	cgo := f.Language == Go && strings.Contains(f.Text, `import "C"`)
	var found []string
	for _, c := range f.Comments {
		if cgo || slices.ContainsFunc(pragmaOpenings, func(opening string) bool { return strings.HasPrefix(c.Text, opening) }) {
			found = append(found, c.Text)
		}
	}
	return found
}

func (f *File) compiled() bool { return f.Language == Go || f.Language == Rust || f.Language == Java }

// CanRun tells a statement that does something from one that is only read by a compiler.
func (s *Statement) CanRun() bool {
	switch s.Kind {
	case Import, Attribute, Type:
		return !s.File.compiled()
	case Member:
		return s.Tokens.Has("=")
	default:
		return len(s.Tokens) > 0
	}
}

// OnlyDeclares tells whether a statement is an import, a type, a constant or the like. It may run as
// its file loads, but what it does shows only where it is used.
func (s *Statement) OnlyDeclares() bool {
	switch {
	case s.File.Language == Shell:
		return false
	case s.Kind == Import || s.Kind == Type || s.Kind == Member || s.Kind == Attribute:
		return true
	case s.Kind != Plain:
		return false
	case s.File.compiled() && s.Tokens.At(0).Is("const"):
		return true
	}
	// A statement with children that is no branch or type holds a closure.
	inFunction := s.Parent != nil && s.Parent.Within(func(around *Statement) bool {
		return around.Kind == Function || around.Kind == Plain && !around.declaresGroup()
	})
	target, _ := s.Assignment()
	return !inFunction && (s.File.compiled() || target != nil || len(s.Binds()) > 0 || s.Tokens.Has("export"))
}

// declaresGroup tells Go's const ( … ) and var ( … ).
func (s *Statement) declaresGroup() bool {
	return s.File.Language == Go && (s.Tokens.At(0).Is("const") || s.Tokens.At(0).Is("var")) && s.Tokens.At(1).Is("(")
}

// IsQuietImport tells an import that matters only to the code that uses its names. In a language that
// runs what it imports, that holds of adding one, which the tests then load, and not of removing one.
func (s *Statement) IsQuietImport() bool {
	if s.Kind != Import || s.File.Language != Go {
		return s.Kind == Import
	}
	return !s.Tokens.Has("_") && !slices.ContainsFunc(s.Tokens, func(t Token) bool { return t.Kind == String && !IsQuietGoImport(t.Text) })
}
