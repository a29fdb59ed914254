package fix

import (
	"bytes"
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

// followUp adds the linters' edits for what the patches caused, and for the patches that wait, until there are none.
func (j *judge) followUp(ctx context.Context, a *attempt) error {
	for mended := 0; len(a.layers) < maxRounds; {
		seen, err := j.sight(ctx, a)
		if seen == nil {
			return err
		}
		before, mends := a.tree, taken{}
		if mended++; mended <= maxFollowUps {
			mends = j.mends(a, seen)
		}
		if err := j.amend(ctx, a, seen.files, mends); err != nil {
			return err
		}
		// While the proof is going to object, more patches would only cost more checks.
		lasting := func(i int) bool {
			return !seen.findings[i].Exempt && (len(mends) == 0 || !j.mayTry(seen.findings[i].Fix))
		}
		if !slices.ContainsFunc(seen.New, lasting) {
			layers := len(a.layers)
			if err := j.addLayer(ctx, a, seen, mends); err != nil {
				return err
			}
			if len(a.layers) > layers {
				mended = 0
			}
		}
		if a.tree == before {
			return nil
		}
	}
	return nil
}

// amend makes more edits to the files of an attempt.
func (j *judge) amend(ctx context.Context, a *attempt, files *sources, edits taken) error {
	if len(edits) == 0 {
		return nil
	}
	contents := maps.Clone(a.contents)
	for path := range edits {
		contents[path] = edits.madeIn(files, path)
	}
	a.followedUp = true
	return j.open(ctx, a, contents)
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
func (j *judge) mends(a *attempt, seen *sighting) taken {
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
	admitted := taken{}
	untouched := func(path string) bool { return a.contents[path] == nil }
	for _, i := range wanted {
		if f := seen.findings[i]; j.mayTry(f.Fix) && !f.Exempt {
			p := &patch{Edits: f.Fix.Edits}
			if p.fits(seen.files) && !slices.ContainsFunc(p.paths(), untouched) && admitted.admit(p.Edits) && f.Fix.Unsafe {
				for _, path := range p.paths() {
					a.unsafelyMended[path] = true
				}
			}
		}
	}
	return admitted
}

// addLayer makes the waiting patches whose findings now have edits that overlap neither each other nor the mends
// that were made since the sighting. Mends and layer then share one run of the checks.
func (j *judge) addLayer(ctx context.Context, a *attempt, seen *sighting, mends taken) error {
	if len(a.waiting) == 0 {
		return nil
	}
	files, err := j.sources(ctx, a.tree)
	if err != nil {
		return err
	}
	// Where a formatter has been at a mended file, the linter's offsets no longer hold.
	reformatted := map[string]bool{}
	for path := range a.contents {
		reformatted[path] = !bytes.Equal(mends.madeIn(seen.files, path), files.file(path).content)
	}
	next, admitted := layer{base: a.tree, edits: map[int][]textdiff.Edit{}}, taken{}
	a.waiting = slices.DeleteFunc(a.waiting, func(i int) bool {
		fix := j.presentFix(j.patches[i], seen)
		if fix == nil {
			// A mend may yet give it one.
			return len(mends) == 0
		}
		edits, apart := mends.after(fix.Edits)
		p := &patch{Edits: edits}
		if !apart || slices.ContainsFunc(p.paths(), func(path string) bool { return reformatted[path] }) || !p.fits(files) || !admitted.admit(edits) {
			return false
		}
		j.claim(a, i)
		next.edits[i] = edits
		return true
	})
	if len(admitted) > 0 {
		a.layers = append(a.layers, next)
	}
	return j.amend(ctx, a, files, admitted)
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
