// Package checkout lends copies of a git tree in which checks and tests can run.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/sandbox"
)

// defaultTimeout bounds a command that sets no timeout of its own.
const defaultTimeout = 30 * time.Minute

// A Checkout is a borrowed copy of one tree, in which commands run. Its files
// have the bytes that Files.Read gives, except that a Git LFS pointer is
// replaced by its file where that has been fetched.
type Checkout struct {
	Files   *git.Files
	Dir     string // the project, for pawl itself to read and write
	Root    string // the project as commands see it: the user's own path under bubblewrap, else Dir
	Scratch string // an empty folder that has one path for pawl and for commands

	pool     *Pool
	slot     *slot
	trusted  bool
	gitMu    sync.Mutex
	released sync.Once
}

// Release returns the checkout to its pool. It is safe to repeat.
func (c *Checkout) Release() {
	c.released.Do(func() {
		_ = errors.Join(disk.RemoveAll(c.slot.throwaway()), disk.RemoveAll(c.slot.home()))
		if c.pool.sandbox == nil {
			c.slot.indexed = "" // Commands could write git's folder.
		}
		c.pool.giveBack(c.slot)
	})
}

// Restore undoes what commands have done to the files.
func (c *Checkout) Restore(ctx context.Context) error {
	return c.slot.filler.fill(ctx, c.Files.Root(), c.slot.extras)
}

// Original returns the user's own project folder. Outside the sandbox, a
// command that reads from there is not reading the checkout.
func (c *Checkout) Original() string { return c.pool.repo.Dir }

// Offline reports whether commands are cut off from the network.
func (c *Checkout) Offline() bool { return c.pool.sandbox != nil && !c.pool.options.Network }

// CacheDir returns a folder that commands given to Run keep from one borrowing
// to the next. It is this checkout's alone, since caches record paths and times.
func (c *Checkout) CacheDir(name string) string { return makeDir(c.cacheRoot(false), name) }

// TestCacheDir is CacheDir for commands given to RunTests.
func (c *Checkout) TestCacheDir(name string) string { return makeDir(c.cacheRoot(true), name) }

func (c *Checkout) cacheRoot(tests bool) string {
	kind := "check-cache"
	if tests {
		kind = "test-cache"
	}
	if c.pool.sandbox != nil {
		kind += "-sandboxed"
	}
	return makeDir(c.slot.dir, kind)
}

// makeDir leaves any failure to the command that needs the folder.
func makeDir(parent, name string) string {
	dir := filepath.Join(parent, name)
	_ = os.MkdirAll(dir, 0o700)
	return dir
}

// ReadFile reads what a command wrote: name is relative to the project, or a
// path in Scratch. It follows no symlink out of those, and refuses anything but
// a regular file of at most proc.DefaultMaxOutput bytes.
func (c *Checkout) ReadFile(name string) ([]byte, error) {
	base := c.slot.filler.top
	rel, inScratch := disk.Relative(c.Scratch, name)
	if inScratch {
		base = c.Scratch
	} else {
		rel = c.pool.repo.FromTop(name)
	}
	root, err := os.OpenRoot(base)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(rel)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > proc.DefaultMaxOutput {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MB", filepath.Base(name), proc.DefaultMaxOutput>>20)
	}
	file, err := root.Open(rel)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return content, err
}

// LockTests waits until no other test suite of the project runs, in any
// process: two at once may fight over a port or a database.
func (c *Checkout) LockTests(ctx context.Context) (unlock func(), err error) {
	lock := flock.New(filepath.Join(c.pool.options.Dir, "tests.lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// Run runs a check or another tool. Dir is relative to the project, Env is
// added to the scrubbed environment, and the program is found as by LookPathIn.
// The error wraps exec.ErrNotFound if there is no such program.
func (c *Checkout) Run(ctx context.Context, command proc.Command) (proc.Result, error) {
	return c.run(ctx, command, checking)
}

// RunTests is Run for a command that runs the tree's own code. It cannot reach
// the checks' caches, and unless the pool trusts the tree, what it adds to
// other caches is thrown away.
func (c *Checkout) RunTests(ctx context.Context, command proc.Command) (proc.Result, error) {
	return c.run(ctx, command, testing)
}

// RunContained is RunTests for a command that calls the tree's code with invented inputs. Whatever the
// user has opened, it gets no network and no extra path, and all that it adds to caches is thrown away.
// It fails unless the pool is Contained.
func (c *Checkout) RunContained(ctx context.Context, command proc.Command) (proc.Result, error) {
	if ok, why := c.pool.Contained(); !ok {
		return proc.Result{}, fmt.Errorf("cannot contain a command: %s", why)
	}
	return c.run(ctx, command, probing)
}

// A purpose is what a command is run for, which decides what it may reach.
type purpose int

const (
	checking purpose = iota
	testing
	probing
)

func (c *Checkout) run(ctx context.Context, command proc.Command, why purpose) (proc.Result, error) {
	if len(command.Args) == 0 {
		return proc.Run(ctx, command)
	}
	if !disk.IsDir(filepath.Join(c.Dir, command.Dir)) {
		return proc.Result{}, fmt.Errorf("cannot run %s: the project has no folder %q", command.Args[0], command.Dir)
	}
	program, err := c.LookPathIn(command.Dir, command.Args[0])
	if err != nil {
		return proc.Result{}, err
	}
	c.gitMu.Lock()
	err = c.slot.prepareGit(ctx, c.pool.gitView, c.Files.Tree())
	c.gitMu.Unlock()
	if err != nil {
		return proc.Result{}, err
	}
	caches := c.caches(why)
	command.Args = append([]string{program}, command.Args[1:]...)
	command.Env = slices.Concat(c.environment(command.Dir), caches.env, command.Env)
	command.Dir = filepath.Join(c.Root, command.Dir)
	command.Env = append(command.Env, "PWD="+command.Dir)
	if command.Timeout == 0 {
		command.Timeout = defaultTimeout
	}
	if c.pool.sandbox != nil {
		return c.pool.sandbox.Run(ctx, command, sandbox.Access{Mounts: append(c.mounts(), caches.mounts...), Sealed: why == probing, Home: c.slot.home()})
	}
	command.Adopt = true
	return proc.Run(ctx, command)
}

// LookPath finds a tool for the project's top folder.
func (c *Checkout) LookPath(tool string) (string, error) { return c.LookPathIn("", tool) }

// LookPathIn finds a tool in node_modules/.bin or a virtualenv, in dir or above
// it, and then on PATH. It returns the path that commands see. Maven is the project's wrapper, if it can be.
func (c *Checkout) LookPathIn(dir, tool string) (string, error) {
	if tool == "mvn" {
		if wrapper, ready := c.mavenWrapper(dir); ready {
			return wrapper, nil
		}
	}
	if strings.ContainsAny(tool, `/`+string(filepath.Separator)) {
		name := tool
		if !filepath.IsAbs(name) {
			name = filepath.Join(c.Root, dir, name)
		}
		if disk.Exists(c.onHost(name)) {
			return name, nil
		}
	} else {
		for _, bin := range c.searchDirs(dir) {
			if found, ok := searchPath([]string{c.onHost(bin)}, tool); ok {
				return filepath.Join(bin, filepath.Base(found)), nil
			}
		}
	}
	return "", &exec.Error{Name: tool, Err: exec.ErrNotFound}
}

func searchPath(dirs []string, tool string) (string, bool) {
	for _, dir := range dirs {
		if found, err := exec.LookPath(filepath.Join(dir, tool)); err == nil && filepath.IsAbs(dir) {
			return found, true
		}
	}
	return "", false
}

// seen turns one of the user's paths into what commands must use instead.
func (c *Checkout) seen(name string) string {
	if !c.pool.remapped() && filepath.IsAbs(name) && disk.Within(c.pool.repo.Top, name) {
		return c.slot.mirror(name)
	}
	return name
}

// onHost says where pawl finds what commands see at name.
func (c *Checkout) onHost(name string) string {
	inFolder := func(dir string) bool { return disk.Within(dir, name) }
	notInCheckout := !inFolder(c.pool.repo.Top) || inFolder(c.slot.dir) || slices.ContainsFunc(c.pool.untracked.folders, inFolder)
	if !c.pool.remapped() || notInCheckout {
		return c.pool.source(name)
	}
	return c.slot.mirror(name)
}
