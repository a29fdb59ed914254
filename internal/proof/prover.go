package proof

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/compare"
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
	testReports  recent[testRun]
	baseReports  recent[*testrun.Report]
	compared     compare.Memory
	memory

	mu     sync.Mutex
	effort Effort
	// suiteTime is the longest that the suite has taken to reach its end.
	suiteTime time.Duration
	// lastTook holds, by its name in the log, how long each part of a proof took when it last ran.
	lastTook map[string]time.Duration
}

// Effort counts how often the checks and the test suite were started.
type Effort struct {
	CheckRuns int `json:"check_runs"`
	TestRuns  int `json:"test_runs"`
	// ProbeRuns are the runs that compared old and new.
	ProbeRuns int `json:"probe_runs,omitempty"`
}

// Plus returns the sum of two efforts.
func (e Effort) Plus(more Effort) Effort {
	return Effort{e.CheckRuns + more.CheckRuns, e.TestRuns + more.TestRuns, e.ProbeRuns + more.ProbeRuns}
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

// timed logs what one part of a proof did, and how long that took.
func (p *Prover) timed(part string, started time.Time, format string, args ...any) time.Duration {
	took := time.Since(started).Round(time.Millisecond)
	p.Observer.Logf(run.Debug, part, format+" in %s", append(args, took)...)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lastTook == nil {
		p.lastTook = map[string]time.Duration{}
	}
	p.lastTook[part] = took
	return took
}

// Estimate says how long a proof may take if it finds no fault. It is 0 until the tools have run.
func (p *Prover) Estimate() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Until it has been timed, the evidence is taken to cost two runs of the tests.
	return p.lastTook["check"] + max(p.suiteTime, cmp.Or(p.lastTook["compile"]+p.lastTook["compare"], 2*p.suiteTime))
}

// KeepTo limits the checks to those that judged a run's base, so that a run is judged alike to its end.
func (p *Prover) KeepTo(judges Judges) {
	if judges.Checks != nil {
		p.Checks.Hold(judges.Checks)
	}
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
	p.timed("check", started, "tree %.8s: %s", tree, text.Count(len(report.Findings), "finding"))
	return &report, err
}

// A testRun is a run of the whole suite, with the files whose lines it was asked to measure.
type testRun struct {
	*testrun.Report
	measured map[string]bool
}

// test runs the whole suite, and measures the lines of some changed files. It measures those of earlier
// changes too, so that the last run of a job can answer for all of it.
func (p *Prover) test(ctx context.Context, tree git.Tree, changes []git.Change) (*testrun.Report, error) {
	known, ok := p.testReports.get(tree)
	if ok && !slices.ContainsFunc(changes, func(c git.Change) bool { return !known.measured[c.Path] }) {
		return known.Report, nil
	}
	var measured map[string]bool
	for _, change := range changes {
		p.changedFiles.add(change.Path)
	}
	if len(changes) > 0 {
		measured = p.changedFiles.all()
	}
	report, err := p.runTests(ctx, tree, p.measuring(measured))
	if err == nil && report.Undecided == "" {
		p.testReports.put(tree, testRun{report, measured})
	}
	return report, err
}

func (p *Prover) measuring(files map[string]bool) testrun.Options {
	return testrun.Options{Coverage: true, Measured: func(path string) bool { return files[path] }, Tolerated: p.failingTests.sorted()}
}

// testBase is test for a tree that others are judged against. A test that fails there is tried again.
func (p *Prover) testBase(ctx context.Context, tree git.Tree) (*testrun.Report, error) {
	if report, ok := p.baseReports.get(tree); ok {
		return report, nil
	}
	report, err := p.test(ctx, tree, nil)
	if err == nil {
		report, err = p.steadyBase(p.rerunner(ctx), tree, report)
	}
	if err == nil && report.Undecided == "" {
		p.baseReports.put(tree, report)
	}
	return report, err
}

// patience is how long a run of the tests may take, going by earlier ones, before it is taken to hang.
func (p *Prover) patience() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return 2*time.Minute + 20*p.suiteTime
}

func (p *Prover) runTests(ctx context.Context, tree git.Tree, options testrun.Options) (*testrun.Report, error) {
	if p.Tests.Empty() {
		return &testrun.Report{}, nil
	}
	checkout, err := p.Pool.BorrowForTests(ctx, tree)
	if err != nil {
		return nil, err
	}
	defer checkout.Release()
	return p.runTestsIn(ctx, checkout, options)
}

func (p *Prover) runTestsIn(ctx context.Context, checkout *checkout.Checkout, options testrun.Options) (*testrun.Report, error) {
	started, tree := time.Now(), checkout.Files.Tree()
	p.spend(Effort{TestRuns: 1})
	report, err := p.Tests.Run(ctx, checkout, options)
	took := p.timed("test", started, "tree %.8s: %d of %s passed", tree, len(namesWith(&report, testrun.Passed)), text.Count(len(report.Tests), "test"))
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

// recent keeps the reports of the last few trees; a search over thousands of patches sees many.
type recent[R any] struct {
	mu      sync.Mutex
	entries []recentEntry[R]
}

type recentEntry[R any] struct {
	tree   git.Tree
	report R
}

const recentTrees = 6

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

func (r *recent[R]) drop(tree git.Tree) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries = slices.DeleteFunc(r.entries, func(e recentEntry[R]) bool { return e.tree == tree })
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
