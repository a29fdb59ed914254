package profile

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pawl/pawl/internal/build/standards"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
)

// Typed are the inputs on a command line.
type Typed struct {
	Given map[string]string
	// bare are those that came with no value, as only a bool may.
	bare map[string]bool
	// OtherFlags are what an unknown input may have been meant as.
	OtherFlags []string
}

// ParseInputs reads entries of the form KEY=VALUE, or a bare KEY. In a key, - stands for _.
func ParseInputs(entries []string) Typed {
	typed := Typed{Given: map[string]string{}, bare: map[string]bool{}}
	for _, entry := range entries {
		key, value, hasValue := strings.Cut(entry, "=")
		key = strings.ReplaceAll(strings.TrimSpace(key), "-", "_")
		if typed.bare[key] = !hasValue; !hasValue {
			value = "true"
		}
		typed.Given[key] = value
	}
	return typed
}

// A Request is one use of a profile on a project.
type Request struct {
	// Typed is what the user gave, in the folder Dir.
	Typed
	Dir string

	// Files is the project, which is in ProjectDir.
	Files      standards.Files
	ProjectDir string
	Config     config.Build
}

// open returns the file that an input names, or the files in that folder, under their paths in the project.
// Only what the user typed may lie outside it, so that a repository cannot quote other files to a model.
func (r Request) open(name, value string) (folder, error) {
	typed := r.Given[name] != ""
	absolute := filepath.Clean(value)
	if !filepath.IsAbs(absolute) {
		absolute = filepath.Join(r.ProjectDir, value)
		if _, err := os.Stat(filepath.Join(r.Dir, value)); typed && err == nil {
			absolute = filepath.Join(r.Dir, value)
		}
	}
	relative, _ := filepath.Rel(r.ProjectDir, absolute) // What is on another drive matches no path.
	files, err := r.inProject(filepath.ToSlash(relative))
	if typed && len(files) == 0 {
		files, err = onDisk(absolute)
	}
	if err == nil && len(files) == 0 {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, failure.Usage("%s %s: %w", flagOf(name), value, err).Try("check the path")
	}
	return files, nil
}

func (r Request) inProject(name string) (folder, error) {
	files := folder{}
	for _, file := range r.Files.Paths() {
		if file == name || strings.HasPrefix(file, name+"/") {
			content, err := r.Files.Read(file)
			if err != nil {
				return nil, err
			}
			files[file] = content
		}
	}
	return files, nil
}

func onDisk(name string) (folder, error) {
	if info, err := os.Stat(name); err != nil {
		return nil, fs.ErrNotExist
	} else if !info.IsDir() {
		content, err := os.ReadFile(name)
		return folder{filepath.ToSlash(name): content}, err
	}
	inside, err := readFolder(os.DirFS(name))
	files := folder{}
	for file, content := range inside {
		files[path.Join(filepath.ToSlash(name), file)] = content
	}
	return files, err
}
