// Package proc runs child processes so that none outlives pawl: each has a
// process group that is killed whole when the child ends, times out or floods
// its output, and when pawl itself dies, even by SIGKILL.
package proc

import (
	"bytes"
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// DefaultMaxOutput caps each output stream of a Command that sets no MaxOutput.
const DefaultMaxOutput = 256 << 20

// A Command is a program to run. Its arguments never pass through a shell.
type Command struct {
	Args       []string
	Dir        string        // default: pawl's own
	Env        []string      // nil means ScrubbedEnv(), never pawl's whole environment
	Stdin      io.Reader     // default: empty
	Timeout    time.Duration // 0 means none; Start ignores it
	MaxOutput  int64         // for each stream; 0 means DefaultMaxOutput; Start ignores it
	ExtraFiles []*os.File    // descriptors 3 and up in the child

	// Noise, unless nil, tells the lines of Stderr that are dropped as they come. Start ignores it.
	Noise func(line []byte) bool

	// Watch is called with the child's process id several times a second. Once it names a limit that
	// the command has passed, the command is killed. Start ignores it.
	Watch func(pid int) (exceeded string)

	// Adopt also ends descendants that leave the process group, as daemons do.
	// It works on Linux alone, and costs one more start of this program.
	Adopt bool
}

// A Result says how a command ended.
type Result struct {
	Stdout, Stderr []byte
	ExitCode       int    // 128+N after signal N; never 0 if the command was Stopped
	TimedOut       bool   // killed at Command.Timeout
	Flooded        bool   // killed at Command.MaxOutput
	Exceeded       string // the limit at which Command.Watch had it killed
	Duration       time.Duration
}

// Stopped reports whether the command was killed at a limit, and so gave no answer.
func (r Result) Stopped() bool { return r.TimedOut || r.Flooded || r.Exceeded != "" }

// Output returns Stdout followed by Stderr.
func (r Result) Output() string { return string(r.Stdout) + string(r.Stderr) }

// Run runs c to its end. It returns an error only if the program could not
// start (exec.ErrNotFound if there is none) or ctx ended.
func Run(ctx context.Context, c Command) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	began := time.Now()
	p, err := start(c)
	if err != nil {
		return Result{}, err
	}
	defer p.closePipes()
	p.feed(c.Stdin)

	limit := c.MaxOutput
	if limit <= 0 {
		limit = DefaultMaxOutput
	}
	var timedOut, flooded atomic.Bool
	onFlood := func() { flooded.Store(true); p.group.kill() }
	stdout, stderr := collect(p.stdout, limit, onFlood), collect(without(c.Noise, p.stderr), limit, onFlood)
	if c.Timeout > 0 {
		timer := time.AfterFunc(c.Timeout, func() { timedOut.Store(true); p.group.kill() })
		defer timer.Stop()
	}
	defer context.AfterFunc(ctx, p.group.kill)()

	exceeded := p.watch(c.Watch)
	<-p.exited
	late := timedOut.Load()
	// A process that escaped the group may hold the pipes open for ever.
	giveUp := time.AfterFunc(drainTime, p.closePipes)
	defer giveUp.Stop()
	result := Result{Stdout: <-stdout, Stderr: <-stderr, ExitCode: p.exitCode, TimedOut: late, Exceeded: exceeded}
	result.Flooded, result.Duration = flooded.Load(), time.Since(began)
	if result.ExitCode == 0 && result.Stopped() {
		result.ExitCode = 1
	}
	return result, ctx.Err()
}

const watchInterval = 100 * time.Millisecond

// watch returns when the child ends, or has been killed for passing a limit.
func (p *Process) watch(exceeded func(pid int) string) string {
	for exceeded != nil && !p.exitsWithin(watchInterval) {
		if limit := exceeded(p.pid); limit != "" {
			p.group.kill()
			return limit
		}
	}
	return ""
}

// drainTime bounds the wait for output once the child's group is dead.
const drainTime = 10 * time.Second

// collect reads up to limit bytes in the background, and calls onFlood if there are more.
func collect(r io.Reader, limit int64, onFlood func()) <-chan []byte {
	done := make(chan []byte, 1)
	go func() {
		var buf bytes.Buffer
		if n, _ := buf.ReadFrom(io.LimitReader(r, limit+1)); n > limit {
			buf.Truncate(int(limit))
			onFlood()
		}
		done <- buf.Bytes()
	}()
	return done
}
