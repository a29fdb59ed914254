package proof

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/equiv"
	"github.com/pawl/pawl/internal/textdiff"
)

// A piece is some changed lines of the tree that is judged. The evidence is about these, and not about
// the patches as they were proposed, since imports and formatting were repaired afterwards.
type piece struct {
	equiv.Piece
	owners []int
	facts
}

// shareOut cuts the changes into pieces, and gives each to the patches that caused it. Every piece has
// an owner, and every patch that edits a changed file has a piece.
func shareOut(changes []git.Change, patches []Patch) (byChange [][]*piece) {
	edits := map[string][]edited{}
	for i, patch := range patches {
		for _, lines := range patch.Lines {
			edits[lines.Path] = append(edits[lines.Path], edited{lines, i})
		}
	}
	for i, change := range changes {
		old, fresh := textdiff.Lines(change.Before), textdiff.Lines(change.After)
		pieces := cut(i, textdiff.Compare(old, fresh))
		own := edits[equiv.Piece{Change: i}.Stretch(changes, textdiff.Old).Path]
		giveEdited(pieces, own)
		giveRest(pieces, own, old, fresh, len(patches))
		byChange = append(byChange, pieces)
	}
	return byChange
}

type edited struct {
	textdiff.Stretch
	patch int
}

// cut takes a hunk that keeps its length line by line, since each line may be another patch's.
func cut(change int, hunks []textdiff.Hunk) (pieces []*piece) {
	add := func(hunk textdiff.Hunk) {
		pieces = append(pieces, &piece{Piece: equiv.Piece{Change: change, Hunk: hunk}})
	}
	for _, h := range hunks {
		if h.OldEnd-h.OldStart != h.NewEnd-h.NewStart {
			add(h)
			continue
		}
		for n := range h.OldEnd - h.OldStart {
			add(textdiff.Hunk{OldStart: h.OldStart + n, OldEnd: h.OldStart + n + 1, NewStart: h.NewStart + n, NewEnd: h.NewStart + n + 1})
		}
	}
	if len(pieces) == 0 {
		add(textdiff.Hunk{}) // Only its name or mode changed.
	}
	return pieces
}

// distance counts the lines from a piece to some of the base. Inserted lines touch those on both sides.
func (p *piece) distance(lines textdiff.Stretch) int {
	first, last := p.OldStart+1, p.OldEnd
	if first > last {
		first, last = last, first
	}
	return max(first-lines.Last, lines.First-last, 0)
}

func (p *piece) give(patch int) {
	if len(p.owners) == 0 || p.owners[len(p.owners)-1] != patch {
		p.owners = append(p.owners, patch)
	}
}

// giveEdited gives each edit the pieces in its lines, or else the nearest: a diff may place a change
// at the other end of lines that repeat.
func giveEdited(pieces []*piece, edits []edited) {
	for _, e := range edits {
		at, _ := slices.BinarySearchFunc(pieces, e.First, func(p *piece, line int) int { return max(p.OldEnd, p.OldStart+1) - line })
		end := at
		for ; end < len(pieces) && pieces[end].distance(e.Stretch) == 0; end++ {
			pieces[end].give(e.patch)
		}
		if end == at {
			around := pieces[max(at-1, 0):min(at+1, len(pieces))]
			slices.MinFunc(around, func(a, b *piece) int { return a.distance(e.Stretch) - b.distance(e.Stretch) }).give(e.patch)
		}
	}
}

// giveRest finds owners for what no patch edited, such as an import: the patches that changed the same
// words, or else the nearest one.
func giveRest(pieces []*piece, edits []edited, old, fresh []string, patches int) {
	var byWord map[string][]int
	for _, p := range pieces {
		switch {
		case len(p.owners) > 0:
		case len(edits) == 0:
			for patch := range patches {
				p.give(patch)
			}
		default:
			if byWord == nil {
				byWord = ownersByWord(pieces, old, fresh)
			}
			for _, word := range p.changedWords(old, fresh) {
				p.owners = append(p.owners, byWord[word]...)
			}
			if len(p.owners) == 0 {
				p.give(slices.MinFunc(edits, func(a, b edited) int { return p.distance(a.Stretch) - p.distance(b.Stretch) }).patch)
			}
		}
		slices.Sort(p.owners)
		p.owners = slices.Compact(p.owners)
	}
}

func ownersByWord(pieces []*piece, old, fresh []string) map[string][]int {
	byWord := map[string][]int{}
	for _, p := range pieces {
		for _, word := range p.changedWords(old, fresh) {
			byWord[word] = append(byWord[word], p.owners...)
		}
	}
	return byWord
}

var namePattern = regexp.MustCompile(`[\pL\pN_]+`)

// changedWords lists the words that one side of a piece has more often than the other.
func (p *piece) changedWords(old, fresh []string) []string {
	balance := map[string]int{}
	for _, word := range namePattern.FindAllString(strings.Join(old[p.OldStart:p.OldEnd], ""), -1) {
		balance[word]--
	}
	for _, word := range namePattern.FindAllString(strings.Join(fresh[p.NewStart:p.NewEnd], ""), -1) {
		balance[word]++
	}
	maps.DeleteFunc(balance, func(_ string, n int) bool { return n == 0 })
	return slices.Collect(maps.Keys(balance))
}
