package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/fix"
)

// tools are the shell commands that a maintainer would run by hand.
type tools struct{ check, test, autofix string }

const uncapped = "golangci-lint run --max-issues-per-linter 0 --max-same-issues 0 --uniq-by-line=false --allow-parallel-runners"

var toolsByConfig = []struct {
	glob string
	tools
}{
	{".golangci.*", tools{uncapped, "go test ./...", uncapped + " --fix"}},
	{"go.mod", tools{"go vet -json ./...; go fix -json ./...", "go test ./...", "go fix ./..."}},
	{"eslint.config.*", tools{"npx --no-install eslint .", "npm test", "npx --no-install eslint --fix ."}},
	{"*.toml", tools{"ruff check .", "pytest -q", "ruff check --fix ."}},
}

func (t tools) orDetected(dir string) (tools, error) {
	for _, known := range toolsByConfig {
		if found, _ := filepath.Glob(filepath.Join(dir, known.glob)); len(found) > 0 {
			return tools{cmp.Or(t.check, known.check), cmp.Or(t.test, known.test), cmp.Or(t.autofix, known.autofix)}, nil
		}
	}
	if t.check == "" || t.test == "" || t.autofix == "" {
		return t, errors.New("cannot tell how this repository is linted and tested; give -check, -test and -autofix")
	}
	return t, nil
}

// clone copies a repository to a new path, where Go's cache has nothing of it. The dependency
// folders that git ignores come along.
func (b *bench) clone(ctx context.Context, repo string) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "clone-")
	if err != nil {
		return "", err
	}
	if out, err := exec.CommandContext(ctx, "cp", "-a", repo+"/.", dir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("copy %s: %w\n%s", repo, err, out)
	}
	return dir, nil
}

// shell measures commands one after another, and reports whether the last succeeded.
func shell(ctx context.Context, dir string, commands ...string) (total cost, ok bool, err error) {
	for _, command := range commands {
		c, _, code, err := measure(ctx, dir, []string{"GOLANGCI_LINT_CACHE=" + dir + ".lint"}, "sh", "-c", command)
		if err != nil {
			return total, false, err
		}
		total, ok = total.plus(cost{wall: c.wall, cpu: c.cpu}), code == 0
	}
	return total, ok, nil
}

func (b *bench) repository(ctx context.Context, repo string, own tools) error {
	if info, err := os.Stat(filepath.Join(repo, ".git")); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not the top of a plain git clone", repo)
	}
	_, _, err := b.besideFloor(ctx, "The backlog of "+filepath.Base(repo)+", with no model", repo, own)
	return err
}

// besideFloor sets pawl beside the floor, the linter's own fix, and a loop that proves each fix alone.
// It returns pawl's result, and its time over the floor's.
func (b *bench) besideFloor(ctx context.Context, title, repo string, own tools) (*fix.Result, float64, error) {
	t, err := own.orDetected(repo)
	if err != nil {
		return nil, 0, err
	}
	var dirs [3]string
	for i := range dirs {
		if dirs[i], err = b.clone(ctx, repo); err != nil {
			return nil, 0, err
		}
	}
	// The linter goes first, which also leaves the toolchain's caches equally warm for the others.
	autofix, err := autofixRow(ctx, dirs[0], t)
	if err != nil {
		return nil, 0, err
	}
	spent, result, err := b.fix(ctx, dirs[1], nil)
	if err != nil {
		return nil, 0, err
	}
	if result.Branch == nil {
		return nil, 0, errors.New("pawl fixed nothing here, so there is nothing to compare")
	}
	floor, alone, err := floorRows(ctx, dirs[2], dirs[1], result, t)
	if err != nil {
		return nil, 0, err
	}
	printRows(title, floor, pawlRow("pawl", spent, result), autofix, alone)
	ratio := spent.wall.Seconds() / floor.wall.Seconds()
	fmt.Printf("  pawl over the floor: %.2f times the wall time, %.2f times the CPU\n", ratio, spent.cpu.Seconds()/floor.cpu.Seconds())
	return result, ratio, nil
}

func autofixRow(ctx context.Context, dir string, t tools) (row, error) {
	spent, _, err := shell(ctx, dir, t.autofix)
	if err != nil {
		return row{}, err
	}
	_, passes, err := shell(ctx, dir, t.check, t.test)
	outcome := "proves nothing; the tests fail afterwards"
	if passes {
		outcome = "proves nothing; the tests pass afterwards"
	}
	return row{name: "the linter's own fix", cost: spent, outcome: outcome}, err
}

// sampled is how many single proofs are timed to estimate them all.
const sampled = 2

// floorRows runs the checks and tests before and after pawl's changes, and then after single ones.
func floorRows(ctx context.Context, dir, fixed string, result *fix.Result, t tools) (floor, alone row, err error) {
	before, _, err := shell(ctx, dir, t.check, t.test)
	if err != nil {
		return floor, alone, err
	}
	if err := exec.CommandContext(ctx, "git", "-C", dir, "fetch", "-q", fixed, *result.Branch).Run(); err != nil {
		return floor, alone, err
	}
	if err := git(ctx, dir, "checkout -qf "+result.Tip); err != nil {
		return floor, alone, err
	}
	after, _, err := shell(ctx, dir, t.check, t.test)
	if err != nil {
		return floor, alone, err
	}
	floor = row{name: "floor", cost: before.plus(after), suiteRuns: 2, outcome: "checks and tests, before and after"}

	listed, err := exec.CommandContext(ctx, "git", "-C", dir, "diff", "-z", "--name-only", "--diff-filter=M", result.Base, result.Tip).Output()
	if err != nil {
		return floor, alone, err
	}
	changed := strings.Split(strings.TrimSuffix(string(listed), "\x00"), "\x00")
	var each cost
	for i := range sampled {
		// One file's worth of change, with warm caches, stands for one fix.
		if err := exec.CommandContext(ctx, "git", "-C", dir, "checkout", "-q", result.Base, "--", changed[i*len(changed)/sampled]).Run(); err != nil {
			return floor, alone, err
		}
		one, _, err := shell(ctx, dir, t.check, t.test)
		if err != nil {
			return floor, alone, err
		}
		each = each.plus(one)
	}
	n := time.Duration(result.Counts.Fixed)
	alone = row{name: "each fix proved alone", cost: before.plus(cost{wall: each.wall * n / sampled, cpu: each.cpu * n / sampled}),
		suiteRuns: result.Counts.Fixed + 1, outcome: fmt.Sprintf("estimated from %d such proofs", sampled)}
	return floor, alone, nil
}
