// Package deps tells which dependencies a change asks for, and has the project's package manager
// resolve them. It runs none of their code, and nothing of the change but its manifests steers it.
package deps

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// A manager is what pawl knows about one package manager.
type manager struct {
	name      string
	manifests []string // globs of file names
	// locks are the files that it writes. It runs in the nearest folder that has the first.
	locks []string
	// applies, if set, tells it from another manager of the same manifests by the files around them.
	applies func(has func(name string) bool) bool
	// read returns what a manifest asks for, as versions by name.
	read func(name, content string) (map[string]string, error)
	// vet, if set, refuses what would run code or fetch more than a person was shown.
	vet func(*Request, Manifest) error
	// resolve runs it.
	resolve func(*workshop) error
}

var managers = []*manager{goModules, npm, uv, pip, cargo, maven}

func (m *manager) reads(name string) bool {
	inRequirements := path.Base(path.Dir(name)) == "requirements" && m == pip && path.Ext(name) == ".txt"
	return inRequirements || slices.ContainsFunc(m.manifests, func(glob string) bool {
		matched, _ := path.Match(glob, path.Base(name))
		return matched
	})
}

// IsManifest reports whether a file names dependencies.
func IsManifest(name string) bool {
	return slices.ContainsFunc(managers, func(m *manager) bool { return m.reads(name) })
}

// IsLock reports whether a package manager writes a file.
func IsLock(name string) bool {
	return slices.ContainsFunc(managers, func(m *manager) bool { return slices.Contains(m.locks, path.Base(name)) })
}

// A Dependency is one that a change adds, moves to another version or removes.
type Dependency struct {
	Manager  string `json:"manager"`
	Manifest string `json:"manifest"`
	Name     string `json:"name"`
	// Version is empty for one that is removed, and Was for one that is added.
	Version string `json:"version,omitempty"`
	Was     string `json:"was,omitempty"`
}

func (d Dependency) String() string {
	switch {
	case d.Was == "":
		return fmt.Sprintf("add %s %s (%s)", d.Name, d.Version, d.Manager)
	case d.Version == "":
		return fmt.Sprintf("remove %s (%s)", d.Name, d.Manager)
	}
	return fmt.Sprintf("change %s from %s to %s (%s)", d.Name, d.Was, d.Version, d.Manager)
}

// A Manifest is one whose dependencies changed.
type Manifest struct {
	git.Change
	Dependencies []Dependency
	manager      *manager
}

// A Request is all that a change asks of package managers.
type Request struct {
	Manifests []Manifest
	base      *git.Files
	changes   []git.Change
}

// Read compares the manifests of a change with the base's. It fails for one that cannot be read, or
// that pawl would not resolve whoever agreed.
func Read(base *git.Files, changes []git.Change) (*Request, error) {
	r := &Request{base: base, changes: changes}
	for _, change := range changes {
		m := r.managerOf(change.Path)
		if m == nil || change.NewMode == 0 {
			continue
		}
		was, _ := m.read(change.Path, text.Decode(change.Before)) // A new manifest asked for nothing.
		now, err := m.read(change.Path, text.Decode(change.After))
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", change.Path, err)
		}
		manifest := Manifest{Change: change, manager: m}
		names := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(now)))
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if was[name] != now[name] {
				manifest.Dependencies = append(manifest.Dependencies, Dependency{m.name, change.Path, name, now[name], was[name]})
			}
		}
		if manifest.Dependencies == nil {
			continue
		}
		if m.vet != nil {
			if err := m.vet(r, manifest); err != nil {
				return nil, fmt.Errorf("%s: %w", change.Path, err)
			}
		}
		r.Manifests = append(r.Manifests, manifest)
	}
	return r, nil
}

func (r *Request) managerOf(name string) *manager {
	has := func(file string) bool { return r.folderWith(name, file) != "" }
	for _, m := range managers {
		if m.reads(name) && (m.applies == nil || m.applies(has)) && !strings.Contains("/"+name, "/testdata/") {
			return m
		}
	}
	return nil
}

// folderWith returns the nearest folder at or above a manifest in which the base has a file, or "".
func (r *Request) folderWith(manifest, file string) string {
	for dir := path.Dir(manifest); ; dir = path.Dir(dir) {
		if r.base.Mode(path.Join(dir, file)) != 0 {
			return dir
		} else if dir == "." {
			return ""
		}
	}
}

// Dependencies lists those of all manifests.
func (r *Request) Dependencies() (all []Dependency) {
	for _, m := range r.Manifests {
		all = append(all, m.Dependencies...)
	}
	return all
}

// String is what a person agrees to: the dependencies, and every changed line of their manifests.
func (r *Request) String() string {
	var out strings.Builder
	for _, d := range r.Dependencies() {
		fmt.Fprintf(&out, "  %s\n", d)
	}
	for _, m := range r.Manifests {
		out.WriteString(textdiff.Unified(m.Path, m.Before, m.After))
	}
	return strings.TrimRight(out.String(), "\n")
}

// Key is the same for requests that a person would be shown alike.
func (r *Request) Key() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(r.String()))) }
