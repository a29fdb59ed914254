package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/text"
)

// A Baseline is how a tree stands before any change.
type Baseline struct {
	Judges
	Findings []finding.Finding
	Warnings []string
	// Undecided says why the checks or tests gave no answer, if they did not.
	Undecided string
	// NoJudge is set if the project has tests and none of them passes.
	NoJudge *Fault
}

// Baseline runs the checks beside the tests on a base. A base that does not compile is a usage error,
// because broken code hides findings.
func (p *Prover) Baseline(ctx context.Context, tree git.Tree) (*Baseline, error) {
	var checks *check.Report
	var tests *testrun.Report
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if checks, err = p.Check(groupCtx, tree); err != nil {
			return err
		}
		return BrokenBase(checks.Broken)
	})
	group.Go(func() (err error) {
		tests, err = p.testBase(groupCtx, tree)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	baseline := &Baseline{Findings: checks.Findings, Warnings: slices.Clone(checks.Dropped), Undecided: cmp.Or(checks.Undecided, tests.Undecided)}
	baseline.Judges = Judges{Checks: append([]string{}, checks.Ran...), Tests: append([]string{}, p.Tests.Names()...)}
	if baseline.Undecided != "" {
		return baseline, nil
	}
	passed, failed := namesWith(tests, testrun.Passed), namesWith(tests, testrun.Failed)
	if len(passed) == 0 && len(tests.Broken) > 0 {
		return nil, BrokenBase(tests.Broken)
	}
	if len(failed) > 0 {
		warning := fmt.Sprintf("%s failed before any change, and cannot judge a patch: %s", text.Count(len(failed), "test"), someOf(failed))
		baseline.Warnings = append(baseline.Warnings, warning)
	}
	if baseline.NoJudge = p.noJudge(tests); baseline.NoJudge == nil && len(passed) == 0 {
		baseline.Warnings = append(baseline.Warnings, "the project has no tests, so changes are judged by the other obligations alone")
	}
	return baseline, nil
}

// noJudge returns the fault of a suite that has tests, of which none passes.
func (p *Prover) noJudge(report *testrun.Report) *Fault {
	failed := slices.DeleteFunc(namesWith(report, testrun.Failed), testrun.IsLint)
	fault := &Fault{Guard: "no-judge", Result: Unknown}
	switch skipped := namesWith(report, testrun.Skipped); {
	case len(namesWith(report, testrun.Passed)) > 0 || len(failed)+len(skipped) == 0:
		return nil
	case len(failed) == 0:
		fault.Detail = "no test passes, so nothing can judge a change: all are skipped, as " + skipped[0] + " is"
	default:
		fault.Output = text.Clip(report.Output[failed[0]], maxTestOutput)
		lines := strings.Split(fault.Output, "\n")
		said := brief(strings.Join(lines[max(len(lines)-4, 0):], " "))
		fault.Detail = fmt.Sprintf("no test passes, so nothing can judge a change: %s says: %s", failed[0], said)
	}
	needs := "a file that git ignores, such as .env, or a variable of your shell"
	if p.Sandbox().Active {
		needs = "a file that git ignores, such as .env, a variable of your shell, the network or your home folder"
	}
	fault.Remedy = cmp.Or(checkout.DownloadHint(fault.Output),
		"if the tests pass for you, they probably need "+needs+"; list that under sandbox in your own config")
	return fault
}

// ErrBrokenBase is wrapped by the errors of BrokenBase.
var ErrBrokenBase = errors.New("the base does not compile or load")

// BrokenBase returns the error for a base with these problems, or nil if there are none.
func BrokenBase(problems []finding.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	first := problemFault(problems[0])
	first.Remedy = ""
	return failure.Usage("%w: %s", ErrBrokenBase, first).Try("mend that first, since broken code hides findings")
}
