package checkout

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

const (
	sandboxFolder  = "/run/pawl" // what pawl itself brings in
	sandboxObjects = sandboxFolder + "/objects"
	sandboxUser    = "pawl"
	// standInID is root's user and group id inside: servers such as PostgreSQL refuse to be root.
	standInID    = 1000
	probeTimeout = time.Minute
)

var (
	errNoBubblewrap = errors.New("bubblewrap (bwrap) is not installed")
	errNotLinux     = errors.New("bubblewrap runs on Linux only")
)

func sandboxRemedy(err error) string {
	switch {
	case errors.Is(err, errNotLinux):
		return "run pawl on Linux"
	case errors.Is(err, errNoBubblewrap):
		return "install the package bubblewrap"
	}
	return "allow unprivileged user namespaces"
}

// A sandbox runs commands under bubblewrap.
type sandbox struct {
	bwrap    []string // the program and its fixed flags
	view     *hostView
	env      []string
	filesDir string
	overlays bool // whether disposable mounts are possible; if not they are read-only
}

// newSandbox lays the sandbox out, and tries it.
func newSandbox(ctx context.Context, p *Pool) (*sandbox, error) {
	if runtime.GOOS != "linux" {
		return nil, errNotLinux
	}
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errNoBubblewrap
	}
	s := &sandbox{
		bwrap:    []string{program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"},
		view:     &hostView{top: p.repo.Top, visited: map[string]bool{}},
		filesDir: makeDir(p.options.Dir, filepath.Join(checkoutsFolder, "sandbox")),
	}
	if err := s.layOut(p); err != nil {
		return nil, fmt.Errorf("the sandbox cannot be prepared: %w", err)
	}
	if p.options.Network {
		s.bwrap = append(s.bwrap, "--share-net")
	} else {
		s.env = append(s.env, "GOPROXY=off", "CARGO_NET_OFFLINE=true", "UV_OFFLINE=1", "UV_NO_SYNC=1")
	}
	if err := s.probe(ctx, p); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *sandbox) layOut(p *Pool) error {
	empty, err := s.storeFile(nil)
	if err != nil {
		return err
	}
	v := s.view
	v.addSystem()
	if s.env, err = s.addToolchains(p); err != nil {
		return err
	}
	for _, name := range slices.Concat(p.neighbours.files, p.options.Paths) {
		v.add(shown, name)
	}
	for _, dir := range p.neighbours.folders {
		v.addNeighbour(dir, empty)
	}
	for _, dir := range p.neighbours.editable {
		v.follow(dir)
	}
	v.narrowEtc(empty)
	s.addHistory(filepath.Join(p.repo.CommonDir, "objects"))
	return s.addAccount()
}

// addHistory shows git's objects, and those that a shared clone borrows.
func (s *sandbox) addHistory(objects string) {
	s.view.mounts = append(s.view.mounts, mount{kind: readOnly, source: objects, target: sandboxObjects})
	alternates, _ := os.ReadFile(filepath.Join(objects, "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		if dir := strings.TrimSpace(line); filepath.Base(dir) == "objects" {
			s.view.add(shown, dir)
		}
	}
}

// addAccount gives the user inside a name, which many programs insist on. The first entry for an id counts.
func (s *sandbox) addAccount() error {
	uid, gid := os.Geteuid(), os.Getegid()
	if uid == 0 {
		uid, gid = standInID, standInID
	}
	accounts, err := os.ReadFile("/etc/passwd")
	if err != nil || os.Geteuid() != 0 && bytes.Contains(accounts, fmt.Appendf(nil, ":x:%d:", uid)) {
		return nil
	}
	home := accountHome()
	if disk.IsDir(filepath.Join(os.Getenv("HOME"), ".m2", "repository")) {
		home = os.Getenv("HOME") // Java reads its home from here alone.
	}
	s.env = append(s.env, "USER="+sandboxUser, "LOGNAME="+sandboxUser)
	groups, _ := os.ReadFile("/etc/group")
	return errors.Join(
		s.addFile(disk.RealPath("/etc/passwd"), fmt.Appendf(nil, "%s:x:%d:%d::%s:/bin/sh\n%s", sandboxUser, uid, gid, home, accounts)),
		s.addFile(disk.RealPath("/etc/group"), fmt.Appendf(nil, "%s:x:%d:\n%s", sandboxUser, gid, groups)),
	)
}

// addFile shows content at target.
func (s *sandbox) addFile(target string, content []byte) error {
	source, err := s.storeFile(content)
	s.view.mounts = append(s.view.mounts, mount{kind: readOnly, source: source, target: target})
	return err
}

// storeFile names a file by its content, so that other pools can share it.
func (s *sandbox) storeFile(content []byte) (string, error) {
	name := filepath.Join(s.filesDir, fmt.Sprintf("%x", sha256.Sum256(content)))
	if stored, err := os.ReadFile(name); err == nil && bytes.Equal(stored, content) {
		return name, nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600) // Not truncated: another may be writing the same.
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return name, errors.Join(err, file.Close())
}

// probe finds the most that this machine allows. Overlays need bubblewrap 0.11
// and Linux 5.11, and in some containers root gets no user namespace.
func (s *sandbox) probe(ctx context.Context, p *Pool) (err error) {
	mounts := []mount{{kind: hidden, target: p.repo.Top}, {kind: disposable, source: s.filesDir, target: sandboxFolder + "/probe"}}
	for _, dir := range p.untracked.folders {
		mounts = append(mounts, dependencyMounts(dir)...)
	}
	variants := [][]string{s.bwrap}
	if id := strconv.Itoa(standInID); os.Geteuid() == 0 {
		variants = [][]string{slices.Concat(s.bwrap, []string{"--unshare-user", "--uid", id, "--gid", id}), s.bwrap}
	}
	for _, s.bwrap = range variants {
		for _, s.overlays = range []bool{true, false} {
			var result proc.Result
			result, err = s.run(ctx, proc.Command{Args: []string{"/bin/sh", "-c", "echo ok"}, Dir: "/", Timeout: probeTimeout}, mounts)
			if err == nil && string(result.Stdout) == "ok\n" {
				return nil
			} else if err == nil {
				err = fmt.Errorf("bubblewrap ran nothing (exit code %d)", result.ExitCode)
			}
		}
	}
	return err
}

// adjust drops the variables that point at what the sandbox hides, and adds its own.
func (s *sandbox) adjust(env []string) []string {
	env = slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.HasPrefix(name, "XDG_") || slices.Contains([]string{"TMPDIR", "TMP", "TEMP", "GOENV", "GOCACHE"}, name)
	})
	return append(env, s.env...)
}

// run runs a command whose Dir and program are paths inside the sandbox.
func (s *sandbox) run(ctx context.Context, command proc.Command, mounts []mount) (proc.Result, error) {
	// Bubblewrap reports an exit code there only if the command really started.
	status, statusEnd, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer func() { _ = status.Close() }()
	command.ExtraFiles = append(slices.Clone(command.ExtraFiles), statusEnd)
	command.Args = slices.Concat(
		s.bwrap,
		[]string{"--json-status-fd", strconv.Itoa(2 + len(command.ExtraFiles)), "--proc", "/proc", "--dev", "/dev"},
		mountArgs(slices.Concat(s.view.mounts, s.namedTools(command.Args), mounts), s.overlays),
		[]string{"--chdir", command.Dir, "--"},
		command.Args,
	)
	command.Dir = "/"
	result, err := proc.Run(ctx, command)
	_ = statusEnd.Close()
	if err != nil || result.ExitCode == 0 || result.TimedOut || result.Flooded {
		return result, err
	}
	_ = status.SetReadDeadline(time.Now().Add(probeTimeout))
	report, _ := io.ReadAll(status)
	if complaint := strings.TrimSpace(string(result.Stderr)); !bytes.Contains(report, []byte(`"exit-code"`)) {
		if problem, ok := strings.CutPrefix(complaint, "bwrap: execvp "); ok {
			return result, fmt.Errorf("cannot start %s", text.Line(problem))
		}
		return result, fmt.Errorf("bubblewrap cannot start: %s", text.Line(text.Clip(complaint, 300)))
	}
	return result, nil
}

// namedTools shows the programs that a command names by absolute path, also inside a shell command.
func (s *sandbox) namedTools(args []string) []mount {
	v := &hostView{top: s.view.top, visited: maps.Clone(s.view.visited)}
	for _, arg := range args {
		words := strings.FieldsFunc(arg, func(c rune) bool { return strings.ContainsRune(" \t\n'\";&|()<>=", c) })
		for _, word := range append(words, arg) {
			if filepath.IsAbs(word) && !disk.Within(v.top, word) {
				v.addTool(word)
			}
		}
	}
	return v.mounts
}
