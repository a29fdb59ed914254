package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
)

func (j *Job) branch() string { return cmp.Or(j.Branch, "pawl/fix-"+j.Run.ID) }

// publish makes the ledger's commits real: on the branch and, if asked, in the user's files.
// Each is done once, and is safe to repeat after a crash.
func (j *Job) publish(ctx context.Context) error {
	if err := j.moveBranch(ctx); err != nil {
		return err
	}
	if err := j.publishParts(ctx); err != nil {
		return err
	}
	l := j.ledger
	if notice := j.Snapshot.UncommittedNotice(); notice != "" && l.Commit != "" {
		l.warn(notice)
	}
	if !j.Apply || l.Commit == "" || j.Run.Has(kindApplied, l.Commit) {
		return nil
	}
	delivery, err := j.delivery(ctx)
	if err != nil {
		return err
	}
	delivery.Writing = func() error { return j.Run.WritingFiles(true) }
	if err = j.Repo.Apply(ctx, delivery); err == nil {
		if err := j.Run.WritingFiles(false); err != nil {
			return err
		}
		return j.Run.Append(kindApplied, l.Commit, true)
	}
	err = fmt.Errorf("the fixes are on the branch %s, but not in your files: %w", j.branch(), err)
	if _, conflict := errors.AsType[*failure.Error](err); !conflict {
		return err
	}
	// Only the user can settle a conflict, and the run must not wait for that.
	j.declined = append(j.declined, err)
	return j.Run.Append(kindApplied, l.Commit, false)
}

// proveMerged asks the checks and tests about the fixes, on the user's files as they are now.
func (j *Job) proveMerged(ctx context.Context, base, tree git.Tree) (objection string, err error) {
	j.enter("proof", "Proving the fixes on your files as they are now", 0)
	objection, err = j.Prover.Breakage(ctx, proof.Claim{Base: base, Tree: tree, Policy: proof.Fix})
	j.ledger.Effort = j.ledger.Effort.Plus(j.Prover.TakeEffort())
	return objection, err
}

// applied reports whether every commit so far has reached the user's files.
func (j *Job) applied() bool {
	outcomes, _ := run.All[bool](j.Run.History, kindApplied) // Each was read or written a moment ago.
	return j.Run.Has(kindApplied, j.ledger.Commit) && !slices.Contains(outcomes, false)
}

// moveBranch moves the branch only from where this run put it, or from what it has built on.
func (j *Job) moveBranch(ctx context.Context) error {
	l := j.ledger
	if l.Commit == "" || j.Run.Has(kindPublished, l.Commit) {
		return nil
	}
	own, err := run.All[string](j.Run.History, kindPublishing)
	if err != nil {
		return err
	}
	tip, err := j.Repo.Branch(ctx, j.branch())
	if err != nil {
		return err
	}
	if tip != "" && tip != l.Onto && !slices.Contains(own, tip) {
		return failure.Usage("the branch %s has commits that this run did not make", j.branch()).
			Try("rename it with git branch -m, then run pawl resume %s; the fixes are kept as commit %.12s", j.Run.ID, l.Commit)
	}
	if err := j.Run.Append(kindPublishing, "", l.Commit); err != nil {
		return err
	}
	if err := j.Repo.SetBranch(ctx, j.branch(), l.Commit, tip); err != nil {
		return err
	}
	return j.Run.Append(kindPublished, l.Commit, true)
}

// await leaves the run waiting for a person to carry a prompt to a model.
func (j *Job) await(pending *agent.PendingError) error {
	if err := j.Run.Append(kindPending, "", pending.ResponseFile); err != nil {
		return err
	}
	j.Observer.Emit(run.Event{Type: run.ApprovalRequired, Run: j.Run.ID, Phase: "model", Path: pending.PromptFile})
	return j.Run.SetStatus(run.Waiting, fmt.Sprintf("%v; then pawl resume %s", pending, j.Run.ID), nil)
}

// next returns the command that a person most likely wants now.
func (j *Job) next() string {
	switch {
	case slices.ContainsFunc(j.ledger.Cases, func(c *openCase) bool { return len(j.ledger.undecidedIn(c)) > 0 }),
		slices.ContainsFunc(j.ledger.landed(), Landed.NeedsReading):
		return "pawl review " + j.Run.ID
	case j.ledger.Commit == "":
		return ""
	case j.applied():
		return "git diff"
	}
	return fmt.Sprintf("git log -p %.12s..%s", j.ledger.BaseCommit, j.branch())
}
