// Package textdiff compares and merges texts line by line.
package textdiff

import (
	"slices"
	"sort"
	"strings"
)

// A Hunk replaces the old lines [OldStart, OldEnd) by the new lines [NewStart, NewEnd), counted from 0.
type Hunk struct {
	OldStart, OldEnd int
	NewStart, NewEnd int
}

// maxEditDistance bounds the quadratic search; a stretch that differs more becomes one hunk.
const maxEditDistance = 1500

// Lines splits content into lines that keep their line ends.
func Lines(content []byte) []string {
	return slices.Collect(strings.Lines(string(content)))
}

// Hunks returns the changed lines between two texts, in order.
func Hunks(before, after []byte) []Hunk {
	return Compare(Lines(before), Lines(after))
}

// Compare returns the changes between two sequences, such as lines or tokens.
//
// It anchors on items that are unique on both sides before it searches, because the diff libraries
// at hand give up after about a hundred changes, and a linter's fixes to one file can be thousands.
func Compare(before, after []string) []Hunk {
	return compare(nil, before, after, Hunk{0, len(before), 0, len(after)})
}

func compare(hunks []Hunk, a, b []string, h Hunk) []Hunk {
	for h.OldStart < h.OldEnd && h.NewStart < h.NewEnd && a[h.OldStart] == b[h.NewStart] {
		h.OldStart++
		h.NewStart++
	}
	for h.OldStart < h.OldEnd && h.NewStart < h.NewEnd && a[h.OldEnd-1] == b[h.NewEnd-1] {
		h.OldEnd--
		h.NewEnd--
	}
	if h.OldStart == h.OldEnd && h.NewStart == h.NewEnd {
		return hunks
	}
	if h.OldStart == h.OldEnd || h.NewStart == h.NewEnd {
		return append(hunks, h)
	}
	same := anchors(a, b, h)
	if len(same) == 0 {
		same = commonItems(a, b, h)
	}
	if len(same) == 0 {
		return append(hunks, h)
	}
	for _, p := range same {
		hunks = compare(hunks, a, b, Hunk{h.OldStart, p.old, h.NewStart, p.new})
		h.OldStart, h.NewStart = p.old+1, p.new+1
	}
	return compare(hunks, a, b, h)
}

type pair struct{ old, new int }

// anchors returns the longest ordered run of items that occur exactly once on each side.
func anchors(a, b []string, h Hunk) []pair {
	type occurrence struct{ inOld, inNew, at int }
	seen := make(map[string]occurrence, h.NewEnd-h.NewStart)
	for j := h.NewStart; j < h.NewEnd; j++ {
		seen[b[j]] = occurrence{inNew: seen[b[j]].inNew + 1, at: j}
	}
	for _, item := range a[h.OldStart:h.OldEnd] {
		if o, ok := seen[item]; ok {
			o.inOld++
			seen[item] = o
		}
	}
	var unique []pair
	for i := h.OldStart; i < h.OldEnd; i++ {
		if o := seen[a[i]]; o.inOld == 1 && o.inNew == 1 && len(strings.TrimSpace(a[i])) > 1 {
			unique = append(unique, pair{i, o.at})
		}
	}
	return longestIncreasing(unique)
}

func longestIncreasing(pairs []pair) []pair {
	var tails []int
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(tails), func(k int) bool { return pairs[tails[k]].new > p.new })
		if length > 0 {
			previous[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	if len(tails) == 0 {
		return nil
	}
	run := make([]pair, len(tails))
	for k, i := len(run)-1, tails[len(tails)-1]; k >= 0; k, i = k-1, previous[i] {
		run[k] = pairs[i]
	}
	return run
}

// commonItems returns a longest common subsequence, by Myers' algorithm, or nil past maxEditDistance.
func commonItems(a, b []string, h Hunk) []pair {
	a, b = a[h.OldStart:h.OldEnd], b[h.NewStart:h.NewEnd]
	// reach[d][i] is how far along a one gets with d edits, of which i are deletions.
	var reach [][]int32
	for d := 0; d <= maxEditDistance; d++ {
		reach = append(reach, make([]int32, d+1))
		for i := 0; i <= d; i++ {
			x, _ := stepInto(reach, d, i)
			y := x - (2*i - d)
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			reach[d][i] = int32(x)
			if x >= len(a) && y >= len(b) {
				return backtrack(reach, i, h)
			}
		}
	}
	return nil
}

// stepInto returns where the best path to reach[d][i] stands after its last edit, and where it came from.
func stepInto(reach [][]int32, d, i int) (x, from int) {
	switch {
	case d == 0:
		return 0, 0
	case i == 0 || (i < d && reach[d-1][i-1] < reach[d-1][i]):
		return int(reach[d-1][i]), i
	}
	return int(reach[d-1][i-1]) + 1, i - 1
}

func backtrack(reach [][]int32, i int, h Hunk) []pair {
	var same []pair
	for d := len(reach) - 1; d >= 0; d-- {
		start, from := stepInto(reach, d, i)
		for x := int(reach[d][i]) - 1; x >= start; x-- {
			same = append(same, pair{h.OldStart + x, h.NewStart + x - (2*i - d)})
		}
		i = from
	}
	slices.Reverse(same)
	return same
}
