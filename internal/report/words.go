package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// This file holds the phrases that the terminal and the documents share.

func place(path string, line int) string {
	if line == 0 {
		return text.Line(path)
	}
	return fmt.Sprintf("%s:%d", text.Line(path), line)
}

// places names lines compactly, as in "a.go:3-5,9" for each file.
func places(lines []proof.Line) []string {
	var files []string
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		if i == 0 || lines[i-1].Path != first.Path {
			files = append(files, place(first.Path, first.Line))
		} else {
			files[len(files)-1] += fmt.Sprintf(",%d", first.Line)
		}
		for i+1 < len(lines) && lines[i+1] == (proof.Line{Path: first.Path, Line: lines[i].Line + 1}) {
			i++
		}
		if lines[i] != first {
			files[len(files)-1] += fmt.Sprintf("-%d", lines[i].Line)
		}
	}
	return files
}

func cost(u run.Usage) string {
	if u.ModelCalls == 0 {
		return "no model was called"
	}
	price := "price unknown"
	if u.CostUSD != nil {
		price = dollars(*u.CostUSD)
	}
	cached := ""
	if u.CachedTokens > 0 {
		cached = fmt.Sprintf(" (%d cached)", u.CachedTokens)
	}
	embedded := ""
	if u.EmbeddingCalls > 0 {
		embedded = fmt.Sprintf(", %d embedded", u.EmbeddingTokens)
	}
	return fmt.Sprintf("%s: %s, %d tokens in%s, %d out%s", price, text.Count(u.ModelCalls, "model call"), u.InputTokens, cached, u.OutputTokens, embedded)
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

func effort(e fix.Effort) string {
	return text.Count(e.CheckRuns, "run") + " of the checks, " + text.Count(e.TestRuns, "run") + " of the tests"
}

func sandbox(s proof.Sandbox) string {
	switch {
	case s.Active:
		return "checks and tests ran in a sandbox"
	case s.Detail == "":
		return "no sandbox"
	}
	return "no sandbox: " + text.Line(s.Detail)
}

// cause says why an escalation needs a person.
func cause(e fix.Escalation) string {
	phrase := map[fix.Cause]string{
		fix.ForReview:  "a patch waits for review",
		fix.Refused:    "the proof refused the patch",
		fix.ModelAsked: "the model asks for a decision",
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
	for _, grade := range []proof.Evidence{proof.Equivalent, proof.Tested, proof.Untested} {
		if counts[grade] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[grade], grade))
		}
	}
	return strings.Join(parts, ", ")
}

var evidenceMeans = map[proof.Evidence]string{
	proof.Equivalent: "the same code once comments and layout are dropped",
	proof.Tested:     "passing tests ran every changed line that can run",
	proof.Untested:   "no passing test is known to run every changed line",
}

// fixSummary is a fix run in one sentence.
func fixSummary(r *fix.Result) string {
	c := r.Counts
	switch {
	case c.Found == 0 && r.Status == run.Done:
		return "No findings: there was nothing to fix."
	case c.Found == 0:
		return "Nothing is proved yet."
	}
	summary := fmt.Sprintf("Fixed %d of %s", c.Fixed, text.Count(c.Found, "finding"))
	for _, rest := range []struct {
		n       int
		outcome fix.Outcome
	}{{c.Escalated, fix.Escalated}, {c.Failed, fix.Failed}, {c.Skipped, fix.Skipped}} {
		if rest.n > 0 {
			summary += fmt.Sprintf(", %d %s", rest.n, rest.outcome)
		}
	}
	return summary + "."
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

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// first returns at most limit items, and how many are left over.
func first[T any](items []T, limit int) (shown []T, more int) {
	shown = items[:min(len(items), limit)]
	return shown, len(items) - len(shown)
}
