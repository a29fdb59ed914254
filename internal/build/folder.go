package build

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

const (
	standardsFile = "standards-bundle.md"
	planFile      = "plan.md"
)

// A folder is the part of a run that a person reads and edits.
type folder struct{ run *run.Run }

func (f folder) path(name string) string { return filepath.Join(f.run.Dir, filepath.FromSlash(name)) }

// read returns nothing for a file that is not there.
func (f folder) read(name string) ([]byte, error) {
	content, err := os.ReadFile(f.path(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return content, nil
}

func (f folder) write(name string, content []byte) error {
	_, err := f.run.WriteFile(name, content)
	return err
}

// replace is write for a file that may hold someone's work, which it keeps under another name.
func (f folder) replace(name string, content []byte) error {
	old, err := f.read(name)
	if err == nil && !isBlank(old) && !bytes.Equal(old, content) {
		err = f.setAside(name, "earlier")
	}
	if err != nil {
		return err
	}
	return f.write(name, content)
}

// setAside renames a file or folder, if there is one, as plan.md to plan.LABEL-1.md.
func (f folder) setAside(name, label string) error {
	name = strings.TrimSuffix(name, "/")
	if _, err := os.Lstat(f.path(name)); err != nil {
		return nil
	}
	extension := path.Ext(name)
	for n := 1; ; n++ {
		kept := f.path(fmt.Sprintf("%s.%s-%d%s", strings.TrimSuffix(name, extension), label, n, extension))
		if _, err := os.Lstat(kept); err != nil {
			return os.Rename(f.path(name), kept)
		}
	}
}

func isBlank(content []byte) bool { return strings.TrimSpace(text.Decode(content)) == "" }

// put stores a text and returns its hash, or "" if it is blank.
func (f folder) put(content []byte) (string, error) {
	if isBlank(content) {
		return "", nil
	}
	return f.run.PutBlob(content)
}

// blob returns what put stored. A replay's inputs are stored in the run that it replays.
func (f folder) blob(hash string) ([]byte, error) {
	if hash == "" {
		return nil, nil
	}
	content, err := f.run.Blob(hash)
	if original := f.run.Replaying(); err != nil && original != nil {
		return original.Blob(hash)
	}
	return content, err
}

func (f folder) text(hash string) (string, error) {
	content, err := f.blob(hash)
	return text.Decode(content), err
}

// A manifest maps the paths in a code folder to their blobs.
type manifest map[string]string

// files returns the manifest of a watched folder, or a watched file's hash under the empty name.
func (w watch) files(blob func(hash string) ([]byte, error)) (manifest, error) {
	if !isFolder(w.File) {
		return manifest{"": w.Hash}, nil
	}
	content, err := blob(w.Hash)
	if err != nil {
		return nil, err
	}
	var files manifest
	return files, json.Unmarshal(content, &files)
}

// storeCode stores the files in a code folder and returns the hash of their manifest. It passes
// over what editors and file managers leave behind, unless the code has a file of that name.
func (f folder) storeCode(name string, own []string) (string, error) {
	files := manifest{}
	err := fs.WalkDir(os.DirFS(f.path(name)), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if isLitter := strings.Contains("/"+file, "/.") || strings.HasSuffix(file, "~"); isLitter && !slices.Contains(own, file) {
			return nil
		}
		content, err := f.read(name + file)
		if err == nil {
			files[file], err = f.run.PutBlob(content)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	encoded, err := json.Marshal(files)
	if err != nil {
		return "", err
	}
	return f.run.PutBlob(encoded)
}

func isFolder(name string) bool { return strings.HasSuffix(name, "/") }

// store keeps a file or code folder as it now stands, and returns its hash.
func (j *job) store(name string) (string, error) {
	if isFolder(name) {
		return j.folder.storeCode(name, j.lastRound().Files)
	}
	content, err := j.folder.read(name)
	if err != nil {
		return "", err
	}
	return j.folder.put(content)
}

// create writes a file for a person to read, and returns its hash.
func (j *job) create(name string, content []byte) (string, error) {
	if err := j.folder.replace(name, content); err != nil {
		return "", err
	}
	j.emit(run.ArtifactCreated, name)
	return j.folder.put(content)
}
