package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// relative returns name relative to dir, with forward slashes, if it is dir or below it.
func relative(dir, name string) (string, bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

func within(dir, name string) bool {
	_, ok := relative(dir, name)
	return ok
}

// ancestors lists the folders above an absolute path, nearest first.
func ancestors(name string) []string {
	var dirs []string
	for dir := filepath.Dir(name); dir != name; name, dir = dir, filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// realPath resolves symlinks where it can.
func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return filepath.Clean(name)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func isExecutable(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// copyFile makes a new file with the content of another.
func copyFile(from, to string, perm fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// removeAll also removes folders that were left without write permission.
func removeAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(inner string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(inner, 0o700)
		}
		return nil
	})
	return os.RemoveAll(name)
}

// emptyDir leaves an empty folder at name.
func emptyDir(name string) error {
	if err := removeAll(name); err != nil {
		return err
	}
	return os.MkdirAll(name, 0o700)
}

// A stamp changes whenever its file does.
type stamp struct {
	Size              int64
	Mode              fs.FileMode
	Modified, Changed int64 // nanoseconds; no program can set Changed
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{Size: info.Size(), Mode: info.Mode(), Modified: info.ModTime().UnixNano(), Changed: changeTime(info)}
}

// globIn returns the absolute paths below dir that match a pattern.
func globIn(dir, pattern string) []string {
	names, _ := doublestar.Glob(os.DirFS(dir), pattern)
	for i, name := range names {
		names[i] = filepath.Join(dir, filepath.FromSlash(name))
	}
	return names
}
