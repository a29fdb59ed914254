package equiv

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A statementCutter cuts a Rust or Java file into units. A function is its head and what its body
// compiles to. Anything else is its tokens, and its place among its neighbours.
type statementCutter struct {
	file *source.File
	// holdsFunctions tells a body of declarations from one whose order and layout are data.
	holdsFunctions func(*source.Statement) bool
	// code stands for a function's compiled body. It is "" where the compiler may have left some of it out.
	code func(function *source.Statement) string
	// inlines says that the compiler may fold one function into another.
	inlines bool
	found   []unit
}

func (c *statementCutter) units() []unit {
	c.cut(c.file.Path, slices.DeleteFunc(slices.Clone(c.file.Statements), func(s *source.Statement) bool { return s.Parent != nil }))
	return c.found
}

// cut adds the units of one scope, and returns their names.
func (c *statementCutter) cut(scope string, statements []*source.Statement) (names []string) {
	repeats, previous := map[string]int{}, ""
	for _, s := range statements {
		name := scope + "\x00" + s.Key
		if s.Kind == source.Attribute {
			name += s.Subject().Key
		}
		repeats[name]++
		name += fmt.Sprint("#", repeats[name])
		u := unit{name: name, first: s.Line, last: s.End, source: c.tokens(s)}
		switch {
		case s.Kind == source.Function:
			if u.code = c.code(s); c.inlines {
				u.word = s.Name
			}
		case c.holdsFunctions(s) && len(s.Children) > 0:
			// Its head is in its name, and its end decides what it holds.
			c.found = append(c.found, unit{name: name + " end", first: s.End, last: s.End, source: digest(c.cut(name, s.Children)...)})
			u.last, u.source = max(s.Children[0].Line-1, s.Line), ""
		case s.Kind != source.Attribute && s.Kind != source.Import:
			u.source, previous = digest(previous, u.source), name
			if end := slices.IndexFunc(s.Tokens, func(t source.Token) bool { return t.Is(":") || t.Is("=") }); end > 0 {
				u.word = s.Tokens[end-1].Text
			}
		}
		c.found, names = append(c.found, u), append(names, name)
	}
	slices.Sort(names)
	return names
}

// tokens spells a statement as it is written, with all that is inside it.
func (c *statementCutter) tokens(s *source.Statement) string {
	var words []string
	for _, token := range tokensIn(s) {
		words = append(words, c.file.Text[token.Offset:token.End])
	}
	return digest(words...)
}

// tokensIn takes whole lines, so that no token falls between two statements.
func tokensIn(s *source.Statement) source.Tokens {
	all := s.File.Tokens
	from := sort.Search(len(all), func(i int) bool { return all[i].Line >= s.Line })
	return all[from:sort.Search(len(all), func(i int) bool { return all[i].Line > s.End })]
}

// mentionsAny reports whether one of some words, given as a list, stands in a statement after its first few tokens.
func mentionsAny(s *source.Statement, after int, words string) bool {
	tokens, wanted := tokensIn(s), strings.Fields(words)
	return slices.ContainsFunc(tokens[min(after, len(tokens)):], func(t source.Token) bool { return slices.ContainsFunc(wanted, t.Is) })
}
