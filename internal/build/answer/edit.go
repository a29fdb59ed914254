package answer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A hunk is one change to a file, found by its lines and never by their numbers.
type hunk struct {
	lines []hunkLine
	// within is the head of the function or class that the answer says it lies in, if it says.
	within string
	// searched says that it is a SEARCH block, which may quote a part of a line. A diff quotes whole lines.
	searched bool
}

type hunkLine struct {
	op   byte // ' ' stays, '-' goes, '+' comes
	text string
}

// side returns the lines before the change for '-', and after it for '+'.
func (h hunk) side(op byte) (lines []string) {
	for _, line := range h.lines {
		if line.op == ' ' || line.op == op {
			lines = append(lines, line.text)
		}
	}
	return lines
}

// trimmed drops blank context at both ends, which is as often the answer's layout as the file's.
func (h hunk) trimmed() hunk {
	isPadding := func(line hunkLine) bool { return line.op == ' ' && isBlank(line.text) }
	for len(h.lines) > 0 && isPadding(h.lines[0]) {
		h.lines = h.lines[1:]
	}
	for len(h.lines) > 0 && isPadding(h.lines[len(h.lines)-1]) {
		h.lines = h.lines[:len(h.lines)-1]
	}
	return h
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func trimEnd(line string) string { return strings.TrimRight(line, " \t\r\n") }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// apply makes the change in a text. The lines that it does not change keep their bytes.
func (h hunk) apply(content string) (string, error) {
	lines, end := slices.Collect(strings.Lines(content)), "\n"
	if 2*strings.Count(content, "\r\n") > strings.Count(content, "\n") {
		end = "\r\n"
	}
	unended := content != "" && !strings.HasSuffix(content, "\n")
	if unended {
		lines[len(lines)-1] += end
	}
	h, at, err := h.locate(lines)
	if err != nil {
		if edited, ok := h.applyInLine(content, end); ok {
			return edited, nil
		}
		return "", err
	}
	indent, err := reindenter(h.side('-'), lines[at:])
	if err != nil {
		return "", fmt.Errorf("%w. The nearest lines are:\n%s", err, numbered(lines, at, len(h.side('-'))))
	}
	out := slices.Clone(lines[:at])
	for _, line := range h.lines {
		switch line.op {
		case '+':
			out = append(out, indent(line.text)+end)
			continue
		case ' ':
			out = append(out, lines[at])
		}
		at++
	}
	edited := strings.Join(append(out, lines[at:]...), "")
	if unended {
		edited = strings.TrimSuffix(edited, end)
	}
	return edited, nil
}

// applyInLine takes a search text that is only a part of one line.
func (h hunk) applyInLine(content, end string) (string, bool) {
	old := h.side('-')
	if !h.searched || len(old) != 1 || isBlank(old[0]) || len(h.side('+')) != 1 || strings.Count(content, old[0]) != 1 {
		return "", false
	}
	at := strings.Index(content, old[0])
	if joinsWord(content, at) || joinsWord(content, at+len(old[0])) {
		return "", false
	}
	return content[:at] + strings.Join(h.side('+'), end) + content[at+len(old[0]):], true
}

func joinsWord(content string, at int) bool {
	return at > 0 && at < len(content) && len(word.FindString(content[at-1:at+1])) == 2
}

// locate finds the one place where the hunk fits: as written, or else apart from its indentation.
func (h hunk) locate(lines []string) (hunk, int, error) {
	if !slices.ContainsFunc(h.side('-'), func(line string) bool { return !isBlank(line) }) && slices.ContainsFunc(lines, isText) {
		return h, 0, fmt.Errorf("an edit quotes no line of the file, so it has no place: give the lines around it. The file ends:\n%s",
			numbered(lines, len(lines)-1, 1))
	}
	for _, normal := range []func(string) string{trimEnd, strings.TrimSpace} {
		for _, try := range []hunk{h, h.trimmed()} {
			places := placesOf(try.side('-'), lines, normal)
			if inside := try.narrow(places, lines); len(inside) > 0 {
				places = inside
			}
			if len(places) == 1 {
				return try, places[0], nil
			} else if len(places) > 1 {
				return h, 0, ambiguous(places, lines, len(try.side('-')))
			}
		}
	}
	old := h.trimmed().side('-')
	return h, 0, fmt.Errorf("an edit does not apply. It looks for:\n%s\nThe nearest lines are:\n%s",
		"    "+strings.Join(old[:min(len(old), maxShown)], "\n    "), numbered(lines, nearest(old, lines), len(old)))
}

func isText(line string) bool { return !isBlank(line) }

func placesOf(old, lines []string, normal func(string) string) (places []int) {
	if len(old) == 0 {
		return []int{len(lines)}
	}
	for at := 0; at+len(old) <= len(lines); at++ {
		if slices.EqualFunc(old, lines[at:at+len(old)], func(a, b string) bool { return normal(a) == normal(b) }) {
			places = append(places, at)
		}
	}
	return places
}

// narrow keeps the places in the block that the hunk names.
func (h hunk) narrow(places []int, lines []string) (inside []int) {
	if h.within == "" || len(places) < 2 {
		return nil
	}
	for head, line := range lines {
		if !strings.HasPrefix(strings.TrimSpace(line), h.within) {
			continue
		}
		end := head + 1
		for end < len(lines) && (isBlank(lines[end]) || len(indentOf(lines[end])) > len(indentOf(line))) {
			end++
		}
		for _, at := range places {
			if head <= at && at < end {
				inside = append(inside, at)
			}
		}
	}
	return inside
}

// reindenter returns what gives a new line the file's indentation, where the answer had its own.
func reindenter(quoted, actual []string) (func(string) string, error) {
	known := map[string]string{}
	for i, line := range quoted {
		if isBlank(line) {
			continue
		}
		if earlier, ok := known[indentOf(line)]; ok && earlier != indentOf(actual[i]) {
			return nil, errors.New("an edit fits only with other indentation, and it is not clear how to indent its new lines")
		}
		known[indentOf(line)] = indentOf(actual[i])
	}
	return func(line string) string {
		from, found := "", false
		for indent := range known {
			if strings.HasPrefix(indentOf(line), indent) && len(indent) >= len(from) {
				from, found = indent, true
			}
		}
		if !found || isBlank(line) {
			return line
		}
		return known[from] + line[len(from):]
	}, nil
}

// maxShown bounds the lines quoted from one place in an error.
const maxShown = 12

func ambiguous(places []int, lines []string, length int) error {
	var shown []string
	for _, at := range places[:min(len(places), 3)] {
		shown = append(shown, numbered(lines, at, length))
	}
	return fmt.Errorf("an edit fits in %d places: quote more of the lines around the one that is meant.\n%s",
		len(places), strings.Join(shown, "\nand:\n"))
}

// nearest returns where the quoted lines share the most words with the file's, rare words counting most.
func nearest(old, lines []string) int {
	holders := map[string][]int{}
	for i, line := range lines {
		for _, w := range word.FindAllString(line, -1) {
			holders[w] = append(holders[w], i)
		}
	}
	scores := make([]float64, len(lines)+1)
	for offset, line := range old[:min(len(old), maxShown)] {
		for _, w := range word.FindAllString(line, 50) {
			for _, i := range holders[w] {
				scores[max(i-offset, 0)] += 1 / float64(len(holders[w]))
			}
		}
	}
	return slices.Index(scores, slices.Max(scores))
}

// numbered shows some lines with two more on each side.
func numbered(lines []string, at, length int) string {
	var shown []string
	for i := max(at-2, 0); i < min(at+min(length, maxShown)+2, len(lines)); i++ {
		shown = append(shown, fmt.Sprintf("%6d| %.200s", i+1, trimEnd(lines[i])))
	}
	return strings.Join(shown, "\n")
}
