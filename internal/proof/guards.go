package proof

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/guard"
)

// judgePatch runs the guards on the patch and on the findings that it claims.
func (t *trial) judgePatch(ctx context.Context) error {
	before, err := t.Check(ctx, t.claim.Base)
	if err != nil {
		return err
	}
	t.reading = guard.Read(t.forGuards(t.trees[0], t.diff.Changes, t.claim, before.Findings))
	t.faults = append(t.faults, faultsOf(t.reading.Objections)...)
	t.held[Scope] = "nothing that judges the patch was changed"
	t.held[NoSuppression] = "no directive was added or widened"
	t.held[Substance] = "nothing hollow was seen"
	return nil
}

// judgeUnclaimed runs the guards on the findings that went although no patch claimed them.
func (t *trial) judgeUnclaimed(unclaimed []finding.Finding) {
	if t.reading != nil && len(unclaimed) > 0 {
		t.faults = append(t.faults, faultsOf(t.reading.Against(unclaimed))...)
	}
}

// GuardEdits runs the guards on a model's edits, which need be no tree yet. Known are the base's findings.
func (p *Prover) GuardEdits(base *git.Files, edits git.Edits, targets, known []finding.Finding) Faults {
	known = slices.DeleteFunc(slices.Clone(known), func(f finding.Finding) bool { return edits[f.Path] == nil })
	claim := Claim{Policy: Fix, Patches: []Patch{{Findings: targets}}}
	return faultsOf(guard.Read(p.forGuards(base, Changes(base, edits), claim, known)).Objections)
}

func (p *Prover) forGuards(base *git.Files, changes []git.Change, claim Claim, known []finding.Finding) guard.Patch {
	return guard.Patch{
		Changes:            changes,
		Base:               base,
		BehaviourMayChange: claim.Policy == Change,
		Targets:            claim.findings(),
		Known:              known,
		Protect:            p.Protect,
		IsConfig:           func(path string) bool { return p.Checks.IsConfig(path) || p.Tests.IsConfig(path) },
		IsTestScript:       p.Tests.IsScript,
		Directives:         p.Checks.Directives(),
		ByLinter:           claim.byLinter(),
	}
}

func faultsOf(objections []guard.Objection) (faults Faults) {
	for _, o := range objections {
		fault := Fault{Obligation: o.Obligation, Guard: o.Guard, Result: Fail, Path: o.Path, Line: o.Line, Detail: o.Detail, Remedy: o.Remedy}
		if o.Review {
			fault.Result = NeedsReview
		} else if o.Undecided {
			fault.Result = Unknown
		}
		faults = append(faults, fault)
	}
	return faults
}
