package testrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

const jsSign = `const label = '😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀é'; // RAN
export function sign(n) {
  if (n < 0) { // RAN
    return [ // UNRUN
      -1, // UNRUN
    ][0];
  }
  return label ? 1 : 0; // RAN
}
`

func TestNodeTestRunner(t *testing.T) {
	testkit.Need(t, "node")
	t.Parallel()
	p := newProject(t, files{
		"package.json":    `{"type": "module", "scripts": {"lint": "exit 1", "pretest": "npm run lint", "test": "node --test --test-reporter=dot test/", "posttest": "npm audit"}}`,
		"src/the sign.js": "\uFEFF" + jsSign,
		"test/a.test.js": `import { describe, it } from 'node:test'; import assert from 'node:assert'; import { sign } from '../src/the sign.js';
describe('sign', () => { it('twin', () => assert.equal(sign(1), 1)); it('twin', () => {}); it.skip('later', () => {}); });`,
	})
	report := p.run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{
		"test/a.test.js > sign": Passed, "test/a.test.js > sign > twin": Passed, "test/a.test.js > sign > twin #2": Passed, "test/a.test.js > sign > later": Skipped,
	})
	wantCoverage(t, report, "src/the sign.js", jsSign)

	report = p.run(files{"src/the sign.js": strings.Replace(jsSign, "? 1", "? 2", 1)}, Options{})
	wantText(t, "output", report.Output["test/a.test.js > sign > twin"], "2 == 1")
	report = p.run(files{"src/the sign.js": "export const sign = 1; throw new Error('on loading');"}, Options{})
	wantTests(t, report, outcomes{"test/a.test.js": Failed})
	wantText(t, "output", report.Output["test/a.test.js"], "on loading")
}

func TestAnyPackageScript(t *testing.T) {
	testkit.Need(t, "node")
	t.Parallel()
	common := strings.Replace(jsSign, "export function sign", "exports.sign = function ", 1)
	p := newProject(t, files{
		"package.json": `{"scripts": {"test": "eslint . && npm run only", "only": "nyc node check.js"}}`,
		"sign.js":      common, "check.js": `console.log('ok 1 sign is ' + require('./sign').sign(1))`,
	})
	report := p.run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{"sign is 1": Passed})
	wantCoverage(t, report, "sign.js", common)
	same(t, "check.js is a test", p.suite.IsScript("check.js"), true)
}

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
