package fixview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/proofview"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

var (
	evidenceTones = map[proof.Evidence]report.Tone{proof.Equivalent: report.Good, proof.Compared: report.Good,
		proof.Untested: report.Caution}
	causeTones = map[fix.Cause]report.Tone{fix.ForReview: report.Caution, fix.Disputed: report.Caution,
		fix.ModelAsked: report.Caution, fix.Refused: report.Bad, fix.CannotFix: report.Bad}
)

// fixCards makes the cards of one fix run, for documents and for review.
type fixCards struct {
	*fix.Result
	entries map[string]fix.Entry
}

// Document returns the report of a fix run, which shows these of its patches.
func Document(r *fix.Result, patches []fix.Landed) *report.Document {
	cards := fixCards{r, entriesByID(r)}
	d := &report.Document{Summary: summary(r), Warnings: r.Warnings, Counts: report.Counts(r.Counts)}
	describeAdoption(d, r)
	for _, rule := range r.Rules {
		d.Rules = append(d.Rules, report.RuleCounts{Rule: rule.Rule, Counts: report.Counts(rule.Counts)})
	}
	if r.Branch != nil {
		d.Facts = append(d.Facts, report.Code("Branch", *r.Branch))
		if r.Base != r.Head {
			d.Warnings = append(slices.Clip(d.Warnings),
				"The branch starts with a commit of uncommitted work, which is not part of these fixes.")
		}
	}
	d.Facts = append(d.Facts, report.Facts(report.Prose("Evidence", evidence(r)), report.Prose("Reading", reading(r)),
		report.Code("Model", r.Model))...)
	if r.Effort != (fix.Effort{}) {
		d.Facts = append(d.Facts, report.Prose("Proof", effort(r.Effort)+"; "+proofview.Sandbox(r.Sandbox)))
	}
	for _, entry := range r.Findings {
		d.Results = append(d.Results, resultOf(entry))
	}
	list, examples := cards.shortList(patches)
	d.Add(list)
	d.Add(examples)
	d.Add(cards.parts())
	d.Add(cards.escalations())
	d.Add(cards.commits())
	d.Add(cards.fixes(patches))
	d.Add(cards.leftovers())
	return d.Of(r.State)
}

// resultOf places a finding as in the base. One that the branch fixes is absent.
func resultOf(e fix.Entry) report.Result {
	result := report.Result{Finding: e.Finding, Baseline: "unchanged", Properties: map[string]string{
		"outcome": string(e.Outcome), "by": string(e.By), "evidence": string(e.Evidence), "commit": e.Commit, "reason": e.Reason,
	}}
	if e.Outcome == fix.Fixed {
		result.Baseline = "absent"
	}
	return result
}

func shortCommit(id string) string { return id[:min(len(id), 10)] }

func (c fixCards) escalations() report.Section {
	section := report.Section{
		ID: "escalations", Title: "Escalations",
		Intro: "Grouped by cause. None of these patches is on the branch: each finding needs a person.",
	}
	for _, e := range c.Escalations {
		card := report.Card{
			Title: e.Rule, Detail: text.Count(len(e.Findings), "finding") + ": " + cause(e),
			Tags: []report.Tag{causeTones[e.Cause].Tag(string(e.Cause))},
		}
		for _, attempt := range e.Cases {
			inner := c.attempt(attempt)
			if e.Cause.Approvable() && !attempt.Rejected && len(attempt.Findings) > 0 {
				inner.Facts = append(inner.Facts,
					report.Code("To land it", fmt.Sprintf("pawl approve %s --finding %s", c.ID, attempt.Findings[0])))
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

func (c fixCards) attempt(attempt fix.Case) report.Card {
	reason := attempt.Reason
	if strings.Contains(attempt.Output, reason) {
		reason = ""
	}
	patchTitle := "The patch that was tried"
	if attempt.Directive {
		patchTitle = "The directive that approval adds"
	}
	if attempt.By == fix.Linter {
		attempt.FilesExamined = nil // They are those of its patch.
	}
	card := report.Card{
		Title: c.placeOf(attempt.Findings),
		Facts: report.Facts(
			c.findings(attempt.Findings),
			report.Prose("Reason", reason),
			proofview.Witnesses(attempt.Witnesses),
			report.Prose("Constraints", attempt.Constraints...),
			report.Prose("Alternatives", attempt.Alternatives...),
			report.Code("Examined", attempt.FilesExamined...),
		),
		Blocks: report.Blocks(report.Block{Title: patchTitle, Text: attempt.Patch, Diff: true},
			report.Block{Title: "What the proof said", Text: attempt.Output}),
	}
	if len(attempt.Findings) > 0 {
		card.Detail = text.Clip(c.entries[attempt.Findings[0]].Message, report.BriefBytes)
	}
	if attempt.Rejected {
		card.Tags = []report.Tag{report.Bad.Tag("rejected")}
		card.Facts = append(card.Facts, report.Prose("Rejected", "A person turned this down. "+attempt.Feedback))
	}
	return card
}

func (c fixCards) commits() report.Section {
	section := report.Section{ID: "commits", Title: "Commits", Header: []string{"Commit", "Subject", "By", "Fixed"}}
	for _, commit := range c.Commits {
		section.Rows = append(section.Rows,
			report.Row{Cells: []string{shortCommit(commit.ID), commit.Subject, string(commit.By), strconv.Itoa(commit.Fixed)}})
	}
	return section
}

func (c fixCards) fixes(patches []fix.Landed) report.Section {
	section := report.Section{
		ID: "fixes", Title: "Patches",
		Intro: "Each patch as it was proposed, before imports and formatting were repaired. One patch may fix several findings.",
	}
	for _, patch := range patches {
		section.Cards = append(section.Cards, c.patch(patch))
	}
	return section
}

func (c fixCards) patch(patch fix.Landed) report.Card {
	notes := make([]string, len(patch.Notes))
	for i, note := range patch.Notes {
		notes[i] = report.Place(note.Path, note.Line) + ": " + note.Text
	}
	author := string(patch.By)
	if patch.Repeat {
		author = "repeat"
	}
	if patch.ReadWhy == patch.Unrun() {
		patch.ReadWhy = "" // The grade and the untested lines say so.
	}
	return report.Card{
		Title: c.placeOf(patch.Findings), Detail: patch.Rule,
		Tags: []report.Tag{report.Normal.Tag(author), evidenceTones[patch.Evidence].Tag(string(patch.Evidence))},
		Facts: slices.Concat(report.Facts(c.findings(patch.Findings)), proofview.GradeFacts(patch.Grade), report.Facts(
			report.Prose("Notes", notes...),
			report.Code("Shape", patch.Shape.ID),
			report.Code("Commit", shortCommit(patch.Commit)),
		)),
		Blocks: report.Blocks(report.Block{Text: patch.Diff, Diff: true}),
	}
}

func (c fixCards) leftovers() report.Section {
	section := report.Section{ID: "left", Title: "Left as they were"}
	for _, left := range leftovers(c.Result) {
		tone := report.Normal
		if left.Outcome == fix.Failed {
			tone = report.Bad
		}
		section.Cards = append(section.Cards, report.Card{
			Title: text.Count(len(left.Findings), "finding"), Detail: left.Reason,
			Tags: []report.Tag{tone.Tag(string(left.Outcome))}, Facts: []report.Fact{c.findings(left.Findings)},
		})
	}
	return section
}

func (c fixCards) placeOf(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	where := report.Place(c.entries[ids[0]].Path, c.entries[ids[0]].Line)
	if len(ids) > 1 {
		where += fmt.Sprintf(" and %d more", len(ids)-1)
	}
	return where
}

func (c fixCards) findings(ids []string) report.Fact {
	lines := make([]string, len(ids))
	for i, id := range ids {
		f := c.entries[id]
		lines[i] = fmt.Sprintf("%s: %s (%s, %s)", report.Place(f.Path, f.Line), f.Message, f.Rule, id)
	}
	if len(lines) == 1 {
		return report.Prose("Finding", lines...)
	}
	return report.Prose("Findings", lines...)
}
