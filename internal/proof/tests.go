package proof

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/text"
)

// maxTestOutput is how much of a failing test's output a fault keeps.
const maxTestOutput = 1500

func (t *trial) judgeTests(ctx context.Context) error {
	if t.Tests.Empty() {
		t.skipTests("the project has no tests")
		return nil
	}
	before, err := t.test(ctx, t.claim.Base)
	if err != nil {
		return err
	}
	if before.Undecided != "" {
		t.object(Tests, undecided("on the base, "+before.Undecided))
		return nil
	}
	for _, name := range namesWith(before, testrun.Failed) {
		t.mark(&t.failingTests, name)
	}
	if t.tested, err = t.judgeRun(ctx, before, t.claim.Tree, ""); err != nil || t.testsObjected() {
		return err
	}
	if edits := t.baseTests(); edits != nil {
		hybrid, err := t.Repo.Write(ctx, t.claim.Tree, edits)
		if err != nil {
			return err
		}
		if _, err := t.judgeRun(ctx, before, hybrid, ", as the base wrote it,"); err != nil {
			return err
		}
	}
	if passed := len(namesWith(t.tested, testrun.Passed)); passed > 0 {
		t.proof.hold(Tests, text.Count(passed, "test")+" passed")
	} else {
		t.skipTests("no test passes, with or without the change")
	}
	return nil
}

func (t *trial) testsObjected() bool { return t.proof.obligation(Tests).Result.graverThan(NeedsReview) }

func (t *trial) skipTests(why string) {
	if o := t.proof.obligation(Tests); len(o.Faults) == 0 {
		o.Detail = why
	}
}

func (t *trial) isTest(path string) bool { return source.IsTest(path) || t.Tests.IsScript(path) }

// baseTests returns the edits that put the base's tests back, so that they judge the new source.
// It returns nil where that would show nothing more, or where they cannot call the new signatures.
func (t *trial) baseTests() git.Edits {
	if t.claim.Policy != Fix || t.inspection.SignatureChanged {
		return nil
	}
	edits := git.Edits{}
	sourceChanged, testChanged := false, false
	for _, change := range t.diff.Changes {
		isTest := t.isTest(change.Path)
		differs := !source.Equivalent(change.Path, change.Before, change.After)
		sourceChanged = sourceChanged || !isTest && differs
		testChanged = testChanged || isTest && differs
		if isTest && change.NewMode != 0 {
			edits[change.Path] = nil
		}
	}
	for path, file := range t.diff.byOldPath {
		if t.isTest(file.Path) {
			edits[path] = append([]byte{}, file.Before...)
		}
	}
	if !sourceChanged || !testChanged {
		return nil
	}
	return edits
}

// judgeRun runs the tests on a tree and objects to each that got worse. A qualifier marks a run of
// the base's tests on the new source.
func (t *trial) judgeRun(ctx context.Context, before *testrun.Report, tree git.Tree, qualifier string) (*testrun.Report, error) {
	after, err := t.testPatiently(ctx, tree)
	if err != nil {
		return nil, err
	}
	broken := len(after.Broken) > len(before.Broken)
	switch {
	case after.Undecided != "":
		t.object(Tests, undecided(after.Undecided))
	case after.RanOriginal:
		t.object(Tests, Fault{Result: Unknown, Detail: "the tests ran the files in your working tree, not the patched ones", Remedy: "install bubblewrap, so that pawl can show them the patched files at the same path"})
	case broken && qualifier != "":
		// The base's tests name something that was renamed; the new ones have passed.
	case broken:
		for _, problem := range after.Broken {
			t.object(Tests, problemFault(problem))
		}
	default:
		return after, t.blameTests(ctx, before, after, tree, qualifier)
	}
	return after, nil
}

// testPatiently is test with a deadline drawn from earlier runs, so that a search does not wait out
// the full timeout at every step towards a patch that loops for ever.
func (t *trial) testPatiently(ctx context.Context, tree git.Tree) (*testrun.Report, error) {
	if !t.claim.Search {
		return t.test(ctx, tree)
	}
	t.mu.Lock()
	patience := 2*time.Minute + 20*t.suiteTime
	t.mu.Unlock()
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	report, err := t.test(limited, tree)
	if ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		return &testrun.Report{Undecided: "the tests did not end within " + patience.Round(time.Second).String()}, nil
	}
	return report, err
}

func (t *trial) blameTests(ctx context.Context, before, after *testrun.Report, tree git.Tree, qualifier string) error {
	var worse []string
	added := 0
	for _, name := range namesWith(before, testrun.Passed) {
		if after.Tests[name] != testrun.Passed {
			worse = append(worse, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after.Tests)) {
		was, existed := before.Tests[name]
		if after.Tests[name] == testrun.Failed && was != testrun.Failed && was != testrun.Passed {
			worse = append(worse, name)
		}
		if !existed && after.Tests[name] == testrun.Passed {
			added++
		}
	}
	blamed, err := t.steadyFailures(ctx, before, tree, worse)
	if err != nil {
		return err
	}
	// Failures come first: one crash makes every later test go missing.
	slices.SortStableFunc(blamed, func(a, b string) int { return len(after.Output[b]) - len(after.Output[a]) })
	for _, name := range blamed {
		fault := Fault{Result: Fail, Test: name, Remedy: "keep the behaviour that it checks"}
		switch after.Tests[name] {
		case testrun.Failed:
			fault.Detail, fault.Output = name+qualifier+" fails", text.Clip(after.Output[name], maxTestOutput)
			if _, existed := before.Tests[name]; !existed && t.Sandbox().Active {
				fault.Remedy = "make this new test pass in the sandbox, which hides the network and your home folder unless your own config opens them"
			}
		case testrun.Skipped:
			fault.Detail, fault.Remedy = name+qualifier+" passed before and is now skipped", "let it run and pass"
		default:
			fault.Detail, fault.Remedy = name+qualifier+" passed before and no longer runs", "keep the test, under its name"
			// A test's name may hold its expected value, so a change can rename it.
			if added >= len(blamed) {
				fault.Result = t.failOrReview()
			}
		}
		t.object(Tests, fault)
	}
	return nil
}
