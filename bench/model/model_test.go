package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"
)

func TestSampleTakesFromEachRuleInTurn(t *testing.T) {
	var findings []fix.PlannedEntry
	for _, id := range strings.Fields("a3 a2 a1 a4 b9 c5 c6 d1 e1") {
		findings = append(findings, fix.PlannedEntry{Finding: finding.Finding{ID: id, Rule: id[:1]}, HasEdit: id == "d1", UnsafeEdit: id == "e1"})
	}
	for count, want := range map[int]string{4: "a1 b9 c5 a2 ", 30: "a1 b9 c5 a2 c6 a3 a4 "} {
		got := ""
		for _, f := range sample(findings, count) {
			got += f.ID + " "
		}
		if got != want {
			t.Errorf("a sample of %d is %s", count, got)
		}
	}
}

func TestSummaryChargesMissesToTheFixes(t *testing.T) {
	result := fix.Result{Counts: fix.Counts{Found: 3, Fixed: 2, Escalated: 1}}
	result.Usage = run.Usage{ModelCalls: 5, InputTokens: 900, OutputTokens: 100}
	calls := []run.Call{{Tool: "edit_file"}, {Tool: "complete"}, {Tool: "edit_file", Success: true}, {Tool: "complete", Success: true}, {Tool: "complete"}}
	var out strings.Builder
	if err := summarise(&out, result, calls); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`all +3 +2 +1 +0 +0`, `refused tries +2 of 3`, `calls that failed +1 of 2`, `tokens a fix +500`} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("%s is missing from:\n%s", want, &out)
		}
	}
}

func TestEveryProviderOfEmbeddingsIsKnown(t *testing.T) {
	for _, name := range []string{"openai", "gemini", "ollama"} {
		if !slices.ContainsFunc(provider.Registered(), func(info provider.Info) bool { return info.Name == name }) {
			t.Errorf("%s is not registered", name)
		}
	}
}
