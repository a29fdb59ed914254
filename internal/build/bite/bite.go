// Package bite finds out whether a change's tests would notice if it were wrong. It runs them without
// the change, and then with the new code broken in one small way at a time.
package bite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
)

// A Trial is a change whose tests pass.
type Trial struct {
	Repo    *git.Repo
	Tree    git.Tree
	Changes []git.Change
	// Before and After are the runs of the whole suite on the base and on Tree.
	Before, After *testrun.Report
	IsTest        func(path string) bool
	// Keep tells the files besides tests that stay when the change is taken away, such as manifests.
	Keep func(path string) bool
	// Named are the words of the task. A function of such a name must have a test, whatever else has one.
	Named map[string]bool
	Run   func(context.Context, git.Tree, testrun.Options) (*testrun.Report, error)
	// Uncontained says why broken code, which may do anything, cannot be run safely. None is run then.
	Uncontained string
}

// An Outcome is what the new tests made of broken code.
type Outcome string

// The outcomes.
const (
	Noticed Outcome = "noticed" // a test's own check failed
	Crashed Outcome = "crashed" // it raised an error or hung, which needs no check
	Missed  Outcome = "missed"  // they all passed
	invalid Outcome = "invalid" // it did not compile or load
)

// A Break is one way in which the new code was broken.
type Break struct {
	Path     string  `json:"path"`
	Line     int     `json:"line"`
	Function string  `json:"function,omitempty"`
	What     string  `json:"what"`
	Outcome  Outcome `json:"outcome"`
	// Tests are those that noticed.
	Tests []string `json:"tests,omitempty"`

	aim   aim
	apply func() string
}

func (b Break) String() string {
	return fmt.Sprintf("%s:%d: %s (%s)", b.Path, b.Line, b.What, b.Outcome)
}

// A Result is what a trial showed.
type Result struct {
	// New are the tests that pass with the change and not without it.
	New []string `json:"new_tests"`
	// Biting are those of them that noticed a break. Where nothing could be broken, they are those
	// whose own check fails without the change.
	Biting []string `json:"biting_tests"`
	Breaks []Break  `json:"breaks"`
	// Unchecked names the functions that the new tests call or the task names, and whose results no test looks at.
	Unchecked []string `json:"unchecked,omitempty"`
	// Unbroken says why no code was broken, if none was.
	Unbroken string `json:"unbroken,omitempty"`
}

// With returns the breaks that had an outcome.
func (r *Result) With(outcome Outcome) []Break {
	return slices.DeleteFunc(slices.Clone(r.Breaks), func(b Break) bool { return b.Outcome != outcome })
}

const (
	maxRuns         = 30
	maxRunsEach     = 6 // for one function
	timeForOptional = 30 * time.Second
)

// Judge runs the trial. It fails only if the tests cannot be run.
func (t *Trial) Judge(ctx context.Context) (*Result, error) {
	r := &Result{New: []string{}, Biting: []string{}, Breaks: []Break{}}
	change := read(t.Changes, t.IsTest)
	change.named = t.Named
	without, err := t.withoutChange(ctx)
	if err != nil {
		return nil, err
	}
	if r.New = append(r.New, t.newTests(without, change)...); len(r.New) == 0 {
		return r, nil
	}
	if r.Unbroken = t.Uncontained; r.Unbroken == "" {
		if err := t.breakCode(ctx, r, change.targets(t.After.Coverage)); err != nil {
			return nil, err
		}
	}
	if len(r.Breaks) == 0 {
		_, r.Biting = outcomeOf(without, r.New)
	}
	r.Biting = append([]string{}, slices.Compact(slices.Sorted(slices.Values(r.Biting)))...)
	return r, nil
}

// withoutChange runs the new tests on the old code.
func (t *Trial) withoutChange(ctx context.Context) (*testrun.Report, error) {
	edits, keepsAny := git.Edits{}, false
	for _, change := range t.Changes {
		if t.IsTest(change.Path) || t.Keep(change.Path) {
			keepsAny = true
			continue
		}
		if _, isRestored := edits[change.Path]; !isRestored {
			edits[change.Path] = nil
		}
		if change.OldMode != 0 {
			edits[change.OldPath] = append([]byte{}, change.Before...)
		}
	}
	if !keepsAny {
		return t.Before, nil
	}
	if len(edits) == 0 {
		return t.After, nil
	}
	tree, err := t.Repo.Write(ctx, t.Tree, edits)
	if err != nil {
		return nil, err
	}
	// A run that hangs has not passed, and ending a hang may be the very change.
	return t.Run(ctx, tree, testrun.Options{})
}

// newTests leaves out the old tests that only went missing because a neighbour did not compile.
func (t *Trial) newTests(without *testrun.Report, change *change) []string {
	var own, neighbours []string
	for _, name := range slices.Sorted(maps.Keys(t.After.Tests)) {
		switch then := without.Tests[name]; {
		case t.After.Tests[name] != testrun.Passed:
		case then == testrun.Passed:
			// A test that shares a file with the code was taken away with it.
			if namesAny(name, change.inlineTests) {
				own = append(own, name)
			}
		case then == testrun.Failed, t.Before.Tests[name] != testrun.Passed, namesAny(name, change.editedTests):
			own = append(own, name)
		default:
			neighbours = append(neighbours, name)
		}
	}
	if own == nil {
		return neighbours // A table of cases that they share may have grown.
	}
	return own
}

func (t *Trial) breakCode(ctx context.Context, r *Result, targets []*target) error {
	r.Unbroken = "pawl found nothing in the change that it knows how to break"
	if len(targets) == 0 {
		return nil
	}
	// A test that cannot pass alone, or cut off from the network, would seem to notice everything.
	started := time.Now()
	control, err := t.Run(ctx, t.Tree, testrun.Options{Only: r.New, Contained: true})
	if err != nil {
		return err
	}
	tests := slices.DeleteFunc(slices.Clone(r.New), func(name string) bool { return control.Tests[name] != testrun.Passed })
	if len(tests) == 0 {
		r.Unbroken = "the new tests do not pass by themselves with no network"
		return nil
	}
	patience, runs := time.Minute+5*time.Since(started), 0
	for _, target := range targets {
		if len(r.Biting) > 0 && !target.needed && time.Since(started) > timeForOptional {
			break
		}
		for _, b := range target.breaks[:min(len(target.breaks), maxRunsEach, maxRuns-runs)] {
			runs++
			if b.Outcome, b.Tests, err = t.try(ctx, b, tests, patience); err != nil {
				return err
			}
			if b.Outcome != invalid {
				r.Breaks, r.Biting, r.Unbroken = append(r.Breaks, b), append(r.Biting, b.Tests...), ""
				target.learn(b)
			}
			if target.checked && len(r.Biting) > 0 {
				break
			}
		}
		if target.needed && target.ignored && !target.checked {
			r.Unchecked = append(r.Unchecked, target.name)
		}
	}
	return nil
}

func (t *Trial) try(ctx context.Context, b Break, tests []string, patience time.Duration) (Outcome, []string, error) {
	tree, err := t.Repo.Write(ctx, t.Tree, git.Edits{b.Path: []byte(b.apply())})
	if err != nil {
		return "", nil, err
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	report, err := t.Run(limited, tree, testrun.Options{Only: tests, Contained: true})
	switch {
	case ctx.Err() != nil:
		return "", nil, ctx.Err()
	case limited.Err() != nil, err == nil && report.Undecided != "":
		return Crashed, nil, nil
	case err != nil:
		return "", nil, err
	}
	outcome, noticing := outcomeOf(report, tests)
	return outcome, noticing, nil
}
