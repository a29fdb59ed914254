package fix

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof"
)

// doubleCheck takes back the credit for findings that only seemed to go, and runs the canary.
func (j *Job) doubleCheck(ctx context.Context) error {
	if j.ledger.Tip == j.Snapshot.Tree {
		return nil
	}
	j.enter("canary", "Making sure that the checks and tests saw the changes", 0)
	if _, err := j.takeBackFlaky(ctx, 0); err != nil {
		return err
	}
	if slices.ContainsFunc(j.ledger.Landings, func(l *landing) bool { return l.Evidence == proof.Untested || len(l.Untested) > 0 }) {
		unmeasured, err := j.Prover.Unmeasured(ctx, j.ledger.Tip)
		if err != nil {
			return err
		}
		j.ledger.Warnings = append(slices.DeleteFunc(j.ledger.Warnings, func(w string) bool { return slices.Contains(unmeasured, w) }), unmeasured...)
		warning, err := j.Prover.Canary(ctx, j.Snapshot.Tree, j.ledger.Tip)
		if err != nil {
			return err
		}
		if warning != "" {
			j.ledger.Warnings = slices.Insert(j.ledger.Warnings, 0, warning)
		}
	}
	j.ledger.Effort = j.ledger.Effort.Plus(j.Prover.TakeEffort())
	return nil
}

const comesAndGoes = "the check reports it in some runs and not in others, and no patch cleared it"

// takeBackFlaky fails, and returns, the findings that a flaky check still reports although they are
// credited to a landing after the first few.
func (j *Job) takeBackFlaky(ctx context.Context, settledLandings int) ([]*entry, error) {
	credited := slices.DeleteFunc(slices.Clone(j.ledger.Entries), func(e *entry) bool { return e.Landing <= settledLandings })
	back, err := j.reappearing(ctx, credited)
	if err != nil {
		return nil, err
	}
	credited = slices.DeleteFunc(credited, func(e *entry) bool { return !back[e.ID] })
	for _, e := range credited {
		e.Landing = 0
		e.close(Failed, comesAndGoes)
	}
	return credited, nil
}

// reappearing returns the ids of those fixed findings that are reported after all. For one whose line
// is as it was, the checks run again with no cache.
func (j *Job) reappearing(ctx context.Context, fixed []*entry) (map[string]bool, error) {
	diff, err := j.diff(ctx, j.Snapshot.Tree, j.ledger.Tip)
	if err != nil {
		return nil, err
	}
	var gone, untouched []finding.Finding
	for _, e := range fixed {
		gone = append(gone, e.Finding)
		if _, kept := diff.Forward(e.Path, e.Line); kept {
			untouched = append(untouched, e.Finding)
		}
	}
	back := map[string]bool{}
	if len(untouched) > 0 {
		if back, err = j.Prover.Reappearing(ctx, j.ledger.Tip, diff, untouched); err != nil {
			return nil, err
		}
	}
	strays := slices.Clone(j.tipFindings)
	for _, i := range j.atTip {
		strays[i].ID = ""
	}
	strays = slices.DeleteFunc(strays, func(f finding.Finding) bool { return f.ID == "" })
	for i, successor := range diff.Follow(gone, strays).Successor {
		back[gone[i].ID] = back[gone[i].ID] || successor >= 0
	}
	return back, nil
}
