package git_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

// delivery is of a change that is proved on any files.
func delivery(before, after git.Tree) git.Delivery {
	return git.Delivery{
		Before: before, After: after, Writing: func() error { return nil },
		Prove: func(context.Context, git.Tree, git.Tree) (string, error) { return "", nil },
	}
}

// Whatever the edits, the tree and the user's folder come to hold the same files.
func TestEditsArriveEverywhere(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, nil)
	repo, tree := open(t, dir)
	want := files{}
	names := rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "d/e", `q"\ é`, "-x", "line\nbreak"})
	generator := rapid.MapOfN(names, rapid.SampledFrom([][]byte{nil, {}, []byte("1"), []byte("2"), []byte("\x00\r\ndone\n")}), 1, 4)
	for seed := range 30 {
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
		check(t, repo.Apply(t.Context(), delivery(tree, next)))
		for _, got := range []files{contents(t, repo, next), onDisk(t, dir)} {
			wantFiles(t, got, want)
		}
		tree = next
	}
}

func TestApplyMergesOrWritesNothing(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{"a": "1\n2\n3\n4\n5\n", "b": "1\n", "crlf": "1\n2\n"})
	testkit.Git(t, dir, "config", "core.autocrlf", "true")
	repo, tree := open(t, dir)
	fixed := must(repo.Write(t.Context(), tree, git.Edits{"a": []byte("one\n2\n3\n4\n5\n"), "b": []byte("one\n"), "crlf": []byte("one\n2\n")}))
	users := files{"a": "1\n2\n3\n4\nfive\n", "b": "mine\n", "crlf": "1\r\n2\r\n"}
	testkit.Write(t, dir, users)
	wantError(t, repo.Apply(t.Context(), delivery(tree, fixed)), "same lines of b")
	wantFiles(t, onDisk(t, dir), users)

	testkit.Write(t, dir, files{"b": "1\n"})
	check(t, os.Chmod(filepath.Join(dir, "b"), 0o600))
	for range 2 {
		check(t, repo.Apply(t.Context(), delivery(tree, fixed)))
		wantFiles(t, onDisk(t, dir), files{"a": "one\n2\n3\n4\nfive\n", "b": "one\n", "crlf": "one\r\n2\r\n"})
	}
	equal(t, "mode", must(os.Stat(filepath.Join(dir, "b"))).Mode(), 0o600)
}

func TestApplyWritesOnlyWhatIsProved(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{"a": "1", "other": "1"})
	repo, tree := open(t, dir)
	d := delivery(tree, must(repo.Write(t.Context(), tree, git.Edits{"a": []byte("2")})))
	d.From = must(repo.Snapshot(t.Context()))
	var proved []string
	d.Prove = func(_ context.Context, _, tree git.Tree) (string, error) {
		seen := contents(t, repo, tree)
		proved = append(proved, seen["a"]+seen["other"])
		testkit.Write(t, dir, files{"other": "later"}) // The user goes on editing.
		return map[string]string{"later": "it breaks"}[seen["other"]], nil
	}
	testkit.Write(t, dir, files{"other": "edited"})
	wantError(t, repo.Apply(t.Context(), d), "not proved: it breaks")
	equal(t, "what was proved", strings.Join(proved, " "), "2edited 2later")

	testkit.Write(t, dir, files{"other": "1"})
	testkit.Git(t, dir, "checkout", "-q", "-b", "elsewhere")
	wantError(t, repo.Apply(t.Context(), d), "began on the branch main")
	wantFiles(t, onDisk(t, dir), files{"a": "1", "other": "1"})

	testkit.Git(t, dir, "checkout", "-q", "main")
	check(t, repo.Apply(t.Context(), d))
	equal(t, "proofs, once nothing else has changed", len(proved), 2)
	equal(t, "a", read(t, dir, "a"), "2")
}

func TestApplyFinishesWhatAKillLeft(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{"a": "1", "sub/b": "1"})
	repo, tree := open(t, dir)
	next := must(repo.Write(t.Context(), tree, git.Edits{"a": []byte("2"), "sub/b": []byte("2")}))
	testkit.Write(t, dir, files{"a": "2", "sub/.pawl-" + strings.Repeat("A", 26): "", "sub/.pawl-baseline.txt": "mine"})
	check(t, repo.Apply(t.Context(), delivery(tree, next)))
	wantFiles(t, onDisk(t, dir), files{"a": "2", "sub/b": "2", "sub/.pawl-baseline.txt": "mine"})
}

func TestApplyInASparseCheckout(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{"in/a": "1", "out/b": "1"})
	testkit.Git(t, dir, "sparse-checkout", "set", "in")
	repo, tree := open(t, dir)
	d := delivery(tree, must(repo.Write(t.Context(), tree, git.Edits{"in/a": []byte("2"), "out/b": []byte("2")})))
	var proved files
	d.Prove = func(_ context.Context, _, tree git.Tree) (string, error) {
		proved = contents(t, repo, tree)
		return "", nil
	}
	check(t, repo.Apply(t.Context(), d))
	wantFiles(t, proved, files{"in/a": "2", "out/b": "1"})
	wantFiles(t, onDisk(t, dir), files{"in/a": "2"})
}
