// Package split cuts what a fixer did to whole files into the smallest patches that stand alone, and ties each to its findings.
package split

import (
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/textdiff"
)

// A File is one that a fixer changed.
type File struct {
	Path          string
	Before, After []byte
}

// A Patch is the edits for some findings. Two patches may share an edit, such as an import that both need.
type Patch struct {
	// Findings are indexes of those given to Patches.
	Findings []int
	Edits    []textdiff.Edit
	// Nearby are the fixer's edits that no patch was seen to need, and that lie nearest to this one.
	Nearby []textdiff.Edit
}

// A piece is one line that was changed, or a run of lines that became more or fewer.
type piece struct {
	textdiff.Edit
	// first and last are its lines, from 1. An insertion has the lines on both its sides.
	first, last int
	// lost and gained are the words that it has fewer and more of.
	lost, gained []string
	old          string
	findings     []int
	// leader is another piece of its group, or nil.
	leader *piece
}

func (p *piece) root() *piece {
	for p.leader != nil {
		if p.leader.leader != nil {
			p.leader = p.leader.leader
		}
		p = p.leader
	}
	return p
}

func (p *piece) join(other *piece) {
	if a, b := p.root(), other.root(); a != b {
		b.leader = a
	}
}

func (p *piece) distance(first, last int) int { return max(p.first-last, first-p.last, 0) }

// Patches splits the changes to files, which cleared the findings. Those are placed as they were before.
func Patches(files []File, cleared []finding.Finding) []Patch {
	byPath := map[string][]*piece{}
	var all []*piece
	for _, file := range files {
		pieces := cut(file)
		joinBrackets(pieces)
		joinMoves(pieces)
		byPath[file.Path], all = pieces, append(all, pieces...)
	}
	joinRenames(files, all)
	for i, f := range cleared {
		tie(byPath[f.Path], i, f)
	}
	return gather(all)
}

func cut(file File) []*piece {
	starts := []int{0}
	for _, line := range textdiff.Lines(file.Before) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	var pieces []*piece
	for _, e := range textdiff.Edits(file.Path, file.Before, file.After) {
		p := &piece{Edit: e, old: string(file.Before[e.Start:e.End]), first: sort.SearchInts(starts, e.Start) + 1, last: sort.SearchInts(starts, e.End)}
		if e.Start == e.End {
			p.first, p.last = p.last, p.first
		}
		counts := countWords(p.Text)
		for word, count := range countWords(p.old) {
			counts[word] -= count
		}
		for _, word := range slices.Sorted(maps.Keys(counts)) {
			if counts[word] < 0 {
				p.lost = append(p.lost, word)
			} else if counts[word] > 0 {
				p.gained = append(p.gained, word)
			}
		}
		pieces = append(pieces, p)
	}
	return pieces
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

func countWords(s string) map[string]int {
	counts := map[string]int{}
	for _, w := range word.FindAllString(s, -1) {
		counts[w]++
	}
	return counts
}

// joinBrackets joins a piece that opens a bracket, or drops an opening one, to the piece that evens that out.
func joinBrackets(pieces []*piece) {
	for _, pair := range []string{"()", "[]", "{}"} {
		depth := func(s string) int { return strings.Count(s, pair[:1]) - strings.Count(s, pair[1:]) }
		type opening struct {
			*piece
			by int
		}
		var open []opening
		for _, p := range pieces {
			by := depth(p.Text) - depth(p.old)
			for last := len(open) - 1; last >= 0 && by*open[last].by < 0; last = len(open) - 1 {
				open[last].join(p)
				if open[last].by += by; open[last].by*by < 0 {
					by = 0
				} else {
					by, open = open[last].by, open[:last]
				}
			}
			if by != 0 {
				open = append(open, opening{p, by})
			}
		}
	}
}

// joinMoves joins the piece that takes a line away to the one that puts it back.
func joinMoves(pieces []*piece) {
	lines := func(s, unless string) []string {
		kept := map[string]bool{}
		for line := range strings.Lines(unless) {
			kept[trimLine(line)] = true
		}
		var own []string
		for line := range strings.Lines(s) {
			if line = trimLine(line); !kept[line] && word.MatchString(line) {
				own = append(own, line)
			}
		}
		return own
	}
	taken := map[string][]*piece{}
	for _, p := range pieces {
		for _, line := range lines(p.old, p.Text) {
			taken[line] = append(taken[line], p)
		}
	}
	for _, p := range pieces {
		for _, line := range lines(p.Text, p.old) {
			if from := taken[line]; len(from) > 0 {
				p.join(from[0])
				taken[line] = from[1:]
			}
		}
	}
}

func trimLine(line string) string { return strings.Trim(line, " \t\r\n,") }

// keywords replace one another without anything being renamed.
var keywords = strings.Fields("var let const function typedef using NULL nullptr virtual override")

// joinRenames joins the pieces that put one new name for an old one which is then gone from their file.
func joinRenames(files []File, pieces []*piece) {
	before, after := map[string]map[string]int{}, map[string]map[string]int{}
	for _, file := range files {
		before[file.Path], after[file.Path] = countWords(string(file.Before)), countWords(string(file.After))
	}
	const mostNames = 4
	first := map[[2]string]*piece{}
	for _, p := range pieces {
		if len(p.lost) != len(p.gained) || len(p.lost) > mostNames {
			continue
		}
		for _, old := range p.lost {
			for _, name := range p.gained {
				if after[p.Path][old] > 0 || before[p.Path][name] > 0 || slices.Contains(keywords, old) {
					continue
				}
				if key := [2]string{old, name}; first[key] == nil {
					first[key] = p
				} else {
					first[key].join(p)
				}
			}
		}
	}
}

// tie gives a finding to the piece on its line, or else to those within its span, or else to the nearest.
func tie(pieces []*piece, index int, f finding.Finding) {
	if len(pieces) == 0 {
		return
	}
	last := max(f.Line, f.EndLine)
	next := sort.Search(len(pieces), func(i int) bool { return pieces[i].last >= f.Line })
	var within []*piece
	for _, p := range pieces[next:] {
		if p.first > last && f.Line > 0 {
			break
		}
		within = append(within, p)
	}
	onLine := slices.IndexFunc(within, func(p *piece) bool { return p.Start < p.End && p.distance(f.Line, f.Line) == 0 })
	switch {
	case onLine >= 0:
		within = within[onLine : onLine+1]
	case len(within) == 0:
		within = []*piece{nearest(pieces, f.Line, last)}
	}
	within[0].findings = append(within[0].findings, index)
	for _, p := range within[1:] {
		within[0].join(p)
	}
}

// nearest returns the one of a file's pieces that is closest to some lines.
func nearest(pieces []*piece, first, last int) *piece {
	next := sort.Search(len(pieces), func(i int) bool { return pieces[i].last >= first })
	return slices.MinFunc(pieces[max(next-1, 0):min(next+1, len(pieces))], func(a, b *piece) int {
		return a.distance(first, last) - b.distance(first, last)
	})
}
