package git_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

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

func TestSnapshotAllHoldsAllWorkAndTouchesNothing(t *testing.T) {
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

func TestBranchesAndRefs(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := testkit.Repo(t, files{"a": ""})
	repo, tree := open(t, dir)
	ctx := t.Context()
	first, second := must(repo.Commit(ctx, tree, "HEAD", "one")), must(repo.Commit(ctx, tree, "HEAD", "two"))
	check(t, repo.SetBranch(ctx, "fixes", first, ""))
	equal(t, "the author, with no identity", testkit.Git(t, dir, "log", "-1", "--format=%an", first), "pawl")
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

func TestSnapshotTakesOnlyWhatMayBeShared(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{"data.json": "1", "assumed.py": "1", "skipped.py": "1"})
	testkit.Git(t, dir, "update-index", "--assume-unchanged", "assumed.py")
	testkit.Git(t, dir, "update-index", "--skip-worktree", "skipped.py")
	shared := files{"data.json": "22", "new.py": "", "bin/tool": "#!/bin/sh\n", "sub/ruff.toml": ""}
	testkit.Write(t, dir, shared)
	testkit.Write(t, dir, files{"assumed.py": "mine", "skipped.py": "mine"})
	private := []string{".envrc", ".keys/load.sh", "deploy_key", "dump.sql", "notes.md", "tests/token.json"}
	for _, name := range private {
		testkit.Write(t, dir, files{name: "made-up"})
	}
	repo, _ := open(t, dir)
	snapshot := must(repo.Snapshot(t.Context()))
	shared["assumed.py"], shared["skipped.py"] = "1", "1"
	wantFiles(t, contents(t, repo, snapshot.Tree), shared)
	equal(t, "left out", fmt.Sprint(snapshot.LeftOut), fmt.Sprint(private))
	equal(t, "uncommitted", fmt.Sprint(snapshot.Uncommitted), "[bin/tool data.json new.py sub/ruff.toml]")
}

func TestObjectsReachTheRepositoryOnlyWhenKept(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{"a": "1"})
	large := strings.Repeat("data", 1<<20)
	testkit.Write(t, dir, files{"a": "2", "large.bin": large})
	objects := testkit.Git(t, dir, "count-objects")
	repo, tree := open(t, dir)
	equal(t, "the large file", contents(t, repo, tree)["large.bin"] == large, true)
	next := must(repo.Write(t.Context(), must(repo.Snapshot(t.Context())).Tree, git.Edits{"b/c": []byte("3")}))
	commit := must(repo.Commit(t.Context(), next, "HEAD", "work"))
	equal(t, "the user's objects", testkit.Git(t, dir, "count-objects"), objects)

	testkit.Git(t, dir, "gc", "-q", "--prune=now")
	check(t, repo.Keep(t.Context(), "r", "commit", commit))
	testkit.Git(t, dir, "gc", "-q", "--prune=now")
	testkit.Git(t, dir, "fsck", "--strict")
	equal(t, "what was kept", testkit.Git(t, dir, "show", commit+":a", commit+":b/c"), "23")
}

func TestSourceIsReadAndWrittenThroughItsFilter(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{".gitattributes": "sealed/* filter=seal\n"})
	for _, way := range []string{"clean", "smudge"} {
		testkit.Git(t, dir, "config", "filter.seal."+way, "tr a-z n-za-m")
	}
	testkit.Write(t, dir, files{"sealed/a.py": "one\n", "sealed/keys.yml": "one\n"})
	testkit.Git(t, dir, "add", "-A")
	repo, tree := open(t, dir)
	seen := contents(t, repo, tree)
	equal(t, "source, and what is not", seen["sealed/a.py"]+seen["sealed/keys.yml"], "one\nbar\n")

	next := must(repo.Write(t.Context(), tree, git.Edits{"sealed/a.py": []byte("two\n"), "sealed/new.txt": []byte("two\n")}))
	check(t, repo.Keep(t.Context(), "r", "tree", string(next)))
	equal(t, "as stored", testkit.Git(t, dir, "show", string(next)+":sealed/a.py", string(next)+":sealed/new.txt"), "gjb\ngjb")
	check(t, repo.Apply(t.Context(), delivery(tree, next)))
	wantFiles(t, onDisk(t, filepath.Join(dir, "sealed")), files{"a.py": "two\n", "new.txt": "two\n", "keys.yml": "one\n"})
}

func TestCommitsAreSignedAsTheUserAsks(t *testing.T) {
	testkit.Need(t, "ssh-keygen")
	t.Parallel()
	dir, key := testkit.Repo(t, nil), filepath.Join(t.TempDir(), "key")
	for name, value := range (files{"gpg.format": "ssh", "user.signingkey": key, "commit.gpgsign": "yes"}) {
		testkit.Git(t, dir, "config", name, value)
	}
	repo, tree := open(t, dir)
	_, err := repo.Commit(t.Context(), tree, "HEAD", "work")
	wantError(t, err, "cannot sign")
	check(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	commit := must(repo.Git(t.Context(), nil, "cat-file", "commit", must(repo.Commit(t.Context(), tree, "HEAD", "work"))))
	equal(t, "signed", strings.Contains(string(commit), "\ngpgsig"), true)
}
