package proof

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/text"
)

// Probe runs only the named tests on a tree, and objects to each that does not pass. It helps a search
// towards the patch that broke them; a tree that passes is not proved.
func (p *Prover) Probe(ctx context.Context, tree git.Tree, tests []string) (*Proof, error) {
	report, err := p.runTests(ctx, tree, testrun.Options{Only: tests})
	if err != nil {
		return nil, err
	}
	proof := newProof(Fix, p.Sandbox())
	if proof.Stage = Testing; report.Undecided != "" {
		proof.add(Tests, undecided(report.Undecided))
		tests = nil
	}
	for _, name := range slices.SortedStableFunc(slices.Values(tests), func(a, b string) int { return len(report.Output[b]) - len(report.Output[a]) }) {
		fault := Fault{Result: Fail, Test: name, Detail: name + " passed before and no longer runs", Remedy: "keep the behaviour that it checks"}
		switch report.Tests[name] {
		case testrun.Passed:
			continue
		case testrun.Failed:
			fault.Detail, fault.Output = name+" fails", text.Clip(report.Output[name], maxTestOutput)
		}
		proof.add(Tests, fault)
	}
	proof.conclude()
	return proof, nil
}

// rerunBoth runs the tests afresh on a tree and on the base. A search first runs the suspects alone, but
// believes that only if it confirms the failure: a test that fails after others may pass by itself.
func (t *trial) rerunBoth(ctx context.Context, tree git.Tree, suspects []*suspect) (onPatch, onBase *testrun.Report, err error) {
	run := func(options testrun.Options) error {
		if onPatch, err = t.runTests(ctx, tree, options); err == nil {
			onBase, err = t.runTests(ctx, t.claim.Base, options)
		}
		return err
	}
	if t.claim.Search {
		alone := testrun.Options{Fresh: true}
		for _, s := range suspects {
			alone.Only = append(alone.Only, s.name)
		}
		if run(alone) != nil || !slices.ContainsFunc(alone.Only, func(name string) bool {
			return onPatch.Tests[name] == testrun.Passed || onBase.Tests[name] != testrun.Passed
		}) {
			return onPatch, onBase, err
		}
	}
	err = run(testrun.Options{Fresh: true})
	return onPatch, onBase, err
}
