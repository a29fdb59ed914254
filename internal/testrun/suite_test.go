package testrun

import (
	"fmt"
	"testing"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/testkit"
)

func suiteOf(t *testing.T, content files) (*Suite, error) {
	t.Helper()
	_, base := filesOf(t, testkit.Repo(t, content))
	return load(t, base)
}

func TestDetection(t *testing.T) {
	t.Parallel()
	const jest, pyTest = `{"scripts": {"test": "jest"}}`, "def test_a(): pass\n"
	for name, c := range map[string]struct {
		files files
		want  []string
	}{
		"nothing":               {files{"a.py": "", "test_data.py": "X = 1", "pyproject.toml": "[tool.ruff]"}, nil},
		"npm's placeholder":     {files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, nil},
		"only a linter":         {files{"package.json": `{"scripts": {"test": "npx eslint ."}}`}, nil},
		"turned off":            {files{"pawl.yaml": "tests: []\n", "package.json": jest}, nil},
		"a manifest's BOM":      {files{"package.json": "\uFEFF" + jest}, []string{"node"}},
		"pytest's settings":     {files{"pyproject.toml": "[tool.pytest.ini_options]\r\n", "sub/setup.py": "", "sub/test_a.py": pyTest}, []string{"pytest"}},
		"Python projects":       {files{"a/setup.py": "", "a/tests/test_a.py": pyTest, "b/tox.ini": "[pytest]"}, []string{"pytest in a", "pytest in b"}},
		"others' projects":      {files{"vendor/x/package.json": jest, "test/fixtures/p/Cargo.toml": "", "_examples/go.mod": goMod, "_examples/a_test.go": ""}, nil},
		"members of a build":    {files{"Cargo.toml": "", "x/Cargo.toml": "", "j/pom.xml": "", "j/k/pom.xml": ""}, []string{"cargo", "maven in j"}},
		"several languages":     {files{"go.mod": goMod, "a.go": "", "web/package.json": jest, "ml/test_a.py": pyTest}, []string{"go", "pytest", "node in web"}},
		"unittest alone":        {files{"tests.py": "import unittest\nclass T(unittest.TestCase):\n  def test_a(self): pass"}, []string{"unittest"}},
		"unittest under pytest": {files{"test_a.py": "import unittest\n  def test_a(self): pass", "tox.ini": "deps = pytest"}, []string{"pytest"}},
		"Ruby and shell":        {files{"spec/a_spec.rb": "", "x/test/test_a.rb": "", "test/a.bats": ""}, []string{"bats", "rspec", "minitest in x"}},
		"unit tests alone":      {files{"package.json": `{"scripts": {"test": "standard", "test:unit": "jest"}}`}, []string{"node"}},
		"a Makefile alone":      {files{"Makefile": "test: a\r\n\t./a\r\na: a.c test\r\nlint:\r\n"}, []string{"make"}},
		"make that lints":       {files{"Makefile": "test: all\n\t./a\nall:\n\tshellcheck a"}, nil},
		"make and a runner":     {files{"Makefile": "test:\n\tcargo test", "Cargo.toml": ""}, []string{"cargo"}},
		"CMake with no tests":   {files{"CMakeLists.txt": "project(a)"}, nil},
		"a root that tests its workspace": {
			files{"package.json": `{"workspaces": ["p/*"], "scripts": {"test": "vitest"}}`, "p/a/package.json": jest}, []string{"node"},
		},
		"a root that calls on its members": {
			files{"package.json": `{"workspaces": ["p/*"], "scripts": {"test": "npm test --workspaces"}}`, "p/a/package.json": jest, "p/b/package.json": jest},
			[]string{"node in p/a", "node in p/b"},
		},
	} {
		suite, err := suiteOf(t, c.files)
		check(t, err)
		same(t, name, suite.Names(), c.want)
		same(t, name+": empty", suite.Empty(), c.want == nil)
	}
}

func TestBadEntries(t *testing.T) {
	t.Parallel()
	for entry, want := range map[string]string{
		`use: pytset`:               `unknown test runner "pytset"`,
		`{use: go, run: make}`:      `one of "use" and "run"`,
		`{dir: .}`:                  `one of "use" and "run"`,
		`{run: make, args: [a]}`:    `"args" goes with "use"`,
		`{use: go, junit: a.xml}`:   `go with "run"`,
		`{run: make, junit: ../a}`:  `outside the project`,
		`{run: make, lcov: /a}`:     `outside the project`,
		`{run: make, dir: missing}`: `no folder "missing"`,
		`{run: make, dir: ..}`:      `no folder ".."`,
	} {
		_, err := suiteOf(t, files{"pawl.yaml": "tests:\n  - " + entry + "\n"})
		wantText(t, entry, fmt.Sprint(err), "pawl.yaml:2: ")
		wantText(t, entry, fmt.Sprint(err), want)
		same(t, "exit code", failure.ExitCode(err), failure.ExitUsage)
	}
}

func TestFilesThatJudge(t *testing.T) {
	t.Parallel()
	suite, err := suiteOf(t, files{
		"pawl.yaml":     "tests:\n  - run: cd ci && bash -e 'run all.sh' ../tool.sh --config=ci.toml\n  - run: ./verify\n  - run: runner -c runner.ini\n  - use: pytest\n",
		"ci/run all.sh": "", "ci/ci.toml": "", "tool.sh": "", "verify": "#!/bin/sh", "runner.ini": "",
	})
	check(t, err)
	for name, want := range map[string][2]bool{
		"ci/run all.sh": {true, false}, "verify": {true, false}, "tool.sh": {false, false},
		"ci/ci.toml": {false, true}, "runner.ini": {false, true}, "x/conftest.py": {false, true},
	} {
		same(t, name+" as script and as config", [2]bool{suite.IsScript(name), suite.IsConfig(name)}, want)
	}
}

func TestStepsOfAPackageScript(t *testing.T) {
	t.Parallel()
	scripts := map[string]string{
		"lint": "custom", "build": "tsc", "prebuild": "rm -rf dist", "unit": "c8 --reporter=lcov mocha", "loop": "npm run loop",
		"t:lint": "custom", "t:spec": "vitest", "t:types": "tsc --noEmit", "t:x:y": "ava",
	}
	for test, want := range map[string][]string{
		"npm run -s lint && yarn build && npx jest 'a && b'": {"rm -rf dist", "tsc", "jest 'a && b'"},
		"npm run unit -- --exit":                             {"mocha --exit"},
		"xo && A=1 ava && npm audit":                         {"A=1 ava"},
		`pnpm run "/^t:.*/"`:                                 {"vitest", "ava"},
		"run-s -l build t:*":                                 {"rm -rf dist", "tsc", "vitest"},
		"pnpm lint && pnpm vitest run":                       {"vitest run"},
		"yarn unit --exit":                                   {"mocha --exit"},
		"npm run unit --workspaces":                          {"npm run unit --workspaces"},
		"cd sub && jest":                                     {"(cd sub && jest\n)"},
		"jest | tee log":                                     {"(jest | tee log\n)"},
		"standard && tape t/*.js | tap-spec":                 {"tape t/*.js"},
		"export A=1 && node_modules/.bin/eslint . && a >b":   {"export A=1", "(a >b\n)"},
		"next lint && publint && (a || b) && jest":           {"(a || b)", "jest"},
		"npm run loop":                                       {"npm run loop"},
		"":                                                   nil,
	} {
		scripts["test"] = test
		same(t, test, manifest{Scripts: scripts}.steps("test", 0), want)
	}
}
