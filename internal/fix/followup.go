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

// This file lets the linters go on editing an attempt, so that the tests and the evidence are needed only once.

// maxFollowUps bounds how often the linters may mend what the patches made them say.
const maxFollowUps = 3

// A layer is the patches that an attempt makes once those that they overlap are in place.
type layer struct {
	base git.Tree
	// edits are the linters' own for that tree, by patch.
	edits map[int][]textdiff.Edit
}

// A sighting is what the checks say of an attempt, matched with what they said of its base.
type sighting struct {
	findings []finding.Finding
	proof.Matching
	files *sources
}

// followUp adds the linters' edits for what the patches caused, and then for the patches that wait, until there are none.
func (j *judge) followUp(ctx context.Context, a *attempt) error {
	for mended := 0; len(a.layers) < maxRounds; {
		seen, err := j.sight(ctx, a)
		if seen == nil {
			return err
		}
		var patches []*patch
		if mended++; mended <= maxFollowUps {
			patches = j.mends(a, seen)
		}
		// While the proof is going to object, more patches would only cost more checks.
		if len(patches) == 0 && !slices.ContainsFunc(seen.New, func(i int) bool { return !seen.findings[i].Exempt }) {
			patches, mended = j.addLayer(a, seen), 0
		}
		if len(patches) == 0 {
			return nil
		}
		more, _ := compose(seen.files, patches...) // Admitted patches fit.
		contents := maps.Clone(a.contents)
		maps.Copy(contents, more)
		a.followedUp = true
		if err := j.open(ctx, a, contents); err != nil {
			return err
		}
	}
	return nil
}

// sight returns nil if the checks give no whole answer.
func (j *judge) sight(ctx context.Context, a *attempt) (*sighting, error) {
	report, err := j.Prover.Check(ctx, a.tree)
	if err != nil || report.Undecided != "" || len(report.Broken) > 0 {
		return nil, err
	}
	files, err := j.sources(ctx, a.tree)
	if err != nil {
		return nil, err
	}
	return &sighting{report.Findings, a.diff.Follow(j.tipFindings, report.Findings), files}, nil
}

// mends returns the edits for findings that the patches caused, or that a linter clears in several steps.
func (j *judge) mends(a *attempt, seen *sighting) (patches []*patch) {
	wanted := slices.Clone(seen.New)
	isClaimed := map[string]bool{}
	for _, claimed := range a.claim.Patches {
		for _, f := range claimed.Findings {
			isClaimed[f.ID] = true
		}
	}
	for i, successor := range seen.Successor {
		// Where the line is as it was, the linter's edit would stand in for a patch that did nothing.
		if f := j.tipFindings[i]; successor >= 0 && isClaimed[f.ID] {
			if _, kept := a.diff.Forward(f.Path, f.Line); !kept {
				wanted = append(wanted, successor)
			}
		}
	}
	admitted, unsafe := taken{}, map[string]bool{}
	untouched := func(path string) bool { return a.contents[path] == nil }
	for _, i := range wanted {
		if f := seen.findings[i]; j.mayTry(f.Fix) && !f.Exempt {
			p := &patch{Edits: f.Fix.Edits}
			if p.fits(seen.files) && !slices.ContainsFunc(p.paths(), untouched) && admitted.admit(p.Edits) {
				patches, unsafe[f.Path] = append(patches, p), unsafe[f.Path] || f.Fix.Unsafe
			}
		}
	}
	// Any patch in its file may come to answer for an unsafe mend.
	for n, claimed := range a.claim.Patches {
		a.claim.Patches[n].Safe = claimed.Safe && !slices.ContainsFunc(claimed.Lines, func(s textdiff.Stretch) bool { return unsafe[s.Path] })
	}
	return patches
}

// addLayer claims the waiting patches whose findings now have edits that do not overlap, and returns those edits.
func (j *judge) addLayer(a *attempt, seen *sighting) (patches []*patch) {
	next, admitted := layer{base: a.tree, edits: map[int][]textdiff.Edit{}}, taken{}
	a.waiting = slices.DeleteFunc(a.waiting, func(i int) bool {
		fix := j.presentFix(j.patches[i], seen)
		if fix == nil {
			return true
		}
		p := &patch{Edits: fix.Edits}
		if !p.fits(seen.files) || !admitted.admit(p.Edits) {
			return false
		}
		j.claim(a, i)
		patches, next.edits[i] = append(patches, p), p.Edits
		return true
	})
	if len(patches) > 0 {
		a.layers = append(a.layers, next)
	}
	return patches
}

// presentFix returns the linter's edit for what is left of a patch's findings, unless it is less safe than the patch.
func (j *judge) presentFix(p *patch, seen *sighting) *finding.Fix {
	for _, id := range p.Findings {
		if at, there := j.atTip[id]; there && seen.Successor[at] >= 0 {
			if f := seen.findings[seen.Successor[at]]; j.mayTry(f.Fix) && !f.Exempt && (!f.Fix.Unsafe || !j.isSafe(p)) {
				return f.Fix
			}
		}
	}
	return nil
}

func (o *Options) mayTry(fix *finding.Fix) bool {
	return fix != nil && len(fix.Edits) > 0 && (!fix.Unsafe || o.UnsafeEdits)
}
