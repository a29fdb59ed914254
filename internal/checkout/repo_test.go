package checkout_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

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

func TestOpenSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	plain, fresh := t.TempDir(), t.TempDir()
	testkit.Git(t, fresh, "init", "-q")
	for dir, want := range map[string]string{plain: "not in a git repository", fresh: "has no commit", filepath.Join(plain, "x"): "is not a folder"} {
		_, err := git.Open(t.Context(), dir)
		wantError(t, err, want)
		equal(t, "exit code", failure.ExitCode(err), failure.ExitUsage)
	}
}

func TestSnapshotHoldsAllWorkAndTouchesNothing(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{".gitignore": "*.log", "staged": "1", "deleted": "1", "assumed": "1", "skipped": "1", "sparse": "1"})
	testkit.Git(t, dir, "update-index", "--assume-unchanged", "assumed")
	testkit.Git(t, dir, "update-index", "--skip-worktree", "skipped", "sparse")
	testkit.Write(t, dir, files{"staged": "2"})
	testkit.Git(t, dir, "add", "staged")
	testkit.Write(t, dir, files{
		"staged": "3", "assumed": "22", "skipped": "22", "new é\n.txt": "new",
		"a.log": "", ".env": "KEY=made-up", "node_modules/x/index.js": "", "env/pyvenv.cfg": "", "env/lib/x.py": "",
	})
	check(t, os.Remove(filepath.Join(dir, "deleted")))
	check(t, os.Remove(filepath.Join(dir, "sparse")))
	index := read(t, dir, ".git/index")

	repo, tree := open(t, dir)
	wantFiles(t, contents(t, repo, tree), files{".gitignore": "*.log", "staged": "3", "assumed": "22", "skipped": "22", "sparse": "1", "new é\n.txt": "new"})
	equal(t, "the user's index is as before", read(t, dir, ".git/index") == index, true)
}

func TestSnapshotIgnoresTheVariablesOfAHook(t *testing.T) {
	dir, other := testkit.Repo(t, files{"a": "mine"}), testkit.Repo(t, files{"b": "other"})
	t.Setenv("GIT_DIR", filepath.Join(other, ".git"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other, ".git/index"))
	repo, tree := open(t, dir)
	wantFiles(t, contents(t, repo, tree), files{"a": "mine"})
}

func TestWriteRefusesWhatIsNoFileOfTheRepository(t *testing.T) {
	t.Parallel()
	repo, tree := open(t, testkit.Repo(t, files{"dir/file": ""}))
	for _, name := range []string{"../out", "/abs", ".git/config", "x/.GIT/hooks", "dir", "dir/file/below"} {
		_, err := repo.Write(t.Context(), tree, git.Edits{name: []byte("x")})
		wantError(t, err, "cannot write")
	}
}

func TestDiffFromAFolder(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("a line\n", 20)
	dir := testkit.Repo(t, files{"top": "1", "sub/old": long, "sub/run": "#!/bin/sh\n"})
	repo, tree := open(t, filepath.Join(dir, "sub"))
	patched := must(repo.Write(t.Context(), tree, git.Edits{"../top": nil, "old": nil, "new": []byte(long), "run": {}}))
	var got []string
	for _, c := range must(repo.Diff(t.Context(), tree, patched)) {
		got = append(got, fmt.Sprintf("%s>%s %o", c.OldPath, c.Path, c.NewMode))
	}
	equal(t, "changes", strings.Join(got, ", "), "../top>../top 0, old>new 100644, run>run 100755")
}

// Whatever the edits, the tree, the reused checkout and the user's folder come to hold the same files.
func TestEditsArriveEverywhere(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, nil)
	repo, tree := open(t, dir)
	pool, want := newPool(t, repo, checkout.PoolOptions{Sandbox: "off"}), files{}
	names := rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "d/e", `q"\ é`, "-x", "line\nbreak"})
	generator := rapid.MapOfN(names, rapid.SampledFrom([][]byte{nil, {}, []byte("1"), []byte("2"), []byte("\x00\r\ndone\n")}), 1, 4)
	for seed := range 60 {
		edits := git.Edits(generator.Example(seed))
		next, err := repo.Write(t.Context(), tree, edits)
		if err != nil {
			wantError(t, err, "cannot write")
			continue
		}
		for name, content := range edits {
			if want[name] = string(content); content == nil {
				delete(want, name)
			}
		}
		checkout := must(pool.Borrow(t.Context(), next))
		check(t, repo.Apply(t.Context(), tree, next))
		for _, got := range []files{contents(t, repo, next), onDisk(t, checkout.Dir), onDisk(t, dir)} {
			wantFiles(t, got, want)
		}
		testkit.Write(t, checkout.Dir, files{"litter/x": "left by a test"})
		checkout.Release()
		tree = next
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

func TestApplyMergesOrWritesNothing(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{"a": "1\n2\n3\n4\n5\n", "b": "1\n", "crlf": "1\n2\n"})
	repo, tree := open(t, dir)
	fixed := must(repo.Write(t.Context(), tree, git.Edits{"a": []byte("one\n2\n3\n4\n5\n"), "b": []byte("one\n"), "crlf": []byte("one\n2\n")}))
	users := files{"a": "1\n2\n3\n4\nfive\n", "b": "mine\n", "crlf": "1\r\n2\r\n"}
	testkit.Write(t, dir, users)
	wantError(t, repo.Apply(t.Context(), tree, fixed), "same lines of b")
	wantFiles(t, onDisk(t, dir), users)

	testkit.Write(t, dir, files{"b": "1\n"})
	check(t, os.Chmod(filepath.Join(dir, "b"), 0o600))
	for range 2 {
		check(t, repo.Apply(t.Context(), tree, fixed))
		wantFiles(t, onDisk(t, dir), files{"a": "one\n2\n3\n4\nfive\n", "b": "one\n", "crlf": "one\r\n2\r\n"})
	}
	equal(t, "mode", must(os.Stat(filepath.Join(dir, "b"))).Mode(), 0o600)
}

func TestBranchesAndRefs(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := testkit.Repo(t, files{"a": ""})
	repo, tree := open(t, dir)
	ctx := t.Context()
	first, second := must(repo.Commit(ctx, tree, "HEAD", "one")), must(repo.Commit(ctx, tree, "HEAD", "two"))
	equal(t, "the author, with no identity", testkit.Git(t, dir, "log", "-1", "--format=%an", first), "pawl")

	check(t, repo.SetBranch(ctx, "fixes", first, ""))
	check(t, repo.SetBranch(ctx, "fixes", first, ""))
	wantError(t, repo.SetBranch(ctx, "fixes", second, ""), "exists already")
	wantError(t, repo.SetBranch(ctx, "fixes", second, second), "has moved")
	wantError(t, repo.SetBranch(ctx, "main", second, must(repo.Branch(ctx, "main"))), "is checked out")
	wantError(t, repo.CheckBranchName(ctx, "fixes/more"), "beside the branch")
	wantError(t, repo.CheckBranchName(ctx, "a..b"), "not a valid")

	check(t, repo.Keep(ctx, "r1", "base", string(tree)))
	check(t, repo.Keep(ctx, "r10", "base", string(tree)))
	check(t, repo.Forget(ctx, "r1"))
	refs := strings.Fields(testkit.Git(t, dir, "for-each-ref", "--format=%(refname)"))
	equal(t, fmt.Sprint(refs), slices.Equal(refs, []string{"refs/heads/fixes", "refs/heads/main", "refs/pawl/r10/base"}), true)
}
