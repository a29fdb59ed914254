// Package proof judges a change between two trees, and knows nothing of who made it.
package proof

import (
	"cmp"
	"fmt"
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
)

var obligationNames = []string{Scope, NoSuppression, Analysed, FindingGone, NothingNew, Tests, Substance}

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

// Evidence grades how much the tests say about a change.
type Evidence string

// The grades of evidence.
const (
	Equivalent Evidence = "equivalent" // the same code once comments and layout are dropped
	Tested     Evidence = "tested"     // passing tests ran every changed line that can run
	Untested   Evidence = "untested"
)

// Grades lists the grades of evidence, weakest first.
var Grades = []Evidence{Untested, Tested, Equivalent}

// Below reports whether e is weaker than other.
func (e Evidence) Below(other Evidence) bool {
	return slices.Index(Grades, e) < slices.Index(Grades, other)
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

// A Fault is one reason why an obligation does not hold.
type Fault struct {
	Result Result `json:"result"`
	// Path and Line, if known, are in the changed tree.
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Detail string `json:"detail"`
	// Remedy says what would pass.
	Remedy string `json:"remedy,omitempty"`
	// Finding is the id, in the base, of a finding that is not gone.
	Finding string `json:"finding,omitempty"`
	// Test and Output are the name and output of a test that failed.
	Test   string `json:"test,omitempty"`
	Output string `json:"output,omitempty"`
}

func (f Fault) String() string {
	place := ""
	switch {
	case f.Line > 0:
		place = fmt.Sprintf("%s:%d: ", f.Path, f.Line)
	case f.Path != "":
		place = f.Path + ": "
	}
	if f.Remedy == "" {
		return place + f.Detail
	}
	return fmt.Sprintf("%s%s. To pass: %s", place, strings.TrimSuffix(f.Detail, "."), f.Remedy)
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
	Evidence    Evidence     `json:"evidence"`
	// Untested are the changed lines that can run but that no passing test ran.
	Untested []Line   `json:"untested"`
	Notes    []Note   `json:"notes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Sandbox  Sandbox  `json:"sandbox"`
	Judges
	// NeverRan are the changed files of which no passing test is known to have run a line.
	NeverRan []string `json:"-"`
	// Stage is the last one that was run.
	Stage Stage `json:"-"`
}

// maxFaultsShown keeps an explanation short enough for a prompt.
const maxFaultsShown = 4

// Explain says, for a model or a person, which obligations do not hold, where, and what would pass.
func (p *Proof) Explain() string {
	var out strings.Builder
	for _, o := range p.Obligations {
		for i, fault := range o.Faults {
			if i == maxFaultsShown {
				fmt.Fprintf(&out, "%s: and %d more\n", o.Name, len(o.Faults)-i)
				break
			}
			fmt.Fprintf(&out, "%s: %s\n", o.Name, fault)
			for line := range strings.Lines(strings.TrimSpace(fault.Output)) {
				fmt.Fprintf(&out, "    %s\n", strings.TrimRight(line, "\r\n"))
			}
		}
	}
	return strings.TrimSpace(out.String())
}
