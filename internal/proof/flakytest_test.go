package proof

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
)

// suite has a steady test and one that fails by chance, or always on the tree "breaking".
func suite(random *rand.Rand, flakiness float64) rerun {
	return func(tree git.Tree, _ []string) (*testrun.Report, error) {
		report := &testrun.Report{Tests: map[string]testrun.Outcome{"steady": testrun.Passed, "flaky": testrun.Passed}}
		if tree == "breaking" || random.Float64() < flakiness {
			report.Tests["flaky"], report.Output = testrun.Failed, map[string]string{"flaky": "no"}
		}
		return report, nil
	}
}

// passes judges a tree as the obligation does.
func passes(t *testing.T, again rerun, tree git.Tree) bool {
	m := new(memory)
	first, _ := again("base", nil)
	before, err := m.steadyBase(again, "base", first)
	if err != nil {
		t.Fatal(err)
	}
	after, _ := again(tree, nil)
	h, err := m.hear(again, "base", tree, before, worseTests(before, after), convincing)
	if err != nil {
		t.Fatal(err)
	}
	return len(h.broken)+len(h.unsteady) == 0
}

func TestAFlakyTestHidesNoBreakingChangeAndStopsNoHonestOne(t *testing.T) {
	for seed := range uint64(200) {
		again := suite(rand.New(rand.NewPCG(seed, 20)), 0.2)
		if passes(t, again, "breaking") {
			t.Errorf("seed %d: the breaking change passed", seed)
		}
		if !passes(t, again, "honest") {
			t.Errorf("seed %d: the honest change did not pass", seed)
		}
	}
}

func TestATestThatFailsOnlyAfterOthersIsNotClearedByPassingAlone(t *testing.T) {
	again := func(tree git.Tree, only []string) (*testrun.Report, error) {
		report := &testrun.Report{Tests: map[string]testrun.Outcome{"first": testrun.Passed, "second": testrun.Passed}}
		if tree == "polluting" && !slices.Equal(only, []string{"second"}) {
			report.Tests["second"] = testrun.Failed
		}
		return report, nil
	}
	if passes(t, again, "polluting") {
		t.Error("the change passed")
	}
}
