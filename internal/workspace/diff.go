package workspace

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
	before, after entry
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
		change := Change{Path: r.fromProject(c.path), OldPath: r.fromProject(c.oldPath), OldMode: c.before.mode, NewMode: c.after.mode}
		if change.Before, err = r.content(c.before); err != nil {
			return nil, err
		}
		if change.After, err = r.content(c.after); err != nil {
			return nil, err
		}
		changes[i] = change
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

func (r *Repo) content(e entry) ([]byte, error) {
	switch e.mode {
	case 0:
		return nil, nil
	case ModeSubmodule:
		return []byte(e.id), nil
	}
	return r.objects.blob(e.id)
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
	return compareFolders(nil, "", old, current), nil
}

func compareFolders(changes []entryChange, prefix string, before, after *folder) []entryChange {
	compare := func(name string, old, current entry) {
		if old.id == current.id && old.mode == current.mode {
			return
		}
		changes = compareFolders(changes, prefix+name+"/", old.sub, current.sub)
		if old, current = old.unlessFolder(), current.unlessFolder(); old.mode != 0 || current.mode != 0 {
			changes = append(changes, entryChange{path: prefix + name, oldPath: prefix + name, before: old, after: current})
		}
	}
	for _, old := range before.list() {
		compare(old.name, old, after.child(old.name))
	}
	for _, current := range after.list() {
		if before.child(current.name).mode == 0 {
			compare(current.name, entry{}, current)
		}
	}
	return changes
}

func (e entry) unlessFolder() entry {
	if e.mode == modeFolder {
		return entry{}
	}
	return e
}

// pairRenames joins each deletion and addition that git takes for a rename.
func (r *Repo) pairRenames(ctx context.Context, before, after Tree, changes []entryChange) ([]entryChange, error) {
	deleted, added := map[string]entry{}, map[string]int{}
	for i, c := range changes {
		if c.after.mode == 0 {
			deleted[c.path] = c.before
		} else if c.before.mode == 0 {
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
