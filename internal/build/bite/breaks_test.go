package bite

import (
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testrun"
)

func TestBreaks(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want, spared  []string
	}{
		"a.go": {
			before: "package a\n\nfunc Old() int { return 7 }\n",
			after: "package a\n\nfunc Old() int { return 7 }\n\nfunc F(n int) (string, error) {\n\tif m := n; m < 0 {\n" +
				"\t\treturn \"\", errLow\n\t}\n\tlog(n)\n\treturn g(n * 2)\n}\n",
			want: []string{
				`{ return "Zz-not-the-result", v1 }(g(n * 2))`, `{ return v0, *new(error) }("", errLow)`, "if m := n; !(m < 0) {",
				"if false { log(n) }", "n + 2",
			},
			spared: []string{"{ return 7 }"},
		},
		"a.py": {
			before: "def f(x):\n    y = x\n    return y\n",
			after:  "def f(x):\n    y = abs(x)\n    return y\n\n\ndef g(x):\n    if x:\n        raise E(f'bad {x}')\n    return x, 1\n",
			want:   []string{"    y = x\n    return y\n\n\ndef g", "if not (x):", "        pass\n", "((x, 1))", "f'Zad {x}'"},
		},
		"a.js": {
			after: "export const f = (x) => x.trim();\nfunction g(a) {\n  if (a === 1) {\n    a.push(2);\n  }\n  return a;\n}\n",
			want:  []string{"})(x.trim());", "if (!(a === 1)) {", "if (false) a.push(2);", "})(a);"},
		},
		"A.java": {
			after: "class A {\n  public String f(int n) {\n    this.n = n;\n    return name;\n  }\n}\n",
			want:  []string{".blank(name);", "if (false) this.n = n;"},
		},
		"lib.rs": {
			after: "pub fn f(n: u32) -> u32 {\n    if n > 9 {\n        return 0;\n    }\n    n * 2\n}\n" +
				"#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n        assert_eq!(f(2), 4);\n    }\n}\n",
			want:   []string{"u32 = n * 2; let _ = &v; v ^ 1 }", "if !(n > 9) {", "return { let v: u32 = 0;", "u32 { if true { panic!(); }"},
			spared: []string{"assert_eq!(f(2), 4);"},
		},
		"a.sh":   {after: "f() {\n  printf 'Bye, %s\\n' \"$1\"\n}\n", want: []string{"'Zye, %s", "{\n  :\n}"}},
		"a.json": {before: "{\n\"a\": 1\n}\n", after: "{\n\"a\": 5\n}\n", want: []string{`"a": 6`}},
	} {
		one := git.Change{Path: name, OldPath: name, Before: []byte(c.before), After: []byte(c.after), NewMode: git.ModeFile}
		var broken []string
		for _, target := range read([]git.Change{one}, source.IsTest).targets(nil) {
			for _, b := range target.breaks {
				broken = append(broken, b.apply())
				lacks := func(part string) bool { return !strings.Contains(b.apply(), part) }
				if b.apply() == c.after || source.Parse(name, []byte(b.apply())).SyntaxError != nil || slices.ContainsFunc(c.spared, lacks) {
					t.Errorf("%s: %s gave\n%s", name, b.What, b.apply())
				}
			}
		}
		for _, want := range c.want {
			if !strings.Contains(strings.Join(broken, "\x00"), want) {
				t.Errorf("%s: no break has %q:\n%s", name, want, strings.Join(broken, "----\n"))
			}
		}
	}
}

func TestOnlyAFailedCheckNotices(t *testing.T) {
	const rust = "fn off() { panic!(\"it is off\") }\n#[test]\nfn t() {\n    assert!(f().unwrap(), \"it is off\");\n}\n"
	find := func(name string) (*source.File, bool) { return source.Parse(name, []byte(rust)), false }
	for output, want := range map[string]Outcome{
		"a_test.go:9: got 3, want 4": Noticed,
		"":                           Noticed,
		"    assert f(1) == 2\nE   assert 3 == 2":                                                         Noticed,
		"E   Failed: DID NOT RAISE <class 'ValueError'>":                                                  Noticed,
		"AssertionError [ERR_ASSERTION]: Expected values to be equal":                                     Noticed,
		"Error: expect(received).toBe(expected)":                                                          Noticed,
		"org.opentest4j.AssertionFailedError: expected: <1>":                                              Noticed,
		"thread 't' panicked at a.rs:3:\nassertion `left == right` failed":                                Noticed,
		"    assert f(1) == 2\nE   TypeError: no len()":                                                   Crashed,
		"    a_test.go:9: \n        \tError Trace:\t/a_test.go:9\n        \tError:      \tShould be true": Noticed,
		"    a_test.go:9: got syntax error\n        ParseError: x":                                        Noticed,
		"    a_test.go:9: starting\npanic: runtime error":                                                 Crashed,
		"thread 't' panicked at src/a.rs:4:5:\nit is off":                                                 Noticed,
		"thread 't' panicked at src/a.rs:4:17:\ncalled `Option::unwrap()`":                                Crashed,
		"thread 't' panicked at src/a.rs:1:12:\nit is off":                                                Crashed,
		"E   app.BadSignature: too short":                                                                 Crashed,
		"panic: runtime error: index out of range":                                                        Crashed,
		"TypeError: Cannot read properties of null":                                                       Crashed,
		"java.util.NoSuchElementException: No value present":                                              Crashed,
		"thread 't' panicked at a.rs:3:\ncalled `Option::unwrap()`":                                       Crashed,
		"test.sh: 3: farewell: not found\n":                                                               invalid,
		"a.c:3:9: error: expected ';'":                                                                    invalid,
	} {
		report := &testrun.Report{Tests: map[string]testrun.Outcome{"t": testrun.Failed}, Output: map[string]string{"t": output}}
		if got, _ := outcomeOf(report, []string{"t"}, find); got != want {
			t.Errorf("%q: got %s, want %s", output, got, want)
		}
	}
}
