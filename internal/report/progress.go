package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

const (
	frameTime = 100 * time.Millisecond
	// countEvery spaces the lines that tell a log how far a phase has come.
	countEvery = 10 * time.Second
	// shortestEstimate is also as exact as one gets.
	shortestEstimate = 5 * time.Second
	barWidth         = 20
	eraseLine        = "\r" + ansi.EraseEntireLine
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// ProgressOptions say how much of a job's progress to show.
type ProgressOptions struct{ Plain, Verbose, Events bool }

// Progress shows a job's events as they happen: on a screen, a ticked line for each phase that is
// over and a live line for the present one; anywhere else, log lines.
type Progress struct {
	screen
	out     io.Writer
	options ProgressOptions

	mu    sync.Mutex
	phase phase
	// frame redraws the live line. It is nil while there is none.
	frame *time.Timer
}

type phase struct {
	title            string
	started, counted time.Time
	done, total      int
	estimate         time.Duration
}

// left says how much longer the phase may take, if that is known and worth saying.
func (p phase) left() string {
	age, whole := time.Since(p.started), p.estimate
	if p.done > 0 {
		whole = age * time.Duration(p.total) / time.Duration(p.done)
	}
	if whole-age < shortestEstimate {
		return ""
	}
	return fmt.Sprintf(", about %s left", (whole - age).Round(shortestEstimate))
}

// NewProgress returns a Progress that writes to w.
func NewProgress(w io.Writer, options ProgressOptions) *Progress {
	return &Progress{screen: screenOf(w, options.Plain), out: w, options: options}
}

// Observe implements run.Observer.
func (p *Progress) Observe(event run.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if event.Type != "" && p.options.Events {
		p.println(fmt.Sprintf("[EVENT] %s phase=%s iteration=%d path=%s", event.Type,
			text.Line(event.Phase), event.Iteration, text.Line(event.Path)))
	}
	switch {
	case event.Type == run.PhaseEntered:
		p.enter(event)
	case event.Type == run.WorkflowCompleted, event.Type == run.ApprovalRequired:
		p.leave(Good)
	case event.Type == run.WorkflowFailed:
		p.leave(Bad)
	case event.Type == "" && event.Total > 0:
		p.advance(event)
	case event.Level != "" && (event.Level != run.Debug || p.options.Verbose):
		p.log(event.Level, event.Component, event.Message)
	}
	if p.terminal != nil && p.phase.title != "" && p.frame == nil {
		p.draw()
	}
}

// Clear takes the live line away, until the next event.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}

func (p *Progress) enter(event run.Event) {
	p.leave(Good)
	now := time.Now()
	p.phase = phase{title: text.Line(cmp.Or(event.Message, event.Phase)), started: now, counted: now, total: event.Total, estimate: event.Estimate}
	if p.terminal == nil {
		p.log(run.Info, cmp.Or(event.Component, event.Phase), p.phase.title+p.phase.left())
	}
}

func (p *Progress) leave(tone Tone) {
	if p.terminal != nil && p.phase.title != "" {
		p.println(fmt.Sprintf("%s %s %s", p.Mark(tone), p.phase.title, p.Paint(Faint, elapsed(time.Since(p.phase.started)))))
	}
	p.phase = phase{}
}

func (p *Progress) advance(event run.Event) {
	p.phase.done, p.phase.total = min(max(event.Done, 0), event.Total), event.Total
	if p.terminal == nil && time.Since(p.phase.counted) >= countEvery {
		p.phase.counted = time.Now()
		p.log(run.Info, cmp.Or(event.Component, event.Phase),
			fmt.Sprintf("%s: %d of %d%s", cmp.Or(event.Message, p.phase.title), event.Done, event.Total, p.phase.left()))
	}
}

func (p *Progress) log(level run.Level, component, message string) {
	lead := fmt.Sprintf("[%s] [%s] [%s] ", time.Now().Format(time.TimeOnly), level, text.Line(cmp.Or(component, "pawl")))
	if p.terminal != nil && !p.options.Verbose {
		lead = Indent
		if level == run.Warning {
			lead = p.Mark(Caution) + " "
		}
	}
	for line := range strings.SplitSeq(strings.TrimRight(text.Safe(message), "\n"), "\n") {
		p.println(lead + line)
	}
}

func (p *Progress) println(line string) {
	p.erase()
	_, _ = fmt.Fprintln(p.out, line)
}

func (p *Progress) erase() {
	if p.frame != nil {
		p.frame.Stop()
		p.frame = nil
		_, _ = io.WriteString(p.out, eraseLine)
	}
}

// draw shows the live line, and again each frame until it is erased.
func (p *Progress) draw() {
	_, _ = io.WriteString(p.out, eraseLine+p.liveLine(p.width()-1))
	var frame *time.Timer
	frame = time.AfterFunc(frameTime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.frame == frame {
			p.draw()
		}
	})
	p.frame = frame
}

// liveLine fits in width, because a line that wrapped could not be erased.
func (p *Progress) liveLine(width int) string {
	age := time.Since(p.phase.started)
	head := p.Paint(Command, string(spinner[int(age/frameTime)%len(spinner)])) + " " + p.phase.title
	tail := " " + p.Paint(Faint, age.Truncate(time.Second).String()+p.phase.left())
	if p.phase.total > 0 {
		tail = fmt.Sprintf(" %d/%d%s", p.phase.done, p.phase.total, tail)
		if ansi.StringWidth(head+tail)+barWidth < width {
			filled := barWidth * p.phase.done / p.phase.total
			tail = " " + p.Paint(Good, strings.Repeat("━", filled)) + p.Paint(Faint, strings.Repeat("─", barWidth-filled)) + tail
		}
	}
	return ansi.Truncate(ansi.Truncate(head, max(width-ansi.StringWidth(tail), 1), "…")+tail, width, "")
}
