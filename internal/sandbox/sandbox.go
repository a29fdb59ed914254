// Package sandbox confines commands: with bubblewrap, or with Landlock where bubblewrap cannot start.
// It knows paths and limits, and nothing of git or checkouts.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/proc"
)

// Folder is where pawl's own things go in a sandbox that remaps paths.
const Folder = "/run/pawl"

const probeTimeout = time.Minute

// Needs is what every command of one project may reach. Its paths are absolute.
type Needs struct {
	Project  string // the user's working tree, which stays hidden
	StateDir string // where the sandbox may keep small files

	Toolchains []string // folders with a bin folder
	Shown      []string // files and folders to read
	Downloads  []string // caches that a command with the network may want to add to
	Neighbours []string // other projects, shown without their secrets and history
	Followed   []string // paths whose symlinks must lead where they do outside
	Trial      []Mount  // mounts like those that commands will bring, to try the sandbox with

	// Network and Extra are what the user has opened. A sealed command gets neither.
	Network bool
	Extra   []string

	Limits Limits
}

// Access is what one command may reach beyond the project's Needs.
type Access struct {
	Mounts []Mount
	// Sealed cuts the command off from all that the user has opened.
	Sealed bool
	// Home is a folder to stand in for the home where the real one cannot be covered.
	Home string
}

// A Sandbox runs commands confined. It is safe for concurrent use.
type Sandbox struct {
	needs Needs
	view  *hostView
	extra []Mount
	env   []string

	bubblewrap *bubblewrap // nil where Landlock stands in
	landlock   int         // the kernel's version of it
	whyWeaker  error       // why bubblewrap cannot start
}

var (
	errNoBubblewrap = errors.New("bubblewrap (bwrap) is not installed")
	errNotLinux     = errors.New("a sandbox needs Linux")
)

// New lays a sandbox out and tries it. The error says why this machine has none.
func New(ctx context.Context, needs Needs) (*Sandbox, error) {
	if runtime.GOOS != "linux" {
		return nil, errNotLinux
	}
	needs.Limits = needs.Limits.withDefaults()
	s := &Sandbox{needs: needs, view: newHostView(needs.Project)}
	if err := s.layOut(); err != nil {
		return nil, fmt.Errorf("the sandbox cannot be prepared: %w", err)
	}
	if s.whyWeaker = s.startBubblewrap(ctx); s.whyWeaker == nil {
		return s, nil
	}
	s.bubblewrap = nil
	if err := s.startLandlock(ctx); err != nil {
		return nil, fmt.Errorf("%w, and %w", s.whyWeaker, err)
	}
	return s, nil
}

// Remedy says how to get bubblewrap, given an error of New or of Weaker.
func Remedy(err error) string {
	switch {
	case errors.Is(err, errNotLinux):
		return "run pawl on Linux"
	case errors.Is(err, errNoBubblewrap):
		return "install the package bubblewrap"
	}
	return "allow unprivileged user namespaces"
}

// Weaker returns nil under bubblewrap. Under Landlock it says why, and what that leaves open.
func (s *Sandbox) Weaker() error {
	if s.bubblewrap != nil {
		return nil
	}
	return fmt.Errorf("%w; Landlock stands in, and guards the contents of your files, but does not stop %s", s.whyWeaker, landlockGaps(s.landlock))
}

// Remaps reports whether a mount can put its source at another path. If not, every mount shows its source where it is.
func (s *Sandbox) Remaps() bool { return s.bubblewrap != nil }

// Disposes reports whether a Disposable mount takes writes. If not, it is read-only.
func (s *Sandbox) Disposes() bool { return s.bubblewrap != nil && s.bubblewrap.overlays }

func (s *Sandbox) layOut() error {
	empty, err := s.storeFile(nil)
	if err != nil {
		return err
	}
	v := s.view
	v.addSystem()
	if s.env, err = s.addToolchains(); err != nil {
		return err
	}
	for _, name := range s.needs.Shown {
		v.add(shown, name)
	}
	for _, dir := range s.needs.Downloads {
		if s.needs.Network {
			v.add(Disposable, dir)
		} else {
			v.add(shown, dir)
		}
	}
	for _, dir := range s.needs.Neighbours {
		v.addNeighbour(dir, empty)
	}
	for _, dir := range s.needs.Followed {
		v.follow(dir)
	}
	v.narrowEtc(empty)

	opened := newHostView(s.needs.Project)
	for _, name := range s.needs.Extra {
		opened.add(shown, name)
	}
	s.extra = opened.mounts
	return nil
}

// Env drops the variables that point at what the sandbox hides, and adds its own.
func (s *Sandbox) Env(env []string) []string {
	env = slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.HasPrefix(name, "XDG_") || slices.Contains([]string{"TMPDIR", "TMP", "TEMP", "GOENV", "GOCACHE"}, name)
	})
	return append(env, s.env...)
}

// offlineEnv makes tools fail at once, and say why, instead of waiting for a network.
var offlineEnv = []string{"GOPROXY=off", "CARGO_NET_OFFLINE=true", "UV_OFFLINE=1"}

// Run runs a command whose Dir and program are paths inside the sandbox.
func (s *Sandbox) Run(ctx context.Context, command proc.Command, access Access) (proc.Result, error) {
	var extra []Mount
	if !access.Sealed {
		extra = s.extra
	}
	mounts := slices.Concat(extra, s.view.mounts, s.view.namedTools(command.Args), access.Mounts)
	network := s.needs.Network && !access.Sealed
	if !network {
		command.Env = slices.Concat(command.Env, offlineEnv)
	}
	if s.bubblewrap == nil {
		return s.runLandlocked(ctx, command, mounts, network, access.Home)
	}
	command.Watch = s.needs.Limits.watch("")
	return s.bubblewrap.run(ctx, command, mounts, network)
}

// try runs the simplest command.
func (s *Sandbox) try(ctx context.Context, mounts []Mount) error {
	command := proc.Command{Args: []string{"/bin/sh", "-c", "echo ok"}, Dir: "/", Timeout: probeTimeout}
	result, err := s.Run(ctx, command, Access{Mounts: mounts})
	if err == nil && string(result.Stdout) != "ok\n" {
		err = fmt.Errorf("the sandbox ran nothing (exit code %d)", result.ExitCode)
	}
	return err
}
