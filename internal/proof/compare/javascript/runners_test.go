//go:build full

package javascript

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

// Only a test's own call can give the word that reaches the change, so a witness shows that the runner's calls were seen.
const guarded = `-- package.json --
{"scripts": {"test": %q}}
-- .gitignore --
node_modules
-- open.%s --
function open(word%s) {
  if (btoa(word) !== "c2VzYW1l") return 0;
//: witness: open("sesame")
-  return 1;
+  return 2;
}
%s
-- test/open.test.%[2]s --
%[5]s
`

func TestEveryRunnersCallsAreSeen(t *testing.T) {
	const commonJS, module = "module.exports = open;", "export default open;"
	for _, c := range []struct{ runner, extension, annotation, export, test string }{
		{"jest", "js", "", commonJS, `test("a", () => { require("../open")("sesame"); });`},
		{"vitest", "ts", ": string", module, `import { test } from "vitest"; import open from "../open";
			test("a", () => { open("sesame"); });`},
		{"mocha", "mjs", "", module, `import open from "../open.mjs"; it("a", () => { open("sesame"); });`},
		{"ava", "js", "", commonJS, `require("ava")("a", (t) => t.truthy(require("../open")("sesame")));`},
		{"tape", "js", "", commonJS, `require("tape")("a", (t) => { require("../open")("sesame"); t.end(); });`},
	} {
		t.Run(c.runner, func(t *testing.T) {
			testkit.Need(t, c.runner)
			program, err := exec.LookPath(c.runner)
			check(t, err)
			script := c.runner
			if c.runner == "tape" {
				script += " test/*.js"
			}
			name := filepath.Join(t.TempDir(), "wave.txtar")
			check(t, os.WriteFile(name, fmt.Appendf(nil, guarded, script, c.extension, c.annotation, c.export, c.test), 0o600))
			readWave(t, name).run(t, filepath.Dir(filepath.Dir(program)))
		})
	}
}
