package testrun

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

type (
	files    = map[string]string
	outcomes = map[string]Outcome
)

// A project is a repository whose suite runs on its commit, or on patches to it.
type project struct {
	t     *testing.T
	repo  *git.Repo
	pool  *checkout.Pool
	base  *git.Files
	suite *Suite
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesOf(t *testing.T, dir string) (*git.Repo, *git.Files) {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(repo.Close)
	snapshot, err := repo.SnapshotAll(t.Context())
	check(t, err)
	base, err := repo.Files(t.Context(), snapshot.Tree)
	check(t, err)
	return repo, base
}

func load(t *testing.T, base *git.Files) (*Suite, error) {
	t.Helper()
	settings, err := config.LoadProject(base.Read, config.User{})
	check(t, err)
	return Load(base, &settings)
}

func openProject(t *testing.T, dir, sandbox string, env ...string) *project {
	t.Helper()
	p := &project{t: t}
	p.repo, p.base = filesOf(t, dir)
	var err error
	p.suite, err = load(t, p.base)
	check(t, err)
	p.pool, err = checkout.NewPool(t.Context(), p.repo, checkout.PoolOptions{Dir: t.TempDir(), Sandbox: sandbox, Env: env})
	check(t, err)
	t.Cleanup(p.pool.Close)
	p.pool.Trust(p.base.Tree())
	return p
}

func newProject(t *testing.T, content files) *project {
	t.Helper()
	return openProject(t, testkit.Repo(t, content), "auto")
}

func (p *project) try(patch files, options Options) (Report, error) {
	p.t.Helper()
	edits := git.Edits{}
	for name, content := range patch {
		edits[name] = []byte(content)
	}
	tree, err := p.repo.Write(p.t.Context(), p.base.Tree(), edits)
	check(p.t, err)
	checkout, err := p.pool.Borrow(p.t.Context(), tree)
	check(p.t, err)
	defer checkout.Release()
	return p.suite.Run(p.t.Context(), checkout, options)
}

func (p *project) run(patch files, options Options) Report {
	p.t.Helper()
	report, err := p.try(patch, options)
	check(p.t, err)
	return report
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantTests(t testing.TB, report Report, want outcomes) {
	t.Helper()
	if diff := cmp.Diff(want, report.Tests); diff != "" || report.Undecided != "" {
		t.Fatalf("tests (-want +got):\n%s\nundecided: %q\nbroken: %v\noutput: %v", diff, report.Undecided, report.Broken, report.Output)
	}
}

func wantText(t testing.TB, what, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("%s lacks %q:\n%s", what, part, got)
	}
}

// wantBroken checks the place of the first problem, and a part of its message.
func wantBroken(t testing.TB, report Report, path string, line int, part string) {
	t.Helper()
	if len(report.Broken) == 0 {
		t.Fatalf("nothing is broken: %+v", report)
	}
	if first := report.Broken[0]; first.Path != path || first.Line != line || !strings.Contains(first.Message, part) {
		t.Errorf("broken = %+v, want %s:%d: %s", report.Broken, path, line, part)
	}
}

// wantCoverage checks each line of a file that ends in the word RAN or UNRUN.
func wantCoverage(t testing.TB, report Report, name, content string) {
	t.Helper()
	for i, line := range strings.Split(content, "\n") {
		want := strings.HasSuffix(line, " RAN")
		if ran, canRun := report.Coverage[name][i+1]; (want || strings.HasSuffix(line, " UNRUN")) && (!canRun || ran != want) {
			t.Errorf("%s:%d: can run %v, ran %v: %s (measured: %v)", name, i+1, canRun, ran, line, slices.Sorted(maps.Keys(report.Coverage)))
		}
	}
}
