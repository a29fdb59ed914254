package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/disk"
)

// A Snapshot is the user's repository at one moment.
type Snapshot struct {
	Head     string `json:"head"`      // the commit that is checked out
	HeadTree Tree   `json:"head_tree"` // its tree
	Tree     Tree   `json:"tree"`      // the working files, with uncommitted and untracked work
}

// neverWork is what counts as ignored even if the user forgot to ignore it:
// dependencies, caches and local secrets. Tracked files are not affected.
var neverWork = []string{
	"--exclude=node_modules", "--exclude=.venv", "--exclude=__pycache__", "--exclude=.pytest_cache",
	"--exclude=*.egg-info", "--exclude=.eslintcache", "--exclude=.env", "--exclude=.env.local", "--exclude=.env.*.local",
}

// Snapshot records the working files as a tree. It works on a copy of the
// index, and only adds objects to the repository.
func (r *Repo) Snapshot(ctx context.Context) (Snapshot, error) {
	ids, err := r.gitLine(ctx, "rev-parse", "HEAD^{commit}", "HEAD^{tree}", "--")
	if err != nil {
		return Snapshot{}, err
	}
	head := strings.Fields(ids)

	temp, err := os.MkdirTemp("", "pawl-index-")
	if err != nil {
		return Snapshot{}, err
	}
	defer func() { _ = disk.RemoveAll(temp) }()
	index := privateIndex{repo: r, file: filepath.Join(temp, "index")}
	for _, step := range []func(context.Context) error{index.copyUsers, index.addTracked, index.addUntracked} {
		if err := step(ctx); err != nil {
			return Snapshot{}, fmt.Errorf("cannot take a snapshot of %s: %w", r.Top, err)
		}
	}
	tree, err := index.git(ctx, nil, "write-tree", "--missing-ok")
	return Snapshot{Head: head[0], HeadTree: Tree(head[1]), Tree: Tree(strings.TrimSpace(string(tree)))}, err
}

// A privateIndex is an index file of pawl's own for the user's repository.
type privateIndex struct {
	repo *Repo
	file string
}

func (x privateIndex) git(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	return runGit(ctx, gitCall{dir: x.repo.Top, args: args, stdin: stdin, env: []string{"GIT_INDEX_FILE=" + x.file}})
}

// update runs update-index on the named files, if there are any.
func (x privateIndex) update(ctx context.Context, names []string, flags ...string) error {
	if len(names) == 0 {
		return nil
	}
	_, err := x.git(ctx, joinRecords(names), slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
	return err
}

// copyUsers starts from the user's index, so that git reads changed files only.
// The copy keeps its time, by which git knows what changed too soon to tell.
func (x privateIndex) copyUsers(ctx context.Context) error {
	original := filepath.Join(x.repo.gitDir, "index")
	info, err := os.Stat(original)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = x.git(ctx, nil, "read-tree", "HEAD")
		return err
	} else if err != nil {
		return err
	}
	if err := disk.CopyFile(original, x.file, 0o600); err != nil {
		return err
	}
	return os.Chtimes(x.file, info.ModTime(), info.ModTime())
}

// addTracked also reads the files that the user told git not to look at, as
// those would hide part of a patch. What a sparse checkout leaves out stays in.
func (x privateIndex) addTracked(ctx context.Context) error {
	out, err := x.git(ctx, nil, "ls-files", "-z", "-v")
	if err != nil {
		return err
	}
	var assumed, skipped []string
	for _, record := range records(out) {
		tag, name := record[0], record[2:]
		if tag == 'h' || tag == 's' {
			assumed = append(assumed, name)
		}
		if (tag == 'S' || tag == 's') && disk.Exists(x.repo.onDisk(name)) {
			skipped = append(skipped, name)
		}
	}
	if err := errors.Join(x.update(ctx, assumed, "--no-assume-unchanged"), x.update(ctx, skipped, "--no-skip-worktree")); err != nil {
		return err
	}
	if _, err := x.git(ctx, nil, "add", "--update"); err != nil {
		return err
	}
	return x.update(ctx, skipped, "--remove") // `git add` passes over files outside a sparse checkout.
}

func (x privateIndex) addUntracked(ctx context.Context) error {
	out, err := x.git(ctx, nil, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, neverWork...)...)
	if err != nil {
		return err
	}
	names := records(out)
	var left []string // folders that are not the user's work
	for _, name := range names {
		if path.Base(name) == VenvMarker && path.Dir(name) != "." {
			left = append(left, path.Dir(name)+"/")
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		nestedRepository := strings.HasSuffix(name, "/")
		return nestedRepository || disk.Within(filepath.Dir(x.file), x.repo.onDisk(name)) ||
			slices.ContainsFunc(left, func(dir string) bool { return strings.HasPrefix(name, dir) })
	})
	return x.update(ctx, names, "--add", "--remove", "--replace")
}

// MarkChangedSubmodules returns tree with each submodule that has uncommitted
// work inside set to a commit that does not exist. No tree holds that work, yet
// every checkout has it, so without the mark a proof would pass over it.
func (r *Repo) MarkChangedSubmodules(ctx context.Context, tree Tree) (Tree, error) {
	if !disk.Exists(r.onDisk(".gitmodules")) {
		return tree, nil
	}
	out, err := r.Git(ctx, nil, "status", "--porcelain=v2", "-z", "--no-renames")
	var marks []byte
	for _, record := range records(out) {
		// "1 XY Scmu ... PATH", where m and u are dots unless files are modified or untracked.
		fields := strings.SplitN(record, " ", 9)
		if len(fields) == 9 && fields[0] == "1" && fields[2][0] == 'S' && !strings.HasSuffix(fields[2], "..") {
			marks = fmt.Appendf(marks, "M %o %s %s\n", ModeSubmodule, strings.Repeat("d", len(tree)), quotePath(fields[8]))
		}
	}
	if err != nil || marks == nil {
		return tree, err
	}
	return r.importTree(ctx, tree, marks)
}

// VenvMarker is the file that makes a folder a Python virtual environment.
const VenvMarker = "pyvenv.cfg"

// ListFiles runs ls-files for what git does not track in the repository at top, with more flags.
func ListFiles(ctx context.Context, top string, flags ...string) ([]string, error) {
	args := slices.Concat([]string{"ls-files", "-z", "--others", "--exclude-standard"}, neverWork, flags)
	out, err := runGit(ctx, gitCall{dir: top, args: args})
	return records(out), err
}

// WriteIndex writes an index file that holds tree.
func (r *Repo) WriteIndex(ctx context.Context, file string, tree Tree) error {
	_, err := privateIndex{repo: r, file: file}.git(ctx, nil, "read-tree", string(tree))
	return err
}
