package codetools

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// maxMatches bounds the work on an old_text that occurs all over a file.
const maxMatches = 200

// changeByText finds old_text as it is, or else as whole lines whatever their spacing.
func (s *Session) changeByText(d *document, a editArguments, replacement string) (change, error) {
	old, lines := d.withoutNumbers(splitLines(a.OldText)), d.withoutNumbers(splitLines(replacement))
	changes := d.exactChanges(strings.Join(old, ""), strings.Join(lines, ""))
	if loose := d.looseChanges(old, lines); len(changes) == 0 || len(changes) == 1 && len(loose) == 1 && d.indentedOtherwise(changes[0], old) {
		changes = loose
	}
	if len(changes) > 1 && a.StartLine != nil {
		start, end := s.originsOf(d).around(*a.StartLine, *cmp.Or(a.EndLine, a.StartLine))
		if named := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.start >= end || c.end <= start }); len(named) == 1 {
			changes = named
		}
	}
	switch len(changes) {
	case 0:
		return change{}, fmt.Errorf("old_text is not in %s; copy it from the file as it now stands, or use line numbers%s", d.path, d.nearest(old))
	case 1:
		return changes[0], nil
	}
	var numbers []string
	for _, c := range changes {
		numbers = append(numbers, strconv.Itoa(c.start+1))
	}
	return change{}, fmt.Errorf("old_text is ambiguous: it occurs at lines %s of %s; include more of the text around it, or use line numbers",
		text.Clip(strings.Join(numbers, ", "), 80), d.path)
}

func (d *document) exactChanges(old, replacement string) (changes []change) {
	whole := d.text()
	for from := 0; old != "" && len(changes) < maxMatches; {
		found := strings.Index(whole[from:], old)
		if found < 0 {
			break
		}
		at := from + found
		from = at + 1
		before := whole[strings.LastIndexByte(whole[:at], '\n')+1 : at]
		after := whole[at+len(old):]
		if end := strings.IndexByte(after, '\n'); end >= 0 {
			after = after[:end+1]
		}
		start := strings.Count(whole[:at], "\n")
		end := start + len(textdiff.Lines([]byte(before+old+after)))
		changes = append(changes, change{start: start, end: end, lines: textdiff.Lines([]byte(before + replacement + after))})
	}
	return changes
}

// indentedOtherwise reports whether an exact match only begins in the middle of an indentation.
func (d *document) indentedOtherwise(c change, old []string) bool {
	indent := indentOf(old[0])
	return indent != "" && indent != indentOf(d.lines[c.start])
}

func (d *document) looseChanges(old, replacement []string) (changes []change) {
	old, replacement = trimBlankLines(old, replacement)
	wanted, present := squeezed(old), squeezed(d.lines)
	for start := 0; len(old) > 0 && start+len(old) <= len(present) && len(changes) < maxMatches; start++ {
		end := start + len(old)
		if !slices.Equal(present[start:end], wanted) {
			continue
		}
		lines := reindent(replacement, old, d.lines[start:end])
		if len(lines) > 0 && strings.HasSuffix(d.lines[end-1], "\n") {
			lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\n") + "\n"
		}
		changes = append(changes, change{start: start, end: end, lines: lines})
	}
	return changes
}

// trimBlankLines drops the blank lines around old, and those that match them around replacement.
func trimBlankLines(old, replacement []string) ([]string, []string) {
	for len(old) > 0 && isBlank(old[0]) {
		if old = old[1:]; len(replacement) > 0 && isBlank(replacement[0]) {
			replacement = replacement[1:]
		}
	}
	for len(old) > 0 && isBlank(old[len(old)-1]) {
		if old = old[:len(old)-1]; len(replacement) > 0 && isBlank(replacement[len(replacement)-1]) {
			replacement = replacement[:len(replacement)-1]
		}
	}
	return old, replacement
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func squeezed(lines []string) []string {
	result := make([]string, len(lines))
	for i, line := range lines {
		result[i] = strings.Join(strings.Fields(line), " ")
	}
	return result
}

// nearest points at the line that shares most words with the start of a text that was not found.
func (d *document) nearest(old []string) string {
	old, _ = trimBlankLines(old, nil)
	if len(old) == 0 {
		return ""
	}
	words := terms(old[0])
	best, most := -1, len(words)/2
	for i, line := range d.lines {
		shared := 0
		for _, word := range words {
			if strings.Contains(strings.ToLower(line), word) {
				shared++
			}
		}
		if shared > most {
			best, most = i, shared
		}
	}
	if best < 0 {
		return ""
	}
	return "\nThe nearest is in " + d.listing(best, min(best+len(old), len(d.lines)), 1000)
}
