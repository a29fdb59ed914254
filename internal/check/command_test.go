package check_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/testkit"
)

func TestACommandThatBreaksOffIsNeverClean_Slow(t *testing.T) {
	const sarif = `{"runs": [{"results": []}]}`
	for _, c := range []struct {
		settings, script string
		findings         int
		undecided        string
	}{
		{script: "true"},
		{script: "echo a.txt:1: x; echo a.txt:1: x; exit 1", findings: 2},
		{script: "echo a.txt:1:1: x; echo a.txt:1:1: x; exit 20", findings: 1},
		{script: "echo a.txt:1: x >&2; echo main.go:9: starting >&2; exit 1", findings: 1},
		{script: "echo a.txt:1: x; echo 'make: *** [lint] Error 1' >&2; exit 2", findings: 1},
		{settings: "exit_codes: [1]", script: "exit 1"},
		{settings: "format: sarif", script: "echo starting; echo '" + sarif + "'"},
		{settings: "output: out.txt", script: "echo a.txt:1: x > out.txt; echo a.txt:1: printed", findings: 1},
		{script: "echo 'All checks passed!'; echo 'Found 0 errors, no new warnings'"},
		{settings: "format: rdjson", script: "true"},
		{settings: "format: lines", script: "echo checking a.txt"},
		{script: "echo node_modules/x/a.js:1: x; mkdir dist; touch dist/a; echo dist/a:1: x; exit 1"},

		{script: "echo WARN x in a.txt at line 1", undecided: "no format that pawl reads"},
		{script: "echo a.txt", undecided: "no format that pawl reads"},
		{script: "echo 3 problems >&2", undecided: "no format that pawl reads"},
		{settings: "exit_codes: [1], format: lines", script: "echo 'a.txt(1): x'; exit 1", undecided: "no format that pawl reads"},
		{settings: "format: mypy", script: "echo 'a.txt:1: error: x'", undecided: "no format that pawl reads"},
		{settings: "format: rdjson", script: "echo oops", undecided: "no rdjson"},
		{script: "echo a.txt:1: x; echo b.txt:1: x; exit 1", findings: 1, undecided: "1 finding in no file"},
		{script: "exit 1", undecided: "exit_codes"},
		{script: "echo no such option >&2; exit 2", undecided: "no such option"},
		{script: "echo a.txt:1: x; echo out of memory >&2; exit 2", undecided: "after 1 finding"},
		{script: "echo a.txt:1: x; echo 'Traceback (most recent call last):' >&2; exit 1", undecided: "crashed"},
		{script: "echo a.txt:1: x; kill -9 $$", undecided: "crashed"},
		{settings: "exit_codes: [1]", script: "echo a.txt:1: x; exit 3", undecided: "code 3"},
		{settings: "format: sarif", script: "true", undecided: "empty"},
		{settings: "format: sarif", script: "echo '" + sarif[:20] + "'", undecided: "cut off"},
		{settings: "format: sarif", script: "echo '" + sarif + "'; exit 2", undecided: "code 2"},
		{settings: "output: out.txt", script: "true", undecided: "not written"},
		{settings: "timeout: 100ms", script: "sleep 60", undecided: "timed out"},
	} {
		t.Run(c.script, func(t *testing.T) {
			t.Parallel()
			p := open(t, files{"pawl.yaml": "checks: [{run: sh lint.sh, " + c.settings + "}]", "lint.sh": c.script, "a.txt": "a\n", "out.txt": ""})
			report := must(p.tryRun(nil, check.Options{}))
			if len(report.Findings) != c.findings || (report.Undecided == "") != (c.undecided == "") || !strings.Contains(report.Undecided, c.undecided) {
				t.Errorf("got %+v", report)
			}
		})
	}
}

func TestACheckThatRewritesFilesFoolsNoOtherAndSparesTheUsers(t *testing.T) {
	for _, sandbox := range []string{"auto", "off"} {
		dir := testkit.Repo(t, files{"a.txt": "bad\n", "pawl.yaml": `checks:
- {name: fixer, run: 'echo good > a.txt; echo x > new.txt'}
- {name: finder, run: grep -n -H bad a.txt; echo good > a.txt}
rules: [{id: command, command: grep -q good a.txt}, {id: forbid, files: a.txt, forbid: bad}]`})
		same(t, "findings", selectors(must(tryOpen(t, dir, sandbox)).run(nil).Findings), []string{"command@.", "finder@a.txt:1", "forbid@a.txt:1"})
		same(t, "the user's tree", testkit.Git(t, dir, "status", "--porcelain"), "")
	}
}

func TestAMissingToolIsAUsageErrorUnlessItWasOnlyGuessed(t *testing.T) {
	bin := t.TempDir()
	for _, tool := range []string{"git", "sh"} {
		if err := os.Symlink(must(exec.LookPath(tool)), filepath.Join(bin, tool)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	for want, content := range map[string]files{
		"pip install ruff":   {"ruff.toml": "", "a.py": ""},
		"pip install mypy":   {"mypy.ini": "", "a.py": ""},
		"no-such-lint":       {"pawl.yaml": "checks: [{run: no-such-lint .}]"},
		"must be executable": {"pawl.yaml": "checks: [{run: ./lint.sh}]", "lint.sh": "true"},
	} {
		_, err := open(t, content).tryRun(nil, check.Options{})
		same(t, "the exit code", failure.ExitCode(err), failure.ExitUsage)
		contains(t, "the error", fmt.Sprint(err), want)
	}
	report := open(t, files{"mypy.ini": "", "a.py": "", "pawl.yaml": "rules: [{id: a, forbid: a}]"}).run(nil)
	same(t, "ran", report.Ran, []string{"rules"})
	contains(t, "the warning", strings.Join(report.Dropped, ""), "mypy did not run: it is not installed")
}

func TestRealToolsThroughTheCommonFormats(t *testing.T) {
	testkit.Need(t, "ruff", "shellcheck")
	const python, fixed = "x = \"😀é\"; y = f\"a\"\n", "x = \"😀é\"; y = \"a\"\n"
	for _, c := range []struct {
		settings, finds string
		fixed           files
	}{
		{"run: ruff check --output-format sarif | sed /uri/!s/ruff/other/, format: sarif, columns: codepoints", "F541@a.py:1", files{"a.py": fixed}},
		{"run: ruff check --output-format json", "F541@a.py:1", files{"a.py": fixed}},
		{"run: ruff check --output-format sarif", "F541@a.py:1", files{"a.py": fixed}},
		{"run: ruff check --output-format rdjson", "F541@a.py:1", files{"a.py": fixed}},
		{"run: ruff check --output-format concise", "F541@a.py:1", nil},
		{"run: shellcheck -f checkstyle a.sh, format: checkstyle", "SC2086@a.sh:2", nil},
		{"run: shellcheck -f gcc a.sh, errorformat: ['%f:%l:%c: %m']", "SC2086@a.sh:2", nil},
	} {
		t.Run(c.settings, func(t *testing.T) {
			t.Parallel()
			p := open(t, files{"pawl.yaml": "checks: [{" + c.settings + "}]", "ruff.toml": `lint.select = ["F"]`, "a.py": python, "a.sh": "#!/bin/sh\necho $1\n"})
			findings := p.run(nil).Findings
			same(t, "findings", selectors(findings), []string{c.finds})
			same(t, "edits", p.applied(findings), c.fixed)
		})
	}
}
