package checkout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/sandbox"
)

var errTurnedOff = errors.New("it was turned off with --sandbox off")

func (p *Pool) chooseSandbox(ctx context.Context) error {
	if p.options.Sandbox == "off" {
		p.lack = errTurnedOff
		return nil
	}
	if p.sandbox, p.lack = sandbox.New(ctx, p.needs()); p.sandbox != nil {
		p.lack = p.sandbox.Weaker()
	}
	if p.lack != nil && p.options.Sandbox == "require" && ctx.Err() == nil {
		return failure.Usage("a sandbox is required, but %w", p.lack).Try("%s, or run with --sandbox auto", p.SandboxRemedy())
	}
	return ctx.Err()
}

// Sandboxed reports whether commands run in a sandbox, and if not, why.
// With a sandbox, why is empty, unless it is a weaker one: then it says what that does not stop.
func (p *Pool) Sandboxed() (ok bool, why string) {
	if p.lack == nil {
		return true, ""
	}
	return p.sandbox != nil, p.lack.Error()
}

// Contained reports whether the sandbox is strong enough to call the project's code with invented inputs,
// and if not, why. A command given to RunContained can then change nothing outside its checkout and
// scratch folder, reach no network, and signal no process but its own.
func (p *Pool) Contained() (ok bool, why string) {
	_, why = p.Sandboxed()
	return p.lack == nil, why
}

// SandboxRemedy says how to get a full sandbox, if there is none.
func (p *Pool) SandboxRemedy() string {
	if errors.Is(p.lack, errTurnedOff) {
		return "use --sandbox auto"
	}
	return sandbox.Remedy(p.lack)
}

// RequireConsent fails if commands would run unconfined without the user having chosen that.
// Call it before running code that a model may have written.
func (p *Pool) RequireConsent() error {
	if p.sandbox != nil || errors.Is(p.lack, errTurnedOff) {
		return nil
	}
	return failure.Usage("a model's code would run with no sandbox: %w", p.lack).
		Try("%s; or let it run with your rights by --sandbox off, or by sandbox: {mode: off} in your own config", p.SandboxRemedy())
}

// remapped reports whether commands see the checkout at the user's own path.
func (p *Pool) remapped() bool { return p.sandbox != nil && p.sandbox.Remaps() }

func (p *Pool) needs() sandbox.Needs {
	needs := sandbox.Needs{
		Project:    p.repo.Top,
		StateDir:   makeDir(p.options.Dir, filepath.Join(checkoutsFolder, "sandbox")),
		Toolchains: append(pythonEnvs(p.untracked), p.golang.GOROOT),
		Shown:      slices.Concat(p.neighbours.files, p.borrowedObjects(), []string{p.golang.GOROOT}),
		Downloads:  []string{p.golang.GOMODCACHE},
		Neighbours: p.neighbours.folders,
		Followed:   p.neighbours.editable,
		Network:    p.options.Network,
		Extra:      p.options.Paths,
		Limits:     p.options.Limits,
	}
	for _, dir := range p.untracked.folders {
		needs.Shown = append(needs.Shown, disk.RealPath(dir)) // for one that is a symlink to elsewhere
		needs.Trial = append(needs.Trial, dependencyMounts(dir, dir)...)
	}
	return needs
}

// borrowedObjects lists the folders from which a shared clone takes git's objects.
func (p *Pool) borrowedObjects() (dirs []string) {
	alternates, _ := os.ReadFile(filepath.Join(p.repo.CommonDir, "objects", "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		if dir := strings.TrimSpace(line); filepath.Base(dir) == "objects" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// bringIn shows a file or folder of pawl's own, under a name where the sandbox can give it one.
func (p *Pool) bringIn(kind sandbox.Kind, source, name string) sandbox.Mount {
	if p.remapped() {
		return sandbox.Mount{Kind: kind, Source: source, Target: filepath.Join(sandbox.Folder, name)}
	}
	return sandbox.Mount{Kind: kind, Source: source, Target: source}
}

func (p *Pool) objectMounts() (mounts []sandbox.Mount) {
	for i, dir := range p.repo.ObjectDirs() {
		mounts = append(mounts, p.bringIn(sandbox.ReadOnly, dir, "objects-"+strconv.Itoa(i)))
	}
	return mounts
}

// mounts puts the checkout where commands expect it, with the user's dependencies inside it.
func (c *Checkout) mounts() []sandbox.Mount {
	mounts := append(c.pool.objectMounts(),
		sandbox.Mount{Kind: sandbox.Writable, Source: c.slot.filler.top, Target: c.seen(c.pool.repo.Top)},
		sandbox.Mount{Kind: sandbox.Writable, Source: c.Scratch, Target: c.Scratch},
		sandbox.Mount{Kind: sandbox.ReadOnly, Source: c.slot.gitDir(), Target: c.slot.gitDir()},
	)
	if !c.pool.remapped() {
		// The checkout and its surroundings hold links to the dependencies.
		for _, dir := range append([]string{c.slot.filler.root}, c.pool.untracked.folders...) {
			mounts = append(mounts, sandbox.Mount{Kind: sandbox.ReadOnly, Source: c.pool.source(dir), Target: c.pool.source(dir)})
		}
		return mounts
	}
	for _, dir := range c.pool.untracked.folders {
		source, target := c.pool.source(dir), c.pool.mountPoint(dir)
		// A symlink on the way, put there by a patch or a test, would steer the mount.
		if point := c.slot.mirror(target); disk.IsDir(source) && disk.IsDir(point) && disk.RealPath(point) == point {
			mounts = append(mounts, dependencyMounts(source, target)...)
		}
	}
	return mounts
}

// mountPoint is where a folder of dependencies goes. Tools make folders of their own in node_modules,
// so one that can only be read goes a level down, as with pnpm, and links lead to its packages.
func (p *Pool) mountPoint(dir string) string {
	if filepath.Base(dir) == "node_modules" && !p.sandbox.Disposes() {
		return filepath.Join(dir, ".pawl", "node_modules")
	}
	return dir
}

func dependencyMounts(dir, target string) []sandbox.Mount {
	source := disk.RealPath(dir)
	mounts := []sandbox.Mount{{Kind: sandbox.Disposable, Source: source, Target: target}}
	for _, name := range moduleCaches {
		if info, err := os.Lstat(filepath.Join(source, name)); err == nil && info.IsDir() {
			mounts = append(mounts, sandbox.Mount{Kind: sandbox.Hidden, Target: filepath.Join(target, name)})
		}
	}
	return mounts
}
