package proof

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/text"
)

// Evidence grades what is known of whether a change kept behaviour.
type Evidence string

// The grades of evidence.
const (
	Equivalent Evidence = "equivalent" // the language's own compiler gives the same program
	Compared   Evidence = "compared"   // old and new ran side by side through all that changed, with no difference
	Tested     Evidence = "tested"     // passing tests ran every changed line
	Untested   Evidence = "untested"
)

// Grades lists the grades of evidence, weakest first.
var Grades = []Evidence{Untested, Tested, Compared, Equivalent}

// Below reports whether e is weaker than other.
func (e Evidence) Below(other Evidence) bool {
	return slices.Index(Grades, e) < slices.Index(Grades, other)
}

// A Witness is an input on which old and new differ, with both results.
type Witness = compare.Witness

// A Grade is what the evidence says of one patch. Its lines are those of the changed tree.
type Grade struct {
	Evidence Evidence `json:"evidence"`
	// Shortfall says what kept the evidence from being stronger.
	Shortfall string `json:"evidence_why,omitempty"`
	// Inputs counts the distinct inputs on which old and new ran, in the function that had fewest.
	Inputs    int       `json:"inputs,omitempty"`
	Witnesses []Witness `json:"witnesses,omitzero"`
	// Read is false only if the patch needs no reading. It is nil in a grade that an earlier release stored.
	Read    *bool  `json:"read,omitempty"`
	ReadWhy string `json:"read_why,omitempty"`
	// Untested are the changed lines that no passing test ran.
	Untested []Line `json:"untested"`
	Notes    []Note `json:"notes,omitempty"`
}

// NeedsReading reports whether a person must look at the patch.
func (g Grade) NeedsReading() bool { return g.Read == nil || *g.Read }

// Unrun is the reason to read a patch of which nothing is known but its untested lines.
func (g Grade) Unrun() string {
	return "no test was seen to run " + text.Count(len(g.Untested), "changed line")
}

// ungraded is the grade of a change for which no evidence was gathered.
func ungraded(why string) Grade {
	return Grade{Evidence: Untested, Witnesses: []Witness{}, Read: new(true), ReadWhy: why, Untested: []Line{}}
}

func (t *trial) grade(e *exhibit, outcomes []compare.Outcome) Grade {
	g := ungraded("")
	g.Witnesses = append(g.Witnesses, e.witnesses...)
	if e.sameProgram() {
		g.Evidence = Equivalent
	} else {
		ran := false
		g.Untested, ran = t.unrunLines(e)
		g.Inputs, g.Shortfall = e.comparison(outcomes)
		if g.Shortfall == "" {
			g.Evidence = Compared
		} else if ran && len(g.Untested) == 0 {
			g.Evidence = Tested
		}
		if e.compiled.Unknown != "" && g.Evidence != Compared {
			g.Shortfall = e.compiled.Unknown + "; " + g.Shortfall
		}
	}
	g.Notes = t.notesIn(e)
	g.ReadWhy = e.whyRead(g)
	g.Read = new(g.ReadWhy != "")
	return g
}

// unrunLines lists what no passing test ran of a patch. Where nothing of it ran, that is all its code.
func (t *trial) unrunLines(e *exhibit) (lines []Line, ran bool) {
	// A test that comes with a change is its evidence, and has lines that run only if it fails.
	pieces := slices.DeleteFunc(slices.Clone(e.pieces), func(p *piece) bool {
		return p.OldStart == p.OldEnd && t.isTest(t.diff.Changes[p.Change].Path)
	})
	if len(pieces) == 0 {
		pieces = e.pieces
	}
	ran = slices.ContainsFunc(pieces, func(p *piece) bool { return p.ran })
	named := slices.ContainsFunc(pieces, func(p *piece) bool { return len(p.unrun) > 0 })
	lines = []Line{}
	for _, p := range pieces {
		unrun := p.unrun
		if !ran && !named {
			unrun = p.code[1]
		}
		for _, line := range unrun {
			lines = append(lines, Line{Path: t.diff.Changes[p.Change].Path, Line: line})
		}
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	return slices.Compact(lines), ran
}

// comparison returns how many inputs ran, and why the patch is not compared, or "".
func (e *exhibit) comparison(outcomes []compare.Outcome) (inputs int, shortfall string) {
	for n, function := range e.functions {
		outcome := outcomes[function]
		if n == 0 || outcome.Inputs < inputs {
			inputs = outcome.Inputs
		}
		switch {
		case outcome.Witness != nil:
			shortfall = cmp.Or(shortfall, "another fix changes what "+outcome.Name+" does")
		case outcome.Missing != "":
			shortfall = cmp.Or(shortfall, outcome.Name+" is not compared: "+outcome.Missing)
		}
	}
	switch {
	case len(e.witnesses) > 0:
		shortfall = "old and new differ"
	case steersTools(e.comments):
		shortfall = cmp.Or(shortfall, "no run can show what a tool makes of its comments")
	case len(e.functions) == 0:
		shortfall = cmp.Or(e.unanswered, "it changes no function")
	}
	return inputs, cmp.Or(shortfall, e.unanswered)
}

// whyRead is "" in two cases alone: the same program, or a linter's safe edit that was compared; and
// then only if its words and types say nothing new and lose nothing.
func (e *exhibit) whyRead(g Grade) string {
	words := rewording(e.comments)
	switch {
	case slices.ContainsFunc(e.pieces, func(p *piece) bool { return p.prose }):
		words = cmp.Or(words, "it changes a document")
	case e.compiled.Retyped && !e.Safe:
		words = cmp.Or(words, "it changes types or annotations, which the compiled code does not show")
	}
	switch {
	case len(g.Witnesses) > 0:
		return "it changes behaviour. " + g.Witnesses[0].String()
	case g.Evidence == Equivalent, g.Evidence == Compared && e.Safe:
		return words
	case words != "":
		return words
	case len(g.Notes) > 0:
		return g.Notes[0].Text
	case g.Evidence == Compared && e.ByLinter:
		return fmt.Sprintf("old and new agreed on %s, but the linter calls its edit unsafe", text.Count(g.Inputs, "input"))
	case g.Evidence == Compared:
		return fmt.Sprintf("old and new agreed on %s, but it is not a linter's own edit", text.Count(g.Inputs, "input"))
	case g.Evidence == Tested:
		return "tests ran it, but " + g.Shortfall
	case len(g.Untested) > 0:
		return g.Unrun()
	}
	return g.Shortfall
}

// notesIn returns the guards' notes on or beside a patch's lines.
func (t *trial) notesIn(e *exhibit) (notes []Note) {
	if t.reading == nil {
		return nil
	}
	for _, note := range t.reading.Notes {
		inPiece := func(p *piece) bool {
			return t.diff.Changes[p.Change].Path == note.Path && p.newDistance(note.Line) <= 2
		}
		if len(t.claim.Patches) == 1 || slices.ContainsFunc(e.pieces, inPiece) {
			notes = append(notes, Note{Path: note.Path, Line: note.Line, Text: note.Text})
		}
	}
	return notes
}
