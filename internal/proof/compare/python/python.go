// Package python compares the old and the new version of changed Python functions.
//
// The work is done by the package pawl_probe, under the project's own interpreter. The tests run once, on the
// old tree, to show how the functions are called. The inputs that are derived from that are then given to both trees.
package python

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

//go:embed boot.py pawl_probe/*.py
var runtime embed.FS

// Language probes Python files.
type Language struct{}

// Reads implements compare.Language.
func (Language) Reads(name string) bool { return path.Ext(name) == ".py" }

// A request is what plan.py is asked.
type request struct {
	Files []changedFile `json:"files"`
	// Paths are all the Python files of the new tree, and Tests those that belong to the tests.
	Paths []string `json:"paths"`
	Tests []string `json:"tests"`
}

type changedFile struct {
	Path    string    `json:"path"`
	Sources [2][]byte `json:"sources"`
	// Wanted holds a side, a first and a last line.
	Wanted [][3]int `json:"wanted"`
}

// An answer is what plan.py says.
type answer struct {
	Functions []compare.Function
	Regions   []compare.Region
	Bearings  []compare.Region
	Files     []probedFile
	// Tests are the test files that can reach the functions. None means all.
	Tests []string
	// Large are those of them with so many tests that only some should run.
	Large []string
	// Skipped says, by path, why a file could not be read.
	Skipped map[string]string
}

type probedFile struct {
	Path string
	// Capturing is the old version as the tests run it, and Sources are both as the inputs do.
	Capturing string
	Sources   [2]string
}

// Plan implements compare.Language.
func (l Language) Plan(ctx context.Context, job *compare.Job) (*compare.Plan, error) {
	asked := l.request(job)
	if len(asked.Files) == 0 {
		return &compare.Plan{}, nil
	}
	borrowed, err := job.Pool.Borrow(ctx, job.Trees[textdiff.New].Tree())
	if err != nil {
		return nil, err
	}
	defer borrowed.Release()
	p := &probe{dir: path.Dir(asked.Files[0].Path), hasTests: !job.Tests.Empty(), kept: map[string][]byte{}}
	if p.kept["job.json"], err = json.Marshal(asked); err != nil {
		return nil, err
	}
	if err := p.install(borrowed); err != nil {
		return nil, err
	}
	if err := p.drive(ctx, borrowed, "plan"); err != nil {
		return nil, err
	}
	if err := errors.Join(p.keep(borrowed, "plan.json"), json.Unmarshal(p.kept["plan.json"], &p.answer)); err != nil {
		return nil, err
	}
	if names := slices.Sorted(maps.Keys(p.Skipped)); len(names) == len(asked.Files) {
		return nil, errors.New(p.Skipped[names[0]])
	}
	return &compare.Plan{Functions: p.Functions, Regions: p.Regions, Bearings: p.Bearings, Run: p.run}, nil
}

func (l Language) request(job *compare.Job) request {
	asked := request{Paths: []string{}, Tests: []string{}}
	for _, change := range job.Changes {
		// A file that comes, goes or moves changes what others can import.
		if change.Before == nil || change.After == nil || change.OldPath != change.Path || !filepath.IsLocal(change.Path) {
			continue
		}
		file := changedFile{Path: change.Path, Sources: [2][]byte{change.Before, change.After}}
		for _, lines := range job.Wanted {
			if lines.Path == change.Path {
				file.Wanted = append(file.Wanted, [3]int{int(lines.Side), lines.First, lines.Last})
			}
		}
		if len(file.Wanted) > 0 {
			asked.Files = append(asked.Files, file)
		}
	}
	for _, name := range job.Trees[textdiff.New].Paths() {
		if l.Reads(name) {
			asked.Paths = append(asked.Paths, name)
			if source.IsTest(name) {
				asked.Tests = append(asked.Tests, name)
			}
		}
	}
	return asked
}

// A probe carries what one pass has learnt to the next.
type probe struct {
	answer
	dir      string // where the interpreter is looked for
	hasTests bool
	// kept holds the files beside the runtime: the project's path, the plan, the tests' calls and the inputs.
	kept map[string][]byte
}

func home(c *checkout.Checkout) string { return filepath.Join(c.Scratch, "python") }

func (p *probe) install(c *checkout.Checkout) error {
	err := os.CopyFS(home(c), runtime)
	p.kept["root"] = []byte(c.Root)
	for name, content := range p.kept {
		err = errors.Join(err, os.WriteFile(filepath.Join(home(c), name), content, 0o600))
	}
	return err
}

func (p *probe) keep(c *checkout.Checkout, patterns ...string) error {
	entries, err := os.ReadDir(home(c))
	for _, entry := range entries {
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, entry.Name()); return ok }
		if !slices.ContainsFunc(patterns, matches) {
			continue
		}
		// A function whose inputs are lost is not compared.
		if content, err := c.ReadFile(filepath.Join(home(c), entry.Name())); err == nil {
			p.kept[entry.Name()] = content
		}
	}
	return err
}

func (p *probe) drive(ctx context.Context, c *checkout.Checkout, command string, env ...string) error {
	python, err := c.LookPathIn(p.dir, "python3")
	if err != nil {
		return errors.New("python3 is not installed")
	}
	args := []string{python, filepath.Join(home(c), "boot.py"), command}
	result, err := c.RunContained(ctx, proc.Command{Args: args, Env: append(env, sameHashes)})
	if err == nil && result.ExitCode != 0 {
		return fmt.Errorf("the probe for Python failed: %s", text.Clip(lastLine(result.Output()), 300))
	}
	return err
}
