package app

import (
	"context"
	"errors"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
)

// A job is what the commands that name a run need of that run's job.
type job struct {
	view func(*run.History) (run.View, error)
	// resume carries a run on from its journal, and sets its status unless it fails.
	resume work
	// answer checks an approval or rejection without recording anything, and returns the work that
	// carries it out. It is nil for a job that waits for no answers.
	answer func(context.Context, *App, *run.Run, Answer) (work, error)
	// replay redoes the original of a scratch run, and says where the result first differs, or "".
	replay func(context.Context, *App, *run.Run) (difference string, err error)
}

type work func(context.Context, *App, *run.Run) error

func jobOf(h *run.History) (job, error) {
	jobs := map[string]func() job{
		"fix":    fixJob,
		"cancel": cancelJob,
		"build":  buildJob,
	}
	if known, ok := jobs[h.State().Job]; ok {
		return known(), nil
	}
	return job{}, failure.Usage("run %s is of an unknown job, %q", h.ID, h.State().Job).Try("upgrade pawl to open it")
}

// drive does a run's work, records a failure so that the run can be resumed, and closes the run.
// It returns the run's view even with an error.
func (a *App) drive(ctx context.Context, r *run.Run, do work) (run.View, error) {
	ctx, stop := r.UntilAborted(ctx)
	defer stop()
	var err error
	if r.State().Status != run.Running {
		err = r.SetStatus(run.Running, "", nil)
	}
	if err == nil {
		err = do(ctx, a, r)
	}
	if err != nil {
		err = a.recordFailure(ctx, r, err)
	}
	view, viewErr := viewOf(r.History)
	return view, errors.Join(err, viewErr, r.Close())
}

func (a *App) recordFailure(ctx context.Context, r *run.Run, err error) error {
	resume := "pawl resume " + r.ID
	switch {
	case errors.Is(context.Cause(ctx), run.ErrAborted):
		return errors.Join(run.ErrAborted, r.SetStatus(run.Aborted, "", nil))
	case ctx.Err() != nil:
		return errors.Join(context.Canceled, r.SetStatus(run.Interrupted, resume, nil))
	}
	a.Observer.Emit(run.Event{Type: run.WorkflowFailed, Run: r.ID, Message: err.Error()})
	if r.State().Status != run.Running {
		return err
	}
	return errors.Join(err, r.SetStatus(run.Error, resume, err))
}

func viewOf(h *run.History) (run.View, error) {
	j, err := jobOf(h)
	if err != nil {
		return nil, err
	}
	view, err := j.view(h)
	if err != nil {
		return nil, err
	}
	return view, nil
}
