package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/testkit"
)

// standIn puts a script on PATH in a tool's place.
func standIn(t *testing.T, tool, script string) {
	bin := t.TempDir()
	testkit.Write(t, bin, files{tool: "#!/bin/sh\n" + script + "\n"})
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestAFileThatCannotBeReadIsNamedAndMustBeLeftAlone(t *testing.T) {
	testkit.Need(t, "ruff")
	t.Parallel()
	p := open(t, files{
		"ruff.toml": `lint.select = ["F"]`, "a.py": "import os\n", "two.py": "import os\nprint 'x'\n", "latin.py": "A = '\xe9'\n",
		"known.py": "print 'x'\n", "pawl.yaml": "exempt: [{paths: known.py, reason: a sample}]",
	})
	report := p.run(nil)
	same(t, "findings", selectors(report.Findings), []string{"F401@a.py:1"})
	same(t, "seen", report.Seen["ruff"], map[string]bool{"a.py": true})
	same(t, "how many are broken and unread", [2]int{len(report.Broken), len(report.Unread)}, [2]int{0, 2})
	contains(t, "the warnings", strings.Join(report.Dropped, "\n"), "two.py", "latin.py")
	for name, content := range (files{"two.py": "print 'x'\n", "a.py": "import os; \xe9\n"}) {
		contains(t, "broken after an edit", fmt.Sprint(p.run(files{name: content}).Broken), name)
	}
}

func TestATypeCheckerJudgesWhateverTheConfigNames(t *testing.T) {
	for settings, want := range map[string][2]string{
		"":                                 {"mypy ruff", ""},
		"checks: [{use: ruff}]":            {"ruff", "mypy"},
		"checks: []":                       {"", "mypy"},
		"checks: [{use: mypy}]":            {"mypy", ""},
		"checks: [{use: mypy, off: true}]": {"ruff", ""},
		"checks: [{run: x}, {use: mypy, off: true}]": {"x", ""},
	} {
		suite := open(t, files{"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "pawl.yaml": settings}).suite
		same(t, "listed and judging under "+settings, [2]string{strings.Join(suite.Listed(), " "), strings.Join(suite.Judges(), " ")}, want)
	}
}

func TestADetectedToolRunsOnEveryTreeOrOnNone(t *testing.T) {
	standIn(t, "mypy", "if grep -q crash a.py; then echo no plugin >&2; exit 2; fi")
	project := func(code string) *project {
		return must(tryOpen(t, testkit.Repo(t, files{"mypy.ini": "", "a.py": code, "pawl.yaml": "checks: [{run: 'true'}]"}), "off"))
	}
	works := project("")
	same(t, "ran", works.run(nil).Ran, []string{"true", "mypy"})
	contains(t, "a patch that breaks it", must(works.tryRun(files{"a.py": "crash"}, check.Options{})).Undecided, "no plugin")

	fails := project("crash")
	contains(t, "what is unread", fmt.Sprint(fails.run(nil).Unread), "mypy", "no plugin")
	same(t, "ran after a patch", fails.run(files{"a.py": ""}).Ran, []string{"true"})

	resumed := project("crash")
	resumed.suite.Hold([]string{"true", "mypy"})
	contains(t, "a tool that ran when the run began", must(resumed.tryRun(nil, check.Options{})).Undecided, "no plugin")
}

func TestANestedModuleWithoutItsDependenciesStopsOnlyItself(t *testing.T) {
	testkit.Need(t, "go")
	t.Parallel()
	dir := testkit.Repo(t, files{
		"go.mod": goModule, "a.go": "package a\n\nfunc F(n int) { n = n }\n", "pawl.yaml": "checks: [{use: go-fix, off: true}]",
		"demo/go.mod": "module demo\n\ngo 1.24\n\nrequire example.com/absent v1.0.0\n",
		"demo/a.go":   "package demo\n\nimport _ \"example.com/absent\"\n",
		"demo/go.sum": "example.com/absent v1.0.0 " + noSum + "\nexample.com/absent v1.0.0/go.mod " + noSum + "\n",
	})
	p := must(tryOpen(t, dir, "auto"))
	if sandboxed, why := p.pool.Sandboxed(); !sandboxed {
		t.Skip(why)
	}
	report := p.run(nil)
	same(t, "findings", selectors(report.Findings), []string{"assign@a.go:3"})
	contains(t, "the warnings", fmt.Sprint(report.Dropped), "go-vet in demo did not run", "go mod download")

	resumed := must(tryOpen(t, dir, "auto"))
	resumed.suite.Hold(report.Ran)
	same(t, "what runs after a resume", resumed.run(files{"a.go": "package a\n"}).Ran, report.Ran)
}

const noSum = "h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="

func TestAFlagThatAnOlderVersionRefusesIsSpared(t *testing.T) {
	standIn(t, "eslint", `case "$*" in *unmatched*) echo "Invalid option '--error-on-unmatched-pattern'" >&2; exit 1; esac
echo '[{"filePath": "a.js", "messages": [{"ruleId": "semi", "line": 1}]}]' > "${2#*=}"`)
	p := must(tryOpen(t, testkit.Repo(t, files{".eslintrc": "", "a.js": "a\n"}), "off"))
	same(t, "findings", selectors(p.run(nil).Findings), []string{"semi@a.js:1"})
}

func TestFlake8IsKeptOutOfTheVirtualenv(t *testing.T) {
	standIn(t, "flake8", `echo "b.py:1:1: X1 $*"`)
	project := files{"Makefile": "lint:\n\tflake8 .", "a/c/d.py": "", "a/e.py": "", "b.py": "\n", "docs/f.md": ""}
	p := must(tryOpen(t, testkit.Repo(t, project), "off"))
	same(t, "its arguments", p.run(nil).Findings[0].Message, "--format=default ./a ./b.py")
}

func TestARuleThatNoCheckHasOnIsAnError_Slow(t *testing.T) {
	testkit.Need(t, "ruff", "eslint", "go", "golangci-lint")
	t.Parallel()
	for _, c := range []struct {
		project files
		on, off string
	}{
		{files{"ruff.toml": `lint.select = ["F"]`, "a.py": ""}, "f401", "E711"},
		{files{"eslint.config.mjs": `export default [{rules: {"no-var": "warn", eqeqeq: "off"}}]`, "a.js": ""}, "no-var", "eqeqeq"},
		{files{"go.mod": goModule, "a.go": "package a\n"}, "printf", "errcheck"},
		{files{"go.mod": goModule, "a.go": "package a\n", ".golangci.yml": golangci("gosec")}, "G204", "errcheck"},
		{files{"pawl.yaml": "rules: [{id: mine, forbid: x}]"}, "mine", "yours"},
	} {
		p := open(t, c.project)
		same(t, "the error for "+c.on, p.suite.RequireRules(t.Context(), p.pool, []string{c.on}, nil), nil)
		contains(t, "the error", fmt.Sprint(p.suite.RequireRules(t.Context(), p.pool, []string{c.on, c.off}, nil)), `"`+c.off+`" on`)
	}
}

func TestPathsResolveAsTheToolMeansThem(t *testing.T) {
	const cargo = `{"reason": "compiler-message", "package_id": "a", "manifest_path": "TOP/a/Cargo.toml", "target": {"src_path": "TOP/a/src/lib.rs"},
"message": {"level": "warning", "code": {"code": "x"}, "spans": [{"file_name": "a/src/lib.rs", "line_start": 1, "is_primary": true}]}}
{"reason": "build-finished", "success": true}`
	top := testkit.Repo(t, files{"a/src/lib.rs": "", "a/a/src/lib.rs": "", "a/src/b.rs": "", "b/c.rs": ""})
	p := must(tryOpen(t, filepath.Join(top, "a"), "off"))
	for saved, want := range map[string]string{
		strings.ReplaceAll(cargo, "TOP", top): "[x@src/lib.rs:1] <nil>",
		"/src/b.rs:1: m [x]":                  "[x@src/b.rs:1] <nil>",
		"a/src/b.rs:1: m [x]":                 "[x@src/b.rs:1] <nil>",
		top + "/b/c.rs:1: m [x]":              "[] <nil>",
		"src/b.rs:1: m [x]\nlost.rs:1: m [x]": "1 finding in no file",
	} {
		name := filepath.Join(t.TempDir(), "report")
		testkit.Write(t, filepath.Dir(name), files{"report": saved})
		findings, _, err := p.suite.ReadReport(name, p.base, p.repo.Dir)
		contains(t, saved, fmt.Sprint(selectors(findings), err), want)
	}
}

func TestBytesOutsideAnEditSurviveTheLinterAndTheFormatter_Slow(t *testing.T) {
	testkit.Need(t, "eslint", "prettier")
	t.Parallel()
	// The first line has a run of bytes that JavaScript counts as one character.
	const latin = "// \xe9\xa9 \xe0\r\nexports.a = \"d\xe9j\xe0 \xe9 \xe0\";\nexports.b = \"x\";\r\n"
	p := open(t, files{
		"eslint.config.cjs": "module.exports = [{files: ['a.js'], rules: {quotes: ['error', 'single']}}];",
		".prettierrc":       "singleQuote: true", "a.js": latin,
	})
	want := files{"a.js": strings.ReplaceAll(latin, `"`, "'")}
	same(t, "fixed", p.repaired(p.applied(p.run(nil).Findings)), want)
	same(t, "a new line", p.repaired(files{"a.js": "f( '\xe9' );\n\n"})["a.js"], "f( '\xe9' );\n\n")
}

func TestImportRepairKeepsEachLinesOwnEnd(t *testing.T) {
	const head = "//Package a\r\n//   is untidy.\npackage a\r\n\nimport (\r\n\t\"fmt\"\n"
	p := open(t, files{"a.go": head + "\t\"os\"\r\n)\n\r\nvar a = fmt.Sprint(os.Args)\n"})
	same(t, "repaired", p.repaired(files{"a.go": head + "\t\"os\"\r\n)\n\r\nvar a = fmt.Sprint(1)\n"})["a.go"], head+")\n\r\nvar a = fmt.Sprint(1)\n")
}

func TestATypeCheckerDoesNotStandInForALinterThatFails(t *testing.T) {
	standIn(t, "mypy", "true")
	standIn(t, "flake8", "echo bad config >&2; exit 1")
	p := must(tryOpen(t, testkit.Repo(t, files{"setup.cfg": "[mypy]\n[flake8]\n", "a.py": ""}), "off"))
	contains(t, "why there is no answer", must(p.tryRun(nil, check.Options{})).Undecided, "bad config")
}
