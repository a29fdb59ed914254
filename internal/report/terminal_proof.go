package report

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/text"
)

const (
	maxFaults      = 10
	maxOutputLines = 20
	maxUntested    = 12
)

var (
	resultTones = map[proof.Result]Tone{proof.Pass: Good, proof.NeedsReview: Caution, proof.Unknown: Caution, proof.Fail: Bad, proof.Skipped: Faint}
	verdicts    = map[proof.Verdict]struct {
		tone  Tone
		means string
	}{
		proof.Proved:    {Good, "every obligation holds"},
		proof.Review:    {Caution, "nothing failed, but a person must look"},
		proof.Refused:   {Bad, "an obligation does not hold"},
		proof.Undecided: {Caution, "a tool gave no answer, which blames nobody"},
	}
)

// Proof draws a verdict with its obligations and evidence.
func (t *Terminal) Proof(p *proof.Proof) {
	t.warnings(p.Warnings)
	t.Heading("Obligations of the %s policy", p.Policy)
	rows := make([][]string, len(p.Obligations))
	for i, o := range p.Obligations {
		tone, detail := resultTones[o.Result], text.Clip(text.Line(o.Detail), briefBytes)
		if len(o.Faults) > 0 {
			detail = "see below"
		}
		rows[i] = []string{t.Mark(tone) + " " + o.Name, t.Paint(tone, string(o.Result)), t.Paint(Faint, detail)}
	}
	t.Table(nil, rows)
	for _, o := range p.Obligations {
		t.faults(o)
	}
	if len(p.Notes) > 0 {
		t.Heading("Worth reading")
		for _, note := range p.Notes {
			t.Item(Normal, "%s: %s", place(note.Path, note.Line), text.Line(note.Text))
		}
	}
	t.Gap()
	verdict := verdicts[p.Verdict]
	t.Item(verdict.tone, "%s: %s.", t.Paint(Strong, string(p.Verdict)), verdict.means)
	if p.Evidence != "" && (p.Verdict == proof.Proved || p.Verdict == proof.Review) {
		t.Field("Evidence", fmt.Sprintf("%s: %s", p.Evidence, evidenceMeans[p.Evidence]))
		untested, more := first(places(p.Untested), maxUntested)
		if more > 0 {
			untested = append(untested, "and "+text.Count(more, "more file"))
		}
		t.Field("Untested", strings.Join(untested, "\n"))
	}
	t.sandbox(p.Sandbox)
}

func (t *Terminal) faults(o proof.Obligation) {
	shown, more := first(o.Faults, maxFaults)
	if len(shown) == 0 {
		return
	}
	t.Heading("%s", o.Name)
	for _, fault := range shown {
		t.Item(resultTones[fault.Result], "%s", text.Safe(fault.String()))
		t.Block(fault.Output, maxOutputLines)
	}
	if more > 0 {
		t.Hang(indent, t.Paint(Faint, fmt.Sprintf("and %d more: --json lists them all", more)))
	}
}
