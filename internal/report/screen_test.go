package report

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// ActAsScreen lets the tests of views draw on a screen of so many columns; 0 is a pipe.
func (t *Terminal) ActAsScreen(columns int) { t.columns, t.colour = columns, columns > 0 }

func TestTheLiveLineNeverWraps(t *testing.T) {
	p := &Progress{phase: phase{title: strings.Repeat("長い title ", 5), started: time.Now(), done: 3, total: 7}}
	for width := 1; width < 120; width++ {
		if line := p.liveLine(width); ansi.StringWidth(line) > width || width > 20 && !strings.Contains(line, "3/7") {
			t.Errorf("in %d columns: %s", width, line)
		}
	}
}
