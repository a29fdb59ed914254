package report

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// ProgressOptions say how much of a job's progress to show.
type ProgressOptions struct{ Plain, Verbose, Events bool }

// Progress shows a job's events as they happen.
type Progress struct {
	mu      sync.Mutex
	out     io.Writer
	options ProgressOptions
}

// NewProgress returns a Progress that writes to w.
func NewProgress(w io.Writer, options ProgressOptions) *Progress {
	return &Progress{out: w, options: options}
}

// Observe implements run.Observer.
func (p *Progress) Observe(event run.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case event.Type != "" && p.options.Events:
		_, _ = fmt.Fprintf(p.out, "[EVENT] %s phase=%s iteration=%d path=%s\n", event.Type, event.Phase, event.Iteration, text.Line(event.Path))
	case event.Level != "" && (event.Level != run.Debug || p.options.Verbose):
		_, _ = fmt.Fprintf(p.out, "[%s] [%s] [%s] %s\n", time.Now().Format(time.TimeOnly), event.Level, event.Component, text.Safe(event.Message))
	}
}

// Clear takes the live line away, until the next event.
func (p *Progress) Clear() {}
