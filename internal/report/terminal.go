// Package report draws runs and proofs for people: in the terminal, and as documents.
package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// A Terminal draws results. Callers pass untrusted text through text.Safe or text.Line.
type Terminal struct {
	out   *bufio.Writer
	plain bool
}

// NewTerminal returns a Terminal that writes to w.
func NewTerminal(w io.Writer, plain bool) *Terminal {
	return &Terminal{out: bufio.NewWriter(w), plain: plain}
}

// Printf writes formatted text. Flush reports any failure.
func (t *Terminal) Printf(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format, args...) }

// Flush writes what was drawn.
func (t *Terminal) Flush() error { return t.out.Flush() }

// Run draws the account of a run of any job.
func (t *Terminal) Run(view run.View) {
	state := view.RunState()
	t.Printf("Run %s (%s) is %s.\n", state.ID, state.Job, state.Status)
	if state.Next != "" {
		t.Printf("Next: %s\n", text.Line(state.Next))
	}
}

// Runs draws a list of runs.
func (t *Terminal) Runs(runs []run.State) {
	for _, r := range runs {
		t.Printf("%s  %-6s  %s\n", text.Line(r.ID), r.Job, r.Status)
	}
}

// Calls draws a run's tool calls.
func (t *Terminal) Calls(calls []run.Call, verbose bool) {
	for _, call := range calls {
		t.Printf("%s %s\n", text.Line(call.Task), text.Line(call.Tool))
		if verbose {
			t.Printf("%s\n", text.Safe(call.Result))
		}
	}
}
