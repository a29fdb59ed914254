package checkout

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/disk"
)

// Packages are dependencies that were installed for a change, somewhere other than the user's project.
type Packages struct {
	// Name is the folder's place in the project, such as node_modules, and Source is where it is.
	Name, Source string
	// Variable is the search path that must lead to it, if one must.
	Variable string
}

// Provide shows commands these packages, in place of the user's own folders of those names and of
// any that were provided before. No checkout may be out.
func (p *Pool) Provide(packages []Packages) {
	if p.provided == nil && packages == nil {
		return
	}
	if p.provided == nil {
		p.ownFolders = p.untracked.folders
	}
	p.provided, p.untracked.folders = map[string]Packages{}, slices.Clone(p.ownFolders)
	for _, one := range packages {
		dir := filepath.Join(p.repo.Dir, one.Name)
		if p.provided[dir] = one; !slices.Contains(p.untracked.folders, dir) {
			p.untracked.folders = append(p.untracked.folders, dir)
		}
	}
	for _, s := range p.slots {
		s.extras = p.extrasFor(s)
	}
}

// SeeDownloads has the sandbox look for the package managers' caches again, since a first download
// makes them. No checkout may be out.
func (p *Pool) SeeDownloads(ctx context.Context) error {
	return errors.Join(p.chooseSandbox(ctx), p.RequireConsent())
}

// source returns where the content of one of the user's paths is.
func (p *Pool) source(name string) string {
	for dir, packages := range p.provided {
		if rel, ok := disk.Relative(dir, name); ok {
			return filepath.Join(packages.Source, rel)
		}
	}
	return name
}

// withProvided puts the provided packages first on their search paths.
func (c *Checkout) withProvided(env []string) []string {
	for dir, packages := range c.pool.provided {
		if packages.Variable != "" {
			dirs := append([]string{c.seen(dir)}, filepath.SplitList(lastValue(env, packages.Variable))...)
			env = append(env, packages.Variable+"="+joinList(dirs))
		}
	}
	return env
}
