// Package proofview shows a proof to people: in the terminal, and as parts of a report.
package proofview

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/text"
)

const (
	maxFaults   = 10
	maxUntested = 12
)

var (
	resultTones = map[proof.Result]report.Tone{proof.Pass: report.Good, proof.NeedsReview: report.Caution,
		proof.Unknown: report.Caution, proof.Fail: report.Bad, proof.Skipped: report.Faint}
	verdicts = map[proof.Verdict]struct {
		tone  report.Tone
		means string
	}{
		proof.Proved:    {report.Good, "every obligation holds"},
		proof.Review:    {report.Caution, "nothing failed, but a person must look"},
		proof.Refused:   {report.Bad, "an obligation does not hold"},
		proof.Undecided: {report.Caution, "a tool gave no answer, which blames nobody"},
	}
)

// Draw draws a verdict with its obligations and evidence.
func Draw(t *report.Terminal, p *proof.Proof) {
	t.Warnings(p.Warnings)
	t.Heading("Obligations of the %s policy", p.Policy)
	rows := make([][]string, len(p.Obligations))
	for i, o := range p.Obligations {
		tone, detail := resultTones[o.Result], text.Clip(text.Line(o.Detail), report.BriefBytes)
		if len(o.Faults) > 0 {
			detail = "see below"
		}
		rows[i] = []string{t.Mark(tone) + " " + o.Name, t.Paint(tone, string(o.Result)), t.Paint(report.Faint, detail)}
	}
	t.Table(nil, rows)
	for _, o := range p.Obligations {
		drawFaults(t, o)
	}
	if len(p.Notes) > 0 {
		t.Heading("Worth reading")
		for _, note := range p.Notes {
			t.Item(report.Normal, "%s: %s", report.Place(note.Path, note.Line), text.Line(note.Text))
		}
	}
	t.Gap()
	verdict := verdicts[p.Verdict]
	t.Item(verdict.tone, "%s: %s.", t.Paint(report.Strong, string(p.Verdict)), verdict.means)
	if p.Evidence != "" && (p.Verdict == proof.Proved || p.Verdict == proof.Review) {
		t.Field("Evidence", fmt.Sprintf("%s: %s", p.Evidence, Means(p.Grade)))
		switch {
		case len(p.Witnesses) > 0:
			shown, more := report.First(p.Witnesses, maxFaults)
			t.Field("Changes", strings.Join(Witnesses(shown).Values, "\n"))
			t.More(more, report.AllInJSON)
		case p.NeedsReading():
			t.Field("Read it", text.Line(p.ReadWhy))
		default:
			t.Field("Reading", "it needs none")
		}
		untested, more := report.First(Places(p.Untested), maxUntested)
		if more > 0 {
			untested = append(untested, "and "+text.Count(more, "more file"))
		}
		t.Field("Untested", strings.Join(untested, "\n"))
	}
	DrawJudges(t, p.Judges)
	DrawSandbox(t, p.Sandbox)
}

// DrawJudges draws the field that says which checks and tests ran, if the run recorded that.
func DrawJudges(t *report.Terminal, judges proof.Judges) {
	if judges.Checks != nil {
		t.Field("Ran", text.Line(judges.Summary()))
	}
}

func drawFaults(t *report.Terminal, o proof.Obligation) {
	shown, more := report.First(o.Faults, maxFaults)
	if len(shown) == 0 {
		return
	}
	t.Heading("%s", o.Name)
	for _, fault := range shown {
		t.Item(resultTones[fault.Result], "%s", text.Safe(fault.String()))
		t.Block(fault.Output, report.OutputLines)
	}
	t.More(more, report.AllInJSON)
}

// DrawSandbox draws the field that says where checks and tests ran.
func DrawSandbox(t *report.Terminal, s proof.Sandbox) {
	if s.Active && s.Detail == "" {
		t.Field("Sandbox", Sandbox(s))
	} else {
		t.Field("Sandbox", t.Paint(report.Caution, Sandbox(s)))
	}
}
