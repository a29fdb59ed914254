package source

import (
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

// A File is one version of one file. It does not change once parsed, so
// goroutines may share it.
type File struct {
	Path     string
	Language Language
	// Text is the content as UTF-8 with LF line ends. Offsets point into it.
	Text     string
	Tokens   Tokens
	Comments []Comment
	// Statements lists all statements, each before its children.
	Statements []*Statement
	// SyntaxError is set, for Go and shell alone, when the file does not parse.
	SyntaxError *SyntaxError

	lineStarts []int
	owners     []*Statement // of each token
}

// A SyntaxError says where parsing stopped.
type SyntaxError struct {
	Line    int
	Message string
}

// A span is the bytes of one statement, children included. Spans nest.
type span struct{ from, to int }

// MaxBytes is the size past which a file should not be parsed: that takes some fifty times its size.
const MaxBytes = 2 << 20

// Parse reads a file.
func Parse(path string, content []byte) *File {
	f := &File{Path: path, Text: text.Decode(content), lineStarts: []int{0}}
	for i := range len(f.Text) {
		if f.Text[i] == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	g := grammarOf(path, f.Text)
	f.Language = g.language
	if g.language != Prose && g.language != Shell {
		f.Tokens, f.Comments = lex(g, f.Text)
	}
	var spans []span
	switch g.language {
	case Go:
		spans = f.goSpans()
	case Shell:
		spans = f.parseShell(g)
	case Python:
		spans = f.pythonSpans()
	case JavaScript, Rust, Java:
		spans = f.braceSpans()
	case Prose, Other:
	}
	if f.SyntaxError != nil || g.language == Other {
		spans = f.lineSpans()
	}
	f.Tokens = slices.Clone(f.Tokens) // Without room to grow: a proof holds thousands of files at once.
	f.build(spans)
	return f
}

func (f *File) lineSpans() []span {
	var spans []span
	for i, t := range f.Tokens {
		if i == 0 || t.Line != f.Tokens[i-1].Line {
			spans = append(spans, span{from: t.Offset})
		}
		spans[len(spans)-1].to = t.End
	}
	return spans
}

// build gives each token to the innermost span that holds it.
func (f *File) build(spans []span) {
	slices.SortStableFunc(spans, func(a, b span) int {
		if a.from != b.from {
			return a.from - b.from
		}
		return b.to - a.to
	})
	spans = slices.Compact(spans)
	f.owners = make([]*Statement, len(f.Tokens))
	var open *Statement
	for i, t := range f.Tokens {
		for open != nil && open.to <= t.Offset {
			open = open.Parent
		}
		for ; len(spans) > 0 && spans[0].from <= t.Offset; spans = spans[1:] {
			if spans[0].to > t.Offset {
				open = f.begin(spans[0], open, t.Line)
			}
		}
		if open != nil && !f.isLayout(i) {
			f.owners[i] = open
			open.take(f.Tokens, i)
		}
	}
	for _, s := range f.Statements {
		s.finish()
	}
}

func (f *File) begin(bytes span, parent *Statement, line int) *Statement {
	s := &Statement{File: f, Parent: parent, Index: len(f.Statements), Line: line, span: bytes}
	s.End = f.lineOf(bytes.to - 1)
	if parent != nil {
		s.rank = len(parent.Children)
		parent.Children = append(parent.Children, s)
	}
	f.Statements = append(f.Statements, s)
	return s
}

// isLayout tells whether the token at i is a comma that changes no meaning.
func (f *File) isLayout(i int) bool {
	if !f.Tokens[i].Is(",") || !f.Tokens.At(i+1).Closes() || f.Language == Other || f.Language == Shell {
		return false
	}
	if f.Language != Python && f.Language != Rust {
		return !f.Tokens.At(i-1).Is(",") && !f.Tokens.At(i-1).Opens()
	}
	// The only comma in (x,) or table[x,] makes a tuple.
	for depth, j := 0, i-1; j >= 0; j-- {
		switch t := f.Tokens[j]; {
		case t.Closes():
			depth++
		case t.Opens() && depth > 0:
			depth--
		case t.Opens():
			before := f.Tokens.At(j - 1)
			applied := before.Kind == Name || before.Closes() || before.Is("!") || before.Is("import")
			return t.Is("{") || t.Is("(") == applied
		case t.Is(",") && depth == 0:
			return true
		}
	}
	return false
}

func (f *File) lineOf(offset int) int { return sort.SearchInts(f.lineStarts, offset+1) }

// Lines is the number of lines.
func (f *File) Lines() int { return f.lineOf(len(f.Text) - 1) }

// Line is the text of a line without its end, or "" if there is none.
func (f *File) Line(n int) string {
	if n < 1 || n > len(f.lineStarts) {
		return ""
	}
	line, _, _ := strings.Cut(f.Text[f.lineStarts[n-1]:], "\n")
	return line
}

func (f *File) firstTokenFrom(line int) int {
	return sort.Search(len(f.Tokens), func(i int) bool { return f.Tokens[i].Line >= line })
}

// TokensOn lists the tokens that start on a line.
func (f *File) TokensOn(line int) Tokens {
	return f.Tokens[f.firstTokenFrom(line):f.firstTokenFrom(line+1)]
}

// StatementsOn lists the statements that have a token of their own on a line.
func (f *File) StatementsOn(line int) []*Statement {
	from, to := f.firstTokenFrom(line), f.firstTokenFrom(line+1)
	if from > 0 && f.lineOf(f.Tokens[from-1].End-1) >= line {
		from--
	}
	var found []*Statement
	seen := map[*Statement]bool{nil: true}
	for _, s := range f.owners[from:to] {
		if !seen[s] {
			found, seen[s] = append(found, s), true
		}
	}
	return found
}

// Offset is where a column of a line is in the text.
func (f *File) Offset(line, column int) int {
	return f.lineStarts[min(max(line, 1), len(f.lineStarts))-1] + column - 1
}

// StatementAfter is the first statement that starts below a line, or nil.
func (f *File) StatementAfter(line int) *Statement {
	i := sort.Search(len(f.Statements), func(i int) bool { return f.Statements[i].Line > line })
	if i == len(f.Statements) {
		return nil
	}
	return f.Statements[i]
}

// Around is the innermost statement whose lines include this one, or nil.
func (f *File) Around(line int) *Statement {
	i := sort.Search(len(f.Statements), func(i int) bool { return f.Statements[i].Line > line })
	if i == 0 {
		return nil
	}
	s := f.Statements[i-1]
	for s != nil && s.End < line {
		s = s.Parent
	}
	return s
}

// CommentsIn lists the comments that start in a range of lines.
func (f *File) CommentsIn(first, last int) []Comment {
	from := sort.Search(len(f.Comments), func(i int) bool { return f.Comments[i].Line >= first })
	to := sort.Search(len(f.Comments), func(i int) bool { return f.Comments[i].Line > last })
	return f.Comments[from:max(from, to)]
}
