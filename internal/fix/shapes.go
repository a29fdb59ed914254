package fix

import (
	"cmp"
	"slices"

	"github.com/pawl/pawl/internal/proof"
)

// A Shape is fixes that are alike, so that a person can read one and answer for all.
type Shape struct {
	ID string `json:"id"`
	// Count is how many findings it fixed, and ToRead how many of those need reading.
	Count  int  `json:"count"`
	ToRead int  `json:"to_read"`
	Read   bool `json:"read"`
	// Example is the diff of its riskiest fix, and Reading says where that is and why it needs reading.
	Example string `json:"example"`
	Reading
	Evidence proof.Evidence `json:"evidence"`
}

// A Reading points a reviewer at one fix, placed as at the branch's tip.
type Reading struct {
	Findings []string `json:"findings"`
	Rule     string   `json:"rule"`
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Why      string   `json:"why"`
}

// A risk orders fixes for reading. The greater comes first.
type risk [7]int

func riskOf(p Landed, ruleFailed bool) risk {
	rank := func(yes bool) int {
		if yes {
			return 1
		}
		return 0
	}
	return risk{
		rank(p.NeedsReading()), rank(len(p.Witnesses) > 0), rank(p.Evidence != proof.Compared), rank(p.Shape.Literal),
		rank(ruleFailed), p.Shape.Size, -slices.Index(proof.Grades, p.Evidence),
	}
}

// readingList groups the fixes by shape, riskiest first, and lists those to read in the same order.
func (l *ledger) readingList(landed []Landed) (shapes []Shape, readings []Reading) {
	failed := map[string]bool{}
	for _, c := range l.Cases {
		failed[c.Rule] = failed[c.Rule] || c.Cause == Refused || c.Obligation == proof.Behaviour
	}
	byRisk := slices.SortedStableFunc(slices.Values(landed), func(a, b Landed) int {
		riskA, riskB := riskOf(a, failed[a.Rule]), riskOf(b, failed[b.Rule])
		return cmp.Or(slices.Compare(riskB[:], riskA[:]), cmp.Compare(a.Place.Path, b.Place.Path), a.Place.Line-b.Place.Line)
	})
	var order []string
	members := map[string][]Landed{}
	for _, p := range byRisk {
		if members[p.Shape.ID] == nil {
			order = append(order, p.Shape.ID)
		}
		members[p.Shape.ID] = append(members[p.Shape.ID], p)
	}
	shapes, readings = []Shape{}, []Reading{}
	for _, id := range order {
		first := members[id][0]
		shape := Shape{ID: id, Read: first.NeedsReading(), Example: first.Diff, Reading: readingOf(first), Evidence: first.Evidence}
		for _, p := range members[id] {
			if shape.Count += len(p.Findings); p.NeedsReading() {
				shape.ToRead, readings = shape.ToRead+len(p.Findings), append(readings, readingOf(p))
			}
		}
		// An earlier release gave its fixes no shape.
		if id != "" {
			shapes = append(shapes, shape)
		}
	}
	return shapes, readings
}

func readingOf(p Landed) Reading {
	reading := Reading{Findings: p.Findings, Rule: p.Rule, Path: p.Place.Path, Line: p.Place.Line, Why: p.ReadWhy}
	if p.Read == nil {
		reading.Why = "an earlier release of pawl proved it, and did not vouch for it"
	}
	return reading
}
