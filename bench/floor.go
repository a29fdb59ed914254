package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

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

// shell measures commands one after another.
func shell(ctx context.Context, dir string, commands ...string) (total cost, err error) {
	for _, command := range commands {
		c, _, _, err := measure(ctx, dir, []string{"GOLANGCI_LINT_CACHE=" + dir + ".lint"}, "sh", "-c", command)
		if err != nil {
			return total, err
		}
		total = total.plus(cost{wall: c.wall, cpu: c.cpu})
	}
	return total, nil
}

func (b *bench) repository(ctx context.Context, repo string, own tools) error {
	if info, err := os.Stat(filepath.Join(repo, ".git")); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not the top of a plain git clone", repo)
	}
	result, ratio, err := b.besideFloor(ctx, "The backlog of "+filepath.Base(repo)+", with no model", repo, own)
	if err != nil {
		return err
	}
	unread, toRead := 0, 0
	for _, shape := range result.Shapes {
		if shape.Read {
			toRead++
		}
	}
	for _, f := range result.Findings {
		if f.Read != nil && !*f.Read {
			unread++
		}
		for _, w := range f.Witnesses {
			fmt.Printf("  %s at %s:%d is %s, with a witness: %.300s\n", f.Rule, f.Path, f.Line, f.Outcome, w)
		}
	}
	fmt.Printf("  %d of %d fixes need no reading; %d shapes to read\n", unread, result.Counts.Fixed, toRead)
	b.target(filepath.Base(repo)+" over its floor", ratio, 3)
	return nil
}

// besideFloor sets pawl beside the floor and the linter's own fix.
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
	floor, err := floorRow(ctx, dirs[2], dirs[1], result, t)
	if err != nil {
		return nil, 0, err
	}
	printRows(title, floor, pawlRow("pawl", spent, result), autofix)
	printParts(spent)
	ratio := spent.wall.Seconds() / floor.wall.Seconds()
	fmt.Printf("  pawl over the floor: %.2f times the wall time, %.2f times the CPU, %.1f s more\n",
		ratio, spent.cpu.Seconds()/floor.cpu.Seconds(), (spent.wall - floor.wall).Seconds())
	return result, ratio, nil
}

func autofixRow(ctx context.Context, dir string, t tools) (row, error) {
	spent, err := shell(ctx, dir, t.autofix)
	if err != nil {
		return row{}, err
	}
	return row{name: "the linter's own fix", cost: spent, outcome: "proves nothing"}, nil
}

// floorRow runs the checks and tests before and after pawl's changes.
func floorRow(ctx context.Context, dir, fixed string, result *fix.Result, t tools) (row, error) {
	before, err := shell(ctx, dir, t.check, t.test)
	if err != nil {
		return row{}, err
	}
	if err := exec.CommandContext(ctx, "git", "-C", dir, "fetch", "-q", fixed, *result.Branch).Run(); err != nil {
		return row{}, err
	}
	if err := git(ctx, dir, "checkout -qf "+result.Tip); err != nil {
		return row{}, err
	}
	after, err := shell(ctx, dir, t.check, t.test)
	return row{name: "floor", cost: before.plus(after), suiteRuns: 2, outcome: "checks and tests, before and after"}, err
}
