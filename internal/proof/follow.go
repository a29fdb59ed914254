package proof

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Matching says which findings of a new tree are those of the old, by index.
type Matching struct {
	// Successor holds, for each old finding, the new one that it became, or -1 if it is gone.
	Successor []int
	// New lists the new findings that no old one became.
	New []int
}

// Follow traces findings through the diff. Line numbers, and numbers in messages, are not identity,
// and a finding's twin on another line is not it.
func (d *Diff) Follow(before, after []finding.Finding) Matching {
	f := follower{old: make([]sighting, len(before)), fresh: make([]sighting, len(after))}
	for i := range before {
		span, kept := d.Forward(before[i].Path, before[i].Line)
		f.old[i] = sight(&before[i], d.byOldPath[before[i].Path], span, kept)
		if file := f.old[i].file; file != nil {
			f.old[i].code = lineOf(file.compare().oldLines, before[i].Line)
		}
	}
	for i := range after {
		path, line := after[i].Path, after[i].Line
		span := Span{path, line, line}
		from, kept := d.Backward(path, line)
		if !kept && from.Last >= from.First {
			span, _ = d.Forward(from.Path, from.First)
		}
		f.fresh[i] = sight(&after[i], d.byNewPath[path], span, kept)
		if file := f.fresh[i].file; file != nil {
			f.fresh[i].code = lineOf(file.compare().newLines, line)
		}
	}

	// From the surest sign of identity to the weakest.
	f.pair(func(s *sighting) (identity, bool) { return identity{span: s.span, message: s.Message}, true })
	f.pair(func(s *sighting) (identity, bool) { return identity{span: s.span, message: s.message}, true })
	f.pair(func(s *sighting) (identity, bool) {
		return identity{span: Span{Path: s.span.Path}, message: s.message, code: s.code}, s.code != ""
	})
	f.pair(func(s *sighting) (identity, bool) {
		return identity{message: s.message, code: s.code}, !s.kept && s.code != ""
	})
	// A message may quote the code that another fix rewrote.
	f.pair(func(s *sighting) (identity, bool) { return identity{span: s.span}, true })
	// A tool that reports once a file may now point at another of its untouched lines.
	f.pair(func(s *sighting) (identity, bool) {
		return identity{span: Span{Path: s.span.Path}, message: s.message}, s.kept || s.Line <= 1
	})
	f.pairNeighbours()
	f.pairMoved()

	matching := Matching{Successor: make([]int, len(before))}
	for i := range f.old {
		matching.Successor[i] = f.old[i].partner
	}
	for i := range f.fresh {
		if f.fresh[i].partner < 0 {
			matching.New = append(matching.New, i)
		}
	}
	return matching
}

// A sighting is a finding on either side of a diff, placed in the new tree.
type sighting struct {
	*finding.Finding
	file *fileDiff
	// span is the finding's line if that was kept, and else the whole hunk.
	span Span
	kept bool
	// message has no numbers, and code, the finding's line in a changed file, has no spaces.
	message, code string
	partner       int
}

func sight(f *finding.Finding, file *fileDiff, span Span, kept bool) sighting {
	return sighting{Finding: f, file: file, span: span, kept: kept, message: finding.Normalize(f.Message), partner: -1}
}

func lineOf(lines []string, line int) string {
	if line < 1 || line > len(lines) {
		return ""
	}
	return strings.Join(strings.Fields(lines[line-1]), "")
}

type identity struct {
	check, rule, message, code string
	span                       Span
}

type follower struct{ old, fresh []sighting }

// pair matches the findings still single that identify says are alike.
func (f *follower) pair(identify func(*sighting) (identity, bool)) {
	group := func(side []sighting) map[identity][]int {
		groups := map[identity][]int{}
		for i := range side {
			if side[i].partner >= 0 {
				continue
			}
			if id, ok := identify(&side[i]); ok {
				id.check, id.rule = side[i].Check, side[i].Rule
				groups[id] = append(groups[id], i)
			}
		}
		return groups
	}
	freshGroups := group(f.fresh)
	if len(freshGroups) == 0 {
		return
	}
	for id, old := range group(f.old) {
		fresh := freshGroups[id]
		if len(fresh) > 0 && len(old) != len(fresh) {
			old, fresh = f.nearest(old, fresh)
		}
		for i := range min(len(old), len(fresh)) {
			f.old[old[i]].partner, f.fresh[fresh[i]].partner = fresh[i], old[i]
		}
	}
}

// maxDrift is how many lines a rewritten statement may stand from its hunk.
const maxDrift = 8

// pairNeighbours matches findings on rewritten lines whose statement was split, so that the diff
// keeps some of its lines and puts the two findings in hunks side by side.
func (f *follower) pairNeighbours() {
	single := map[identity][]int{}
	identify := func(s *sighting, line int) identity {
		return identity{check: s.Check, rule: s.Rule, message: s.message, span: Span{s.span.Path, line, line}}
	}
	for j := range f.fresh {
		if s := &f.fresh[j]; s.partner < 0 && !s.kept {
			single[identify(s, s.Line)] = append(single[identify(s, s.Line)], j)
		}
	}
	for i := range f.old {
		s := &f.old[i]
		for drift := 0; drift <= maxDrift && s.partner < 0 && !s.kept && len(single) > 0; drift++ {
			for _, line := range []int{s.span.Last + drift, s.span.First - drift} {
				if id := identify(s, line); s.partner < 0 && len(single[id]) > 0 {
					s.partner, single[id] = single[id][0], single[id][1:]
					f.fresh[s.partner].partner = i
				}
			}
		}
	}
}

// maxTwinPairs bounds the quadratic search among twins in one hunk.
const maxTwinPairs = 1 << 20

// nearest decides which twins remain by following their words through the change.
func (f *follower) nearest(old, fresh []int) (pairedOld, pairedFresh []int) {
	file := f.old[old[0]].file
	if file == nil || file != f.fresh[fresh[0]].file || len(old)*len(fresh) > maxTwinPairs {
		return old, fresh
	}
	oldWords, newWords := wordsAround(file.oldLines, file.forward, f.old, old), wordsAround(file.newLines, file.backward, f.fresh, fresh)
	moves := textdiff.LineMap(textdiff.Compare(oldWords.text, newWords.text))
	type candidate struct{ old, fresh, distance int }
	var candidates []candidate
	for _, i := range old {
		went, _, _ := moves.Forward(oldWords.at(f.old[i].Finding))
		for _, j := range fresh {
			offset := newWords.at(f.fresh[j].Finding) - went
			candidates = append(candidates, candidate{i, j, max(offset, -offset)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	takenOld, takenFresh := map[int]bool{}, map[int]bool{}
	for _, c := range candidates {
		if !takenOld[c.old] && !takenFresh[c.fresh] {
			takenOld[c.old], takenFresh[c.fresh] = true, true
			pairedOld, pairedFresh = append(pairedOld, c.old), append(pairedFresh, c.fresh)
		}
	}
	return pairedOld, pairedFresh
}

type words struct {
	text []string
	// ends holds the line and column where each word ends.
	ends [][2]int
}

var wordPattern = regexp.MustCompile(`[\pL\pN_]+|\S`)

// wordsAround splits the stretch of lines that holds the twins: their hunks, or their own lines.
func wordsAround(lines []string, hunks textdiff.LineMap, side []sighting, twins []int) words {
	first, last := len(lines), 1
	for _, i := range twins {
		s := side[i]
		first, last = min(first, s.Line), max(last, s.Line)
		if s.kept {
			continue
		}
		if k := sort.Search(len(hunks), func(k int) bool { return hunks[k].OldEnd >= s.Line }); k < len(hunks) {
			first, last = min(first, hunks[k].OldStart+1), max(last, hunks[k].OldEnd)
		}
	}
	var w words
	for line := max(first, 1); line <= min(last, len(lines)); line++ {
		for _, at := range wordPattern.FindAllStringIndex(lines[line-1], -1) {
			w.text, w.ends = append(w.text, lines[line-1][at[0]:at[1]]), append(w.ends, [2]int{line, at[1]})
		}
	}
	return w
}

// at returns the number, counted from 1, of the word that a finding points at.
func (w words) at(f *finding.Finding) int {
	return 1 + sort.Search(len(w.ends), func(i int) bool {
		return w.ends[i][0] > f.Line || w.ends[i][0] == f.Line && w.ends[i][1] >= f.Column
	})
}
