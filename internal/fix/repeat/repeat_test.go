package repeat

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/textdiff"
)

// marked returns some code without its @ marks, and a finding at each.
func marked(path, code string) (content []byte, findings []finding.Finding) {
	for n, line := range strings.SplitAfter(code, "\n") {
		for strings.Contains(line, "@") {
			findings = append(findings, finding.Finding{Rule: "r", Path: path, Line: n + 1, Column: strings.Index(line, "@") + 1})
			line = strings.Replace(line, "@", "", 1)
		}
		content = append(content, line...)
	}
	return content, findings
}

// again learns from one fix, and returns what it makes of other code.
func again(path, before, after, other string) string {
	content, cleared := marked(path, before)
	templates := Learn(content, textdiff.Edits(path, content, []byte(after)), cleared)
	content, findings := marked(path, other)
	var edits []textdiff.Edit
	served := map[int]bool{}
	for _, offer := range Offers(templates, Read(path, content), findings) {
		if !served[offer.Finding] {
			edits, served[offer.Finding] = append(edits, offer.Edit), true
		}
	}
	result, _ := textdiff.Apply(content, edits)
	return string(result)
}

func inFunction(path, body string) string {
	body = "\t" + strings.ReplaceAll(body, "\n", "\n\t") + "\n"
	return map[string]string{
		"a.py": "def f():\n" + body, "a.js": "function f() {\n" + body + "}\n", "a.go": "package a\n\nfunc f() {\n" + body + "}\n",
	}[path]
}

func TestAFixIsMadeAgain(t *testing.T) {
	for _, c := range []struct{ path, before, after, other, want string }{
		{"a.py", "if @len(a) == 0: pass", "if not a: pass", "return g(@len(self.b[1]) == 0, c)", "return g(not self.b[1], c)"},
		{"a.py", "if @len(a) == 0: pass", "if not a: pass", "x = @len(a or b) == 0", "x = not (a or b)"},
		{"a.py", "return @dict(a=1)", `return {"a": 1}`, "y = @dict(key=x + 2)", `y = {"key": x + 2}`},
		{"a.py", "@x = x + 1", "x += 1", "@self.n = self.n + g(2)", "self.n += g(2)"},
		{"a.py", "return a @== None", "return a is None", "g(b == 1, c.d @== None)", "g(b == 1, c.d is None)"},
		{"a.py", "t = g(1)\nreturn @t", "return g(1)", "if a:\n\tsum = a + b\n\treturn @sum", "if a:\n\treturn a + b"},
		{"a.py", "@if a > 1:\n\treturn True\nreturn False", "return a > 1", "@if g(b) and c:\n\treturn True\nreturn False", "return g(b) and c"},
		{"a.py", "return @g(a, X) or g(a, Y)", "return g(a, (X, Y))", "z = @g(b.c, int) or g(b.c, str)", "z = g(b.c, (int, str))"},
		{"a.py", `return @getattr(a, "b")`, "return a.b", `g(@getattr(x.y, 'name'))`, "g(x.y.name)"},
		{"a.py", "for @i in a: pass", "for _i in a: pass", "for @row in g(b): pass", "for _row in g(b): pass"},
		{"a.py", `raise E(@"no")`, "msg = \"no\"\nraise E(msg)", "if a:\n\traise F(@'never')", "if a:\n\tmsg = 'never'\n\traise F(msg)"},
		{"a.py", "g()\n@pass", "g()", "h()\n@pass\nk()", "h()\nk()"},
		{"a.py", "x = @len(a) == 0\ny = @len(b) > 0", "x = not a\ny = bool(b)", "g(@len(c) > 0, @len(d) == 0)", "g(bool(c), not d)"},
		{"a.js", "return @a.indexOf(b) !== -1;", "return a.includes(b);", "if (@x.y.indexOf('q') !== -1) g();", "if (x.y.includes('q')) g();"},
		{"a.js", "@var a = 1;", "const a = 1;", "@var [b, c] = g();", "const [b, c] = g();"},
		{"a.js", "return @Math.pow(a, 2);", "return a ** 2;", "g(@Math.pow(a + b, n));", "g((a + b) ** n);"},
		{"a.go", `g(@fmt.Sprintf("%d", n))`, "g(strconv.Itoa(n))", `s := "a" + @fmt.Sprintf("%d", len(b)+1)`, `s := "a" + strconv.Itoa(len(b)+1)`},
		{"a.go", "s = @strings.Replace(s, a, b, -1)", "s = strings.ReplaceAll(s, a, b)",
			`return @strings.Replace(g(t), "x", "", -1)`, `return strings.ReplaceAll(g(t), "x", "")`},
		{"a.go", "@for i := 0; i < n; i++ {\n\tg(i)\n}", "for i := range n {\n\tg(i)\n}",
			"@for k := 0; k < len(b); k++ {\n}", "for k := range len(b) {\n}"},
	} {
		before, after, other, want := inFunction(c.path, c.before), inFunction(c.path, c.after), inFunction(c.path, c.other), inFunction(c.path, c.want)
		if got := again(c.path, before, after, other); got != want {
			t.Errorf("from %q, got:\n%s", c.before, got)
		}
		if got := again(c.path, before, after, before); got != after {
			t.Errorf("from %q, got at its own place:\n%s", c.before, got)
		}
		saved := strings.NewReplacer("\n", "\r\n").Replace
		if got := again(c.path, saved(before), saved(after), "\ufeff"+saved(other)); got != "\ufeff"+saved(want) {
			t.Errorf("from %q, got with CRLF and a BOM: %q", c.before, got)
		}
	}
}

func TestWhatIsNotMadeAgain(t *testing.T) {
	for why, c := range map[string]struct{ before, after, other string }{
		"a number's name":    {"return a * @60", "return a * SECONDS", "return hours * @60"},
		"a variable's name":  {"@l = g()\nreturn l", "line = g()\nreturn line", "@O = h()\nreturn O"},
		"a new comment":      {"@g()", "g(1)  # Why.", "@g()"},
		"a lost comment":     {"return @len(a) == 0", "return not a", "return @len(  # Why.\n\tb) == 0"},
		"another variable":   {"@x = x + 1", "x += 1", "@y = z + 1"},
		"another number":     {"return @len(a) == 0", "return not a", "return @len(a) == 1"},
		"another line":       {"return @len(a) == 0", "return not a", "@g()\nreturn len(a) == 0"},
		"a result's type":    {"@def g(a):\n\tpass", "def g(a) -> None:\n\tpass", "@def h(b):\n\treturn b"},
		"a parameter's type": {"def g(@a): pass", "def g(a: int): pass", "def h(@b): pass"},
		"a better type":      {"a: list[@object] = g()", "a: list[int] = g()", "b: list[@object] = h()"},
		"a new function":     {"g = @lambda: 1", "def h(): return 1\ng = h", "k = @lambda: 2"},
	} {
		other := inFunction("a.py", c.other)
		if got := again("a.py", inFunction("a.py", c.before), inFunction("a.py", c.after), other); got != strings.ReplaceAll(other, "@", "") {
			t.Errorf("%s was repeated:\n%s", why, got)
		}
	}
}

func TestAHelperIsCalledAndNotCopied(t *testing.T) {
	got := again("a.py", "def f(a):\n\treturn @len(a) == 0\n", "def empty(a):\n\treturn not a\ndef f(a):\n\treturn empty(a)\n", "x = @len(b) == 0\n")
	if got != "x = empty(b)\n" {
		t.Errorf("got %q", got)
	}
}

func TestATemplateGivesItsOwnFix(t *testing.T) {
	word := rapid.SampledFrom(strings.Fields(`a b.c g(a) g(b,1) [a] ( ) , == + = not "a" f"{a}" 1 : _a`))
	line := rapid.Map(rapid.SliceOfN(word, 1, 7), func(words []string) string { return strings.Join(words, " ") + "\n" })
	rapid.Check(t, func(t *rapid.T) {
		before, after := line.Draw(t, "before"), line.Draw(t, "after")
		content, findings := marked("a.py", "@"+before)
		for _, template := range Learn(content, textdiff.Edits("a.py", content, []byte(after)), findings) {
			found := false
			for _, edit := range template.edits(Read("a.py", content), findings[0]) {
				got, _ := textdiff.Apply(content, []textdiff.Edit{edit})
				found = found || string(got) == after
			}
			if !found {
				t.Fatalf("%+v does not give it", template)
			}
		}
	})
}

func FuzzRepeat(f *testing.F) {
	f.Add("x = @len(a) == 0\n", "x = not a\n", "y = @len(f'{b}') == 0\n")
	f.Fuzz(func(_ *testing.T, before, after, other string) {
		for _, path := range []string{"a.py", "a.js", "a.go", "a.sh"} {
			again(path, before, after, other)
		}
	})
}
