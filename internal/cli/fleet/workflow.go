package fleet

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	// legLength repositories make about 3,000 events, where Temporal warns at 10,240.
	legLength = 500
	// leastShare, in US dollars, pays for no request.
	leastShare = 1e-6

	heartbeatEvery   = 2 * time.Second
	heartbeatTimeout = 30 * time.Second
	attemptTimeout   = 24 * time.Hour
	maxAttempts      = 5
)

// campaign is the workflow. A change to the commands that it issues strands running campaigns unless
// it is guarded by workflow.GetVersion; a test replays a stored history to notice that.
func campaign(ctx workflow.Context, l leg) error {
	entries, err := l.entries()
	if err != nil {
		return temporal.NewNonRetryableApplicationError("the list cannot be read", "list", err)
	}
	end := min(l.Next+legLength, len(entries))
	finished := workflow.NewSelector(ctx)
	running, reserved := 0, 0.0
	for ; l.Next < end && ctx.Err() == nil; l.Next++ {
		if running == l.Plan.Parallel {
			if finished.Select(ctx); ctx.Err() != nil {
				break
			}
		}
		work := assignment{Entry: entries[l.Next], Plan: l.Plan}
		share := 0.0
		if budget := l.Plan.Fix.Budget; budget > 0 {
			share = max(budget-l.SpentUSD-reserved, 0) / float64(min(l.Plan.Parallel-running, len(entries)-l.Next))
			work.Plan.Fix.Budget, work.Broke = share, share < leastShare
		}
		running, reserved = running+1, reserved+share
		finished.AddFuture(workflow.ExecuteActivity(activityOptions(ctx, l.Next), activityName, work), func(done workflow.Future) {
			running, reserved, l.SpentUSD = running-1, reserved-share, l.SpentUSD+spent(ctx, done, share)
		})
	}
	for running > 0 {
		finished.Select(ctx)
	}
	if ctx.Err() != nil || l.Next == len(entries) {
		return ctx.Err()
	}
	return workflow.NewContinueAsNewError(ctx, workflowName, l)
}

func activityOptions(ctx workflow.Context, index int) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ActivityID:          strconv.Itoa(index),
		StartToCloseTimeout: attemptTimeout,
		HeartbeatTimeout:    heartbeatTimeout,
		WaitForCancellation: true,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 3, MaximumAttempts: maxAttempts},
	})
}

// spent returns what a repository cost. One that cannot say is charged its whole share.
func spent(ctx workflow.Context, done workflow.Future, share float64) float64 {
	var outcome Outcome
	if failed, ok := errors.AsType[*temporal.ApplicationError](done.Get(ctx, &outcome)); ok {
		_ = failed.Details(&outcome) // Without details the cost stays unknown.
	}
	if outcome.CostUSD == nil {
		return cmp.Or(outcome.BudgetUsed, share)
	}
	return max(*outcome.CostUSD, outcome.BudgetUsed)
}
