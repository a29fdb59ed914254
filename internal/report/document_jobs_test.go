package report_test

import (
	"bytes"
	"image"
	"image/png"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/build/answer"
	"github.com/pawl/pawl/internal/build/buildview"
	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/cancelview"
	"github.com/pawl/pawl/internal/cancel/drive"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/testkit"
)

func sampleBuild(suffix string) *build.Result {
	fault := proof.Fault{Result: proof.Fail, Path: "b.go", Line: 3, Detail: "TestGreet fails" + suffix}
	return &build.Result{
		State: run.State{ID: "b1", Job: "build", Status: run.Failed}, Title: "Greet" + suffix, Profile: "feature" + suffix,
		Inputs: map[string]string{"task": "greet" + suffix}, Plan: "1. Write it" + suffix,
		Iterations: []build.Iteration{
			{Number: 1, Files: []string{"a.go" + suffix}, Patch: "+old" + suffix, Proof: &proof.Proof{Verdict: proof.Proved, Grade: proof.Grade{Evidence: proof.Tested}}, Review: "Too terse" + suffix, Verdict: &answer.Verdict{IssuesTotal: 1}},
			{Number: 2, Files: []string{"b.go"}, Patch: "+new", Proof: &proof.Proof{Verdict: proof.Refused, Obligations: []proof.Obligation{{Name: proof.Tests, Result: proof.Fail, Faults: []proof.Fault{fault}}}}},
		},
		Decisions: []build.Decision{{File: "plan.md", By: "person", Feedback: "shorter" + suffix}},
	}
}

func sampleCancel(suffix string) *cancel.Result {
	return &cancel.Result{
		State: run.State{ID: "c1", Job: "cancel", Status: run.Done}, Service: "practice" + suffix, Summary: "Cancelled" + suffix, Verified: true,
		FinalURL: "javascript:alert(1)" + suffix, Screenshot: "gone.png", Steps: []string{"click Cancel" + suffix},
		Approvals: []drive.Approval{{Question: "Finish?" + suffix, URL: "https://example.com/" + suffix, Approved: true, By: drive.ByPerson}},
		Writes:    []drive.Write{{Write: guard.Write{Method: "POST", URL: "/cancel" + suffix}, Fate: guard.Approved, Status: 200}},
	}
}

func TestABuildsReport(t *testing.T) {
	d := buildview.Document(sampleBuild(""))
	holds(t, d.Markdown(), "Not built after 2 iterations: Greet", "`iteration 2` · 1 file · refused", "proved · review failed", "Too terse", "tests: b.go:3: TestGreet fails", "1. Write it", "| `plan.md` | rejected | person | shorter |")
	var log strings.Builder
	if err := d.WriteSARIF(&log, "1"); err != nil {
		t.Fatal(err)
	}
	if got := gjson.Get(log.String(), "runs.0.[results.#,results.0.ruleId,results.0.level,invocations.0.executionSuccessful]").Raw; got != `[1,"tests","error",false]` {
		t.Error(got)
	}
}

func TestACancelsReportHoldsItsScreenshot(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	dir, r := t.TempDir(), sampleCancel("")
	testkit.Write(t, dir, map[string]string{"account.png": picture.String(), "other.png": "not a picture"})
	r.Screenshot, r.Approvals[0].Screenshot = filepath.Join(dir, "account.png"), filepath.Join(dir, "other.png")
	d := cancelview.Document(r)
	holds(t, d.Markdown(), "**Verified:** yes", "Finish?", "click Cancel", "| `POST /cancel` | approved | HTTP 200 |", r.Screenshot)
	if written := page(t, d); strings.Count(written, "<img") != 1 || !strings.Contains(written, `<img src="data:image/png;base64,`) {
		t.Error(written)
	}
}

func TestHostileTextAddsNothingToAnyJobsReport(t *testing.T) {
	inert(t, drawn(t, 0, func(t *report.Terminal) {
		buildview.Draw(t, sampleBuild(hostile))
		cancelview.Draw(t, sampleCancel(hostile))
	}))
	for attacked, clean := range map[*report.Document]*report.Document{
		buildview.Document(sampleBuild(hostile)):   buildview.Document(sampleBuild("")),
		cancelview.Document(sampleCancel(hostile)): cancelview.Document(sampleCancel("")),
	} {
		inert(t, attacked.Markdown()+page(t, attacked))
		got, _ := dissect(t, page(t, attacked)+render(t, attacked.Markdown()))
		want, _ := dissect(t, page(t, clean)+render(t, clean.Markdown()))
		if got["code"] = want["code"]; !maps.Equal(got, want) {
			t.Errorf("elements are %v, want %v", got, want)
		}
	}
}
