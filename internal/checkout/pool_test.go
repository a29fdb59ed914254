package checkout_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/testkit"
)

func TestNothingOfOneBorrowerReachesTheNext(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, sandbox string) {
		want, outside := files{"a": "1", "dir/b": "2", "c": "3"}, t.TempDir()
		testkit.Write(t, outside, files{"kept": ""})
		repo, tree := open(t, testkit.Repo(t, want))
		pool := newPool(t, repo, checkout.PoolOptions{Sandbox: sandbox})
		first := borrow(t, pool, tree)
		sh(t, first, `cp -p a old; printf 9 >a; touch -r old a; rm -r dir c; ln -s '`+outside+`' dir; mkdir -p c/d; chmod 0 c`)
		first.Release()
		wantFiles(t, onDisk(t, borrow(t, pool, tree).Dir), want)
		wantFiles(t, onDisk(t, outside), files{"kept": ""})
	})
}

func TestOnlyChangedFilesAreWritten(t *testing.T) {
	t.Parallel()
	repo, tree := open(t, testkit.Repo(t, files{"same": "1", "changed": "1"}))
	options := checkout.PoolOptions{Dir: t.TempDir(), Sandbox: "off"}
	stats := func(tree git.Tree) (same, changed os.FileInfo) {
		pool := newPool(t, repo, options)
		defer pool.Close()
		c := borrow(t, pool, tree)
		defer c.Release()
		return must(os.Stat(filepath.Join(c.Dir, "same"))), must(os.Stat(filepath.Join(c.Dir, "changed")))
	}
	same, changed := stats(tree)
	sameLater, changedLater := stats(must(repo.Write(t.Context(), tree, git.Edits{"changed": []byte("2")})))
	equal(t, "the unchanged file was left alone", os.SameFile(same, sameLater) && same.ModTime().Equal(sameLater.ModTime()), true)
	equal(t, "the changed file is a second newer", changedLater.ModTime().Unix() > changed.ModTime().Unix(), true)
}

func TestPoolsShareAFolderAndPruneWaitsForThem(t *testing.T) {
	t.Parallel()
	repo, tree := open(t, testkit.Repo(t, files{"a": "1"}))
	options := checkout.PoolOptions{Dir: t.TempDir(), Sandbox: "off"}
	one, two := newPool(t, repo, options), newPool(t, repo, options)
	a, b := borrow(t, one, tree), borrow(t, two, tree)
	equal(t, "one folder for both", a.Dir == b.Dir, false)
	_, busy, err := checkout.Prune(options.Dir)
	equal(t, fmt.Sprint("busy, with error ", err), busy, true)

	a.Release()
	b.Release()
	one.Close()
	two.Close()
	freed, _, err := checkout.Prune(options.Dir)
	check(t, err)
	equal(t, "all was freed", freed > 0 && checkout.DiskUse(options.Dir) == 0, true)
}

func TestWhatIgnoredFilesACheckoutGets(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, sandbox string) {
		dir := testkit.Repo(t, files{".gitignore": "*\n!.gitignore\n!main.go\n", "main.go": ""})
		testkit.Write(t, dir, files{
			"node_modules/.bin/tool": "#!/bin/sh\necho local\n", "api.pb.go": "", ".golangci.yml": "", "data/asked.csv": "",
			".env": "", "server.key": "", "notes.txt": "", "target/x": "",
		})
		repo, tree := open(t, dir)
		c := borrow(t, newPool(t, repo, checkout.PoolOptions{Sandbox: sandbox, Paths: []string{"data/*.csv"}}), tree)
		equal(t, "files", sh(t, c, "LC_ALL=C ls -A | xargs"), ".git .gitignore .golangci.yml api.pb.go data main.go node_modules")
		equal(t, "the project's own tool", sh(t, c, "tool"), "local")
		_, err := c.Run(t.Context(), proc.Command{Args: []string{"no-such-tool"}})
		equal(t, "a missing tool", errors.Is(err, exec.ErrNotFound), true)
	})
}

func TestGitInACheckoutIsNotTheUsers(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, sandbox string) {
		dir := testkit.Repo(t, files{"a": "1"})
		testkit.Git(t, dir, "tag", "v1")
		testkit.Git(t, dir, "remote", "add", "origin", "https://me:made-up@host.example/x")
		testkit.Write(t, dir, files{"new.sh": ""})
		c := checkOut(t, dir, sandbox)
		equal(t, "history", sh(t, c, "git describe --tags; git ls-files; git remote -v"), "v1\na\nnew.sh")
		try(t, c, "git tag -d v1; git -c user.name=x -c user.email=x@example.com commit -m mine")
		equal(t, "the user's history", testkit.Git(t, dir, "log", "--all", "--format=%s%d"), "base (HEAD -> main, tag: v1)")
	})
}

func TestReadFileStaysInside(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	testkit.Write(t, outside, files{"decoy": "made-up"})
	c := checkOut(t, testkit.Repo(t, nil), "off")
	sh(t, c, "echo 1 >report; mkfifo pipe; ln -s '"+outside+"/decoy' link")
	equal(t, "report", string(must(c.ReadFile("report"))), "1\n")
	for _, name := range []string{"pipe", "link", "../x", outside + "/decoy"} {
		if content, err := c.ReadFile(name); err == nil {
			t.Errorf("read %q from %s", content, name)
		}
	}
}

func TestGoUsesTheUsersBuildCache(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, files{"go.mod": "module m\ngo 1.22\n", "m.go": "package m\nimport _ \"fmt\"\n"})
	check(t, exec.Command("go", "build", "fmt").Run())
	inBothModes(t, func(t *testing.T, sandbox string) {
		if built := strings.TrimSpace(strings.TrimSuffix(sh(t, checkOut(t, dir, sandbox), "go build -v ."), "m")); built != "" {
			t.Errorf("a new pool compiled the standard library again:\n%s", built)
		}
	})
}

// BenchmarkNextTask sets a checkout of one more patch beside the first, in a repository of 50,000 files.
func BenchmarkNextTask(b *testing.B) {
	content := files{}
	for i := range 50_000 {
		content[fmt.Sprintf("p%d/f%d.txt", i/100, i)] = fmt.Sprintln(i % 100)
	}
	repo, tree := open(b, testkit.Repo(b, content))
	pool := newPool(b, repo, checkout.PoolOptions{Sandbox: "off"})
	b.ResetTimer()
	borrow(b, pool, tree).Release()
	first, patch := b.Elapsed(), 0
	for b.Loop() {
		patch++
		borrow(b, pool, must(repo.Write(b.Context(), tree, git.Edits{"p0/f0.txt": fmt.Append(nil, patch)}))).Release()
	}
	b.ReportMetric(first.Seconds(), "s/first")
	b.ReportMetric(b.Elapsed().Seconds()/float64(patch)/first.Seconds(), "next/first")
}

// Whatever the edits, a reused checkout comes to hold the tree's files and no others.
func TestACheckoutFollowsAnyEdits(t *testing.T) {
	t.Parallel()
	repo, tree := open(t, testkit.Repo(t, nil))
	pool := newPool(t, repo, checkout.PoolOptions{Sandbox: "off"})
	names := rapid.SampledFrom([]string{"a", "a/b", "a/b/c", `q"\ é`, "line\nbreak"})
	edits := rapid.MapOfN(names, rapid.SampledFrom([][]byte{nil, {}, []byte("1"), []byte("2")}), 1, 4)
	for seed := range 40 {
		if next, err := repo.Write(t.Context(), tree, edits.Example(seed)); err == nil {
			tree = next
		}
		c, want := must(pool.Borrow(t.Context(), tree)), files{}
		for _, name := range c.Files.Paths() {
			want[name] = string(must(c.Files.Read(name)))
		}
		wantFiles(t, onDisk(t, c.Dir), want)
		testkit.Write(t, c.Dir, files{"litter/x": "left by a test"})
		c.Release()
	}
}

func TestAnUntrackedRepositoryGivesOnlyItsSource(t *testing.T) {
	t.Parallel()
	dir := testkit.Repo(t, nil)
	check(t, os.Rename(testkit.Repo(t, files{"lib.py": "", "passwords.txt": "made-up"}), filepath.Join(dir, "inner")))
	wantFiles(t, onDisk(t, checkOut(t, dir, "off").Dir), files{"inner/lib.py": ""})
}
