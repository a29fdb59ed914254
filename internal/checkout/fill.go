package checkout

import (
	"context"
	"crypto/sha1" //nolint:gosec // Git names objects with it.
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/git"
)

// maxComparedBytes is the size up to which a user's file is read to see whether it is the very blob.
const maxComparedBytes = 32 << 20

// A written is pawl's record of a file that it put in a slot.
type written struct {
	Source string // names the content and mode
	Stamp  stamp
}

// A filler makes a slot hold exactly one tree and its extras. It trusts nothing
// that it finds, as any child may have changed it, and never follows a symlink.
// Files that are right already are left alone and so keep their times.
type filler struct {
	repo    *git.Repo
	root    string
	top     string             // the repository's place below root
	written map[string]written // by path below root
	first   bool               // nothing was ever built in this slot
	changed bool
}

// fill puts tree at the repository's place below the root.
func (f *filler) fill(ctx context.Context, tree *git.Folder, extras *extra) error {
	for _, part := range slices.Backward(mirrorParts(f.repo.Top)) {
		tree = git.FolderAround(part, tree)
	}
	return f.fillFolder(ctx, "", tree, extras)
}

func (f *filler) fillFolder(ctx context.Context, dir string, tree *git.Folder, extras *extra) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var children map[string]*extra
	if extras != nil {
		children = extras.children
	}
	found, err := ensureFolder(f.root + dir)
	if err != nil {
		return err
	}
	for _, name := range found {
		if tree.Child(name).Mode == 0 && children[name] == nil {
			if err := disk.RemoveAll(filepath.Join(f.root+dir, name)); err != nil {
				return err
			}
		}
	}
	for _, e := range tree.List() {
		if name := dir + string(filepath.Separator) + e.Name; e.IsBlob() {
			err = f.fillBlob(name, e)
		} else {
			err = f.fillFolder(ctx, name, e.Sub, children[e.Name])
		}
		if err != nil {
			return err
		}
	}
	for name, x := range children {
		if tree.Child(name).Mode == 0 {
			if err := f.fillExtra(ctx, dir+string(filepath.Separator)+name, x); err != nil {
				return err
			}
		}
	}
	return nil
}

// ensureFolder leaves a real, writable folder at dir, and lists it.
func ensureFolder(dir string) ([]string, error) {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		_ = os.Remove(dir)
		return nil, os.Mkdir(dir, 0o755)
	}
	if info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(dir, 0o755)
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	return folder.Readdirnames(0)
}

func (f *filler) fillBlob(name string, e git.Entry) error {
	source := e.ID
	if e.Mode != git.ModeFile {
		source = fmt.Sprintf("%s %o", e.ID, e.Mode)
	}
	inRepo := filepath.ToSlash(strings.TrimPrefix(f.root+name, f.top)[1:])
	if f.repo.Smudges(inRepo, e) {
		source += " smudged"
	}
	return f.ensure(name, source, func(target string) (time.Time, error) {
		content, modified := f.usersCopy(name, e)
		if content == nil || f.repo.Smudges(inRepo, e) {
			var err error
			if content, err = f.repo.Content(inRepo, e); err != nil {
				return modified, err
			}
		}
		if e.Mode == git.ModeSymlink {
			return modified, symlink(string(content), target)
		}
		if large := f.repo.LargeFile(e.ID, content); large != "" {
			return modified, disk.CopyFile(large, target, fs.FileMode(e.Mode).Perm())
		}
		return modified, os.WriteFile(target, content, fs.FileMode(e.Mode).Perm())
	})
}

func (f *filler) fillExtra(ctx context.Context, name string, x *extra) error {
	switch {
	case x.isFolder():
		return f.fillFolder(ctx, name, nil, x)
	case x.linkTo != "":
		return f.ensure(name, "link "+x.linkTo, func(target string) (time.Time, error) {
			return time.Time{}, symlink(x.linkTo, target)
		})
	case x.content != nil:
		return f.ensure(name, "text "+string(x.content), func(target string) (time.Time, error) {
			if x.executable {
				return time.Time{}, os.WriteFile(target, x.content, 0o755)
			}
			return time.Time{}, os.WriteFile(target, x.content, 0o644)
		})
	}
	info, err := os.Stat(x.copyOf)
	if err != nil || !info.Mode().IsRegular() {
		return disk.RemoveAll(f.root + name) // The user has deleted it since.
	}
	return f.ensure(name, fmt.Sprint("copy ", stampOf(info)), func(target string) (time.Time, error) {
		return info.ModTime(), disk.CopyFile(x.copyOf, target, info.Mode().Perm())
	})
}

// ensure calls create unless the file is as pawl left it. Create returns the
// time of the user's identical file, if there is one.
func (f *filler) ensure(name, source string, create func(target string) (time.Time, error)) error {
	target, last := f.root+name, f.written[name]
	info, err := os.Lstat(target)
	if err == nil {
		if last.Source == source && last.Stamp == stampOf(info) {
			return nil
		}
		if err := disk.RemoveAll(target); err != nil {
			return err
		}
	}
	modified, err := create(target)
	if err != nil {
		return err
	}
	if info, err = os.Lstat(target); err == nil && info.Mode().IsRegular() {
		if err = os.Chtimes(target, time.Time{}, f.timeFor(modified, last)); err == nil {
			info, err = os.Lstat(target)
		}
	}
	if err == nil {
		f.written[name], f.changed = written{Source: source, Stamp: stampOf(info)}, true
	}
	return err
}

// timeFor picks a file's modification time. The user's own time lets their
// caches hit. Later versions only move forward, for Cargo and make, and never
// share a second, for the tools that compare seconds and sizes.
func (f *filler) timeFor(users time.Time, last written) time.Time {
	if f.first && !users.IsZero() {
		return users
	}
	next := time.Unix(0, last.Stamp.Modified).Truncate(time.Second).Add(time.Second)
	if now := time.Now(); now.After(next) {
		return now
	}
	return next
}

// usersCopy returns the user's file and its time, if it is the very blob.
func (f *filler) usersCopy(name string, e git.Entry) ([]byte, time.Time) {
	if !f.first {
		return nil, time.Time{}
	}
	original := f.repo.Top + strings.TrimPrefix(f.root+name, f.top)
	info, err := os.Lstat(original)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxComparedBytes {
		return nil, time.Time{}
	}
	content, err := os.ReadFile(original)
	if err != nil || !isBlob(e.ID, content) {
		return nil, time.Time{}
	}
	return content, info.ModTime()
}

func isBlob(id string, content []byte) bool {
	hash := sha256.New()
	if len(id) == 2*sha1.Size {
		hash = sha1.New() //nolint:gosec // Git names objects with it.
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil)) == id
}

// symlink writes a plain file where Windows allows no link, as git does.
func symlink(target, name string) error {
	err := os.Symlink(target, name)
	if err != nil && runtime.GOOS == "windows" {
		return os.WriteFile(name, []byte(target), 0o644)
	}
	return err
}

// A stamp changes whenever its file does.
type stamp struct {
	Size              int64
	Mode              fs.FileMode
	Modified, Changed int64 // nanoseconds; no program can set Changed
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{Size: info.Size(), Mode: info.Mode(), Modified: info.ModTime().UnixNano(), Changed: disk.ChangeTime(info)}
}
