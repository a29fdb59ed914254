package fix

import (
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
)

// Besides the proof's own stages, an attempt may stop after reading the patch, or go through all.
const (
	reading    proof.Stage = "reading"
	wholeProof proof.Stage = ""
)

// maxFollowUps bounds how often the linters may mend what the patches made them say.
const maxFollowUps = 3

// An attempt is the proof of some patches together.
type attempt struct {
	proof *proof.Proof
	// stage is the last that it reached.
	stage    proof.Stage
	contents git.Edits
	diff     *proof.Diff
	// tree is unset if reading was enough to object.
	tree       git.Tree
	followedUp bool
}

// attempt proves some patches together, whole or in one stage.
func (s *search) attempt(ctx context.Context, indexes []int, only proof.Stage, followUp bool) (*attempt, error) {
	if len(indexes) == 0 {
		return &attempt{proof: &proof.Proof{Verdict: proof.Proved}}, nil
	}
	claim := proof.Claim{Base: s.base.Tree(), Policy: proof.Fix, ByLinter: true, WaiveReview: s.waived, Search: true, Only: only}
	for _, i := range indexes {
		claim.Findings = append(claim.Findings, s.claimed(i)...)
		claim.ByLinter = claim.ByLinter && s.patches[i].By == Linter
	}
	a := &attempt{stage: reading}
	var err error
	if a.contents, err = s.contents(ctx, indexes); err != nil {
		return nil, err
	}
	if only == wholeProof || only == reading {
		a.proof = s.Prover.Read(s.base.Files, a.contents, claim, s.tipFindings)
		if only == reading || a.proof.Verdict != proof.Proved {
			a.diff = proof.NewDiff(proof.Changes(s.base.Files, a.contents))
			return a, nil
		}
	}
	for pass := 0; ; pass++ {
		if a.tree, err = s.Prover.Repo.Write(ctx, claim.Base, a.contents); err != nil {
			return nil, err
		}
		a.diff = proof.NewDiff(proof.Changes(s.base.Files, a.contents))
		if !followUp || pass == maxFollowUps {
			break
		}
		if more, err := s.followUp(ctx, a, claim.Findings); err != nil {
			return nil, err
		} else if !more {
			break
		}
	}
	claim.Tree = a.tree
	if a.proof, err = s.Prover.Prove(ctx, claim); err != nil {
		return nil, err
	}
	a.stage = a.proof.Stage
	return a, nil
}

// contents merges patches, and repairs imports and formatting.
func (s *search) contents(ctx context.Context, indexes []int) (git.Edits, error) {
	patches := make([]*patch, len(indexes))
	for n, i := range indexes {
		patches[n] = s.patches[i]
	}
	merged, _ := compose(s.base, patches...) // Admitted patches fit.
	return s.repair(ctx, s.base.Files, merged)
}

func (j *Job) repair(ctx context.Context, base *git.Files, contents git.Edits) (git.Edits, error) {
	if len(contents) == 0 {
		return contents, nil
	}
	return j.Prover.Checks.Repair(ctx, j.Prover.Pool, base, contents)
}

// followUp adds the linters' own edits for findings that the patches caused, or that a linter clears
// in several steps. It reports whether there were any.
func (s *search) followUp(ctx context.Context, a *attempt, claimed []finding.Finding) (bool, error) {
	report, err := s.Prover.Check(ctx, a.tree)
	if err != nil || report.Undecided != "" || len(report.Broken) > 0 {
		return false, err
	}
	matching := a.diff.Follow(s.tipFindings, report.Findings)
	wanted := matching.New
	isClaimed := map[string]bool{}
	for _, f := range claimed {
		isClaimed[f.ID] = true
	}
	for i, successor := range matching.Successor {
		// Where the line is as it was, the linter's edit would stand in for a patch that did nothing.
		if f := s.tipFindings[i]; successor >= 0 && isClaimed[f.ID] {
			if _, kept := a.diff.Forward(f.Path, f.Line); !kept {
				wanted = append(wanted, successor)
			}
		}
	}
	if len(wanted) == 0 {
		return false, nil
	}
	patched, err := s.sources(ctx, a.tree)
	if err != nil {
		return false, err
	}
	var patches []*patch
	admitted := taken{}
	for _, i := range wanted {
		if f := report.Findings[i]; s.mayTry(f.Fix) && !f.Exempt {
			p := &patch{Edits: f.Fix.Edits}
			untouched := func(path string) bool { return a.contents[path] == nil }
			if p.fits(patched) && !slices.ContainsFunc(p.paths(), untouched) && admitted.admit(p.Edits) {
				patches = append(patches, p)
			}
		}
	}
	more, _ := compose(patched, patches...)
	if len(more) == 0 {
		return false, nil
	}
	contents := maps.Clone(a.contents)
	maps.Copy(contents, more)
	a.followedUp = true
	a.contents, err = s.repair(ctx, s.base.Files, contents)
	return true, err
}

func (o *Options) mayTry(fix *finding.Fix) bool {
	return fix != nil && len(fix.Edits) > 0 && (!fix.Unsafe || o.UnsafeEdits)
}
