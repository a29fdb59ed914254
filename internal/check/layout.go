package check

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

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

var (
	byteOrderMark = []byte("\ufeff")
	lf, crlf      = []byte("\n"), []byte("\r\n")
)

// plain returns content without what formatters drop from a file: a byte order mark, and carriage returns.
func plain(content []byte) []byte {
	return bytes.TrimPrefix(bytes.ReplaceAll(content, crlf, lf), byteOrderMark)
}

// likeOriginal saves plain text as its original was saved. Each kept line has its own line end, and a new line that of the
// line it replaces. If the original is not UTF-8 and a byte beyond ASCII would change, the original is what it returns.
func likeOriginal(original, content []byte) []byte {
	saved := textdiff.Lines(bytes.TrimPrefix(original, byteOrderMark))
	lines, isUTF8 := textdiff.Lines(plain(original)), utf8.Valid(original)
	if len(saved) == 0 {
		return append([]byte{}, content...) // Never nil, which would delete the file.
	}
	result := []byte{}
	if bytes.HasPrefix(original, byteOrderMark) {
		result = append(result, byteOrderMark...)
	}
	newLines, done := textdiff.Lines(content), 0
	for _, h := range textdiff.Compare(lines, newLines) {
		added := strings.Join(newLines[h.NewStart:h.NewEnd], "")
		if !isUTF8 {
			var ok bool
			if added, ok = textdiff.KeepBytes(strings.Join(lines[h.OldStart:h.OldEnd], ""), added); !ok {
				return original
			}
		}
		model := min(h.OldStart, len(saved)-1)
		if model > 0 && !strings.HasSuffix(saved[model], "\n") {
			model--
		}
		if strings.HasSuffix(saved[model], "\r\n") {
			added = strings.ReplaceAll(added, "\n", "\r\n")
		}
		result = append(append(result, strings.Join(saved[done:h.OldStart], "")...), added...)
		done = h.OldEnd
	}
	return append(result, strings.Join(saved[done:], "")...)
}
