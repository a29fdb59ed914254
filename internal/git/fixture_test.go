package git_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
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

// open opens a repository with a store, as pawl does, and takes a snapshot.
func open(t testing.TB, dir string) (*git.Repo, git.Tree) {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	check(t, err)
	check(t, repo.UseStore(t.TempDir()))
	t.Cleanup(repo.Close)
	return repo, must(repo.SnapshotAll(t.Context())).Tree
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

func contents(t testing.TB, repo *git.Repo, tree git.Tree) files {
	t.Helper()
	view, all := must(repo.Files(t.Context(), tree)), files{}
	for _, name := range view.Paths() {
		all[name] = string(must(view.Read(name)))
	}
	return all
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
