package fixview

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

// A Question is an escalation's case, or a fix worth reading, that no person has answered yet.
type Question struct {
	Findings []string
	// Approvable is false where there is no patch that a person's approval could land.
	Approvable bool
	topic      string
	card       report.Card
}

// Questions returns what a review steps through: escalations, then the fixes to read first.
func Questions(r *fix.Result, patches []fix.Landed) []Question {
	cards := fixCards{r, entriesByID(r)}
	var questions []Question
	for _, e := range r.Escalations {
		for _, attempt := range e.Cases {
			if !attempt.Rejected && len(attempt.Findings) > 0 {
				questions = append(questions,
					Question{attempt.Findings, e.Cause == fix.ForReview, e.Rule + ": " + cause(e), cards.attempt(attempt)})
			}
		}
	}
	byFinding := map[string]fix.Landed{}
	for _, patch := range patches {
		for _, id := range patch.Findings {
			byFinding[id] = patch
		}
	}
	for _, reading := range r.ReadFirst {
		if len(reading.Findings) > 0 {
			questions = append(questions, Question{reading.Findings, true, reading.Rule + ": on the branch, but " + reading.Why,
				cards.patch(byFinding[reading.Findings[0]])})
		}
	}
	return questions
}

// DrawQuestion draws the nth of total questions. A patch is never cut short: it is what the person approves.
func DrawQuestion(t *report.Terminal, q Question, n, total int) {
	t.Printf("\n")
	t.Hang("", t.Paint(report.Strong, fmt.Sprintf("[%d/%d] %s", n, total, text.Line(q.topic))))
	for _, fact := range q.card.Facts {
		t.Hang(t.Paint(report.Faint, fmt.Sprintf("%-13s", fact.Label)), text.Safe(strings.Join(fact.Values, "\n")))
	}
	for _, block := range q.card.Blocks {
		t.Hang("", t.Paint(report.Faint, block.Title))
		if block.Diff {
			t.Diff(block.Text, 0)
		} else {
			t.Block(block.Text, report.OutputLines)
		}
	}
}

// DrawReviewed draws how a review ended: how many findings were approved and rejected, and how many
// questions are still open.
func DrawReviewed(t *report.Terminal, r *fix.Result, approved, rejected, open int) {
	if approved+rejected+open == 0 {
		t.Item(report.Good, "Nothing to review: run %s has no open escalation and no untested fix.", r.ID)
		return
	}
	tone := report.Good
	if open > 0 {
		tone = report.Caution
	}
	t.Item(tone, "%s", t.Paint(report.Strong, fmt.Sprintf("Approved %s and rejected %d; %s left.",
		text.Count(approved, "finding"), rejected, text.Count(open, "question"))))
	t.Field("Now", summary(r))
	if r.Branch != nil {
		t.Field("Branch", text.Line(*r.Branch))
	}
	t.Next(r.Next)
}
