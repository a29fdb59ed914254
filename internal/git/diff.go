package git

import (
	"context"
	"slices"
	"strings"
)

// A Change is one file that differs between two trees. A path outside the
// project starts with "../". A submodule's content is its commit id.
type Change struct {
	Path, OldPath    string // they differ only for a rename
	Before, After    []byte // nil where the file is absent
	OldMode, NewMode uint32 // git modes; 0 where the file is absent
}

// An entryChange is a Change before its contents are read, with paths from the repository's top.
type entryChange struct {
	path, oldPath string
	before, after Entry
}

// Diff lists what differs between two trees, sorted by path.
func (r *Repo) Diff(ctx context.Context, before, after Tree) ([]Change, error) {
	found, err := r.changedEntries(ctx, before, after)
	if err != nil {
		return nil, err
	}
	if found, err = r.pairRenames(ctx, before, after, found); err != nil {
		return nil, err
	}
	changes := make([]Change, len(found))
	for i, c := range found {
		change := Change{Path: r.fromProject(c.path), OldPath: r.fromProject(c.oldPath), OldMode: c.before.Mode, NewMode: c.after.Mode}
		if change.Before, err = r.Content(c.oldPath, c.before); err != nil {
			return nil, err
		}
		if change.After, err = r.Content(c.path, c.after); err != nil {
			return nil, err
		}
		changes[i] = change
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

func (r *Repo) changedEntries(ctx context.Context, before, after Tree) ([]entryChange, error) {
	old, err := r.objects.tree(ctx, before)
	if err != nil {
		return nil, err
	}
	current, err := r.objects.tree(ctx, after)
	if err != nil {
		return nil, err
	}
	changes := compareFolders(nil, "", old, current)
	return changes, r.learnFilters(ctx, func() (names []string) {
		for _, c := range changes {
			names = append(names, c.path)
		}
		return names
	})
}

func compareFolders(changes []entryChange, prefix string, before, after *Folder) []entryChange {
	compare := func(name string, old, current Entry) {
		if old.ID == current.ID && old.Mode == current.Mode {
			return
		}
		changes = compareFolders(changes, prefix+name+"/", old.Sub, current.Sub)
		if old, current = old.unlessFolder(), current.unlessFolder(); old.Mode != 0 || current.Mode != 0 {
			changes = append(changes, entryChange{path: prefix + name, oldPath: prefix + name, before: old, after: current})
		}
	}
	for _, old := range before.List() {
		compare(old.Name, old, after.Child(old.Name))
	}
	for _, current := range after.List() {
		if before.Child(current.Name).Mode == 0 {
			compare(current.Name, Entry{}, current)
		}
	}
	return changes
}

func (e Entry) unlessFolder() Entry {
	if e.Mode == modeFolder {
		return Entry{}
	}
	return e
}

// pairRenames joins each deletion and addition that git takes for a rename.
func (r *Repo) pairRenames(ctx context.Context, before, after Tree, changes []entryChange) ([]entryChange, error) {
	deleted, added := map[string]Entry{}, map[string]int{}
	for i, c := range changes {
		if c.after.Mode == 0 {
			deleted[c.path] = c.before
		} else if c.before.Mode == 0 {
			added[c.path] = i
		}
	}
	if len(deleted) == 0 || len(added) == 0 {
		return changes, nil
	}
	out, err := r.Git(ctx, nil, "diff-tree", "-r", "-z", "-M", "-l1000", "--name-status", "--diff-filter=R", string(before), string(after))
	if err != nil {
		return nil, err
	}
	moved := map[string]bool{}
	for rename := range slices.Chunk(records(out), 3) { // status, old path, new path
		if i, ok := added[rename[len(rename)-1]]; ok {
			changes[i].oldPath, changes[i].before = rename[1], deleted[rename[1]]
			moved[rename[1]] = true
		}
	}
	return slices.DeleteFunc(changes, func(c entryChange) bool { return moved[c.path] }), nil
}
