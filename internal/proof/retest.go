package proof

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/text"
)

// Retest runs only the named tests on a tree, once, and objects to each that does not pass. It leads a
// search to the patch that broke them.
func (p *Prover) Retest(ctx context.Context, tree git.Tree, tests []string) (Faults, error) {
	report, err := p.runTests(ctx, tree, testrun.Options{Only: tests})
	if err != nil {
		return nil, err
	}
	if report.Undecided != "" {
		fault := undecided(report.Undecided)
		fault.Obligation = Tests
		return Faults{fault}, nil
	}
	var faults Faults
	for _, name := range failuresFirst(report, tests) {
		if report.Tests[name] != testrun.Passed {
			faults = append(faults, testFault(report, name, ""))
		}
	}
	return faults, nil
}

// Trace runs some tests on a tree one at a time, and shows visit the lines of some files that each runs, or nil
// if it does not fail by itself. It stops once visit returns false. That too only leads a search.
func (p *Prover) Trace(ctx context.Context, tree git.Tree, files git.Edits, tests []string, visit func(test string, ran map[string]map[int]bool) bool) error {
	// In one checkout, the code is built once.
	checkout, err := p.Pool.BorrowForTests(ctx, tree)
	if err != nil {
		return err
	}
	defer checkout.Release()
	for _, name := range tests {
		options := testrun.Options{Only: []string{name}, Coverage: true, Measured: func(path string) bool { return files[path] != nil }}
		report, err := p.runTestsIn(ctx, checkout, options)
		if err != nil {
			return err
		}
		if report.Tests[name] != testrun.Failed {
			report.Coverage = nil
		}
		if !visit(name, report.Coverage) {
			break
		}
	}
	return nil
}

// failuresFirst orders tests by how much they printed, since one crash makes every later test go missing.
func failuresFirst(report *testrun.Report, tests []string) []string {
	return slices.SortedStableFunc(slices.Values(tests), func(a, b string) int { return len(report.Output[b]) - len(report.Output[a]) })
}

// testFault describes a test that should pass and does not.
func testFault(report *testrun.Report, name, qualifier string) Fault {
	fault := Fault{Obligation: Tests, Guard: "tests-pass", Result: Fail, Test: name, Remedy: "keep the behaviour that it checks"}
	switch report.Tests[name] {
	case testrun.Failed:
		fault.Detail, fault.Output = name+qualifier+" fails", text.Clip(report.Output[name], maxTestOutput)
	case testrun.Skipped:
		fault.Detail, fault.Remedy = name+qualifier+" passed before and is now skipped", "let it run and pass"
	default:
		fault.Detail, fault.Remedy = name+qualifier+" passed before and no longer runs", "keep the test, under its name"
	}
	return fault
}
