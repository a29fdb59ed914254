// Package bite finds out whether a change's tests would notice if it were wrong. It runs them without
// the change, and then with the new code broken in one small way at a time.
package bite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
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
	// So must a new function that Plan has in backticks.
	Named map[string]bool
	Plan  string
	// Alike says that the old functions were compared with what they were, and no difference was found.
	Alike bool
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
	file  *file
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
	// Unchecked names the functions that the new tests call or the task or plan names, and that can be wrong unnoticed.
	Unchecked []string `json:"unchecked,omitempty"`
	// Unshown names the edited functions whose edit the new tests pass without.
	Unshown []string `json:"unshown,omitempty"`
	// Untried names the functions that must have a test, and that the limit of runs left undecided.
	Untried []string `json:"untried,omitempty"`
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
	change.asked, change.planned = t.Named, namesIn(t.Plan)
	without, err := t.withoutChange(ctx)
	if err != nil {
		return nil, err
	}
	if r.New = append(r.New, t.newTests(without, change)...); len(r.New) == 0 {
		return r, nil
	}
	_, failWithout := outcomeOf(without, r.New, t.textOf(change, nil))
	if r.Unbroken = t.Uncontained; r.Unbroken == "" {
		targets := change.targets(t.After.Coverage)
		if err := t.breakCode(ctx, r, change, targets); err != nil {
			return nil, err
		}
		r.Unshown = t.unshown(targets, failWithout != nil)
	}
	if len(r.Breaks) == 0 {
		r.Biting = failWithout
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

func (t *Trial) breakCode(ctx context.Context, r *Result, change *change, targets []*target) error {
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
		if len(r.Biting) > 0 && !target.needed() && time.Since(started) > timeForOptional {
			break
		}
		own, isCutShort := 0, false
		for _, b := range target.breaks {
			if own == maxRunsEach || !target.wants(b, len(r.Biting) > 0) {
				continue
			}
			if isCutShort = runs == maxRuns; isCutShort {
				break
			}
			runs, own = runs+1, own+1
			if b.Outcome, b.Tests, err = t.try(ctx, change, &b, tests, patience); err != nil {
				return err
			}
			r.note(b)
			target.seen[sighting{b.aim, b.Outcome}] = true
		}
		switch {
		case !target.needed():
		case target.unchecked():
			r.Unchecked = append(r.Unchecked, target.name)
		case isCutShort && !target.checked():
			r.Untried = append(r.Untried, target.name)
		}
	}
	return nil
}

// note records a break that ran. To notice that there is no result at all is not to bite.
func (r *Result) note(b Break) {
	if b.Outcome == invalid {
		return
	}
	if r.Breaks, r.Unbroken = append(r.Breaks, b), ""; b.aim != absence && b.aim != entry {
		r.Biting = append(r.Biting, b.Tests...)
	}
}

// unshown returns the edited functions that the tests are about, and that they also accept as they were. Such a test
// is new only because it imports a new name or shares a file with the code. An edit may also just make room for a
// feature, so one that the task does not name passes if the tests show the feature elsewhere.
func (t *Trial) unshown(targets []*target, failsWithout bool) (names []string) {
	shownElsewhere := failsWithout || slices.ContainsFunc(targets, func(other *target) bool {
		return other.checked() && (other.called || other.asked || !other.isNew)
	})
	for _, one := range targets {
		isSubject := one.asked || one.called && one.planned && !t.Alike || (one.called || one.planned) && !shownElsewhere
		if isSubject && one.asBefore() {
			names = append(names, one.name)
		}
	}
	return names
}

func (t *Trial) try(ctx context.Context, change *change, b *Break, tests []string, patience time.Duration) (Outcome, []string, error) {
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
	outcome, noticing := outcomeOf(report, tests, t.textOf(change, b))
	// A test that compares the whole result is more than one that there is a result.
	if b.aim == absence && slices.ContainsFunc(noticing, func(name string) bool { return comparedValues.MatchString(report.Output[name]) }) {
		b.aim = result
	}
	return outcome, noticing, nil
}

// textOf returns what finds a changed file by the end of its path, as it is with a break in it, if any.
func (t *Trial) textOf(change *change, b *Break) testSource {
	return func(name string) (*source.File, bool) {
		for _, f := range change.all {
			if !strings.HasSuffix("/"+f.fresh.Path, "/"+name) {
				continue
			}
			if b != nil && b.file == f {
				return source.Parse(b.Path, []byte(b.apply())), false
			}
			return f.fresh, t.IsTest(f.fresh.Path)
		}
		return nil, false
	}
}
