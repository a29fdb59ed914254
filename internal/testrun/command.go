package testrun

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/source"
)

// commandRunner runs any shell command.
var commandRunner = &runner{
	name:  "tests",
	start: startScript,
	cover: coverCommand,
}

// The exit codes by which a shell says that it could not start a program.
const (
	exitNotExecutable = 126
	exitNotFound      = 127
)

func shell(script string) proc.Command { return proc.Command{Args: []string{"sh", "-c", script}} }

func startScript(a *attempt) (step, error) {
	untraced := step{withV8Coverage(a, shell(a.script)), readScript}
	err := errors.Join(a.removeWritten(a.JUnit), a.removeWritten(a.LCOV))
	if err != nil || !a.options.Coverage {
		return untraced, err
	}
	command, err := withBashTrace(a, untraced.command, "all")
	return step{command, func(a *attempt, result proc.Result) {
		hits := a.bashHits("all.*")
		if result.ExitCode != 0 && len(hits) > 0 {
			a.next(untraced) // Tracing may be why it failed.
			return
		}
		a.addHits(hits)
		readScript(a, result)
	}}, err
}

func readScript(a *attempt, result proc.Result) {
	if a.JUnit != "" {
		if err := a.readJUnit(a.JUnit); err != nil {
			a.breakDown(err.Error(), result.Output())
		}
		return
	}
	for _, v := range parseTAP(plain(string(result.Stdout))) {
		if a.Dir != "." {
			v.name = a.Dir + ": " + v.name
		}
		a.add(v)
	}
	switch {
	case len(a.Tests) > 0:
	case result.ExitCode == 0:
		a.record(a.name(), Passed, "")
	case result.ExitCode == exitNotFound || result.ExitCode == exitNotExecutable:
		a.breakDown(fmt.Sprintf("exit code %d", result.ExitCode), result.Output())
	}
}

// callsIn returns the simple commands of a script, each as words without their quotes.
func callsIn(script string) [][]string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var calls [][]string
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			calls = append(calls, literals(call.Args))
		}
	}
	return calls
}

func literals(words []*syntax.Word) []string {
	var texts []string
	for _, word := range words {
		text, _ := expand.Literal(&expand.Config{}, word)
		texts = append(texts, text)
	}
	return texts
}

var interpreters = strings.Fields(`sh bash dash zsh ksh . source bats python python3 node tsx deno ruby perl php`)

// namedFiles lists the files that a script runs or takes its settings from. Any other file that it
// names is what it tests.
func namedFiles(files *git.Files, top, script string) []string {
	var named []string
	dir := top
	for _, words := range callsIn(script) {
		if words[0] == "cd" && len(words) > 1 {
			dir = path.Join(dir, words[1])
		}
		isProgram := true
		for i, word := range words {
			isFlag := strings.HasPrefix(word, "-")
			isOption := isFlag || i > 0 && strings.HasPrefix(words[i-1], "-")
			if _, value, ok := strings.Cut(word, "="); ok {
				word = value
			}
			name := path.Join(dir, word)
			if files.Mode(name) != 0 && (isProgram || source.IsTest(name) || isOption && matchesAny(settingsFiles, path.Base(name))) {
				named = append(named, name)
			}
			isProgram = isProgram && isFlag || slices.Contains(interpreters, path.Base(word))
		}
	}
	return named
}
