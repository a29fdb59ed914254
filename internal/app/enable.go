package app

import (
	"context"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/proof"
)

// enable turns on the rules that the user named, for all that the project then checks and proves.
func (p *Project) enable(ctx context.Context, names []string) (check.Rules, error) {
	if len(names) == 0 {
		return nil, nil
	}
	if err := p.Checks.Require(); err != nil {
		return nil, err
	}
	rules, err := p.Checks.Resolve(ctx, p.Pool, names)
	if err == nil {
		p.turnOn(rules)
	}
	return rules, err
}

// turnOn is enable for rules that are resolved already.
func (p *Project) turnOn(rules check.Rules) {
	if len(rules) > 0 {
		p.Checks = p.Checks.With(rules)
		p.Prover = p.proverWith(p.Checks)
	}
}

// proverWith returns a prover like the project's own, with other checks.
func (p *Project) proverWith(checks *check.Suite) *proof.Prover {
	return &proof.Prover{Repo: p.Repo, Pool: p.Pool, Checks: checks, Tests: p.Tests, Protect: p.Config.Protect, Observer: p.Prover.Observer}
}
