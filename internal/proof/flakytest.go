package proof

import (
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
)

// A test that fails one time in five fails eight times running once in 400,000, and five times once in 3,000.
const (
	// hopeless is how many failures running show that a test is broken, although it may be flaky.
	hopeless = 8
	// convincing is that number for a test that has passed every time without the patch.
	convincing = 5
	// likely, at once in 125, stands in for that where a wrong refusal costs only a model's next try.
	likely = 3
	// confirming is that number for a test that an earlier patch was shown to break.
	confirming = 2
)

// A rerun runs some tests again on a tree, with as few others as the runner allows. With no names it runs all.
type rerun func(tree git.Tree, names []string) (*testrun.Report, error)

func (p *Prover) rerunner(ctx context.Context) rerun {
	return func(tree git.Tree, names []string) (*testrun.Report, error) {
		if len(names) > maxRetested {
			names = nil
		}
		return p.runTests(ctx, tree, testrun.Options{Fresh: true, Only: names})
	}
}

// maxRetested keeps the names of tests within a command line.
const maxRetested = 200

// steadyBase returns a base's report in which a failed test counts as passed if it ever passes.
// Only the others are tolerated when they fail with a patch.
func (m *memory) steadyBase(again rerun, tree git.Tree, first *testrun.Report) (*testrun.Report, error) {
	failing := slices.DeleteFunc(namesWith(first, testrun.Failed), m.failingTests.has)
	if len(failing) == 0 || first.Undecided != "" {
		return first, nil
	}
	steady := *first
	steady.Tests = maps.Clone(first.Tests)
	for runs := 1; len(failing) > 0 && runs < hopeless; runs++ {
		report, err := again(tree, failing)
		if err != nil {
			return nil, err
		}
		if report.Undecided != "" {
			steady.Undecided = report.Undecided
			return &steady, nil
		}
		// A crash hides the tests after it, which may now have run for the first time.
		for _, name := range namesWith(report, testrun.Passed) {
			if steady.Tests[name] == testrun.Failed {
				m.flakyTests.add(name)
			}
			steady.Tests[name] = testrun.Passed
		}
		failing = slices.DeleteFunc(failing, func(name string) bool {
			// A package or command stands for itself only while it fails.
			if m.absent(report, name) {
				delete(steady.Tests, name)
			}
			return steady.Tests[name] != testrun.Failed
		})
		if len(first.Broken) > 0 && slices.Equal(first.Broken, report.Broken) && len(namesWith(report, testrun.Passed)) == 0 {
			break // Code that does not compile is not flaky.
		}
	}
	m.failingTests.add(failing...)
	return &steady, nil
}

// A suspect is a test that got worse with a patch, and how it has done since.
type suspect struct {
	name string
	// added means that the base has no passing run of it to compare with.
	added bool
	// renamed means that the base no longer has a test of that name, as when names hold a time or an address.
	renamed       bool
	passes, fails int
}

// A hearing sorts the tests that got worse with a patch.
type hearing struct {
	broken, flaky, renamed, unsteady []string
}

// hear reruns the tests that got worse on a tree, until each is shown to be broken by it or flaky.
// Enough is convincing or likely.
func (m *memory) hear(again rerun, base, tree git.Tree, before *testrun.Report, worse []string, enough int) (hearing, error) {
	var h hearing
	suspects := make([]*suspect, len(worse))
	for i, name := range worse {
		suspects[i] = &suspect{name: name, added: before.Tests[name] != testrun.Passed, fails: 1}
	}
	alone := true
	for runs := 1; ; runs++ {
		suspects = slices.DeleteFunc(suspects, func(s *suspect) bool { return m.acquits(s, &h) })
		if slices.ContainsFunc(suspects, func(s *suspect) bool { return m.convicts(s, alone, enough) }) {
			h.broken = namesOf(slices.DeleteFunc(suspects, func(s *suspect) bool { return s.passes > 0 }))
			m.brokenTests.add(h.broken...)
			return h, nil
		}
		if len(suspects) == 0 || runs > hopeless+convincing {
			h.unsteady = namesOf(suspects)
			return h, nil
		}
		var err error
		if alone, err = m.hearAgain(again, base, tree, suspects, alone, runs); err != nil {
			return h, err
		}
	}
}

// hearAgain runs the suspects once more. It runs them alone for as long as they fail so: a test that
// fails after others may pass by itself. The base runs too where it may show that one is flaky.
func (m *memory) hearAgain(again rerun, base, tree git.Tree, suspects []*suspect, alone bool, runs int) (stillAlone bool, err error) {
	var only []string
	if alone {
		only = namesOf(suspects)
	}
	onPatch, err := again(tree, only)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(only, func(name string) bool { return onPatch.Tests[name] == testrun.Passed }) {
		return m.hearAgain(again, base, tree, suspects, false, 1)
	}
	inDoubt := func(s *suspect) bool { return !s.added && (s.passes > 0 || runs == 1 && !m.brokenTests.has(s.name)) }
	if slices.ContainsFunc(suspects, inDoubt) {
		onBase, err := again(base, only)
		if err != nil {
			return false, err
		}
		lost := slices.DeleteFunc(slices.Clone(suspects), func(s *suspect) bool { return s.added || onBase.Tests[s.name] == testrun.Passed })
		if alone && len(lost) > 0 {
			return m.hearAgain(again, base, tree, suspects, false, 1)
		}
		for _, s := range lost {
			s.renamed = m.absent(onBase, s.name)
			m.flakyTests.add(s.name)
		}
	}
	for _, s := range suspects {
		switch {
		case onPatch.Tests[s.name] == testrun.Passed, s.added && m.absent(onPatch, s.name):
			s.passes++
		case onPatch.Undecided == "":
			s.fails++
		}
	}
	return alone, nil
}

// absent reports whether a run that went well had no test of some name.
func (m *memory) absent(report *testrun.Report, name string) bool {
	newFailure := slices.ContainsFunc(namesWith(report, testrun.Failed), func(name string) bool { return !m.failingTests.has(name) })
	return report.Tests[name] == "" && report.Undecided == "" && len(report.Tests) > 0 && !newFailure
}

// acquits clears a test that passes with the patch too. If it was never seen to fail without the patch,
// it must pass more often than it fails.
func (m *memory) acquits(s *suspect, h *hearing) bool {
	switch {
	case s.renamed:
		h.renamed = append(h.renamed, s.name)
	case s.passes > 0 && m.flakyTests.has(s.name), s.passes > s.fails:
		h.flaky = append(h.flaky, s.name)
	default:
		return false
	}
	return true
}

// convicts asks more of a test that is flaky, or that passed alone.
func (m *memory) convicts(s *suspect, failsAlone bool, enough int) bool {
	switch {
	case s.passes > 0:
		return false
	case m.flakyTests.has(s.name) || !failsAlone:
		return s.fails >= hopeless
	case s.added || m.brokenTests.has(s.name):
		return s.fails >= confirming
	}
	return s.fails >= enough
}

func namesOf(suspects []*suspect) []string {
	var names []string
	for _, s := range suspects {
		names = append(names, s.name)
	}
	return names
}
