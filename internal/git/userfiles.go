package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/textdiff"
)

// A replacement is what the user has at a path, and is to have there. A nil content is no file.
type replacement struct {
	path     string
	from, to disk.File
}

// writeFiles turns the user's files from one tree into another. What sets a file apart from git's form
// of it, such as its line ends, stays.
func (r *Repo) writeFiles(ctx context.Context, root *os.Root, before, after Tree, writing func() error) error {
	changes, err := r.changedEntries(ctx, before, after)
	if err != nil {
		return err
	}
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
		case step.from.Mode != step.to.Mode || !sameContent(step.from.Content, step.to.Content):
			plan = append(plan, step)
		}
	}
	if len(conflicts) > 0 {
		return conflictIn(conflicts)
	}
	if err := ctx.Err(); err != nil || len(plan) == 0 {
		return err
	}
	if err := writing(); err != nil {
		return err
	}
	return replaceAll(root, plan)
}

func sameContent(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func (r *Repo) planChange(ctx context.Context, root *os.Root, change entryChange) (replacement, error) {
	current, err := readUserFile(root, change.path)
	if err != nil {
		return replacement{}, err
	}
	before, after, err := r.asUserHasThem(ctx, change, current.Content)
	if err != nil {
		return replacement{}, err
	}
	step := replacement{path: change.path, from: current, to: current}
	switch {
	case sameContent(current.Content, before) || sameContent(current.Content, after):
		step.to.Content = after
	case current.Content == nil || before == nil || after == nil || !current.Mode.IsRegular():
		return step, errConflict
	default:
		merged, ok := textdiff.Merge(before, current.Content, after)
		if !ok {
			return step, errConflict
		}
		step.to.Content = append([]byte{}, merged...)
	}
	if change.before.Mode != change.after.Mode {
		step.to.Mode = diskMode(change.after.Mode, current.Mode)
	}
	return step, nil
}

// asUserHasThem returns both sides of a change in the form of the user's file,
// which may differ from git's by its line ends, its encoding or a filter.
func (r *Repo) asUserHasThem(ctx context.Context, change entryChange, current []byte) (before, after []byte, err error) {
	if current == nil && r.hasFilter(change.path) {
		return r.asGitChecksOut(ctx, change)
	}
	before, beforeErr := r.Content(change.path, change.before)
	after, afterErr := r.Content(change.path, change.after)
	asStored := current == nil || bytes.Equal(current, before) || bytes.Equal(current, after)
	if err := errors.Join(beforeErr, afterErr); err != nil || asStored {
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
	return r.asGitChecksOut(ctx, change)
}

func (r *Repo) asGitChecksOut(ctx context.Context, change entryChange) (before, after []byte, err error) {
	before, beforeErr := r.asOnDisk(ctx, change.path, change.before)
	after, afterErr := r.asOnDisk(ctx, change.path, change.after)
	return before, after, errors.Join(beforeErr, afterErr)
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

func readUserFile(root *os.Root, name string) (disk.File, error) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir() {
		return disk.File{UID: -1, GID: -1}, nil
	} else if err != nil {
		return disk.File{}, err
	}
	file := disk.File{Mode: info.Mode()}
	file.UID, file.GID = disk.Owner(info)
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := root.Readlink(name)
		file.Content, file.Mode = []byte(target), fs.ModeSymlink
		return file, err
	}
	file.Content, err = root.ReadFile(name)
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

func writeUserFile(root *os.Root, name string, file disk.File) error {
	if file.Content == nil {
		err := root.Remove(name)
		for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return disk.Replace(root, name, file)
}
