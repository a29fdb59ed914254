package testrun

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/source"
)

// An attempt is one run of one target.
type attempt struct {
	*target
	Report
	checkout *checkout.Checkout
	options  Options
	out      string // an empty folder for the runner's reports
	queue    []step // yet to run
	// traces means that a failing test's lines count too, since they are wanted for blame and not as evidence.
	traces bool
	// explained means that the last exit code, though not 0, tells of no failure.
	explained bool
	lacking   string // a tool that turned out not to be installed
	profiles  int    // how many coverage files have been named
	// hits holds, for each bash script, the commands that ran.
	hits map[string]map[hit]bool

	// These name tests as the runner's own filter does.
	skip, ranAndFailed []string
}

// A verdict is a runner's word on one test.
type verdict struct {
	name    string
	id      string // what the runner's filter calls it
	outcome Outcome
	output  string
}

func (a *attempt) add(verdicts ...verdict) {
	for _, v := range verdicts {
		a.record(a.local(v.name), v.outcome, a.local(v.output))
		if v.outcome == Failed {
			a.ranAndFailed = append(a.ranAndFailed, v.id)
		}
	}
}

func (a *attempt) fail(name, id, output string) {
	a.add(verdict{name: name, id: id, outcome: Failed, output: output})
}

// local takes the checkout's place out of a text, since it differs from one checkout to the next.
func (a *attempt) local(s string) string {
	return strings.ReplaceAll(s, a.checkout.Root+string(filepath.Separator), "")
}

// breakDown records that the runner got to no test.
func (a *attempt) breakDown(why, output string) {
	if last := lastWords(output); last != "" {
		why += ": " + last
	}
	a.addBroken(a.name(), output, finding.Problem{Message: a.name() + ": " + why})
}

// addBroken records why the tests under a name could not start.
func (a *attempt) addBroken(name, output string, problems ...finding.Problem) {
	a.record(name, Failed, a.local(output))
	a.addProblems(output, problems...)
}

func (a *attempt) addProblems(output string, problems ...finding.Problem) {
	for _, problem := range problems {
		problem.Tool, problem.Message = a.runner.name, a.local(problem.Message)
		if hint := checkout.DownloadHint(output); hint != "" {
			problem.Message += " (" + hint + ")"
		}
		if !slices.Contains(a.Broken, problem) {
			a.Broken = append(a.Broken, problem)
		}
	}
}

// maxProblems bounds the compiler errors taken from one output.
const maxProblems = 20

// problemsIn finds compiler errors by a pattern whose groups are path, line and message.
func (a *attempt) problemsIn(pattern *regexp.Regexp, output string) []finding.Problem {
	var problems []finding.Problem
	for _, match := range pattern.FindAllStringSubmatch(plain(output), maxProblems) {
		problem := finding.Problem{Message: strings.TrimSpace(match[0])}
		if name, ok := a.projectPath(match[1]); ok {
			problem.Path, problem.Message = name, strings.TrimSpace(match[3])
			problem.Line, _ = strconv.Atoi(match[2])
		}
		problems = append(problems, problem)
	}
	return problems
}

// projectPath turns a path that the runner printed into that of a file in the tree.
func (a *attempt) projectPath(name string) (string, bool) {
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(a.checkout.Root, name)
	} else {
		name = filepath.Join(a.Dir, name)
	}
	name = filepath.ToSlash(name)
	return name, !leavesProject(name) && a.checkout.Files.Mode(name) != 0
}

// loaded is projectPath for a file that the tests loaded. It notices if that was the user's own.
func (a *attempt) loaded(name string) (string, bool) {
	if inTree, ok := a.projectPath(name); ok {
		return inTree, true
	}
	if rel, err := filepath.Rel(a.checkout.Original(), name); err == nil && filepath.IsLocal(rel) {
		rel = filepath.ToSlash(rel)
		// Dependency folders are shared with the user's checkout on purpose.
		a.RanOriginal = a.RanOriginal || a.checkout.Files.Mode(rel) != 0 && !strings.Contains("/"+rel, "/node_modules/")
	}
	return "", false
}

// scope returns Options.Paths relative to the target's folder, or nil if they take in all of it.
func (a *attempt) scope() []string {
	var paths []string
	for _, name := range a.options.Paths {
		if contains(name, a.Dir) {
			return nil
		} else if contains(a.Dir, name) {
			paths = append(paths, strings.TrimPrefix(name, a.Dir+"/"))
		}
	}
	return paths
}

// testFilesInScope returns the scope if it holds tests alone. Which tests a source file has is not known.
func (a *attempt) testFilesInScope() []string {
	var paths []string
	for _, name := range a.scope() {
		if !source.IsTest(path.Join(name, "_")) && !source.IsTest(name) || source.IsTestData(name) || path.Base(name) == "conftest.py" {
			return nil
		}
		paths = append(paths, "./"+name)
	}
	return paths
}

// testFiles lists the project's files in the target's folder whose names match a glob, as named from
// there. If the scope holds tests alone, it lists only those.
func (a *attempt) testFiles(globs ...string) []string {
	scope := a.testFilesInScope()
	var names []string
	for _, name := range ownFiles(a.checkout.Files, globs...) {
		rel := strings.TrimPrefix(name, a.Dir+"/")
		inScope := scope == nil || slices.ContainsFunc(scope, func(dir string) bool { return contains(path.Clean(dir), rel) })
		if contains(a.Dir, name) && inScope {
			names = append(names, rel)
		}
	}
	return names
}

// cannotMeasure says why there is no coverage, if that was asked for.
func (a *attempt) cannotMeasure(why string) {
	if why = a.name() + ": " + why; a.options.Coverage && !slices.Contains(a.Unmeasured, why) {
		a.Unmeasured = append(a.Unmeasured, why)
	}
}

// inFolder puts the target's folder before names that are relative to it.
func (a *attempt) inFolder(verdicts []verdict) []verdict {
	for i := 0; a.Dir != "." && i < len(verdicts); i++ {
		verdicts[i].name = a.Dir + "/" + verdicts[i].name
	}
	return verdicts
}

// outFile names a file in the attempt's own folder.
func (a *attempt) outFile(format string, args ...any) string {
	return filepath.Join(a.out, fmt.Sprintf(format, args...))
}

// eachOut reads the files in the attempt's own folder that match a glob.
func (a *attempt) eachOut(glob string, visit func(content []byte)) {
	for _, name := range globFiles(a.out, glob) {
		if content, err := a.checkout.ReadFile(filepath.Join(a.out, name)); err == nil {
			visit(content)
		}
	}
}

// written lists the files in the checkout that match a glob relative to the target's folder.
func (a *attempt) written(glob string) []string {
	if glob == "" {
		return nil
	}
	return globFiles(a.checkout.Dir, path.Join(globEscapes.Replace(a.Dir), glob))
}

var globEscapes = strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

func globFiles(dir, glob string) []string {
	var names []string
	_ = doublestar.GlobWalk(os.DirFS(dir), glob, func(name string, _ fs.DirEntry) error {
		names = append(names, name)
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	slices.Sort(names)
	return names
}

// removeWritten deletes reports that the tree itself holds, so that none is taken for this run's.
func (a *attempt) removeWritten(glob string) error {
	root, err := os.OpenRoot(a.checkout.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, name := range a.written(glob) {
		if err := root.Remove(name); err != nil {
			return err
		}
	}
	return nil
}

// anyOf returns a regular expression that matches exactly one of the names.
func anyOf(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, regexp.QuoteMeta(name))
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}
