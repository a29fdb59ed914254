package checkout_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/testkit"
)

type files = map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) (*git.Repo, git.Tree) {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(repo.Close)
	snapshot, err := repo.Snapshot(t.Context())
	check(t, err)
	return repo, snapshot.Tree
}

func newPool(t testing.TB, repo *git.Repo, options checkout.PoolOptions) *checkout.Pool {
	t.Helper()
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	if options.Sandbox == "require" {
		testkit.Need(t, "bwrap")
	}
	pool, err := checkout.NewPool(t.Context(), repo, options)
	check(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func borrow(t testing.TB, pool *checkout.Pool, tree git.Tree) *checkout.Checkout {
	t.Helper()
	checkout, err := pool.Borrow(t.Context(), tree)
	check(t, err)
	t.Cleanup(checkout.Release)
	return checkout
}

// checkOut borrows the working tree of the project in dir.
func checkOut(t testing.TB, dir, sandbox string) *checkout.Checkout {
	t.Helper()
	repo, tree := open(t, dir)
	return borrow(t, newPool(t, repo, checkout.PoolOptions{Sandbox: sandbox}), tree)
}

// inBothModes runs a test with the sandbox and without.
func inBothModes(t *testing.T, test func(t *testing.T, sandbox string)) {
	for _, sandbox := range []string{"require", "off"} {
		t.Run(sandbox, func(t *testing.T) { test(t, sandbox) })
	}
}

// try runs a shell script as a patch's test would run.
func try(t testing.TB, c *checkout.Checkout, script string) (output string, ok bool) {
	t.Helper()
	result, err := c.RunTests(t.Context(), proc.Command{Args: []string{"sh", "-ec", script}})
	check(t, err)
	return strings.TrimSpace(result.Output()), result.ExitCode == 0
}

func sh(t testing.TB, c *checkout.Checkout, script string) string {
	t.Helper()
	output, ok := try(t, c, script)
	if !ok {
		t.Fatalf("%s\nfailed:\n%s", script, output)
	}
	return output
}

func read(t testing.TB, parts ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(parts...))
	check(t, err)
	return string(content)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func wantFiles(t testing.TB, got, want files) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("files = %q, want %q", got, want)
	}
}

func onDisk(t testing.TB, dir string) files {
	t.Helper()
	all := files{}
	check(t, filepath.WalkDir(dir, func(name string, d os.DirEntry, err error) error {
		if rel := filepath.ToSlash(must(filepath.Rel(dir, name))); err == nil && !d.IsDir() && !strings.HasPrefix(rel, ".git") {
			all[rel] = read(t, name)
		}
		return err
	}))
	return all
}
