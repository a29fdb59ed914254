package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

// A Fault is one reason why an obligation does not hold.
type Fault struct {
	Obligation string `json:"-"`
	// Guard names the part of the proof that raised it.
	Guard  string `json:"guard,omitempty"`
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
	// Witness is the input that a fault of behaviour is about.
	Witness *Witness `json:"-"`
	// Patches, if the proof can tell, are those of the claim of which at least one is the cause.
	Patches []int `json:"-"`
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

// Faults are what a proof, or one stage of it, objects to.
type Faults []Fault

// Gravest returns the first fault with the gravest result. It is the zero Fault if there is none.
func (faults Faults) Gravest() (gravest Fault) {
	for _, fault := range faults.ordered() {
		if fault.Result.graverThan(gravest.Result) {
			gravest = fault
		}
	}
	return gravest
}

// Verdict returns what a proof with these faults, and no others, comes to.
func (faults Faults) Verdict() Verdict { return faults.Gravest().Result.Verdict() }

// Reason says in a line what decides the verdict.
func (faults Faults) Reason() string {
	gravest := faults.Gravest()
	if others := len(faults.Of(gravest.Obligation)) - 1; others > 0 {
		return fmt.Sprintf("%s (and %d more)", gravest, others)
	}
	return gravest.String()
}

// Of returns the faults of one obligation.
func (faults Faults) Of(obligation string) Faults {
	return faults.Without(func(f Fault) bool { return f.Obligation != obligation })
}

// Without returns a copy less some faults.
func (faults Faults) Without(drop func(Fault) bool) Faults {
	return slices.DeleteFunc(slices.Clone(faults), drop)
}

// Approved returns the faults that remain once a person has looked.
func (faults Faults) Approved() Faults {
	return faults.Without(func(f Fault) bool { return f.Result == NeedsReview })
}

func (faults Faults) ordered() Faults {
	return slices.SortedStableFunc(slices.Values(faults), func(a, b Fault) int {
		return slices.Index(obligationNames, a.Obligation) - slices.Index(obligationNames, b.Obligation)
	})
}

// maxFaultsShown keeps an explanation short enough for a prompt.
const maxFaultsShown = 4

// Explain says, for a model or a person, which obligations do not hold, where, and what would pass.
func (faults Faults) Explain() string {
	var out strings.Builder
	shown := map[string]int{}
	for _, fault := range faults.ordered() {
		switch shown[fault.Obligation]++; {
		case shown[fault.Obligation] <= maxFaultsShown:
			fmt.Fprintf(&out, "%s: %s\n", fault.Obligation, fault)
			for line := range strings.Lines(strings.TrimSpace(fault.Output)) {
				fmt.Fprintf(&out, "    %s\n", strings.TrimRight(line, "\r\n"))
			}
		case shown[fault.Obligation] == maxFaultsShown+1:
			fmt.Fprintf(&out, "%s: and %d more\n", fault.Obligation, len(faults.Of(fault.Obligation))-maxFaultsShown)
		}
	}
	return strings.TrimSpace(out.String())
}

func undecided(why string) Fault {
	return Fault{Guard: "no-answer", Result: Unknown, Detail: why, Remedy: "run it again, or raise the timeout in pawl.yaml"}
}

func problemFault(problem finding.Problem) Fault {
	return Fault{
		Guard: "loads", Result: Fail, Path: problem.Path, Line: problem.Line,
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
