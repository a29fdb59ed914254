package git

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/textdiff"
)

// A userFile is what the user has, or is to have, at a path. The zero value is no file.
type userFile struct {
	content  []byte // a symlink's target
	mode     fs.FileMode
	uid, gid int
}

type replacement struct {
	path     string
	from, to userFile
}

var errConflict = errors.New("edited in the same place")

// Apply makes the changes between two trees in the user's working files, and
// merges them with whatever the user has edited since. If any file cannot take
// its change, none is written. It is safe to repeat.
func (r *Repo) Apply(ctx context.Context, before, after Tree) error {
	changes, err := r.changedEntries(ctx, before, after)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	// Deletions go first: a file may take the place of a folder, or the reverse.
	slices.SortStableFunc(changes, func(a, b entryChange) int { return int(min(a.after.Mode, 1)) - int(min(b.after.Mode, 1)) })
	var plan []replacement
	var conflicts []string
	for _, change := range changes {
		step, err := r.planChange(ctx, root, change)
		switch {
		case errors.Is(err, errConflict):
			conflicts = append(conflicts, r.fromProject(change.path))
		case err != nil:
			return fmt.Errorf("cannot apply the change to %s: %w", r.fromProject(change.path), err)
		case step.from.mode != step.to.mode || !sameContent(step.from.content, step.to.content):
			plan = append(plan, step)
		}
	}
	if len(conflicts) > 0 {
		return failure.Usage("nothing was applied: you have since edited the same lines of %s", strings.Join(conflicts, ", ")).
			Try("commit your edits, then merge pawl's branch")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return replaceAll(root, plan)
}

func sameContent(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func (r *Repo) planChange(ctx context.Context, root *os.Root, change entryChange) (replacement, error) {
	if change.before.Mode == ModeSubmodule || change.after.Mode == ModeSubmodule {
		return replacement{}, errors.New("it is a submodule")
	}
	current, err := readUserFile(root, change.path)
	if err != nil {
		return replacement{}, err
	}
	before, after, err := r.asUserHasThem(ctx, change, current.content)
	if err != nil {
		return replacement{}, err
	}
	step := replacement{path: change.path, from: current, to: current}
	switch {
	case sameContent(current.content, before) || sameContent(current.content, after):
		step.to.content = after
	case current.content == nil || before == nil || after == nil || !current.mode.IsRegular():
		return step, errConflict
	default:
		merged, ok := textdiff.Merge(before, current.content, after)
		if !ok {
			return step, errConflict
		}
		step.to.content = append([]byte{}, merged...)
	}
	if change.before.Mode != change.after.Mode {
		step.to.mode = diskMode(change.after.Mode, current.mode)
	}
	return step, nil
}

// asUserHasThem returns both sides of a change in the form of the user's file,
// which may differ from git's by its line ends, its encoding or a filter.
func (r *Repo) asUserHasThem(ctx context.Context, change entryChange, current []byte) (before, after []byte, err error) {
	before, beforeErr := r.content(change.before)
	after, afterErr := r.content(change.after)
	if err := errors.Join(beforeErr, afterErr); err != nil || current == nil || bytes.Equal(current, before) || bytes.Equal(current, after) {
		return before, after, err
	}
	lf, crlf := []byte("\n"), []byte("\r\n")
	currentIsCRLF := bytes.Contains(current, crlf) && bytes.Count(current, crlf) == bytes.Count(current, lf)
	if currentIsCRLF && !bytes.Contains(before, crlf) && !bytes.Contains(after, crlf) {
		toCRLF := func(content []byte) []byte {
			if len(content) == 0 {
				return content
			}
			return bytes.ReplaceAll(content, lf, crlf)
		}
		return toCRLF(before), toCRLF(after), nil
	}
	attributes, err := r.Git(ctx, nil, "check-attr", "-z", "--all", "--", change.path)
	converted := slices.ContainsFunc(records(attributes), func(name string) bool {
		return name == "filter" || name == "ident" || name == "working-tree-encoding"
	})
	if err != nil || !converted {
		return before, after, err
	}
	before, beforeErr = r.filtered(ctx, change.path, change.before)
	after, afterErr = r.filtered(ctx, change.path, change.after)
	return before, after, errors.Join(beforeErr, afterErr)
}

func (r *Repo) filtered(ctx context.Context, name string, e Entry) ([]byte, error) {
	if e.Mode == 0 {
		return nil, nil
	}
	content, err := r.Git(ctx, nil, "cat-file", "--filters", "--path="+name, e.ID)
	return append([]byte{}, content...), err
}

// diskMode turns a git mode into a file's, keeping the permissions that git does not record.
func diskMode(mode uint32, current fs.FileMode) fs.FileMode {
	if current == 0 || !current.IsRegular() {
		current = 0o644
	}
	switch mode {
	case 0:
		return 0
	case ModeSymlink:
		return fs.ModeSymlink
	case ModeExecutable:
		return current | current&0o444>>2
	}
	return current &^ 0o111
}

func readUserFile(root *os.Root, name string) (userFile, error) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir() {
		return userFile{uid: -1, gid: -1}, nil
	} else if err != nil {
		return userFile{}, err
	}
	file := userFile{mode: info.Mode()}
	file.uid, file.gid = disk.Owner(info)
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := root.Readlink(name)
		file.content, file.mode = []byte(target), fs.ModeSymlink
		return file, err
	}
	file.content, err = root.ReadFile(name)
	return file, err
}

// replaceAll carries out a plan, and undoes it if a step fails.
func replaceAll(root *os.Root, plan []replacement) error {
	for i, step := range plan {
		err := writeUserFile(root, step.path, step.to)
		if err == nil {
			continue
		}
		for _, done := range slices.Backward(plan[:i]) {
			if undoErr := writeUserFile(root, done.path, done.from); undoErr != nil {
				return fmt.Errorf("cannot write %s (%w), nor undo the change to %s: %w", step.path, err, done.path, undoErr)
			}
		}
		return fmt.Errorf("nothing was applied: cannot write %s: %w", step.path, err)
	}
	return nil
}

// writeUserFile renames a finished file into place, so that a crash never leaves half of one.
func writeUserFile(root *os.Root, name string, file userFile) error {
	if file.content == nil {
		err := root.Remove(name)
		for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	temp := path.Join(path.Dir(name), ".pawl-"+rand.Text())
	var err error
	if file.mode&fs.ModeSymlink != 0 {
		err = root.Symlink(string(file.content), temp)
	} else if err = root.WriteFile(temp, file.content, 0o600); err == nil {
		_ = root.Chown(temp, file.uid, file.gid) // It matters only to root, for whom it works.
		err = root.Chmod(temp, file.mode)
	}
	if err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp)
	}
	return err
}
