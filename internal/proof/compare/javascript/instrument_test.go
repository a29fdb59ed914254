package javascript

import (
	"os/exec"
	"testing"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
	"github.com/pawl/pawl/internal/testkit"
)

func TestRuntime(t *testing.T) {
	testkit.Need(t, "node")
	if output, err := exec.CommandContext(t.Context(), "node", "runtime/runtime.test.mjs").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// instrumentedForms returns a text with hooks and with sites, or nothing if it cannot be read.
func instrumentedForms(name, text string) []string {
	old, err := parseFile(name, []byte(text))
	if err != nil {
		return nil
	}
	p := &probe{catalog: emptyCatalog()}
	p.catalog.addFile(old, true)
	return []string{p.catalog.withHooks(old, "/capture.cjs"), p.instrument(old, old)}
}

var awkward = [][2]string{
	{"a.js", "#!/usr/bin/env node\nfunction f(){'use strict'\nreturn(a)?b:c}"},
	{"a.js", "a: for (;;) if (b) continue a; else do c\nwhile (d < e); switch (f) { default: case 1: }"},
	{"a.js", "const f = async ({ a = () => 1, [b]: [, c], ...d }, ...e) => ({ a }), g = (x) => (y) => x?.y?.(y) ?? new Error"},
	{"a.js", "class A extends B { #a = 1; static { b } constructor() { super() } *c() { yield\nthrow #a in this } }"},
	{"a.js", "module.exports = { get a() { return 1 }, b: class { c() {} } }; [a = 1, { b = 2 }] = c; d ||= e // end"},
	{"a.jsx", "export default (a) => <b c={a ? 1 : 2}>{a && <d/>}</b>"},
	{"a.ts", "export abstract class A<T> { constructor(private a = 1) {} abstract b(): void; c?: T; [k: string]: unknown }"},
	{"a.ts", "enum A { b = 1 < 2 ? 1 : 2 } namespace C { export const d = <T>(e: T): T => e! } declare const f: 1; export = f"},
}

func TestInstrumentedCodeStillParses(t *testing.T) {
	for _, c := range awkward {
		forms := instrumentedForms(c[0], c[1])
		if _, err := syntax.Parse(c[0], c[1]); err != nil || !parses(c[0], c[1]) {
			t.Errorf("%s: not valid to begin with: %v", c[1], err)
		}
		for _, form := range forms {
			if !parses(c[0], form) {
				t.Errorf("esbuild refuses:\n%s", form)
			}
		}
	}
}

func FuzzInstrument(f *testing.F) {
	for _, c := range awkward {
		f.Add(c[1])
	}
	f.Fuzz(func(_ *testing.T, text string) {
		instrumentedForms("a.ts", text)
		instrumentedForms("a.jsx", text)
	})
}
