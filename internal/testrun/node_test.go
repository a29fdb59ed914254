package testrun

import (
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

func TestAStepAfterTheRunnerCountsByItsExitCode(t *testing.T) {
	testkit.Need(t, "node")
	t.Parallel()
	p := newProject(t, files{
		"package.json": `{"scripts": {"test": "node --test && npm run types", "types": "node types.js"}}`,
		"types.js":     "", "a.test.js": "require('node:test')('runs', () => {});",
	})
	wantTests(t, p.run(nil, Options{}), outcomes{"a.test.js > runs": Passed})
	wantTests(t, p.run(files{"types.js": "process.exit(1);"}, Options{}), outcomes{"a.test.js > runs": Passed, "node": Failed})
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
