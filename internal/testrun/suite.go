// Package testrun runs a project's tests in a checkout, and says by name how
// each ended and which lines they ran.
package testrun

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

const defaultTimeout = 15 * time.Minute

// A Suite is all the tests of a project. It is safe for concurrent use.
type Suite struct {
	targets []*target
	scripts []string // files of the project that a test command names
}

// A target is one runner in one folder.
type target struct {
	config.Test
	runner *runner
	// script is the shell command, for a runner that has no fixed one.
	script string
	// setUp and followUp are the commands before and after script.
	setUp, followUp []string
	env             []string
	prelude         prelude
	// named are the files of the project that its commands name.
	named []string
	// incidental marks what was detected below the project's top, or as a side suite. A tool missing there stops nothing else.
	incidental bool
}

// A prelude is what a workspace's root runs, once, before it calls on its members' tests.
type prelude struct{ dir, script string }

func (t *target) stepsWith(script string) []string {
	return slices.Concat(t.setUp, []string{script}, t.followUp)
}

// Load returns the suite that the config names, or else the one that the files
// suggest. Give it the base tree, so that no patch chooses its own judge.
func Load(files *git.Files, project *config.Project) (*Suite, error) {
	entries := project.Tests
	if entries == nil {
		entries = Detect(files)
	}
	s := &Suite{}
	for _, entry := range entries {
		targets, err := targetsOf(files, entry)
		if err != nil {
			return nil, err
		}
		for _, t := range targets {
			t.incidental = project.Tests == nil && (t.Dir != "." || t.runner.aside && len(entries) > 1)
			if t.runner.prepare != nil {
				t.runner.prepare(t, files, project)
			}
			s.targets = append(s.targets, t)
			t.named = namedFiles(files, t.Dir, strings.Join(t.stepsWith(t.script), "\n"))
			s.scripts = append(s.scripts, t.named...)
		}
	}
	return s, nil
}

// Detect returns the entries that a pawl.yaml would need to name the project's tests.
func Detect(files *git.Files) []config.Test {
	var entries []config.Test
	for _, r := range runners {
		if r.detect != nil && (!r.lastResort || entries == nil) && len(r.detect(files)) > 0 {
			entries = append(entries, config.Test{Use: r.name})
		}
	}
	return entries
}

// targetsOf expands an entry: a runner with no dir runs in every folder where it is detected.
func targetsOf(files *git.Files, entry config.Test) ([]*target, error) {
	r, err := runnerOf(entry)
	if err != nil {
		return nil, err
	}
	dirs := []string{path.Clean(strings.ReplaceAll(entry.Dir, `\`, "/"))}
	if leavesProject(dirs[0]) || !files.IsDir(dirs[0]) {
		return nil, failure.Usage("%s: the project has no folder %q", entry.Source, entry.Dir).Try("name a folder inside the project, relative to its top")
	}
	if entry.Dir == "" && r.detect != nil {
		if found := r.detect(files); len(found) > 0 {
			dirs = found
		}
	}
	var targets []*target
	for _, entry.Dir = range dirs {
		targets = append(targets, &target{Test: entry, runner: r, script: entry.Run})
	}
	return targets, nil
}

func runnerOf(entry config.Test) (*runner, error) {
	hasCommand := strings.TrimSpace(entry.Run) != ""
	switch {
	case hasCommand == (entry.Use != ""):
		return nil, failure.Usage(`%s: a test needs one of "use" and "run"`, entry.Source).Try(`write "use: go" for a runner that pawl knows, or "run: make test" for a command`)
	case hasCommand && len(entry.Args) > 0:
		return nil, failure.Usage(`%s: "args" goes with "use"`, entry.Source).Try(`put the arguments in "run"`)
	case !hasCommand && entry.JUnit+entry.LCOV != "":
		return nil, failure.Usage(`%s: "junit" and "lcov" go with "run"`, entry.Source).Try("remove it: pawl reads the results of %s itself", entry.Use)
	case hasCommand:
		for _, report := range []string{entry.JUnit, entry.LCOV} {
			if path.IsAbs(report) || leavesProject(path.Join(entry.Dir, report)) && report != "" {
				return nil, failure.Usage("%s: %q is outside the project", entry.Source, report).Try("name the report relative to the folder where the command runs")
			}
		}
		return commandRunner, nil
	}
	var known []string
	for _, r := range runners {
		if r.name == entry.Use {
			return r, nil
		}
		known = append(known, r.name)
	}
	return nil, failure.Usage("%s: unknown test runner %q", entry.Source, entry.Use).Try("%s", text.Suggest(entry.Use, known))
}

func leavesProject(name string) bool {
	return path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../")
}

func (t *target) name() string {
	name := text.Clip(text.Line(cmp.Or(t.Use, strings.TrimSpace(t.Run))), 80)
	if t.Dir == "." {
		return name
	}
	return name + " in " + t.Dir
}

// Empty reports whether the project has no tests to run.
func (s *Suite) Empty() bool { return len(s.targets) == 0 }

// Names lists the runners and commands, each with its folder.
func (s *Suite) Names() []string {
	var names []string
	for _, t := range s.targets {
		names = append(names, t.name())
	}
	return names
}

// IsConfig reports whether a file steers one of the runners or commands.
func (s *Suite) IsConfig(name string) bool {
	if slices.Contains(s.scripts, name) && !s.IsScript(name) {
		return true
	}
	return slices.ContainsFunc(s.targets, func(t *target) bool { return matchesAny(t.runner.configs, path.Base(name)) })
}

// IsScript reports whether a file is the program that a test command runs, and so a test whatever its name.
func (s *Suite) IsScript(name string) bool {
	language := source.LanguageOf(name, nil)
	return slices.Contains(s.scripts, name) && (language != source.Other || !matchesAny(settingsFiles, path.Base(name)))
}

var settingsFiles = strings.Fields(`*.json *.yml *.yaml *.toml *.ini *.cfg *.conf *.xml *.mk .*rc`)

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
