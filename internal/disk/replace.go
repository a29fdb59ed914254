package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
)

// A File is what Replace puts at a path.
type File struct {
	Content  []byte // a symlink's target
	Mode     fs.FileMode
	UID, GID int // -1 for the user's own
}

const unfinishedPrefix = ".pawl-"

var unfinishedName = regexp.MustCompile(`^` + regexp.QuoteMeta(unfinishedPrefix) + `[A-Z2-7]{26}$`)

// Replace renames a finished file into place, so that a crash never leaves half of one, and no symlink
// at name is followed. A kill may leave the unfinished file beside it, for RemoveUnfinished.
func Replace(root *os.Root, name string, file File) error {
	unfinished := path.Join(path.Dir(name), unfinishedPrefix+rand.Text()[:26])
	err := create(root, unfinished, file)
	if err == nil {
		err = root.Rename(unfinished, name)
	}
	if err != nil {
		_ = root.Remove(unfinished)
	}
	return err
}

func create(root *os.Root, name string, file File) error {
	if file.Mode&fs.ModeSymlink != 0 {
		return root.Symlink(string(file.Content), name)
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(file.Content)
	_ = f.Chown(file.UID, file.GID) // It matters only to root, for whom it works.
	return errors.Join(err, f.Chmod(file.Mode), f.Sync(), f.Close())
}

// RemoveUnfinished removes what a killed Replace has left in a folder.
func RemoveUnfinished(root *os.Root, dir string) (err error) {
	entries, _ := fs.ReadDir(root.FS(), dir) // The folder may be yet to come.
	for _, e := range entries {
		if unfinishedName.MatchString(e.Name()) {
			err = errors.Join(err, root.Remove(path.Join(dir, e.Name())))
		}
	}
	return err
}

// WriteFile is Replace for a path on this machine. A folder that it has to make is the user's alone.
func WriteFile(name string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return Replace(root, filepath.Base(name), File{Content: content, Mode: mode, UID: -1, GID: -1})
}
