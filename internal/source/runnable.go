package source

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/textdiff"
)

// Comments that start like this steer a compiler or a test, so they are code.
var pragmaOpenings = []string{"#!", "//go:", "//line ", "/*line ", "//export ", "/// <reference", "/** @jsx", "/* @jsx"}

// Equivalent tells whether two versions are the same code once comments and layout are dropped.
func Equivalent(path string, before, after []byte) bool {
	return bytes.Equal(before, after) || Parse(path, before).SameCode(Parse(path, after))
}

// SameCode is Equivalent for parsed files.
func (f *File) SameCode(other *File) bool {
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

// RunnableChanges lists the lines of after that changed and can run. For code
// that was only deleted it gives a line beside the gap.
func RunnableChanges(path string, before, after []byte) []int {
	old, fresh := Parse(path, before), Parse(path, after)
	if old.SameCode(fresh) {
		return nil
	}
	d := Compare(old, fresh)
	back := textdiff.NewLineMap([]byte(old.Text), []byte(fresh.Text)).Reverse()
	var lines []int
	for _, s := range fresh.Statements {
		was := d.Predecessor(s)
		if s.CanRun() && (was == nil || was.Key != s.Key || d.Predecessor(s.Parent) != was.Parent) {
			lines = append(lines, changedLines(s, back)...)
		}
	}
	for _, h := range d.Hunks {
		if line := d.besideDeletion(h); line > 0 {
			lines = append(lines, line)
		}
	}
	if len(d.Hunks) == 0 && len(lines) == 0 { // a pragma, or spacing that has meaning
		for _, h := range back {
			lines = append(lines, min(h.OldStart+1, max(fresh.Lines(), 1)))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// CanRun tells a statement that does something from one that only declares.
func (s *Statement) CanRun() bool {
	compiled := s.File.Language == Go || s.File.Language == Rust || s.File.Language == Java
	switch s.Kind {
	case Import, Attribute, Type:
		return !compiled
	case Member:
		return s.Tokens.Has("=")
	default:
		return len(s.Tokens) > 0
	}
}

func changedLines(s *Statement, back textdiff.LineMap) []int {
	var lines []int
	for _, t := range s.Tokens {
		if _, _, kept := back.Forward(t.Line); !kept && (t.Line == s.Line || !t.Closes() && !t.Is("fi") && !t.Is("done")) {
			lines = append(lines, t.Line)
		}
	}
	if len(lines) == 0 {
		return []int{s.Line}
	}
	return lines
}

// besideDeletion is a line that runs when the deleted code would have, or 0.
// Deleting a whole function or an import leaves no such line.
func (d *Delta) besideDeletion(h Hunk) int {
	if slices.ContainsFunc(h.Added, (*Statement).CanRun) {
		return 0
	}
	for _, s := range h.Removed {
		parent := d.Successor(s.Parent)
		if !s.CanRun() || s.Kind == Function || s.Kind == Import || s.Parent != nil && parent == nil {
			continue
		}
		for _, neighbour := range []*Statement{s.Previous(), s.Next(), s.Parent} {
			if kept := d.Successor(neighbour); kept != nil && kept.CanRun() {
				return kept.Line
			}
		}
		if len(d.After.Statements) > 0 {
			return d.After.Statements[min(h.At, len(d.After.Statements)-1)].Line
		}
	}
	return 0
}
