package testrun

import (
	_ "embed"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

const installPackages = "install the project's packages, as with `npm install`"

// nodeRunner stands for a package's test script. Loading replaces it by the runner that the script starts.
var nodeRunner = &runner{name: "node", detect: detectNode, prepare: prepareNode}

var mochaRunner = tapRunner("--reporter=tap")

// scriptRunners are tried in order on each of a script's steps, from the last.
var scriptRunners = []struct {
	step   *regexp.Regexp
	runner *runner
}{
	{regexp.MustCompile(`^[^(]*\b(node|tsx)\s(.*\s)?--test(\s|$)`), nodeTestRunner},
	{program(`(jest(\.js)?|react-scripts test)`), jestRunner},
	{program(`vitest`), vitestRunner},
	{program(`_?mocha`), mochaRunner},
	{program(`ava`), tapRunner("--tap")},
}

// program matches a step that starts a program, perhaps after variables or through node.
func program(name string) *regexp.Regexp {
	return regexp.MustCompile(`^(cross-env |env )?(\w+=("[^"]*"|'[^']*'|\S*) )*(node (-\S+ )*)?(\S*/)?` + name + `( |$)`)
}

func prepareNode(t *target, files *git.Files, _ *config.Project) {
	m := readManifest(files, t.Dir)
	steps := m.testSteps()
	if len(steps) == 0 {
		steps = []string{"node --test"}
	}
	var main int
	t.runner, main = runnerAmong(steps)
	t.setUp, t.script, t.followUp = steps[:main], steps[main], steps[main+1:]
	if t.runner == mochaRunner {
		t.script = withoutBail(t.script, m, files, t.Dir)
	}
	t.prelude = preludeOf(files, t.Dir)
	t.env = []string{"npm_lifecycle_event=test", "npm_package_name=" + m.Name, "npm_package_version=" + m.Version}
}

// runnerAmong finds the last step that starts a known runner, or else takes the last of all as a plain command.
func runnerAmong(steps []string) (*runner, int) {
	for i, step := range slices.Backward(steps) {
		if known := runnerOfStep(step); known != nil {
			return known, i
		}
	}
	return tapRunner(), len(steps) - 1
}

func runnerOfStep(step string) *runner {
	for _, candidate := range scriptRunners {
		if candidate.step.MatchString(step) {
			return candidate.runner
		}
	}
	return nil
}

var bailFlag = regexp.MustCompile(` (--bail|-b)( |$)`)

// withoutBail keeps Mocha going after a failure. Only a Mocha that reads a config knows --no-bail.
func withoutBail(script string, m manifest, files *git.Files, dir string) string {
	configured := m.Mocha != nil || strings.Contains(script, " --config")
	for _, extension := range strings.Fields("js cjs mjs json jsonc yml yaml") {
		_, found := findAbove(files, dir, ".mocharc."+extension)
		configured = configured || found
	}
	if script = bailFlag.ReplaceAllString(script, "$2"); configured {
		script += " --no-bail"
	}
	return script
}

// nodeCommand runs a package's steps, with the runner's as given and with more arguments.
func nodeCommand(a *attempt, main string, args ...string) proc.Command {
	args = slices.Concat(args, a.Args)
	if strings.HasPrefix(main, "(") {
		args = nil
	}
	if len(args) > 0 {
		main += ` "$@"`
	}
	command := shell(strings.Join(a.stepsWith(main), " && "))
	command.Args = slices.Concat(command.Args, []string{"sh"}, args)
	command.Env = []string{"CI=true"} // or a runner watches for changes, or writes the snapshots that are missing
	return command
}

func withV8Coverage(a *attempt, command proc.Command) proc.Command {
	if a.options.Coverage {
		command.Env = append(command.Env, "NODE_V8_COVERAGE="+a.outFile("v8"))
	}
	return command
}

var reporterFlags = regexp.MustCompile(` (--reporter|-R|--test-reporter(-destination)?)[= ]\S+| --watch\b\S*| --experimental-test-coverage| --test-coverage-\S+`)

// tapRunner runs a script that these arguments make print TAP. One that prints none is judged by its exit code.
func tapRunner(args ...string) *runner {
	return &runner{
		name: "node", install: installPackages, configs: strings.Fields(`.mocharc.* mocha.opts ava.config.* .taprc`),
		start: once(func(a *attempt) (proc.Command, error) {
			script := a.script
			if len(args) > 0 {
				script = reporterFlags.ReplaceAllString(script, "")
			}
			return withV8Coverage(a, nodeCommand(a, script, args...)), nil
		}, readScript),
		cover: coverV8,
	}
}

var nodeTestRunner = &runner{
	name: "node", install: "install Node.js", configs: []string{"node.config.json"},
	start: once(nodeTestCommand, readNodeTest),
	cover: coverV8,
}

//go:embed reporters/node.mjs
var nodeReporter []byte

var testFlag = regexp.MustCompile(`\s--test(\s|$)`)

func nodeTestCommand(a *attempt) (proc.Command, error) {
	reporter := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(a.outFile("reporter.mjs")))}
	// Node takes no flag after the first file.
	script := testFlag.ReplaceAllLiteralString(reporterFlags.ReplaceAllString(a.script, ""),
		` --test --test-reporter="$PAWL_REPORTER" --test-reporter-destination="$PAWL_EVENTS" `)
	command := withV8Coverage(a, nodeCommand(a, script))
	command.Env = append(command.Env, "PAWL_REPORTER="+reporter.String(), "PAWL_EVENTS="+a.outFile("node.events"))
	return command, os.WriteFile(a.outFile("reporter.mjs"), nodeReporter, 0o600)
}

func readNodeTest(a *attempt, result proc.Result) {
	a.eachOut("*.events", func(content []byte) {
		verdicts, _ := parseEvents(content, "")
		a.add(verdicts...)
	})
	if len(a.Tests) == 0 && result.ExitCode != 0 {
		a.breakDown("no test ran", result.Output())
	}
}
