//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// A group is a child's process group. Its leader holds the read end of the
// lifeline, a pipe that only pawl can write. However pawl dies, the kernel
// closes the pipe, and the leader kills the rest.
type group struct {
	lifeline *os.File
	guard    *exec.Cmd // the leader; nil if an adopter leads

	mu sync.Mutex
	id int // 0 once released, when the number may be another's
}

const guardScript = `trap '' HUP INT TERM; read -r _; kill -s KILL 0`

// adopterGrace is how long an adopter gets to end its descendants.
const adopterGrace = 5 * time.Second

func startGroup(cmd *exec.Cmd, adopt bool) (*group, error) {
	leaderEnd, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(leaderEnd)
	g := &group{lifeline: lifeline}
	if !adopt || !underAdopter(cmd, leaderEnd) {
		err = g.startGuard(leaderEnd)
	}
	if err == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
		err = cmd.Start()
	}
	if err != nil {
		g.release()
		return nil, err
	}
	if g.guard == nil {
		g.id = cmd.Process.Pid
	}
	return g, nil
}

func (g *group) startGuard(lifeline *os.File) error {
	guard := &exec.Cmd{
		Path: "/bin/sh", Args: []string{"sh", "-c", guardScript}, Dir: "/", Env: []string{},
		Stdin: lifeline, SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := guard.Start(); err != nil {
		return fmt.Errorf("its guard: %w", err)
	}
	g.guard, g.id = guard, guard.Process.Pid
	return nil
}

func (g *group) signal(s syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.id != 0 {
		_ = syscall.Kill(-g.id, s)
	}
}

func (g *group) terminate() { g.signal(syscall.SIGTERM) }

func (g *group) kill() {
	if g.guard != nil {
		g.signal(syscall.SIGKILL)
		return
	}
	closeAll(g.lifeline)
	time.AfterFunc(adopterGrace, func() { g.signal(syscall.SIGKILL) })
}

// release kills what the child left behind.
func (g *group) release() {
	g.signal(syscall.SIGKILL)
	g.mu.Lock()
	g.id = 0
	g.mu.Unlock()
	closeAll(g.lifeline)
	if g.guard != nil {
		_ = g.guard.Wait()
	}
}

func exitCode(state *os.ProcessState) int {
	if state == nil {
		return 1
	}
	status, _ := state.Sys().(syscall.WaitStatus)
	return statusCode(status)
}

func statusCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
