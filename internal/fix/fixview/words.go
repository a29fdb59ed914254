package fixview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// This file holds the phrases that the terminal and the report share.

func effort(e fix.Effort) string {
	runs := text.Count(e.CheckRuns, "run") + " of the checks, " + text.Count(e.TestRuns, "run") + " of the tests"
	if e.ProbeRuns > 0 {
		runs += fmt.Sprintf(", %d to compare old and new", e.ProbeRuns)
	}
	return runs
}

// cause says why an escalation needs a person.
func cause(e fix.Escalation) string {
	phrase := map[fix.Cause]string{
		fix.ForReview:  "a patch waits for review",
		fix.Refused:    "the proof refused the patch",
		fix.ModelAsked: "the model asks for a decision",
		fix.Disputed:   "the model says that the finding is wrong",
		fix.CannotFix:  "the model found no fix",
	}[e.Cause]
	if e.Obligation != "" {
		phrase += " (" + e.Obligation + ")"
	}
	return phrase
}

// evidence counts a run's fixes by grade, strongest first, as in "3 equivalent, 1 untested".
func evidence(r *fix.Result) string {
	counts := map[proof.Evidence]int{}
	for _, f := range r.Findings {
		if f.Outcome == fix.Fixed {
			counts[f.Evidence]++
		}
	}
	var parts []string
	for _, grade := range slices.Backward(proof.Grades) {
		if counts[grade] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[grade], grade))
		}
	}
	return strings.Join(parts, ", ")
}

// repeats says how many fixes cost no request, or is "".
func repeats(r *fix.Result) string {
	made := slices.DeleteFunc(slices.Clone(r.Findings), func(f fix.Entry) bool { return !f.Repeat })
	if len(made) == 0 {
		return ""
	}
	return text.Count(len(made), "finding") + " fixed with no request, in the shape of a fix that the model made elsewhere"
}

// toRead returns the shapes that need reading.
func toRead(r *fix.Result) []fix.Shape {
	return slices.DeleteFunc(slices.Clone(r.Shapes), func(s fix.Shape) bool { return !s.Read })
}

// readingList is toRead, and then each fix to read that an earlier release left without a shape.
func readingList(r *fix.Result) []fix.Shape {
	shapes, entries := toRead(r), entriesByID(r)
	for _, reading := range r.ReadFirst {
		if len(reading.Findings) > 0 && entries[reading.Findings[0]].Shape == "" {
			shapes = append(shapes, fix.Shape{Reading: reading, ToRead: len(reading.Findings)})
		}
	}
	return shapes
}

// reading says how many fixes need no reading and why, and how much is left. It is "" for a run that does not say.
func reading(r *fix.Result) string {
	if len(r.Shapes) == 0 {
		return ""
	}
	var same, compared, approved int
	for _, f := range r.Findings {
		switch {
		case f.Read == nil || *f.Read:
		case f.Approved || f.Evidence.Below(proof.Compared):
			approved++
		case f.Evidence == proof.Equivalent:
			same++
		default:
			compared++
		}
	}
	var reasons []string
	for i, reason := range []string{"the same compiled program", "a linter's safe edit that ran as before", "approved"} {
		if n := []int{same, compared, approved}[i]; n > 0 {
			reasons = append(reasons, fmt.Sprintf("%s: %d", reason, n))
		}
	}
	vouched := same + compared + approved
	left := fmt.Sprintf("%d to read, in %s", r.Counts.Fixed-vouched, text.Count(len(toRead(r)), "shape"))
	if vouched == 0 {
		return left
	}
	if vouched == r.Counts.Fixed {
		left = "none to read"
	}
	return fmt.Sprintf("%s; no reading needed for %d (%s)", left, vouched, strings.Join(reasons, "; "))
}

// summary is a fix run in one sentence.
func summary(r *fix.Result) string {
	c := r.Counts
	switch {
	case c.Found == 0 && r.Status == run.Done:
		return "No findings: there was nothing to fix."
	case c.Found == 0:
		return "Nothing is proved yet."
	}
	sentence := fmt.Sprintf("Fixed %d of %s", c.Fixed, text.Count(c.Found, "finding"))
	for _, rest := range []struct {
		n       int
		outcome fix.Outcome
	}{{c.Escalated, fix.Escalated}, {c.Failed, fix.Failed}, {c.Skipped, fix.Skipped}} {
		if rest.n > 0 {
			sentence += fmt.Sprintf(", %d %s", rest.n, rest.outcome)
		}
	}
	return sentence + "."
}

// A leftover is the findings that failed, or were skipped, for one reason.
type leftover struct {
	Outcome  fix.Outcome
	Reason   string
	Findings []string
}

func leftovers(r *fix.Result) []leftover {
	var all []leftover
	index := map[[2]string]int{}
	for _, f := range r.Findings {
		if f.Outcome != fix.Failed && f.Outcome != fix.Skipped {
			continue
		}
		key := [2]string{string(f.Outcome), f.Reason}
		if _, seen := index[key]; !seen {
			index[key] = len(all)
			all = append(all, leftover{Outcome: f.Outcome, Reason: f.Reason})
		}
		all[index[key]].Findings = append(all[index[key]].Findings, f.ID)
	}
	return all
}

func entriesByID(r *fix.Result) map[string]fix.Entry {
	entries := make(map[string]fix.Entry, len(r.Findings))
	for _, f := range r.Findings {
		entries[f.ID] = f
	}
	return entries
}
