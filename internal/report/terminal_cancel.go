package report

import (
	"cmp"
	"fmt"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/text"
)

func (t *Terminal) cancelRun(r *cancel.Result) {
	tone := Bad
	if r.Success {
		tone = Good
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
		case write.Fate == guard.Approved && write.Status == 0:
			t.Field("Sent", name+t.Paint(Caution, " (no answer)"))
		case write.Fate == guard.Approved:
			t.Field("Sent", name+t.Paint(Faint, fmt.Sprintf(" (HTTP %d)", write.Status)))
		case write.Fate == guard.Dropped && !r.Success:
			t.Field("Dropped", name)
		}
	}
	t.path("Receipt", r.Receipt)
	t.path("Steps", r.ServiceFile)
}

// path is Field for a file, whose name must not be wrapped.
func (t *Terminal) path(label, file string) {
	if file != "" {
		t.Printf("%s%s\n", t.label(label), text.Safe(file))
	}
}

// Services draws the services that are known by name.
func (t *Terminal) Services(services []service.Listed) {
	var rows [][]string
	for _, s := range services {
		about := text.Line(cmp.Or(s.Description, s.StartURL))
		if s.Problem != "" {
			about = t.Paint(Bad, text.Line(s.Problem))
		}
		rows = append(rows, []string{text.Line(s.Name), fmt.Sprint(s.Steps), about})
	}
	t.Table([]string{"service", "steps", "about"}, rows)
	t.Gap()
	t.Hang("", "Add your own as YAML files in "+text.Safe(service.UserDir()))
}
