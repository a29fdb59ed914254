// Package repeat makes a proved fix again at other findings of its rule, with no model.
//
// A Template is a fix with holes where it carried code over: from len(a) == 0 to not a, it learns
// len($1) == 0 to not $1. It knows tokens and brackets, and nothing of meaning, so what it makes is a
// guess that the proof must vouch for.
package repeat

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Template is the shape of one fix.
type Template struct {
	// Rule is as RuleOf gives it.
	Rule     string          `json:"rule"`
	Language source.Language `json:"language"`
	// Line is where Before starts, counted from the finding's line.
	Line   int     `json:"line"`
	Before []Part  `json:"before"`
	After  []Piece `json:"after"`
}

// A Part matches one token with this Text, or else what fills a hole. Holes count from 1.
type Part struct {
	Text string   `json:"text,omitempty"`
	Hole int      `json:"hole,omitempty"`
	Kind holeKind `json:"kind,omitempty"`
	// Breaks says that it starts a line.
	Breaks bool `json:"breaks,omitempty"`
}

type holeKind string

const (
	expression holeKind = "expression" // all between two delimiters, such as an argument
	operand    holeKind = "operand"    // a name, literal or bracket, with any fields, calls and indexes
	name       holeKind = "name"
	quotedName holeKind = "quoted" // a string that holds a name, which is its value
)

// A Piece is some text, and then the value of a hole if it has one. Its lines are indented as from the margin.
type Piece struct {
	Text string `json:"text,omitempty"`
	Hole int    `json:"hole,omitempty"`
	// Tight says that an operator stands beside the hole, so that all but an operand needs brackets.
	Tight bool `json:"tight,omitempty"`
}

// RuleOf names a finding's rule in full.
func RuleOf(f finding.Finding) string { return f.Check + "/" + f.Rule + "/" + f.SubRule }

// Equal reports whether two templates are the same.
func (t Template) Equal(other Template) bool {
	return t.Rule == other.Rule && t.Language == other.Language && t.Line == other.Line &&
		slices.Equal(t.Before, other.Before) && slices.Equal(t.After, other.After)
}

// size counts the tokens that must be there. Of two templates that fit, the larger is the likelier.
func (t Template) size() (tokens int) {
	for _, part := range t.Before {
		if part.Hole == 0 {
			tokens++
		}
	}
	return tokens
}

const (
	// maxStarts is how many tokens on each side of a finding a match may start at, as a line may be a whole program.
	maxStarts = 100
	// maxSteps bounds the backtracking for one finding.
	maxSteps = 20_000
)

// An Offer is the edit that a template makes for a finding. Both are known by their index.
type Offer struct {
	Template, Finding int
	Edit              textdiff.Edit
	distance          int
}

// Offers returns what some templates make of findings in a file, the likeliest first.
func Offers(templates []Template, file *File, findings []finding.Finding) (offers []Offer) {
	for n, f := range findings {
		at := file.offset(f.Line, f.Column)
		for i, t := range templates {
			for _, edit := range t.edits(file, f) {
				offers = append(offers, Offer{i, n, edit, max(edit.Start-at, at-edit.End, 0)})
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b Offer) int {
		return cmp.Or(a.distance-b.distance, templates[b.Template].size()-templates[a.Template].size())
	})
	return offers
}

// edits returns an edit for each place near a finding that the template fits.
func (t Template) edits(file *File, f finding.Finding) (edits []textdiff.Edit) {
	if t.Rule != RuleOf(f) || t.Language != file.language || len(t.Before) == 0 {
		return nil
	}
	at, tokens := file.offset(f.Line, f.Column), file.tokens
	from := func(offset int) int {
		return sort.Search(len(tokens), func(i int) bool { return tokens[i].Offset >= offset })
	}
	first := max(from(file.offset(f.Line+min(t.Line, 0), 0)), from(at)-maxStarts)
	end := min(from(file.offset(f.Line+max(t.Line, 0)+1, 0)), from(at)+maxStarts)
	m := &matcher{File: file}
	for start := first; start < end; start++ {
		m.filled = map[int]value{}
		if stop, ok := m.match(t.Before, start); ok && !file.hasComment(tokens[start].Offset, tokens[stop-1].End) {
			if edit, ok := m.edit(t.After, start, stop); ok {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}

// A value is what fills a hole.
type value struct {
	text      string
	isOperand bool
}

type matcher struct {
	*File
	filled map[int]value
	steps  int
}

// match returns where some parts end, if they stand at token i.
func (m *matcher) match(parts []Part, i int) (end int, ok bool) {
	if len(parts) == 0 {
		return i, true
	}
	part := parts[0]
	if m.steps++; m.steps > maxSteps || i >= len(m.tokens) || part.Breaks && !m.breaks(i) {
		return 0, false
	}
	if part.Hole == 0 {
		if m.raw(i, i+1) != part.Text {
			return 0, false
		}
		return m.match(parts[1:], i+1)
	}
	earlier, isFilled := m.filled[part.Hole]
	for _, end := range m.ends(part.Kind, i) {
		v := m.value(part.Kind, i, end)
		if isFilled && v.text != earlier.text {
			continue
		}
		m.filled[part.Hole] = v
		if end, ok := m.match(parts[1:], end); ok {
			return end, true
		}
	}
	if !isFilled {
		delete(m.filled, part.Hole)
	}
	return 0, false
}

// edit puts the pieces in place of the tokens from start to stop. With no pieces it removes their lines.
func (m *matcher) edit(pieces []Piece, start, stop int) (textdiff.Edit, bool) {
	first, last := m.tokens[start], m.tokens[stop-1]
	if len(pieces) == 0 {
		lines := textdiff.Edit{Path: m.path, Start: m.offset(first.Line, 0), End: m.offset(m.lineAt(last.End-1)+1, 0)}
		return lines, strings.TrimSpace(m.text[lines.Start:lines.End]) == m.raw(start, stop)
	}
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(strings.ReplaceAll(piece.Text, "\n", m.lineEnd+m.indent(first.Line)))
		if v := m.filled[piece.Hole]; piece.Tight && !v.isOperand {
			text.WriteString("(" + v.text + ")")
		} else {
			text.WriteString(v.text)
		}
	}
	return textdiff.Edit{Path: m.path, Start: first.Offset, End: last.End, Text: text.String()}, text.String() != m.raw(start, stop)
}
