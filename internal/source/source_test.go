package source

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// samples hold what trips a careless lexer: comment marks in strings, quotes in comments, and nesting.
var samples = map[string]string{
	"a.go":   "package a\n\nvar s = `// no\n` + \"/* no */\" // yes\n\nfunc f(r rune) {\n\tif r == '\"' { /* yes */\n\t\treturn\n\t} else {\n\t\tgo func() { g() }()\n\t}\n}\n",
	"a.py":   "s = '# no' + f\"{d['#']} # no\"  # yes\n@wrap\ndef f(a,\n      b):\n    '''doc'''\n    if a: return r'\\'' # yes\n    raise E\n",
	"a.ts":   "const r = /[/]\\/ no/g, s = `${a /* yes */} // no`\nexport function f(a: number) {\n  if (a / 2) return { a } // yes\n  for (const b of a) { g(b) }\n}\n",
	"a.sh":   "echo \"# no\" a#no ${#no} # yes\nf() {\n  cat <<E\n# no\nE\n  if g; then return; fi # yes\n}\n",
	"a.rs":   "use a::b;\n#[inline]\nfn f<'a>(s: &'a str) -> char { /* yes /* yes */ */\n    let t = r#\"\" // no\"#; // yes\n    '\"'\n}\n",
	"A.java": "class A {\n  String s = \"\"\"\n    // no\"\"\"; // yes\n  @Test void f() {\n    try { g('\"'); } catch (E e) { throw e; } /* yes */\n  }\n}\n",
}

func TestCommentsAreToldFromStrings(t *testing.T) {
	for name, code := range samples {
		f := Parse(name, []byte(code))
		comments := slices.DeleteFunc(slices.Clone(f.Comments), func(c Comment) bool { return c.Docstring })
		if f.SyntaxError != nil || len(comments) != 2 || slices.ContainsFunc(comments, func(c Comment) bool { return strings.Contains(c.Text, "no") }) {
			t.Errorf("%s: comments %+v, syntax error %v", name, comments, f.SyntaxError)
		}
	}
}

func outline(f *File) string {
	kinds := strings.Fields("plain import attribute function type member branch loop try handler return throw")
	var parts []string
	for _, s := range f.Statements {
		depth := 0
		for outer := s.Parent; outer != nil; outer = outer.Parent {
			depth++
		}
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s%s:%s", strings.Repeat(">", depth), kinds[s.Kind], s.Name), ":"))
	}
	return strings.Join(parts, " ")
}

func TestStatementsNest(t *testing.T) {
	for name, want := range map[string]string{
		"a.go":   "import plain function:f >branch >>return >branch >>plain >>>plain",
		"a.py":   "plain attribute function:f >branch >>return >throw",
		"a.ts":   "plain function:f >branch >>return >loop >>plain",
		"a.sh":   "plain function:f >plain >branch >>return",
		"a.rs":   "import attribute function:f >plain >plain",
		"A.java": "type:A >member >attribute >function:f >>try >>>plain >>handler >>>throw",
	} {
		saved := "\ufeff" + strings.ReplaceAll(samples[name], "\n", "\r\n")
		for _, code := range []string{samples[name], saved} {
			if got := outline(Parse(name, []byte(code))); got != want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	}
}

func TestEquivalent(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		want                bool
	}{
		{"a.go", "package a\nvar x = []int{1, 2}\n", "// Package a.\npackage a\n\nvar x = []int{\n\t1,\n\t2,\n}\n", true},
		{"a.go", "package a\nvar x string\n", "package a\n//go:embed x\nvar x string\n", false},
		{"a.py", "def f():\n  return 'a'\n", "def f():\n    \"\"\"Doc.\"\"\"\n    return \"a\"\n", true},
		{"a.py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n", false},
		{"a.py", "x = (1,)\n", "x = (1)\n", false},
		{"a.py", "x = b'a'\n", "x = 'a'\n", false},
		{"a.js", "f(a)\ng(b)\n", "f(a);\ng(\n  b,\n);\n", true},
		{"a.js", "function f() { return a }\n", "function f() { return\na }\n", false},
		{"a.js", "x = 'a b'\n", "x = 'a  b'\n", false},
		{"a.sh", "if a; then b; fi\n", "if a\nthen\n  b # why\nfi\n", true},
		{"a.sh", "cat <<E\na\nE\n", "# Why.\ncat <<E\na\nE\n", true},
		{"a.sh", "cat <<E\na\nE\n", "cat <<E\n a\nE\n", false},
		{"a.sh", "rm $x\n", "rm \"$x\"\n", false},
		{"a.rs", "fn f() -> u8 { g() }\n", "fn f() -> u8 { g(); }\n", false},
		{"a.yaml", "a:\n  b: 1\n", "a:\nb: 1\n", false},
		{"a.md", "one\n", "two\n", true},
	} {
		if got := SameTokens(c.name, []byte(c.before), []byte(c.after)); got != c.want {
			t.Errorf("%q and %q: equivalent is %v", c.before, c.after, got)
		}
	}
}

func TestRunnableChanges(t *testing.T) {
	const before = "def f(a):\n    b = g(\n        a,\n        1,\n    )\n    h(b)\n    return b\n"
	for edit, want := range map[[2]string][]int{
		{"1,", "2,"}:                    {4},
		{"h(b)", "h(b)  # why"}:         nil,
		{"    h(b)\n", ""}:              {2},
		{"h(b)", "if a:\n        h(b)"}: {6, 7},
	} {
		after := strings.Replace(before, edit[0], edit[1], 1)
		if got := RunnableChanges("a.py", []byte(before), []byte(after)); !slices.Equal(got, want) {
			t.Errorf("%q: got lines %v, want %v", edit, got, want)
		}
	}
}

func TestRoles(t *testing.T) {
	for name, want := range map[string]bool{
		"a_test.go": true, "test/a.go": false, "tests/helpers.py": true, "src/a.spec.ts": true, "latest.py": false,
		"src/test/java/A.java": true, "src/main/java/AbTest.java": false, "a/testdata/in.txt": true,
	} {
		if IsTest(name) != want {
			t.Errorf("IsTest(%q) is %v", name, !want)
		}
	}
	for code, want := range map[string]bool{
		"// Not every setting is in this\n// autogenerated file.\npackage a\n": false,
		"// Code generated by x. DO NOT EDIT.\npackage a\n":                    true, "// Package a reads generated code.\npackage a\n": false,
		"package a\n\nconst mark = \"// Code generated by x. DO NOT EDIT.\"\n": false,
	} {
		if IsGenerated("a.go", []byte(code)) != want {
			t.Errorf("IsGenerated(%q) is %v", code, !want)
		}
	}
}

func TestEnclosing(t *testing.T) {
	if first, last := Enclosing("a.py", []byte(samples["a.py"]), 6); first != 2 || last != 7 {
		t.Errorf("got lines %d to %d, want the function with its decorator", first, last)
	}
}

func TestDeepNestingEnds(t *testing.T) {
	for name := range samples {
		for _, opening := range []string{"(", "{", "`${", "f'{", "if (a) ", "$("} {
			checkParse(t, name, strings.Repeat(opening, 2000))
		}
	}
}

// checkParse holds for any text: tokens lie in order inside it, and statements form a tree.
func checkParse(t *testing.T, name, code string) {
	f := Parse(name, []byte(code))
	end := 0
	for _, token := range f.Tokens {
		if token.Offset < end || token.End < token.Offset || token.End > len(f.Text) || token.Line != f.lineOf(token.Offset) {
			t.Fatalf("%s: token %+v is out of place after offset %d", name, token, end)
		}
		end = token.End
	}
	for i, s := range f.Statements {
		if s.Index != i || s.Parent != nil && s.Parent.Index >= i || s.All()[0] != s || s.Text() == "" {
			t.Fatalf("%s: statement %d is out of place", name, i)
		}
		s.Binds()
		s.Parameters()
		s.Shape()
	}
	f.Exports()
	if d := Compare(f, Parse(name, []byte(code))); len(d.Hunks) > 0 {
		t.Fatalf("%s differs from itself", name)
	}
	Enclosing(name, []byte(code), f.Lines()/2)
	RunnableChanges(name, []byte(samples[name]), []byte(code))
}

func fuzzParse(f *testing.F, name string) {
	for _, code := range samples {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) { checkParse(t, name, code) })
}

func FuzzGo(f *testing.F)         { fuzzParse(f, "a.go") }
func FuzzPython(f *testing.F)     { fuzzParse(f, "a.py") }
func FuzzJavaScript(f *testing.F) { fuzzParse(f, "a.ts") }
func FuzzShell(f *testing.F)      { fuzzParse(f, "a.sh") }
func FuzzRust(f *testing.F)       { fuzzParse(f, "a.rs") }
func FuzzJava(f *testing.F)       { fuzzParse(f, "A.java") }
func FuzzOther(f *testing.F)      { fuzzParse(f, "a.rb") }

// TestDamagedSamples is the fuzz targets' check on seeded damage, so that every run does some.
func TestDamagedSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := slices.Sorted(maps.Keys(samples))
	for range 1500 {
		name := names[random.IntN(len(names))]
		code := samples[name]
		for range 1 + random.IntN(3) {
			donor := samples[names[random.IntN(len(names))]]
			at, from := random.IntN(len(code)+1), random.IntN(len(donor))
			code = code[:at] + donor[from:min(from+random.IntN(8), len(donor))] + code[min(at+random.IntN(8), len(code)):]
		}
		if !t.Run("", func(t *testing.T) { t.Logf("%q", code); checkParse(t, name, code) }) {
			return
		}
	}
}
