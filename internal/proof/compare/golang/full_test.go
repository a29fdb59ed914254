//go:build full

package golang_test

import (
	"reflect"
	"testing"
)

func TestRightFixesAreCompared(t *testing.T) {
	wantAll(t, "pairs", 1, "compared")
	wantAll(t, "service", 1, "compared")
}

func TestSlipsInSeveralPackagesHaveWitnesses(t *testing.T) { wantAll(t, "service", 2, "witness: ") }

func TestTheSameTreesGiveTheSameOutcomes(t *testing.T) {
	first, second := compareVersion(t, fixture("pairs"), 2), compareVersion(t, fixture("pairs"), 2)
	for i, outcome := range first.Outcomes {
		if !reflect.DeepEqual(outcome, second.Outcomes[i]) {
			again := second.Outcomes[i]
			t.Errorf("%s, of %d inputs; then %s, of %d", verdict(outcome), outcome.Inputs, verdict(again), again.Inputs)
		}
	}
}
