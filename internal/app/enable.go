package app

import (
	"cmp"
	"context"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/fix/adopt"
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
		p.plain, p.Checks = p.Prover, p.Checks.With(rules)
		p.Prover = p.proverWith(p.Checks)
	}
}

func (p *Project) marker() *adopt.Marker {
	return &adopt.Marker{Prover: p.Prover, Plain: cmp.Or(p.plain, p.Prover)}
}

// unmark moves the project, and a run's settings, to its files without the marks that stand for work to do.
func (p *Project) unmark(ctx context.Context, s *fix.Settings) error {
	stripped, err := p.marker().Strip(ctx, p.Snapshot.Tree, adopt.Reasons{})
	if err != nil || stripped.Bare == stripped.Marked {
		return err
	}
	if p.Base, err = p.Repo.Files(ctx, stripped.Bare); err != nil {
		return err
	}
	p.Snapshot.Tree, p.Checks = stripped.Bare, p.Checks.On(p.Base)
	p.Prover = p.proverWith(p.Checks)
	p.Pool.Trust(stripped.Bare)
	s.Snapshot, s.Marked = p.Snapshot, stripped.Marked
	s.MarkedLines, err = p.marker().Lines(ctx, stripped)
	return err
}

// proverWith returns a prover like the project's own, with other checks.
func (p *Project) proverWith(checks *check.Suite) *proof.Prover {
	return &proof.Prover{Repo: p.Repo, Pool: p.Pool, Checks: checks, Tests: p.Tests, Protect: p.Config.Protect, Observer: p.Prover.Observer}
}
