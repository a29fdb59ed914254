package fix

import (
	"context"
	"fmt"

	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/text"
)

// maxRounds bounds how often edits that overlapped others are asked for again.
const maxRounds = 12

// tryLintersEdits lands the linters' own edits, in rounds: of two that overlap, one is made and the
// check runs again.
func (j *Job) tryLintersEdits(ctx context.Context) error {
	for round := 1; ; round++ {
		patches := j.lintersPatches()
		if len(patches) == 0 {
			return nil
		}
		if round > maxRounds {
			j.giveUpOverlapping(patches)
			return nil
		}
		title := "Proving " + text.Count(len(patches), "linter edit")
		if round > 1 {
			title += fmt.Sprintf(", round %d", round)
		}
		j.enter("linter", title, 0)
		if err := j.proveRound(ctx, patches); err != nil {
			return err
		}
	}
}

func (j *Job) lintersPatches() []*patch {
	var patches []*patch
	byEdits := map[string]*patch{}
	for _, e := range j.ledger.open() {
		fix := j.current(e.ID).Fix
		if e.linterCase != nil || !j.mayTry(fix) {
			continue
		}
		// One edit may clear several findings, as sorting imports does.
		key := fmt.Sprintf("%#v", fix.Edits)
		if byEdits[key] == nil {
			byEdits[key] = &patch{Rule: e.Rule, By: Linter, Edits: fix.Edits}
			patches = append(patches, byEdits[key])
		}
		byEdits[key].Findings = append(byEdits[key].Findings, e.ID)
	}
	smallestFirst(patches)
	return patches
}

func (j *Job) proveRound(ctx context.Context, patches []*patch) error {
	base, err := j.sources(ctx, j.ledger.Tip)
	if err != nil {
		return err
	}
	settled, err := j.settle(ctx, patches, false)
	if err != nil {
		return err
	}
	for i, r := range settled.Rulings {
		switch p := patches[i]; r.Verdict {
		case proof.Review:
			j.ledger.escalate(caseOf(base, p, r))
		case proof.Refused:
			refused := caseOf(base, p, r)
			for _, id := range p.Findings {
				j.ledger.entry(id).linterCase = refused
			}
		case proof.Undecided:
			j.fail(p.Findings, "undecided: "+r.Reason)
		}
	}
	return j.land(ctx, base, patches, settled)
}

func (j *Job) giveUpOverlapping(patches []*patch) {
	for _, p := range patches {
		if j.Agent == nil {
			j.fail(p.Findings, fmt.Sprintf("the linter's edits had not settled after %d rounds", maxRounds))
		}
	}
}

func (j *Job) fail(ids []string, reason string) {
	for _, id := range ids {
		j.ledger.entry(id).close(Failed, reason)
	}
}

// leaveToModel closes the findings that only a model could try, in a run that has none.
func (j *Job) leaveToModel() {
	for _, e := range j.ledger.open() {
		if e.linterCase == nil && j.current(e.ID).Fix != nil {
			e.close(Skipped, "the linter calls its edit unsafe or a suggestion; --unsafe-edits tries it")
		}
	}
	j.ledger.leaveOpen("the linter offers no edit; --model lets a model try")
}
