package run

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// A Level is how much of a person's attention an Event deserves.
type Level string

// The levels. Debug is shown only on request.
const (
	Debug   Level = "DEBUG"
	Info    Level = "INFO"
	Warning Level = "WARNING"
)

// The types of Event that a workflow passes through.
const (
	PhaseEntered      = "phase_entered"
	ArtifactCreated   = "artifact_created"
	ArtifactApproved  = "artifact_approved"
	ApprovalRequired  = "approval_required"
	ApprovalGranted   = "approval_granted"
	IterationStarted  = "iteration_started"
	WorkflowCompleted = "workflow_completed"
	WorkflowFailed    = "workflow_failed"
)

// An Event is news of a job: a step of its workflow if Type is set, progress within a phase if
// Total is set, and otherwise a line for the log. Its text may be untrusted.
type Event struct {
	Type      string
	Level     Level
	Component string
	Message   string

	Run         string
	Phase       string
	Iteration   int
	Path        string
	Done, Total int
	// Estimate is how long a phase may take, if that is known.
	Estimate time.Duration
}

// An Observer hears a job's events, from any goroutine. A nil Observer hears nothing.
type Observer func(Event)

// Emit passes an event on.
func (o Observer) Emit(event Event) {
	if o != nil {
		o(event)
	}
}

// Logf emits a line for the log.
func (o Observer) Logf(level Level, component, format string, args ...any) {
	o.Emit(Event{Level: level, Component: component, Message: fmt.Sprintf(format, args...)})
}

// An Asker puts a question to a person and returns the line that they answer with.
// It fails with io.EOF when nobody can answer.
type Asker func(ctx context.Context, question string) (string, error)

// Confirm asks a question to which only "y" or "yes" agrees. It fails only when ctx ends.
func (a Asker) Confirm(ctx context.Context, question string) (bool, error) {
	if a == nil {
		return false, ctx.Err()
	}
	answer, err := a(ctx, question+" [y/N] ")
	answer = strings.ToLower(strings.TrimSpace(answer))
	return err == nil && ctx.Err() == nil && (answer == "y" || answer == "yes"), ctx.Err()
}
