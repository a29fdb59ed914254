package git

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// Files is a read-only view of the project in one tree. It is safe for
// concurrent use. Its methods also take paths such as "../go.work", which lie
// outside the project but inside the repository.
type Files struct {
	repo   *Repo
	tree   Tree
	root   *Folder
	prefix string

	listed sync.Once
	paths  []string
}

// Files returns the project's files in tree.
func (r *Repo) Files(ctx context.Context, tree Tree) (*Files, error) {
	root, err := r.objects.tree(ctx, tree)
	if err != nil {
		return nil, err
	}
	return &Files{repo: r, tree: tree, root: root, prefix: r.prefix}, r.learnFilters(ctx, func() (names []string) {
		root.walk("", func(name string, _ Entry) { names = append(names, name) })
		return names
	})
}

// Tree returns the tree that f shows.
func (f *Files) Tree() Tree { return f.tree }

// Prefix returns the project's folder relative to the repository's top: "." if they are one.
func (f *Files) Prefix() string { return f.prefix }

// Paths lists the project's files and symlinks, sorted. Callers must not change the slice.
func (f *Files) Paths() []string {
	f.listed.Do(func() {
		f.root.find(f.prefix).Sub.walk("", func(name string, e Entry) {
			if e.Mode != ModeSubmodule {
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
	if !e.IsBlob() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	if large, ok := f.repo.standIns.Load(e.ID); ok {
		return os.ReadFile(large.(string))
	}
	return f.repo.Content(path.Join(f.prefix, name), e)
}

// Mode returns the git mode of a file, symlink or submodule, and 0 for anything else.
func (f *Files) Mode(name string) uint32 {
	if e := f.find(name); e.Mode != modeFolder {
		return e.Mode
	}
	return 0
}

// IsDir reports whether name is a folder.
func (f *Files) IsDir(name string) bool { return f.find(name).Mode == modeFolder }

// List returns the names in a folder, sorted.
func (f *Files) List(dir string) []string {
	var names []string
	for _, e := range f.find(dir).Sub.List() {
		names = append(names, e.Name)
	}
	return names
}

// Size returns a file's size in bytes, and 0 if there is no such file.
func (f *Files) Size(name string) int64 {
	e := f.find(name)
	if !e.IsBlob() {
		return 0
	}
	if f.repo.Smudges(path.Join(f.prefix, name), e) {
		content, _ := f.Read(name)
		return int64(len(content))
	}
	size, _ := f.repo.objects.size(e.ID)
	return size
}

// ID returns the git id of a file or folder, which stands for its content, or "".
func (f *Files) ID(name string) string {
	if path.Join(f.prefix, name) == "." {
		return string(f.tree)
	}
	return f.find(name).ID
}

func (f *Files) find(name string) Entry {
	if path.IsAbs(name) {
		return Entry{}
	}
	return f.root.find(path.Join(f.prefix, name))
}

func (e Entry) IsBlob() bool { return e.Mode != 0 && e.Mode != modeFolder && e.Mode != ModeSubmodule }

// find returns the entry at a clean path, or the zero entry.
func (d *Folder) find(name string) Entry {
	found := Entry{Mode: modeFolder, Sub: d}
	if name == "." {
		return found
	}
	for part := range strings.SplitSeq(name, "/") {
		found = found.Sub.Child(part)
	}
	return found
}

// Child, like List and walk, takes a nil folder as an empty one.
func (d *Folder) Child(name string) Entry {
	entries := d.List()
	i, ok := slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
	if !ok {
		return Entry{}
	}
	return entries[i]
}

func (d *Folder) List() []Entry {
	if d == nil {
		return nil
	}
	return d.entries
}

// walk visits all but folders. The prefix is empty or ends in a slash.
func (d *Folder) walk(prefix string, visit func(name string, e Entry)) {
	for _, e := range d.List() {
		if e.Mode == modeFolder {
			e.Sub.walk(prefix+e.Name+"/", visit)
		} else {
			visit(prefix+e.Name, e)
		}
	}
}

// Root returns the repository's top folder.
func (f *Files) Root() *Folder { return f.root }

// FolderAround returns a folder that holds only inner, under a name.
func FolderAround(name string, inner *Folder) *Folder {
	return &Folder{entries: []Entry{{Name: name, Mode: modeFolder, Sub: inner}}}
}
