// Package git is pawl's view of a git repository: snapshots of the user's work,
// trees made from edits, commits and branches.
//
// Only Apply writes the user's files. Nothing here writes their index, HEAD,
// stash or worktree list, and no hook runs. Paths are relative to the project,
// with forward slashes; the project is a folder of the repository.
package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
)

// A Tree is the id of a git tree that holds the whole repository.
type Tree string

// Git's file modes.
const (
	ModeFile       uint32 = 0o100644
	ModeExecutable uint32 = 0o100755
	ModeSymlink    uint32 = 0o120000
	ModeSubmodule  uint32 = 0o160000
	modeFolder     uint32 = 0o040000
)

// A Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	Top string // the working tree's top, absolute and free of symlinks
	Dir string // the project: Top or a folder below it

	prefix    string // Dir relative to Top; "." at the top
	gitDir    string // this worktree's
	CommonDir string // shared by all worktrees
	objects   *objectStore
	store     string // where new objects go, if not to the user's repository
	filters   filters
	standIns  sync.Map // from the id of a stand-in to the path of its large file
}

// TopLevel returns the top of the working tree that holds dir.
func TopLevel(ctx context.Context, dir string) (string, error) {
	r, err := Open(ctx, dir)
	if err != nil {
		return "", err
	}
	r.Close()
	return r.Top, nil
}

// Open opens the repository that holds projectDir. It must have a commit.
func Open(ctx context.Context, projectDir string) (*Repo, error) {
	dir, err := filepath.Abs(projectDir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil || !disk.IsDir(dir) {
		return nil, failure.Usage("%s is not a folder", projectDir).Try("name the project's folder with -C")
	}
	out, err := runGit(ctx, gitCall{dir: dir, args: []string{
		"rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir",
		"--verify", "--quiet", "HEAD^{commit}",
	}})
	if err != nil {
		return nil, explainOpen(dir, err)
	}
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(lines) != 4 {
		return nil, failure.Usage("cannot tell where the repository of %q is", dir).
			Try("use git 2.31 or later, and a path with no line break in it")
	}
	r := &Repo{Top: filepath.Clean(lines[0]), Dir: dir, gitDir: filepath.Clean(lines[1]), CommonDir: filepath.Clean(lines[2])}
	r.prefix, _ = disk.Relative(r.Top, r.Dir)
	r.objects = newObjectStore(r.Top, nil)
	return r, nil
}

func explainOpen(dir string, err error) error {
	var failed *gitError
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return failure.Usage("git is not installed").Try("install git and put it on PATH")
	case !errors.As(err, &failed):
		return err
	case strings.Contains(failed.stderr, "not a git repository"):
		return failure.Usage("%s is not in a git repository", dir).
			Try("run `git init` and commit your files, or name the project with -C")
	case failed.stderr == "":
		return failure.Usage("the git repository at %s has no commit", dir).
			Try("make one: git add -A && git commit -m 'First commit'")
	}
	return failure.Usage("git cannot open %s: %s", dir, failed.stderr).Try("make `git status` work there")
}

// Close ends the git processes that read objects. Files cannot be read afterwards.
func (r *Repo) Close() { r.objects.close() }

// ID names the project among all others on this machine, as a file name.
func (r *Repo) ID() string { return IDOf(r.Dir) }

// IDOf returns the ID of a project in dir.
func IDOf(dir string) string {
	name := strings.Map(func(c rune) rune {
		if c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
			return c
		}
		return '-'
	}, filepath.Base(dir))
	sum := sha256.Sum256([]byte(dir))
	return fmt.Sprintf("%.32s-%x", name, sum[:6])
}

// Resolve returns the tree of a revision, such as HEAD~2 or a branch.
func (r *Repo) Resolve(ctx context.Context, rev string) (Tree, error) {
	// Two steps, since a suffix would change the meaning of ":/text".
	id, err := r.lookUp(ctx, rev)
	if id != "" {
		id, err = r.lookUp(ctx, id+"^{tree}")
	}
	if err != nil || id != "" {
		return Tree(id), err
	}
	hint := "name a branch, tag or commit that `git log` knows"
	if disk.Exists(filepath.Join(r.CommonDir, "shallow")) {
		hint = "this clone is shallow: fetch the revision, or run `git fetch --unshallow`"
	}
	return "", failure.Usage("unknown revision %q", rev).Try("%s", hint)
}

// lookUp returns the object that rev names, or "".
func (r *Repo) lookUp(ctx context.Context, rev string) (string, error) {
	id, err := r.gitLine(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev)
	if failed := (*gitError)(nil); errors.As(err, &failed) {
		return "", nil
	}
	return id, err
}

// FromTop turns a project's path into the repository's.
func (r *Repo) FromTop(name string) string { return path.Join(r.prefix, name) }

// fromProject turns a repository's path into the project's, which may start with "../".
func (r *Repo) fromProject(name string) string {
	if r.prefix == "." {
		return name
	}
	rel, _ := filepath.Rel(filepath.FromSlash(r.prefix), filepath.FromSlash(name))
	return filepath.ToSlash(rel)
}

// onDisk returns where the user has a repository's path.
func (r *Repo) onDisk(name string) string { return filepath.Join(r.Top, filepath.FromSlash(name)) }
