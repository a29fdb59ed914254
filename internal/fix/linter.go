package fix

import (
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/text"
)

// maxRounds bounds how often edits that overlapped others are asked for again.
const maxRounds = 12

// tryLintersEdits lands the linters' own edits, in rounds: of two that overlap, one is made and the
// check runs again.
func (j *Job) tryLintersEdits(ctx context.Context) error {
	widened := map[string]bool{}
	for round := 1; ; round++ {
		offered, err := j.askFixers(ctx)
		if err == nil {
			offered, err = j.ownOffers(ctx, offered)
		}
		if err != nil {
			return err
		}
		patches, wider := j.lintersPatches(offered, widened)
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
		if err := j.proveRound(ctx, patches, wider, widened); err != nil {
			return err
		}
	}
}

// lintersPatches returns the edits of the reports and of the fixers. A fixer's patch that is refused gets a second try
// with the fixer's other edits around it: wider holds the patches that could, and widened the findings that now do.
func (j *Job) lintersPatches(offered map[string]*offer, widened map[string]bool) (patches []*patch, wider map[*patch]bool) {
	byEdits, wider := map[any]*patch{}, map[*patch]bool{}
	for _, e := range j.ledger.open() {
		f, p := j.current(e.ID), &patch{Rule: e.Rule, By: Linter}
		// One edit may clear several findings, as sorting imports does.
		var key any
		switch o := offered[f.ID]; {
		case e.linterCase != nil:
			continue
		case j.mayTry(f.Fix):
			key, p.Edits = fmt.Sprintf("%#v", f.Fix.Edits), f.Fix.Edits
		case o == nil:
			continue
		case widened[e.ID]:
			key, p.Edits = o, slices.Concat(o.Edits, o.Nearby)
		default:
			key, p.Edits, wider[p] = o, o.Edits, len(o.Nearby) > 0
		}
		if byEdits[key] == nil {
			byEdits[key], patches = p, append(patches, p)
		}
		byEdits[key].Findings = append(byEdits[key].Findings, e.ID)
	}
	smallestFirst(patches)
	return patches, wider
}

func (j *Job) proveRound(ctx context.Context, patches []*patch, wider map[*patch]bool, widened map[string]bool) error {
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
				if widened[id] = wider[p]; !wider[p] {
					j.ledger.entry(id).linterCase = refused
				}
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
	fixers := j.Adviser.Fixers()
	for _, e := range j.ledger.open() {
		switch {
		case e.linterCase != nil:
		case e.tangled != "":
			e.close(Skipped, "the fixer's edit also mends a finding of "+text.Line(e.tangled)+" that this run leaves alone")
		case j.current(e.ID).Fix != nil:
			e.close(Skipped, "the linter calls its edit unsafe or a suggestion; --unsafe-edits tries it")
		case !j.UnsafeEdits && slices.Contains(fixers, e.Check):
			e.close(Skipped, "the linter's fixer leaves it; --unsafe-edits may get more from that, and --model lets a model try")
		}
	}
	j.ledger.leaveOpen("the linter offers no edit; --model lets a model try")
}
