package proof

import (
	"cmp"
	"context"
	"errors"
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
		t.unjudged[Tests] = "the project has no tests"
		return nil
	}
	before, err := t.testBase(ctx, t.claim.Base)
	if err != nil {
		return err
	}
	if before.Undecided != "" {
		t.object(Tests, undecided("on the base, "+before.Undecided))
		return nil
	}
	earlier := len(t.faults)
	objected := func() bool { return len(t.faults[earlier:].Approved()) > 0 }
	after, err := t.testPatched(ctx)
	if err != nil {
		return err
	}
	if err := t.judgeRun(ctx, before, after, t.claim.Tree, ""); err != nil || objected() {
		return err
	}
	if err := t.judgeByBaseTests(ctx, before); err != nil || objected() {
		return err
	}
	if after, err = t.measureAgain(ctx, before, after); err != nil {
		return err
	}
	passed := len(namesWith(after, testrun.Passed))
	switch noJudge := cmp.Or(t.noJudge(after), t.noJudge(before)); {
	case passed > 0:
		t.tested, t.held[Tests] = after, text.Count(passed, "test")+" passed"
	case len(namesWith(before, testrun.Passed)) > 0:
		t.held[Tests] = "the tests passed when they were run again"
	case noJudge != nil:
		t.object(Tests, *noJudge)
	default:
		t.unjudged[Tests] = "the project has no tests"
	}
	return nil
}

func (t *trial) isTest(path string) bool { return source.IsTest(path) || t.Tests.IsScript(path) }

// judgeRun objects to each test that got worse on a tree. A qualifier marks a run of the base's tests on the new source.
func (t *trial) judgeRun(ctx context.Context, before, after *testrun.Report, tree git.Tree, qualifier string) error {
	broken := len(after.Broken) > len(before.Broken)
	switch {
	case after.Undecided != "":
		t.object(Tests, undecided(after.Undecided))
	case after.RanOriginal:
		t.object(Tests, Fault{
			Guard: "no-answer", Result: Unknown, Detail: "the tests ran the files in your working tree, not the patched ones",
			Remedy: "install bubblewrap, so that pawl can show them the patched files at the same path",
		})
	case broken && qualifier != "":
		// The base's tests name something that was renamed; the new ones have passed.
	case broken:
		for _, problem := range after.Broken {
			t.object(Tests, problemFault(problem))
		}
	default:
		return t.blameTests(ctx, before, after, tree, qualifier)
	}
	return nil
}

func (t *trial) testPatched(ctx context.Context) (*testrun.Report, error) {
	if t.early != nil {
		return t.early, nil
	}
	return t.patiently(ctx, func(ctx context.Context) (*testrun.Report, error) { return t.test(ctx, t.claim.Tree, t.diff.Changes) })
}

// measureAgain gets back the coverage that was lost to failures for which the patch has been cleared, as
// those of a test that is flaky or cannot bear to be measured.
func (t *trial) measureAgain(ctx context.Context, before, after *testrun.Report) (*testrun.Report, error) {
	cleared := slices.DeleteFunc(worseTests(before, after), func(name string) bool { return after.Tests[name] != testrun.Failed })
	if len(cleared) == 0 || len(after.Unmeasured) == 0 {
		return after, nil
	}
	measured := t.changedFiles.all()
	options := t.measuring(measured)
	options.Tolerated = append(options.Tolerated, cleared...)
	again, err := t.patiently(ctx, func(ctx context.Context) (*testrun.Report, error) { return t.runTests(ctx, t.claim.Tree, options) })
	if err != nil || again.Undecided != "" {
		return after, err
	}
	mended := *after
	mended.Coverage, mended.Unmeasured = again.Coverage, again.Unmeasured
	t.testReports.put(t.claim.Tree, testRun{&mended, measured})
	return &mended, nil
}

// patiently gives a run of the tests a deadline drawn from earlier runs, so that a search does not wait out the
// full timeout at every step towards a fix that loops for ever. A change may add slow tests.
func (t *trial) patiently(ctx context.Context, test func(context.Context) (*testrun.Report, error)) (*testrun.Report, error) {
	if t.claim.Policy == Change {
		return test(ctx)
	}
	patience := t.patience()
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	report, err := test(limited)
	if ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		return &testrun.Report{Undecided: "the tests did not end within " + patience.Round(time.Second).String()}, nil
	}
	return report, err
}

// worseTests names those that passed and no longer do, and those that newly fail.
func worseTests(before, after *testrun.Report) (worse []string) {
	for _, name := range namesWith(before, testrun.Passed) {
		if after.Tests[name] != testrun.Passed {
			worse = append(worse, name)
		}
	}
	for _, name := range namesWith(after, testrun.Failed) {
		if was := before.Tests[name]; was != testrun.Failed && was != testrun.Passed {
			worse = append(worse, name)
		}
	}
	return worse
}

// withoutShy drops the tests that skip only while they are measured, which the base may not have been.
func (t *trial) withoutShy(ctx context.Context, tree git.Tree, after *testrun.Report, worse []string) ([]string, error) {
	skipped := slices.DeleteFunc(slices.Clone(worse), func(name string) bool { return after.Tests[name] != testrun.Skipped })
	if len(skipped) == 0 {
		return worse, nil
	}
	again, err := t.rerunner(ctx)(tree, skipped)
	// One that passes alone may still skip after the others.
	if err == nil && slices.ContainsFunc(skipped, func(name string) bool { return again.Tests[name] == testrun.Passed }) {
		again, err = t.rerunner(ctx)(tree, nil)
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(worse, func(name string) bool {
		return after.Tests[name] == testrun.Skipped && again.Tests[name] == testrun.Passed
	}), nil
}

func (t *trial) blameTests(ctx context.Context, before, after *testrun.Report, tree git.Tree, qualifier string) error {
	enough := convincing
	if t.claim.MayRetry {
		enough = likely
	}
	worse, err := t.withoutShy(ctx, tree, after, worseTests(before, after))
	if err != nil {
		return err
	}
	if len(worse) > 0 {
		t.stopGathering() // The evidence is unlikely to be needed, and the reruns should have the machine to themselves.
	}
	heard, err := t.hear(t.rerunner(ctx), t.claim.Base, tree, before, worse, enough)
	if err != nil {
		return err
	}
	for _, name := range heard.flaky {
		t.warn("%s is flaky: it both passed and failed on the same code, and blames no patch", name)
	}
	for _, name := range heard.renamed {
		t.warn("%s has another name in each run, even without the patch, and cannot judge it", name)
	}
	for _, name := range heard.unsteady {
		t.object(Tests, Fault{
			Guard: "no-answer", Result: Unknown, Test: name,
			Detail: name + " is unsteady, so it cannot be told whether the patch breaks it", Remedy: "make the test reliable, and run it again",
		})
	}
	added := slices.DeleteFunc(namesWith(after, testrun.Passed), func(name string) bool { return before.Tests[name] != "" })
	for _, name := range failuresFirst(after, heard.broken) {
		fault := testFault(after, name, qualifier)
		switch {
		case before.Tests[name] == "" && t.Sandbox().Active:
			fault.Remedy = "make this new test pass in the sandbox, which hides the network and your home folder unless your own config opens them"
		case after.Tests[name] == "" && t.claim.Retires != nil && t.claim.Retires(name):
			fault.Result = t.failOrReview()
		case after.Tests[name] == "" && len(added) >= len(heard.broken):
			// A test's name may hold its expected value, so a change can rename it.
			fault.Result = t.failOrReview()
		}
		t.object(Tests, fault)
	}
	return nil
}
