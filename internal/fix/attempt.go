package fix

import (
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/textdiff"
)

// maxFollowUps bounds how often the linters may mend what the patches made them say.
const maxFollowUps = 3

// An attempt is some patches made together, on trial.
type attempt struct {
	// patches are those of the claim, in its order.
	patches    []int
	claim      proof.Claim
	contents   git.Edits
	tree       git.Tree
	diff       *proof.Diff
	trial      proof.Trial
	followedUp bool
	grades     []proof.Grade
}

// attempt merges patches, repairs imports and formatting, and opens their trial.
func (j *judge) attempt(ctx context.Context, indexes []int) (*attempt, error) {
	a := &attempt{patches: slices.Clone(indexes), claim: proof.Claim{Base: j.base.Tree(), Policy: proof.Fix}}
	patches := make([]*patch, len(indexes))
	for n, i := range indexes {
		p := j.patches[i]
		claimed := proof.Patch{Findings: j.claimed(i), ByLinter: p.By == Linter, Safe: j.isSafe(p)}
		for _, e := range p.Edits {
			first, last := j.base.lines(e)
			claimed.Lines = append(claimed.Lines, textdiff.Stretch{Path: e.Path, First: first, Last: last})
		}
		patches[n], a.claim.Patches = p, append(a.claim.Patches, claimed)
	}
	a.claim.MayRetry = !j.approved && !slices.ContainsFunc(patches, func(p *patch) bool { return p.By != Model })
	merged, _ := compose(j.base, patches...) // Admitted patches fit.
	return a, j.open(ctx, a, merged)
}

// open puts an attempt on trial with these contents.
func (j *judge) open(ctx context.Context, a *attempt, contents git.Edits) (err error) {
	if a.contents, err = j.Adviser.Repair(ctx, j.base.Files, contents); err != nil {
		return err
	}
	if a.tree, err = j.Repo.Write(ctx, j.base.Tree(), a.contents); err != nil {
		return err
	}
	a.claim.Tree, a.diff = a.tree, proof.NewDiff(proof.Changes(j.base.Files, a.contents))
	a.trial, err = j.Prover.Begin(ctx, a.claim)
	return err
}

// isSafe reports whether a patch is a linter's own edit that the linter calls safe.
func (j *Job) isSafe(p *patch) bool {
	return p.By == Linter && !slices.ContainsFunc(p.Findings, func(id string) bool {
		f := j.current(id)
		return f != nil && (f.Fix == nil || f.Fix.Unsafe)
	})
}

// followUp adds the linters' own edits for findings that the patches caused, or that a linter clears in several steps.
func (j *judge) followUp(ctx context.Context, a *attempt) error {
	for range maxFollowUps {
		more, err := j.followingEdits(ctx, a)
		if err != nil || len(more) == 0 {
			return err
		}
		contents := maps.Clone(a.contents)
		maps.Copy(contents, more)
		a.followedUp = true
		if err := j.open(ctx, a, contents); err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) followingEdits(ctx context.Context, a *attempt) (git.Edits, error) {
	report, err := j.Prover.Check(ctx, a.tree)
	if err != nil || report.Undecided != "" || len(report.Broken) > 0 {
		return nil, err
	}
	matching := a.diff.Follow(j.tipFindings, report.Findings)
	wanted := matching.New
	isClaimed := map[string]bool{}
	for _, claimed := range a.claim.Patches {
		for _, f := range claimed.Findings {
			isClaimed[f.ID] = true
		}
	}
	for i, successor := range matching.Successor {
		// Where the line is as it was, the linter's edit would stand in for a patch that did nothing.
		if f := j.tipFindings[i]; successor >= 0 && isClaimed[f.ID] {
			if _, kept := a.diff.Forward(f.Path, f.Line); !kept {
				wanted = append(wanted, successor)
			}
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	patched, err := j.sources(ctx, a.tree)
	if err != nil {
		return nil, err
	}
	var patches []*patch
	admitted := taken{}
	untouched := func(path string) bool { return a.contents[path] == nil }
	for _, i := range wanted {
		if f := report.Findings[i]; j.mayTry(f.Fix) && !f.Exempt {
			p := &patch{Edits: f.Fix.Edits}
			if p.fits(patched) && !slices.ContainsFunc(p.paths(), untouched) && admitted.admit(p.Edits) {
				patches = append(patches, p)
			}
		}
	}
	more, _ := compose(patched, patches...)
	return more, nil
}

func (o *Options) mayTry(fix *finding.Fix) bool {
	return fix != nil && len(fix.Edits) > 0 && (!fix.Unsafe || o.UnsafeEdits)
}
