package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/proof"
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

func (t *Terminal) fixRun(r *fix.Result) {
	t.warnings(r.Warnings)
	t.readFirst(r)
	t.ruleCounts(r)
	t.escalations(r)
	t.leftovers(r)
	t.Gap()
	tone := Good
	if r.Status != run.Done || r.Counts.Fixed == 0 && r.Counts.Found > 0 {
		tone = Caution
	}
	t.Item(tone, "%s", t.Paint(Strong, fixSummary(r)))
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
	if r.Effort != (fix.Effort{}) {
		t.Field("Proof", effort(r.Effort))
		t.sandbox(r.Sandbox)
	}
	if r.Counts.Fixed+r.Counts.Escalated > 0 {
		t.Field("Report", "pawl report "+r.ID+" -o report.html")
	}
}

func (t *Terminal) warnings(warnings []string) {
	for _, warning := range warnings {
		t.Item(Caution, "%s", text.Safe(warning))
	}
}

func (t *Terminal) sandbox(s proof.Sandbox) {
	if s.Active {
		t.Field("Sandbox", sandbox(s))
	} else {
		t.Field("Sandbox", t.Paint(Caution, sandbox(s)))
	}
}

func (t *Terminal) more(n int, runID string) {
	if n > 0 {
		t.Hang(indent, t.Paint(Faint, fmt.Sprintf("and %d more: pawl report %s", n, runID)))
	}
}

func (t *Terminal) readFirst(r *fix.Result) {
	shown, more := first(r.ReadFirst, maxReadings)
	if len(shown) == 0 {
		return
	}
	t.Heading("Read these fixes first")
	rows := make([][]string, len(shown))
	for i, reading := range shown {
		rows[i] = []string{place(reading.Path, reading.Line), t.Paint(Faint, text.Line(reading.Rule)), text.Line(reading.Why)}
	}
	t.Table(nil, rows)
	t.more(more, r.ID)
}

func (t *Terminal) ruleCounts(r *fix.Result) {
	if len(r.Rules) == 0 {
		return
	}
	t.Heading("Findings by rule")
	var rows [][]string
	for _, rule := range r.Rules {
		rows = append(rows, t.countsRow(text.Line(rule.Rule), rule.Counts))
	}
	rows = append(rows, t.countsRow(t.Paint(Strong, "total"), r.Counts))
	t.Table([]string{"rule", "found", "fixed", "escalated", "failed", "skipped"}, rows)
}

func (t *Terminal) countsRow(name string, c fix.Counts) []string {
	return []string{name, t.count(Normal, c.Found), t.count(Good, c.Fixed), t.count(Caution, c.Escalated), t.count(Bad, c.Failed), t.count(Normal, c.Skipped)}
}

func (t *Terminal) count(tone Tone, n int) string {
	if n == 0 {
		tone = Faint
	}
	return t.Paint(tone, strconv.Itoa(n))
}

func (t *Terminal) escalations(r *fix.Result) {
	shown, more := first(r.Escalations, maxEscalations)
	if len(shown) == 0 {
		return
	}
	t.Heading("Escalations")
	entries := entriesByID(r)
	for _, e := range shown {
		t.Item(Caution, "%s, %s: %s", t.Paint(Strong, text.Line(e.Rule)), text.Count(len(e.Findings), "finding"), cause(e))
		t.Hang(indent, text.Clip(text.Line(e.Reason), maxReasonBytes))
		ids, others := first(e.Findings, maxPlaces)
		for _, id := range ids {
			t.Hang(indent, t.Paint(Faint, id)+"  "+place(entries[id].Path, entries[id].Line))
		}
		t.more(others, r.ID)
	}
	t.more(more, r.ID)
}

func (t *Terminal) leftovers(r *fix.Result) {
	shown, more := first(leftovers(r), maxLeftovers)
	if len(shown) == 0 {
		return
	}
	t.Heading("Left as they were")
	rows := make([][]string, len(shown))
	for i, left := range shown {
		rows[i] = []string{strconv.Itoa(len(left.Findings)), string(left.Outcome), text.Clip(text.Line(left.Reason), maxReasonBytes)}
	}
	t.Table(nil, rows)
	t.more(more, r.ID)
}

// Plan draws what a fix run would do.
func (t *Terminal) Plan(plan *fix.Plan) {
	t.warnings(plan.Warnings)
	t.plannedEdits(plan)
	var rows [][]string
	withEdit := 0
	for _, rule := range plan.Rules {
		rows = append(rows, []string{text.Line(rule.Rule), t.count(Normal, rule.Found), t.count(Good, rule.WithEdit)})
		withEdit += rule.WithEdit
	}
	if len(rows) > 0 {
		t.Heading("Findings by rule")
		t.Table([]string{"rule", "found", "with an edit"}, append(rows, []string{t.Paint(Strong, "total"), t.count(Normal, plan.Counts.Found), t.count(Good, withEdit)}))
	}
	t.Heading("Dry run: %s, %d with a linter's edit. Nothing was changed.", text.Count(plan.Counts.Found, "finding"), withEdit)
	t.Field("Checks", namesOrNone(plan.Checks))
	t.Field("Tests", namesOrNone(plan.Tests))
	t.Field("Model", text.Line(plan.Model))
	t.sandbox(plan.Sandbox)
	if plan.Counts.Found == 0 {
		return
	}
	t.Field("Estimate", fmt.Sprintf("%s and %s, if every patch is proved at once. The checks just took %.1fs.",
		effort(plan.Estimate.Effort), text.Count(plan.Estimate.Requests, "model request"), plan.Estimate.CheckSeconds))
	t.Field("Next", "run the same command without "+t.Paint(Command, "--dry-run"))
}

const maxPlannedEdits = 20

func (t *Terminal) plannedEdits(plan *fix.Plan) {
	var rows [][]string
	unsafe := 0
	for _, f := range plan.Findings {
		if f.HasEdit {
			rows = append(rows, []string{place(f.Path, f.Line), t.Paint(Faint, text.Line(f.Rule)), text.Clip(text.Line(f.Message), briefBytes)})
		} else if f.UnsafeEdit {
			unsafe++
		}
	}
	if shown, more := first(rows, maxPlannedEdits); len(shown) > 0 {
		t.Heading("Findings with a linter's edit")
		t.Table(nil, shown)
		if more > 0 {
			t.Hang(indent, t.Paint(Faint, fmt.Sprintf("and %d more: --json lists them all", more)))
		}
	}
	if unsafe > 0 {
		t.Item(Normal, "--unsafe-edits would try an edit for %s.", text.Count(unsafe, "more finding"))
	}
}

func namesOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return text.Line(strings.Join(names, ", "))
}
