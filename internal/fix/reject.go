package fix

import (
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// reject turns findings down, so that later runs leave them alone. A fix that is on the branch is
// taken back by a further commit.
func (j *Job) reject(ctx context.Context, answer Answer) (declined []string, err error) {
	l := j.ledger
	var undo []int
	for _, id := range answer.Findings {
		if e := l.entry(id); e.fixed() && !slices.Contains(undo, e.Landing) {
			undo = append(undo, e.Landing)
		}
	}
	if len(undo) > 0 {
		j.enter("proof", "Proving the branch without "+text.Count(len(undo), "fix"), 0)
		if err := j.standOnBranch(ctx); err != nil {
			return nil, err
		}
	}
	for _, number := range undo {
		why, err := j.takeBack(ctx, number)
		if err != nil {
			return nil, err
		}
		if why != "" {
			declined = append(declined, fmt.Sprintf("the fix of %s stays on the branch: %s", l.entry(l.Landings[number-1].Findings[0]).Selector(), why))
		}
	}
	rejected := slices.DeleteFunc(slices.Clone(answer.Findings), func(id string) bool { return l.entry(id).fixed() })
	for _, c := range l.casesOf(rejected) {
		l.turnDown(c, rejected, answer.Feedback)
	}
	return declined, j.Rejections.record(rejected, j.Run.ID)
}

// turnDown marks a case as rejected. Findings of it that were not named stay open, as a case of their own.
func (l *ledger) turnDown(c *openCase, named []string, feedback string) {
	rest := *c
	rest.Findings = slices.DeleteFunc(slices.Clone(c.Findings), func(id string) bool { return slices.Contains(named, id) })
	if len(rest.Findings) > 0 {
		c.Findings = slices.DeleteFunc(slices.Clone(c.Findings), func(id string) bool { return !slices.Contains(named, id) })
		if rest.Cause == ForReview {
			// Its patch would land the rejected fix too.
			rest.Cause, rest.Obligation, rest.Reason = Refused, "", "a person rejected another part of the same patch"
		}
		l.Cases = append(l.Cases, &rest)
	}
	c.Rejected, c.Feedback = true, feedback
}

// takeBack commits the reverse of a landing, if the branch is still proved without it, or says why not.
func (j *Job) takeBack(ctx context.Context, number int) (why string, err error) {
	l, repo := j.ledger, j.Repo
	landed := l.Landings[number-1]
	base, err := j.sources(ctx, landed.Base)
	if err != nil {
		return "", err
	}
	tip, err := j.sources(ctx, l.Tip)
	if err != nil {
		return "", err
	}
	made, _ := compose(base, &landed.patch) // It fitted when it was proved.
	if made, err = j.Adviser.Repair(ctx, base.Files, made); err != nil {
		return "", err
	}
	contents, fits := carry(made, contentsIn(base, made), tip)
	if !fits {
		return "other fixes have changed the same lines", nil
	}
	if contents, err = j.Adviser.Repair(ctx, tip.Files, contents); err != nil {
		return "", err
	}
	for path, content := range contents {
		if len(content) == 0 && base.file(path).content == nil {
			contents[path] = nil
		}
	}
	tree, err := repo.Write(ctx, l.Tip, contents)
	if err != nil {
		return "", err
	}
	faults, err := j.stillHolds(ctx, j.Snapshot.Tree, tree)
	if err != nil {
		return "", err
	}
	if l.Effort = l.Effort.Plus(j.Prover.TakeEffort()); len(faults) > 0 {
		return "without it, " + faults.Reason(), nil
	}
	commit := Commit{Rule: landed.Rule, By: landed.By, Subject: fmt.Sprintf("lint(%s): take back a rejected fix in %s", text.Line(landed.Rule), text.Line(landed.Place.Path))}
	if commit.ID, err = repo.Commit(ctx, tree, l.Commit, commit.Subject+"\n\n"+j.trailers(tree)); err != nil {
		return "", err
	}
	l.Commit, l.Commits = commit.ID, append(l.Commits, commit)
	return "", j.reopen(ctx, number, tree)
}

// reopen moves the tip to a tree without a landing, and escalates each finding that came back.
func (j *Job) reopen(ctx context.Context, number int, tree git.Tree) error {
	l := j.ledger
	report, err := j.Prover.Check(ctx, tree)
	if err != nil {
		return err
	}
	if err := j.moveTip(ctx, tree, report.Findings); err != nil {
		return err
	}
	if err := j.followFromBase(ctx, tree, report.Findings); err != nil {
		return err
	}
	landed := l.Landings[number-1]
	c := &openCase{Cause: Refused, Rule: landed.Rule, Case: Case{By: landed.By, Reason: "a person took its fix off the branch", Patch: landed.Diff, Rejected: true}}
	for _, e := range l.Entries {
		if e.fixed() && j.current(e.ID) != nil {
			e.Landing, e.Approved, c.Findings = 0, false, append(c.Findings, e.ID)
		}
	}
	for _, earlier := range l.Cases {
		earlier.Findings = slices.DeleteFunc(earlier.Findings, func(id string) bool { return slices.Contains(c.Findings, id) })
	}
	l.escalate(c)
	return j.keep(ctx, l.Commit)
}
