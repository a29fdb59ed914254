package fix

import (
	"cmp"
	"slices"

	"github.com/pawl/pawl/internal/proof"
)

// A layout says which patches edit which lines of their base.
type layout map[string][]stretch

type stretch struct{ first, last, patch int }

func layOut(base *sources, patches []*patch, indexes []int) layout {
	l := layout{}
	for _, i := range indexes {
		for _, e := range patches[i].Edits {
			first, last := base.lines(e)
			l[e.Path] = append(l[e.Path], stretch{first, last, i})
		}
	}
	return l
}

func (s stretch) distance(span proof.Span) int {
	return max(s.first-max(span.Last, span.First), span.First-s.last, 0)
}

// nearest lists the few patches that are nearest to a span in its file, the nearest first.
func (l layout) nearest(span proof.Span, most int) (patches []int) {
	byDistance := func(a, b stretch) int { return cmp.Compare(a.distance(span), b.distance(span)) }
	for _, s := range slices.SortedStableFunc(slices.Values(l[span.Path]), byDistance) {
		if len(patches) < most && !slices.Contains(patches, s.patch) {
			patches = append(patches, s.patch)
		}
	}
	return patches
}

// at lists the patches that edit a span, or else the one nearest to it in its file.
func (l layout) at(span proof.Span) []int {
	var patches []int
	least := -1
	for _, s := range l[span.Path] {
		switch distance := s.distance(span); {
		case least < 0 || distance < least:
			least, patches = distance, append(patches[:0], s.patch)
		case distance == 0 && !slices.Contains(patches, s.patch):
			patches = append(patches, s.patch)
		}
	}
	return patches
}

// cameFrom returns the lines of the base that became a line of the new tree. In a hunk that kept its
// length, that is the line in the same place.
func cameFrom(diff *proof.Diff, path string, line int) proof.Span {
	from, kept := diff.Backward(path, line)
	if kept || from.Last <= from.First {
		return from
	}
	if to, _ := diff.Forward(from.Path, from.First); to.Last-to.First == from.Last-from.First {
		from.First += line - to.First
		from.Last = from.First
	}
	return from
}

// wentTo returns the line of the new tree that stands for a line of the base.
func wentTo(diff *proof.Diff, at proof.Line) proof.Line {
	to, kept := diff.Forward(at.Path, at.Line)
	if to.Path == "" {
		return at
	}
	if from, _ := diff.Backward(to.Path, to.First); !kept && to.Last > to.First {
		to.First = min(to.First+max(at.Line-from.First, 0), to.Last)
	}
	return proof.Line{Path: to.Path, Line: max(to.First, 1)}
}
