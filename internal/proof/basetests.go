package proof

import (
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testrun"
)

// judgeByBaseTests runs the tests as the base wrote them on the new source, where a patch edits both.
func (t *trial) judgeByBaseTests(ctx context.Context, before *testrun.Report) error {
	edits := t.baseTests()
	if edits == nil {
		return nil
	}
	hybrid, err := t.Repo.Write(ctx, t.claim.Tree, edits)
	if err != nil {
		return err
	}
	const qualifier = ", as the base wrote it,"
	run := func(paths []string) (*testrun.Report, error) {
		options := t.measuring(nil)
		options.Paths, options.NoLint = paths, true
		return t.patiently(ctx, func(ctx context.Context) (*testrun.Report, error) { return t.runTests(ctx, hybrid, options) })
	}
	if beside := t.Tests.Beside(before, slices.Collect(maps.Keys(edits))); beside != nil {
		after, err := run(slices.Sorted(maps.Keys(beside)))
		if err != nil {
			return err
		}
		// What does not build may be the narrowing's doing, and would excuse the run.
		if len(after.Broken) == 0 {
			return t.judgeRun(ctx, expecting(before, beside), after, hybrid, qualifier)
		}
	}
	after, err := run(nil)
	if err != nil {
		return err
	}
	return t.judgeRun(ctx, before, after, hybrid, qualifier)
}

// expecting returns a report in which only some tests have passed. The others have run on the new source as they are.
func expecting(report *testrun.Report, byFile map[string][]string) *testrun.Report {
	narrowed := *report
	narrowed.Tests = maps.Clone(report.Tests)
	maps.DeleteFunc(narrowed.Tests, func(_ string, outcome testrun.Outcome) bool { return outcome == testrun.Passed })
	for _, names := range byFile {
		for _, name := range names {
			narrowed.Tests[name] = report.Tests[name]
		}
	}
	return &narrowed
}

// baseTests returns the edits that put the base's tests back, so that they judge the new source.
// It returns nil where that would show nothing more, or where they cannot call the new signatures.
func (t *trial) baseTests() git.Edits {
	if t.claim.Policy != Fix || t.reading != nil && t.reading.SignatureChanged {
		return nil
	}
	edits := git.Edits{}
	sourceChanged, testChanged := false, false
	for _, change := range t.diff.Changes {
		isTest := t.isTest(change.Path)
		differs := !source.SameTokens(change.Path, change.Before, change.After)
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
