package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/pawl/pawl/bench/agents"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/modeltest"
)

func requireFixed(result *fix.Result, want int) error {
	if result.Counts.Fixed != want {
		return fmt.Errorf("%d findings were fixed, not %d: %+v", result.Counts.Fixed, want, result.Counts)
	}
	return nil
}

func (b *bench) goodEdits(ctx context.Context) error {
	n := 2000 / b.scale
	dir, err := b.commit(ctx, goModule(n, func(i int) (string, string) { return "interface{}", fmt.Sprintf("x + %d", i) }))
	if err != nil {
		return err
	}
	result, ratio, err := b.besideFloor(ctx, fmt.Sprintf("%d good edits of go fix", n), dir, tools{})
	if err != nil {
		return err
	}
	b.target("suite runs for good edits", float64(result.Effort.TestRuns), 5)
	b.target("times the floor", ratio, 4)
	return requireFixed(result, n)
}

// fixMade commits a backlog and measures pawl on it.
func (b *bench) fixMade(ctx context.Context, name string, files map[string]string, want int, env []string, flags ...string) (row, *fix.Result, error) {
	dir, err := b.commit(ctx, files)
	if err != nil {
		return row{}, nil, err
	}
	spent, result, err := b.fix(ctx, dir, env, flags...)
	if err != nil {
		return row{}, nil, err
	}
	return pawlRow(name, spent, result), result, requireFixed(result, want)
}

func (b *bench) badEdits(ctx context.Context) error {
	n := 2000 / b.scale
	bad := []int{n * 7 / 100, n * 29 / 100, n * 51 / 100, n * 66 / 100, n * 93 / 100}
	files := withHouseLinter(padded(n, func(i int) bool { return slices.Contains(bad, i) }), 1)
	measured, result, err := b.fixMade(ctx, "pawl", files, n-len(bad), nil)
	if err != nil {
		return err
	}
	printRows(fmt.Sprintf("%d edits, of which %d break a test that names no place", n, len(bad)), measured)
	b.target("suite runs beyond two", float64(result.Effort.TestRuns-2), 90)
	return nil
}

var firstFinding = regexp.MustCompile(`(?m)^(\S+\.go):\d+ \[pad\]`)

// unpad is a scripted model that mends the finding of its task, after any other calls.
func unpad(delay time.Duration, before ...string) modeltest.Script {
	return func(request modeltest.Request) modeltest.Reply {
		path := firstFinding.FindStringSubmatch(request.Task())[1]
		edit := []string{"edit_file", fmt.Sprintf(`{"path": %q, "old_text": " + 0 // pad", "new_text": ""}`, path)}
		reply := modeltest.Calls(slices.Concat(edit, before, []string{"complete", `{"summary": "unpadded"}`})...)
		reply.Delay = delay
		return reply
	}
}

func (b *bench) fixWithModel(ctx context.Context, name string, files map[string]string, want int, script modeltest.Script) (row, *fix.Result, error) {
	server := modeltest.Start(script)
	defer server.Close()
	measured, result, err := b.fixMade(ctx, name, files, want, []string{"OPENAI_BASE_URL=" + server.URL + "/v1", "OPENAI_API_KEY="}, "--model", "openai:"+modeltest.ModelName, "-j", "32")
	for _, request := range server.Requests() {
		measured.bytesSent += len(request.Body)
	}
	return measured, result, err
}

func (b *bench) slowModel(ctx context.Context) error {
	n := 320 / b.scale
	instant, _, err := b.fixWithModel(ctx, "instant replies", onePerFile(n), n, unpad(0))
	if err != nil {
		return err
	}
	slow, _, err := b.fixWithModel(ctx, "2 s a reply", onePerFile(n), n, unpad(2*time.Second))
	if err != nil {
		return err
	}
	printRows(fmt.Sprintf("%d tasks for a scripted model, -j 32", n), instant, slow)
	b.target("seconds added by slow replies", (slow.wall - instant.wall).Seconds(), 30)
	return nil
}

func (b *bench) agentCLIs(ctx context.Context) error {
	dir, err := os.MkdirTemp(b.dir, "agents-")
	if err != nil {
		return err
	}
	compared, err := agents.Compare(ctx, b.pawl, dir)
	reapOrphans()
	var rows []row
	for _, r := range compared {
		outcome := map[bool]string{true: "fixed", false: "not fixed"}[r.Fixed]
		rows = append(rows, row{name: r.Name, cost: cost{wall: r.Wall, peakKB: r.PeakKB}, requests: r.Requests, bytesSent: r.Bytes, outcome: cmp.Or(r.Skipped, outcome)})
	}
	printRows("One finding, by pawl and by each agent CLI, with the same scripted model", rows...)
	return err
}

func (b *bench) manyFindings(ctx context.Context) error {
	var rows []row
	for _, n := range []int{2000 / b.scale, 20000 / b.scale} {
		measured, _, err := b.fixMade(ctx, fmt.Sprintf("%d findings", n), withHouseLinter(padded(n, func(int) bool { return false }), 1), n, nil)
		if err != nil {
			return err
		}
		rows = append(rows, measured)
	}
	printRows("Ten times the findings", rows...)
	b.target("times pawl's own CPU", rows[1].ownCPU.Seconds()/max(rows[0].ownCPU, clockTick).Seconds(), 12)
	b.target("MB at the peak", float64(rows[1].peakKB)/1000, 300)
	return nil
}

func (b *bench) manyFiles(ctx context.Context) error {
	const tasks = 32
	n := 50000 / b.scale
	files := onePerFile(tasks)
	for i := range n {
		files[fmt.Sprintf("data/%d/%d.txt", i/500, i)] = fmt.Sprintf("record %d\n", i)
	}
	measured, result, err := b.fixWithModel(ctx, "pawl", files, tasks, unpad(0, "run_check", "{}"))
	if err != nil {
		return err
	}
	copied := 0
	err = filepath.WalkDir(homeOf(result.Project), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".txt" {
			copied++
		}
		return err
	})
	printRows(fmt.Sprintf("%d tasks that each run the checks, in a repository of %d files", tasks, n), measured)
	b.target("copies of the repository", float64(copied/n), 3)
	return err
}

func (b *bench) startUp(ctx context.Context) error {
	const runs = 20
	var total cost
	for range runs {
		c, _, _, err := measure(ctx, b.dir, nil, b.pawl, "--version")
		if err != nil {
			return err
		}
		total = total.plus(c)
	}
	fmt.Printf("\npawl --version, %d times\n", runs)
	b.target("ms of CPU to start", total.cpu.Seconds()*1000/runs, 50)
	return nil
}
