package sandbox

import (
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/disk"
)

// A Kind says what a command finds at a mount's target.
type Kind int

// The kinds.
const (
	shown      Kind = iota // a host path in its own place, read-only
	link                   // a symlink to Source, as the host has it
	Hidden                 // an empty folder in memory
	ReadOnly               // Source
	Writable               // Source
	Disposable             // Source; writes vanish with the command
)

// A Mount is one part of the sandbox's file system.
type Mount struct {
	Kind           Kind
	Source, Target string
}

// settle returns the mounts that count, parents before children. Of two at one target the later wins.
func settle(mounts []Mount) []Mount {
	byTarget := map[string]Mount{}
	for _, m := range mounts {
		byTarget[m.Target] = m
	}
	var settled []Mount
	for _, target := range slices.Sorted(maps.Keys(byTarget)) {
		if m := byTarget[target]; (m.Kind == shown || m.Kind == link) && occupied(byTarget, target) {
			delete(byTarget, target)
		} else {
			settled = append(settled, m)
		}
	}
	return settled
}

// occupied reports whether a mount above target decides what is there: a folder
// that is shown whole, or the checkout, in which the user's files must not appear.
func occupied(byTarget map[string]Mount, target string) bool {
	for _, dir := range disk.Ancestors(target) {
		if m, ok := byTarget[dir]; ok {
			return m.Kind != Hidden
		}
	}
	return false
}
