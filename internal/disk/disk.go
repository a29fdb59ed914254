// Package disk asks about and changes files and folders on this machine.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Relative returns name relative to dir, with forward slashes, if it is dir or below it.
func Relative(dir, name string) (string, bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

func Within(dir, name string) bool {
	_, ok := Relative(dir, name)
	return ok
}

// Ancestors lists the folders above an absolute path, nearest first.
func Ancestors(name string) []string {
	var dirs []string
	for dir := filepath.Dir(name); dir != name; name, dir = dir, filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// RealPath resolves symlinks where it can.
func RealPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return filepath.Clean(name)
}

func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func IsExecutable(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// CopyFile makes a new file with the content of another.
func CopyFile(from, to string, perm fs.FileMode) error {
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

// RemoveAll also removes folders that were left without write permission.
func RemoveAll(name string) error {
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

// EmptyDir leaves an empty folder at name.
func EmptyDir(name string) error {
	if err := RemoveAll(name); err != nil {
		return err
	}
	return os.MkdirAll(name, 0o700)
}

// Glob returns the absolute paths below dir that match a pattern.
func Glob(dir, pattern string) []string {
	names, _ := doublestar.Glob(os.DirFS(dir), pattern)
	for i, name := range names {
		names[i] = filepath.Join(dir, filepath.FromSlash(name))
	}
	return names
}
