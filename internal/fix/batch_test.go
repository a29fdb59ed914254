package fix

import (
	"fmt"
	"testing"

	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/run"
)

func TestBatchesGoByFunctionAndLargestFirst(t *testing.T) {
	// Each hundred lines are a function, and a finding on the first is about all of it.
	scopeOf := func(f finding.Finding) codetools.Scope {
		scope := codetools.Scope{First: f.Line / 100 * 100, Last: f.Line/100*100 + 99}
		if scope.Whole = f.Line == scope.First; scope.Whole {
			scope.Bytes = 10 * f.Line
		}
		return scope
	}
	var findings []finding.Finding
	for _, f := range []struct {
		line int
		rule string
	}{{110, "a"}, {120, "a"}, {210, "a"}, {300, "long"}, {310, "a"}, {410, "a"}, {420, "a"}, {430, "a"}, {500, "long"}, {610, "b"}, {620, "a"}} {
		findings = append(findings, finding.Finding{Path: "f", Line: f.line, Rule: f.rule})
	}
	got := ""
	for _, b := range batches(findings, scopeOf) {
		got += fmt.Sprint(b.rule, b.members, " ")
	}
	if want := "long[8] long[3 4] a[0 1 2] a[5 6 7] b[9 10] "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARunKeepsThePlanningThatItBeganWith(t *testing.T) {
	for _, askedBefore := range []bool{false, true} {
		r, err := run.Store{Home: t.TempDir()}.Create("fix", "", nil)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		for _, asked := range []bool{askedBefore, true} {
			if asked {
				err = r.Append("model-prefix", "", struct{}{})
			}
			if p, planErr := newPlanner(r); err != nil || planErr != nil || p.byFunction == askedBefore {
				t.Errorf("after a request of an earlier release (%v): %+v, %v, %v", askedBefore, p, err, planErr)
			}
		}
	}
}
