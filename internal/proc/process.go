package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// A Process is a long-lived child. Its owner must call Stop or Kill.
type Process struct {
	Stdin  io.WriteCloser // unused if Command.Stdin was set
	Stdout io.ReadCloser  // read it, or the child may block

	pid                   int
	group                 *group
	stdin, stdout, stderr *os.File
	stderrTail            tail
	stderrDone            chan struct{}
	exited                chan struct{}
	exitCode              int
}

// Start starts c and leaves it running until it exits, is stopped, or ctx ends.
func Start(ctx context.Context, c Command) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p, err := start(c)
	if err != nil {
		return nil, err
	}
	if c.Stdin != nil {
		p.feed(c.Stdin)
	}
	p.stderrDone = make(chan struct{})
	go func() {
		defer close(p.stderrDone)
		_, _ = io.Copy(&p.stderrTail, p.stderr)
	}()
	forget := context.AfterFunc(ctx, p.group.kill)
	go func() {
		<-p.exited
		forget()
	}()
	return p, nil
}

// start gives the child pipes of our own: exec.Cmd would wait for every
// descendant to close them before we could kill those descendants.
func start(c Command) (*Process, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("empty command")
	}
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	errR, errW, errErr := os.Pipe()
	defer closeAll(inR, outW, errW)
	p := &Process{Stdin: inW, Stdout: outR, stdin: inW, stdout: outR, stderr: errR, exited: make(chan struct{})}

	cmd := exec.Command(c.Args[0], c.Args[1:]...) //nolint:noctx // The group, not the process alone, is killed when the context ends.
	cmd.Dir, cmd.Env, cmd.ExtraFiles = c.Dir, c.Env, c.ExtraFiles
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inR, outW, errW
	if cmd.Env == nil {
		cmd.Env = ScrubbedEnv()
	}
	err := errors.Join(inErr, outErr, errErr, cmd.Err)
	if err == nil {
		p.group, err = startGroup(cmd, c.Adopt)
	}
	if err != nil {
		p.closePipes()
		return nil, fmt.Errorf("cannot start %s: %w", c.Args[0], err)
	}
	p.pid = cmd.Process.Pid
	go func() {
		_ = cmd.Wait()
		p.exitCode = exitCode(cmd.ProcessState)
		p.group.release()
		close(p.exited)
	}()
	return p, nil
}

// feed copies r, which may be nil, to the child's input and then closes that.
func (p *Process) feed(r io.Reader) {
	go func() {
		if r != nil {
			_, _ = io.Copy(p.stdin, r)
		}
		closeAll(p.stdin)
	}()
}

// Pid returns the process id: with Command.Adopt, that of the child's supervisor.
func (p *Process) Pid() int { return p.pid }

// Done is closed once the child has exited and its group is killed.
func (p *Process) Done() <-chan struct{} { return p.exited }

// Wait waits for the child's end and returns its exit code. Stdout stays readable.
func (p *Process) Wait() int {
	<-p.exited
	select {
	case <-p.stderrDone:
	case <-time.After(drainTime):
	}
	return p.exitCode
}

// Stderr returns the end of what the child has written there so far.
func (p *Process) Stderr() string { return p.stderrTail.String() }

// Stop ends the child in stages, waiting up to grace after each: it closes the
// child's input, asks the group to terminate, then kills it.
func (p *Process) Stop(grace time.Duration) {
	closeAll(p.stdin)
	if !p.exitsWithin(grace) {
		p.group.terminate()
		p.exitsWithin(grace)
	}
	p.Kill()
}

// Kill ends the child's group at once and closes its pipes. It is safe to repeat.
func (p *Process) Kill() {
	p.group.kill()
	p.Wait()
	p.closePipes()
}

func (p *Process) exitsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

func (p *Process) closePipes() { closeAll(p.stdin, p.stdout, p.stderr) }

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// A tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

const tailSize = 64 << 10

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, b...)
	t.data = t.data[max(0, len(t.data)-tailSize):]
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}
