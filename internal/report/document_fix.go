package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/text"
)

var (
	evidenceTones = map[proof.Evidence]Tone{proof.Equivalent: Good, proof.Tested: Good, proof.Untested: Caution}
	causeTones    = map[fix.Cause]Tone{fix.ForReview: Caution, fix.ModelAsked: Caution, fix.Refused: Bad, fix.CannotFix: Bad}
)

// fixCards makes the cards of one fix run, for documents and for review.
type fixCards struct {
	*fix.Result
	entries map[string]fix.Entry
}

func (d *Document) addFix(r *fix.Result, patches []fix.Landed) {
	cards := fixCards{r, entriesByID(r)}
	d.Summary, d.Warnings, d.Counts, d.Rules = fixSummary(r), r.Warnings, r.Counts, r.Rules
	if r.Branch != nil {
		d.Facts = append(d.Facts, code("Branch", *r.Branch))
		if r.Base != r.Head {
			d.Warnings = append(slices.Clip(d.Warnings), "The branch starts with a commit of uncommitted work, which is not part of these fixes.")
		}
	}
	d.Facts = append(d.Facts, facts(prose("Evidence", evidence(r)), code("Model", r.Model))...)
	if r.Effort != (fix.Effort{}) {
		d.Facts = append(d.Facts, prose("Proof", effort(r.Effort)+"; "+sandbox(r.Sandbox)))
	}
	for _, entry := range r.Findings {
		d.results = append(d.results, sarifOfEntry(entry))
	}
	d.add(cards.readFirst(patches))
	d.add(cards.escalations())
	d.add(cards.commits())
	d.add(cards.fixes(patches))
	d.add(cards.leftovers())
}

func fixAnchor(patch int) string { return "fix-" + strconv.Itoa(patch+1) }

func (c fixCards) readFirst(patches []fix.Landed) Section {
	anchors := map[string]string{}
	for i, patch := range patches {
		for _, id := range patch.Findings {
			anchors[id] = fixAnchor(i)
		}
	}
	section := Section{
		ID: "read-first", Title: "Read these first", Header: []string{"Where", "Rule", "Why"},
		Intro: "These fixes passed the proof, but it says least about them.",
	}
	for _, reading := range c.ReadFirst {
		row := Row{Cells: []string{place(reading.Path, reading.Line), reading.Rule, reading.Why}}
		if len(reading.Findings) > 0 {
			row.Target = anchors[reading.Findings[0]]
		}
		section.Rows = append(section.Rows, row)
	}
	return section
}

func (c fixCards) escalations() Section {
	section := Section{
		ID: "escalations", Title: "Escalations",
		Intro: "Grouped by cause. None of these patches is on the branch: each finding needs a person.",
	}
	for _, e := range c.Escalations {
		card := Card{
			Title: e.Rule, Detail: text.Count(len(e.Findings), "finding") + ": " + cause(e),
			Tags: []Tag{{string(e.Cause), causeTones[e.Cause]}},
		}
		for _, attempt := range e.Cases {
			inner := c.attempt(attempt)
			if e.Cause == fix.ForReview && !attempt.Rejected && len(attempt.Findings) > 0 {
				inner.Facts = append(inner.Facts, code("To land it", fmt.Sprintf("pawl approve %s --finding %s", c.ID, attempt.Findings[0])))
			}
			card.Cards = append(card.Cards, inner)
		}
		if len(card.Cards) == 1 {
			card.Facts, card.Blocks, card.Cards = card.Cards[0].Facts, card.Cards[0].Blocks, nil
		}
		section.Cards = append(section.Cards, card)
	}
	return section
}

func (c fixCards) attempt(attempt fix.Case) Card {
	reason := attempt.Reason
	if strings.Contains(attempt.Output, reason) {
		reason = ""
	}
	card := Card{
		Title: c.placeOf(attempt.Findings),
		Facts: facts(
			c.findings(attempt.Findings),
			prose("Reason", reason),
			prose("Constraints", attempt.Constraints...),
			prose("Alternatives", attempt.Alternatives...),
			code("Examined", attempt.FilesExamined...),
		),
		Blocks: blocks(Block{Title: "The patch that was tried", Text: attempt.Patch, Diff: true}, Block{Title: "What the proof said", Text: attempt.Output}),
	}
	if len(attempt.Findings) > 0 {
		card.Detail = text.Clip(c.entries[attempt.Findings[0]].Message, briefBytes)
	}
	if attempt.Rejected {
		card.Tags = []Tag{{"rejected", Bad}}
		card.Facts = append(card.Facts, prose("Rejected", "A person turned this down. "+attempt.Feedback))
	}
	return card
}

func (c fixCards) commits() Section {
	section := Section{ID: "commits", Title: "Commits", Header: []string{"Commit", "Subject", "By", "Fixed"}}
	for _, commit := range c.Commits {
		section.Rows = append(section.Rows, Row{Cells: []string{shortCommit(commit.ID), commit.Subject, string(commit.By), strconv.Itoa(commit.Fixed)}})
	}
	return section
}

func (c fixCards) fixes(patches []fix.Landed) Section {
	section := Section{
		ID: "fixes", Title: "Patches",
		Intro: "Each patch as it was proposed, before imports and formatting were repaired. One patch may fix several findings.",
	}
	for i, patch := range patches {
		card := c.patch(patch)
		card.ID = fixAnchor(i)
		section.Cards = append(section.Cards, card)
	}
	return section
}

func (c fixCards) patch(patch fix.Landed) Card {
	notes := make([]string, len(patch.Notes))
	for i, note := range patch.Notes {
		notes[i] = place(note.Path, note.Line) + ": " + note.Text
	}
	return Card{
		Title: c.placeOf(patch.Findings), Detail: patch.Rule,
		Tags: []Tag{{string(patch.By), Normal}, {string(patch.Evidence), evidenceTones[patch.Evidence]}},
		Facts: facts(
			c.findings(patch.Findings),
			prose("Evidence", evidenceMeans[patch.Evidence]),
			code("Untested", places(patch.Untested)...),
			prose("Notes", notes...),
			code("Commit", shortCommit(patch.Commit)),
		),
		Blocks: blocks(Block{Text: patch.Diff, Diff: true}),
	}
}

func (c fixCards) leftovers() Section {
	section := Section{ID: "left", Title: "Left as they were"}
	for _, left := range leftovers(c.Result) {
		tone := Normal
		if left.Outcome == fix.Failed {
			tone = Bad
		}
		section.Cards = append(section.Cards, Card{
			Title: text.Count(len(left.Findings), "finding"), Detail: left.Reason,
			Tags: []Tag{{string(left.Outcome), tone}}, Facts: []Fact{c.findings(left.Findings)},
		})
	}
	return section
}

func (c fixCards) placeOf(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	where := place(c.entries[ids[0]].Path, c.entries[ids[0]].Line)
	if len(ids) > 1 {
		where += fmt.Sprintf(" and %d more", len(ids)-1)
	}
	return where
}

func (c fixCards) findings(ids []string) Fact {
	lines := make([]string, len(ids))
	for i, id := range ids {
		f := c.entries[id]
		lines[i] = fmt.Sprintf("%s: %s (%s, %s)", place(f.Path, f.Line), f.Message, f.Rule, id)
	}
	return prose("Findings", lines...)
}
