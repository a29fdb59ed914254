// Package fixview shows a fix run to people: in the terminal, as a report, as the questions of a review,
// and as a pull request.
package fixview

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/proof/proofview"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// The terminal shows the top of each list; a report has the rest.
const (
	maxReadings    = 8
	maxEscalations = 12
	maxPlaces      = 3
	maxLeftovers   = 5
	maxReasonBytes = 300
)

// Draw draws what a fix run did, and what is left for a person.
func Draw(t *report.Terminal, r *fix.Result) {
	t.Warnings(r.Warnings)
	drawReadFirst(t, r)
	drawRules(t, r)
	drawEscalations(t, r)
	drawLeftovers(t, r)
	drawLeftToDo(t, r)
	drawParts(t, r)
	t.Gap()
	tone := report.Good
	if r.Status != run.Done || r.Counts.Fixed == 0 && r.Counts.Found > 0 {
		tone = report.Caution
	}
	t.Item(tone, "%s", t.Paint(report.Strong, summary(r)))
	drawAdoption(t, r)
	if r.Branch != nil {
		t.Field("Branch", fmt.Sprintf("%s (%s)", text.Line(*r.Branch), text.Count(len(r.Commits), "commit")))
		if r.Base != r.Head {
			t.Field("", "It starts with one more commit, of your uncommitted work.")
		}
	}
	if r.Applied {
		t.Field("Applied", "the fixes are in your working tree")
	}
	t.Field("Evidence", evidence(r))
	t.Field("Repeats", repeats(r))
	t.Field("Reading", reading(r))
	if r.Effort != (fix.Effort{}) {
		t.Field("Proof", effort(r.Effort))
		proofview.DrawJudges(t, r.Judges)
		proofview.DrawSandbox(t, r.Sandbox)
	}
	if r.Counts.Fixed+r.Counts.Escalated > 0 {
		t.Field("Report", "pawl report "+r.ID+" -o report.html")
	}
}

func drawReadFirst(t *report.Terminal, r *fix.Result) {
	shown, more := report.First(readingList(r), maxReadings)
	if len(shown) == 0 {
		return
	}
	t.Heading("Read these fixes first")
	for _, shape := range shown {
		title := t.Paint(report.Strong, text.Line(shape.Rule)) + " at " + report.Place(shape.Path, shape.Line)
		if shape.ToRead > len(shape.Findings) {
			title += fmt.Sprintf(", and %d more like it", shape.ToRead-len(shape.Findings))
		}
		if shape.ID != "" {
			title += t.Paint(report.Faint, " (shape "+shape.ID+")")
		}
		t.Hang("  ", title)
		t.Hang("    ", text.Clip(text.Line(shape.Why), maxReasonBytes))
	}
	t.More(more, "pawl report "+r.ID)
}

func drawRules(t *report.Terminal, r *fix.Result) {
	if len(r.Rules) == 0 {
		return
	}
	t.Heading("Findings by rule")
	var rows [][]string
	for _, rule := range r.Rules {
		rows = append(rows, CountsRow(t, text.Line(rule.Rule), rule.Counts))
	}
	rows = append(rows, CountsRow(t, t.Paint(report.Strong, "total"), r.Counts))
	t.Table(CountsHeader, rows)
}

// CountsHeader names the columns of a CountsRow.
var CountsHeader = []string{"rule", "found", "fixed", "escalated", "failed", "skipped"}

// CountsRow returns counts as a row of a table.
func CountsRow(t *report.Terminal, name string, c fix.Counts) []string {
	return []string{name, count(t, report.Normal, c.Found), count(t, report.Good, c.Fixed), count(t, report.Caution, c.Escalated),
		count(t, report.Bad, c.Failed), count(t, report.Normal, c.Skipped)}
}

func count(t *report.Terminal, tone report.Tone, n int) string {
	if n == 0 {
		tone = report.Faint
	}
	return t.Paint(tone, strconv.Itoa(n))
}

func drawEscalations(t *report.Terminal, r *fix.Result) {
	shown, more := report.First(r.Escalations, maxEscalations)
	if len(shown) == 0 {
		return
	}
	t.Heading("Escalations")
	entries := entriesByID(r)
	for _, e := range shown {
		t.Item(report.Caution, "%s, %s: %s", t.Paint(report.Strong, text.Line(e.Rule)), text.Count(len(e.Findings), "finding"), cause(e))
		t.Hang(report.Indent, text.Clip(text.Line(e.Reason), maxReasonBytes))
		ids, others := report.First(e.Findings, maxPlaces)
		for _, id := range ids {
			t.Hang(report.Indent, t.Paint(report.Faint, id)+"  "+report.Place(entries[id].Path, entries[id].Line))
		}
		t.More(others, "pawl report "+r.ID)
	}
	t.More(more, "pawl report "+r.ID)
}

func drawLeftovers(t *report.Terminal, r *fix.Result) {
	shown, more := report.First(leftovers(r), maxLeftovers)
	if len(shown) == 0 {
		return
	}
	t.Heading("Left as they were")
	rows := make([][]string, len(shown))
	for i, left := range shown {
		rows[i] = []string{strconv.Itoa(len(left.Findings)), string(left.Outcome), text.Clip(text.Line(left.Reason), maxReasonBytes)}
	}
	t.Table(nil, rows)
	t.More(more, "pawl report "+r.ID)
}

// DrawPlan draws what a fix run would do.
func DrawPlan(t *report.Terminal, plan *fix.Plan) {
	t.Warnings(plan.Warnings)
	drawPlannedEdits(t, plan)
	drawExamples(t, plan)
	var rows [][]string
	withEdit := 0
	for _, rule := range plan.Rules {
		rows = append(rows, []string{text.Line(rule.Rule), count(t, report.Normal, rule.Found), count(t, report.Good, rule.WithEdit)})
		withEdit += rule.WithEdit
	}
	if len(rows) > 0 {
		t.Heading("Findings by rule")
		t.Table([]string{"rule", "found", "with an edit"}, append(rows,
			[]string{t.Paint(report.Strong, "total"), count(t, report.Normal, plan.Counts.Found), count(t, report.Good, withEdit)}))
	}
	t.Heading("Dry run: %s, %d with a linter's edit. Nothing was changed.", text.Count(plan.Counts.Found, "finding"), withEdit)
	t.Field("Checks", namesOrNone(plan.Checks))
	t.Field("Tests", namesOrNone(plan.Tests))
	t.Field("Model", text.Line(plan.Model))
	proofview.DrawSandbox(t, plan.Sandbox)
	if plan.Counts.Found == 0 {
		return
	}
	t.Field("Estimate", fmt.Sprintf("%s and %s, if every patch is proved at once. The checks just took %.1fs.",
		effort(plan.Estimate.Effort), text.Count(plan.Estimate.Requests, "model request"), plan.Estimate.CheckSeconds))
	if plan.Estimate.Requests > 0 {
		t.Field("Cost", plannedCost(plan.Estimate))
	}
	t.Field("Next", "run the same command without "+t.Paint(report.Command, "--dry-run"))
}

const maxPlannedEdits = 20

func drawPlannedEdits(t *report.Terminal, plan *fix.Plan) {
	var rows [][]string
	unsafe := 0
	for _, f := range plan.Findings {
		if f.HasEdit {
			rows = append(rows, []string{report.Place(f.Path, f.Line), t.Paint(report.Faint, text.Line(f.Rule)),
				text.Clip(text.Line(f.Message), report.BriefBytes)})
		} else if f.UnsafeEdit {
			unsafe++
		}
	}
	if shown, more := report.First(rows, maxPlannedEdits); len(shown) > 0 {
		t.Heading("Findings with a linter's edit")
		t.Table(nil, shown)
		t.More(more, report.AllInJSON)
	}
	if unsafe > 0 {
		t.Item(report.Normal, "--unsafe-edits would try an edit for %s.", text.Count(unsafe, "more finding"))
	}
}

func namesOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return text.Line(strings.Join(names, ", "))
}

func plannedCost(e fix.Estimate) string {
	cost, limit := fmt.Sprintf("about %d tokens, at an unknown price", e.InputTokens+e.OutputTokens), "with no cap"
	if e.CostUSD != nil {
		cost = "about " + report.Dollars(*e.CostUSD)
	}
	if e.BudgetUSD > 0 {
		limit = "and the run stops at " + report.Dollars(e.BudgetUSD)
	} else if e.BudgetTokens > 0 {
		limit = fmt.Sprintf("and the run stops at %d tokens", e.BudgetTokens)
	}
	return cost + ", " + limit
}
