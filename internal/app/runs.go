package app

import (
	"context"
	"errors"
	"time"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
)

// An Answer is a person's decision on a gate or on escalations.
type Answer struct {
	Approve  bool
	Findings []string
	// Shapes and Rules stand for all their findings, and All for every open escalation.
	Shapes, Rules []string
	All           bool
	// Response is the answer to a prompt, or nil.
	Response []byte
	Feedback string
	// Suppress is a reason to hide the findings with their linter's directive.
	Suppress string
}

func (a Answer) namesFindings() bool {
	return a.All || len(a.Findings)+len(a.Shapes)+len(a.Rules) > 0
}

// Status returns the account of a run.
func (a *App) Status(prefix string) (run.View, error) {
	h, err := a.Store.Read(prefix)
	if err != nil {
		return nil, err
	}
	return viewOf(h)
}

// Log is a run's audit trail.
type Log struct {
	run.State
	Calls []run.Call `json:"calls"`
}

// Log returns every tool call of a run.
func (a *App) Log(prefix string) (*Log, error) {
	h, err := a.Store.Read(prefix)
	if err != nil {
		return nil, err
	}
	calls, err := agent.Calls(h)
	return &Log{State: h.State(), Calls: calls}, err
}

// Resume carries on a run that failed, was interrupted or waits. A run that is done stays as it is.
// A budget other than zero replaces the run's own.
func (a *App) Resume(ctx context.Context, prefix string, budget float64) (run.View, error) {
	r, j, err := a.openUnaborted(ctx, prefix)
	if err != nil {
		return nil, err
	}
	if r.State().Status.Ended() {
		view, err := viewOf(r.History)
		return view, errors.Join(err, r.Close())
	}
	if budget != 0 {
		if err := agent.SetBudget(r, budget); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return a.drive(ctx, r, j.resume)
}

// Answer records a person's decision and carries the run on.
func (a *App) Answer(ctx context.Context, prefix string, answer Answer) (run.View, error) {
	r, j, err := a.openUnaborted(ctx, prefix)
	if err != nil {
		return nil, err
	}
	var do work
	switch {
	case j.answer == nil:
		err = failure.Usage("a %s run has nothing to approve or reject", r.State().Job).Try("see pawl status %s", r.ID)
	case answer.Suppress != "" && r.State().Job != "fix":
		err = failure.Usage("a %s run has no findings to suppress", r.State().Job).Try("drop --suppress")
	case r.State().Updated.After(a.Started) && !r.State().Updated.After(time.Now()):
		err = failure.Usage("run %s moved on after you gave this command", r.ID).Try("see pawl status %s", r.ID)
	default:
		do, err = j.answer(ctx, a, r, answer)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	view, err := a.drive(ctx, r, do)
	a.Started = time.Now()
	return view, err
}

func (a *App) openUnaborted(ctx context.Context, prefix string) (*run.Run, job, error) {
	a.locate(ctx, prefix)
	r, err := a.Store.Open(prefix)
	if err != nil {
		return nil, job{}, err
	}
	j, err := jobOf(r.History)
	if r.State().Status == run.Aborted {
		err = failure.Usage("run %s was aborted", r.ID).Try("start a new run")
	}
	if err != nil {
		return nil, job{}, errors.Join(err, r.Close())
	}
	return r, j, nil
}

// Abort ends a run for good, stopping its process if it has one. Any branch stays.
func (a *App) Abort(ctx context.Context, prefix string) (run.View, error) {
	r, err := a.Store.Seize(ctx, prefix)
	if err != nil {
		return nil, err
	}
	switch status := r.State().Status; {
	case status == run.Aborted:
	case status.Ended():
		return nil, errors.Join(failure.Usage("run %s has ended as %s", r.ID, status).Try("see pawl status %s", r.ID), r.Close())
	default:
		if err := r.SetStatus(run.Aborted, "", nil); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	view, err := viewOf(r.History)
	return view, errors.Join(err, r.Close())
}

// A Replay says whether a run's recorded replies still lead to its result.
type Replay struct {
	run.State
	Same bool `json:"same"`
	// Difference is where the replay first left the recorded run.
	Difference string `json:"difference,omitempty"`
}

// Replay reruns a run on its recorded replies. It calls no model and leaves the run as it is.
func (a *App) Replay(ctx context.Context, prefix string) (*Replay, error) {
	a.locate(ctx, prefix)
	h, err := a.Store.Read(prefix)
	if err != nil {
		return nil, err
	}
	j, err := jobOf(h)
	if err != nil {
		return nil, err
	}
	scratch, err := a.Store.Replay(h)
	if err != nil {
		return nil, err
	}
	difference, err := j.replay(ctx, a, scratch)
	if err = errors.Join(err, scratch.Close()); err != nil {
		return nil, err
	}
	return &Replay{State: h.State(), Same: difference == "", Difference: difference}, nil
}
