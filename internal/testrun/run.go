package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

// Options say how much to run and to measure.
type Options struct {
	// Paths narrows the run to the tests of these files and folders, where the runner can. Nil is all.
	Paths []string
	// Only names tests of an earlier report. Those run, and as few others as the runners allow.
	Only []string
	// Coverage measures the lines that passing tests run; with Only, those that any test runs.
	Coverage bool
	// Measured tells the files whose lines are asked about. A runner may leave the others out. Nil is all.
	Measured func(path string) bool
	// NoLint leaves out the linting that a runner does beside the tests.
	NoLint bool
	// Fresh runs every test again, even if the runner remembers its result.
	Fresh bool
	// Tolerated names the tests that fail on the base. What a failing test runs is no evidence, so where
	// only these fail, coverage is measured again without them; any other failure leaves it unmeasured.
	Tolerated []string
	// Env is added to the environment of each command.
	Env []string
	// Contained cuts the tests off from the network and from every cache, whatever the user's config opens.
	Contained bool
}

const (
	maxPrinted = 128 << 20
	exitKilled = 128 + 9
)

// Run runs the suite, while no other suite of the project runs that could reach the same port. The error is
// for a runner that cannot start and for an ended context; all else is in the report.
func (s *Suite) Run(ctx context.Context, checkout *checkout.Checkout, options Options) (Report, error) {
	report := newReport()
	if !options.Contained {
		unlock, err := checkout.LockTests(ctx)
		if err != nil {
			return report, err
		}
		defer unlock()
	}
	if len(options.Only) > 0 {
		options.Paths, options.NoLint = filesOfTests(checkout.Files, options.Only), true
	}
	built := map[prelude]bool{}
	for _, t := range s.targets {
		if !t.concerns(options.Paths) {
			continue
		}
		a := &attempt{target: t, checkout: checkout, options: options, traces: len(options.Only) > 0}
		if options.Paths == nil && !t.runner.picksByName {
			a.options.Only = nil
		}
		if err := a.runAfter(ctx, built); err != nil {
			return report, err
		}
		if err := a.discountFailures(ctx, report.addOutcomes(a)); err != nil {
			return report, err
		}
		report.addMeasurements(a)
		if report.Undecided != "" {
			break
		}
	}
	return report, nil
}

// filesOfTests returns the files that hold the named tests, or nil if a name does not tell.
func filesOfTests(files *git.Files, names []string) []string {
	var paths []string
	for _, name := range names {
		file, _, _ := strings.Cut(strings.Replace(name, "::", " > ", 1), " > ")
		if files.Mode(file) == 0 {
			file = goTestFile(files.List, name)
		}
		if file == "" {
			return nil
		}
		paths = append(paths, file)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (t *target) concerns(paths []string) bool {
	return len(paths) == 0 || slices.ContainsFunc(paths, func(name string) bool { return contains(t.Dir, name) || contains(name, t.Dir) })
}

// addOutcomes returns the names that an attempt's failed tests have in the whole report.
func (r *Report) addOutcomes(a *attempt) (failed []string) {
	for _, name := range slices.Sorted(maps.Keys(a.Tests)) {
		if recorded := r.record(name, a.Tests[name], a.Output[name]); a.Tests[name] == Failed {
			failed = append(failed, recorded)
		}
	}
	r.Broken, r.Undecided = append(r.Broken, a.Broken...), a.Undecided
	return failed
}

func (r *Report) addMeasurements(a *attempt) {
	r.RanOriginal = r.RanOriginal || a.RanOriginal
	r.Unmeasured = append(r.Unmeasured, a.Unmeasured...)
	for name, lines := range a.Coverage {
		for line, ran := range lines {
			r.coverLine(name, line, ran)
		}
	}
}

// discountFailures takes out of the coverage whatever only failing tests ran.
func (a *attempt) discountFailures(ctx context.Context, failed []string) error {
	if len(a.ranAndFailed) == 0 || !a.options.Coverage || a.runner.apart || a.traces {
		return nil
	}
	a.Coverage = nil
	if a.options.Measured != nil && !slices.ContainsFunc(a.checkout.Files.Paths(), a.options.Measured) {
		return nil
	}
	unexpected := slices.ContainsFunc(failed, func(name string) bool { return !slices.Contains(a.options.Tolerated, name) })
	if unexpected || !a.runner.canSkip || a.Undecided != "" {
		a.cannotMeasure("some tests fail, and what they ran cannot be told from the rest")
		return nil
	}
	again := &attempt{target: a.target, checkout: a.checkout, options: a.options, skip: a.ranAndFailed}
	err := again.run(ctx)
	if err == nil && len(again.ranAndFailed) == 0 && again.Undecided == "" {
		a.Coverage = again.Coverage
	} else {
		a.cannotMeasure("without the tests that fail, others do")
	}
	return err
}

// runAfter runs the attempt after its workspace's prelude, unless that is among those that have run.
func (a *attempt) runAfter(ctx context.Context, done map[prelude]bool) error {
	if a.Report = newReport(); a.prelude.script != "" && !done[a.prelude] {
		command := shell(a.prelude.script)
		command.Dir = a.prelude.dir
		if err := a.execute(ctx, mustPass("the workspace's build", command)); err != nil || len(a.Tests) > 0 || a.Undecided != "" {
			return err
		}
		done[a.prelude] = true
	}
	return a.run(ctx)
}

// mustPass is a step without which no test can run.
func mustPass(what string, command proc.Command) step {
	return step{command, func(a *attempt, result proc.Result) {
		if result.ExitCode != 0 {
			a.queue = nil
			a.breakDown(what+" failed", result.Output())
		}
	}}
}

func (a *attempt) run(ctx context.Context) (err error) {
	a.Report, a.hits = newReport(), map[string]map[hit]bool{}
	if !a.checkout.Files.IsDir(a.Dir) {
		a.breakDown("the folder is gone", "")
		return nil
	}
	if a.out, err = os.MkdirTemp(a.checkout.Scratch, "tests"); err != nil {
		return err
	}
	first, err := a.runner.start(a)
	for a.next(first); err == nil && len(a.queue) > 0 && a.Undecided == ""; {
		next := a.queue[0]
		a.queue = a.queue[1:]
		err = a.execute(ctx, next)
	}
	if missing, ok := errors.AsType[*exec.Error](err); ok {
		a.lacking = missing.Name
	}
	if a.lacking != "" && a.incidental {
		a.Report = newReport()
		a.record(a.name(), Failed, a.lacking+" is not installed")
		return nil
	} else if a.lacking != "" {
		return a.missing(a.lacking)
	}
	if err == nil && a.options.Coverage && a.runner.cover != nil && a.Undecided == "" {
		a.runner.cover(a)
	}
	return err
}

func (a *attempt) execute(ctx context.Context, s step) error {
	command := s.command
	command.Dir, command.Timeout, command.MaxOutput = cmp.Or(command.Dir, a.Dir), a.Timeout.Or(defaultTimeout), maxPrinted
	command.Env = slices.Concat(a.env, command.Env, a.options.Env)
	start := a.checkout.RunTests
	if a.options.Contained {
		start = a.checkout.RunContained
	}
	result, err := start(ctx, command)
	switch {
	case err != nil:
		return err
	case result.TimedOut:
		a.Undecided = fmt.Sprintf("the tests (%s) did not end within %s", a.name(), command.Timeout)
	case result.Flooded:
		a.Undecided = fmt.Sprintf("the tests (%s) printed more than %d MB", a.name(), maxPrinted>>20)
	case result.Exceeded != "":
		a.Undecided = fmt.Sprintf("the tests (%s) %s", a.name(), result.Exceeded)
	case result.ExitCode == exitKilled:
		a.Undecided = fmt.Sprintf("the tests (%s) were killed, perhaps for want of memory", a.name())
	case result.ExitCode == exitNotFound && a.absentProgram(a.checkout) != "":
		a.lacking = a.absentProgram(a.checkout)
	default:
		s.read(a, result)
		// An exit code has the last word: no failure may hide behind a list of passes.
		if result.ExitCode != 0 && len(a.Output) == 0 && len(a.queue) == 0 && !a.explained {
			a.fail(a.name(), "", fmt.Sprintf("%s\nexit code %d", result.Output(), result.ExitCode))
		}
	}
	return nil
}
