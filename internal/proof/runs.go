package proof

import (
	"context"
	"errors"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
)

// TestReports returns the runs of the whole suite behind a proof. They are shared: do not change them.
func (p *Prover) TestReports(ctx context.Context, base, tree git.Tree) (before, after *testrun.Report, err error) {
	if before, err = p.testBase(ctx, base); err != nil {
		return nil, nil, err
	}
	changes, err := p.Repo.Diff(ctx, base, tree)
	if err != nil {
		return nil, nil, err
	}
	if after, err = p.test(ctx, tree, changes); err == nil && before.Undecided+after.Undecided != "" {
		err = errors.New(before.Undecided + after.Undecided)
	}
	return before, after, err
}

// RunTests runs some or all of the tests on a tree. It proves nothing, and is not remembered.
func (p *Prover) RunTests(ctx context.Context, tree git.Tree, options testrun.Options) (*testrun.Report, error) {
	return p.runTests(ctx, tree, options)
}
