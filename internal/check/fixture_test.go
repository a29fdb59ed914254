package check_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
	"github.com/pawl/pawl/internal/textdiff"
)

type files = map[string]string

// A project is a repository, and its suite as of the first commit.
type project struct {
	t     testing.TB
	dir   string
	repo  *git.Repo
	pool  *checkout.Pool
	base  *git.Files
	suite *check.Suite
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, content files) *project {
	t.Helper()
	p, err := tryOpen(t, testkit.Repo(t, content), "auto")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func tryOpen(t testing.TB, dir, sandbox string) (*project, error) {
	p := &project{t: t, dir: dir, repo: must(git.Open(t.Context(), dir))}
	t.Cleanup(p.repo.Close)
	p.base = must(p.repo.Files(t.Context(), must(p.repo.Snapshot(t.Context())).Tree))
	p.pool = must(checkout.NewPool(t.Context(), p.repo, checkout.PoolOptions{Dir: t.TempDir(), Sandbox: sandbox}))
	t.Cleanup(p.pool.Close)
	settings, err := config.LoadProject(p.base.Read, config.User{})
	if err == nil {
		p.suite, err = check.Load(p.base, &settings)
	}
	return p, err
}

func editsOf(content files) git.Edits {
	edits := git.Edits{}
	for name, text := range content {
		edits[name] = []byte(text)
	}
	return edits
}

// tryRun checks the base with some files replaced.
func (p *project) tryRun(changed files, options check.Options) (check.Report, error) {
	checkout := must(p.pool.Borrow(p.t.Context(), must(p.repo.Write(p.t.Context(), p.base.Tree(), editsOf(changed)))))
	defer checkout.Release()
	return p.suite.Run(p.t.Context(), checkout, options)
}

// run is tryRun for checks that must come to their end.
func (p *project) run(changed files) check.Report {
	p.t.Helper()
	report, err := p.tryRun(changed, check.Options{Audit: true})
	if err != nil || report.Undecided != "" {
		p.t.Fatalf("no answer: %v %s", err, report.Undecided)
	}
	return report
}

// applied returns the files as the findings' own edits leave them.
func (p *project) applied(findings []finding.Finding) files {
	p.t.Helper()
	edits := map[string][]textdiff.Edit{}
	for _, f := range findings {
		if f.Fix == nil || f.Fix.Unsafe {
			continue
		}
		for _, edit := range f.Fix.Edits {
			edits[edit.Path] = append(edits[edit.Path], edit)
		}
	}
	edited := files{}
	for name := range edits {
		content, ok := textdiff.Apply(must(p.base.Read(name)), edits[name])
		if !ok {
			p.t.Fatalf("the edits of %s collide: %v", name, edits[name])
		}
		edited[name] = string(content)
	}
	return edited
}

func (p *project) repaired(edited files) files {
	result := files{}
	for name, content := range must(p.suite.Repair(p.t.Context(), p.pool, p.base, editsOf(edited))) {
		result[name] = string(content)
	}
	return result
}

func selectors(findings []finding.Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, f.Selector())
	}
	return all
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, what, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s is %q, and lacks %q", what, got, want)
		}
	}
}
