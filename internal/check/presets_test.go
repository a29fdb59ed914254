package check_test

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/testkit"
)

// heavyTools is set by the build tag full.
var heavyTools bool

// A fixture is testdata/presets/NAME.txtar, or NAME+CASE.txtar: these fields as YAML, then a project. Files below fixed/
// are what the edits must make of it, and those below broken/ replace some with code that does not load.
type fixture struct {
	Need  []string `json:"need"`
	Heavy bool     `json:"heavy"`
	// Fetch has a build tool fetch the linter, as a user would have done.
	Fetch []string `json:"fetch"`
	// NoEdits is for a tool that offers none; fixed/ then stands for a model's patch.
	NoEdits    bool     `json:"no_edits"`
	Finds      []string `json:"finds"`
	Left       []string `json:"left"`
	Suppressed []string `json:"suppressed"`
	Seen       []string `json:"seen"`
	Config     []string `json:"config"`
	// Unread counts the files that the tool cannot parse.
	Unread int `json:"unread"`
	// Explains is part of the documentation of the first finding's rule.
	Explains string `json:"explains"`

	project, fixed, broken files
}

func readFixture(t *testing.T, name string) fixture {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "presets", name+".txtar"))
	if err != nil {
		t.Fatalf("each preset needs a fixture: %v", err)
	}
	f := fixture{project: files{}, fixed: files{}, broken: files{}}
	if err := yaml.UnmarshalWithOptions(archive.Comment, &f, yaml.Strict()); err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, "fixed/"); ok {
			f.fixed[name] = string(file.Data)
		} else if name, ok := strings.CutPrefix(file.Name, "broken/"); ok {
			f.broken[name] = string(file.Data)
		} else {
			f.project[file.Name] = string(file.Data)
		}
	}
	return f
}

func TestEachPresetFindsAndFixesWithItsRealTool_Slow(t *testing.T) {
	for _, linter := range preset.Linters() {
		variants, _ := filepath.Glob(filepath.Join("testdata", "presets", linter.Name+"+*.txtar"))
		for _, file := range append(variants, linter.Name) {
			name := strings.TrimSuffix(filepath.Base(file), ".txtar")
			f := readFixture(t, name)
			if f.Heavy && !heavyTools {
				continue
			}
			t.Run(name, func(t *testing.T) {
				if f.Fetch == nil {
					f.Need = append(f.Need, linter.Command[0])
				}
				testkit.Need(t, f.Need...)
				f.fetch(t)
				t.Parallel()
				f.try(t, linter.Name)
			})
		}
	}
}

func (f fixture) fetch(t *testing.T) {
	if f.Fetch == nil {
		return
	}
	command := exec.CommandContext(t.Context(), f.Fetch[0], f.Fetch[1:]...)
	command.Dir = testkit.Repo(t, f.project)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func (f fixture) try(t *testing.T, name string) {
	p := open(t, f.project)
	if !slices.Contains(p.suite.Names(), name) {
		t.Fatalf("detected %v", p.suite.Names())
	}
	for _, path := range slices.Sorted(maps.Keys(f.project)) {
		same(t, "IsConfig of "+path, p.suite.IsConfig(path), slices.Contains(f.Config, path))
	}
	before := p.run(nil)
	same(t, "findings", selectors(before.Findings), f.Finds)
	same(t, "suppressed", selectors(before.Suppressed), f.Suppressed)
	same(t, "seen", slices.Sorted(maps.Keys(before.Seen[name])), f.Seen)
	if len(before.Findings) == 0 || len(before.Broken) > 0 || len(before.Dropped) != f.Unread {
		t.Fatalf("broken: %v; dropped: %v", before.Broken, before.Dropped)
	}
	contains(t, "the rule's documentation", p.suite.RuleDoc(t.Context(), p.pool, p.base.Tree(), before.Findings[0]), f.Explains)

	switch {
	case slices.Contains(p.suite.Fixers(), name):
		edits, warnings, err := p.suite.Rewrite(t.Context(), p.pool, p.base.Tree(), name, false)
		same(t, "the fixer's files", edits, editsOf(f.fixed))
		same(t, "the fixer's troubles", fmt.Sprint(warnings, err), "[] <nil>")
	case !f.NoEdits:
		same(t, "fixed files", p.repaired(p.applied(before.Findings)), f.fixed)
	}
	after := p.run(f.fixed)
	same(t, "findings left", selectors(after.Findings), f.Left)
	same(t, "broken after the fix", after.Broken, nil)

	if len(f.broken) > 0 {
		broken := p.run(f.broken).Broken
		if len(broken) == 0 || f.broken[broken[0].Path] == "" {
			t.Errorf("code that does not load gave %v", broken)
		}
	}
	same(t, "the user's tree", testkit.Git(t, p.dir, "status", "--porcelain", "--ignored"), "")
}
