package fix

import (
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/fix/reach"
	"github.com/pawl/pawl/internal/fix/search"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// A judge answers the search's questions about some patches to one tree, by asking the proof.
type judge struct {
	*Job
	base    *sources
	patches []*patch
	// approved means that a person has looked, or will, so that what only asks for review is no fault.
	approved bool
	// overlapping marks the linters' patches that can be made only after others.
	overlapping map[int]bool
	// stayed holds, by id at the tip, the findings that a patch claimed and did not clear.
	stayed map[string]proof.Fault
	// last is the latest attempt at the whole proof.
	last *attempt
	// pastLint says that a stage after the checks objected to it, and that the linters had nothing to add.
	pastLint bool
	// index is of the base, and is made when a test first fails.
	index *reach.Index
}

// The stages of the proof, in their usual order.
const (
	guardStage = iota
	lintStage
	testStage
	weighStage
)

// belowEvidence stands for an obligation where a proved patch waits because of --min-evidence.
const belowEvidence = "evidence"

func (j *judge) Prove(ctx context.Context, patches []int) (*search.Objection, error) {
	// The checks have passed more patches than these. They are asked last, so that a further objection spares them a run.
	if j.pastLint && len(patches) > 1 && !slices.ContainsFunc(patches, func(i int) bool { return j.overlapping[i] }) {
		objection, err := j.prove(ctx, patches, guardStage, testStage, weighStage, lintStage)
		// What does not build is the checks' to report, and perhaps to mend.
		unbuilt := objection != nil && objection.Stage == testStage && slices.ContainsFunc(objection.Faults, func(f search.Fault) bool { return f.Test == "" })
		if err != nil || !unbuilt && (objection != nil || !j.last.followedUp) {
			return objection, err
		}
	}
	return j.prove(ctx, patches, guardStage, lintStage, testStage, weighStage)
}

func (j *judge) prove(ctx context.Context, patches []int, stages ...int) (*search.Objection, error) {
	a, err := j.attempt(ctx, patches)
	if err != nil {
		return nil, err
	}
	j.last, j.pastLint = a, false
	for _, stage := range stages {
		if stage == testStage {
			defer a.trial.GatherEarly(ctx)()
		}
		faults, err := j.ask(ctx, a, stage)
		if err != nil {
			return nil, err
		}
		if objection := j.objection(a, stage, j.dropUncleared(a, faults)); objection != nil {
			j.Observer.Logf(run.Debug, "proof", "%s together: %s", text.Count(len(a.patches), "patch"), objection.Faults[0].Fault)
			j.pastLint = stage > lintStage && !a.followedUp
			return objection, nil
		}
	}
	j.Observer.Logf(run.Debug, "proof", "%s proved together", text.Count(len(a.patches), "patch"))
	return nil, nil
}

func (j *judge) Repeat(ctx context.Context, patches []int, earlier *search.Objection) (*search.Objection, error) {
	a, err := j.attempt(ctx, patches)
	if err == nil && earlier.Stage > lintStage && j.last.followedUp {
		err = j.followUp(ctx, a)
	}
	if err != nil {
		return nil, err
	}
	faults, err := j.ask(ctx, a, earlier.Stage)
	// A finding may stay until a later patch joins in, and lines seem untested when no test was asked for.
	faults = faults.Without(func(f proof.Fault) bool { return f.Finding != "" || f.Obligation == belowEvidence })
	return j.objection(a, earlier.Stage, faults), err
}

func (j *judge) Retest(ctx context.Context, patches []int, tests []string) (*search.Objection, error) {
	a, err := j.attempt(ctx, patches)
	if err != nil {
		return nil, err
	}
	faults, err := j.Prover.Retest(ctx, a.tree, tests)
	return j.objection(a, testStage, faults), err
}

func (j *judge) ask(ctx context.Context, a *attempt, stage int) (faults proof.Faults, err error) {
	switch stage {
	case guardStage:
		faults, err = a.trial.Guard(ctx)
	case lintStage:
		faults, err = j.lint(ctx, a)
	case testStage:
		faults, err = a.trial.Test(ctx)
	case weighStage:
		a.grades, faults, err = a.trial.Weigh(ctx)
		if len(faults) == 0 {
			faults = j.belowMinimum(a)
		}
	}
	if j.approved {
		faults = faults.Approved()
	}
	return faults, err
}

// lint lets the linters mend what the patches made them say. That is another patch, to be read anew.
func (j *judge) lint(ctx context.Context, a *attempt) (proof.Faults, error) {
	if err := j.followUp(ctx, a); err != nil {
		return nil, err
	}
	var read proof.Faults
	if a.followedUp {
		var err error
		if read, err = a.trial.Guard(ctx); err != nil {
			return nil, err
		}
	}
	linted, err := a.trial.Lint(ctx)
	return append(read, linted...), err
}

func (j *judge) belowMinimum(a *attempt) (faults proof.Faults) {
	for n, g := range a.grades {
		// Nobody has looked at the place of a repeat, so the evidence must.
		unvouched := j.patches[a.patches[n]].Repeat && g.Evidence.Below(proof.Compared)
		if !g.Evidence.Below(j.MinEvidence) && !unvouched {
			continue
		}
		fault := proof.Fault{Obligation: belowEvidence, Result: proof.NeedsReview, Patches: []int{n}, Output: g.Shortfall}
		fault.Detail = fmt.Sprintf("the evidence is %s, and --min-evidence asks for %s", g.Evidence, j.MinEvidence)
		for _, line := range g.Untested {
			fault.Output += fmt.Sprintf("\nno test was seen to run %s:%d", line.Path, line.Line)
		}
		faults = append(faults, fault)
	}
	return faults
}

// claimed returns the findings, as at the tip, that a patch may still claim.
func (j *judge) claimed(patch int) []finding.Finding {
	var claimed []finding.Finding
	for _, id := range j.patches[patch].Findings {
		if f := j.current(id); f != nil {
			if _, stayed := j.stayed[f.ID]; !stayed {
				claimed = append(claimed, *f)
			}
		}
	}
	return claimed
}

// dropUncleared stops patches from claiming findings that are still there. That is a fault only of a
// patch that is left with no claim.
func (j *judge) dropUncleared(a *attempt, faults proof.Faults) proof.Faults {
	others := faults.Without(func(f proof.Fault) bool { return f.Finding != "" })
	if len(others) == len(faults) {
		return faults
	}
	for _, fault := range faults {
		if fault.Finding != "" {
			j.stayed[fault.Finding] = fault
		}
	}
	for n, patch := range a.patches {
		for _, id := range j.patches[patch].Findings {
			if f := j.current(id); f != nil && len(j.claimed(patch)) == 0 {
				own := j.stayed[f.ID]
				own.Patches = []int{n}
				others = append(others, own)
			}
		}
	}
	return slices.Clip(others)
}
