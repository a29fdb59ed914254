package report_test

import (
	"fmt"
	"time"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/fix/fixview"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
)

// hostile is what no output may act on: markup, terminal escapes, mentions and CI commands.
const hostile = "<script>alert(1)</script><img src=x onerror=alert(1)></pre></details> \x1b[2J\x1b]0;title\a\u009b\u202e " +
	"@octocat fixes #12 [link](https://example.com) www.example.com ![](x) | a | `\n```\n# heading\n::error::boom\n  ::add-mask::x ##[group]y"

// sample returns a run with so many fixes and one of every other outcome. Each text that pawl does not
// write itself ends with suffix.
func sample(fixes int, suffix string) (*fix.Result, []fix.Landed) {
	r := &fix.Result{
		State: run.State{
			ID: "3fa94c01be", Job: "fix", Status: run.Done, Started: time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC), Next: "pawl review 3fa94c01be",
			Usage: run.Usage{ModelCalls: 3, InputTokens: 4200, OutputTokens: 310, CostUSD: new(0.0172)},
		},
		Branch: new("pawl/fix-3fa94c01be"), Model: "ollama:tiny" + suffix, Warnings: []string{"2 tests failed before any fix" + suffix},
		Sandbox: proof.Sandbox{Active: true}, Effort: fix.Effort{CheckRuns: 3, TestRuns: 2},
		Rules: []fix.RuleCounts{
			{Rule: "rangeint" + suffix, Counts: fix.Counts{Found: fixes, Fixed: fixes}},
			{Rule: "errcheck" + suffix, Counts: fix.Counts{Found: 4, Escalated: 2, Failed: 1, Skipped: 1}},
		},
		Commits: []fix.Commit{{ID: "0123456789abcdef", Subject: "Fix rangeint" + suffix, By: fix.Linter, Fixed: fixes}},
	}
	r.Counts = r.Rules[0].Plus(r.Rules[1].Counts)
	add := func(rule string, outcome fix.Outcome, evidence proof.Evidence, reason string) []string {
		n := len(r.Findings) + 1
		f := finding.Finding{ID: fmt.Sprintf("f%07d", n), Check: "vet", Rule: rule, Path: fmt.Sprintf("pkg/file%d.go%s", n, suffix), Line: n, Column: 2, Message: "something is amiss" + suffix}
		r.Findings = append(r.Findings, fix.Entry{Finding: f, Outcome: outcome, Evidence: evidence, Reason: reason})
		return []string{f.ID}
	}
	diff := "--- a/a.go\n+++ b/a.go\n@@ -1,3 +1,3 @@\n func f() {\n-\tfor i := 0; i < n; i++ {\n+\tfor i := range n {" + suffix + "\n"
	var patches []fix.Landed
	for i := range fixes {
		patch := fix.Landed{Rule: r.Rules[0].Rule, By: fix.Linter, Commit: r.Commits[0].ID, Grade: proof.Grade{Evidence: proof.Tested}, Diff: diff}
		if i == fixes-1 {
			patch.Evidence, patch.Untested = proof.Untested, []proof.Line{{Path: "a.go" + suffix, Line: 2}}
		}
		patch.Findings = add(patch.Rule, fix.Fixed, patch.Evidence, "")
		patches = append(patches, patch)
	}
	r.ReadFirst = []fix.Reading{{Findings: patches[fixes-1].Findings, Rule: r.Rules[0].Rule, Path: "a.go" + suffix, Line: 2, Why: "no test runs it" + suffix}}
	for _, cause := range []fix.Cause{fix.ForReview, fix.Refused} {
		reason := "the error is discarded" + suffix
		ids := add(r.Rules[1].Rule, fix.Escalated, "", reason)
		r.Escalations = append(r.Escalations, fix.Escalation{Cause: cause, Rule: r.Rules[1].Rule, Reason: reason, Findings: ids, Cases: []fix.Case{{
			Findings: ids, Reason: reason, Constraints: []string{"public API" + suffix}, Alternatives: []string{"log it" + suffix, "return it"},
			FilesExamined: []string{"a.go" + suffix}, Patch: diff, Output: "FAIL TestSave" + suffix,
		}}})
	}
	add(r.Rules[1].Rule, fix.Failed, "", "out of turns"+suffix)
	add(r.Rules[1].Rule, fix.Skipped, "", "no model"+suffix)
	return r, patches
}

func sampleDocument(fixes int, suffix string) *report.Document {
	return fixview.Document(sample(fixes, suffix))
}
