package build

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/text"
)

// maxListBytes bounds one list in what the reviewer is told.
const maxListBytes = 4_000

// account tells the reviewer all that the engine knows of the code.
func (g *judgement) account() string {
	var out strings.Builder
	list := func(title string, lines ...string) {
		if body := strings.Join(lines, "\n"); body != "" {
			fmt.Fprintf(&out, "\n%s\n\n%s", title, quoted("text", body, maxListBytes))
		}
	}
	for _, o := range g.Obligations {
		if o.Result != proof.Skipped {
			fmt.Fprintf(&out, "- %s: %s, %s\n", o.Name, o.Result, text.Line(o.Detail))
		}
	}
	for _, note := range g.Notes {
		fmt.Fprintf(&out, "- note: %s:%d: %s\n", note.Path, note.Line, text.Line(note.Text))
	}
	list("A person was shown this, and accepted it:", g.Explain())
	if g.Kind != "" && g.Kind != answer.Feature {
		fmt.Fprintf(&out, "\nThe plan declares the kind %s, so no test had to show new behaviour. Fail it if the task asks for any.\n", g.Kind)
	}
	if g.Kind == answer.Refactor && g.NeedsReading() {
		fmt.Fprintf(&out, "The engine cannot vouch that behaviour stays, so look for any input on which it does not: %s.\n", text.Line(g.ReadWhy))
	}
	if g.Bite != nil {
		list("Tests that bite, which fail without the change and notice when it is wrong:", g.Bite.Biting...)
		list("The new code was broken in these ways, one at a time. Where the tests missed it, they may be too weak:", listBreaks(g.Bite.Breaks))
	}
	list("Changed lines that no test is known to run (the runner may not report coverage):", strings.TrimSpace(listLines(g.Untested)))
	list("What was deleted:", g.Deleted...)
	var witnesses []string
	for _, w := range g.Witnesses {
		witnesses = append(witnesses, w.Function+": "+w.String())
	}
	list("Old functions now answer differently on these inputs. Check that the task asks for each:", witnesses...)
	if witnesses == nil && g.Shortfall != "" {
		fmt.Fprintf(&out, "\nThe engine could not show that old functions answer as they did: %s.\n", text.Clip(text.Line(g.Shortfall), maxListBytes))
	}
	return out.String()
}

// listLines writes places as " a.go:1,2 b.go:7".
func listLines(lines []proof.Line) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 && line.Path == lines[i-1].Path {
			fmt.Fprintf(&out, ",%d", line.Line)
		} else {
			fmt.Fprintf(&out, " %s:%d", line.Path, line.Line)
		}
	}
	return text.Clip(out.String(), maxListBytes/2)
}
