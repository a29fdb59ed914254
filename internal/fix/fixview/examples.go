package fixview

import (
	"slices"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

const (
	maxExamples     = 8
	maxExampleLines = 16
)

// drawExamples shows what each rule that was turned on asks for.
func drawExamples(t *report.Terminal, plan *fix.Plan) {
	rules := slices.DeleteFunc(slices.Clone(plan.Rules), func(r fix.PlannedRule) bool { return r.Example == nil })
	shown, more := report.First(rules, maxExamples)
	for _, rule := range shown {
		example := rule.Example
		t.Heading("An example of %s", text.Line(rule.Rule))
		t.Hang("  ", report.Place(example.Path, example.Line)+"  "+text.Clip(text.Line(example.Message), maxReasonBytes))
		if example.Diff != "" {
			t.Diff(example.Diff, maxExampleLines)
		} else if example.Code != "" {
			t.Block(example.Code, 1)
		}
	}
	t.More(more, report.AllInJSON)
}
