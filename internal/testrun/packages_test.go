//go:build full

package testrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

// withPackagesOf gives a project the node_modules in which a tool on PATH is installed.
func withPackagesOf(t *testing.T, tool string, content files) *project {
	t.Helper()
	testkit.Need(t, tool)
	program, err := exec.LookPath(tool)
	check(t, err)
	content[".gitignore"] = "node_modules\n"
	dir := testkit.Repo(t, content)
	check(t, os.Symlink(filepath.Dir(filepath.Dir(program)), filepath.Join(dir, "node_modules")))
	return openProject(t, dir, "auto")
}

func TestJestAndVitest(t *testing.T) {
	const tests = `describe('sign', () => {
  test('positive', () => expect(sign(1)).toBe(1));
  test('bad (old)', () => expect(sign(-1)).toBe(5));
  test.todo('zero');
});`
	for tool, content := range map[string]files{
		"jest": {
			"package.json": `{"scripts": {"test": "NODE_ENV=test jest --coverage --watchAll"}, "jest": {"coverageThreshold": {"global": {"lines": 100}}}}`,
			"sign.js":      strings.Replace(jsSign, "export function sign", "exports.sign = function ", 1),
			"a.test.js":    "const { sign } = require('./sign');\n" + tests,
		},
		"vitest": {
			"package.json": `{"type": "module", "scripts": {"test": "vitest run --coverage"}}`,
			"sign.js":      jsSign,
			"a.test.js":    "import { describe, test, expect } from 'vitest'; import { sign } from './sign';\n" + tests,
		},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := withPackagesOf(t, tool, content)
			report := p.run(nil, Options{Coverage: true, Tolerated: []string{"a.test.js > sign > bad (old)"}})
			wantTests(t, report, outcomes{"a.test.js > sign > positive": Passed, "a.test.js > sign > bad (old)": Failed, "a.test.js > sign > zero": Skipped})
			wantText(t, "output", report.Output["a.test.js > sign > bad (old)"], "-1")
			wantCoverage(t, report, "sign.js", content["sign.js"])
			wantBroken(t, p.run(files{"sign.js": string(Canary("sign.js", nil))}, Options{}), "a.test.js", 0, "")
		})
	}
}

func TestMochaAndAVA(t *testing.T) {
	const imports = "import assert from 'node:assert'; import { sign } from '../sign.js';\n"
	for tool, tests := range map[string]string{
		"mocha": `it('positive', () => assert.equal(sign(1), 1)); it.skip('later', () => {});`,
		"ava":   `import test from 'ava'; test('positive', (t) => t.is(sign(1), 1)); test.skip('later', () => {});`,
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := withPackagesOf(t, tool, files{
				"package.json": `{"type": "module", "scripts": {"test": "` + tool + `"}}`, ".mocharc.json": `{"reporter": "dot"}`,
				"sign.js": jsSign, "test/a.js": imports + tests,
			})
			report := p.run(nil, Options{Coverage: true})
			wantTests(t, report, outcomes{"positive": Passed, "later": Skipped})
			wantCoverage(t, report, "sign.js", jsSign)
			wantTests(t, p.run(files{"sign.js": strings.Replace(jsSign, "? 1", "? 2", 1)}, Options{}), outcomes{"positive": Failed, "later": Skipped})
		})
	}
}

func TestMochaOfEveryAgeGoesOnAfterAFailure(t *testing.T) {
	testkit.Need(t, "npm")
	for version, content := range map[string]files{
		"5":  {"package.json": `{"scripts": {"test": "mocha --bail"}}`},
		"11": {"package.json": `{"scripts": {"test": "mocha"}}`, ".mocharc.json": `{"bail": true}`},
	} {
		content[".gitignore"], content["test/a.js"] = "node_modules\n", "it('fails', () => { throw new Error('no'); }); it('passes', () => {});"
		dir := testkit.Repo(t, content)
		install := exec.Command("npm", "install", "--no-save", "--no-audit", "--no-fund", "mocha@"+version)
		install.Dir = dir
		if output, err := install.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		wantTests(t, openProject(t, dir, "auto").run(nil, Options{}), outcomes{"fails": Failed, "passes": Passed})
	}
}

func TestPytestWithItsUsualPlugins(t *testing.T) {
	testkit.Need(t, "python3")
	dir := testkit.Repo(t, files{
		".gitignore": ".venv\n", "lib.py": pySign, "test_lib.py": "import lib\ndef test_a(): assert lib.sign(1) == 1\ndef test_b(): pass\n",
		"pytest.ini": "[pytest]\naddopts = -n 2 --cov=lib --cov-fail-under=100\nfilterwarnings = error\n",
	})
	install := exec.Command("sh", "-c", "python3 -m venv .venv && .venv/bin/pip install -q pytest pytest-cov pytest-xdist")
	install.Dir = dir
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	report := openProject(t, dir, "auto").run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{"test_lib.py::test_a": Passed, "test_lib.py::test_b": Passed})
	wantCoverage(t, report, "lib.py", pySign)
}
