package mark

import (
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// Serves reports whether the form is for a file.
func (f *Form) Serves(name string) bool {
	return len(f.Extensions) == 0 || slices.Contains(f.Extensions, path.Ext(name))
}

// Anchor returns the line for the mark of a finding, or 0 if this form has no place for it that leaves the code as it is.
func (f *Form) Anchor(file *source.File, line, column int) int {
	line = max(line, 1)
	isShebang := line == 1 && strings.HasPrefix(file.Text, "#!") && file.Language != source.Rust
	switch {
	case !f.Serves(file.Path) || line > max(file.Lines(), 1):
	case f.Place == Count:
		return line
	case f.Place == Top && line == 1 && column <= 1:
		if isShebang {
			return 2
		}
		return 1
	case isShebang:
	case f.Place == End:
		for line < file.Lines() && runsOn(file, line) {
			line++
		}
		return line
	case f.Place == First && len(file.TokensOn(line)) > 0 && !runsOn(file, line):
		// A directive that is there already, and cannot be joined, would no longer start its comment.
		start, _, _ := strings.Cut(f.Text, ":")
		comment, ok := commentEnding(file, line)
		if !ok || !strings.HasPrefix(comment.Text, start) || f.Joins != "" && compiled(f.Joins).MatchString(comment.Text) {
			return line
		}
	case f.Place == Above && !runsOn(file, line-1):
		return line
	case f.Place == Statement, f.Place == Around, f.Place == Function:
		return f.statementAround(file, line)
	}
	return 0
}

// runsOn reports whether the end of a line is inside a string or a comment, or is escaped.
func runsOn(file *source.File, line int) bool {
	if line < 1 {
		return false
	}
	end := file.Offset(line, 1) + len(file.Line(line))
	i := sort.Search(len(file.Tokens), func(i int) bool { return file.Tokens[i].End > end })
	c := sort.Search(len(file.Comments), func(i int) bool { return file.Comments[i].End > line })
	_, isComment := commentEnding(file, line)
	return i < len(file.Tokens) && file.Tokens[i].Offset <= end ||
		c < len(file.Comments) && file.Comments[c].Line <= line ||
		!isComment && strings.HasSuffix(file.Line(line), `\`)
}

func (f *Form) statementAround(file *source.File, line int) int {
	s := file.Around(line)
	if s == nil && file.Language == source.Shell {
		// The body of a here-document follows its command.
		if i := sort.Search(len(file.Statements), func(i int) bool { return file.Statements[i].Line > line }); i > 0 {
			s = file.Statements[i-1]
		}
	} else if s == nil {
		s = file.StatementAfter(line) // A comment belongs to what it describes.
	}
	for s != nil {
		s = s.Subject()
		if isBraces(s.Parent) && isAllow(file.Line(s.Parent.Line-1)) {
			s = s.Parent // An earlier directive has its braces around it already.
		}
		if (f.Place != Function || s.Kind == source.Function) && startsLine(s) && takesDirective(s) {
			return s.Line
		}
		if previous := s.Previous(); previous != nil && s.Tokens.At(0).Is("else") {
			s = previous
		} else {
			s = s.Parent
		}
	}
	return 0
}

func startsLine(s *source.Statement) bool {
	on := s.File.TokensOn(s.Line)
	return len(on) > 0 && len(s.Tokens) > 0 && on[0].Offset == s.Tokens[0].Offset && !runsOn(s.File, s.Line-1)
}

// takesDirective reports whether a directive above a statement is both allowed and about all of it.
func takesDirective(s *source.Statement) bool {
	switch s.File.Language {
	case source.Shell:
		return s.Parent == nil || !s.Parent.Tokens.At(0).Is("case")
	case source.Rust:
		return takesAttribute(s) || needsBraces(s)
	}
	return !s.Tokens[0].Is("else")
}
