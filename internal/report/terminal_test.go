package report_test

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/fix/fixview"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/proofview"
	"github.com/pawl/pawl/internal/pullrequest"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
)

// drawn returns what a screen of so many columns shows; 0 is a pipe.
func drawn(t *testing.T, columns int, draw func(*report.Terminal)) string {
	var out strings.Builder
	terminal := report.NewTerminal(&out, false)
	terminal.ActAsScreen(columns)
	draw(terminal)
	if err := terminal.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func everyView(suffix string) func(*report.Terminal) {
	r, patches := sample(3, suffix)
	fault := proof.Fault{Result: proof.Fail, Path: "a.go" + suffix, Line: 3, Detail: "a test fails" + suffix, Output: "want 2" + suffix}
	call := run.Call{Task: "t" + suffix, Tool: "edit" + suffix, Arguments: map[string]any{"path": suffix}, Result: "ERROR: no" + suffix}
	return func(t *report.Terminal) {
		fixview.Draw(t, r)
		t.State(r.State)
		fixview.DrawPlan(t, &fix.Plan{
			Counts: r.Counts, Model: r.Model, Checks: []string{"vet" + suffix}, Warnings: r.Warnings, Rules: []fix.PlannedRule{{Rule: r.Rules[0].Rule, Found: 3, WithEdit: 1}},
			Findings: []fix.PlannedEntry{{Finding: r.Findings[0].Finding, HasEdit: true}, {UnsafeEdit: true}},
		})
		proofview.Draw(t, &proof.Proof{
			Verdict: proof.Refused, Policy: proof.Change, Sandbox: proof.Sandbox{Detail: "no bwrap" + suffix},
			Grade:       proof.Grade{Notes: []proof.Note{{Path: suffix, Text: suffix}}},
			Obligations: []proof.Obligation{{Name: proof.Scope, Result: proof.Pass, Detail: suffix}, {Name: proof.Tests, Result: proof.Fail, Faults: []proof.Fault{fault}}},
		})
		t.Calls([]run.Call{call}, true)
		t.Calls([]run.Call{call}, false)
		t.State(run.State{Status: run.Error, LastError: suffix})
		for _, q := range fixview.Questions(r, patches) {
			fixview.DrawQuestion(t, q, "1/3")
		}
		fixview.DrawPullRequest(t, &pullrequest.PullRequest{URL: suffix, Unpushed: 2})
	}
}

func TestAFixRunInAPipe(t *testing.T) {
	r, _ := sample(12, "")
	holds(t, drawn(t, 0, func(t *report.Terminal) { fixview.Draw(t, r); t.State(r.State) }), `
Findings by rule
  rule      found  fixed  escalated  failed  skipped
  rangeint     12     12          0       0        0
  errcheck      4      0          2       1        1
  total        16     12          2       1        1
`, "✓ Fixed 12 of 16 findings, 2 escalated, 1 failed, 1 skipped.\n", "\nNext     pawl review 3fa94c01be\n", "f0000013  pkg/file13.go:13")
}

func TestHostileTextStaysTextInEveryView(t *testing.T) {
	inert(t, drawn(t, 0, everyView(hostile)))
	ownColours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	if screen := ownColours.ReplaceAllString(drawn(t, 80, everyView(hostile)), ""); strings.ContainsAny(screen, "\x1b\a\u009b\u202e") {
		t.Errorf("an escape reached the screen: %q", screen)
	}
}

func TestProseAndTablesFitANarrowScreen(t *testing.T) {
	for line := range strings.Lines(drawn(t, 72, everyView(strings.Repeat(" 長い words", 20)))) {
		// An address is left whole, so that it can be copied.
		if ansi.StringWidth(line) > 72 && !strings.Contains(line, "Updated") {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestQuestionsAreOpenEscalationsThenUntestedFixes(t *testing.T) {
	r, patches := sample(3, "")
	summary := func() (got string) {
		for _, q := range fixview.Questions(r, patches) {
			got += q.Findings()[0] + map[bool]string{true: "+ ", false: " "}[q.Approvable]
		}
		return got
	}
	if got := summary(); got != "f0000004+ f0000005 f0000003+ " {
		t.Errorf("questions: %s", got)
	}
	r.Escalations[0].Cases[0].Rejected = true
	if got := summary(); got != "f0000005 f0000003+ " {
		t.Errorf("after a rejection: %s", got)
	}
}

func TestLinesAreNamedCompactly(t *testing.T) {
	lines := []proof.Line{{Path: "a", Line: 3}, {Path: "a", Line: 4}, {Path: "a", Line: 5}, {Path: "a", Line: 9}, {Path: "b", Line: 10}}
	if got := strings.Join(proofview.Places(lines), " "); got != "a:3-5,9 b:10" {
		t.Error(got)
	}
}

func TestProgressInAPipeIsALog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := report.NewProgress(&out, report.ProgressOptions{})
		p.Observe(run.Event{Type: run.PhaseEntered, Phase: "fix", Message: "Fixing"})
		p.Observe(run.Event{Level: run.Debug, Message: "hidden"})
		for done := range 25 {
			p.Observe(run.Event{Phase: "fix", Done: done, Total: 25})
			time.Sleep(time.Second)
		}
		p.Observe(run.Event{Level: run.Warning, Component: "model", Message: hostile})
		inert(t, out.String())
		got := regexp.MustCompile(`(?m)^\[\d\d:\d\d:\d\d\] `).ReplaceAllString(out.String(), "")
		const want = "[INFO] [fix] Fixing\n[INFO] [fix] Fixing: 10 of 25, about 15s left\n" +
			"[INFO] [fix] Fixing: 20 of 25, about 5s left\n[WARNING] [model] <script>"
		if !strings.HasPrefix(got, want) {
			t.Errorf("got:\n%s", got)
		}
	})
}
