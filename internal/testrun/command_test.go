package testrun

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/testkit"
)

func TestCommand(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"pawl.yaml": "tests:\n  - run: sh t.sh\n", "t.sh": ""})
	for script, want := range map[string]outcomes{
		`true`:                                  {"sh t.sh": Passed},
		`exit 3`:                                {"sh t.sh": Failed},
		`printf 'ok  \texample.com/m\t0.1s\n'`:  {"sh t.sh": Passed},
		`echo ok - a; echo not ok - b; exit 1`:  {"a": Passed, "b": Failed},
		`echo not ok - b`:                       {"b": Failed},
		`echo ok - a; exit 1`:                   {"a": Passed, "sh t.sh": Failed},
		`echo 1..2; echo ok 1 a`:                {"a": Passed, "the TAP plan": Failed},
		`echo "ok 1 $PWD/a"; read -r _ || true`: {"a": Passed},
	} {
		wantTests(t, p.run(files{"t.sh": script}, Options{}), want)
	}
	wantBroken(t, p.run(files{"t.sh": "renamed_function"}, Options{}), "", 0, "renamed_function")
}

func TestMakeTest(t *testing.T) {
	testkit.Need(t, "make")
	t.Parallel()
	p := newProject(t, files{"Makefile": "test:\n\t@sh a.sh\n", "a.sh": "echo ok - a"})
	wantTests(t, p.run(nil, Options{}), outcomes{"a": Passed})
	wantTests(t, p.run(files{"a.sh": "exit 1"}, Options{}), outcomes{"make": Failed})
}

func TestCommandWithReports(t *testing.T) {
	t.Parallel()
	const (
		good = `<testsuite name="s"><testcase name="a"/></testsuite>`
		code = "int f(void) {\n  return g( // RAN\n    1);\n}\nint h(void) {\n  return 2; // UNRUN\n}\n"
	)
	p := newProject(t, files{
		"pawl.yaml":        "tests:\n  - run: sh t.sh\n    dir: a[1]\n    junit: out/*.xml\n    lcov: lcov.info\n",
		"a[1]/t.sh":        `echo '` + good + `' >out/new.xml; printf 'SF:f.c\nDA:2,1\nDA:6,0\nend_of_record\nSF:../../x.c\nDA:1,1\n' >lcov.info`,
		"a[1]/f.c":         code,
		"a[1]/out/old.xml": `<testsuite><testcase name="stale"/></testsuite>`,
	})
	report := p.run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{"s.a": Passed})
	wantCoverage(t, report, "a[1]/f.c", code)
	same(t, "files measured", len(report.Coverage), 1)
	wantBroken(t, p.run(files{"a[1]/t.sh": "true"}, Options{}), "", 0, "no report was written")
	wantBroken(t, p.run(files{"a[1]/t.sh": "echo '" + good[:40] + "' >out/cut.xml"}, Options{}), "", 0, "not a whole JUnit report")
	wantBroken(t, p.run(files{"a[1]/t.sh": ": >out/empty.xml"}, Options{}), "", 0, "no testsuite")
}

func TestNoAnswerIsUndecided(t *testing.T) {
	t.Parallel()
	for entry, why := range map[string]string{
		`{run: "echo ok 1; sleep 600", timeout: 200ms}`: "did not end within 200ms",
		`{run: "yes ok 1"}`:                             "printed more than",
		`{run: "kill -KILL $$"}`:                        "were killed",
	} {
		report := newProject(t, files{"pawl.yaml": "tests: [" + entry + "]\n"}).run(nil, Options{})
		wantText(t, entry, report.Undecided, why)
		same(t, "tests", len(report.Tests), 0)
	}
}

func TestMissingProgram(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"pawl.yaml": "tests:\n  - run: cd . && true\n  - run: no-such-runner --all\n"})
	_, err := p.try(nil, Options{})
	same(t, "exit code", failure.ExitCode(err), failure.ExitUsage)
	wantText(t, "error", fmt.Sprint(err), "need no-such-runner")

	checkout, err := p.pool.Borrow(t.Context(), p.base.Tree())
	check(t, err)
	defer checkout.Release()
	missing := p.suite.Missing(checkout)
	same(t, "missing runners", len(missing), 1)
	wantText(t, "error", fmt.Sprint(missing["no-such-runner --all"]), "need no-such-runner")
}

func TestMissingProgramOfANestedPackageStopsNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"package.json": `{"scripts": {"test": "echo ok 1 top"}}`, "site/package.json": `{"scripts": {"test": "no-such-runner"}}`,
	})
	wantTests(t, p.run(nil, Options{}), outcomes{"top": Passed, "node in site": Failed})
}

// The folder stands for a fixed port or a database.
func TestSuitesRunOneAtATime(t *testing.T) {
	t.Parallel()
	held := filepath.Join(t.TempDir(), "held")
	p := openProject(t, testkit.Repo(t, files{"pawl.yaml": "tests:\n  - run: sh t.sh\n", "t.sh": fmt.Sprintf("mkdir %[1]q && sleep 0.2 && rmdir %[1]q", held)}), "off")
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			report, err := p.try(nil, Options{})
			same(t, fmt.Sprint("outcome, with error ", err), report.Tests["sh t.sh"], Passed)
		})
	}
	group.Wait()
}

func TestShellCanary(t *testing.T) {
	t.Parallel()
	const library = "#!/bin/sh\nf() { :; }\n"
	p := newProject(t, files{"pawl.yaml": "tests:\n  - run: sh t.sh\n", "t.sh": ". ./lib; true", "lib": library})
	wantTests(t, p.run(nil, Options{}), outcomes{"sh t.sh": Passed})
	wantTests(t, p.run(files{"lib": string(Canary("lib", []byte(library)))}, Options{}), outcomes{"sh t.sh": Failed})
	same(t, "a canary of prose", Canary("README.md", []byte("words")), nil)
}
