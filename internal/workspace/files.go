package workspace

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// Files is a read-only view of the project in one tree. It is safe for
// concurrent use. Its methods also take paths such as "../go.work", which lie
// outside the project but inside the repository.
type Files struct {
	objects *objectStore
	tree    Tree
	root    *folder
	prefix  string

	listed sync.Once
	paths  []string
}

// Files returns the project's files in tree.
func (r *Repo) Files(ctx context.Context, tree Tree) (*Files, error) {
	root, err := r.objects.tree(ctx, tree)
	if err != nil {
		return nil, err
	}
	return &Files{objects: r.objects, tree: tree, root: root, prefix: r.prefix}, nil
}

// Tree returns the tree that f shows.
func (f *Files) Tree() Tree { return f.tree }

// Prefix returns the project's folder relative to the repository's top: "." if they are one.
func (f *Files) Prefix() string { return f.prefix }

// Paths lists the project's files and symlinks, sorted. Callers must not change the slice.
func (f *Files) Paths() []string {
	f.listed.Do(func() {
		f.root.find(f.prefix).sub.walk("", func(name string, e entry) {
			if e.mode != ModeSubmodule {
				f.paths = append(f.paths, name)
			}
		})
		slices.Sort(f.paths)
		f.paths = slices.Clip(f.paths)
	})
	return f.paths
}

// Read returns a file's content or a symlink's target. The error is
// fs.ErrNotExist for anything else.
func (f *Files) Read(name string) ([]byte, error) {
	e := f.find(name)
	if !e.isBlob() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return f.objects.blob(e.id)
}

// Mode returns the git mode of a file, symlink or submodule, and 0 for anything else.
func (f *Files) Mode(name string) uint32 {
	if e := f.find(name); e.mode != modeFolder {
		return e.mode
	}
	return 0
}

// IsDir reports whether name is a folder.
func (f *Files) IsDir(name string) bool { return f.find(name).mode == modeFolder }

// List returns the names in a folder, sorted.
func (f *Files) List(dir string) []string {
	var names []string
	for _, e := range f.find(dir).sub.list() {
		names = append(names, e.name)
	}
	return names
}

// Size returns a file's size in bytes, and 0 if there is no such file.
func (f *Files) Size(name string) int64 {
	e := f.find(name)
	if !e.isBlob() {
		return 0
	}
	size, _ := f.objects.size(e.id)
	return size
}

// ID returns the git id of a file or folder, which stands for its content, or "".
func (f *Files) ID(name string) string {
	if path.Join(f.prefix, name) == "." {
		return string(f.tree)
	}
	return f.find(name).id
}

func (f *Files) find(name string) entry {
	if path.IsAbs(name) {
		return entry{}
	}
	return f.root.find(path.Join(f.prefix, name))
}

func (e entry) isBlob() bool { return e.mode != 0 && e.mode != modeFolder && e.mode != ModeSubmodule }

// find returns the entry at a clean path, or the zero entry.
func (d *folder) find(name string) entry {
	found := entry{mode: modeFolder, sub: d}
	if name == "." {
		return found
	}
	for part := range strings.SplitSeq(name, "/") {
		found = found.sub.child(part)
	}
	return found
}

// child, like list and walk, takes a nil folder as an empty one.
func (d *folder) child(name string) entry {
	entries := d.list()
	i, ok := slices.BinarySearchFunc(entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
	if !ok {
		return entry{}
	}
	return entries[i]
}

func (d *folder) list() []entry {
	if d == nil {
		return nil
	}
	return d.entries
}

// walk visits all but folders. The prefix is empty or ends in a slash.
func (d *folder) walk(prefix string, visit func(name string, e entry)) {
	for _, e := range d.list() {
		if e.mode == modeFolder {
			e.sub.walk(prefix+e.name+"/", visit)
		} else {
			visit(prefix+e.name, e)
		}
	}
}
