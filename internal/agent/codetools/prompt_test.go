package codetools

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/run"
)

func at(path string, lines ...int) (findings []finding.Finding) {
	for _, line := range lines {
		findings = append(findings, finding.Finding{Rule: "errcheck", Path: path, Line: line, Message: "Error return value\nis not checked"})
	}
	return findings
}

func function(name string, statements int) string {
	return "func " + name + "() {\n" + strings.Repeat("\tif a < b && c > \"d\" { "+name+"() }\n", statements) + "}\n\n"
}

func TestPromptShowsTheEnclosingFunction(t *testing.T) {
	files := filesOf(t, tree{
		"a.go":  "package a\n\n" + function("before", 10) + function("target", 12) + function("after", 10),
		"empty": "", "logo.png": "\x89PNG\x00\x01\x02", "long.go": "package a\n\n" + function("long", 900),
	})
	prompt := FixPrompt(NewOutline(files), at("a.go", 22), Extras{RuleDoc: "Errors must be handled."})
	holds(t, prompt, "a.go:22 [errcheck] Error return value is not checked", "About the rule: Errors must be handled.", "\n16|func target() {", "\n29|}")
	lacks(t, prompt, "before", "after")
	holds(t, FixPrompt(NewOutline(files), at("long.go", 100, 800), Extras{}), "2 findings", "\n3|func long() {", "\n99|", "\n100|", "\n...\n", "\n800|", "\n801|")
	holds(t, FixPrompt(NewOutline(files), at("empty", 0), Extras{}), "empty:1", "0 lines")
	holds(t, FixPrompt(NewOutline(files), at("logo.png", 0), Extras{}), "binary")
	holds(t, FixPrompt(NewOutline(files), at("absent", 0), Extras{}), "cannot be shown")
}

func TestAFirstMessageIsEnough(t *testing.T) {
	outline := NewOutline(filesOf(t, tree{
		"a.go": "package a\n\nimport (\n\t\"fmt\"\n)\n\n" + function("before", 9) + function("long", 200) +
			"func short(o Order) {\n\tstore(o)\n}\n\n" + function("endless", 2000),
		"b.go":     "package a\n\ntype Order struct {\n\tTotal int\n}\n\nfunc store(o Order) error {\n\tsecret()\n}\n",
		"sub/c.go": "package sub\n\nfunc c() {\n\ta.long()\n}\n",
	}))
	whole := FixPrompt(outline, at("a.go", 19), Extras{OtherRules: []string{"gosec", "lll"}})
	holds(t, whole, "\n4|\t\"fmt\"", "\n120|", "\n220|}", "sub/c.go, 5 lines:\n4|\ta.long()", "Every use of long", "Also on: gosec, lll")
	short := FixPrompt(outline, at("a.go", 223), Extras{})
	holds(t, short, "Total int", "7|func store(o Order) error {", "\"fmt\"")
	lacks(t, short, "secret")
	if size := agent.WireSize(FixPrompt(outline, at("a.go", 226), Extras{})); size < FunctionBytes || size > FunctionBytes+3*taskBytes {
		t.Errorf("the message for an endless function has %d bytes", size)
	}
}

func TestPromptNamesTheLinesOfASingleFinding(t *testing.T) {
	files := filesOf(t, tree{"a.go": "package a\n\n" + function("target", 12)})
	holds(t, FixPrompt(NewOutline(files), at("a.go", 5), Extras{}), `path "a.go", start_line 5, end_line 5`)
	lacks(t, FixPrompt(NewOutline(files), at("a.go", 5, 9), Extras{}), "start_line 5")
}

func TestARulesExampleOutlastsItsReasoning(t *testing.T) {
	doc := func(example string) string {
		return "# no-shouting (X1)\n\n## What it does\nFinds names\nin capitals.\n\n## Why is this bad?\n" + strings.Repeat("They are loud. ", 60) +
			"\n\n## Example\n```python\n" + example + "\n```\n\nUse instead:\n```python\nquiet = 1\n```\n"
	}
	if got, want := gistOfRule(doc("LOUD = 1")), "Finds names in capitals.\nFor example:\nLOUD = 1\nbecomes:\nquiet = 1"; got != want {
		t.Errorf("got %q", got)
	}
	if got := gistOfRule("shout: finds capitals\n\nAnalyzer flags:\n\n  -shout.all\n    \teverywhere\n\nUse lower case."); got != "shout: finds capitals\n\nUse lower case." {
		t.Errorf("of go vet's documentation, got %q", got)
	}
	long := gistOfRule(doc(numberedLines(200)))
	if !strings.HasPrefix(long, "Finds names") || agent.WireSize(long) > ruleDocBytes {
		t.Errorf("with an example that does not fit, got %q", long)
	}
}

func TestGuidanceAndExamplesHaveCaps(t *testing.T) {
	files := filesOf(t, tree{
		"AGENTS.md": "\ufeffRoot rule.\r\n" + numberedLines(5000), "pkg/AGENTS.md": "Near rule.", "other/AGENTS.md": "Far rule.",
		"pkg/deep/a.go": "package a\n",
	})
	findings := at("pkg/deep/a.go", 1)
	prompt := FixPrompt(NewOutline(files), findings, Extras{
		RuleDoc: numberedLines(5000), Examples: []string{"-first\n+FIRST", "-huge\n" + numberedLines(500), "-last\n+LAST"},
	})
	holds(t, prompt, "Root rule.\n", "Near rule.", "+FIRST", "+LAST", "1|package a")
	lacks(t, prompt, "Far rule.", "-huge")
	if size := agent.WireSize(prompt); size > guidanceBytes+ruleDocBytes+500 {
		t.Errorf("the prompt has %d bytes", size)
	}
}

// converse runs a fix against a scripted model, and returns the requests as they crossed the wire.
func converse(t *testing.T, files *git.Files, findings []finding.Finding, turns int, script modeltest.Script) []modeltest.Request {
	t.Helper()
	journal, err := run.Store{Home: t.TempDir()}.Create("fix", "", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	server := modeltest.New(t, script)
	ending, err := agent.NewModel(server.Open(t), journal, agent.ModelOptions{}).Start(agent.Task{
		ID: "task", System: FixSystem, Prompt: FixPrompt(NewOutline(files), findings, Extras{RuleDoc: numberedLines(500)}), MaxTurns: turns,
		Tools: New(Project{Files: files}, Task{Findings: findings}).Tools(),
	}).Run(t.Context())
	if err != nil || ending.Reason != agent.OutOfTurns {
		t.Fatalf("the task ended with %+v, %v", ending, err)
	}
	return server.Requests()
}

func TestRequestsStayWithinTheirBounds_Slow(t *testing.T) {
	files := filesOf(t, tree{"long.go": "package a\n\n" + function("long", 9000), "kept.go": "const kept = 1\n", "big.go": function("big", 900)})
	requests := converse(t, files, at("long.go", 100, 200, 300, 400, 500), 50, func(r modeltest.Request) modeltest.Reply {
		if r.Turn == 1 {
			return modeltest.Calls("load_context", `{"path":"kept.go"}`, "load_context", `{"path":"big.go"}`)
		}
		var calls []string
		for i := range []int{1, 2, 9, 60}[r.Turn%4] {
			calls = append(calls, "read_file", fmt.Sprintf(`{"path":"long.go","start_line":%d}`, r.Turn*100+i))
		}
		return modeltest.Calls(calls...)
	})
	largest := 0
	for _, request := range requests[1:] {
		largest = max(largest, len(request.Body))
		holds(t, request.Text(), "long.go:100 [errcheck]", "const kept = 1")
	}
	t.Logf("the first request has %d bytes, and the largest of %d has %d", len(requests[0].Body), len(requests), largest)
	if len(requests[0].Body) > 6000 || largest > 32_000 {
		t.Error("want at most 6,000 and 32,000")
	}
}

func TestAFirstMessageSavesASearch(t *testing.T) {
	outline := NewOutline(filesOf(t, tree{
		"go.mod":   "module a\n\ngo 1.16\n",
		"pkg/a.go": "package a\n\nfunc Itoa() {\n\tuse(\"KiB\")\n" + strings.Repeat("\tstep(1, 2, 3)\n", 300) + "\treturn }\n",
		"pkg/b.go": "package a\n\nvar unit = \"KiB\"\n\nvar n = strconv.Itoa(1)\n\nvar f = Itoa\n",
	}))
	repeated := []finding.Finding{{Rule: "goconst", Path: "pkg/a.go", Line: 4, Message: "string `KiB` has 2 occurrences"}}
	holds(t, FixPrompt(outline, repeated, Extras{}), "go.mod says: go 1.16", `3|var unit = "KiB"`, "305|\treturn }")
	whole := FixPrompt(outline, at("pkg/a.go", 3), Extras{})
	holds(t, whole, "7|var f = Itoa")
	lacks(t, whole, "strconv")
}
