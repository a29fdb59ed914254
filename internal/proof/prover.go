package proof

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/text"
)

// A Prover runs one project's checks and tests on trees, and remembers what it saw.
// It is safe for concurrent use.
type Prover struct {
	Repo     *git.Repo
	Pool     *checkout.Pool
	Checks   *check.Suite
	Tests    *testrun.Suite
	Protect  []string
	Observer run.Observer

	checkReports recent[*check.Report]
	testReports  recent[*testrun.Report]

	mu     sync.Mutex
	effort Effort
	// suiteTime is the longest that the suite has taken to reach its end.
	suiteTime time.Duration
	// flakyRules and flakyTests gave two answers for one tree.
	flakyRules, flakyTests map[string]bool
	// steadyTests failed on a patch again after passing on its base again.
	steadyTests map[string]bool
	// failingTests fail on a base, so what they run is no evidence.
	failingTests map[string]bool
}

// Effort counts how often the checks and the test suite were started.
type Effort struct {
	CheckRuns int `json:"check_runs"`
	TestRuns  int `json:"test_runs"`
}

// Plus returns the sum of two efforts.
func (e Effort) Plus(more Effort) Effort {
	return Effort{CheckRuns: e.CheckRuns + more.CheckRuns, TestRuns: e.TestRuns + more.TestRuns}
}

// TakeEffort returns the effort spent since it was last called.
func (p *Prover) TakeEffort() Effort {
	p.mu.Lock()
	defer p.mu.Unlock()
	spent := p.effort
	p.effort = Effort{}
	return spent
}

func (p *Prover) spend(effort Effort) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.effort = p.effort.Plus(effort)
}

func (p *Prover) mark(set *map[string]bool, name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if *set == nil {
		*set = map[string]bool{}
	}
	(*set)[name] = true
}

func (p *Prover) marked(set *map[string]bool, name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return (*set)[name]
}

// Sandbox says whether checks and tests are confined.
func (p *Prover) Sandbox() Sandbox {
	active, why := p.Pool.Sandboxed()
	return Sandbox{Active: active, Detail: why}
}

// Check returns what the checks say of a tree. The report is shared: do not change it.
func (p *Prover) Check(ctx context.Context, tree git.Tree) (*check.Report, error) {
	if report, ok := p.checkReports.get(tree); ok {
		return report, nil
	}
	report, err := p.runChecks(ctx, tree, check.Options{Audit: true})
	if err == nil && report.Undecided == "" {
		p.checkReports.put(tree, report)
	}
	return report, err
}

func (p *Prover) runChecks(ctx context.Context, tree git.Tree, options check.Options) (*check.Report, error) {
	if p.Checks.Empty() {
		return &check.Report{}, nil
	}
	checkout, err := p.Pool.Borrow(ctx, tree)
	if err != nil {
		return nil, err
	}
	defer checkout.Release()
	started := time.Now()
	p.spend(Effort{CheckRuns: 1})
	report, err := p.Checks.Run(ctx, checkout, options)
	p.Observer.Logf(run.Debug, "check", "tree %.8s: %s in %s", tree, text.Count(len(report.Findings), "finding"), time.Since(started).Round(time.Millisecond))
	return &report, err
}

func (p *Prover) test(ctx context.Context, tree git.Tree) (*testrun.Report, error) {
	if report, ok := p.testReports.get(tree); ok {
		return report, nil
	}
	p.mu.Lock()
	tolerated := slices.Sorted(maps.Keys(p.failingTests))
	p.mu.Unlock()
	report, err := p.runTests(ctx, tree, testrun.Options{Coverage: true, Tolerated: tolerated})
	if err == nil && report.Undecided == "" {
		p.testReports.put(tree, report)
	}
	return report, err
}

func (p *Prover) runTests(ctx context.Context, tree git.Tree, options testrun.Options) (*testrun.Report, error) {
	if p.Tests.Empty() {
		return &testrun.Report{}, nil
	}
	checkout, err := p.Pool.Borrow(ctx, tree)
	if err != nil {
		return nil, err
	}
	defer checkout.Release()
	started := time.Now()
	p.spend(Effort{TestRuns: 1})
	report, err := p.Tests.Run(ctx, checkout, options)
	took := time.Since(started)
	p.Observer.Logf(run.Debug, "test", "tree %.8s: %d of %s passed in %s", tree, len(namesWith(&report, testrun.Passed)), text.Count(len(report.Tests), "test"), took.Round(time.Millisecond))
	if report.Undecided == "" {
		p.mu.Lock()
		p.suiteTime = max(p.suiteTime, took)
		p.mu.Unlock()
	}
	return &report, err
}

func namesWith(report *testrun.Report, outcome testrun.Outcome) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(report.Tests)), func(name string) bool { return report.Tests[name] != outcome })
}

// A Baseline is how a tree stands before any change.
type Baseline struct {
	Judges
	Findings []finding.Finding
	Warnings []string
	// Undecided says why the checks or tests gave no answer, if they did not.
	Undecided string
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
		tests, err = p.test(groupCtx, tree)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	baseline := &Baseline{Findings: checks.Findings, Warnings: slices.Clone(checks.Dropped), Undecided: checks.Undecided}
	baseline.Judges = Judges{Checks: append([]string{}, checks.Ran...), Tests: append([]string{}, p.Tests.Names()...)}
	if baseline.Undecided == "" {
		baseline.Undecided = tests.Undecided
	}
	if baseline.Undecided != "" {
		return baseline, nil
	}
	passed, failed := namesWith(tests, testrun.Passed), namesWith(tests, testrun.Failed)
	if len(passed) == 0 && len(tests.Broken) > 0 {
		return nil, BrokenBase(tests.Broken)
	}
	switch {
	case len(failed) > 0 && len(passed) == 0:
		baseline.Warnings = append(baseline.Warnings, fmt.Sprintf("%s failed before any change, and cannot judge a patch: %s. No test passes; the first says: %s",
			text.Count(len(failed), "test"), someOf(failed), brief(tests.Output[failed[0]])))
	case len(failed) > 0:
		baseline.Warnings = append(baseline.Warnings, fmt.Sprintf("%s failed before any change, and cannot judge a patch: %s", text.Count(len(failed), "test"), someOf(failed)))
	case len(passed) == 0:
		baseline.Warnings = append(baseline.Warnings, "the project has no tests, so changes are judged by the other obligations alone")
	}
	return baseline, nil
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

// recent keeps the reports of the last few trees; a search over thousands of patches sees many.
type recent[R any] struct {
	mu      sync.Mutex
	entries []recentEntry[R]
}

type recentEntry[R any] struct {
	tree   git.Tree
	report R
}

const recentTrees = 4

func (r *recent[R]) get(tree git.Tree) (report R, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.entries, func(e recentEntry[R]) bool { return e.tree == tree })
	if i < 0 {
		return report, false
	}
	entry := r.entries[i]
	r.entries = append(slices.Delete(r.entries, i, i+1), entry)
	return entry.report, true
}

func (r *recent[R]) put(tree git.Tree, report R) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries = slices.DeleteFunc(r.entries, func(e recentEntry[R]) bool { return e.tree == tree })
	if len(r.entries) == recentTrees {
		r.entries = slices.Delete(r.entries, 0, 1)
	}
	r.entries = append(r.entries, recentEntry[R]{tree, report})
}
