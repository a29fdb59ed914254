package answer

import (
	"errors"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/textdiff"
)

var (
	searchMark  = regexp.MustCompile(`^\s*(?:<{4,}|-{4,}) ?SEARCH>?\s*$`)
	dividerMark = regexp.MustCompile(`^\s*={4,}\s*$`)
	replaceMark = regexp.MustCompile(`^\s*(?:>{4,}|\+{4,}) ?REPLACE\s*$`)
)

// readSearch reads one search-and-replace block, and returns how many lines that took.
func readSearch(lines []string) (hunk, int, error) {
	indent, width := indentOf(lines[0]), len(strings.Trim(lines[0], " \tSEARCH>"))
	var body []string
	var dividers, sameWidth []int
	for n, line := range lines[1:] {
		switch {
		case searchMark.MatchString(line):
			return hunk{}, 0, errors.New("a SEARCH block starts before the last one ends with >>>>>>> REPLACE")
		case replaceMark.MatchString(line):
			// A heading's underline in a document looks like the divider.
			if len(dividers) > 1 {
				dividers = sameWidth
			}
			if len(dividers) != 1 {
				return hunk{}, 0, errors.New("a SEARCH block needs exactly one line =======; if the text has such lines, give a diff instead")
			}
			return between(body[:dividers[0]], body[dividers[0]+1:]), n + 2, nil
		case dividerMark.MatchString(line):
			if dividers = append(dividers, n); len(strings.TrimSpace(line)) == width {
				sameWidth = append(sameWidth, n)
			}
		}
		body = append(body, strings.TrimPrefix(line, indent))
	}
	return hunk{}, 0, errors.New("a SEARCH block is never closed by >>>>>>> REPLACE: the answer was cut off")
}

// between returns the hunk that turns some lines into others.
func between(old, fresh []string) (h hunk) {
	add := func(op byte, lines []string) {
		for _, line := range lines {
			h.lines = append(h.lines, hunkLine{op, line})
		}
	}
	h.searched = true
	at := 0
	for _, change := range textdiff.Compare(old, fresh) {
		add(' ', old[at:change.OldStart])
		add('-', old[change.OldStart:change.OldEnd])
		add('+', fresh[change.NewStart:change.NewEnd])
		at = change.OldEnd
	}
	add(' ', old[at:])
	return h
}
