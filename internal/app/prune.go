package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/run"
)

// PruneOptions say what counts as old.
type PruneOptions struct {
	OlderThan time.Duration
	// Unfinished adds the runs that could still be resumed or answered.
	Unfinished bool
	DryRun     bool
}

// Pruned is what Prune removed, or would remove.
type Pruned struct {
	DryRun bool     `json:"dry_run"`
	Runs   []string `json:"removed"`
	Kept   int      `json:"kept"`
	// FreedBytes counts checkouts and caches.
	FreedBytes int64    `json:"freed_bytes"`
	Warnings   []string `json:"warnings"`
}

// Prune removes old runs with their refs, and the checkouts and caches of projects that are not in use.
// It never removes a live or damaged run, a branch, or what people have rejected.
func (a *App) Prune(ctx context.Context, options PruneOptions) (*Pruned, error) {
	store := a.Store
	store.Release = func(state run.State) error { return forgetRefs(context.WithoutCancel(ctx), state) }
	if !options.DryRun {
		a.followMove(ctx)
	}
	states, err := store.List()
	if err != nil {
		return nil, err
	}
	pruned := &Pruned{DryRun: options.DryRun, Runs: []string{}, Kept: len(states), Warnings: []string{}}
	for _, state := range states {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case state.Status == run.Damaged:
			pruned.Warnings = append(pruned.Warnings, state.LastError)
			continue
		case state.Status == run.Running, time.Since(state.Updated) < options.OlderThan, !options.Unfinished && a.unfinished(state):
			continue
		case !options.DryRun:
			if err := store.Remove(state.ID); errors.Is(err, run.ErrBusy) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		pruned.Runs, pruned.Kept = append(pruned.Runs, state.ID), pruned.Kept-1
	}
	if !options.DryRun {
		if err := store.Sweep(); err != nil {
			return nil, err
		}
	}
	return pruned, a.pruneCheckouts(ctx, pruned)
}

// unfinished reports whether a run can be resumed, or holds a patch that waits for review.
func (a *App) unfinished(state run.State) bool {
	if state.Status != run.Done || state.Job != "fix" {
		return !state.Status.Ended()
	}
	view, err := a.Status(state.ID)
	return err != nil || slices.ContainsFunc(view.(*fix.Result).Escalations, func(e fix.Escalation) bool {
		return e.Cause.Approvable() && slices.ContainsFunc(e.Cases, func(c fix.Case) bool { return !c.Rejected })
	})
}

func forgetRefs(ctx context.Context, state run.State) error {
	if state.Project == "" {
		return nil
	}
	if repo, err := git.Open(ctx, state.Project); err == nil { // A repository that is gone has no refs.
		defer repo.Close()
		return repo.Forget(ctx, state.ID)
	}
	return nil
}

func (a *App) pruneCheckouts(ctx context.Context, pruned *Pruned) error {
	parent := a.Store.ProjectDir("")
	projects, _ := os.ReadDir(parent) // There may be none yet.
	for _, project := range projects {
		if err := ctx.Err(); err != nil {
			return err
		}
		dir := filepath.Join(parent, project.Name())
		if pruned.DryRun {
			pruned.FreedBytes += checkout.DiskUse(dir)
			continue
		}
		git.ExpireStore(filepath.Join(dir, runObjects))
		git.ExpireStore(filepath.Join(dir, judgedObjects))
		freed, _, err := checkout.Prune(dir)
		if err != nil {
			return err
		}
		pruned.FreedBytes += freed
	}
	return nil
}
