package proof

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Prove judges a claim whole. It fails only if it cannot run the tools, or the base does not compile.
func (p *Prover) Prove(ctx context.Context, claim Claim) (*Proof, error) {
	t, err := p.begin(ctx, claim)
	if err != nil {
		return nil, err
	}
	// There is no later round in which a flaky check could be found out.
	t.rechecks = 2
	baseline, err := p.Baseline(ctx, claim.Base)
	if err != nil {
		return nil, err
	}
	t.warnings = slices.Clone(baseline.Warnings)
	grade, err := t.judgeAll(ctx, baseline)
	if err != nil {
		return nil, err
	}
	proof := &Proof{Verdict: t.faults.Verdict(), Policy: claim.Policy, Grade: grade, Warnings: t.warnings, Judges: baseline.Judges, Sandbox: p.Sandbox()}
	for _, name := range obligationNames {
		proof.Obligations = append(proof.Obligations, t.obligation(name))
	}
	return proof, nil
}

func (t *trial) judgeAll(ctx context.Context, baseline *Baseline) (Grade, error) {
	unproved := ungraded("it is not proved")
	if err := t.judgePatch(ctx); err != nil {
		return unproved, err
	}
	if baseline.Undecided != "" {
		t.object(Analysed, undecided("on the base, "+baseline.Undecided))
		return unproved, nil
	}
	// The tests run whatever the checks say, so they need not wait for them.
	var testing errgroup.Group
	testing.Go(func() error {
		report, err := t.testPatched(ctx)
		t.early = report
		return err
	})
	err := t.judgeFindings(ctx)
	if err == nil && len(t.faults.Approved()) == 0 {
		defer t.GatherEarly(ctx)()
	}
	if err := errors.Join(err, testing.Wait()); err != nil {
		return unproved, err
	}
	if err := t.judgeTests(ctx); err != nil || len(t.faults.Approved()) > 0 {
		return unproved, err
	}
	grades, err := t.weigh(ctx)
	if err != nil {
		return unproved, err
	}
	grade := slices.MinFunc(grades, func(a, b Grade) int { return slices.Index(Grades, a.Evidence) - slices.Index(Grades, b.Evidence) })
	if len(t.faults) > 0 && !grade.NeedsReading() {
		grade.Read, grade.ReadWhy = new(true), t.faults.Reason()
	}
	if grade.Evidence != Untested && len(grade.Untested) == 0 || t.tested == nil {
		return grade, nil
	}
	unmeasured, err := t.Unmeasured(ctx, t.claim.Tree)
	if err != nil {
		return grade, err
	}
	t.warnings = append(t.warnings, unmeasured...)
	warning, err := t.Canary(ctx, t.claim.Base, t.claim.Tree)
	if warning != "" {
		t.warnings = slices.Insert(t.warnings, 0, warning)
	}
	return grade, err
}

func (t *trial) obligation(name string) Obligation {
	switch faults := t.faults.Of(name); {
	case len(faults) > 0:
		return Obligation{Name: name, Result: faults.Gravest().Result, Detail: faults.Reason(), Faults: faults}
	case t.held[name] != "":
		return Obligation{Name: name, Result: Pass, Detail: t.held[name]}
	case t.unjudged[name] != "":
		return Obligation{Name: name, Result: Skipped, Detail: t.unjudged[name]}
	}
	return Obligation{Name: name, Result: Skipped, Detail: "not judged"}
}
