package checkout

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/disk"
)

type mountKind int

const (
	shown      mountKind = iota // a host path in its own place, read-only
	link                        // a symlink to source, as the host has it
	hidden                      // an empty folder in memory
	readOnly                    // source at target
	writable                    // source at target
	disposable                  // source at target; writes vanish with the command
)

// A mount is one part of the sandbox's file system.
type mount struct {
	kind           mountKind
	source, target string
}

// mountArgs turns mounts into bubblewrap's arguments. Parents come before
// children, and of two mounts at one target the later wins.
func mountArgs(mounts []mount, overlays bool) []string {
	byTarget := map[string]mount{}
	for _, m := range mounts {
		byTarget[m.target] = m
	}
	var args []string
	for _, target := range slices.Sorted(maps.Keys(byTarget)) {
		m := byTarget[target]
		if (m.kind == shown || m.kind == link) && occupied(byTarget, target) {
			delete(byTarget, target)
			continue
		}
		switch {
		case m.kind == link:
			args = append(args, "--symlink", m.source, target)
		case m.kind == hidden:
			args = append(args, "--tmpfs", target)
		case m.kind == writable:
			args = append(args, "--bind", m.source, target)
		case m.kind == disposable && overlays:
			args = append(args, "--overlay-src", m.source, "--tmp-overlay", target)
		default:
			args = append(args, "--ro-bind", m.source, target)
		}
	}
	return args
}

// occupied reports whether a mount above target decides what is there: a folder
// that is shown whole, or the checkout, in which the user's files must not appear.
func occupied(byTarget map[string]mount, target string) bool {
	for _, dir := range disk.Ancestors(target) {
		if m, ok := byTarget[dir]; ok {
			return m.kind != hidden
		}
	}
	return false
}

// mounts puts the checkout at the user's path, with their dependencies inside it.
func (c *Checkout) mounts() []mount {
	mounts := []mount{
		{kind: writable, source: c.slot.filler.top, target: c.pool.repo.Top},
		{kind: writable, source: c.Scratch, target: c.Scratch},
		{kind: readOnly, source: c.slot.gitDir(), target: c.slot.gitDir()},
	}
	for _, dir := range c.pool.untracked.folders {
		// A symlink on the way, put there by a patch or a test, would steer the mount.
		if point := c.slot.mirror(dir); disk.IsDir(dir) && disk.IsDir(point) && disk.RealPath(point) == point {
			mounts = append(mounts, dependencyMounts(dir)...)
		}
	}
	return mounts
}

func dependencyMounts(dir string) []mount {
	source := disk.RealPath(dir)
	mounts := []mount{{kind: disposable, source: source, target: dir}}
	for _, name := range moduleCaches {
		if info, err := os.Lstat(filepath.Join(source, name)); err == nil && info.IsDir() {
			mounts = append(mounts, mount{kind: hidden, target: filepath.Join(dir, name)})
		}
	}
	return mounts
}
