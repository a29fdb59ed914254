// Package cancelview shows cancellations and services to people: in the terminal, and as a report.
package cancelview

import (
	"cmp"
	"fmt"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// Draw draws how a cancellation ended, and what was sent.
func Draw(t *report.Terminal, r *cancel.Result) {
	tone := report.Bad
	if r.Success {
		tone = report.Good
	} else if r.Reason == cancel.Unconfirmed {
		tone = report.Caution
	}
	if r.Summary != "" {
		t.Item(tone, "%s", text.Line(r.Summary))
		t.Gap()
	}
	t.Field("Service", text.Line(r.Service))
	result := string(r.Reason)
	if r.Verified {
		result += ", verified"
	} else if result != "" {
		result += ", not verified"
	}
	if r.Turns > 0 && result != "" {
		result += ", after " + text.Count(r.Turns, "turn")
	}
	t.Field("Result", result)
	t.Field("Page", text.Line(r.FinalURL))
	for _, write := range r.Writes {
		switch name := text.Line(write.String()); {
		case write.Unanswered():
			t.Field("Sent", name+t.Paint(report.Caution, " (no answer)"))
		case write.Fate == guard.Approved && write.Status == 0:
			t.Field("Sent", name)
		case write.Fate == guard.Approved:
			t.Field("Sent", name+t.Paint(report.Faint, fmt.Sprintf(" (HTTP %d)", write.Status)))
		case write.Fate == guard.Dropped && !r.Success:
			t.Field("Dropped", name)
		}
	}
	t.Path("Receipt", r.Receipt)
	t.Path("Steps", r.ServiceFile)
}

// DrawServices draws the services that are known by name.
func DrawServices(t *report.Terminal, services []service.Listed) {
	var rows [][]string
	for _, s := range services {
		about := text.Line(cmp.Or(s.Description, s.StartURL))
		if s.Problem != "" {
			about = t.Paint(report.Bad, text.Line(s.Problem))
		}
		rows = append(rows, []string{text.Line(s.Name), fmt.Sprint(s.Steps), about})
	}
	t.Table([]string{"service", "steps", "about"}, rows)
	t.Gap()
	t.Hang("", "Add your own as YAML files in "+text.Safe(service.UserDir()))
}
