package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/text"
)

// A Snapshot is the user's repository at one moment.
type Snapshot struct {
	Head     string `json:"head"`      // the commit that is checked out
	HeadTree Tree   `json:"head_tree"` // its tree
	Tree     Tree   `json:"tree"`      // the working files, with uncommitted and untracked work
	// Branch is the ref that is checked out, or "HEAD" if there is none. Prefix is the project's folder
	// in the repository. The first release recorded neither.
	Branch string `json:"branch,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	// Uncommitted are the files in which Tree differs from HeadTree, and LeftOut the untracked ones that it lacks.
	Uncommitted []string `json:"uncommitted,omitempty"`
	LeftOut     []string `json:"left_out,omitempty"`
}

// place names where the user stands.
func (s Snapshot) place() string {
	if branch, ok := strings.CutPrefix(s.Branch, "refs/heads/"); ok {
		return "the branch " + branch
	}
	return fmt.Sprintf("commit %.12s", s.Head)
}

// UncommittedNotice tells the user which of their files a branch of this snapshot holds, or is "".
func (s Snapshot) UncommittedNotice() string {
	if len(s.Uncommitted) == 0 {
		return ""
	}
	return "the branch holds your uncommitted work, in a commit of its own: " + someOf(s.Uncommitted)
}

// LeftOutNotice tells the user which of their files the snapshot lacks, or is "".
func (s Snapshot) LeftOutNotice() string {
	if len(s.LeftOut) == 0 {
		return ""
	}
	return "untracked files that are not source stay out of the run: " + someOf(s.LeftOut) + "; `git add` any that the build or tests need"
}

func someOf(names []string) string {
	const shown = 10
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", someOf(names[:shown]), len(names)-shown)
	}
	return text.Line(strings.Join(names, ", "))
}

// neverWork is what counts as ignored even if the user forgot to ignore it:
// dependencies, caches and local secrets. Tracked files are not affected.
var neverWork = []string{
	"--exclude=node_modules", "--exclude=.venv", "--exclude=__pycache__", "--exclude=.pytest_cache",
	"--exclude=*.egg-info", "--exclude=.eslintcache", "--exclude=.env", "--exclude=.env.local", "--exclude=.env.*.local",
}

// Snapshot records what may reach a model or a branch: the tracked files, and those untracked ones that are
// source. A change that the user hides from git, by skip-worktree or assume-unchanged, is left out.
func (r *Repo) Snapshot(ctx context.Context) (Snapshot, error) {
	taken, err := r.take(ctx, choice{hidden: func(string) bool { return false }, untracked: r.shareable})
	if err != nil || taken.Tree == taken.HeadTree {
		return taken.Snapshot, err
	}
	changes, err := r.changedEntries(ctx, taken.HeadTree, taken.Tree)
	for _, c := range changes {
		taken.Uncommitted = append(taken.Uncommitted, r.fromProject(c.path))
	}
	slices.Sort(taken.Uncommitted)
	return taken.Snapshot, err
}

// SnapshotAll records every file that git does not ignore, as it is on disk, since any of them may be part
// of a patch. Its tree is for judging alone, and belongs in a store that no model's work shares.
func (r *Repo) SnapshotAll(ctx context.Context) (Snapshot, error) {
	all := func(string) bool { return true }
	taken, err := r.take(ctx, choice{hidden: all, untracked: all, standIns: true})
	return taken.Snapshot, err
}

// A choice says what a snapshot takes beside the files that git looks at. Its paths are from the top.
type choice struct {
	hidden, untracked func(name string) bool
	standIns          bool // for large untracked files
}

// A taking is a snapshot in the making.
type taking struct {
	Snapshot
	choice
	privateIndex
	sparse map[string]bool // the tracked files that a sparse checkout leaves out
}

// take works on a copy of the index, and only adds objects.
func (r *Repo) take(ctx context.Context, chosen choice) (taking, error) {
	ids, err := r.gitLine(ctx, "rev-parse", "HEAD^{commit}", "HEAD^{tree}", "--symbolic-full-name", "HEAD", "--")
	if err != nil {
		return taking{}, err
	}
	head := strings.Split(ids, "\n")
	temp, err := os.MkdirTemp("", "pawl-index-")
	if err != nil {
		return taking{}, err
	}
	defer func() { _ = disk.RemoveAll(temp) }()
	t := &taking{
		Snapshot: Snapshot{Head: head[0], HeadTree: Tree(head[1]), Branch: head[2], Prefix: r.prefix},
		choice:   chosen, privateIndex: privateIndex{repo: r, file: filepath.Join(temp, "index")}, sparse: map[string]bool{},
	}
	for _, step := range []func(context.Context) error{t.copyUsers, t.addTracked, t.addUntracked} {
		if err := step(ctx); err != nil {
			return taking{}, fmt.Errorf("cannot take a snapshot of %s: %w", r.Top, err)
		}
	}
	tree, err := t.git(ctx, nil, "write-tree", "--missing-ok")
	t.Tree = Tree(strings.TrimSpace(string(tree)))
	return *t, err
}

// addTracked leaves in what a sparse checkout leaves out.
func (x *taking) addTracked(ctx context.Context) error {
	out, err := x.git(ctx, nil, "ls-files", "-z", "-v")
	if err != nil {
		return err
	}
	var assumed, skipped []string
	for _, record := range records(out) {
		tag, name := record[0], record[2:]
		skip := tag == 'S' || tag == 's'
		switch {
		case skip && !disk.Exists(x.repo.onDisk(name)):
			x.sparse[name] = true
		case !x.hidden(name):
		case skip:
			assumed, skipped = append(assumed, name), append(skipped, name)
		case tag == 'h':
			assumed = append(assumed, name)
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

func (x *taking) addUntracked(ctx context.Context) error {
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
	var added, standIns []string
	for _, name := range names {
		standIn := ""
		if x.standIns {
			if standIn, err = x.repo.standInFor(ctx, name); err != nil {
				return err
			}
		}
		switch {
		case standIn != "":
			standIns = append(standIns, standIn)
		case x.untracked(name):
			added = append(added, name)
		default:
			x.LeftOut = append(x.LeftOut, x.repo.fromProject(name))
		}
	}
	if len(standIns) > 0 {
		_, err = x.git(ctx, joinRecords(standIns), "update-index", "-z", "--index-info")
	}
	return errors.Join(err, x.update(ctx, added, "--add", "--remove", "--replace"))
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
