package check

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/textdiff"
)

// newLayoutOnly returns after with the formatter's changes, except where it would have changed the
// same lines before the edit: that layout is the project's business, and would swell the patch.
func newLayoutOnly(before, formattedBefore, after, formatted []byte) []byte {
	untidy := textdiff.Hunks(before, formattedBefore)
	if len(untidy) == 0 {
		return formatted
	}
	edits := textdiff.Hunks(before, after)
	for i, h := range untidy {
		untidy[i].OldStart, untidy[i].OldEnd = shift(edits, h.OldStart, false), shift(edits, h.OldEnd, true)
	}
	lines, tidyLines := textdiff.Lines(after), textdiff.Lines(formatted)
	var kept []string
	done := 0
	for _, h := range textdiff.Compare(lines, tidyLines) {
		if !slices.ContainsFunc(untidy, func(old textdiff.Hunk) bool { return h.OldStart <= old.OldEnd && old.OldStart <= h.OldEnd }) {
			kept = append(append(kept, lines[done:h.OldStart]...), tidyLines[h.NewStart:h.NewEnd]...)
			done = h.OldEnd
		}
	}
	partly := []byte(strings.Join(append(kept, lines[done:]...), ""))
	// A diff shows a moved line as two changes, and to take just one of them would lose or double the line.
	if !keepsWords(partly, after, formatted) {
		return after
	}
	return partly
}

// keepsWords reports whether each word is in partly as often as in one of the two texts that it is made of, or between.
func keepsWords(partly, after, formatted []byte) bool {
	counts := map[string][3]int{}
	for i, content := range [][]byte{partly, after, formatted} {
		for _, word := range wordPattern.FindAll(content, -1) {
			count := counts[string(word)]
			count[i]++
			counts[string(word)] = count
		}
	}
	for _, count := range counts {
		if count[0] < min(count[1], count[2]) || count[0] > max(count[1], count[2]) {
			return false
		}
	}
	return true
}

var wordPattern = regexp.MustCompile(`\w+|[()\[\]{}]`)

// shift returns where a boundary between two lines is after the edits. One inside an edit goes to its start or end.
func shift(edits []textdiff.Hunk, line int, toEnd bool) int {
	offset := 0
	for _, h := range edits {
		switch {
		case h.OldEnd < line || h.OldEnd == line && (toEnd || h.OldStart < line):
			offset = h.NewEnd - h.OldEnd
		case h.OldStart < line && toEnd:
			return h.NewEnd
		case h.OldStart < line:
			return h.NewStart
		}
	}
	return line + offset
}

// A style is what formatters drop from a file, and an edit must keep.
type style struct{ bom, crlf bool }

var (
	byteOrderMark = []byte("\ufeff")
	lf, crlf      = []byte("\n"), []byte("\r\n")
)

func styleOf(content []byte) style {
	pairs := bytes.Count(content, crlf)
	return style{bom: bytes.HasPrefix(content, byteOrderMark), crlf: pairs > 0 && pairs == bytes.Count(content, lf)}
}

func (s style) strip(content []byte) []byte {
	if s.crlf {
		content = bytes.ReplaceAll(content, crlf, lf)
	}
	return bytes.TrimPrefix(content, byteOrderMark)
}

func (s style) restore(content []byte) []byte {
	if s.crlf {
		content = bytes.ReplaceAll(content, lf, crlf)
	}
	if s.bom {
		return slices.Concat(byteOrderMark, content)
	}
	return append([]byte{}, content...) // Never nil, which would delete the file.
}
