package fixview

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// adopted says in a sentence whether an adoption is complete.
func adopted(a *fix.Adoption) string {
	rules := text.Line(strings.Join(a.Rules, ", "))
	switch {
	case len(a.ByHand) > 0:
		return fmt.Sprintf("Not adopted yet: %s must be turned on by hand.", rules)
	case len(a.Unmarked) > 0:
		return fmt.Sprintf("Turned on %s, but the linter reports %s that pawl could not mark.", rules, text.Count(len(a.Unmarked), "finding"))
	case a.Others > 0:
		return fmt.Sprintf("Adopted %s. The linter still reports %s of other rules, as it did before.", rules, text.Count(a.Others, "finding"))
	}
	return fmt.Sprintf("Adopted %s: the linter passes with %s on.", rules, map[bool]string{true: "it", false: "them"}[len(a.Rules) == 1])
}

// title names a run as a pull request.
func title(r *fix.Result) string {
	fixed := fmt.Sprintf("%d of %s", r.Counts.Fixed, text.Count(r.Counts.Found, "finding"))
	if r.Adoption == nil {
		return "Fix " + fixed
	}
	return fmt.Sprintf("Adopt %s, and fix %s", text.Clip(text.Line(strings.Join(r.Adoption.Rules, ", ")), report.BriefBytes), fixed)
}

// marked says what hides the findings that are left, or is "".
func marked(r *fix.Result) string {
	toFix, suppressed := 0, 0
	for _, f := range r.Findings {
		if f.Suppressed != "" {
			suppressed++
		} else if f.Marked {
			toFix++
		}
	}
	if r.Adoption != nil {
		toFix = max(r.Adoption.Marked-suppressed, 0)
	}
	var parts []string
	if toFix > 0 {
		parts = append(parts, text.Count(toFix, "finding")+" for a later pawl fix")
	}
	if suppressed > 0 {
		parts = append(parts, fmt.Sprintf("%d as false or by design", suppressed))
	}
	return strings.Join(parts, ", ")
}

// describeAdoption adds to a report what the branch holds beside its fixes.
func describeAdoption(d *report.Document, r *fix.Result) {
	d.Facts = append(d.Facts, report.Facts(report.Prose("Marked", marked(r)))...)
	a := r.Adoption
	if a == nil {
		return
	}
	d.Summary = adopted(a) + " " + d.Summary
	d.Facts = append(d.Facts, report.Facts(report.Code("Config", a.Config...))...)
	byHand := report.Section{ID: "by-hand", Title: "To do by hand"}
	for _, edit := range a.ByHand {
		byHand.Cards = append(byHand.Cards, report.Card{
			Title: edit.File, Detail: edit.Why, Blocks: report.Blocks(report.Block{Title: "The lines to add", Text: edit.Lines}),
		})
	}
	for _, f := range a.Unmarked {
		byHand.Cards = append(byHand.Cards, report.Card{Title: f.Selector(), Detail: f.Why})
	}
	d.Add(byHand)
}

// drawLeftToDo shows what keeps an adoption from being complete.
func drawLeftToDo(t *report.Terminal, r *fix.Result) {
	if r.Adoption == nil {
		return
	}
	for _, edit := range r.Adoption.ByHand {
		t.Heading("Add these lines to %s", text.Line(edit.File))
		t.Hang("  ", "It was left alone: "+text.Clip(text.Line(edit.Why), maxReasonBytes)+".")
		t.Printf("\n%s\n", text.Safe(edit.Lines))
	}
	if shown, more := report.First(r.Adoption.Unmarked, maxEscalations); len(shown) > 0 {
		t.Heading("Fix or mark these by hand")
		var rows [][]string
		for _, f := range shown {
			rows = append(rows, []string{report.Place(f.Path, f.Line), text.Line(f.Rule), text.Line(f.Why)})
		}
		t.Table(nil, rows)
		t.More(more, report.AllInJSON)
	}
}

func drawAdoption(t *report.Terminal, r *fix.Result) {
	if a := r.Adoption; a != nil {
		tone := report.Good
		if !a.Complete() || a.Others > 0 {
			tone = report.Caution
		}
		t.Item(tone, "%s", t.Paint(report.Strong, adopted(a)))
		t.Field("Config", text.Line(strings.Join(a.Config, ", ")))
	}
	t.Field("Marked", marked(r))
}
