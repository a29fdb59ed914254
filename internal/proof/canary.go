package proof

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testrun"
)

func anyRan(coverage map[int]bool) bool {
	for _, ran := range coverage {
		if ran {
			return true
		}
	}
	return false
}

// Unmeasured returns a warning for each runner that gave no coverage of a tree, which says why.
func (p *Prover) Unmeasured(ctx context.Context, tree git.Tree) (warnings []string, err error) {
	report, err := p.test(ctx, tree, nil)
	if err != nil {
		return nil, err
	}
	for _, why := range report.Unmeasured {
		warnings = append(warnings, "no coverage from "+why)
	}
	return warnings, nil
}

// Canary breaks the changed source files that coverage does not vouch for. It returns a warning if the
// tests do not notice: they then never load that code, or they load the user's original.
func (p *Prover) Canary(ctx context.Context, base, tree git.Tree) (warning string, err error) {
	changes, err := p.Repo.Diff(ctx, base, tree)
	if err != nil {
		return "", err
	}
	intact, err := p.test(ctx, tree, changes)
	if err != nil {
		return "", err
	}
	canaries := git.Edits{}
	for _, c := range changes {
		if c.NewMode == 0 || source.IsTest(c.Path) || p.Tests.IsScript(c.Path) || anyRan(intact.Coverage[c.Path]) || source.SameTokens(c.Path, c.Before, c.After) {
			continue
		}
		if canary := testrun.Canary(c.Path, c.After); canary != nil {
			canaries[c.Path] = canary
		}
	}
	passed := namesWith(intact, testrun.Passed)
	if len(canaries) == 0 || len(passed) == 0 {
		return "", nil
	}
	brokenTree, err := p.Repo.Write(ctx, tree, canaries)
	if err != nil {
		return "", err
	}
	broken, err := p.runTests(ctx, brokenTree, testrun.Options{})
	if err != nil || len(broken.Broken) > len(intact.Broken) || !slices.Equal(namesWith(broken, testrun.Passed), passed) || len(broken.Tests) != len(intact.Tests) {
		return "", err
	}
	return fmt.Sprintf("the tests still pass with %s broken on purpose (the canary): they never load that code, or they load your original, so those changes are untested",
		someOf(slices.Sorted(maps.Keys(canaries)))), nil
}
