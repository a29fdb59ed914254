package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pawl/pawl/internal/fix"
)

// A cost is what some commands took.
type cost struct {
	// cpu counts every descendant; ownCPU and peakKB are the first process's alone.
	wall, cpu, ownCPU time.Duration
	peakKB            int64
	// parts are the times that pawl logged, by part of the proof.
	parts map[string]time.Duration
}

func (c cost) plus(more cost) cost {
	return cost{wall: c.wall + more.wall, cpu: c.cpu + more.cpu, ownCPU: c.ownCPU + more.ownCPU, peakKB: max(c.peakKB, more.peakKB)}
}

type output struct{ stdout, stderr []byte }

// measure runs a command. Its exit code is not an error, since a linter with findings exits 1.
func measure(ctx context.Context, dir string, env []string, args ...string) (c cost, said output, code int, err error) {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	var out, log bytes.Buffer
	command.Stderr = &log
	command.Dir, command.Env, command.Stdout = dir, append(os.Environ(), env...), &out
	started := time.Now()
	if err := command.Start(); err != nil {
		return c, said, 0, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case <-time.After(20 * time.Millisecond):
			c.sample(command.Process.Pid)
		case err := <-ended:
			if _, exited := errors.AsType[*exec.ExitError](err); exited {
				err = ctx.Err()
			}
			state := command.ProcessState
			c.wall = time.Since(started)
			c.cpu = state.UserTime() + state.SystemTime() + reapOrphans()
			return c, output{out.Bytes(), log.Bytes()}, state.ExitCode(), err
		}
	}
}

var peakPattern = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// clockTick is the unit of the times in /proc.
const clockTick = 10 * time.Millisecond

// sample reads a live process's own use, which the kernel mixes with its children's once it has ended.
func (c *cost) sample(pid int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 12 {
		user, _ := strconv.Atoi(fields[11])
		system, _ := strconv.Atoi(fields[12])
		c.ownCPU = time.Duration(user+system) * clockTick
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if match := peakPattern.FindSubmatch(status); match != nil {
		c.peakKB, _ = strconv.ParseInt(string(match[1]), 10, 64)
	}
}

// homeOf returns the PAWL_HOME of a repository. Each has its own, so that every run starts cold.
func homeOf(dir string) string { return dir + ".home" }

// homeEnv also hides the user's own lint cache, which the floor does not get either.
func homeEnv(dir string) []string {
	home := homeOf(dir)
	return []string{"PAWL_HOME=" + home, "XDG_CONFIG_HOME=" + home, "GOLANGCI_LINT_CACHE=" + dir + ".lint", "PAWL_MODEL=none"}
}

// fix measures pawl fix in a repository.
func (b *bench) fix(ctx context.Context, dir string, env []string, flags ...string) (cost, *fix.Result, error) {
	c, said, code, err := measure(ctx, dir, append(homeEnv(dir), env...), append([]string{b.pawl, "fix", "--json", "--verbose"}, flags...)...)
	if err != nil || code != 0 {
		return c, nil, errors.Join(err, fmt.Errorf("pawl fix exited %d: %.500s", code, said.stdout))
	}
	result := &fix.Result{}
	c.parts = map[string]time.Duration{}
	for _, logged := range timedPart.FindAllSubmatch(said.stderr, -1) {
		took, _ := time.ParseDuration(string(logged[2]))
		c.parts[string(logged[1])] += took
	}
	return c, result, json.Unmarshal(said.stdout, result)
}

var timedPart = regexp.MustCompile(`(?m)\[DEBUG\] \[(\w+)\] .* in ([\d.hms]+)$`)

// printParts says where pawl's time went. Some parts run side by side, so they may add up to more than the whole.
func printParts(c cost) {
	fmt.Printf("  wall s in the checks %.1f, tests %.1f, compiles %.1f, comparison %.1f, git %.1f; CPU s in pawl itself %.1f\n",
		c.parts["check"].Seconds(), c.parts["test"].Seconds(), c.parts["compile"].Seconds(), c.parts["compare"].Seconds(),
		c.parts["git"].Seconds(), c.ownCPU.Seconds())
}

// A row is one way of clearing a backlog.
type row struct {
	name string
	cost
	suiteRuns, requests, bytesSent int
	outcome                        string
}

func pawlRow(name string, c cost, r *fix.Result) row {
	return row{name: name, cost: c, suiteRuns: r.Effort.TestRuns, requests: r.Usage.ModelCalls,
		outcome: fmt.Sprintf("%d of %d fixed; %d runs of the checks", r.Counts.Fixed, r.Counts.Found, r.Effort.CheckRuns)}
}

func printRows(title string, rows ...row) {
	fmt.Printf("\n%s\n", title)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "  \twall s\tCPU s\town CPU s\tpeak MB\tsuite runs\trequests\tkB sent\t")
	for _, r := range rows {
		_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", r.name, figure(r.wall.Seconds(), 2), figure(r.cpu.Seconds(), 2), figure(r.ownCPU.Seconds(), 2),
			figure(float64(r.peakKB)/1000, 0), figure(float64(r.suiteRuns), 0), figure(float64(r.requests), 0), figure(float64(r.bytesSent)/1000, 1), r.outcome)
	}
	_ = table.Flush()
}

func figure(value float64, decimals int) string {
	if value == 0 {
		return "-"
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}
