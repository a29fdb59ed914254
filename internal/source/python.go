package source

import (
	"slices"
	"strings"
)

var pythonBlockWords = Words("if elif else for while try except finally with def class async")

// pythonSpans nests logical lines by their indentation, and moves docstrings
// from the tokens to the comments.
func (f *File) pythonSpans() []span {
	type block struct{ indent, span int }
	var (
		spans      []span
		open       []block
		code       = f.Tokens[:0]
		docMayCome = true
	)
	for _, line := range f.logicalLines() {
		if docMayCome && len(line) == 1 && line[0].Kind == String {
			doc := line[0]
			f.Comments = append(f.Comments, Comment{
				Text: doc.Text, Line: doc.Line, End: f.lineOf(doc.End - 1), Offset: doc.Offset, Docstring: true,
			})
			for _, outer := range open {
				spans[outer.span].to = doc.End
			}
			docMayCome = false
			continue
		}
		indent := line[0].Offset - f.lineStarts[line[0].Line-1]
		for len(open) > 0 && (open[len(open)-1].indent >= indent || len(open) > maxNesting) {
			open = open[:len(open)-1]
		}
		end := line[len(line)-1].End
		for _, outer := range open {
			spans[outer.span].to = end
		}
		simple := line
		if colon := line.Index(":"); line[len(line)-1].Is(":") || colon > 0 && line[0].In(pythonBlockWords) {
			open = append(open, block{indent, len(spans)})
			spans = append(spans, span{line[0].Offset, end})
			if simple = line[colon+1:]; line[len(line)-1].Is(":") {
				simple = nil
			}
		}
		for _, statement := range simple.Split(";") {
			spans = append(spans, span{statement[0].Offset, statement[len(statement)-1].End})
		}
		docMayCome = len(simple) == 0 && line[:min(2, len(line))].Index("def", "class") >= 0
		code = append(code, line...)
	}
	f.Tokens = code
	slices.SortFunc(f.Comments, func(a, b Comment) int { return a.Offset - b.Offset })
	return spans
}

func (f *File) logicalLines() []Tokens {
	var lines []Tokens
	depth, start := 0, 0
	for i, t := range f.Tokens {
		if t.Opens() {
			depth++
		} else if t.Closes() {
			depth = max(depth-1, 0)
		}
		if i+1 < len(f.Tokens) {
			gap := f.Text[t.End:f.Tokens[i+1].Offset]
			continued := strings.HasPrefix(strings.TrimLeft(gap, " \t"), "\\\n")
			if depth > 0 || continued || !strings.Contains(gap, "\n") {
				continue
			}
		}
		lines, start = append(lines, f.Tokens[start:i+1]), i+1
	}
	return lines
}
