package fixview

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

const maxParts = 20

// partsTable returns a header and a row for each part. Marks have a column if any part has some.
func partsTable(parts []fix.Part) (header []string, rows [][]string) {
	hasMarks := slices.ContainsFunc(parts, func(p fix.Part) bool { return len(p.Marked) > 0 })
	row := func(name, fixed, marked, branch string) []string {
		if hasMarks {
			return []string{name, fixed, marked, branch}
		}
		return []string{name, fixed, branch}
	}
	for _, part := range parts {
		name := text.Line(part.Name)
		if part.Last && len(parts) > 1 {
			name += " (merge last)"
		}
		rows = append(rows, row(name, strconv.Itoa(part.Fixed), strconv.Itoa(len(part.Marked)), text.Line(part.Branch)))
	}
	return row("Part", "Fixed", "Marked", "Branch"), rows
}

func drawParts(t *report.Terminal, r *fix.Result) {
	header, rows := partsTable(r.Parts)
	shown, more := report.First(rows, maxParts)
	if len(shown) == 0 {
		return
	}
	t.Heading("Parts, each proved alone")
	t.Table(strings.Fields(strings.ToLower(strings.Join(header, " "))), shown)
	t.More(more, "pawl report "+r.ID)
}

func (c fixCards) parts() report.Section {
	header, rows := partsTable(c.Parts)
	section := report.Section{
		ID: "parts", Title: "Parts", Header: header, Intro: "Each branch holds some of the work, and was proved as it stands.",
	}
	for _, cells := range rows {
		section.Rows = append(section.Rows, report.Row{Cells: cells})
	}
	return section
}
