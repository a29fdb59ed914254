package fix

import (
	"context"
	"time"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
)

// A Prover answers the questions that a run asks of the proof. The methods are those of *proof.Prover.
type Prover interface {
	// How a tree stands.
	Baseline(ctx context.Context, tree git.Tree) (*proof.Baseline, error)
	Check(ctx context.Context, tree git.Tree) (*check.Report, error)
	KeepTo(judges proof.Judges)

	// Whether a change holds.
	Begin(ctx context.Context, claim proof.Claim) (proof.Trial, error)
	Retest(ctx context.Context, tree git.Tree, tests []string) (proof.Faults, error)
	Trace(ctx context.Context, tree git.Tree, files git.Edits, tests []string, visit func(test string, ran map[string]map[int]bool) bool) error
	Breakage(ctx context.Context, claim proof.Claim) (string, error)

	// Whether the checks and tests saw it.
	Reappearing(ctx context.Context, tree git.Tree, diff *proof.Diff, before []finding.Finding) (map[string]bool, error)
	Canary(ctx context.Context, base, tree git.Tree) (warning string, err error)
	Unmeasured(ctx context.Context, tree git.Tree) (warnings []string, err error)

	Sandbox() proof.Sandbox
	TakeEffort() proof.Effort
	Estimate() time.Duration
}

// An Adviser helps to make a patch. What it says is never evidence. The methods are those of *proof.Prover.
type Adviser interface {
	Repair(ctx context.Context, base *git.Files, edits git.Edits) (git.Edits, error)
	RuleDoc(ctx context.Context, tree git.Tree, f finding.Finding) string
	RulesOn(ctx context.Context, f finding.Finding) []string
	GuardEdits(base *git.Files, edits git.Edits, targets, known []finding.Finding) proof.Faults
	TryChecks(ctx context.Context, base *git.Files, edits git.Edits, path string, targets []finding.Finding) (output string, passed bool)
	TryTests(ctx context.Context, base *git.Files, edits git.Edits, path string) (output string, passed bool)
}

// stillHolds says what keeps a tree of patches that a person or the proof has accepted from standing
// on a base. Their evidence is not gathered again.
func (j *Job) stillHolds(ctx context.Context, base, tree git.Tree) (proof.Faults, error) {
	trial, err := j.Prover.Begin(ctx, proof.Claim{Base: base, Tree: tree, Policy: proof.Fix})
	if err != nil {
		return nil, err
	}
	for _, ask := range []func(context.Context) (proof.Faults, error){trial.Guard, trial.Lint, trial.Test} {
		if faults, err := ask(ctx); err != nil || len(faults.Approved()) > 0 {
			return faults.Approved(), err
		}
	}
	return nil, nil
}

func (j *Job) diff(ctx context.Context, before, after git.Tree) (*proof.Diff, error) {
	changes, err := j.Repo.Diff(ctx, before, after)
	return proof.NewDiff(changes), err
}
