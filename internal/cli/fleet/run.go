package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
)

// cancelGrace is how long an interrupted command waits for the workers to stop.
const cancelGrace = 15 * time.Second

// Run starts a campaign, on the user's cluster or else on a server of its own with w as its worker.
// Unless detached, it follows the campaign to its end, and cancels it when ctx ends.
func Run(ctx context.Context, w *Worker, plan Plan, entries []Entry, detach bool, see func(*Status)) (*Status, error) {
	if detach && !HasCluster() {
		return nil, failure.Usage("--detach needs a cluster that goes on without this command").Try("set %s, and start pawl fleet worker", addressVariable)
	}
	record, err := newRecord(w.App.Store)
	if err != nil {
		return nil, err
	}
	c, err := record.connect(ctx, !HasCluster(), w.App.Observer)
	if err != nil {
		return nil, errors.Join(err, record.discard())
	}
	defer c.Close()
	if err := c.launch(ctx, record.ID, w.Queue, plan, entries); err != nil {
		return nil, errors.Join(err, record.discard())
	}
	w.App.Observer.Logf(run.Info, "fleet", "campaign %s", record.ID)
	if detach {
		status := &Status{Campaign: record.ID, Status: run.Running, Repos: unstarted(entries)}
		status.sumUp()
		return status, nil
	}
	return record.follow(ctx, c, w, see)
}

func (r Record) connect(ctx context.Context, local bool, observer run.Observer) (*cluster, error) {
	if local {
		return r.serve(ctx, observer)
	}
	return connect(ctx, observer)
}

// Resume follows a campaign to its end as Run does, and with cancel, asks it to stop first.
func (r Record) Resume(ctx context.Context, w *Worker, cancel bool, see func(*Status)) (*Status, error) {
	if saved := r.saved(); saved != nil {
		return saved, nil
	}
	c, err := r.connect(ctx, r.local(), w.App.Observer)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if !cancel {
		return r.follow(ctx, c, w, see)
	}
	if c.owned() {
		// With no activity to run, this worker only carries the cancellation out.
		stop, err := w.start(c, func(context.Context, assignment) (Outcome, error) { return Outcome{}, context.Canceled })
		if err != nil {
			return nil, err
		}
		defer stop()
	}
	return r.cancel(ctx, c, heartbeatTimeout+cancelGrace)
}

func (r Record) follow(ctx context.Context, c *cluster, w *Worker, see func(*Status)) (*Status, error) {
	if c.owned() {
		stop, err := w.start(c, w.fixRepository)
		if err != nil {
			return nil, err
		}
		defer stop()
	}
	status, err := c.watch(ctx, r.ID, see)
	if ctx.Err() != nil {
		status, err = r.cancel(context.WithoutCancel(ctx), c, cancelGrace)
		return status, errors.Join(ctx.Err(), err)
	}
	if err != nil {
		return status, err
	}
	return status, r.save(status)
}

// cancel returns the status as it is once the campaign has stopped, or the grace is over.
func (r Record) cancel(ctx context.Context, c *cluster, grace time.Duration) (*Status, error) {
	limited, stop := context.WithTimeout(ctx, grace)
	defer stop()
	if err := c.cancel(limited, r.ID); err != nil {
		return nil, err
	}
	status, err := c.watch(limited, r.ID, func(*Status) {})
	if status == nil {
		return nil, err
	}
	return status, r.save(status)
}

// Look returns where a campaign stands. If see is set, it first shows it each change until the end.
func (r Record) Look(ctx context.Context, observer run.Observer, see func(*Status)) (*Status, error) {
	if saved := r.saved(); saved != nil {
		return saved, nil
	}
	c, err := r.connect(ctx, r.local(), observer)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	status, err := c.Status(ctx, r.ID)
	switch {
	case err != nil:
		return nil, err
	case status.Ended():
	case c.owned():
		status.Status = run.Interrupted
	case see != nil:
		if status, err = c.watch(ctx, r.ID, see); err != nil {
			return status, err
		}
	}
	return status, r.save(status)
}
