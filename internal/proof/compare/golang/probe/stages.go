package probe

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
)

func (x *explorer) slots(e *entry) []*slot {
	if e.slots == nil {
		e.slots, e.hints.peers = slotsOf(e.input, x.subjects[e.instance].roots)
	}
	return e.slots
}

func (x *explorer) variants(e *entry, s *slot) []*node {
	if s.variants == nil {
		s.variants = append([]*node{}, words.variantsOf(s, &e.hints)...)
		if cell, _ := strconv.Atoi(s.path[min(1, len(s.path)-1)]); s.path[0] == "0" && !isBasic(s.typ) {
			// No caller makes a value its own parent or its own cause.
			own := pointersIn(s.node)
			s.variants = slices.DeleteFunc(s.variants, func(n *node) bool { return e.input.leadsTo(n, cell, maps.Clone(own)) })
		}
		work += len(s.variants)
	}
	return s.variants
}

// cost is how much further from a real call an input gets by a change.
func cost(s *slot, n *node) int {
	distance := 1
	for _, odd := range []bool{s.private, isHuge(n), len(n.Text) > 2*len(s.node.Text)+30, len(n.Kids) > len(s.node.Kids)+4} {
		if odd {
			distance++
		}
	}
	return distance
}

// nearMisses counts the unmet needs of which an input reached a neighbour, such as the other outcome of a condition.
func (x *explorer) nearMisses(e *entry) (count int) {
	for _, site := range x.unmet {
		if e.met >= 0 && (slices.Contains(e.sites, site-1) || slices.Contains(e.sites, site+1)) {
			count++
		}
	}
	return count
}

// ranked lists the entries, and first those that go through most of the change.
func (x *explorer) ranked() []*entry {
	entries := slices.Clone(x.entries)
	slices.SortStableFunc(entries, func(a, b *entry) int {
		if x.nearMisses(a) != x.nearMisses(b) {
			return x.nearMisses(b) - x.nearMisses(a)
		}
		if (a.met > 0) != (b.met > 0) || a.distance == b.distance || min(a.met, b.met) < 0 {
			return (b.met-a.met)*1000 + len(b.sites) - len(a.sites)
		}
		return a.distance - b.distance
	})
	return entries
}

// cross tries pairs of variants of the leading scalars, in growing squares.
func (x *explorer) cross() {
	e := x.ranked()[0]
	slots := head(slices.DeleteFunc(slices.Clone(x.slots(e)), func(s *slot) bool { return !isBasic(s.typ) || s.node.Kind == file }), 4)
	for edge := range 60 {
		for _, a := range slots {
			for _, b := range slots {
				first, seconds := x.variants(e, a), head(x.variants(e, b), edge+1)
				for i := 0; a != b && edge < len(first) && i < len(seconds) && x.mayGoOn(); i++ {
					x.try(e, cost(a, first[edge])+cost(b, seconds[i]), edit{a.path, first[edge]}, edit{b.path, seconds[i]})
				}
			}
		}
	}
}

// skimmed is how many variants of an argument skim tries.
const skimmed = 12

// skim gives each call of the tests the plainest variants of its arguments, since a sweep may spend all on one call.
func (x *explorer) skim() {
	calls := slices.DeleteFunc(x.ranked(), func(e *entry) bool { return e.distance > 0 || e.met < 0 })
	for _, e := range calls {
		for _, s := range x.slots(e) {
			if len(s.path) > 1 {
				continue
			}
			for _, variant := range head(x.variants(e, s), skimmed) {
				if !x.mayGoOn() {
					return
				}
				x.try(e, cost(s, variant), edit{s.path, variant})
			}
		}
	}
}

// sweep tries every variant of every slot in turn.
func (x *explorer) sweep() {
	for _, e := range x.ranked() {
		if e.swept {
			continue
		}
		e.swept = true
		// The slots that the function uses least get the fewest turns.
		for turn, more := 0, true; more; turn++ {
			more = false
			for _, s := range x.slots(e) {
				if !x.mayGoOn() {
					return
				}
				pace := 1 + s.rank*s.rank
				if variants := x.variants(e, s); turn/pace < len(variants) {
					if more = true; turn%pace == 0 {
						x.try(e, cost(s, variants[turn/pace]), edit{s.path, variants[turn/pace]})
					}
				}
			}
		}
	}
}

// wander makes one to three changes to some input.
func (x *explorer) wander() {
	r := x.random
	e := pick(r, x.entries)
	if other := pick(r, x.entries); other.met+9*x.nearMisses(other) > e.met+9*x.nearMisses(e) {
		e = other
	}
	var edits []edit
	distance := 0
	for range 1 + r.below(2) + r.below(2) {
		s := early(r, x.slots(e))
		overlaps := func(other edit) bool {
			n := min(len(other.Path), len(s.path))
			return slices.Equal(other.Path[:n], s.path[:n])
		}
		if n := x.change(e, s); n != nil && !slices.ContainsFunc(edits, overlaps) {
			edits, distance = append(edits, edit{s.path, n}), distance+cost(s, n)
		}
	}
	x.try(e, distance, edits...)
}

func (x *explorer) change(e *entry, s *slot) *node {
	r := x.random
	variants := x.variants(e, s)
	switch roll := r.below(8); {
	case len(variants) == 0:
		return nil
	case roll < 3 && s.node.Kind == file && s.node.Text == regular:
		return fileNode(regular, s.node.Kids[0].Text, textNode(words.splice(s.node.Kids[1].Text, r)))
	case roll < 3 && s.node.Kind != file && (s.typ.Kind() == reflect.String || isBytes(s.typ)):
		return textNode(words.splice(s.node.Text, r))
	case roll < 3 && s.typ.Kind() == reflect.Func:
		return &node{Kind: callback, Text: whim + strconv.Itoa(r.below(64))}
	case roll < 2 && isBasic(s.typ) && s.typ.Kind() != reflect.Bool:
		return randomNumber(s.typ, r)
	case roll == 3:
		return words.sample(s.typ, r, 1)
	case roll < 6:
		return early(r, variants)
	}
	return pick(r, variants)
}
