package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// Where some fixes cannot be taken back, these bound the search for the ones that can.
const (
	maxMerges = 256
	maxProofs = 16
)

// reject turns findings down, so that later runs leave them alone. The fixes that are on the branch are
// taken back together, by one further commit.
func (j *Job) reject(ctx context.Context, answer Answer) (declined []string, err error) {
	l := j.ledger
	var undo []*landing
	for _, id := range answer.Findings {
		if e := l.entry(id); e.fixed() {
			undo = append(undo, l.Landings[e.Landing-1])
		}
	}
	if undo = once(undo); len(undo) > 0 {
		j.enter("proof", "Proving the branch without "+text.Count(len(undo), "fix"), 0)
		if err := j.standOnBranch(ctx); err != nil {
			return nil, err
		}
		if declined, err = j.takeBack(ctx, undo); err != nil {
			return nil, err
		}
	}
	rejected := slices.DeleteFunc(slices.Clone(answer.Findings), func(id string) bool { return l.entry(id).fixed() })
	named := setOf(rejected)
	for _, c := range l.casesOf(rejected) {
		l.turnDown(c, named, answer.Feedback)
	}
	return declined, j.Rejections.record(rejected, j.Run.ID)
}

// turnDown marks a case as rejected. Findings of it that were not named stay open, as a case of their own.
func (l *ledger) turnDown(c *openCase, named map[string]bool, feedback string) {
	rest := *c
	rest.Findings = slices.DeleteFunc(slices.Clone(c.Findings), func(id string) bool { return named[id] })
	if len(rest.Findings) > 0 {
		c.Findings = slices.DeleteFunc(slices.Clone(c.Findings), func(id string) bool { return !named[id] })
		if rest.Cause == ForReview {
			// Its patch would land the rejected fix too.
			rest.Cause, rest.Obligation, rest.Reason = Refused, "", "a person rejected another part of the same patch"
		}
		l.Cases = append(l.Cases, &rest)
	}
	c.Rejected, c.Feedback = true, feedback
}

// takeBack commits the reverse of those landings without which the branch is still proved, and says why
// any other stays.
func (j *Job) takeBack(ctx context.Context, undo []*landing) (declined []string, err error) {
	l := j.ledger
	undo, tangled, err := sift(undo, maxMerges, func(some []*landing) (string, error) {
		_, why, err := j.without(ctx, some)
		return why, err
	})
	if err != nil {
		return nil, err
	}
	again, err := j.retrial(ctx)
	if err != nil {
		return nil, err
	}
	tree := l.Tip
	undo, needed, err := sift(undo, maxProofs, func(some []*landing) (string, error) {
		contents, why, err := j.without(ctx, some)
		if err != nil || why != "" {
			return why, err
		}
		tried, err := j.Repo.Write(ctx, l.Tip, contents)
		if err != nil {
			return "", err
		}
		if why, err = again.object(ctx, tried); err != nil || why != "" {
			return "without it, " + why, err
		}
		tree = tried
		return "", nil
	})
	if l.Effort = l.Effort.Plus(j.Prover.TakeEffort()); err != nil {
		return nil, err
	}
	for _, stays := range append(tangled, needed...) {
		what := "the fix of " + l.entry(stays.items[0].Findings[0]).Selector()
		if len(stays.items) > 1 {
			what += fmt.Sprintf(", with %d more,", len(stays.items)-1)
		}
		declined = append(declined, what+" stays on the branch: "+stays.why)
	}
	if len(undo) == 0 {
		return declined, nil
	}
	if err := j.commitReverse(ctx, undo, tree); err != nil {
		return nil, err
	}
	return declined, j.reopen(ctx, undo, tree)
}

// without returns the files of the tip that some landings edited, as they would be without those, or says why it cannot.
func (j *Job) without(ctx context.Context, undo []*landing) (contents git.Edits, why string, err error) {
	tip, err := j.sources(ctx, j.ledger.Tip)
	if err != nil {
		return nil, "", err
	}
	contents, gone := git.Edits{}, setOf(undo)
	for _, s := range slices.Backward(j.ledger.steps()) {
		paths := s.only(gone, true).paths()
		if len(paths) == 0 {
			continue
		}
		with, err := j.made(ctx, s, s.landings, paths)
		if err != nil {
			return nil, "", err
		}
		less, err := j.made(ctx, s, s.only(gone, false).landings, paths)
		if err != nil {
			return nil, "", err
		}
		if path, fits := carryOnto(contents, tip, with, less); !fits {
			return nil, "other fixes have changed the same lines of " + text.Line(path), nil
		}
	}
	contents, err = j.repaired(ctx, tip, contents)
	return contents, "", err
}

func (j *Job) commitReverse(ctx context.Context, undo []*landing, tree git.Tree) (err error) {
	l := j.ledger
	var rules []string
	for _, landed := range undo {
		rules = append(rules, text.Line(landed.Rule))
	}
	what := text.Count(len(undo), "rejected fix")
	if len(undo) == 1 {
		what = "a rejected fix in " + text.Line(undo[0].Place.Path)
	}
	commit := Commit{Rule: distinct(rules), By: undo[0].By}
	commit.Subject = fmt.Sprintf("lint(%s): take back %s", commit.Rule, what)
	if commit.ID, err = j.Repo.Commit(ctx, tree, l.Commit, commit.Subject+"\n\n"+j.trailers(tree)); err != nil {
		return err
	}
	l.Commit, l.Commits = commit.ID, append(l.Commits, commit)
	return j.keep(ctx, l.Commit)
}

// reopen moves the tip to a tree without some landings, and escalates each finding that came back.
func (j *Job) reopen(ctx context.Context, undone []*landing, tree git.Tree) error {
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
	cases := map[*landing]*openCase{}
	for _, landed := range undone {
		landed.TakenBack = true
		cases[landed] = &openCase{Cause: Refused, Rule: landed.Rule, Case: Case{
			By: landed.By, Reason: "a person took its fix off the branch", Patch: landed.Diff, Shape: landed.Shape.ID, Rejected: true,
		}}
	}
	back := map[string]bool{}
	for _, e := range l.Entries {
		if e.fixed() && j.current(e.ID) != nil {
			// A finding may come back with a fix that it was not credited to.
			c := cmp.Or(cases[l.Landings[e.Landing-1]], cases[undone[0]])
			e.Landing, e.Approved, c.Findings, back[e.ID] = 0, false, append(c.Findings, e.ID), true
		}
	}
	for _, earlier := range l.Cases {
		earlier.Findings = slices.DeleteFunc(earlier.Findings, func(id string) bool { return back[id] })
	}
	for _, landed := range undone {
		l.escalate(cases[landed])
	}
	return nil
}
