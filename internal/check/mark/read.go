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
	lines, isBrace := strings.Split(file.Text, "\n"), map[int]bool{}
	for i := range lines {
		if isBrace[i+1] {
			continue
		}
		line := lines[i]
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
		if !isStopper && (rest == line || len(found) > 0 && found[0].Form.Trails()) {
			kept = append(kept, rest)
		} else if s := file.StatementAfter(i + 1); isBraces(s) && s.Line == i+2 && len(kept) > 0 && !isAllow(kept[len(kept)-1]) {
			isBrace[s.Line], isBrace[s.End] = true, true
			outdent(lines, s)
		}
	}
	if bare = strings.Join(kept, "\n"); bare == "\n" && len(marks) > 0 {
		return "", marks
	}
	return bare, marks
}

// outdent moves what is between some braces out to where they are.
func outdent(lines []string, braces *source.Statement) {
	outer, inner := indentOf(lines[braces.Line-1]), indentOf(lines[braces.Children[0].Line-1])
	for n := braces.Line + 1; n < braces.End; n++ {
		if rest, ok := strings.CutPrefix(lines[n-1], inner); ok && !runsOn(braces.File, n-1) {
			lines[n-1] = outer + rest
		}
	}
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
	if !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(line, note) }) {
		return line, nil
	}
	var plain []*Form
	for _, f := range forms {
		if f.Place == Around && slices.ContainsFunc(notes, func(note string) bool { return f.isCloser(line, note) }) {
			return "", nil
		} else if f.Then == "" || f.Place == Around {
			plain = append(plain, f)
		} else if shorter, ok := strings.CutSuffix(line, " "+f.Then); ok {
			if rest, marks = takeAll(strings.TrimRight(shorter, " "), []*Form{f}, notes); len(marks) > 0 {
				return rest, marks
			}
		}
	}
	return takeAll(line, plain, notes)
}

func (f *Form) isCloser(line, note string) bool {
	return compiled(`^\s*` + f.pattern(f.Then, note) + `\s*$`).MatchString(line)
}

// takeAll takes directives from a line. Rules that have joined a list leave it before its own directive goes.
func takeAll(line string, forms []*Form, notes []string) (rest string, marks []Mark) {
	for _, take := range []func(f *Form, line, note string) (string, []string){(*Form).takeJoined, (*Form).take} {
		for before := ""; line != before; {
			before = line
			for _, note := range notes {
				for i := 0; i < len(forms) && strings.Contains(line, note); i++ {
					var rules []string
					line, rules = take(forms[i], line, note)
					for _, rule := range rules {
						marks = append(marks, Mark{Form: forms[i], Rule: rule, Note: note})
					}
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
	return line, nil
}

// takeJoined removes the rules that a mark has added to another directive's list.
func (f *Form) takeJoined(line, note string) (rest string, rules []string) {
	if f.Joins == "" {
		return line, nil
	}
	match := compiled(` {1,2}` + f.pattern(f.joined(), note) + `$`).FindStringSubmatch(line)
	if match == nil {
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

// Relaid follows lines from a file to what a formatter has made of it. A line that starts a statement goes with that.
func Relaid(before, after *source.File) func(line int) int {
	lines := Trace(before.Text, after.Text, nil, nil)
	return func(line int) int {
		now, kept := lines.Forward(line)
		if s := before.StatementAfter(line - 1); !kept && s != nil && s.Line == line && len(before.Statements) == len(after.Statements) {
			return after.Statements[s.Index].Line
		}
		return now
	}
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
