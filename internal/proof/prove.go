package proof

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/guard"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/text"
)

// A Claim is that Tree is a sound change of Base which clears Findings.
type Claim struct {
	Base, Tree git.Tree
	Policy     Policy
	// Findings are placed as in the base.
	Findings []finding.Finding
	// ByLinter says that every edit is a linter's own.
	ByLinter bool
	// WaiveReview is set once a person has looked.
	WaiveReview bool
	// Search is for a caller that tries many trees. The proof stops at the first stage that does not
	// hold, reruns less, and leaves the canary to the caller.
	Search bool
	// Only limits the proof to one stage. Its verdict then proves nothing of the others.
	Only Stage
}

// A Stage is a part of the proof, named for what it runs.
type Stage string

// The stages.
const (
	Checking Stage = "checking" // runs the checks, and reads the patch in their light
	Testing  Stage = "testing"
)

// A trial is one proof under way.
type trial struct {
	*Prover
	claim Claim
	diff  *Diff
	proof *Proof
	// inspection is what reading the patch gave.
	inspection guard.Result
	// tested is the run of the new tests, if the proof got that far.
	tested *testrun.Report
}

// Prove judges a claim. It fails only if it cannot run the tools, or the base does not compile.
func (p *Prover) Prove(ctx context.Context, claim Claim) (*Proof, error) {
	diff, err := p.Diff(ctx, claim.Base, claim.Tree)
	if err != nil {
		return nil, err
	}
	t := &trial{Prover: p, claim: claim, diff: diff, proof: newProof(claim.Policy, p.Sandbox())}
	if err := t.runStages(ctx); err != nil {
		return nil, err
	}
	t.proof.conclude()
	return t.proof, nil
}

func (t *trial) runStages(ctx context.Context) error {
	if !t.claim.Search {
		baseline, err := t.Baseline(ctx, t.claim.Base)
		if err != nil {
			return err
		}
		t.proof.Warnings, t.proof.Judges = baseline.Warnings, baseline.Judges
		if baseline.Undecided != "" {
			t.proof.add(Analysed, undecided("on the base, "+baseline.Undecided))
			return t.read(ctx, t.claim.Findings, nil)
		}
	}
	known, cleared := []finding.Finding(nil), t.claim.Findings
	if t.claim.Only != Testing {
		var err error
		if known, cleared, err = t.judgeFindings(ctx); err != nil {
			return err
		}
	}
	if err := t.read(ctx, cleared, known); err != nil {
		return err
	}
	if t.claim.Only == Checking || t.claim.Search && t.proof.gravest() != Pass {
		t.proof.Stage = Checking
		return nil
	}
	t.proof.Stage = Testing
	if err := t.judgeTests(ctx); err != nil {
		return err
	}
	return t.gradeEvidence(ctx)
}

func (t *trial) read(ctx context.Context, targets, known []finding.Finding) error {
	base, err := t.Repo.Files(ctx, t.claim.Base)
	if err != nil {
		return err
	}
	t.inspection = t.inspect(base, t.diff.Changes, t.claim, targets, known)
	if t.claim.Only != Testing {
		t.proof.addInspection(t.inspection, t.claim.WaiveReview)
	}
	return nil
}

func (p *Prover) inspect(base *git.Files, changes []git.Change, claim Claim, targets, known []finding.Finding) guard.Result {
	return guard.Inspect(guard.Patch{
		Changes:            changes,
		Base:               base,
		BehaviourMayChange: claim.Policy == Change,
		Targets:            targets,
		Known:              known,
		Protect:            p.Protect,
		IsConfig:           func(path string) bool { return p.Checks.IsConfig(path) || p.Tests.IsConfig(path) },
		IsTestScript:       p.Tests.IsScript,
		Directives:         p.Checks.Directives(),
		ByLinter:           claim.ByLinter,
	})
}

// Read judges edits by what needs no child process, so its Proved only means that reading found no
// fault. Known are the base's findings, or at least those in the edited files.
func (p *Prover) Read(base *git.Files, edits git.Edits, claim Claim, known []finding.Finding) *Proof {
	proof := newProof(claim.Policy, Sandbox{})
	proof.addInspection(p.inspect(base, Changes(base, edits), claim, claim.Findings, known), claim.WaiveReview)
	proof.conclude()
	return proof
}

func newProof(policy Policy, sandbox Sandbox) *Proof {
	proof := &Proof{Policy: policy, Sandbox: sandbox, Evidence: Untested, Untested: []Line{}}
	for _, name := range obligationNames {
		proof.Obligations = append(proof.Obligations, Obligation{Name: name, Result: Skipped, Detail: "not judged"})
	}
	return proof
}

func (p *Proof) addInspection(result guard.Result, waiveReview bool) {
	p.hold(Scope, "nothing that judges the patch was changed")
	p.hold(NoSuppression, "no directive was added or widened")
	p.hold(Substance, "nothing hollow or gutted was seen")
	if result.Failure != "" {
		p.add(Substance, Fault{Result: Unknown, Detail: "pawl could not read the patch: " + result.Failure, Remedy: "report this as a bug in pawl, with the patch"})
	}
	for _, objection := range result.Objections {
		fault := Fault{Result: Fail, Path: objection.Path, Line: objection.Line, Detail: objection.Detail, Remedy: objection.Remedy}
		if objection.Review {
			fault.Result = NeedsReview
		}
		if !objection.Review || !waiveReview {
			p.add(objection.Obligation, fault)
		}
	}
	for _, note := range result.Notes {
		p.Notes = append(p.Notes, Note{Path: note.Path, Line: note.Line, Text: note.Text})
	}
}

func (p *Proof) obligation(name string) *Obligation {
	return &p.Obligations[slices.Index(obligationNames, name)]
}

// hold passes an obligation, unless it has a fault.
func (p *Proof) hold(name, detail string) {
	if o := p.obligation(name); len(o.Faults) == 0 {
		o.Result, o.Detail = Pass, detail
	}
}

func (p *Proof) add(name string, fault Fault) {
	o := p.obligation(name)
	o.Faults = append(o.Faults, fault)
	if fault.Result.graverThan(o.Result) {
		o.Result, o.Detail = fault.Result, fault.String()
	}
}

// object adds a fault of the dynamic stages, unless it asks for a review that was waived.
func (t *trial) object(name string, fault Fault) {
	if fault.Result != NeedsReview || !t.claim.WaiveReview {
		t.proof.add(name, fault)
	}
}

// failOrReview is the result of a fault that is plain cheating in a fix, but may be meant in a change.
func (t *trial) failOrReview() Result {
	if t.claim.Policy == Change {
		return NeedsReview
	}
	return Fail
}

func (t *trial) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(t.proof.Warnings, warning) {
		t.proof.Warnings = append(t.proof.Warnings, warning)
	}
}

func (r Result) graverThan(other Result) bool {
	return slices.Index(resultsByGravity, r) > slices.Index(resultsByGravity, other)
}

// Verdict returns what a proof comes to when this is its gravest result.
func (r Result) Verdict() Verdict {
	switch r {
	case Fail:
		return Refused
	case Unknown:
		return Undecided
	case NeedsReview:
		return Review
	default:
		return Proved
	}
}

func (p *Proof) gravest() Result {
	gravest := Pass
	for _, o := range p.Obligations {
		if o.Result.graverThan(gravest) {
			gravest = o.Result
		}
	}
	return gravest
}

func (p *Proof) conclude() {
	p.Verdict = p.gravest().Verdict()
	for i := range p.Obligations {
		if o := &p.Obligations[i]; len(o.Faults) > 1 {
			o.Detail += fmt.Sprintf(" (and %d more)", len(o.Faults)-1)
		}
	}
}

// Narrow returns the proof as it would stand with only the faults that keep accepts.
func (p *Proof) Narrow(keep func(Fault) bool) *Proof {
	narrowed := newProof(p.Policy, p.Sandbox)
	narrowed.Stage = p.Stage
	for _, o := range p.Obligations {
		for _, fault := range o.Faults {
			if keep(fault) {
				narrowed.add(o.Name, fault)
			}
		}
	}
	narrowed.conclude()
	return narrowed
}

// Deciding returns the first obligation with the gravest result.
func (p *Proof) Deciding() Obligation {
	gravest := p.gravest()
	return p.Obligations[max(slices.IndexFunc(p.Obligations, func(o Obligation) bool { return o.Result == gravest }), 0)]
}

func undecided(why string) Fault {
	return Fault{Result: Unknown, Detail: why, Remedy: "run it again, or raise the timeout in pawl.yaml"}
}

func problemFault(problem finding.Problem) Fault {
	return Fault{
		Result: Fail, Path: problem.Path, Line: problem.Line,
		Detail: fmt.Sprintf("%s: %s", problem.Tool, text.Clip(strings.TrimSpace(problem.Message), 600)),
		Remedy: "leave code that compiles and loads",
	}
}

func someOf(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
