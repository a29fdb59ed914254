package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// DefaultSlots is how many repositories a worker takes at once.
const DefaultSlots = 2

// A Worker fixes repositories with its own keys and git credentials, by its operator's rules.
type Worker struct {
	App   *app.App
	Queue string
	Slots int
	// Sandbox is the least that the operator accepts. A campaign may ask for more.
	Sandbox string
	// AllowedSetups are the set-up commands that campaigns may ask for.
	AllowedSetups []string

	// level is that of the line for each repository that is done. A campaign's own worker leaves it unset.
	level run.Level
}

// Serve takes work from the user's cluster until ctx ends.
func (w *Worker) Serve(ctx context.Context) error {
	c, err := connect(ctx, w.App.Observer)
	if err != nil {
		return err
	}
	defer c.Close()
	w.level = run.Info
	stop, err := w.start(c, w.fixRepository)
	if err != nil {
		return err
	}
	defer stop()
	w.App.Observer.Logf(run.Info, "worker", "waiting for work on the queue %s at %s", w.Queue, c.address)
	<-ctx.Done()
	return ctx.Err()
}

// start begins to take work. Stop ends the attempts under way, for other workers to take up.
func (w *Worker) start(c *cluster, fixRepository func(context.Context, assignment) (Outcome, error)) (stop func(), err error) {
	poller := worker.New(c.client, w.Queue, worker.Options{
		MaxConcurrentActivityExecutionSize: w.Slots,
		MaxHeartbeatThrottleInterval:       heartbeatEvery,
		// A busy machine must not pass for a deadlock.
		DeadlockDetectionTimeout: time.Minute,
	})
	var attempts sync.RWMutex
	poller.RegisterWorkflowWithOptions(campaign, workflow.RegisterOptions{Name: workflowName})
	poller.RegisterActivityWithOptions(func(ctx context.Context, work assignment) (Outcome, error) {
		attempts.RLock()
		defer attempts.RUnlock()
		return fixRepository(ctx, work)
	}, activity.RegisterOptions{Name: activityName})
	if err := poller.Start(); err != nil {
		return nil, c.unreachable(err)
	}
	return sync.OnceFunc(func() {
		poller.Stop()
		attempts.Lock() // Waits until each has cleaned up.
		defer attempts.Unlock()
	}), nil
}

// fixRepository is the activity. Each attempt starts afresh, in a clone of its own.
func (w *Worker) fixRepository(ctx context.Context, work assignment) (Outcome, error) {
	info := activity.GetInfo(ctx)
	host, _ := os.Hostname() // It only tells a person where to look.
	a := &attempt{Worker: w, assignment: work, campaign: info.WorkflowExecution.ID}
	a.dir = filepath.Join(campaignDir(w.App.Store, a.campaign), fmt.Sprintf("%s-%s-%d", info.ActivityID, folderName(work.Entry.URL), info.Attempt))
	a.earlier = Outcome{CostUSD: new(0.0)}
	if activity.HasHeartbeatDetails(ctx) {
		_ = activity.GetHeartbeatDetails(ctx, &a.earlier) // Details that cannot be read say that nothing was spent.
	}
	a.outcome = Outcome{Worker: host, CostUSD: a.earlier.CostUSD, BudgetUsed: a.earlier.BudgetUsed}

	beating, stopBeating := context.WithCancel(ctx)
	var heart sync.WaitGroup
	heart.Go(func() {
		for beating.Err() == nil {
			activity.RecordHeartbeat(ctx, a.sofar())
			select {
			case <-beating.Done():
			case <-time.After(heartbeatEvery):
			}
		}
	})
	err := a.run(ctx)
	stopBeating()
	heart.Wait()
	a.cleanUp(err)
	outcome := a.sofar()
	outcome.Phase = ""
	if err == nil {
		w.App.Observer.Logf(w.level, "worker", "%s: fixed %d of %d", work.Entry.URL, outcome.Counts.Fixed, outcome.Counts.Found)
		return outcome, nil
	}
	activity.RecordHeartbeat(ctx, outcome) // The next attempt reads the cost from it.
	if ctx.Err() != nil {
		return outcome, ctx.Err()
	}
	w.App.Observer.Logf(run.Warning, "worker", "%s: %v", work.Entry.URL, err)
	return outcome, temporal.NewApplicationErrorWithOptions(shareable(err), "repository", temporal.ApplicationErrorOptions{
		NonRetryable: failure.IsUsage(err), Details: []any{outcome},
	})
}

var unfitForFolder = regexp.MustCompile(`[^\pL\pN_-]+`)

func folderName(name string) string {
	base := strings.TrimSuffix(filepath.Base(strings.TrimRight(name, "/")), ".git")
	return unfitForFolder.ReplaceAllString(text.Clip(base, 60), "_")
}

func campaignDir(store run.Store, id string) string {
	return filepath.Join(store.Home, "fleet", folderName(id))
}

// A private error may quote source text, so only its summary leaves the worker.
type private struct {
	summary string
	error
}

func (p private) Unwrap() error { return p.error }

var loginInText = regexp.MustCompile(`://[^/\s]*@`)

func shareable(err error) string {
	if p, ok := errors.AsType[private](err); ok {
		return p.summary + "; the worker's log says more"
	}
	return text.Clip(loginInText.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "://"), 500)
}
