package codetools

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

const tabWidth = 4

// reindent rewrites a replacement in the indentation of the file's lines, which the model quoted
// as old. Each new line stands to its counterpart in the file as it stands to that in old.
func reindent(replacement, old, actual []string) []string {
	if len(replacement) == 0 {
		return nil
	}
	if indent := indentOf(replacement[0]); indent != indentOf(old[0]) && indent == indentOf(actual[0]) {
		return slices.Clone(replacement) // Only old was misquoted.
	}
	tabs := slices.ContainsFunc(actual, func(line string) bool { return strings.HasPrefix(line, "\t") })
	quotedStep, actualStep := stepOf(slices.Concat(old, replacement)), stepOf(actual)
	if tabs {
		actualStep = tabWidth
	} else if actualStep == 0 || stepOf(old) == actualStep {
		actualStep = quotedStep
	}
	lines := make([]string, len(replacement))
	for i, j := range counterparts(old, replacement) {
		shift := widthOf(replacement[i]) - widthOf(old[j])
		switch bare := strings.TrimLeft(replacement[i], " \t"); {
		case isBlank(bare):
			lines[i] = "\n"
		case shift == 0 && strings.TrimSpace(bare) == strings.TrimSpace(old[j]):
			lines[i] = strings.TrimSuffix(actual[j], "\n") + bare[len(strings.TrimSuffix(bare, "\n")):]
		case shift == 0:
			lines[i] = indentOf(actual[j]) + bare
		default:
			lines[i] = indentation(widthOf(actual[j])+shift*actualStep/quotedStep, tabs) + bare
		}
	}
	return lines
}

// counterparts gives each new line the index of the old line, not a blank one, that it repeats,
// replaces or follows. The first old line is not blank.
func counterparts(old, replacement []string) []int {
	indexes := make([]int, 0, len(replacement))
	next := 0
	keep := func(until int) {
		for ; next < until; next++ {
			indexes = append(indexes, next)
		}
	}
	for _, h := range textdiff.Compare(squeezed(old), squeezed(replacement)) {
		keep(h.OldStart)
		for i := range h.NewEnd - h.NewStart {
			indexes = append(indexes, max(min(h.OldStart+i, h.OldEnd-1), 0))
		}
		next = h.OldEnd
	}
	keep(len(old))
	for i := range indexes {
		for isBlank(old[indexes[i]]) {
			indexes[i]--
		}
	}
	return indexes
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func widthOf(line string) int {
	indent := indentOf(line)
	return len(indent) + (tabWidth-1)*strings.Count(indent, "\t")
}

// stepOf returns the smallest difference between the indentations of lines, or 0 if there is none.
func stepOf(lines []string) int {
	var widths []int
	for _, line := range lines {
		if !isBlank(line) {
			widths = append(widths, widthOf(line))
		}
	}
	slices.Sort(widths)
	step := 0
	for i := 1; i < len(widths); i++ {
		if difference := widths[i] - widths[i-1]; difference > 0 && (step == 0 || difference < step) {
			step = difference
		}
	}
	return step
}

func indentation(width int, tabs bool) string {
	if width = max(width, 0); tabs {
		return strings.Repeat("\t", width/tabWidth) + strings.Repeat(" ", width%tabWidth)
	}
	return strings.Repeat(" ", width)
}

var (
	firstWord  = regexp.MustCompile(`^\w+`)
	opensBlock = regexp.MustCompile(`[:{(\[]\s*$`)
	// declaring words open what has a body, or what a fix may well move out of one.
	declaring = source.Words("import from def async class func function type fn impl pub export")
)

// indentLike gives back their indentation to lines that were written flush left, in place of lines
// in the body of a declaration that begin with the same word.
func (d *document) indentLike(lines []string, start, end int) []string {
	if len(lines) == 0 || start == end || !d.inDeclaration(start) {
		return lines
	}
	indent, word := indentOf(d.lines[start]), firstWord.FindString(lines[0])
	if word == "" || declaring[word] || word != firstWord.FindString(d.lines[start][len(indent):]) {
		return lines
	}
	indented := slices.Clone(lines)
	onlyFirst := len(lines) > 1 && strings.HasPrefix(lines[1], indent) && (!opensBlock.MatchString(lines[0]) || lines[1][len(indent):] != strings.TrimLeft(lines[1], " \t"))
	for i, line := range lines {
		if !isBlank(line) && (i == 0 || !onlyFirst) {
			indented[i] = indent + line
		}
	}
	return indented
}

func (d *document) inDeclaration(index int) bool {
	for _, line := range slices.Backward(d.lines[:index]) {
		if word := firstWord.FindString(line); word != "" {
			return declaring[word]
		}
	}
	return false
}
