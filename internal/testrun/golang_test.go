package testrun

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

const (
	goMod  = "module example.com/m\n\ngo 1.22\n"
	goSign = `package lib

func Sign(n int) int { // RAN
	if n < 0 { // RAN
		return -1 // UNRUN
	}
	switch {
	case n == 0: // UNRUN
		return 0 // UNRUN
	}
	_ = func() { n++ } // UNRUN
	return 1 // RAN
}
`
)

// goTests returns a test file with these imports besides testing.
func goTests(pkg, imports, body string) string {
	for _, name := range strings.Fields(imports + " testing") {
		body = "import \"" + name + "\"\n" + body
	}
	return "package " + pkg + "\n" + body + "\n"
}

func TestGo_Slow(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"go.mod": goMod, "lib/lib.go": goSign,
		"m_test.go": goTests("m", "example.com/m/lib", `
func TestSign(t *testing.T) { t.Run("positive one", func(t *testing.T) { if lib.Sign(1) != 1 { t.Fatal("wrong sign") } }) }
func TestLater(t *testing.T) { t.Skip() }`),
		"other/other_test.go": goTests("other", "", `func TestSign(t *testing.T) {}`),
	})
	all := outcomes{"TestSign": Passed, "TestSign/positive_one": Passed, "TestLater": Skipped, "other.TestSign": Passed}
	report := p.run(nil, Options{Coverage: true})
	wantTests(t, report, all)
	wantCoverage(t, report, "lib/lib.go", goSign)

	moved := strings.Replace(goSign, "func Sign", "var _ = 1\n\nfunc Sign", 1)
	wantCoverage(t, p.run(files{"lib/lib.go": moved}, Options{Coverage: true}), "lib/lib.go", moved)

	report = p.run(files{"lib/lib.go": strings.Replace(goSign, "return 1", "return 2", 1)}, Options{Coverage: true})
	same(t, "outcome", report.Tests["TestSign/positive_one"], Failed)
	wantText(t, "output", report.Output["TestSign/positive_one"], "wrong sign")
	same(t, "files measured in a failing run", len(report.Coverage), 0)

	report = p.run(files{"lib/lib.go": strings.Replace(goSign, "return 1", "return one", 1)}, Options{Coverage: true})
	wantBroken(t, report, "lib/lib.go", 12, "undefined: one")
	same(t, "problems", len(report.Broken), 1)
	same(t, "the package that still builds", report.Tests["other.TestSign"], Passed)

	wantBroken(t, p.run(files{"unused/a.go": "broken\n"}, Options{Coverage: true}), "unused/a.go", 1, "expected 'package'")
	canary := string(Canary("a.go", []byte(goSign)))
	wantTests(t, p.run(files{"unused/a.go": canary}, Options{}), all)
	wantText(t, "output", p.run(files{"lib/lib.go": canary}, Options{}).Output["package example.com/m"], "on purpose")
	wantBroken(t, p.run(files{"go.mod": goMod + "nonsense\n"}, Options{Coverage: true}), "go.mod", 4, "unknown directive")
	wantTests(t, p.run(nil, Options{Paths: []string{"other/other_test.go"}}), outcomes{"other.TestSign": Passed})
	wantTests(t, p.run(nil, Options{Only: []string{"TestSign/positive_one"}}), outcomes{"TestSign": Passed, "TestSign/positive_one": Passed})
	wantTests(t, p.run(nil, Options{Only: []string{"other.TestSign", "package example.com/m"}}), all)
}

func TestGoCountsOnlyWhatPassingTestsRan(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"go.mod": goMod, "lib.go": goSign, "lib_test.go": goTests("lib", "", `
func TestGood(t *testing.T) { Sign(1) }
func TestBad(t *testing.T) { Sign(-1); t.Fail() }`)})
	report := p.run(nil, Options{Coverage: true, Tolerated: []string{"TestBad"}})
	wantTests(t, report, outcomes{"TestGood": Passed, "TestBad": Failed})
	wantCoverage(t, report, "lib.go", goSign)
}

func TestGoDoesNotReuseResultsThatItsCacheCannotVouchFor(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"go.mod": goMod, "cmd/main.go": "package main // good\nfunc main() {}\n", "early/want.txt": "good",
		"spawn/spawn_test.go": goTests("spawn", "os/exec", `
func TestChild(t *testing.T) { if exec.Command("grep", "good", "../cmd/main.go").Run() != nil { t.Fail() } }`),
		"early/early_test.go": goTests("early", "os", `var want, _ = os.ReadFile("want.txt")
func TestData(t *testing.T) { if string(want) != "good" { t.Fail() } }`),
	})
	wantTests(t, p.run(nil, Options{}), outcomes{"spawn.TestChild": Passed, "early.TestData": Passed})
	wantTests(t, p.run(files{"cmd/main.go": "package main\nfunc main() {}\n"}, Options{}), outcomes{"spawn.TestChild": Failed, "early.TestData": Passed})
	wantTests(t, p.run(files{"early/want.txt": "bad"}, Options{}), outcomes{"spawn.TestChild": Passed, "early.TestData": Failed})
}

func TestGoAsksWhatALibraryWithNoDotInItsNameCanDo(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"go.mod": goMod + "\nrequire house v1.0.0\n", "cmd/main.go": "package main // good\nfunc main() {}\n",
		"vendor/modules.txt": "# house v1.0.0\n## explicit\nhouse\n",
		"vendor/house/house.go": `package house
import "os/exec"
func IsGood() bool { return exec.Command("grep", "-r", "good", "../cmd").Run() == nil }`,
		"a/a_test.go": goTests("a", "house", `func TestGood(t *testing.T) { if !house.IsGood() { t.Fail() } }`),
	})
	wantTests(t, p.run(nil, Options{}), outcomes{"a.TestGood": Passed})
	wantTests(t, p.run(files{"cmd/main.go": "package main\nfunc main() {}\n"}, Options{}), outcomes{"a.TestGood": Failed})
}

func TestGoReusesTheResultsOfUntouchedPackages(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"go.mod": goMod, "lib/lib.go": goSign, "a/a_test.go": goTests("a", "fmt time", `
func TestClock(t *testing.T) { t.Run(fmt.Sprint(time.Now().UnixNano()), func(*testing.T) {}) }`)})
	first := p.run(nil, Options{})
	wantTests(t, p.run(files{"lib/lib.go": "package lib\n"}, Options{}), first.Tests)
	for name := range p.run(nil, Options{Fresh: true}).Tests {
		if name != "a.TestClock" && first.Tests[name] != "" {
			t.Errorf("a fresh run reused %s", name)
		}
	}
}

func TestGoRunsTestsThatVetWouldStop(t *testing.T) {
	t.Parallel()
	const faulty = "package m\nimport \"fmt\"\nfunc F() string { return fmt.Sprintf(\"%d\", \"x\") }\n"
	p := newProject(t, files{
		"go.mod": goMod, "pawl.yaml": "checks: []\n", "m.go": faulty, "bare/m.go": faulty, "m_test.go": goTests("m", "", `func TestA(t *testing.T) { F() }`),
	})
	report := p.run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{"TestA": Passed, "go vet of package example.com/m": Failed, "go vet of package example.com/m/bare": Failed})
	same(t, "problems", report.Broken, nil)
	same(t, "the faulty line ran", report.Coverage["m.go"][3], true)
}

func TestGoCrashes(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"go.mod": goMod, "pawl.yaml": "tests:\n  - use: go\n    args: [-timeout=1s]\n", "m.go": "package m\n"})
	with := func(imports, body string) Report {
		return p.run(files{"m_test.go": goTests("m", imports, body)}, Options{})
	}
	wantTests(t, with("os", `func TestA(t *testing.T) { os.Exit(3) }; func TestB(t *testing.T) {}`), outcomes{"TestA": Failed})
	wantTests(t, with("os", `func TestMain(m *testing.M) { m.Run(); os.Exit(1) }`), outcomes{"package example.com/m": Failed})
	wantText(t, "undecided", with("time", `func TestA(t *testing.T) { time.Sleep(time.Hour) }`).Undecided, "did not end within 1s")
}

func TestGoModules(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"go.work":    "go 1.22\nuse (\n./app\n./lib\n)\n",
		"lib/go.mod": "module ex/lib\ngo 1.22\n", "lib/lib.go": goSign,
		"app/go.mod": "module ex/app\ngo 1.22\n", "app/app_test.go": goTests("app", "ex/lib", `func TestApp(t *testing.T) { lib.Sign(1) }`),
		"loose/go.mod": "module ex/loose\ngo 1.22\n", "loose/l_test.go": goTests("loose", "", `func TestLoose(t *testing.T) {}`),
		"app/testdata/go.mod": "module x\n", "app/testdata/x_test.go": "broken",
	})
	same(t, "names", p.suite.Names(), []string{"go in app", "go in loose"})
	report := p.run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{"app.TestApp": Passed, "loose.TestLoose": Passed})
	wantCoverage(t, report, "lib/lib.go", goSign)
}

func TestGoInAFolderOfAModule(t *testing.T) {
	t.Parallel()
	top := testkit.Repo(t, files{
		"go.mod": goMod, "lib/lib.go": goSign, "lib/pawl.yaml": "tests:\n  - use: go\n",
		"lib/lib_test.go": goTests("lib", "", `func TestSign(t *testing.T) { Sign(1) }`),
	})
	report := openProject(t, filepath.Join(top, "lib"), "auto").run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{"TestSign": Passed})
	wantCoverage(t, report, "lib.go", goSign)
}
