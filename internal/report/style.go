package report

import (
	"io"
	"os"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// A Tone is what a piece of text means, and so how it is painted.
type Tone int

// The tones.
const (
	Normal Tone = iota
	Strong
	Faint
	Good
	Caution
	Bad
	Command // something to type
)

// styles use the terminal's own palette, which suits its background without our asking what that is.
var styles = map[Tone]ansi.Style{
	Strong:  ansi.Style{}.Bold(),
	Faint:   ansi.Style{}.Faint(),
	Good:    ansi.Style{}.ForegroundColor(ansi.Green),
	Caution: ansi.Style{}.ForegroundColor(ansi.Yellow),
	Bad:     ansi.Style{}.ForegroundColor(ansi.Red),
	Command: ansi.Style{}.Bold().ForegroundColor(ansi.Cyan),
}

var marks = map[Tone]string{Good: "✓", Caution: "!", Bad: "✗"}

// A screen is what an output can show. The zero screen is a pipe.
type screen struct {
	// terminal is nil unless a person watches the output and has not asked for plain lines.
	terminal *os.File
	colour   bool
}

func screenOf(w io.Writer, plain bool) screen {
	file, ok := w.(*os.File)
	if !ok || plain || inCI() || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return screen{}
	}
	return screen{terminal: file, colour: os.Getenv("NO_COLOR") == ""}
}

func inCI() bool {
	value := os.Getenv("CI")
	return value != "" && value != "false" && value != "0"
}

// width is the number of columns, or 0 if lines may be as long as they like.
func (s screen) width() int {
	if s.terminal == nil {
		return 0
	}
	if columns, _, err := term.GetSize(int(s.terminal.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80
}

// Paint returns one line of text in a tone.
func (s screen) Paint(tone Tone, line string) string {
	if !s.colour || tone == Normal || line == "" {
		return line
	}
	return styles[tone].Styled(line)
}

// Mark returns the one-column sign of a tone, which carries its meaning where there is no colour.
func (s screen) Mark(tone Tone) string {
	if mark, ok := marks[tone]; ok {
		return s.Paint(tone, mark)
	}
	return s.Paint(Faint, "-")
}
