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
}

func (c cost) plus(more cost) cost {
	return cost{c.wall + more.wall, c.cpu + more.cpu, c.ownCPU + more.ownCPU, max(c.peakKB, more.peakKB)}
}

// measure runs a command. Its exit code is not an error, since a linter with findings exits 1.
func measure(ctx context.Context, dir string, env []string, args ...string) (c cost, stdout []byte, code int, err error) {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	var out bytes.Buffer
	command.Dir, command.Env, command.Stdout = dir, append(os.Environ(), env...), &out
	started := time.Now()
	if err := command.Start(); err != nil {
		return c, nil, 0, err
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
			return c, out.Bytes(), state.ExitCode(), err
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

// fix measures pawl fix in a repository.
func (b *bench) fix(ctx context.Context, dir string, env []string, flags ...string) (cost, *fix.Result, error) {
	env = append([]string{"PAWL_HOME=" + homeOf(dir), "XDG_CONFIG_HOME=" + homeOf(dir), "PAWL_MODEL=none"}, env...)
	c, out, code, err := measure(ctx, dir, env, append([]string{b.pawl, "fix", "--json"}, flags...)...)
	if err != nil || code != 0 {
		return c, nil, errors.Join(err, fmt.Errorf("pawl fix exited %d: %.500s", code, out))
	}
	result := &fix.Result{}
	return c, result, json.Unmarshal(out, result)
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
