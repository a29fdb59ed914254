// Package standards bundles the coding standards that a build is held to into one document.
package standards

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

// Files is a read-only view of the profile or project that holds standards.
type Files interface {
	Paths() []string
	Read(path string) ([]byte, error)
}

// A Selection is the part of the standards that one scope needs.
type Selection struct {
	// Layers are read after the universal layer. With none, every layer is.
	Layers []string `json:"layers,omitempty"`
	// Prefixes select rules by the start of their IDs. With none, every rule applies.
	Prefixes []string `json:"prefixes,omitempty"`
}

// A Bundle is standards as Markdown. The zero value is empty.
type Bundle struct {
	sections []string
	// Warnings name what is odd but usable, such as a rule defined twice.
	Warnings []string
	defined  map[string]string
}

func (b *Bundle) String() string { return strings.Join(b.sections, "\n") }

// A provider adds the standards in one folder to a bundle.
type provider func(*Bundle, folder, config.Standards, Selection) error

var providers = map[string]provider{
	"scoped-layer-fs": (*Bundle).addLayers,
	"yaml-rules":      (*Bundle).addRules,
}

// Add reads what the selection needs of each source.
func (b *Bundle) Add(files Files, sources []config.Standards, selection Selection) error {
	for _, source := range sources {
		add, ok := providers[source.Use]
		if !ok {
			return failure.Usage("%s: unknown standards provider %q", source.Source, source.Use).
				Try("%s", text.Suggest(source.Use, slices.Sorted(maps.Keys(providers))))
		}
		dir := openFolder(files, source.Path)
		if len(dir.names) == 0 {
			return failure.Usage("%s: the standards folder %q is missing or empty", source.Source, source.Path).Try("check its path")
		}
		if err := add(b, dir, source, selection); err != nil {
			return failure.Usage("%s: %w", source.Source, err)
		}
	}
	return nil
}

func (b *Bundle) addSection(name, content string) {
	b.sections = append(b.sections, fmt.Sprintf("## %s\n\n%s\n", name, strings.TrimSpace(content)))
}

type folder struct {
	files Files
	path  string
	// names are relative to the folder, and sorted.
	names []string
}

func openFolder(files Files, dir string) folder {
	f := folder{files: files, path: path.Clean(dir)}
	for _, file := range files.Paths() {
		if name, ok := strings.CutPrefix(file, f.path+"/"); ok || f.path == "." {
			f.names = append(f.names, name)
		}
	}
	return f
}

func (f folder) read(name string) (string, error) {
	content, err := f.files.Read(path.Join(f.path, name))
	if err != nil {
		return "", fmt.Errorf("read the standard %s: %w", path.Join(f.path, name), err)
	}
	return text.Decode(content), nil
}
