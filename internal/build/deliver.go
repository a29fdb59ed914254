package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

func (j *job) keep(ctx context.Context, name string, tree git.Tree) error {
	if j.run.Replaying() != nil {
		return nil
	}
	return j.Repo.Keep(ctx, j.run.ID, name, string(tree))
}

// deliver takes a step for each effect: the commit, the branch, the working tree. The commit is
// recorded before the branch points at it, so that a resumed run makes no second one.
func (j *job) deliver(ctx context.Context) (err error) {
	if last := j.lastRound(); j.Plan == "" || last.Proved != proof.Proved && !last.Waived || last.Verdict == nil || !last.Verdict.Pass {
		return errors.New("the build came to its end without an approved plan, proved code and a passing review, which is a bug in pawl")
	}
	isLive := j.run.Replaying() == nil
	switch {
	case j.Watched != nil:
		j.emit(run.PhaseEntered, "")
		j.Watched = nil
		if isLive {
			j.Commit, err = j.commit(ctx)
		}
	case j.Branch == "":
		j.Branch = cmp.Or(j.settings.Branch, "pawl/build-"+j.run.ID)
		if isLive {
			err = j.Repo.SetBranch(ctx, j.Branch, j.Commit, "")
		}
	default:
		j.Ended = run.Done
		if isLive && j.settings.Apply {
			err = j.apply(ctx)
		}
	}
	return err
}

func (j *job) apply(ctx context.Context) error {
	if err := j.provide(ctx, j.resolved()); err != nil {
		return err
	}
	err := j.Repo.Apply(ctx, git.Delivery{
		From: j.settings.Snapshot, Before: j.settings.Snapshot.Tree, After: j.code(), Prove: j.Breakage,
		Writing: func() error { return j.run.WritingFiles(true) },
	})
	if err != nil {
		return fmt.Errorf("the code is on the branch %s, but not in your files: %w", j.Branch, err)
	}
	return j.run.WritingFiles(false)
}

func (j *job) commit(ctx context.Context) (string, error) {
	parent, err := j.Repo.CommitSnapshot(ctx, j.settings.Snapshot)
	if err != nil {
		return "", err
	}
	judged, err := judgementOf(j.run.History, j.Iteration, j.code())
	if err != nil {
		return "", err
	}
	commit, err := j.Repo.Commit(ctx, j.code(), parent, j.commitMessage(judged))
	if err != nil {
		return "", err
	}
	return commit, j.Repo.Keep(ctx, j.run.ID, "commit", commit)
}

func (j *job) commitMessage(judged *judgement) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\nBuilt with the %s profile in %s.\n", j.settings.Brief.Title, j.settings.Brief.Profile, text.Count(j.Iteration, "iteration"))
	fmt.Fprintf(&out, "Proof: %s, with the evidence %s.\n", judged.Verdict, judged.Evidence)
	if judged.Bite != nil && len(judged.Bite.Biting) > 0 {
		fmt.Fprintf(&out, "Shown by: %s.\n", text.Line(someOf(judged.Bite.Biting)))
	}
	if j.lastRound().Waived {
		out.WriteString("A person accepted what the proof wanted reviewed.\n")
	}
	fmt.Fprintf(&out, "Review: PASS, with %s.\n\n", text.Count(j.lastRound().Verdict.IssuesTotal, "issue"))
	if j.settings.TaskID != "" {
		fmt.Fprintf(&out, "Refs: %s\n", text.Line(j.settings.TaskID))
	}
	fmt.Fprintf(&out, "%s: %s\n%s: %s\n", git.RunTrailer, j.run.ID, git.TreeTrailer, j.code())
	return out.String()
}
