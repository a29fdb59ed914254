package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/testrun"
)

// A Starter is the pawl.yaml that Init wrote.
type Starter struct {
	File   string         `json:"file"`
	Checks []config.Check `json:"checks"`
	Tests  []config.Test  `json:"tests"`
	// idle holds the checks that are written as comments.
	idle []config.Check
}

// Init writes a pawl.yaml of the checks and tests that the project's files call for.
func (a *App) Init(ctx context.Context, force bool) (*Starter, error) {
	project, err := a.OpenProject(ctx, ProjectOptions{Sandbox: "off", Config: &config.Project{}})
	if err != nil {
		return nil, err
	}
	defer project.Close()
	starter := &Starter{File: filepath.Join(project.Repo.Dir, config.FileName)}
	if _, err := os.Lstat(starter.File); err == nil && !force {
		return nil, failure.Usage("%s exists already", starter.File).Try("edit it, or pass --force to replace it")
	}
	checkout, err := project.Pool.Borrow(ctx, project.Snapshot.Tree)
	if err != nil {
		return nil, err
	}
	defer checkout.Release()
	active, idle := check.Detect(project.Base, project.Checks.Missing(checkout))
	starter.Checks, starter.idle = append([]config.Check{}, active...), idle
	starter.Tests = append([]config.Test{}, testrun.Detect(project.Base)...)
	return starter, replaceFile(starter.File, starter.render())
}

func (s *Starter) render() []byte {
	var checks, tests []string
	for _, entry := range s.Checks {
		checks = append(checks, useEntry(entry.Use, entry.Dir))
	}
	for _, entry := range s.Tests {
		tests = append(tests, useEntry(entry.Use, entry.Dir))
	}
	var otherChecks []string
	for _, entry := range s.idle {
		otherChecks = append(otherChecks, useEntry(entry.Use, entry.Dir))
	}
	otherChecks = append(otherChecks, "  - name: house\n    run: ./lint.sh\n    format: sarif\n")
	return []byte("# What pawl runs in this project. A list that is left out is detected.\n\n" +
		section("checks", checks, otherChecks...) + "\n" +
		section("tests", tests, "  - run: ./test.sh\n") + "\n" +
		section("rules", nil, "  - id: no-todo\n    files: \"src/**\"\n    forbid: 'TODO'\n    message: File an issue instead.\n") + "\n" +
		section("exempt", nil, "  - {rule: no-todo, paths: [\"src/legacy/**\"], reason: due for a rewrite, expires: 2099-12-31}\n"))
}

func useEntry(name, dir string) string {
	if dir == "" {
		return fmt.Sprintf("  - use: %s\n", name)
	}
	return fmt.Sprintf("  - use: %s\n    dir: %s\n", name, strconv.Quote(dir))
}

// section writes a list, with examples as comments. A list without entries is a comment whole, so that it stays detected.
func section(key string, entries []string, examples ...string) string {
	written, comments := key+":\n"+strings.Join(entries, ""), strings.Join(examples, "")
	if len(entries) == 0 {
		written, comments = "", written+comments
	}
	for line := range strings.Lines(comments) {
		written += "# " + line
	}
	return written
}
