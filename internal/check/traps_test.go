package check_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/testkit"
)

const goModule = "module example.com/a\n\ngo 1.24\n"

func golangci(linters string) string {
	return "version: \"2\"\nlinters: {default: none, enable: [" + linters + "]}\n"
}

func TestGolangciLintShowsEveryFindingOfEachCheckoutAtOnce(t *testing.T) {
	testkit.Need(t, "go", "golangci-lint")
	t.Parallel()
	source := "package a\n"
	for i := range 60 {
		source += fmt.Sprintf("\n// A%d is the the same\nconst A%d = 0\n", i, i)
	}
	// With no sandbox the checkouts have different paths, which a shared cache would mix up.
	p := must(tryOpen(t, testkit.Repo(t, files{"go.mod": goModule, ".golangci.yml": golangci("godot, dupword"), "a.go": source}), "off"))
	var both sync.WaitGroup
	for range 2 {
		checkout := must(p.pool.Borrow(t.Context(), p.base.Tree()))
		defer checkout.Release()
		both.Go(func() {
			report, err := p.suite.Run(t.Context(), checkout, check.Options{})
			if err != nil || len(report.Findings) != 120 || len(report.Dropped) > 0 {
				t.Errorf("%d findings: %v %s %v", len(report.Findings), err, report.Undecided, report.Dropped)
			}
		})
	}
	both.Wait()
}

func TestOneGoFileIsCheckedWithItsPackage(t *testing.T) {
	testkit.Need(t, "go")
	t.Parallel()
	const faulty = "package a\n\nfunc F(n T) { n = n }\n"
	p := open(t, files{
		"go.mod": goModule, "pawl.yaml": "checks: [{use: go-vet}]",
		"a/a.go": faulty, "a/t.go": "package a\n\ntype T int\n", "b/a.go": faulty + "\ntype T int\n",
	})
	report := must(p.tryRun(nil, check.Options{Paths: []string{"a/a.go"}}))
	same(t, "findings", selectors(report.Findings), []string{"assign@a/a.go:3"})
	same(t, "broken", report.Broken, nil)
}

func TestAnImportCycleIsBrokenCode(t *testing.T) {
	testkit.Need(t, "go")
	t.Parallel()
	report := open(t, files{"go.mod": goModule, "a.go": "package a\n\nimport _ \"example.com/a\"\n"}).run(nil)
	contains(t, "broken", fmt.Sprint(report.Broken), "import cycle")
}

// Before 1.26, go vet printed its JSON on stderr and still exited 0, and go fix had none.
func TestAnOlderGoIsNotTakenForClean(t *testing.T) {
	bin := t.TempDir()
	testkit.Write(t, bin, files{"go": `#!/bin/sh
case $1 in
vet) printf '# a\n{"a": {"assign": [{"posn": "a.go:1:1", "message": "m"}]}}' >&2 ;;
fix) echo 'flag provided but not defined: -json' >&2; exit 2 ;;
esac`})
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	report := must(tryOpen(t, testkit.Repo(t, files{"go.mod": goModule, "a.go": "package a\n"}), "off")).run(nil)
	same(t, "findings", selectors(report.Findings), []string{"assign@a.go:1"})
	same(t, "ran", report.Ran, []string{"go-vet"})
}

func TestGoCodeMovedOutOfSightIsNotSeen(t *testing.T) {
	testkit.Need(t, "go")
	t.Parallel()
	p := open(t, files{
		"go.mod": goModule, "go.work": "go 1.24\n\nuse .\n", "pawl.yaml": "checks: [{use: go-vet, args: [-tags, extra]}]",
		"a.go": "package a\n", "b.go": "//go:build extra\n\npackage a\n", "c.go": "package a\n", "d/d.go": "package d\n",
		"apart/go.mod": "module apart\n", "apart/e.go": "package e\n",
	})
	report := p.run(files{"c.go": "//go:build ignore\n\npackage a\n", "d/go.mod": "module d\n", "f_plan9.go": "package a\n", "_g.go": "package a\n"})
	same(t, "seen", slices.Sorted(maps.Keys(report.Seen["go-vet"])), []string{"a.go", "apart/e.go", "b.go"})
}

func TestAnEditThatSpansTwoFilesButNamesOneIsDroppedWhole(t *testing.T) {
	testkit.Need(t, "go", "golangci-lint")
	t.Parallel()
	report := open(t, files{
		"go.mod": goModule, ".golangci.yml": golangci("modernize"),
		"a.go": "package a\n\nimport \"sync/atomic\"\n\ntype counter struct{ n int64 }\n\nfunc (c *counter) add() { atomic.AddInt64(&c.n, 1) }\n",
		"b.go": "package a\n\nimport \"sync/atomic\"\n\nfunc (c *counter) get() int64 { return atomic.LoadInt64(&c.n) }\n",
	}).run(nil)
	same(t, "findings", selectors(report.Findings), []string{"modernize@a.go:5"})
	contains(t, "dropped", strings.Join(report.Dropped, "\n"), "the edit for modernize@a.go:5 was dropped")
}

func TestABadESLintOptionIsNoShortListOfFindings(t *testing.T) {
	testkit.Need(t, "eslint")
	t.Parallel()
	p := open(t, files{"eslint.config.mjs": `export default [{ rules: { "no-var": "error" }, languageOptions: { ecmaVersion: 5 } }];`, "a.js": "var a;\n"})
	if report := must(p.tryRun(nil, check.Options{})); len(report.Unread) == 0 {
		t.Errorf("got %+v", report)
	}
}

func TestEditsFitACheckoutWithWindowsLineEnds(t *testing.T) {
	testkit.Need(t, "ruff")
	t.Parallel()
	dir := testkit.Repo(t, files{"ruff.toml": `lint.select = ["F"]`, "a.py": "a = 1\nb = 2\nc = f\"é\"\n"})
	testkit.Git(t, dir, "config", "core.autocrlf", "true")
	testkit.Write(t, dir, files{"a.py": "a = 1\r\nb = 2\r\nc = f\"é\"\r\n"})
	p := must(tryOpen(t, dir, "auto"))
	same(t, "edited", p.applied(p.run(nil).Findings)["a.py"], strings.Replace(string(must(p.base.Read("a.py"))), `f"`, `"`, 1))
}
