package mark

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

var patterns sync.Map

func compiled(expression string) *regexp.Regexp {
	known, ok := patterns.Load(expression)
	if !ok {
		known, _ = patterns.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return known.(*regexp.Regexp)
}

// pattern matches a directive's text with a note. Its group holds the rules.
func (f *Form) pattern(text, note string) string {
	rules := `([\w@:/.-]+(?:` + regexp.QuoteMeta(f.Separator) + `[\w@:/.-]+)*)`
	return strings.NewReplacer(`\{rules\}`, rules, `\{note\}`, regexp.QuoteMeta(note)).Replace(regexp.QuoteMeta(text))
}

// Read takes marks out of a file, and returns them with the text that is left. notes returns those of the marks that
// may be taken from a line.
func Read(file *source.File, forms []*Form, notes func(line int) []string) (bare string, marks []Mark) {
	var kept []string
	for i, line := range strings.Split(file.Text, "\n") {
		rest, found := line, []Mark(nil)
		if wanted := notes(i + 1); slices.ContainsFunc(wanted, func(note string) bool { return endsInComment(file, i+1, note) }) {
			rest, found = readLine(line, forms, wanted)
		}
		for _, m := range found {
			m.Line = len(kept) + 1
			marks = append(marks, m)
		}
		isStopper := file.Language == source.Shell && strings.TrimSpace(line) == stopper && endsInComment(file, i+1, "pawl")
		if isStopper {
			_, below := readLine(file.Line(i+2), forms, notes(i+2))
			isStopper = len(below) > 0
		}
		if !isStopper && (len(found) == 0 || found[0].Form.Trails()) {
			kept = append(kept, rest)
		}
	}
	if bare = strings.Join(kept, "\n"); bare == "\n" && len(marks) > 0 {
		return "", marks
	}
	return bare, marks
}

// endsInComment reports whether some words on a line are in a comment, and not in a string.
func endsInComment(file *source.File, line int, words string) bool {
	at := strings.LastIndex(file.Line(line), words)
	if at < 0 || file.Language == source.Other {
		return at >= 0
	}
	at += file.Offset(line, 1)
	i := sort.Search(len(file.Comments), func(i int) bool { return file.Comments[i].Offset > at }) - 1
	return i >= 0 && !file.Comments[i].Docstring && file.Comments[i].Line == line && at < file.Comments[i].Offset+len(file.Comments[i].Text)
}

// readLine returns a line without its marks.
func readLine(line string, forms []*Form, notes []string) (rest string, marks []Mark) {
	for taken := true; taken; {
		taken = false
		for _, note := range notes {
			for i := 0; i < len(forms) && strings.Contains(line, note); i++ {
				var rules []string
				line, rules = forms[i].take(line, note)
				for _, rule := range rules {
					marks, taken = append(marks, Mark{Form: forms[i], Rule: rule, Note: note}), true
				}
			}
		}
	}
	return line, marks
}

// take removes one directive from a line, and returns its rules.
func (f *Form) take(line, note string) (rest string, rules []string) {
	own := f.pattern(f.Text, note)
	expression := `^\s*` + own + `\s*$`
	switch f.Place {
	case Count:
		return line, nil
	case End:
		expression = `(?:^| {1,2})` + own + `$`
	case First:
		expression = `(?:\S\s+)` + own + `(?:$| {1,2}(?:#|//|/\*))`
	}
	if match := compiled(expression).FindStringSubmatch(line); match != nil {
		rules = strings.Split(match[1], f.Separator)
		at := compiled(own).FindAllStringIndex(line, -1)
		start, end := at[len(at)-1][0], at[len(at)-1][1]
		if end < len(line) {
			return line[:start] + strings.TrimLeft(line[end:], " "), rules
		}
		return strings.TrimRight(line[:start], " \t"), rules
	}
	match := compiled(` {1,2}` + f.pattern(joined, note) + `$`).FindStringSubmatch(line)
	if f.Joins == "" || match == nil {
		return line, nil
	}
	rest = strings.TrimSuffix(line, match[0])
	list := compiled(f.Joins).FindString(rest)
	if shorter, ok := strings.CutSuffix(list, f.Separator+match[1]); ok {
		return strings.Replace(rest, list, shorter, 1), strings.Split(match[1], f.Separator)
	}
	return line, nil
}

// Trace follows the lines of a file to its version with marks, whatever a formatter has made of their spaces.
func Trace(bare, marked string, forms []*Form, notes []string) Lines {
	words := func(text string) []string {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			rest, _ := readLine(line, forms, notes)
			if lines[i] = strings.Join(strings.Fields(rest), ""); lines[i] == "" && rest != line {
				lines[i] = "\x00" // A mark's own line is not a blank one of the file.
			}
		}
		return lines
	}
	return Lines(textdiff.Compare(words(bare), words(marked)))
}

// Lines follows lines from one version of a file to another.
type Lines []textdiff.Hunk

// Back returns the old line that a new one was, or that it was put above.
func (l Lines) Back(line int) int {
	i := sort.Search(len(l), func(i int) bool { return l[i].NewStart >= line }) - 1
	switch {
	case i < 0:
		return line
	case line > l[i].NewEnd:
		return line - l[i].NewEnd + l[i].OldEnd
	}
	return max(min(l[i].OldStart+line-l[i].NewStart, l[i].OldEnd), l[i].OldStart+1)
}

// Forward returns where an old line is now, and whether it is still as it was.
func (l Lines) Forward(line int) (int, bool) {
	first, _, kept := textdiff.LineMap(l).Forward(line)
	return first, kept
}
