package fixview

import (
	"strconv"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

const maxParts = 20

func drawParts(t *report.Terminal, r *fix.Result) {
	shown, more := report.First(r.Parts, maxParts)
	if len(shown) == 0 {
		return
	}
	t.Heading("Parts, each proved alone")
	rows := make([][]string, len(shown))
	for i, part := range shown {
		rows[i] = []string{text.Line(part.Name), count(t, report.Good, part.Fixed), text.Line(part.Branch)}
	}
	t.Table([]string{"part", "fixed", "branch"}, rows)
	t.More(more, "pawl report "+r.ID)
}

func (c fixCards) parts() report.Section {
	section := report.Section{
		ID: "parts", Title: "Parts", Header: []string{"Part", "Fixed", "Branch"},
		Intro: "Each branch holds some of the fixes, and was proved without the others.",
	}
	for _, part := range c.Parts {
		section.Rows = append(section.Rows, report.Row{Cells: []string{part.Name, strconv.Itoa(part.Fixed), part.Branch}})
	}
	return section
}
