package profile

import (
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

//go:embed all:builtin
var builtin embed.FS

const (
	builtIn = "built in"
	// maxFolderBytes is far above any profile, and stops a mistaken path from loading a whole disk.
	maxFolderBytes = 8 << 20
)

// A Library is the folders that hold profiles. Of two with one name the first counts, and the built-in ones come last.
type Library []string

// NewLibrary returns the project's profiles, those in $PAWL_PROFILES_DIR, and the user's.
func NewLibrary(projectDir string) Library {
	dirs := []string{
		filepath.Join(projectDir, ".pawl", "profiles"),
		os.Getenv("PAWL_PROFILES_DIR"),
		filepath.Join(filepath.Dir(config.UserFile()), "profiles"),
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

// Names lists every profile, sorted.
func (l Library) Names() []string {
	manifests, _ := fs.Glob(builtin, "builtin/*/"+manifest) // The patterns are valid.
	for _, dir := range l {
		found, _ := fs.Glob(os.DirFS(dir), "*/"+manifest)
		manifests = append(manifests, found...)
	}
	var names []string
	for _, file := range manifests {
		names = append(names, path.Base(path.Dir(file)))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Find loads a profile by its name.
func (l Library) Find(name string) (*Profile, error) {
	if names := l.Names(); !slices.Contains(names, name) {
		return nil, failure.Usage("unknown profile %q", name).Try("%s", text.Suggest(name, names))
	}
	for _, dir := range l {
		if IsFolder(filepath.Join(dir, name)) {
			return Open(filepath.Join(dir, name))
		}
	}
	files, err := fs.Sub(builtin, "builtin/"+name)
	if err != nil {
		return nil, err
	}
	return load(files, name, builtIn)
}

// IsFolder reports whether dir holds a profile.
func IsFolder(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifest))
	return err == nil
}

// Open loads the profile in a folder.
func Open(dir string) (*Profile, error) { return load(os.DirFS(dir), filepath.Base(dir), dir) }

func load(source fs.FS, name, origin string) (*Profile, error) {
	files, err := readFolder(source)
	if err != nil {
		return nil, failure.Usage("read the profile in %s: %w", origin, err).Try("name a folder that holds one profile and nothing else")
	}
	p := &Profile{Name: name, Origin: origin, files: files}
	content, err := files.Read(manifest)
	if err != nil {
		return nil, failure.Usage("%s is not a plain file", p.place(manifest)).Try("replace it with a copy")
	}
	if err := config.DecodeYAML(p.place(manifest), content, &p.Definition); err != nil {
		return nil, err
	}
	return p, p.validate(p.place(manifest))
}

// place names one of the profile's files in a message.
func (p *Profile) place(file string) string {
	if p.Origin == builtIn {
		return p.Name + "/" + file
	}
	return filepath.Join(p.Origin, file)
}

// CopyTo writes the profile into a new folder.
func (p *Profile) CopyTo(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return failure.Usage("%s is not empty", dir).Try("name a new folder")
	}
	for name, content := range p.files {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, 0o644)); err != nil {
			return failure.Usage("copy the profile: %w", err).Try("name a folder that you can write")
		}
	}
	return nil
}

// A folder is a profile's files, read once.
type folder map[string][]byte

// readFolder leaves out links, by which a repository's profile could put any file of the user's in a prompt.
func readFolder(source fs.FS) (folder, error) {
	files, size := folder{}, 0
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		files[name], err = fs.ReadFile(source, name)
		if size += len(files[name]); size > maxFolderBytes {
			return errors.New("it is too large")
		}
		return err
	})
	return files, err
}

func (f folder) Paths() []string { return slices.Sorted(maps.Keys(f)) }

func (f folder) Read(name string) ([]byte, error) {
	if content, ok := f[name]; ok {
		return content, nil
	}
	return nil, fs.ErrNotExist
}
