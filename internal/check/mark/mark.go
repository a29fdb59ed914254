// Package mark writes the directives that hide one rule at one place, and takes them out again.
// It works on text with LF line ends. Whether a directive has its effect is for the linter to say.
package mark

import (
	"cmp"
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
	// Extensions are those of the files that it is for, if not all.
	Extensions []string `json:"extensions"`
}

// Trails reports whether the directive follows code on its line.
func (f *Form) Trails() bool { return f.Place == End || f.Place == First }

// A Mark hides a rule. Line is the one that it ends or stands above, in the file without marks.
type Mark struct {
	Form       *Form
	Line       int
	Rule, Note string
}

const (
	maxNoteBytes = 200
	// joined follows a directive whose list has taken in a mark's rules.
	joined = "# {rules} - {note}"
	// stopper is a command that does nothing. ShellCheck takes a directive above the first command for the whole file.
	stopper = ": # pawl: keeps the next directive to one command"
)

var (
	// A tool may start to read a directive of its own at any #, and each of the others ends or starts a comment.
	commentMark = regexp.MustCompile(`#+(\D|$)|\*+/|/\*+|--+!?>|<!--|\\+$`)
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

func directivesOf(marks []Mark) map[int][]*directive {
	byLine := map[int][]*directive{}
	for _, m := range marks {
		i := slices.IndexFunc(byLine[m.Line], func(d *directive) bool {
			return d.Form.Text == m.Form.Text && d.Form.Trails() == m.Form.Trails() && d.Note == m.Note
		})
		if i < 0 {
			byLine[m.Line] = append(byLine[m.Line], &directive{m, []string{m.Rule}})
		} else if d := byLine[m.Line][i]; !slices.Contains(d.rules, m.Rule) {
			d.rules = append(d.rules, m.Rule)
			slices.Sort(d.rules)
		}
	}
	return byLine
}

// Write returns a file's text with marks.
func Write(file *source.File, marks []Mark) string {
	byLine, lines := directivesOf(marks), strings.Split(file.Text, "\n")
	for n, directives := range byLine {
		if n > len(lines) {
			continue
		}
		line, above := lines[n-1], ""
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		if file.Language == source.Shell && len(file.Statements) > 0 && n <= file.Statements[0].Line {
			above = indent + stopper + "\n"
		}
		slices.SortStableFunc(directives, func(a, b *directive) int { return cmp.Compare(a.Form.Place, b.Form.Place) })
		for _, d := range directives {
			if d.Form.Trails() {
				line = d.trail(file, line)
			} else {
				above += indent + d.spell(d.Form.Text) + "\n"
			}
		}
		lines[n-1] = above + line
	}
	written := strings.Join(lines, "\n")
	if file.Text == "" && written != "" {
		return written + "\n"
	}
	return written
}

// trail adds a directive to the end of its line.
func (d directive) trail(file *source.File, line string) string {
	code, gap := len(line), " "
	if file.Language == source.Python {
		gap = "  "
	}
	if comment, ok := commentEnding(file, d.Line); ok {
		code = comment.Offset - file.Offset(d.Line, 1)
	} else {
		code = min(code, len(file.Line(d.Line)))
	}
	if d.Form.Joins != "" {
		if at := compiled(d.Form.Joins).FindStringIndex(line[code:]); at != nil {
			end := code + at[1]
			return line[:end] + d.spell(d.Form.Separator+"{rules}") + line[end:] + gap + d.spell(joined)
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
