package fixview

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/proofview"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

const (
	// pageSize is how many of the rest a review opens at a time.
	pageSize = 20
	// outputLines keeps what a proof said from pushing its patch off the screen.
	outputLines = 8
)

// What the answers do, by the cause of an escalation. With no cause, the fixes are on the branch.
var effects = map[fix.Cause]string{
	"":            "Approving notes that you have read it. Rejecting takes it off the branch.",
	fix.ForReview: "It is not on the branch. Approving adds it, and rejecting keeps later runs from trying again.",
	fix.Disputed:  "Approving adds the directive. Rejecting keeps later runs from trying again.",
}

const effectWithoutPatch = "It is not on the branch, and cannot be approved. Rejecting keeps later runs from trying again."

// A Question is patches of one shape that stand alike, so that one answer does for all. The first is the example.
type Question struct {
	// Approvable is false where there is no patch that a person's approval could land.
	Approvable bool
	// standing says whether the patches are on the branch, or else why not.
	rule, standing, shape string
	cause                 fix.Cause
	members               []member
}

// A member is one patch of a question. Its number stays as others are split off.
type member struct {
	number    int
	findings  []string
	diff      string
	witnesses []proof.Witness
	// vouched means that it needs no reading.
	vouched bool
	card    report.Card
}

func (q *Question) add(m member) {
	m.number = len(q.members) + 1
	q.members = append(q.members, m)
}

// Questions returns what a review steps through: escalations, then the shapes to read.
func Questions(r *fix.Result, patches []fix.Landed) []Question {
	cards := fixCards{r, entriesByID(r)}
	var questions []Question
	for _, e := range r.Escalations {
		byShape := map[string]int{}
		for _, attempt := range e.Cases {
			if attempt.Rejected || len(attempt.Findings) == 0 {
				continue
			}
			// What a model says of one finding says nothing of the next.
			if _, known := byShape[attempt.Shape]; !known || attempt.Shape == "" || e.Cause != fix.ForReview && e.Cause != fix.Refused {
				byShape[attempt.Shape] = len(questions)
				questions = append(questions, Question{
					Approvable: e.Cause.Approvable(), rule: e.Rule, standing: cause(e), shape: attempt.Shape, cause: e.Cause,
				})
			}
			questions[byShape[attempt.Shape]].add(member{
				findings: attempt.Findings, diff: attempt.Patch, witnesses: attempt.Witnesses, card: cards.attempt(attempt),
			})
		}
	}
	for _, like := range alikeToRead(r, patches) {
		q := Question{Approvable: true, rule: like.Rule, standing: "on the branch", shape: like.ID}
		for i, patch := range like.patches {
			q.add(member{findings: patch.Findings, diff: patch.Diff, witnesses: patch.Witnesses, vouched: i >= like.toRead, card: cards.example(patch)})
		}
		questions = append(questions, q)
	}
	return questions
}

// Without returns the questions less the patches for some findings.
func Without(questions []Question, findings map[string]bool) (left []Question) {
	for _, q := range questions {
		q.members = slices.DeleteFunc(slices.Clone(q.members), func(m member) bool { return findings[m.findings[0]] })
		if slices.ContainsFunc(q.members, func(m member) bool { return !m.vouched }) {
			left = append(left, q)
		}
	}
	return left
}

// Size counts the patches that an answer is for.
func (q Question) Size() int { return len(q.members) }

// Findings returns the ids of all that an answer is for.
func (q Question) Findings() (ids []string) {
	for _, m := range q.members {
		ids = append(ids, m.findings...)
	}
	return ids
}

// Split parts the patch with a number, or with none the example, from the others.
func (q Question) Split(number string) (one, others Question, found bool) {
	at := slices.IndexFunc(q.members, func(m member) bool { return number == "" || number == strconv.Itoa(m.number) })
	if at < 0 {
		return q, q, false
	}
	one, others = q, q
	one.members, others.members = q.members[at:at+1], slices.Concat(q.members[:at], q.members[at+1:])
	return one, others, true
}

// Prompt lists the answers that the question takes.
func (q Question) Prompt() string {
	choices, all := "[r]eject [WHY], [s]kip or [q]uit? ", ""
	if q.Size() > 1 {
		choices, all = "[r]eject all [WHY], [o]pen the rest, [x] split one off [N], [s]kip or [q]uit? ", " all"
	}
	if q.Approvable {
		return "[a]pprove" + all + ", " + choices
	}
	return choices
}

// DrawQuestion draws a question's example. A patch is never cut short: it is what the person approves.
func DrawQuestion(t *report.Terminal, q Question, position string) {
	t.Printf("\n")
	t.Hang("", t.Paint(report.Strong, fmt.Sprintf("[%s] %s: %s", position, text.Line(q.rule), text.Line(q.standing))))
	card := q.members[0].card
	for _, fact := range card.Facts {
		drawFact(t, "", fact)
	}
	for _, block := range card.Blocks {
		t.Hang("", t.Paint(report.Faint, block.Title))
		if block.Diff {
			t.Diff(block.Text, 0)
		} else {
			t.Block(block.Text, outputLines)
		}
	}
	if q.Size() > 1 {
		t.Hang("", t.Paint(report.Strong, q.others())+t.Paint(report.Faint, " (shape "+q.shape+")"))
	}
	t.Hang("", t.Paint(report.Faint, cmp.Or(effects[q.cause], effectWithoutPatch)))
}

// witnessLead matches the word before a result of a witness, below which its further lines must not start.
var witnessLead = regexp.MustCompile(`^(before|now): +`)

func drawFact(t *report.Terminal, indent string, fact report.Fact) {
	label := fact.Label
	for _, value := range fact.Values {
		lead := witnessLead.FindString(value)
		t.Hang(indent+t.Paint(report.Faint, fmt.Sprintf("%-13s%s", label, lead)), text.Safe(value[len(lead):]))
		label = ""
	}
}

// others says what an answer is for besides the example.
func (q Question) others() string {
	var vouched, differing int
	for _, m := range q.members[1:] {
		if m.vouched {
			vouched++
		}
		if len(m.witnesses) > 0 {
			differing++
		}
	}
	sentence := fmt.Sprintf("And %d more like it", q.Size()-1)
	if differing > 0 {
		sentence += fmt.Sprintf(", %d with a change of behaviour", differing)
	}
	if vouched > 0 {
		sentence += fmt.Sprintf("; no reading needed for %d", vouched)
	}
	return sentence
}

// DrawRest draws the changed lines of a page of the patches after the one with a number. It returns the
// number to go on after, which is 0 at the end.
func DrawRest(t *report.Terminal, q Question, after int) (last int) {
	rest := slices.DeleteFunc(slices.Clone(q.members[1:]), func(m member) bool { return m.number <= after })
	if len(rest) == 0 {
		rest = q.members[1:]
	}
	shown, more := report.First(rest, pageSize)
	for _, m := range shown {
		note := ""
		if m.vouched {
			note = t.Paint(report.Faint, "  needs no reading")
		}
		t.Hang(t.Paint(report.Strong, fmt.Sprintf("%d. ", m.number)), m.card.Title+note)
		if len(m.witnesses) > 0 {
			drawFact(t, report.Indent, proofview.Witnesses(m.witnesses))
		}
		t.Diff(cmp.Or(changedLines(m.diff), m.diff), 0)
	}
	if t.More(more, "o opens the next"); more == 0 {
		return 0
	}
	return shown[len(shown)-1].number
}

// changedLines drops the head and the context from the diff of one place. It is "" for any other diff.
func changedLines(diff string) string {
	_, hunk, _ := strings.Cut(diff, "\n@@")
	if strings.Contains(hunk, "\n@@") {
		return ""
	}
	lines := strings.Split(hunk, "\n")[1:]
	changed := func(line string) bool { return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") }
	for len(lines) > 0 && !changed(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return strings.Join(lines[max(slices.IndexFunc(lines, changed), 0):], "\n")
}

// DrawReviewed draws how a review ended: how many findings were approved and rejected, and how many
// questions are still open.
func DrawReviewed(t *report.Terminal, r *fix.Result, approved, rejected, open int) {
	if approved+rejected+open == 0 {
		t.Item(report.Good, "Nothing to review: run %s has no open escalation and no fix to read.", r.ID)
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
