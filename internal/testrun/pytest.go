package testrun

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

var pytestRunner = &runner{
	name:    "pytest",
	program: "pytest",
	install: "install pytest in the project's .venv, or activate the environment that has it",
	configs: strings.Fields(`pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini conftest.py pawl_pytest.py`),
	detect:  detectPytest,
	start:   once(pytestCommand, readPytest),
	canSkip: true,
}

//go:embed reporters/pawl_pytest.py
var pytestPlugin []byte

var pythonTests = []string{"test_*.py", "*_test.py"}

// detectPytest finds each folder with settings for pytest, and the nearest Python project around any other test.
func detectPytest(files *git.Files) []string {
	var dirs []string
	manifests := []string{"pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml"}
	for _, name := range ownFiles(files, manifests...) {
		content, _ := files.Read(name)
		if pytestSection.Match(content) || strings.Contains(path.Base(name), "pytest") {
			dirs = append(dirs, path.Dir(name))
		}
	}
	configured, projects := slices.Clone(dirs), append(foldersWith(files, manifests...), ".")
	for _, name := range ownFiles(files, pythonTests...) {
		if nearest(configured, name) != "" {
			continue
		}
		if dir := nearest(projects, name); !slices.Contains(dirs, dir) && holdsPythonTests(files, name) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

var pytestSection = regexp.MustCompile(`(?m)^\W{0,3}\[(tool[.:])?pytest\b`)

func holdsPythonTests(files *git.Files, name string) bool {
	content, _ := files.Read(name)
	return bytes.Contains(content, []byte("def test"))
}

func pytestCommand(a *attempt) (proc.Command, error) {
	settings, err := json.Marshal(map[string]any{"root": a.checkout.Root, "coverage": a.options.Coverage, "skip": a.skip, "only": a.options.Only, "folder": a.Dir})
	err = errors.Join(err,
		os.WriteFile(a.outFile("settings.json"), settings, 0o600),
		os.WriteFile(a.outFile("pawl_pytest.py"), pytestPlugin, 0o600))
	args := []string{"pytest", "-p", "pawl_pytest", "-q", "--tb=short", "--maxfail=0", "--continue-on-collection-errors"}
	imports := append([]string{a.out}, filepath.SplitList(a.checkout.Getenv("PYTHONPATH"))...)
	return proc.Command{
		Args: slices.Concat(args, a.Args, a.testFilesInScope()),
		// The seed keeps the names of tests that are made from a set.
		Env: []string{"PYTHONPATH=" + strings.Join(imports, string(filepath.ListSeparator)), "PYTHONHASHSEED=0"},
	}, err
}

const pytestFoundNothing = 5 // an exit code

func readPytest(a *attempt, result proc.Result) {
	a.eachOut("*.events", func(content []byte) {
		verdicts, others := parseEvents(content, result.Output())
		a.add(a.inFolder(verdicts)...)
		for _, e := range others {
			if e.Kind == "broken" {
				a.addBroken(path.Join(a.Dir, e.File), e.Output, pythonProblem(a, e.Output))
			} else if name, ok := a.loaded(e.File); ok {
				for line, ran := range e.Lines {
					a.coverLine(name, line, ran)
				}
			}
		}
	})
	a.explained = result.ExitCode == pytestFoundNothing
	switch output := result.Output(); {
	case len(a.Tests) > 0 || result.ExitCode == 0 || a.explained:
	case noPytest.MatchString(output):
		a.lacking = "pytest"
	default:
		a.addBroken(a.name(), output, pythonProblem(a, output))
	}
}

var (
	noPytest    = regexp.MustCompile(`No module named '?_?pytest\b|pytest: (command )?not found`)
	pythonFrame = regexp.MustCompile(`(?m)^(.+\.py):(\d+): in |File "(.+\.py)", line (\d+)`)
	pythonError = regexp.MustCompile(`(?m)^E\s+([\w.]+(?:Error|Exception|Exit)\b.*)$`)
)

// pythonProblem blames the innermost frame of a traceback that lies in the project.
func pythonProblem(a *attempt, traceback string) finding.Problem {
	traceback = plain(traceback)
	problem := finding.Problem{Message: lastWords(traceback)}
	for _, match := range pythonError.FindAllStringSubmatch(traceback, -1) {
		problem.Message = match[1]
	}
	for _, frame := range pythonFrame.FindAllStringSubmatch(traceback, -1) {
		if name, ok := a.projectPath(frame[1] + frame[3]); ok {
			problem.Path = name
			problem.Line, _ = strconv.Atoi(frame[2] + frame[4])
		}
	}
	return problem
}
