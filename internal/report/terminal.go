package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/pawl/pawl/internal/text"
)

const (
	// Indent sets a line below the one that it belongs to.
	Indent = "  "
	// BriefBytes is how much of a message a list shows, and OutputLines how much of a tool's output.
	BriefBytes  = 160
	OutputLines = 20
	// AllInJSON tells where the rest of a list is, for More.
	AllInJSON = "--json lists them all"

	// maxProseWidth keeps sentences readable on a wide screen, and minWidth on a tiny one.
	maxProseWidth = 110
	minWidth      = 16
	labelWidth    = 9
)

// A Terminal draws results. Its helpers take text that may be painted, so callers pass untrusted text
// through text.Safe or text.Line first; Block and Diff do so themselves. Lines wrap only on a screen.
type Terminal struct {
	screen
	out     *bufio.Writer
	columns int
	started bool
}

// NewTerminal returns a Terminal that writes to w.
func NewTerminal(w io.Writer, plain bool) *Terminal {
	s := screenOf(w, plain)
	return &Terminal{screen: s, out: bufio.NewWriter(w), columns: s.width()}
}

// Printf writes formatted text. Flush reports any failure.
func (t *Terminal) Printf(format string, args ...any) {
	t.started = true
	_, _ = fmt.Fprintf(t.out, format, args...)
}

// OnScreen reports whether a person watches the output, so that it may be redrawn.
func (t *Terminal) OnScreen() bool { return t.terminal != nil }

// Flush writes what was drawn.
func (t *Terminal) Flush() error { return t.out.Flush() }

// Gap leaves an empty line, unless nothing was drawn yet.
func (t *Terminal) Gap() {
	if t.started {
		t.Printf("\n")
	}
}

// Heading opens a section.
func (t *Terminal) Heading(format string, args ...any) {
	t.Gap()
	t.Hang("", t.Paint(Strong, fmt.Sprintf(format, args...)))
}

// Item draws a sentence behind the mark of a tone.
func (t *Terminal) Item(tone Tone, format string, args ...any) {
	t.Hang(t.Mark(tone)+" ", fmt.Sprintf(format, args...))
}

// Field draws a labelled value, unless it is empty.
func (t *Terminal) Field(label, value string) {
	if value != "" {
		t.Hang(t.label(label), value)
	}
}

// Path is Field for a file, whose name must not be wrapped.
func (t *Terminal) Path(label, file string) {
	if file != "" {
		t.Printf("%s%s\n", t.label(label), text.Safe(file))
	}
}

// Warnings draws untrusted warnings.
func (t *Terminal) Warnings(warnings []string) {
	for _, warning := range warnings {
		t.Item(Caution, "%s", text.Safe(warning))
	}
}

// More says that a list left out n items, if it did, and where they are.
func (t *Terminal) More(n int, where string) {
	if n > 0 {
		t.Hang(Indent, t.Paint(Faint, fmt.Sprintf("and %d more: %s", n, where)))
	}
}

// Next draws what to type next, unless it is empty. It is never wrapped, so that it can be copied.
func (t *Terminal) Next(command string) {
	if command != "" {
		t.Printf("%s%s\n", t.label("Next"), t.Paint(Command, text.Line(command)))
	}
}

func (t *Terminal) label(label string) string {
	return t.Paint(Faint, fmt.Sprintf("%-*s", labelWidth-1, label)) + " "
}

// Hang draws body behind lead, with its further lines indented as far.
func (t *Terminal) Hang(lead, body string) {
	leadWidth := ansi.StringWidth(lead)
	if t.columns > 0 {
		body = wrap(body, max(min(t.columns, maxProseWidth)-leadWidth, minWidth))
	}
	for line := range strings.SplitSeq(body, "\n") {
		t.Printf("%s\n", strings.TrimRight(lead+line, " "))
		lead = strings.Repeat(" ", leadWidth)
	}
}

// Block draws untrusted output line by line behind a margin: at most limit lines, or all if limit is 0.
func (t *Terminal) Block(output string, limit int) {
	t.quote(output, limit, func(string) Tone { return Normal })
}

// Diff is Block for a unified diff.
func (t *Terminal) Diff(patch string, limit int) { t.quote(patch, limit, diffTone) }

func (t *Terminal) quote(output string, limit int, toneOf func(line string) Tone) {
	if strings.TrimSpace(output) == "" {
		return
	}
	margin := Indent + t.Paint(Faint, "│") + " "
	lines := strings.Split(strings.Trim(text.Safe(output), "\n"), "\n")
	for i, line := range lines {
		if i == limit && limit > 0 {
			t.Printf("%s%s\n", margin, t.Paint(Faint, "and "+text.Count(len(lines)-i, "more line")))
			return
		}
		shown := strings.ReplaceAll(line, "\t", "    ")
		if room := t.columns - ansi.StringWidth(margin); room >= minWidth {
			// What carries on a long line is indented past the column of a diff's signs.
			shown = strings.Join(breakLine(shown, room-len(Indent)), "\n"+Indent)
		}
		for part := range strings.SplitSeq(shown, "\n") {
			t.Printf("%s%s\n", margin, t.Paint(toneOf(line), part))
		}
	}
}

// breakLine cuts a line to a width, after a space if one is near. It drops nothing.
func breakLine(line string, width int) (parts []string) {
	const mostBytesPerColumn = 32
	for {
		head := ansi.Truncate(line[:min(len(line), width*mostBytesPerColumn)], width, "")
		if head == line || head == "" {
			return append(parts, line)
		}
		if space := strings.LastIndexByte(head, ' '); space > len(head)*2/3 {
			head = head[:space+1]
		}
		parts, line = append(parts, head), line[len(head):]
	}
}

func diffTone(line string) Tone {
	switch {
	case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		return Strong
	case strings.HasPrefix(line, "@@"):
		return Faint
	case strings.HasPrefix(line, "+"):
		return Good
	case strings.HasPrefix(line, "-"):
		return Bad
	}
	return Normal
}
