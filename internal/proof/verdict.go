// Package proof judges a change between two trees.
//
// Prove tells the story. The guards (package guard) ask whether the patch cheated its judges. The checks
// and the tests then run on both trees. Last comes the evidence that behaviour was kept, from the
// compiler (equiv), from running old and new side by side (compare) and from coverage, which gives each
// patch a Grade and says whether a person must read it.
package proof

import (
	"cmp"
	"slices"
	"strings"
)

// A Policy says what a change may do to behaviour.
type Policy string

// The policies.
const (
	Fix    Policy = "fix"    // behaviour stays, so the base's tests judge the new source
	Change Policy = "change" // behaviour may move, so the new tests judge
)

// A Verdict is the proof's answer.
type Verdict string

// The verdicts.
const (
	Proved    Verdict = "proved"
	Review    Verdict = "review"    // a person must look
	Refused   Verdict = "refused"   // an obligation failed
	Undecided Verdict = "undecided" // a tool timed out or crashed, which blames nobody
)

// The obligations.
const (
	Scope         = "scope"
	NoSuppression = "no-suppression"
	Analysed      = "analysed"
	FindingGone   = "finding-gone"
	NothingNew    = "nothing-new"
	Tests         = "tests"
	Substance     = "substance"
	Behaviour     = "behaviour"
)

var obligationNames = []string{Scope, NoSuppression, Analysed, FindingGone, NothingNew, Tests, Substance, Behaviour}

// A Result is how one obligation came out.
type Result string

// The results.
const (
	Skipped     Result = "skipped"
	Pass        Result = "pass"
	NeedsReview Result = "review"
	Unknown     Result = "undecided"
	Fail        Result = "fail"
)

var resultsByGravity = []Result{Skipped, Pass, NeedsReview, Unknown, Fail}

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

// A Line is a place in the changed tree.
type Line struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// A Note is something about a change that blocks nothing but is worth reading.
type Note struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// An Obligation is one thing that a change must show.
type Obligation struct {
	Name   string  `json:"name"`
	Result Result  `json:"result"`
	Detail string  `json:"detail"`
	Faults []Fault `json:"faults,omitempty"`
}

// A Sandbox says whether checks and tests were confined, and if not, why.
type Sandbox struct {
	Active bool   `json:"active"`
	Detail string `json:"detail,omitempty"`
}

// Judges names the checks and the test suites that ran. Both are nil where a stored run does not say.
type Judges struct {
	Checks []string `json:"checks,omitzero"`
	Tests  []string `json:"tests,omitzero"`
}

// Summary names them in a line.
func (j Judges) Summary() string {
	names := func(all []string) string { return cmp.Or(strings.Join(all, ", "), "none") }
	return "checks (" + names(j.Checks) + ") and tests (" + names(j.Tests) + ")"
}

// A Proof is the judgement of one change.
type Proof struct {
	Verdict     Verdict      `json:"verdict"`
	Policy      Policy       `json:"policy"`
	Obligations []Obligation `json:"obligations"`
	Grade
	Warnings []string `json:"warnings,omitempty"`
	Judges
	Sandbox Sandbox `json:"sandbox"`
}

// Faults lists the faults of all obligations.
func (p *Proof) Faults() (faults Faults) {
	for _, o := range p.Obligations {
		for _, fault := range o.Faults {
			fault.Obligation = o.Name
			faults = append(faults, fault)
		}
	}
	return faults
}

// Explain says, for a model or a person, which obligations do not hold, where, and what would pass.
func (p *Proof) Explain() string { return p.Faults().Explain() }
