// Package reach guesses, from names alone, which declarations a test may run. That points a search at the
// patch that broke the test; it is never evidence.
package reach

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pawl/pawl/internal/source"
)

// A Declaration is a method, or a statement at the top of a file.
type Declaration = *source.Statement

// An Index knows the declarations of some files. It is for one goroutine.
type Index struct {
	files  map[string]*source.File
	byName map[string][]Declaration
	// tests holds test functions by name, and tests that are calls, such as it("adds", ...), by title.
	tests, titled map[string][]*source.Statement
	uses          map[*source.Statement][]Declaration
}

// New reads files, given by path.
func New(contents map[string][]byte) *Index {
	x := &Index{
		files: map[string]*source.File{}, byName: map[string][]Declaration{}, uses: map[*source.Statement][]Declaration{},
		tests: map[string][]*source.Statement{}, titled: map[string][]*source.Statement{},
	}
	for name, content := range contents {
		x.files[name] = source.Parse(name, content)
		for _, s := range x.files[name].Statements {
			x.add(s)
		}
	}
	return x
}

var titledTests = source.Words("it test")

func (x *Index) add(s *source.Statement) {
	if title := s.Tokens.At(2); s.Tokens.At(0).In(titledTests) && title.Kind == source.String && title.Text != "" {
		x.titled[title.Text] = append(x.titled[title.Text], s)
	}
	if holder(s) != s || s.Kind == source.Import {
		return
	}
	if s.Kind == source.Function && (source.IsTest(s.File.Path) || strings.HasPrefix(s.Name, "test")) {
		x.tests[s.Name] = append(x.tests[s.Name], s)
	}
	names := s.Binds()
	// What a language calls by itself is reached through the name of its class.
	if s.Owner() != "" && (strings.HasPrefix(s.Name, "__") || s.Name == "constructor") {
		names = append(names, s.Owner())
	}
	for _, name := range names {
		x.byName[name] = append(x.byName[name], s)
	}
}

func holder(s *source.Statement) Declaration {
	for s != nil && s.Parent != nil && (s.Kind != source.Function || s.Parent.Function() != nil) {
		s = s.Parent
	}
	return s
}

// At returns the declaration around a line, or nil.
func (x *Index) At(name string, line int) Declaration {
	if file := x.files[name]; file != nil {
		return holder(file.Around(line))
	}
	return nil
}

// From returns what a test names, and all that those name in turn. It is empty if the test is not found.
func (x *Index) From(test string) map[Declaration]bool {
	reached, next := map[Declaration]bool{}, x.find(test)
	for len(next) > 0 {
		s := next[len(next)-1]
		if next = next[:len(next)-1]; !reached[s] {
			reached[s], next = true, append(next, x.usedBy(s)...)
		}
	}
	return reached
}

// find returns the statements that a runner's name for a test may mean.
func (x *Index) find(test string) (found []*source.Statement) {
	isBreak := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	_, own, hasFile := strings.Cut(test, "::")
	if !hasFile {
		own = test
	}
	for word := range strings.FieldsFuncSeq(own, isBreak) {
		found = append(found, x.tests[word]...)
	}
	for i := range test {
		if i == 0 || test[i-1] == ' ' {
			found = append(found, x.titled[test[i:]]...)
		}
	}
	return prefer(found, func(s *source.Statement) bool { return strings.Contains(test, stem(s.File.Path)) })
}

func (x *Index) usedBy(s *source.Statement) []Declaration {
	if uses, known := x.uses[s]; known {
		return uses
	}
	x.uses[s] = nil
	for _, inner := range s.All() {
		if inner != s && holder(inner) != holder(s) {
			continue // A class does not run its methods.
		}
		for i, t := range inner.Tokens {
			if t.Kind == source.Name && (inner != s || t.Text != s.Name) {
				x.uses[s] = append(x.uses[s], x.resolve(inner.Tokens, i, s.File)...)
			}
		}
	}
	return x.uses[s]
}

// resolve returns the declarations that the name at i may mean: those of the module before its dot, or else the nearest.
func (x *Index) resolve(tokens source.Tokens, i int, from *source.File) []Declaration {
	all := x.byName[tokens[i].Text]
	if tokens.At(i - 1).Is(".") {
		module := tokens.At(i - 2).Text
		return prefer(all, func(d Declaration) bool {
			return stem(d.File.Path) == module || path.Base(path.Dir(d.File.Path)) == module
		})
	}
	all = prefer(all, func(d Declaration) bool { return d.File == from })
	if from.Language == source.Go {
		return prefer(all, func(d Declaration) bool { return path.Dir(d.File.Path) == path.Dir(from.Path) })
	}
	return prefer(all, func(d Declaration) bool { return strings.Contains(from.Text, stem(d.File.Path)) })
}

// prefer returns the statements that are better, or all if none is.
func prefer(all []*source.Statement, better func(*source.Statement) bool) []*source.Statement {
	if len(all) < 2 || !slices.ContainsFunc(all, better) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *source.Statement) bool { return !better(s) })
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
