package codetools

import (
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// origins relates a file to how it stood before the current reply, since the model wrote all the
// line numbers in that reply before any of its edits were made.
type origins struct {
	// numbers holds the former number of each line, or 0 for a line that the reply wrote.
	numbers []int
	// count is the former number of lines.
	count int
}

func (s *Session) originsOf(d *document) origins {
	if o, edited := s.origins[d.path]; edited {
		return o
	}
	o := origins{numbers: make([]int, len(d.lines)), count: len(d.lines)}
	for i := range o.numbers {
		o.numbers[i] = i + 1
	}
	return o
}

func (o origins) after(hunks []textdiff.Hunk) origins {
	o.numbers = splice(o.numbers, hunks, func(textdiff.Hunk) int { return 0 })
	return o
}

// check refuses a range that names no line. An end past the last line is fine.
func (o origins) check(name string, first, last int) error {
	switch {
	case first < 1:
		return fmt.Errorf("start_line is %d, but lines count from 1", first)
	case last < first:
		return fmt.Errorf("end_line %d is before start_line %d", last, first)
	case first > max(o.count, 1):
		return fmt.Errorf("start_line %d is past the end of %s, which has %s", first, name, text.Count(o.count, "line"))
	}
	return nil
}

// exactly returns where the former lines first to last now are, as [start, end), if they are intact.
func (o origins) exactly(first, last int) (start, end int, intact bool) {
	if o.count == 0 {
		return 0, 0, len(o.numbers) == 0
	}
	last = min(last, o.count)
	start, end = slices.Index(o.numbers, first), slices.Index(o.numbers, last)+1
	return start, end, start >= 0 && end-start == last-first+1 && !slices.Contains(o.numbers[start:end], 0)
}

// around returns the lines, as [start, end), that now stand between the neighbours of first to last.
func (o origins) around(first, last int) (start, end int) {
	for i, number := range o.numbers {
		if number > last {
			return start, i
		}
		if number > 0 && number < first {
			start = i + 1
		}
	}
	return start, len(o.numbers)
}
