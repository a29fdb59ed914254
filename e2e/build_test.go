package e2e

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["buildproject"] = buildProject
	commands["answered"] = answered
	commands["roles"] = roles
}

var buildProjects = map[string]string{"greeter": "testdata/build/greeter", "shop": "../examples/spring-shop"}

// buildproject greeter|shop enters a new repository of that project. The files of
// testdata/build/answers are put beside it, in $WORK.
func buildProject(ts *testscript.TestScript, _ bool, args []string) {
	commands["need"](ts, false, []string{"bwrap"}) // Broken code runs nowhere else.
	ts.Check(os.CopyFS(ts.Getenv("WORK"), os.DirFS("testdata/build/answers")))
	dir := filepath.Join(ts.Getenv("WORK"), args[0])
	ts.Check(os.CopyFS(dir, os.DirFS(buildProjects[args[0]])))
	ts.Check(ts.Chdir(dir))
	commit(ts, false, nil)
}

// answered FILE... starts a build by hand with no gates, sets RUN and DIR, and gives it these files of
// $WORK as its answers. The last command's JSON is left on stdout.
func answered(ts *testscript.TestScript, _ bool, files []string) {
	ts.Check(ts.Exec("pawl", "build", "--task", "Do as the plan says", "--approver", "skip", "--skip-validation", "--json"))
	commands["jsonenv"](ts, false, []string{"RUN", "run"})
	commands["jsonenv"](ts, false, []string{"DIR", "dir"})
	for _, file := range files {
		ts.Check(ts.Exec("pawl", "approve", ts.Getenv("RUN"), "--response", filepath.Join(ts.Getenv("WORK"), file), "--json"))
	}
}

// roles [ROLE=FILE]... starts a scripted model that plays a build. Each entry answers one request
// of its role with a file in $WORK, or adds the rules in it if it ends in .txt. After those, the
// planner, generator, reviser and reviewer give answers that get the greeter built.
func roles(ts *testscript.TestScript, _ bool, entries []string) {
	var script strings.Builder
	usual := []string{"planner=plan.md", "generator=code.md", "reviser=code.md", "reviewer=pass.md"}
	for i, entry := range append(entries, usual...) {
		role, file, _ := strings.Cut(entry, "=")
		content := ts.ReadFile(filepath.Join(ts.Getenv("WORK"), file))
		condition := "when task 'You are the " + role + " in'"
		if role == "approver" {
			condition = "when task 'You keep a gate'"
		}
		if strings.HasSuffix(file, ".txt") {
			script.WriteString(strings.ReplaceAll(content, "when", condition))
			continue
		}
		if i < len(entries) {
			condition += " times 1"
		}
		script.WriteString(condition + "\nsay " + strings.ReplaceAll(content, "\n", "\nsay ") + "\n")
	}
	path := filepath.Join(ts.Getenv("WORK"), "roles.script")
	ts.Check(os.WriteFile(path, []byte(script.String()), 0o644))
	startModel(ts, path)
}
