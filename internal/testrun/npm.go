package testrun

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// A manifest is a package.json.
type manifest struct {
	Name, Version     string
	Scripts           map[string]string
	DevDependencies   map[string]string
	Workspaces, Mocha json.RawMessage
}

func readManifest(files *git.Files, dir string) (m manifest) {
	content, _ := files.Read(path.Join(dir, "package.json"))
	_ = json.Unmarshal(text.UTF8(content), &m) // What could be read is used.
	return m
}

var fansOut = regexp.MustCompile(`--workspaces?\b|\s-ws\b|\b(lerna|turbo|nx) |yarn workspaces|pnpm.* (-r|--recursive|-F|--filter)\b`)

// detectNode finds the packages with a test script. Of a workspace it takes the members if the root
// only calls on them, and else the root.
func detectNode(files *git.Files) []string {
	tested := slices.DeleteFunc(foldersWith(files, "package.json"), func(dir string) bool {
		m := readManifest(files, dir)
		return len(m.testSteps()) == 0
	})
	var dirs, roots []string
	for _, dir := range tested {
		m := readManifest(files, dir)
		hasMembers := slices.ContainsFunc(tested, func(other string) bool { return other != dir && contains(dir, other) })
		switch {
		case nearest(roots, dir) != "" || hasMembers && fansOut.MatchString(strings.Join(m.testSteps(), "\n")):
			continue
		case m.Workspaces != nil || files.Mode(path.Join(dir, "pnpm-workspace.yaml")) != 0:
			roots = append(roots, dir)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// preludeOf returns what the nearest package above dir runs before its last call on its members.
func preludeOf(files *git.Files, dir string) prelude {
	for dir != "." {
		dir = path.Dir(dir)
		steps := readManifest(files, dir).testSteps()
		for i, step := range slices.Backward(steps) {
			if fansOut.MatchString(step) && (i == 0 || strings.Contains(step, "test")) {
				before := slices.DeleteFunc(steps[:i], func(step string) bool { return strings.Contains(step, "test") })
				return prelude{dir, strings.Join(before, " && ")}
			}
		}
	}
	return prelude{}
}

var (
	callsScript = regexp.MustCompile(`^(?:(npm|pnpm|yarn|bun)(?: -s| --silent)?(?: run(?:-script)?)?|node --run)(?: -s| --silent)?` +
		` ([\w:.][\w:.-]*|["']?/.+/["']?)(?: -s| --silent)?(?: --)?(?: (.+))?$`)
	callsScripts = regexp.MustCompile(`^(npm-run-all2?|run-s|run-p) `)
	// What lints or needs the network is no test: a backlog of findings would keep the real ones from running.
	lintScripts  = regexp.MustCompile(`(?i)lint|audit|prettier|^(check[:-])?(format|fmt|style)\b`)
	lintPrograms = program(`([\w-]*lint[\w-]*|\w+ lint|xo|(semi|ts-|neo)?standard|jshint|jscs|gts check|oxfmt|biome|prettier|` +
		`dprint|cspell|knip|size-limit|attw|aud|npm\S* audit|(tsc|tsgo|vue-tsc)( .*)? --noEmit)`)
	launcher      = regexp.MustCompile(`^(npx( --no-install| --no| -y| --yes)?|(pnpm|yarn) exec) `)
	coverageShell = regexp.MustCompile(`^(nyc|c8)( --[\w-]+=\S+| --all| --100| --check-coverage| (-r|--reporter) \S+)* (node|tape|mocha|ava|uvu|jasmine|npm)\b`)
)

// maxScriptDepth stops scripts that call each other in a circle.
const maxScriptDepth = 8

// testSteps returns the steps of the script that tests the package.
func (m manifest) testSteps() []string {
	for _, script := range []string{"test", "test:unit", "unit", "tests"} {
		if steps := m.steps(script, 0); len(steps) > 0 && !strings.Contains(m.Scripts[script], "no test specified") {
			return steps
		}
	}
	return nil
}

// steps returns the commands that `npm run` would run, without those that only lint.
func (m manifest) steps(script string, depth int) []string {
	if _, ok := m.Scripts[script]; !ok || lintScripts.MatchString(script) {
		return nil
	}
	var steps []string
	for _, step := range slices.Concat(splitAnd(m.Scripts["pre"+script]), splitAnd(m.Scripts[script])) {
		// A coverage tool would rewrite the code or take over V8's counters.
		step = coverageShell.ReplaceAllString(m.unlaunched(step), "$4")
		called, args := m.called(step)
		if len(called) > 1 {
			called = slices.DeleteFunc(called, func(name string) bool { return name == script })
		}
		if len(called) == 0 || depth >= maxScriptDepth {
			if !lintPrograms.MatchString(step) {
				steps = append(steps, asScript(step, script))
			}
			continue
		}
		for _, name := range called {
			inner := m.steps(name, depth+1)
			if len(inner) > 0 && args != "" {
				inner[len(inner)-1] += " " + args
			}
			steps = append(steps, inner...)
		}
	}
	return steps
}

// asScript tells pnpm which script a step is from, or a filter that matches the root would run that script again.
func asScript(step, script string) string {
	if strings.HasPrefix(step, "pnpm ") && fansOut.MatchString(step) && slices.Contains(strings.Fields(step), script) {
		return "npm_lifecycle_event=" + script + ` PNPM_SCRIPT_SRC_DIR="$PWD" ` + step
	}
	return step
}

// unlaunched drops the package manager from a step in which it only starts a dependency's program.
func (m manifest) unlaunched(step string) string {
	step = launcher.ReplaceAllString(step, "")
	call := callsScript.FindStringSubmatch(step)
	if call == nil || call[1] == "npm" || call[1] == "" || m.Scripts[call[2]] != "" {
		return step
	}
	started := strings.TrimSpace(call[2] + " " + call[3])
	if runnerOfStep(started) != nil || lintPrograms.MatchString(started) || m.DevDependencies[call[2]] != "" {
		return started
	}
	return step
}

// called returns the scripts that a step runs, by name or by pattern, and the arguments that it hands on.
func (m manifest) called(step string) (names []string, args string) {
	var patterns []string
	call := callsScript.FindStringSubmatch(step)
	switch {
	case callsScripts.MatchString(step):
		globs := strings.NewReplacer(`\*\*`, ".*", `\*`, "[^:]*")
		for _, word := range callsIn(step)[0][1:] {
			word, _, _ = strings.Cut(word, " ")
			patterns = append(patterns, "^"+globs.Replace(regexp.QuoteMeta(word))+"$")
		}
	case call == nil || fansOut.MatchString(step):
	case strings.Contains(call[2], "/"):
		patterns, args = []string{strings.Trim(call[2], `"'/`)}, call[3]
	case call[1] != "npm" || call[3] == "" || strings.Contains(step, " -- "): // Other flags are npm's own.
		patterns, args = []string{"^" + regexp.QuoteMeta(call[2]) + "$"}, call[3]
	}
	for _, pattern := range patterns {
		for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
			if matched, _ := regexp.MatchString(pattern, name); matched {
				names = append(names, name)
			}
		}
	}
	return names, args
}

// prettifiesTAP matches the programs that make a test's report pleasant, and lose its names.
var prettifiesTAP = regexp.MustCompile(`^(tap-[\w-]+|faucet|tnyan)( |$)`)

// splitAnd cuts a script at each &&. A part that is no simple command goes into a subshell, as does a whole script that
// has several statements or changes its folder.
func splitAnd(script string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err == nil && len(file.Stmts) == 0 {
		return nil
	}
	whole := []string{"(" + script + "\n)"}
	if err != nil || len(file.Stmts) > 1 {
		return whole
	}
	written := func(node syntax.Node) string { return script[node.Pos().Offset():node.End().Offset()] }
	var steps []string
	for pending := []*syntax.Stmt{file.Stmts[0]}; len(pending) > 0; {
		statement := pending[0]
		pending = pending[1:]
		both, _ := statement.Cmd.(*syntax.BinaryCmd)
		call, _ := statement.Cmd.(*syntax.CallExpr)
		_, exports := statement.Cmd.(*syntax.DeclClause)
		_, subshell := statement.Cmd.(*syntax.Subshell)
		switch {
		case statement.Negated || statement.Background || call != nil && len(call.Args) > 0 && call.Args[0].Lit() == "cd":
			return whole
		case subshell:
			steps = append(steps, written(statement))
		case len(statement.Redirs) > 0:
			steps = append(steps, "("+written(statement)+"\n)")
		case both != nil && both.Op == syntax.AndStmt:
			pending = append([]*syntax.Stmt{both.X, both.Y}, pending...)
		case both != nil && both.Op == syntax.Pipe && prettifiesTAP.MatchString(written(both.Y)):
			pending = append([]*syntax.Stmt{both.X}, pending...)
		case call != nil || exports:
			steps = append(steps, written(statement.Cmd))
		default:
			steps = append(steps, "("+written(statement)+"\n)")
		}
	}
	return steps
}
