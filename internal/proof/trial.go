package proof

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/guard"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Claim is that Tree is a sound change of Base.
type Claim struct {
	Base, Tree git.Tree
	Policy     Policy
	// Patches are the parts of the change, each of which gets its own grade. With none, it is one part.
	Patches []Patch
	// MayRetry says that a refusal only sends a patch back to a model, so that fewer reruns of a test justify one.
	MayRetry bool
	// Retires, if set, tells the tests that are meant to go. A person may accept that they no longer run.
	Retires func(test string) bool
}

// A Patch is one part of a claim.
type Patch struct {
	// Findings are those that it clears, placed as in the base.
	Findings []finding.Finding
	// Lines are those of the base that it edits. A claim's only patch need not say.
	Lines []textdiff.Stretch
	// ByLinter says that it is a linter's own edit, and Safe that the linter calls it safe.
	ByLinter, Safe bool
}

func (c Claim) findings() (all []finding.Finding) {
	for _, patch := range c.Patches {
		all = append(all, patch.Findings...)
	}
	return all
}

func (c Claim) byLinter() bool {
	return len(c.Patches) > 0 && !slices.ContainsFunc(c.Patches, func(p Patch) bool { return !p.ByLinter })
}

// A Trial asks the proof's questions about one claim, one at a time and cheapest first, for a caller
// that tries many. Each returns the faults that it finds. Only Prove, which asks them all, gives a verdict.
type Trial interface {
	// Guard reads the patch, and starts no program.
	Guard(ctx context.Context) (Faults, error)
	// Lint runs the checks.
	Lint(ctx context.Context) (Faults, error)
	// Test runs the tests.
	Test(ctx context.Context) (Faults, error)
	// GatherEarly starts to gather the evidence beside the tests. Call stop when the trial is over.
	GatherEarly(ctx context.Context) (stop func())
	// Weigh gathers the evidence, and grades each patch.
	Weigh(ctx context.Context) ([]Grade, Faults, error)
	// Warnings qualify the answers so far.
	Warnings() []string
}

type trial struct {
	*Prover
	claim Claim
	trees [2]*git.Files
	diff  *Diff
	// targets are the findings that the patches claim.
	targets []finding.Finding
	// rechecks is how often the checks run again before a finding on an unchanged line is believed.
	rechecks int

	faults Faults
	// held says why each obligation that was judged holds, and unjudged why one was not.
	held, unjudged map[string]string
	warnings       []string
	// cleared are the findings that went, claimed or not, once the checks have run.
	cleared   []finding.Finding
	reading   *guard.Reading
	gathering *gathering
	// early is the run of the new tests, if they ran beside the checks.
	early *testrun.Report
	// tested is the run of the new tests, once they have passed.
	tested *testrun.Report
	passed string // the names of those that did
}

// Begin opens the trial of a claim.
func (p *Prover) Begin(ctx context.Context, claim Claim) (Trial, error) { return p.begin(ctx, claim) }

func (p *Prover) begin(ctx context.Context, claim Claim) (t *trial, err error) {
	if len(claim.Patches) == 0 {
		claim.Patches = []Patch{{}}
	}
	t = &trial{Prover: p, claim: claim, targets: claim.findings(), rechecks: 1, held: map[string]string{}, unjudged: map[string]string{}}
	p.checkReports.get(claim.Base) // That keeps it among the recent ones, however many trees are tried on it.
	for side, tree := range []git.Tree{claim.Base, claim.Tree} {
		if t.trees[side], err = p.Repo.Files(ctx, tree); err != nil {
			return nil, err
		}
	}
	t.diff, err = p.Diff(ctx, claim.Base, claim.Tree)
	return t, err
}

// ask runs a stage, and returns the faults that it added.
func (t *trial) ask(ctx context.Context, stage func(context.Context) error) (Faults, error) {
	earlier := len(t.faults)
	err := stage(ctx)
	return slices.Clone(t.faults[earlier:]), err
}

func (t *trial) Guard(ctx context.Context) (Faults, error) { return t.ask(ctx, t.judgePatch) }
func (t *trial) Lint(ctx context.Context) (Faults, error)  { return t.ask(ctx, t.judgeFindings) }
func (t *trial) Test(ctx context.Context) (Faults, error)  { return t.ask(ctx, t.judgeTests) }
func (t *trial) Warnings() []string                        { return t.warnings }

func (t *trial) Weigh(ctx context.Context) (grades []Grade, faults Faults, err error) {
	faults, err = t.ask(ctx, func(ctx context.Context) (err error) {
		grades, err = t.weigh(ctx)
		return err
	})
	return grades, faults, err
}

func (t *trial) object(obligation string, fault Fault) {
	fault.Obligation, fault.Guard = obligation, cmp.Or(fault.Guard, obligation)
	t.faults = append(t.faults, fault)
}

func (t *trial) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(t.warnings, warning) {
		t.warnings = append(t.warnings, warning)
	}
}

// failOrReview is the result of a fault that is plain cheating in a fix, but may be meant in a change.
func (t *trial) failOrReview() Result {
	if t.claim.Policy == Change {
		return NeedsReview
	}
	return Fail
}
