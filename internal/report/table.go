package report

import (
	"regexp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

const columnGap = "  "

// Table draws rows in columns, below a header that may be nil. Columns of numbers are aligned right.
// On a narrow screen the widest columns wrap.
func (t *Terminal) Table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	columns := measure(rows)
	if header != nil {
		painted := make([]string, len(header))
		for i, title := range header {
			painted[i] = t.Paint(Faint, title)
			columns[i].width = max(columns[i].width, ansi.StringWidth(title))
		}
		rows = append([][]string{painted}, rows...)
	}
	if t.columns > 0 {
		shrink(columns, t.columns-len(Indent)-len(columnGap)*(len(columns)-1))
	}
	for _, row := range rows {
		t.row(columns, row)
	}
}

type column struct {
	width int
	words bool
}

var number = regexp.MustCompile(`^(-|\$?[\d.,]+ ?(%|s|ms)?)?$`)

func measure(rows [][]string) []column {
	var columns []column
	for _, row := range rows {
		for i, cell := range row {
			if i == len(columns) {
				columns = append(columns, column{})
			}
			columns[i].width = max(columns[i].width, lipgloss.Width(cell))
			columns[i].words = columns[i].words || !number.MatchString(ansi.Strip(cell))
		}
	}
	return columns
}

// shrink narrows the widest columns until all fit in room, or none can give more.
func shrink(columns []column, room int) {
	for _, c := range columns {
		room -= c.width
	}
	for ; room < 0; room++ {
		widest := slices.MaxFunc(columns, func(a, b column) int { return a.width - b.width })
		if widest.width <= minWidth {
			return
		}
		columns[slices.Index(columns, widest)].width--
	}
}

func (t *Terminal) row(columns []column, row []string) {
	cells, height := make([][]string, len(row)), 1
	for i, cell := range row {
		cells[i] = strings.Split(wrap(cell, columns[i].width), "\n")
		height = max(height, len(cells[i]))
	}
	for y := range height {
		parts := make([]string, len(row))
		for i, lines := range cells {
			if y < len(lines) {
				parts[i] = lines[y]
			}
			parts[i] = columns[i].pad(parts[i])
		}
		t.Printf("%s\n", strings.TrimRight(Indent+strings.Join(parts, columnGap), " "))
	}
}

func (c column) pad(cell string) string {
	padding := strings.Repeat(" ", max(c.width-ansi.StringWidth(cell), 0))
	if c.words {
		return cell + padding
	}
	return padding + cell
}

// wrap breaks painted text into lines of a width, each of which closes its own paint.
func wrap(painted string, width int) string {
	if lipgloss.Width(painted) <= width {
		return painted
	}
	return lipgloss.Wrap(painted, width, "")
}
