// Package build is the job that plans, generates, reviews and revises a change, a gate at a time.
//
// A build moves in steps. Each step reads what a person has left in the run's folder, does one
// thing, and journals that input with the state that came of it. Resume goes on from the last
// state, and replay feeds the recorded inputs to the same code.
package build

import "fmt"

// A Phase is one part of a build.
type Phase string

// The phases.
const (
	Plan     Phase = "plan"
	Generate Phase = "generate"
	Review   Phase = "review"
	Revise   Phase = "revise"
	Complete Phase = "complete"
)

// A Stage is half of a phase. Each ends in a gate.
type Stage string

// The stages.
const (
	Prompt   Stage = "prompt"
	Response Stage = "response"
)

// phases gives each phase its role, and the name of its files and template.
var phases = map[Phase]struct{ role, noun, doing string }{
	Plan:     {"planner", "planning", "Planning"},
	Generate: {"generator", "generation", "Generating"},
	Review:   {"reviewer", "review", "Reviewing"},
	Revise:   {"reviser", "revision", "Revising"},
	Complete: {doing: "Committing"},
}

// Phases lists the working phases in order.
var Phases = []Phase{Plan, Generate, Review, Revise}

// Role returns who answers the phase's prompt.
func (p Phase) Role() string { return phases[p].role }

func (p Phase) writesCode() bool { return p == Generate || p == Revise }

// An outcome is why a build leaves a stage.
type outcome string

const (
	approved outcome = "approved" // the gate passed a prompt or a plan
	passed   outcome = "passed"   // the gate passed code that was then proved, or a review that says PASS
	failed   outcome = "failed"   // the gate passed code that was then refused, or a review that says FAIL
	amended  outcome = "amended"  // the plan or the standards changed, so the phase's prompt is out of date
)

type transition struct {
	phase Phase
	stage Stage
	on    outcome
}

// transitions holds every move forward; its Iteration is added to the present one.
// A rejection stays at its stage, and a file that changes after its approval goes back to its gate.
var transitions = map[transition]Position{
	{Plan, Prompt, approved}:   {Phase: Plan, Stage: Response},
	{Plan, Response, approved}: {Phase: Generate, Stage: Prompt},

	{Generate, Prompt, approved}: {Phase: Generate, Stage: Response},
	{Generate, Response, passed}: {Phase: Review, Stage: Prompt},
	{Generate, Response, failed}: {Phase: Revise, Stage: Prompt, Iteration: +1},

	{Review, Prompt, approved}: {Phase: Review, Stage: Response},
	{Review, Response, passed}: {Phase: Complete},
	{Review, Response, failed}: {Phase: Revise, Stage: Prompt, Iteration: +1},

	{Revise, Prompt, approved}: {Phase: Revise, Stage: Response},
	{Revise, Response, passed}: {Phase: Review, Stage: Prompt},
	{Revise, Response, failed}: {Phase: Revise, Stage: Prompt, Iteration: +1},

	{phase: Plan, on: amended}:     {Phase: Plan, Stage: Prompt},
	{phase: Generate, on: amended}: {Phase: Generate, Stage: Prompt},
	{phase: Review, on: amended}:   {Phase: Review, Stage: Prompt},
	{phase: Revise, on: amended}:   {Phase: Revise, Stage: Prompt},
	{phase: Complete, on: amended}: {Phase: Review, Stage: Prompt},
}

// A Position is a place in a build. An iteration is one writing of the code, with its review.
type Position struct {
	Phase     Phase `json:"phase"`
	Stage     Stage `json:"stage"`
	Iteration int   `json:"iteration"`
}

func (p Position) String() string {
	if p.Phase == Complete {
		return string(Complete)
	}
	return fmt.Sprintf("%s.%s of iteration %d", p.Phase, p.Stage, p.Iteration)
}

func (p Position) after(on outcome) Position {
	from := transition{p.Phase, p.Stage, on}
	if on == amended {
		from.stage = ""
	}
	next, ok := transitions[from]
	if !ok {
		panic(fmt.Sprintf("build: no transition from %s when %s", p, on))
	}
	next.Iteration += p.Iteration
	return next
}

// file names a stage's file in the run's folder.
func (p Position) file(stage Stage) string {
	return fmt.Sprintf("iteration-%d/%s-%s.md", p.Iteration, phases[p.Phase].noun, stage)
}

// codeFolder ends in a slash, which tells it from a file.
func (p Position) codeFolder() string { return fmt.Sprintf("iteration-%d/code/", p.Iteration) }
