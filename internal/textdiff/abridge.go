package textdiff

import (
	"bytes"
	"unicode/utf8"
)

const (
	// longLine is the most of a line that is shown whole, and shownEnd how much of either end of a longer stretch stays.
	longLine = 2000
	shownEnd = 80
)

// Abridge cuts the middle out of each very long stretch of a line that no edit touches, and moves the edits to fit.
// Without that, the diffs of the many edits to one minified line would each hold all of it.
func Abridge(content []byte, edits []Edit) ([]byte, []Edit) {
	edits = inOrder(edits)
	if !fit(content, edits) {
		return content, edits
	}
	short, done := content[:0:0], 0
	for i, e := range edits {
		short = appendAbridged(short, content[done:e.Start])
		edits[i].Start, edits[i].End, done = len(short), len(short)+e.End-e.Start, e.End
		short = append(short, content[e.Start:e.End]...)
	}
	return appendAbridged(short, content[done:]), edits
}

func appendAbridged(short, untouched []byte) []byte {
	for line := range bytes.Lines(untouched) {
		if len(line) <= longLine {
			short = append(short, line...)
			continue
		}
		head, tail := shownEnd, len(line)-shownEnd
		for head > 0 && !utf8.RuneStart(line[head]) {
			head--
		}
		for tail < len(line) && !utf8.RuneStart(line[tail]) {
			tail++
		}
		short = append(append(append(short, line[:head]...), "…"...), line[tail:]...)
	}
	return short
}
