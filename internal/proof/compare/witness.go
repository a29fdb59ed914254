package compare

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

const (
	maxShown = 600
	// maxShared is how much two results may start alike before that is left out, but for some margin at each end.
	maxShared, margin = 200, 50
)

func (p pair) witness(function string) *Witness {
	return &Witness{
		Function: function, Input: text.Clip(p.old.Input, maxShown),
		Before: text.Clip(describe(p.old.Seen, p.fresh.Seen), maxShown), After: text.Clip(describe(p.fresh.Seen, p.old.Seen), maxShown),
	}
}

// describe tells the first aspect in which one side's call differs from the other's.
func describe(seen, other []Observation) string {
	first := slices.IndexFunc(seen, func(o Observation) bool { return !slices.Contains(other, o) })
	lacking := slices.IndexFunc(other, func(o Observation) bool { return !slices.Contains(seen, o) })
	switch {
	case lacking >= 0 && (first < 0 || lacking < first) && !hasAspect(seen, other[lacking].Aspect):
		return "no " + other[lacking].Aspect
	case first >= 0:
		return seen[first].Text
	}
	texts := make([]string, len(seen))
	for i, o := range seen {
		texts[i] = o.Text
	}
	return strings.Join(texts, ", then ")
}

func hasAspect(seen []Observation, aspect string) bool {
	return slices.ContainsFunc(seen, func(o Observation) bool { return o.Aspect == aspect })
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// atDifference shortens two long texts to their start, and the place where they part.
func atDifference(a, b string) (string, string) {
	n := sharedStart(a, b)
	shorten := func(whole string) string {
		if n > maxShared {
			whole = strings.ToValidUTF8(whole[:margin]+" … "+whole[n-margin:], "")
		}
		return text.Clip(whole, maxShared+margin)
	}
	return shorten(a), shorten(b)
}
