package codetools

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

var unused = finding.Finding{ID: "f1", Rule: "unused", Path: "a.go", Line: 1, Message: "x is unused"}

func passing(context.Context, git.Edits, string) (string, bool) { return "", true }

func TestTheTenTools(t *testing.T) {
	var names []string
	for _, tool := range over(t, nil).Tools() {
		names = append(names, tool.Name)
		if !json.Valid(tool.Parameters) {
			t.Errorf("the schema of %s is %s", tool.Name, tool.Parameters)
		}
	}
	slices.Sort(names)
	if want := "cannot_fix complete edit_file escalate load_context read_file run_check run_tests search_code write_file"; strings.Join(names, " ") != want {
		t.Errorf("the tools are %s", names)
	}
}

func TestCompleteAsksTheVerifierEveryTime(t *testing.T) {
	d := drive(t, Project{Files: filesOf(t, tree{"a.go": "var x int\n"}), RunCheck: passing, RunTests: passing}, Task{
		Findings: []finding.Finding{unused},
		Verify: func(edits git.Edits) string {
			if strings.Contains(string(edits["a.go"]), "nolint") {
				return "a.go:1 adds a directive"
			}
			return ""
		},
	})
	d.ok("run_check", args{})
	d.ok("run_tests", args{})
	d.fails("complete", args{"summary": "the checks pass"}, "no edit")
	d.ok("edit_file", byText("a.go", "int", "int //nolint"))
	d.ok("write_file", args{"path": "b.go", "content": "b"})
	d.fails("complete", args{"summary": "done"}, "adds a directive", "a.go, b.go are still in place", "To remove a file")
	if d.Ending().Tool != "" {
		t.Errorf("a refused task ended as %+v", d.Ending())
	}
	d.ok("edit_file", byLines("a.go", 1, 1, ""))
	if result := d.call("complete", args{"summary": " removed x "}); !result.Stop || d.Ending().Summary != "removed x" {
		t.Errorf("got %+v and %+v", result, d.Ending())
	}
}

func TestATaskWithoutFindingsMayEndWithoutEdits(t *testing.T) {
	over(t, filesOf(t, nil)).ok("complete", args{"summary": "nothing to do"}, "no file")
}

func TestHandingOverKeepsTheContext(t *testing.T) {
	files := filesOf(t, tree{"a.go": "a\n", "b.go": "b\n"})
	for _, tool := range []string{ToolEscalate, ToolCannotFix} {
		d := drive(t, Project{Files: files}, Task{ID: "task-7", Findings: []finding.Finding{unused}})
		d.ok("read_file", args{"path": "b.go"})
		d.fails(tool, args{"reason": " "}, "needs a reason")
		d.fails(tool, args{"reason": "r", "constraints": 3}, "constraints must be a list of strings")
		result := d.call(tool, args{
			"reason": "public API", "constraints": []string{"callers"}, "alternatives": []string{"deprecate"}, "suggestions": []string{"exempt"},
			"_context": args{"task_id": "forged", "violation_id": "forged"},
		})
		holds(t, result.Text, "task-7", "f1 a.go:1")
		want := Ending{Tool: tool, Reason: "public API", Constraints: []string{"callers"}, Alternatives: []string{"deprecate", "exempt"}}
		if !result.Stop || !reflect.DeepEqual(d.Ending(), want) || !slices.Equal(d.Examined(), []string{"a.go", "b.go"}) {
			t.Errorf("got %+v and %+v, having examined %v", result, d.Ending(), d.Examined())
		}
	}
}

func TestRunnersSeeTheEditsAndTheScope(t *testing.T) {
	echo := func(_ context.Context, edits git.Edits, path string) (string, bool) {
		return "[" + path + "] " + string(edits["pkg/a.go"]), true
	}
	noisy := func(context.Context, git.Edits, string) (string, bool) {
		return "first error \x1b[2J\n" + strings.Repeat("é", 50_000) + "\nFAIL: 1 of 9", false
	}
	files := filesOf(t, tree{"pkg/a.go": "before"})
	d := drive(t, Project{Files: files, RunTests: echo, RunCheck: noisy}, Task{})
	d.ok("edit_file", byText("pkg/a.go", "before", "after"))
	for given, scope := range (tree{"": "", "pkg": "pkg", "./pkg/...": "pkg", "./...": ".", "pkg/a.go::test_a": "pkg/a.go"}) {
		d.ok("run_tests", args{"path": given}, "the tests passed\n["+scope+"] after")
	}
	d.fails("run_tests", args{"path": "absent"}, "not found")
	output := d.fails("run_check", args{}, "did not pass", "first error", "[output cut]", "FAIL: 1 of 9")
	if len(output) > maxOutputBytes+100 || strings.Contains(output, "\x1b") {
		t.Errorf("%d bytes of output: %.80q", len(output), output)
	}
	over(t, files).fails("run_check", args{}, "cannot be run")
}

func TestRebase(t *testing.T) {
	const five = "1\n2\n3\n4\n5\n"
	d := over(t, filesOf(t, tree{"merges": five, "collides": five, "same": five, "gone": five, "still": five}))
	for _, name := range []string{"merges", "collides", "same", "gone", "still"} {
		d.ok("edit_file", byLines(name, 1, 1, "mine"))
	}
	d.ok("write_file", args{"path": "new", "content": "mine\n"})
	dropped := d.Rebase(filesOf(t, tree{
		"merges": "1\n2\n3\n4\ntheirs\n", "collides": "theirs\n2\n3\n4\n5\n", "same": "mine\n2\n3\n4\n5\n", "still": five,
	}))
	if !slices.Equal(dropped, []string{"collides", "gone"}) || len(d.Edits()) != 3 {
		t.Errorf("dropped %v and kept %q", dropped, d.Edits())
	}
	d.has("merges", "mine\n2\n3\n4\ntheirs\n")
	d.has("still", "mine\n2\n3\n4\n5\n")
	d.has("new", "mine\n")
	d.ok("read_file", args{"path": "collides"}, "1|theirs")
}

func TestLinesAddedWhereAnotherChangeStartsAreMerged(t *testing.T) {
	for _, c := range [][3]string{
		{"a\nours\nb\n", "a\ntheirs\nb\n", "a\ntheirs\nours\nb\n"},
		{"a\nours\nb\n", "a\nB\n", "a\nours\nB\n"},
		{"a\nB\n", "a\ntheirs\nb\n", "a\ntheirs\nB\n"},
		{"a\nB\n", "a\nbee\n", ""},
	} {
		if got, _ := merge([]byte("a\nb\n"), []byte(c[0]), []byte(c[1])); string(got) != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}
