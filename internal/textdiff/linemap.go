package textdiff

import "sort"

// A LineMap follows lines, counted from 1, from one version of a text to the next.
type LineMap []Hunk

// NewLineMap maps the lines of before to those of after.
func NewLineMap(before, after []byte) LineMap { return Hunks(before, after) }

// Forward returns where an old line went: the same line if it was kept, or else the lines first
// to last that replaced its hunk, where last < first means none.
func (m LineMap) Forward(line int) (first, last int, kept bool) {
	i := sort.Search(len(m), func(i int) bool { return m[i].OldEnd >= line })
	if i < len(m) && m[i].OldStart < line {
		return m[i].NewStart + 1, m[i].NewEnd, false
	}
	if i > 0 {
		line += m[i-1].NewEnd - m[i-1].OldEnd
	}
	return line, line, true
}

// Reverse returns the map from the new lines to the old.
func (m LineMap) Reverse() LineMap {
	reversed := make(LineMap, len(m))
	for i, h := range m {
		reversed[i] = Hunk{h.NewStart, h.NewEnd, h.OldStart, h.OldEnd}
	}
	return reversed
}
