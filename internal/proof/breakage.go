package proof

import (
	"context"
	"slices"
)

// Breakage says what the checks and tests hold against a change, or is "". It is for a change that has
// been proved and accepted already, and that now stands on other files: what the guards say of it is settled.
func (p *Prover) Breakage(ctx context.Context, claim Claim) (string, error) {
	t, err := p.begin(ctx, claim)
	if err != nil {
		return "", err
	}
	baseline, err := p.Baseline(ctx, claim.Base)
	if err != nil {
		return "", err
	}
	if baseline.Undecided != "" {
		return baseline.Undecided, nil
	}
	for _, judge := range []func(context.Context) error{t.judgePatch, t.judgeFindings, t.judgeTests} {
		if err := judge(ctx); err != nil {
			return "", err
		}
	}
	if faults := slices.Concat(t.faults.Of(Analysed), t.faults.Of(NothingNew), t.faults.Of(Tests)).Approved(); len(faults) > 0 {
		return faults.Reason(), nil
	}
	return "", nil
}
