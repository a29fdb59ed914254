package testrun

import (
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

const installGems = "install Ruby, and run `bundle install` in the project"

var (
	rspecRunner = &runner{
		name: "rspec", aside: true, program: "ruby", install: installGems,
		configs: strings.Fields(`.rspec .rspec-local .simplecov spec_helper.rb rails_helper.rb`),
		detect:  detectRuby("spec", "*_spec.rb"),
		start:   func(a *attempt) (step, error) { return startRuby(a, nil, a.testFilesInScope()) },
	}
	// minitestRunner serves test-unit too, whose tests are laid out and started alike.
	minitestRunner = &runner{
		name: "minitest", aside: true, program: "ruby", install: installGems,
		configs: strings.Fields(`.simplecov test_helper.rb`),
		detect:  detectRuby("test", minitestFiles...),
		start: func(a *attempt) (step, error) {
			isOther := func(name string) bool { return !contains("test", name) }
			return startRuby(a, append([]string{}, slices.DeleteFunc(a.testFiles(minitestFiles...), isOther)...), nil)
		},
	}
	minitestFiles = strings.Fields(`*_test.rb test_*.rb *_spec.rb spec_*.rb`)
)

//go:embed reporters/pawl_ruby.rb
var rubyReporter []byte

// detectRuby finds the folders that keep matching files below a folder of tests.
func detectRuby(tests string, globs ...string) func(*git.Files) []string {
	return func(files *git.Files) (dirs []string) {
		for _, name := range ownFiles(files, globs...) {
			if dir, _, ok := strings.Cut("./"+name, "/"+tests+"/"); ok {
				dirs = append(dirs, path.Clean(dir))
			}
		}
		slices.Sort(dirs)
		return slices.Compact(dirs)
	}
}

// startRuby loads the given files, or with none starts RSpec. It goes through Bundler if that has every gem.
func startRuby(a *attempt, files, args []string) (step, error) {
	settings, err := json.Marshal(map[string]any{"root": a.checkout.Root + "/", "coverage": a.options.Coverage, "files": files})
	err = errors.Join(err,
		os.WriteFile(a.outFile("settings.json"), settings, 0o600),
		os.WriteFile(a.outFile("pawl_ruby.rb"), rubyReporter, 0o600))
	command := shell(`if bundle check >/dev/null 2>&1; then exec bundle exec "$@"; fi; exec "$@"`)
	command.Args = slices.Concat(command.Args, []string{"sh", "ruby", "-Ilib", "-Itest", a.outFile("pawl_ruby.rb")}, a.Args, args)
	return step{command, readRuby}, err
}

var (
	noRubyRunner = regexp.MustCompile(`cannot load such file -- (rspec|minitest)\b`)
	rubyFrame    = regexp.MustCompile(`([^\s:]+\.rb):(\d+):`)
)

func readRuby(a *attempt, result proc.Result) {
	a.readEvents(result, rubyProblem)
	if len(a.Tests) > 0 || result.ExitCode == 0 {
		return
	}
	if missing := noRubyRunner.FindStringSubmatch(result.Output()); missing != nil {
		a.lacking = missing[1]
	} else {
		a.breakDown("no test ran", result.Output())
	}
}

// rubyProblem blames the innermost frame of a backtrace that lies in the project.
func rubyProblem(a *attempt, output string) finding.Problem {
	_, cause, _ := strings.Cut(plain(output), "Error:")
	cause, _, _ = strings.Cut(strings.TrimSpace(cause), "\n")
	problem := finding.Problem{Message: lastWords(output)}
	if cause != "" {
		problem.Message = lastWords(cause)
	}
	for _, frame := range rubyFrame.FindAllStringSubmatch(cause+"\n"+output, -1) {
		if name, ok := a.projectPath(frame[1]); ok {
			problem.Path = name
			problem.Line, _ = strconv.Atoi(frame[2])
			break
		}
	}
	return problem
}
