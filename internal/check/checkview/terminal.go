// Package checkview shows the result of pawl check: in the terminal, and in formats for other programs.
package checkview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

var severityTones = map[finding.Severity]report.Tone{finding.Error: report.Bad, finding.Warning: report.Caution, finding.Info: report.Faint}

// Draw draws the open findings, a line each in the form that editors follow, and then their counts.
func Draw(t *report.Terminal, result *check.Result) {
	for _, f := range result.Findings {
		if !f.Open() {
			continue
		}
		t.Printf("%s: %s: %s %s\n", t.Paint(report.Strong, text.Line(position(f))), t.Paint(severityTones[f.Severity], string(f.Severity)),
			text.Line(f.Message), t.Paint(report.Faint, "["+text.Line(f.Rule)+"]"))
	}
	if tallies := tallyRules(result.Findings); len(tallies) > 1 {
		const shown = 15
		tallies, more := report.First(tallies, shown)
		var rows [][]string
		for _, tally := range tallies {
			editable := strconv.Itoa(tally.editable)
			if tally.editable == 0 && slices.Contains(result.Fixers, tally.check) {
				editable = "up to its fixer"
			}
			rows = append(rows, []string{text.Line(tally.rule), text.Line(tally.check), strconv.Itoa(tally.open), editable})
		}
		if more > 0 {
			rows = append(rows, []string{t.Paint(report.Faint, "and "+text.Count(more, "more rule"))})
		}
		t.Gap()
		t.Table([]string{"Rule", "Check", "Findings", "With an edit"}, rows)
	}
	t.Gap()
	tone := report.Good
	if result.Counts.Open > 0 {
		tone = report.Bad
	}
	t.Item(tone, "%s", text.Line(summary(result)))
	t.Field("Baseline", baselineSummary(result))
	t.Next(afterCheck(result))
}

// DrawWarnings draws what a check left out.
func DrawWarnings(t *report.Terminal, warnings []string) {
	warnings, more := report.First(warnings, 50)
	for _, warning := range warnings {
		t.Item(report.Caution, "%s", text.Line(warning))
	}
	if more > 0 {
		t.Item(report.Caution, "and %s, which --json lists", text.Count(more, "more warning"))
	}
}

func position(f finding.Finding) string {
	if f.Line > 0 && f.Column > 0 {
		return f.Place() + ":" + strconv.Itoa(f.Column)
	}
	return f.Place()
}

type ruleTally struct {
	check, rule    string
	open, editable int
}

// tallyRules counts the open findings by rule, the commonest first.
func tallyRules(findings []finding.Finding) []ruleTally {
	tallies := map[[2]string]ruleTally{}
	for _, f := range findings {
		if !f.Open() {
			continue
		}
		key := [2]string{f.Check, f.Rule}
		tally := ruleTally{f.Check, f.Rule, tallies[key].open + 1, tallies[key].editable}
		if f.Fix != nil {
			tally.editable++
		}
		tallies[key] = tally
	}
	return slices.SortedFunc(maps.Values(tallies), func(a, b ruleTally) int {
		return cmp.Or(cmp.Compare(b.open, a.open), strings.Compare(a.rule, b.rule), strings.Compare(a.check, b.check))
	})
}

func summary(result *check.Result) string {
	counts, noun := result.Counts, "finding"
	if result.Baseline != nil {
		noun = "new finding"
	}
	open := text.Count(counts.Open, noun)
	if counts.Open == 0 {
		open = "No " + noun + "s"
	}
	if len(result.Checks) > 0 {
		open += " from " + strings.Join(result.Checks, ", ")
	}
	parts := []string{open}
	for _, part := range []struct {
		count int
		words string
	}{
		{counts.Editable, "with the linter's edit"}, {counts.Unsafe, "with an unsafe edit"},
		{counts.Exempt, "exempt"}, {counts.Baselined, "in the baseline"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.words))
		}
	}
	return strings.Join(parts, "; ")
}

func baselineSummary(result *check.Result) string {
	state := result.Baseline
	switch {
	case state == nil:
	case state.Updated && result.Counts.Open > 0:
		return fmt.Sprintf("%s holds %s: %d dropped, and none added, as it only shrinks without --accept-new",
			check.BaselineFile, text.Count(state.Size, "finding"), state.Gone)
	case state.Updated:
		return fmt.Sprintf("%s holds %s: %d dropped, %d added", check.BaselineFile,
			text.Count(state.Size, "finding"), state.Gone, state.Added)
	case state.Gone > 0:
		return fmt.Sprintf("%d of its %s gone; drop them so that they cannot return", state.Gone, text.Count(state.Size, "finding"))
	}
	return ""
}

func afterCheck(result *check.Result) string {
	hasFixer := func(f finding.Finding) bool { return f.Open() && slices.Contains(result.Fixers, f.Check) }
	switch state := result.Baseline; {
	case result.Counts.Editable > 0, slices.ContainsFunc(result.Findings, hasFixer):
		return "pawl fix"
	case result.Counts.Unsafe > 0:
		return "pawl fix --unsafe-edits"
	case result.Counts.Open > 0:
		return "pawl fix --model MODEL"
	case state != nil && state.Gone > 0 && !state.Updated:
		return "pawl check --update-baseline"
	}
	return ""
}
