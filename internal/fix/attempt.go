package fix

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/textdiff"
)

// An attempt is some patches made together, on trial.
type attempt struct {
	// patches are those of the claim, in its order, and waiting those that a later layer may make.
	patches, waiting []int
	layers           []layer
	claim            proof.Claim
	contents         git.Edits
	tree             git.Tree
	diff             *proof.Diff
	trial            proof.Trial
	followedUp       bool
	grades           []proof.Grade
	// unsafelyMended are the files in which any patch may come to answer for an unsafe mend.
	unsafelyMended map[string]bool
}

// attempt merges patches, repairs imports and formatting, and opens their trial. Those that overlap others wait.
func (j *judge) attempt(ctx context.Context, indexes []int) (*attempt, error) {
	a := &attempt{claim: proof.Claim{Base: j.base.Tree(), Policy: proof.Fix}, unsafelyMended: map[string]bool{}}
	var patches []*patch
	allWait := !slices.ContainsFunc(indexes, func(i int) bool { return !j.overlapping[i] })
	for n, i := range indexes {
		if j.overlapping[i] && (n > 0 || !allWait) {
			a.waiting = append(a.waiting, i)
			continue
		}
		j.claim(a, i)
		patches = append(patches, j.patches[i])
	}
	slices.Sort(a.waiting)
	a.claim.MayRetry = !j.approved && !slices.ContainsFunc(patches, func(p *patch) bool { return p.By != Model })
	merged, _ := compose(j.base, patches...) // Admitted patches fit.
	return a, j.open(ctx, a, merged)
}

func (j *judge) claim(a *attempt, i int) {
	p := j.patches[i]
	claimed := proof.Patch{Findings: j.claimed(i), ByLinter: p.By == Linter, Safe: j.isSafe(p)}
	for _, e := range p.Edits {
		first, last := j.base.lines(e)
		claimed.Lines = append(claimed.Lines, textdiff.Stretch{Path: e.Path, First: first, Last: last})
	}
	a.patches, a.claim.Patches = append(a.patches, i), append(a.claim.Patches, claimed)
}

// open puts an attempt on trial with these contents.
func (j *judge) open(ctx context.Context, a *attempt, contents git.Edits) (err error) {
	if a.contents, err = j.Adviser.Repair(ctx, j.base.Files, contents); err != nil {
		return err
	}
	if a.tree, err = j.Repo.Write(ctx, j.base.Tree(), a.contents); err != nil {
		return err
	}
	for n, claimed := range a.claim.Patches {
		isTainted := func(s textdiff.Stretch) bool { return a.unsafelyMended[s.Path] }
		a.claim.Patches[n].Safe = claimed.Safe && !slices.ContainsFunc(claimed.Lines, isTainted)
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
