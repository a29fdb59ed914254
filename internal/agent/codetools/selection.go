package codetools

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/text"
)

const gap = "\n..."

// A selection is the lines that a first message shows, chosen by what they are worth while room lasts.
type selection struct {
	outline *Outline
	room    int
	shown   map[string]map[int]bool
	// order lists the files as they were first shown.
	order []string
}

func (e *selection) heading(name string) string {
	return fmt.Sprintf("\n\n%s, %s:", name, text.Count(e.outline.lineCount(name), "line"))
}

func (o *Outline) lineCount(name string) int {
	file := o.file(name)
	if file.Text == "" || strings.HasSuffix(file.Text, "\n") {
		return strings.Count(file.Text, "\n")
	}
	return strings.Count(file.Text, "\n") + 1
}

func (e *selection) numbered(l line) string {
	return fmt.Sprintf("\n%d|%s", l.number, agent.Fit(e.outline.file(l.path).Line(l.number), maxLineBytes))
}

// add shows each part, whole or not at all, that fits in limit bytes with those before it. It returns how many did.
func (e *selection) add(limit int, parts ...[]line) (added int) {
	limit = min(limit, e.room)
	for _, part := range parts {
		cost := 0
		for i, l := range part {
			shown := e.shown[l.path]
			if i == 0 && shown == nil {
				cost += agent.WireSize(e.heading(l.path))
			} else if i == 0 && !shown[l.number-1] && !shown[l.number] && !shown[l.number+1] {
				cost += agent.WireSize(gap)
			}
			if !shown[l.number] {
				cost += agent.WireSize(e.numbered(l))
			}
		}
		if cost > limit {
			continue
		}
		limit, e.room, added = limit-cost, e.room-cost, added+1
		e.show(part)
	}
	return added
}

func (e *selection) show(lines []line) {
	for _, l := range lines {
		if e.shown[l.path] == nil {
			e.shown[l.path], e.order = map[int]bool{}, append(e.order, l.path)
		}
		e.shown[l.path][l.number] = true
	}
}

// addNearest shows lines in their order, until one does not fit in limit bytes with those before it.
func (e *selection) addNearest(limit int, lines []line) {
	floor := e.room - limit
	for _, l := range lines {
		if e.add(e.room-floor, []line{l}) == 0 {
			return
		}
	}
}

// String puts the files that hold the findings last, next to what the model is asked to do.
func (e *selection) String() string {
	var out strings.Builder
	for _, name := range slices.Backward(e.order) {
		out.WriteString(e.heading(name))
		numbers := slices.Sorted(maps.Keys(e.shown[name]))
		for i, n := range numbers {
			if i > 0 && numbers[i-1] != n-1 {
				out.WriteString(gap)
			}
			out.WriteString(e.numbered(line{name, n}))
		}
	}
	return out.String()
}
