// Package mark writes the directives that hide one rule at one place, and takes them out again.
// It works on text with LF line ends. Whether a directive has its effect is for the linter to say.
package mark

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

// ToFix is the note of a mark that stands for work still to do.
const ToFix = "pawl: to fix"

// A Place is where a directive goes.
type Place string

// The places.
const (
	// End is the end of the finding's line, or of the string or continued line that this runs into.
	End Place = "end"
	// First is after the code of the finding's line, and before any comment there.
	First Place = "first"
	// Above is a line of its own above the finding's.
	Above Place = "above"
	// Statement is above the narrowest statement that can take a directive, and Function above the function.
	Statement Place = "statement"
	Function  Place = "function"
	// Around is Statement with a second directive below, for a tool whose others reach only the next line.
	Around Place = "around"
	// Top is the top of the file, for a finding that is about the file as a whole.
	Top Place = "top"
	// Count is no directive, but a number for the file and rule in ESLint's suppressions file.
	Count Place = "count"
)

// A Form is one way to write a tool's directive.
type Form struct {
	Place Place `json:"place"`
	// Text holds {rules}, which Separator joins, and {note}. For Count it is the name of the file.
	Text      string `json:"text"`
	Separator string `json:"separator"`
	// Joins matches a directive that is there already, up to its last rule, for a tool that reads only one on a line.
	Joins string `json:"joins"`
	// Then is a comment that follows a directive at the end of a line, such as one that keeps a formatter away.
	// For Around it is the second directive.
	Then string `json:"then"`
	// NotBelow has, by a file's name, words that it may hold. The form is not for a folder with such a file, except the check's own.
	NotBelow map[string]string `json:"not_below"`
	// Extensions are those of the files that it is for, if not all.
	Extensions []string `json:"extensions"`
}

// Trails reports whether the directive follows code on its line.
func (f *Form) Trails() bool { return f.Place == End || f.Place == First }

// joined is the comment that follows a directive whose list has taken in a mark's rules.
func (f *Form) joined() string {
	return f.Text[:len(f.Text)-len(strings.TrimLeft(f.Text, "#/"))] + " {rules} - {note}"
}

// A Mark hides a rule. Line is the one that it ends or stands above, in the file without marks.
type Mark struct {
	Form       *Form
	Line       int
	Rule, Note string
}

const (
	maxNoteBytes = 200
	// stopper is a command that does nothing. ShellCheck takes a directive above the first command for the whole file.
	stopper = ": # pawl: keeps the next directive to one command"
)

var (
	// A tool may start to read a directive of its own at any #, and each of the others ends or starts a comment.
	commentMark = regexp.MustCompile(`#+(\D|$)|\*+/|/\*+|--+!?>|<!--|(?i:</(?:script|style))|\\+$`)
	toFixWords  = regexp.MustCompile(`(?i)pawl:`)
)

// Note makes anyone's reason one line that stays within its comment, and that no tool reads as an order.
func Note(reason string) string {
	note := text.Clip(text.Line(strings.ToValidUTF8(reason, "?")), maxNoteBytes)
	for before := ""; note != before; {
		before = note
		note = text.Line(toFixWords.ReplaceAllString(commentMark.ReplaceAllString(note, " $1"), "pawl"))
	}
	return note
}

// A directive is the marks of one form, line and note.
type directive struct {
	Mark
	rules []string
}

func (d directive) spell(form string) string {
	return strings.NewReplacer("{rules}", strings.Join(d.rules, d.Form.Separator), "{note}", d.Note).Replace(form)
}

// directivesOf returns each line's directives in the order to write them. That for work to do is last, so that it can
// be taken away from those that stay.
func directivesOf(marks []Mark) map[int][]*directive {
	byLine := map[int][]*directive{}
	for _, m := range marks {
		i := slices.IndexFunc(byLine[m.Line], func(d *directive) bool {
			return d.Form.Text == m.Form.Text && d.Form.Trails() == m.Form.Trails() && d.Note == m.Note
		})
		if i < 0 {
			i, byLine[m.Line] = len(byLine[m.Line]), append(byLine[m.Line], &directive{Mark: m})
		}
		d := byLine[m.Line][i]
		d.rules = slices.Compact(slices.Sorted(slices.Values(append(d.rules, m.Rule))))
		if m.Form.Then != "" {
			d.Form = m.Form
		}
	}
	rank := map[string]int{ToFix: 1}
	for _, directives := range byLine {
		slices.SortStableFunc(directives, func(a, b *directive) int {
			return cmp.Or(rank[a.Note]-rank[b.Note], cmp.Compare(a.Form.Place, b.Form.Place))
		})
	}
	return byLine
}

// Write returns a file's text with marks.
func Write(file *source.File, marks []Mark) string {
	byLine, step := directivesOf(marks), indentStep(file)
	var lines []string
	var braced []*source.Statement // Those that the line is in, the outermost first.
	below := closers(file, byLine)
	for i, line := range strings.Split(file.Text, "\n") {
		n := i + 1
		above, line := place(file, n, line, byLine[n])
		if len(above) > 0 {
			indent := strings.Repeat(step, len(braced)) + indentOf(line)
			if s := bracedAt(file, n); s != nil {
				above, braced = append(above, "{"), append(braced, s)
			}
			lines = appendIndented(lines, indent, above...)
		}
		if len(braced) > 0 && line != "" && !runsOn(file, n-1) {
			line = strings.Repeat(step, len(braced)) + line
		}
		lines = append(append(lines, line), below[n]...)
		for last := len(braced) - 1; last >= 0 && braced[last].End == n; last-- {
			lines = appendIndented(lines, strings.Repeat(step, last)+indentOf(file.Line(braced[last].Line)), "}")
			braced = braced[:last]
		}
	}
	written := strings.Join(lines, "\n")
	if file.Text == "" && written != "" {
		return written + "\n"
	}
	return written
}

// closers returns, by line, the directives to put below it, the innermost first.
func closers(file *source.File, byLine map[int][]*directive) map[int][]string {
	below := map[int][]string{}
	for _, n := range slices.Sorted(maps.Keys(byLine)) {
		for _, d := range byLine[n] {
			if s := file.StatementAfter(n - 1); d.Form.Place == Around && s != nil {
				below[s.End] = slices.Insert(below[s.End], 0, indentOf(file.Line(n))+d.spell(d.Form.Then))
			}
		}
	}
	return below
}

func appendIndented(lines []string, indent string, more ...string) []string {
	for _, line := range more {
		lines = append(lines, indent+line)
	}
	return lines
}

// place returns the lines that some directives put above a line, and that line with the others.
func place(file *source.File, n int, line string, directives []*directive) (above []string, marked string) {
	if len(directives) > 0 && file.Language == source.Shell && len(file.Statements) > 0 && n <= file.Statements[0].Line {
		above = append(above, stopper)
	}
	then := ""
	for _, d := range directives {
		if d.Form.Trails() {
			line, then = d.trail(file, line), cmp.Or(then, d.Form.Then)
		} else {
			above = append(above, d.spell(d.Form.Text))
		}
	}
	if then != "" {
		line += gapIn(file) + then
	}
	return above, line
}

// gapIn returns the space that a language's formatters put before a comment.
func gapIn(file *source.File) string {
	if file.Language == source.Python {
		return "  "
	}
	return " "
}

// trail adds a directive to the end of its line.
func (d directive) trail(file *source.File, line string) string {
	code, gap := len(line), gapIn(file)
	if comment, ok := commentEnding(file, d.Line); ok {
		code = comment.Offset - file.Offset(d.Line, 1)
	} else {
		code = min(code, len(file.Line(d.Line)))
	}
	if d.Form.Joins != "" {
		if at := compiled(d.Form.Joins).FindStringIndex(line[code:]); at != nil {
			end := code + at[1]
			return line[:end] + d.spell(d.Form.Separator+"{rules}") + line[end:] + gap + d.spell(d.Form.joined())
		}
	}
	switch written := d.spell(d.Form.Text); {
	case strings.TrimSpace(line) == "":
		return line + written
	case d.Form.Place == First && code < len(line) && line[code] != ' ':
		return line[:code] + written + gap + line[code:]
	default:
		return line + gap + written
	}
}

// commentEnding returns the comment that starts on a line and ends it.
func commentEnding(file *source.File, line int) (source.Comment, bool) {
	for _, c := range file.CommentsIn(line, line) {
		if !c.Docstring && c.End == line && strings.HasSuffix(strings.TrimSpace(file.Line(line)), strings.TrimSpace(c.Text)) {
			return c, true
		}
	}
	return source.Comment{}, false
}
