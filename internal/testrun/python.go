package testrun

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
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
	configs: strings.Fields(`pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini conftest.py pawl_pytest.py pawl_report.py`),
	detect:  detectPython(false),
	start:   once(pytestCommand, readPython),
	canSkip: true,
}

var unittestRunner = &runner{
	name:    "unittest",
	install: "install Python 3",
	configs: strings.Fields(`pawl_unittest.py pawl_report.py`),
	detect:  detectPython(true),
	start:   once(unittestCommand, readPython),
	canSkip: true,
}

//go:embed reporters/*.py
var pythonReporters embed.FS

var pythonTests = []string{"test_*.py", "*_test.py"}

// detectPython finds the folders whose tests need nothing but unittest, or else the others.
func detectPython(unittest bool) func(*git.Files) []string {
	return func(files *git.Files) []string {
		return slices.DeleteFunc(pythonFolders(files), func(dir string) bool { return needsOnlyUnittest(files, dir) != unittest })
	}
}

var (
	// pytestStyle is a test that unittest would not find.
	pytestStyle  = regexp.MustCompile(`(?m)^((async )?def test|class Test\w*(\((object)?\))?:)`)
	pythonSetUps = strings.Fields(`pyproject.toml setup.cfg setup.py tox.ini tox.toml noxfile.py Pipfile Makefile *requirements*.txt`)
	unittestName = []string{"test*.py", "*_test.py"}
)

// needsOnlyUnittest reports whether a folder's tests use unittest, and nothing there speaks of pytest.
// Django's tests need a runner of its own.
func needsOnlyUnittest(files *git.Files, dir string) (uses bool) {
	for _, name := range ownFiles(files, slices.Concat(unittestName, pythonSetUps, []string{"conftest.py", "*pytest.*", "manage.py"})...) {
		if !contains(dir, name) && !contains(path.Dir(name), dir) {
			continue
		}
		content, _ := files.Read(name)
		content = bytes.ReplaceAll(content, []byte("def test_suite("), nil)
		if base := path.Base(name); base == "conftest.py" || base == "manage.py" || strings.Contains(base, "pytest") ||
			bytes.Contains(content, []byte("pytest")) || matchesAny(pythonTests, base) && pytestStyle.Match(content) {
			return false
		}
		uses = uses || bytes.Contains(content, []byte("unittest"))
	}
	return uses
}

// pythonFolders finds each folder with settings for pytest, and the nearest Python project around any other test.
func pythonFolders(files *git.Files) []string {
	var dirs []string
	manifests := []string{"pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml"}
	for _, name := range ownFiles(files, manifests...) {
		content, _ := files.Read(name)
		if pytestSection.Match(content) || strings.Contains(path.Base(name), "pytest") {
			dirs = append(dirs, path.Dir(name))
		}
	}
	configured, projects := slices.Clone(dirs), append(foldersWith(files, manifests...), ".")
	for _, name := range ownFiles(files, unittestName...) {
		dir := nearest(projects, name)
		if nearest(configured, name) != "" || slices.Contains(dirs, dir) || !holdsPythonTests(files, name) {
			continue
		}
		if matchesAny(pythonTests, path.Base(name)) || needsOnlyUnittest(files, dir) {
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
	args := strings.Fields("pytest -p pawl_pytest -q --tb=short --maxfail=0 --continue-on-collection-errors")
	return pythonCommand(a, slices.Concat(args, a.Args, a.testFilesInScope()), nil)
}

func unittestCommand(a *attempt) (proc.Command, error) {
	python := "python3"
	if _, err := a.checkout.LookPathIn(a.Dir, python); err != nil {
		python = "python"
	}
	tests := slices.DeleteFunc(a.testFiles(unittestName...), func(name string) bool {
		return !holdsPythonTests(a.checkout.Files, path.Join(a.Dir, name))
	})
	return pythonCommand(a, append([]string{python, "-m", "pawl_unittest"}, a.Args...), tests)
}

// pythonCommand puts pawl's reporters, and their settings, where Python imports from.
func pythonCommand(a *attempt, args, testFiles []string) (proc.Command, error) {
	settings, err := json.Marshal(map[string]any{
		"root": a.checkout.Root, "folder": a.Dir, "files": testFiles,
		"coverage": a.options.Coverage, "skip": a.skip, "only": a.options.Only,
	})
	reporters, _ := fs.Sub(pythonReporters, "reporters")
	err = errors.Join(err, os.CopyFS(a.out, reporters), os.WriteFile(a.outFile("settings.json"), settings, 0o600))
	imports := append([]string{a.out}, filepath.SplitList(a.checkout.Getenv("PYTHONPATH"))...)
	// The seed keeps the names of tests that are made from a set.
	env := []string{"PYTHONPATH=" + strings.Join(imports, string(filepath.ListSeparator)), "PYTHONHASHSEED=0"}
	return proc.Command{Args: args, Env: env}, err
}

const pytestFoundNothing = 5 // an exit code

func readPython(a *attempt, result proc.Result) {
	a.readEvents(result, pythonProblem)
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
	pythonError = regexp.MustCompile(`(?m)^(?:E\s+)?([\w.]+(?:Error|Exception|Exit)\b.*)$`)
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
