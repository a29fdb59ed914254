package proof

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
)

// maxReruns bounds how often the suite runs again on each tree to tell a flaky test from a broken one.
const maxReruns = 4

// A suspect is a test that got worse with a patch, and how it has done since.
type suspect struct {
	name string
	// added means that the base has no passing run of it to compare with.
	added                   bool
	basePasses, baseFails   int
	patchPasses, patchFails int
}

// steadyFailures reruns the suite on the base and on the tree, and returns the tests that fail because
// of the patch. It warns of flaky ones, and leaves the obligation undecided where it cannot tell.
func (t *trial) steadyFailures(ctx context.Context, before *testrun.Report, tree git.Tree, worse []string) ([]string, error) {
	suspects := make([]*suspect, len(worse))
	for i, name := range worse {
		suspects[i] = &suspect{name: name, added: before.Tests[name] != testrun.Passed, patchFails: 1}
	}
	for reruns := 0; ; reruns++ {
		suspects = slices.DeleteFunc(suspects, t.clearAsFlaky)
		if slices.ContainsFunc(suspects, t.surelyBroken) {
			return t.brokenAmong(suspects), nil
		}
		if len(suspects) == 0 || reruns == maxReruns {
			t.leaveOpen(suspects)
			return nil, nil
		}
		if err := t.rerun(ctx, tree, suspects); err != nil {
			return nil, err
		}
	}
}

func (t *trial) rerun(ctx context.Context, tree git.Tree, suspects []*suspect) error {
	onPatch, onBase, err := t.rerunBoth(ctx, tree, suspects)
	if err != nil || onBase.Undecided != "" || onPatch.Undecided != "" {
		return err
	}
	for _, s := range suspects {
		if onPatch.Tests[s.name] == testrun.Passed {
			s.patchPasses++
		} else {
			s.patchFails++
		}
		switch outcome := onBase.Tests[s.name]; {
		case outcome == testrun.Passed:
			s.basePasses++
		case !s.added || outcome == testrun.Failed:
			s.baseFails++
			t.mark(&t.flakyTests, s.name)
		}
	}
	return nil
}

// clearAsFlaky clears a test that passes with the patch too. If it was never seen to fail without the
// patch, it must pass twice running.
func (t *trial) clearAsFlaky(s *suspect) bool {
	flaky := s.patchPasses > 0 && t.marked(&t.flakyTests, s.name) || s.patchPasses >= 2 && s.patchFails == 1 && !s.added
	if flaky {
		t.warn("%s is flaky: it both passed and failed on the same code, and blames no patch", s.name)
	}
	return flaky
}

func (t *trial) surelyBroken(s *suspect) bool {
	needed := 4
	switch {
	case s.patchPasses > 0 || t.marked(&t.flakyTests, s.name):
		return false
	case t.claim.Search && t.marked(&t.steadyTests, s.name):
		needed = 1
	case t.claim.Search, s.added:
		needed = 2
	}
	return s.patchFails >= needed
}

func (t *trial) brokenAmong(suspects []*suspect) []string {
	var names []string
	for _, s := range suspects {
		if s.patchPasses == 0 && !t.marked(&t.flakyTests, s.name) {
			t.mark(&t.steadyTests, s.name)
			names = append(names, s.name)
		}
	}
	return names
}

func (t *trial) leaveOpen(suspects []*suspect) {
	for _, s := range suspects {
		if s.basePasses == 0 && s.baseFails > 0 {
			t.warn("%s now fails or has another name without the patch too, and cannot judge it", s.name)
			continue
		}
		t.object(Tests, Fault{Result: Unknown, Test: s.name, Detail: s.name + " is unsteady, so it cannot be told whether the patch breaks it", Remedy: "make the test reliable, and run it again"})
	}
}
