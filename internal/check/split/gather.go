package split

import (
	"slices"

	"github.com/pawl/pawl/internal/textdiff"
)

// maxShares bounds the edits that are copied into several patches, which could else grow as the square.
const maxShares = 100_000

// A trait is a word that a piece loses or gains. In another file it must be one word put for another.
type trait struct{ path, lost, gained string }

func (p *piece) traits() []trait {
	var all []trait
	for _, word := range p.lost {
		all = append(all, trait{path: p.Path, lost: word})
	}
	for _, word := range p.gained {
		all = append(all, trait{path: p.Path, gained: word})
	}
	if len(p.lost) == 1 && len(p.gained) == 1 && !slices.Contains(keywords, p.lost[0]) {
		all = append(all, trait{lost: p.lost[0], gained: p.gained[0]})
	}
	return all
}

// gather makes a patch of each group that has a finding. A group with none goes with the patches that lose or gain
// the same word, as an import or the use of a name does. Mere layout has no such word.
func gather(pieces []*piece) []Patch {
	groups := map[*piece][]*piece{}
	var roots []*piece
	for _, p := range pieces {
		if groups[p.root()] = append(groups[p.root()], p); len(groups[p.root()]) == 1 {
			roots = append(roots, p.root())
		}
	}
	var patches []Patch
	var loose [][]*piece
	patchOf, tied, byTrait := map[*piece]int{}, map[string][]*piece{}, map[trait][]int{}
	for _, root := range roots {
		if !slices.ContainsFunc(groups[root], func(p *piece) bool { return len(p.findings) > 0 }) {
			loose = append(loose, groups[root])
			continue
		}
		patch := Patch{Edits: editsOf(groups[root])}
		for _, p := range groups[root] {
			patch.Findings = append(patch.Findings, p.findings...)
			for _, t := range p.traits() {
				byTrait[t] = append(byTrait[t], len(patches))
			}
		}
		patchOf[root], patches = len(patches), append(patches, patch)
	}
	for _, p := range pieces {
		if _, has := patchOf[p.root()]; has {
			tied[p.Path] = append(tied[p.Path], p)
		}
	}
	shares := 0
	for _, group := range loose {
		var takers []int
		if shares < maxShares {
			takers = takersOf(group, byTrait)
		}
		for _, i := range takers {
			patches[i].Edits, shares = append(patches[i].Edits, editsOf(group)...), shares+len(group)
		}
		if p := group[0]; len(takers) == 0 && len(tied[p.Path]) > 0 {
			i := patchOf[nearest(tied[p.Path], p.first, p.last).root()]
			patches[i].Nearby = append(patches[i].Nearby, editsOf(group)...)
		}
	}
	return patches
}

func takersOf(group []*piece, byTrait map[trait][]int) []int {
	var takers []int
	for _, p := range group {
		for _, t := range p.traits() {
			// A file with a finding of its own has no need of another's.
			if t.path != "" || len(takers) == 0 {
				takers = append(takers, byTrait[t]...)
			}
		}
	}
	slices.Sort(takers)
	return slices.Compact(takers)
}

func editsOf(group []*piece) []textdiff.Edit {
	edits := make([]textdiff.Edit, len(group))
	for i, p := range group {
		edits[i] = p.Edit
	}
	return edits
}
