package repeat

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A File is some code as tokens. Its offsets are those of the bytes as they are saved.
type File struct {
	path, text, lineEnd string
	language            source.Language
	tokens              source.Tokens
	comments            []source.Comment
	lineStarts          []int
	// closers holds, for each opening bracket, the token after its closer, or zero.
	closers []int
}

// Read cuts a file into tokens. One that is too large has none.
func Read(path string, content []byte) *File {
	f := &File{path: path, text: string(content), lineEnd: "\n", language: source.LanguageOf(path, content), lineStarts: []int{0}}
	if len(content) > source.MaxBytes {
		return f
	}
	for i, c := range content {
		if c == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	if strings.Count(f.text, "\r\n")*2 > len(f.lineStarts)-1 {
		f.lineEnd = "\r\n"
	}
	f.tokens, f.comments = source.Lex(path, f.text)
	f.closers = make([]int, len(f.tokens))
	var open []int
	for i, t := range f.tokens {
		if t.Opens() {
			open = append(open, i)
		} else if t.Closes() && len(open) > 0 {
			f.closers[open[len(open)-1]], open = i+1, open[:len(open)-1]
		}
	}
	return f
}

// offset returns where a column of a line is, or the end of the file. Column 0 is the line's start.
func (f *File) offset(line, column int) int {
	if line > len(f.lineStarts) {
		return len(f.text)
	}
	return min(f.lineStarts[max(line, 1)-1]+max(column-1, 0), len(f.text))
}

func (f *File) lineAt(offset int) int { return sort.SearchInts(f.lineStarts, offset+1) }

func (f *File) indent(line int) string {
	rest := f.text[f.offset(line, 0):]
	return rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
}

// raw returns the tokens from i up to end as they are written.
func (f *File) raw(i, end int) string { return f.text[f.tokens[i].Offset:f.tokens[end-1].End] }

// gap returns what stands between token i and the one before it.
func (f *File) gap(i int) string {
	if i <= 0 || i >= len(f.tokens) {
		return ""
	}
	return f.text[f.tokens[i-1].End:f.tokens[i].Offset]
}

// breaks reports whether token i starts a line, or is past the end.
func (f *File) breaks(i int) bool {
	return i == 0 || i >= len(f.tokens) || strings.Contains(f.gap(i), "\n")
}

func (f *File) hasComment(start, end int) bool {
	i := sort.Search(len(f.comments), func(i int) bool { return f.comments[i].Offset >= start })
	return i < len(f.comments) && f.comments[i].Offset < end
}

var (
	// An expression stands between one of the first and one of the second, or the ends of a line.
	beforeExpression = source.Words("( [ { ${ , = := : ; => return if elif while yield assert")
	afterExpression  = source.Words(") ] } }$ , : ; { for if else")
	selectors        = source.Words(". ?. ::")
	plainName        = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
)

// ends returns where a hole that starts at token i may end, the furthest first.
func (f *File) ends(kind holeKind, i int) []int {
	switch t := f.tokens[i]; {
	case kind == expression:
		return f.expressionEnd(i)
	case kind == operand:
		return f.operandEnds(i)
	case kind == name && t.Kind == source.Name, kind == quotedName && t.Kind == source.String && plainName.MatchString(t.Text):
		return []int{i + 1}
	}
	return nil
}

func (f *File) value(kind holeKind, i, end int) value {
	if kind == quotedName {
		return value{f.tokens[i].Text, true}
	}
	return value{f.raw(i, end), kind != expression || slices.Contains(f.operandEnds(i), end)}
}

func (f *File) opensExpression(i int) bool  { return f.breaks(i) || f.tokens[i-1].In(beforeExpression) }
func (f *File) closesExpression(i int) bool { return f.breaks(i) || f.tokens[i].In(afterExpression) }

func (f *File) expressionEnd(i int) []int {
	if !f.opensExpression(i) {
		return nil
	}
	end := i
	for end == i || !f.closesExpression(end) {
		switch t := f.tokens[end]; {
		case t.Opens() && f.closers[end] > 0:
			end = f.closers[end]
		case t.In(beforeExpression), t.In(afterExpression):
			return nil
		default:
			end++
		}
	}
	return []int{end}
}

func (f *File) operandEnds(i int) (ends []int) {
	t, before := f.tokens[i], f.tokens.At(i-1)
	follows := !f.breaks(i) && (before.Kind >= source.Name || before.Closes())
	end := i + 1
	switch {
	case before.In(selectors), before.Is("}$"):
		return nil
	case t.Is("(") || t.Is("["):
		if end = f.closers[i]; follows || end == 0 {
			return nil
		}
	case t.Kind < source.Name:
		return nil
	}
	for t.Kind == source.String && f.tokens.At(end).Is("${") && f.closers[end] > 0 && f.closers[end] < len(f.tokens) {
		end = f.closers[end] + 1
	}
	for {
		ends = append(ends, end)
		switch next := f.tokens.At(end); {
		case next.In(selectors) && f.tokens.At(end+1).Kind == source.Name:
			end += 2
		case (next.Is("(") || next.Is("[")) && !f.breaks(end) && f.closers[end] > 0:
			end = f.closers[end]
		default:
			slices.Reverse(ends)
			return ends
		}
	}
}
