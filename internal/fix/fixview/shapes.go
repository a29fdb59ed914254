package fixview

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// An alike is a shape with its patches. The first toRead of them need reading, and the riskiest leads.
type alike struct {
	fix.Shape
	patches []fix.Landed
	toRead  int
}

// alikeToRead returns the short list: the shapes that need reading, in the order to read them.
func alikeToRead(r *fix.Result, patches []fix.Landed) (list []alike) {
	byFinding, byShape := map[string]fix.Landed{}, map[string][]fix.Landed{}
	for _, patch := range patches {
		for _, id := range patch.Findings {
			byFinding[id] = patch
		}
	}
	listed := map[string]bool{}
	for _, reading := range r.ReadFirst {
		if len(reading.Findings) > 0 {
			patch := byFinding[reading.Findings[0]]
			byShape[patch.Shape.ID], listed[reading.Findings[0]] = append(byShape[patch.Shape.ID], patch), true
		}
	}
	vouched := map[string][]fix.Landed{}
	for _, patch := range patches {
		if len(patch.Findings) > 0 && !listed[patch.Findings[0]] {
			vouched[patch.Shape.ID] = append(vouched[patch.Shape.ID], patch)
		}
	}
	for _, shape := range readingList(r) {
		like := alike{shape, slices.Concat(byShape[shape.ID], vouched[shape.ID]), len(byShape[shape.ID])}
		if shape.ID == "" {
			like.patches, like.toRead = []fix.Landed{byFinding[shape.Findings[0]]}, 1
		}
		list = append(list, like)
	}
	return list
}

// example is the card of a patch that stands for its shape.
func (c fixCards) example(patch fix.Landed) report.Card {
	card := c.patch(patch)
	card.Facts = slices.DeleteFunc(card.Facts, func(f report.Fact) bool { return f.Label == "Shape" || f.Label == "Commit" })
	return card
}

// shortList returns the sections that a report opens with: a line for each shape to read, and an example of each.
func (c fixCards) shortList(patches []fix.Landed) (list, examples report.Section) {
	list = report.Section{
		ID: "read-first", Title: "Read these first", Lead: true, Header: []string{"Example", "Rule", "Fixes", "Why"},
		Intro: "These fixes passed the proof, but pawl cannot vouch for them. Like fixes are listed once, the riskiest first.",
	}
	examples = report.Section{ID: "examples", Title: "Examples", Lead: true}
	for i, like := range alikeToRead(c.Result, patches) {
		card := c.example(like.patches[0])
		card.ID, card.Title, card.Open = "example-"+strconv.Itoa(i+1), report.Place(like.Path, like.Line), i == 0
		fixes := strconv.Itoa(like.ToRead)
		if like.Count > like.ToRead {
			fixes += fmt.Sprintf(" of %d", like.Count)
		}
		if more := len(like.patches) - 1; more > 0 {
			card.Detail += fmt.Sprintf(", and %d more like it", more)
		}
		card.Facts = append(card.Facts, report.Facts(report.Code("Shape", like.ID))...)
		list.Rows = append(list.Rows, report.Row{
			Cells: []string{card.Title, like.Rule, fixes, text.Clip(like.Why, maxReasonBytes)}, Target: card.ID,
		})
		examples.Cards = append(examples.Cards, card)
	}
	return list, examples
}
