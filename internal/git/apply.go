package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Delivery is a proved change, on its way to the user's working files.
type Delivery struct {
	// From is where the user stood when the work began.
	From          Snapshot
	Before, After Tree
	// Prove judges the change anew, where the result would not be After itself: the user has edited
	// since, or has only a part checked out. It returns its objection, or "".
	Prove func(ctx context.Context, base, tree Tree) (objection string, err error)
	// Writing is called just before the first file is written.
	Writing func() error
}

// applyTries is how often a change is proved anew while the user goes on editing.
const applyTries = 3

// Apply makes a change in the user's working files, if the result is proved. If any file cannot take its
// change, none is written. It is safe to repeat, also after a kill. A refusal is a *failure.Error.
func (r *Repo) Apply(ctx context.Context, d Delivery) error {
	changes, err := r.changedEntries(ctx, d.Before, d.After)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := removeUnfinished(root, changes); err != nil {
		return err
	}
	proved := d.After
	for try := 0; ; try++ {
		now, sparse, err := r.lookAgain(ctx, d, changes)
		if err != nil {
			return err
		}
		merged, err := r.merge(ctx, now, slices.DeleteFunc(slices.Clone(changes), func(c entryChange) bool { return sparse[c.path] }))
		switch {
		case err != nil:
			return err
		case merged == proved || merged == now:
			return r.writeFiles(ctx, root, now, merged, d.Writing)
		case try == applyTries:
			return refusal("your files kept changing while the result was being proved")
		}
		if objection, err := d.Prove(ctx, now, merged); err != nil {
			return err
		} else if objection != "" {
			return refusal("together with your files as they are now, the change is not proved: %s", objection)
		}
		proved = merged
	}
}

func refusal(format string, args ...any) error {
	return failure.Usage("nothing was applied: "+format, args...).Try("commit your edits, then merge pawl's branch")
}

func removeUnfinished(root *os.Root, changes []entryChange) (err error) {
	swept := map[string]bool{}
	for _, c := range changes {
		if dir := path.Dir(c.path); !swept[dir] {
			swept[dir], err = true, errors.Join(err, disk.RemoveUnfinished(root, dir))
		}
	}
	return err
}

// lookAgain returns the tree that the user has now, and the files that a sparse checkout leaves out.
func (r *Repo) lookAgain(ctx context.Context, d Delivery, changes []entryChange) (now Tree, sparse map[string]bool, err error) {
	before, err := r.objects.tree(ctx, d.Before)
	if err != nil {
		return "", nil, err
	}
	changed := map[string]bool{}
	for _, c := range changes {
		changed[c.path] = true
	}
	taken, err := r.take(ctx, choice{
		hidden:    func(name string) bool { return changed[name] },
		untracked: func(name string) bool { return changed[name] || before.find(name).IsBlob() || r.shareable(name) },
	})
	if err != nil {
		return "", nil, err
	}
	if was := d.From.place(); d.From.Branch != "" && was != taken.place() {
		return "", nil, failure.Usage("nothing was applied: the run began on %s, and you are on %s now", was, taken.place()).
			Try("go back there, and merge pawl's branch")
	}
	return taken.Tree, taken.sparse, nil
}

// merge returns the tree that changes make of one in which the user may have edited the same files.
func (r *Repo) merge(ctx context.Context, now Tree, changes []entryChange) (Tree, error) {
	files, err := r.Files(ctx, now)
	if err != nil {
		return "", err
	}
	var deletions, writes []byte
	var conflicts []string
	merged := Edits{}
	for _, c := range changes {
		current := files.root.find(c.path).unlessFolder()
		switch {
		case c.before.Mode == ModeSubmodule || c.after.Mode == ModeSubmodule:
			return "", fmt.Errorf("cannot apply the change to %s: it is a submodule", r.fromProject(c.path))
		case c.after.Mode == 0 && current.ID == c.before.ID:
			deletions = fmt.Appendf(deletions, "D %s\n", quotePath(c.path))
			continue
		case c.after.Mode == 0 && current.Mode == 0:
			continue
		case current.ID != c.before.ID && current.ID != c.after.ID:
			content, err := r.mergeFile(c, current)
			if errors.Is(err, errConflict) {
				conflicts = append(conflicts, r.fromProject(c.path))
			} else if err != nil {
				return "", err
			}
			merged[r.fromProject(c.path)] = content
		}
		mode := c.after.Mode
		if mode == c.before.Mode {
			mode = current.Mode
		}
		writes = fmt.Appendf(writes, "M %o %s %s\n", mode, c.after.ID, quotePath(c.path))
	}
	if len(conflicts) > 0 {
		return "", conflictIn(conflicts)
	}
	tree, err := r.importTree(ctx, now, append(deletions, writes...))
	if err != nil {
		return "", err
	}
	if err := r.checkNothingElseGoes(ctx, now, tree, changes); err != nil {
		return "", err
	}
	return r.Write(ctx, tree, merged)
}

// checkNothingElseGoes finds a file of the user's that a new file would take the place of, as git lets
// a file replace a whole folder, or the reverse.
func (r *Repo) checkNothingElseGoes(ctx context.Context, now, merged Tree, changes []entryChange) error {
	meant := map[string]bool{}
	for _, c := range changes {
		meant[c.path] = true
	}
	made, err := r.changedEntries(ctx, now, merged)
	if i := slices.IndexFunc(made, func(c entryChange) bool { return !meant[c.path] }); i >= 0 {
		return refusal("your file %s is in the way", r.fromProject(made[i].path))
	}
	return err
}

func (r *Repo) mergeFile(c entryChange, current Entry) ([]byte, error) {
	var sides [][]byte
	for _, e := range []Entry{c.before, current, c.after} {
		if !e.IsBlob() || e.Mode == ModeSymlink {
			return nil, errConflict
		}
		content, err := r.Content(c.path, e)
		if err != nil {
			return nil, err
		}
		sides = append(sides, content)
	}
	merged, ok := textdiff.Merge(sides[0], sides[1], sides[2])
	if !ok {
		return nil, errConflict
	}
	return append([]byte{}, merged...), nil
}

var errConflict = errors.New("edited in the same place")

func conflictIn(names []string) error {
	return refusal("you have since edited the same lines of %s", strings.Join(names, ", "))
}
