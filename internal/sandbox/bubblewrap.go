package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

// A bubblewrap is the program, with what it can do on this machine.
type bubblewrap struct {
	args     []string // the program and its fixed flags
	overlays bool
	tmpBytes int64 // the size of each folder in memory; 0 if it cannot be set
}

// startBubblewrap finds the most that this machine allows. Overlays need bubblewrap 0.11 and Linux 5.11,
// sizes need bubblewrap 0.7, and in some containers root gets no user namespace.
func (s *Sandbox) startBubblewrap(ctx context.Context) error {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return errNoBubblewrap
	}
	args := []string{program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"}
	variants := [][]string{args}
	if id := strconv.Itoa(standInID); os.Geteuid() == 0 {
		variants = [][]string{slices.Concat(args, []string{"--unshare-user", "--uid", id, "--gid", id}), args}
	}
	mounts := append([]Mount{
		{Kind: Hidden, Target: s.needs.Project},
		{Kind: Disposable, Source: s.needs.StateDir, Target: Folder + "/probe"},
	}, s.needs.Trial...)
	size := s.needs.Limits.TmpBytes
	for _, args := range variants {
		for _, s.bubblewrap = range []*bubblewrap{{args, true, size}, {args, false, size}, {args, false, 0}} {
			if err = s.try(ctx, mounts); err == nil {
				return s.addAccount()
			}
		}
	}
	return err
}

func (b *bubblewrap) run(ctx context.Context, command proc.Command, mounts []Mount, network bool) (proc.Result, error) {
	// Bubblewrap reports an exit code there only if the command really started.
	status, statusEnd, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer func() { _ = status.Close() }()
	command.ExtraFiles = append(slices.Clone(command.ExtraFiles), statusEnd)
	args := slices.Concat(b.args, []string{"--json-status-fd", strconv.Itoa(2 + len(command.ExtraFiles))}, b.mountArgs(mounts))
	if network {
		args = append(args, "--share-net")
	}
	command.Args, command.Dir = slices.Concat(args, []string{"--chdir", command.Dir, "--"}, command.Args), "/"
	result, err := proc.Run(ctx, command)
	_ = statusEnd.Close()
	if err != nil || result.ExitCode == 0 || result.Stopped() {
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

// mountArgs lays out the file system. The root and /dev live in memory too, so they are bounded like /tmp.
func (b *bubblewrap) mountArgs(mounts []Mount) []string {
	args := slices.Concat(b.tmpfs("/"), []string{"--proc", "/proc", "--dev", "/dev"}, b.tmpfs("/dev/shm"))
	for _, m := range settle(mounts) {
		switch {
		case m.Kind == link:
			args = append(args, "--symlink", m.Source, m.Target)
		case m.Kind == Hidden:
			args = append(args, b.tmpfs(m.Target)...)
		case m.Kind == Writable:
			args = append(args, "--bind", m.Source, m.Target)
		case m.Kind == Disposable && b.overlays:
			args = append(args, "--overlay-src", m.Source, "--tmp-overlay", m.Target)
		default:
			args = append(args, "--ro-bind", m.Source, m.Target)
		}
	}
	return append(args, "--remount-ro", "/dev")
}

func (b *bubblewrap) tmpfs(target string) []string {
	if b.tmpBytes == 0 {
		return []string{"--tmpfs", target}
	}
	return []string{"--size", strconv.FormatInt(b.tmpBytes, 10), "--tmpfs", target}
}
