package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/sandbox"
)

// An extra is something that a checkout holds beside the files of its tree. It
// is a folder unless copyOf, linkTo or content is set.
type extra struct {
	children map[string]*extra
	copyOf   string
	linkTo   string
	content  []byte
	// executable is for content.
	executable bool
}

func (x *extra) isFolder() bool { return x.copyOf == "" && x.linkTo == "" && x.content == nil }

// put places item at an absolute path, unless something else is in the way.
func (x *extra) put(name string, item extra) {
	parts := mirrorParts(name)
	for i, part := range parts {
		if !x.isFolder() {
			return
		}
		if x.children == nil {
			x.children = map[string]*extra{}
		}
		if x.children[part] == nil {
			x.children[part] = &extra{}
			if i == len(parts)-1 {
				x.children[part] = &item
			}
		}
		x = x.children[part]
	}
}

// mirrorParts gives the place of an absolute path in a slot. A slot repeats
// the whole path of the repository, so that "../lib" can have a place too.
func mirrorParts(name string) []string {
	volume := filepath.VolumeName(name)
	name = strings.ReplaceAll(volume, ":", "") + name[len(volume):]
	return strings.FieldsFunc(filepath.ToSlash(name), func(c rune) bool { return c == '/' })
}

// extrasFor lays out a slot's surroundings. Bubblewrap mounts folders from
// where they are; without it, symlinks and copies must do.
func (p *Pool) extrasFor(s *slot) *extra {
	root := &extra{}
	root.put(filepath.Join(p.repo.Top, ".git"), extra{content: fmt.Appendf(nil, "gitdir: %s\n", s.gitDir())})
	for _, dir := range p.untracked.folders {
		switch {
		case p.remapped() && p.mountPoint(dir) != dir:
			root.put(p.mountPoint(dir), extra{})
			root.linkPackages(dir, p.source(dir), p.mountPoint(dir))
		case p.remapped():
			root.put(dir, extra{})
		case filepath.Base(dir) == "node_modules":
			root.linkPackages(dir, p.source(dir), p.source(dir))
		default:
			root.put(dir, extra{linkTo: p.source(dir)})
		}
	}
	if !p.remapped() {
		p.relocatePackages(root, s)
	}
	for _, name := range p.untracked.files {
		if target, err := os.Readlink(name); err == nil {
			root.put(name, extra{linkTo: target})
		} else {
			root.put(name, extra{copyOf: name})
		}
	}
	p.pnp.addLaunchers(root)
	if !p.remapped() {
		p.linkNeighbours(root, s)
	}
	return root
}

// moduleCaches are the folders of node_modules that tools write to.
var moduleCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}

// linkPackages links node_modules package by package, to where commands find it. A link to the whole
// would take workspace packages, which are relative links themselves, back to
// the user's own files, and let tools write their caches there.
func (x *extra) linkPackages(dir, source, seenAt string) {
	x.put(dir, extra{})
	entries, _ := os.ReadDir(source)
	for _, e := range entries {
		name, from := filepath.Join(dir, e.Name()), filepath.Join(source, e.Name())
		target, err := os.Readlink(from)
		switch {
		case slices.Contains(moduleCaches, e.Name()):
		case err == nil:
			x.put(name, extra{linkTo: target})
		case e.IsDir() && (e.Name() == ".bin" || strings.HasPrefix(e.Name(), "@")):
			x.linkPackages(name, from, filepath.Join(seenAt, e.Name()))
		case e.IsDir():
			x.put(name, extra{linkTo: filepath.Join(seenAt, e.Name())})
		default:
			x.put(name, extra{copyOf: from})
		}
	}
}

func (p *Pool) linkNeighbours(root *extra, s *slot) {
	top := p.repo.Top
	for _, name := range p.neighbours.files {
		// A go.work that names the repository by its absolute path would build the original.
		if content, err := os.ReadFile(name); err == nil {
			root.put(name, extra{content: []byte(goWords.ReplaceAllStringFunc(string(content), func(word string) string {
				if dir := strings.Trim(word, "\"`"); filepath.IsAbs(dir) && disk.Within(top, disk.RealPath(dir)) {
					return fmt.Sprintf("%q", s.mirror(disk.RealPath(dir)))
				}
				return word
			}))})
		}
	}
	for _, dir := range slices.Sorted(slices.Values(p.neighbours.folders)) {
		root.linkAround(dir, top)
	}
}

// linkAround links dir, or, if it holds the repository, everything else in it.
func (x *extra) linkAround(dir, top string) {
	if !disk.Within(dir, top) {
		x.put(dir, extra{linkTo: dir})
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if name := filepath.Join(dir, e.Name()); name != top && e.Name() != ".git" && !sandbox.IsSecret(e.Name()) {
			x.linkAround(name, top)
		}
	}
}
