package source

import (
	"cmp"
	"slices"

	"github.com/pawl/pawl/internal/textdiff"
)

// A Delta pairs the statements of two versions of a file.
type Delta struct {
	Before, After *File
	Hunks         []Hunk

	successors, predecessors []*Statement // by Index
}

// A Hunk is a run of statements that gave way to another. Either may be empty.
type Hunk struct {
	Removed, Added []*Statement
	// At is the index in After.Statements where the hunk starts.
	At int
}

// Compare pairs the statements that stayed, and then those that were rewritten.
func Compare(before, after *File) *Delta {
	d := &Delta{
		Before: before, After: after,
		successors:   make([]*Statement, len(before.Statements)),
		predecessors: make([]*Statement, len(after.Statements)),
	}
	old, fresh := 0, 0
	keepUntil := func(end int) {
		for ; old < end; old, fresh = old+1, fresh+1 {
			d.pair(before.Statements[old], after.Statements[fresh])
		}
	}
	for _, h := range textdiff.Compare(keys(before), keys(after)) {
		keepUntil(h.OldStart)
		hunk := Hunk{before.Statements[h.OldStart:h.OldEnd], after.Statements[h.NewStart:h.NewEnd], h.NewStart}
		d.Hunks = append(d.Hunks, hunk)
		d.pairRewritten(hunk)
		old, fresh = h.OldEnd, h.NewEnd
	}
	keepUntil(len(before.Statements))
	return d
}

func keys(f *File) []string {
	list := make([]string, len(f.Statements))
	for i, s := range f.Statements {
		list[i] = s.Key
	}
	return list
}

func (d *Delta) pair(old, fresh *Statement) {
	d.successors[old.Index], d.predecessors[fresh.Index] = fresh, old
}

// Successor is what an old statement became, unchanged or rewritten, or nil.
func (d *Delta) Successor(old *Statement) *Statement {
	if old == nil {
		return nil
	}
	return d.successors[old.Index]
}

// Predecessor is what a new statement was, or nil.
func (d *Delta) Predecessor(fresh *Statement) *Statement {
	if fresh == nil {
		return nil
	}
	return d.predecessors[fresh.Index]
}

const (
	// pairingWindow bounds the search for a rewritten statement, to keep it linear.
	pairingWindow = 24
	// Statements less alike than this are a removal and an addition.
	leastLikeness = 0.3
)

// pairRewritten pairs the most alike statements of a hunk first.
func (d *Delta) pairRewritten(h Hunk) {
	if len(h.Removed) == 0 || len(h.Added) == 0 {
		return
	}
	type candidate struct {
		old, fresh *Statement
		score      float64
	}
	var candidates []candidate
	added := make([][]string, len(h.Added))
	for j, s := range h.Added {
		added[j] = vocabulary(s.Tokens)
	}
	for i, old := range h.Removed {
		words, middle := vocabulary(old.Tokens), i*len(h.Added)/len(h.Removed)
		for j := max(middle-pairingWindow, 0); j < min(middle+pairingWindow, len(h.Added)); j++ {
			fresh, score := h.Added[j], overlap(words, added[j])
			if old.Kind == fresh.Kind && (old.Kind != Plain || len(h.Removed) == len(h.Added) && i == j) {
				score += leastLikeness
			}
			if score >= leastLikeness && (old.Kind == Import) == (fresh.Kind == Import) {
				candidates = append(candidates, candidate{old, fresh, score - 0.001*float64(max(j-middle, middle-j))})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		if d.Successor(c.old) == nil && d.Predecessor(c.fresh) == nil {
			d.pair(c.old, c.fresh)
		}
	}
}

// Likeness is the share of their words that two stretches of code have in common.
func Likeness(a, b Tokens) float64 { return overlap(vocabulary(a), vocabulary(b)) }

func vocabulary(ts Tokens) []string {
	words := make([]string, 0, len(ts))
	for _, t := range ts {
		if t.Kind != Punct {
			words = append(words, t.Text)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func overlap(a, b []string) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch order := cmp.Compare(a[i], b[j]); {
		case order < 0:
			i++
		case order > 0:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return 2 * float64(shared) / float64(max(len(a)+len(b), 1))
}
