package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// A grade is what the proof of many patches says of one. Its lines are those of the proved tree.
type grade struct {
	Evidence proof.Evidence `json:"evidence,omitempty"`
	Place    proof.Line     `json:"place,omitzero"`
	Untested []proof.Line   `json:"untested,omitempty"`
	Notes    []proof.Note   `json:"notes,omitempty"`
}

func (g *grade) unrunLines() string {
	var out strings.Builder
	for _, line := range g.Untested {
		fmt.Fprintf(&out, "\nno test was seen to run %s:%d", line.Path, line.Line)
	}
	return out.String()
}

// follow moves the grade's lines to a later tree.
func (g *grade) follow(diff *proof.Diff) {
	g.Place = wentTo(diff, g.Place)
	for i, line := range g.Untested {
		g.Untested[i] = wentTo(diff, line)
	}
	for i, note := range g.Notes {
		at := wentTo(diff, proof.Line{Path: note.Path, Line: note.Line})
		g.Notes[i].Path, g.Notes[i].Line = at.Path, at.Line
	}
}

// grade shares out the evidence of a proved attempt among its patches.
func (s *search) grade(a *attempt) map[int]*grade {
	neverRan := map[string]bool{}
	for _, path := range a.proof.NeverRan {
		neverRan[path] = true
	}
	equivalent := s.equivalent(s.active)
	grades := map[int]*grade{}
	// Only a patch that changes code answers for lines that did not run.
	var changesCode []int
	for _, i := range s.active {
		edits := s.patches[i].Edits
		main := edits[len(edits)-1] // The first may add an import.
		line, _ := s.base.lines(main)
		g := &grade{Evidence: proof.Tested, Place: wentTo(a.diff, proof.Line{Path: main.Path, Line: line})}
		switch {
		case equivalent[i]:
			g.Evidence = proof.Equivalent
		case slices.ContainsFunc(edits, func(e textdiff.Edit) bool { return neverRan[e.Path] }):
			g.Evidence = proof.Untested
		}
		if grades[i] = g; !equivalent[i] {
			changesCode = append(changesCode, i)
		}
	}
	all, code := layOut(s.base, s.patches, s.active), layOut(s.base, s.patches, changesCode)
	owners := func(path string, line int) []int {
		from := cameFrom(a.diff, path, line)
		if len(code[from.Path]) > 0 {
			return code.at(from)
		}
		return all.at(from)
	}
	for _, line := range a.proof.Untested {
		for _, i := range owners(line.Path, line.Line) {
			grades[i].Evidence, grades[i].Untested = proof.Untested, append(grades[i].Untested, line)
		}
	}
	for _, note := range a.proof.Notes {
		for _, i := range owners(note.Path, note.Line) {
			grades[i].Notes = append(grades[i].Notes, note)
		}
	}
	return grades
}

// maxComparedAlone bounds how often one file is parsed for the patches of one rule.
const maxComparedAlone = 6

// equivalent reports which patches change only comments and layout. The patches of one rule in one
// file are compared together first, and where there are many, only so.
func (s *search) equivalent(indexes []int) map[int]bool {
	type group struct{ rule, paths string }
	groups := map[group][]int{}
	for _, i := range indexes {
		key := group{s.patches[i].Rule, strings.Join(s.patches[i].paths(), "\x00")}
		groups[key] = append(groups[key], i)
	}
	same := func(members ...int) bool {
		patches := make([]*patch, len(members))
		for n, i := range members {
			patches[n] = s.patches[i]
		}
		contents, _ := compose(s.base, patches...)
		for path, content := range contents {
			if !source.Equivalent(path, s.base.file(path).content, content) {
				return false
			}
		}
		return true
	}
	equivalent := map[int]bool{}
	for _, members := range groups {
		together := same(members...)
		for _, i := range members {
			equivalent[i] = together || len(members) > 1 && len(members) <= maxComparedAlone && same(i)
		}
	}
	return equivalent
}
