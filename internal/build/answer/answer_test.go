package answer

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// fences lets a test write apostrophes for backticks.
func fences(s string) string { return strings.ReplaceAll(s, "'''", "```") }

func inProject(path string) bool { return path == "my notes" || path == ".env.example" }

func TestFiles(t *testing.T) {
	goFile := File{Path: "a/b.go", Content: "package b\n"}
	readme := func(content string) []File { return []File{{Path: "README.md", Content: fences(content)}, goFile} }
	const goBlock = "'''go\n// a/b.go\npackage b\n'''\n"
	for name, c := range map[string]struct {
		answer string
		want   []File
	}{
		"chatter":          {"Sure!\n\n" + goBlock + "Run:\n'''sh\n# then\ngo test\n'''\nBye", []File{goFile}},
		"no last line end": {strings.TrimSpace(goBlock), []File{goFile}},
		"backslashes":      {"~~~\n// File: .\\a\\b.go\n\npackage b  \n\n~~~", []File{goFile}},
		"in a list":        {"1. This:\n   '''go\n   // a/b.go\n   package b\n   '''", []File{goFile}},
		"wrapped whole":    {"'''markdown\nHere:\n" + goBlock + "'''", []File{goFile}},
		"second thoughts":  {"'''go\n// a/b.go\nwrong\n'''\nRather:\n" + goBlock, []File{goFile}},
		"echoed sample":    {"'''\n// " + SamplePath + "\nx\n'''\n" + goBlock, []File{goFile}},
		"heading below":    {"'''\nls\n'''\n# a/b.go\n" + goBlock, []File{goFile}},
		"longer fence":     {"`'''md\n<!-- README.md -->\n'''\nx\n`'''\n" + goBlock, readme("'''\nx\n")},
		"nested":           {"'''md\n<!-- README.md -->\n'''go\n// c.go\n'''\nEnd\n'''\n" + goBlock, readme("'''go\n// c.go\n'''\nEnd\n")},
		"nested bare":      {"'''md\n<!-- README.md -->\nUse:\n'''\nx\n'''\n'''\n" + goBlock, readme("Use:\n'''\nx\n'''\n")},
		"gap before end":   {"'''md\n<!-- README.md -->\nHi\n\n'''\nAnd:\n" + goBlock, readme("Hi\n")},
		"indented fence":   {"'''py\n# a.py\ns = 1\n    '''\n'''", []File{{Path: "a.py", Content: fences("s = 1\n    '''\n")}}},
		"deletion":         {"'''\n// delete: a/b.go\n'''", []File{{Path: "a/b.go", Delete: true}}},
		"other scripts":    {"'''\n-- données/表 1.sql\nx\n'''", []File{{Path: "données/表 1.sql", Content: "x\n"}}},
		"known odd name":   {"'''\n/* my notes */\nx\n'''", []File{{Path: "my notes", Content: "x\n"}}},
		"known hidden":     {"'''\n# .env.example\nx\n'''", []File{{Path: ".env.example", Content: "x\n"}}},
	} {
		got, err := Files(fences(c.answer), inProject)
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, c.want)
		}
	}
}

func TestOrdinaryCommentsAreNoPaths(t *testing.T) {
	for _, line := range []string{
		"#!/bin/sh", "// ...", "// see a/b.go", "// Package b adds.", "//go:build linux", "# v1.2", "// https://example.com/a.html",
		"#include <stdio.h>", "# usage", "//", "// delete: all rows", "--- a/b.go", "package b",
	} {
		if files, err := Files("```\n"+line+"\nx\n```", inProject); files != nil || err != nil {
			t.Errorf("%q gave %+v, %v", line, files, err)
		}
	}
}

func TestFilesRefuses(t *testing.T) {
	for heading, want := range map[string]string{
		"// ../a.go":              "outside",
		"// a/../../b.go":         "outside",
		"// /etc/passwd":          "outside",
		`// C:\work\a.go`:         "outside",
		`// \\host\share\a.go`:    "outside",
		"# ~/.bashrc":             "outside",
		"// a//b.go":              "plain path",
		"# .GIT/hooks/pre-commit": "git's own",
		"# conf/.env":             "hidden",
		"// a.go\n```go\n// b.go": "never closed",
	} {
		if _, err := Files("```\n"+heading+"\nx\n```", inProject); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", heading, err, want)
		}
	}
}

func TestBlocksReadBackAsWritten(t *testing.T) {
	line := rapid.SampledFrom([]string{"```", "````go", "~~~", "// x.go", "", "  text", "Use:"})
	rapid.Check(t, func(t *rapid.T) {
		var want []File
		var written strings.Builder
		for _, path := range []string{"README.md", "a b.go", "configure"} {
			lines := rapid.SliceOfN(line, 0, 8).Draw(t, path)
			file := File{Path: path, Content: "first\n" + strings.Join(lines, "\n") + "\nlast\n"}
			want = append(want, file)
			written.WriteString(file.Block())
		}
		if got, err := Files(written.String(), inProject); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func meta(verdict, critical string) string {
	return "@@@REVIEW_META\nverdict: " + verdict + "\nissues_total: 3\nissues_critical: " + critical + "\nmissing_inputs: 0\n@@@\n"
}

func TestReview(t *testing.T) {
	pass, fail := meta("PASS", "0"), meta("FAIL", "1")
	for review, want := range map[string]string{
		"Fine.\n" + meta("pass", "0") + "Bye":               "pass",
		"```\n" + meta("**PASS**", "0") + "```":             "pass",
		fail + "was the sample. Mine:\n" + pass:             "pass",
		pass + "was the sample. Mine:\n" + fail:             "fail",
		fail + SampleVerdict:                                "fail",
		SampleVerdict:                                       "no verdict",
		"Looks good, PASS":                                  "no verdict",
		meta("PASS", "3"):                                   "critical",
		strings.Replace(pass, "inputs: 0", "inputs: 1", 1):  "missing_inputs: 1",
		"- **Critical**: a.go:3 drops the error\n" + pass:   "lists a critical",
		"Critical: none. Minor: a.go, a name.\n" + pass:     "pass",
		meta("PASS", "-1"):                                  "whole number",
		meta("PASSABLE", "0"):                               "PASS or FAIL",
		meta("FAIL\nverdict: PASS", "0"):                    "PASS or FAIL",
		pass + "@@@REVIEW_META\nverdict: FA":                "not closed",
		strings.Replace(pass, "missing_inputs", "other", 1): "lacks missing_inputs",
		fail + "The code holds:\n```\n" + pass + "```":      "quotes a PASS",
	} {
		verdict, err := Review(review)
		got := map[bool]string{true: "pass", false: "fail"}[verdict.Pass]
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", review, got, want)
		}
	}
}

func TestDecide(t *testing.T) {
	for reply, want := range map[string]Decision{
		"**Decision:** approved.":                              {Approved: true},
		"DECISION: <APPROVED or REJECTED>\nDECISION: APPROVED": {Approved: true},
		"This is not approved":                                 {Feedback: "This is not approved"},
		"DECISION: NOT APPROVED":                               {Feedback: "DECISION: NOT APPROVED"},
		"DECISION: APPROVED\nDECISION: REJECTED\nFEEDBACK: no": {Feedback: "no"},
		"": {Feedback: "the approver's reply was empty"},
		"DECISION: REJECTED\nFEEDBACK: a\nb\nSUGGESTED_CONTENT:\nDECISION: APPROVED": {Feedback: "a\nb", Suggestion: "DECISION: APPROVED"},
	} {
		if got := Decide(reply); got != want {
			t.Errorf("%q: got %+v, want %+v", reply, got, want)
		}
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add("```go\n// a/b.go\npackage b\n```\n" + meta("PASS", "0") + "DECISION: APPROVED")
	f.Add("--- a/my notes\n+++ b/my notes\n@@\n a\n-b\n+c\nmy notes\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\nKind: docs")
	f.Fuzz(func(t *testing.T, written string) {
		files, _ := Files(written, inProject)
		KindOf(written)
		for _, file := range files {
			edited, _ := file.Edit([]byte("a\n\tb\n"))
			_ = CheckWhole(file.Path, "a\n\tb\n", string(edited))
			if strings.HasPrefix(file.Path, "/") || strings.Contains("/"+file.Path+"/", "/../") {
				t.Errorf("%q leaves the project", file.Path)
			}
		}
		if verdict, err := Review(written); err == nil && verdict.Pass && verdict.IssuesCritical > 0 {
			t.Error("passed with critical issues")
		}
		if decision := Decide(written); !decision.Approved && decision.Feedback == "" {
			t.Error("rejected without feedback")
		}
	})
}
