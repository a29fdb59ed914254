package syntax

import (
	"slices"
	"strings"
	"testing"
)

// readings give, for a text, the source of each node of one kind.
var readings = []struct {
	name, text string
	kind       Kind
	want       []string
}{
	{"a.js", "a = b / c / d; if (x) /[/]}/g.test(y)", Regexp, []string{"/[/]}/g"}},
	{"a.js", "x = (a + b) * c >>> 1 >= d", Binary, []string{"(a + b) * c >>> 1 >= d", "(a + b) * c >>> 1", "(a + b) * c", "a + b"}},
	{"a.js", "a\n++b\nreturn\nc", Effect, []string{"a", "++b", "c"}},
	{"a.js", "`a${ {b: `}${c}`}.b }\\${d}`", Name, []string{"c"}},
	{"a.js", "a?.5:b?.c", Conditional, []string{"a?.5:b?.c"}},
	{"a.js", "for (var i = f(a in b) in c) async(x)", Call, []string{"f(a in b)", "async(x)"}},
	{"a.js", "({ get, get a() {}, async *[b]() {}, c = 1 })", Member, []string{"get", "get a() {}", "async *[b]() {}", "c = 1"}},
	{"a.js", "class A { static { a } #b = 1\n static c() {} }", Member, []string{"static { a }", "#b = 1", "static c() {}"}},
	{"a.jsx", "<A b='\\' {...c}>don't // {d < e}<i/></A>", Name, []string{"A", "c", "d", "e"}},
	{"a.ts", "f<A<B>>(c); d < e; g < h > i", Binary, []string{"d < e", "g < h > i", "g < h"}},
	{"a.ts", "x = a ? (b) : c => d; y = a ? (b): c => d : e", Function, []string{"c => d", "(b): c => d"}},
	{"a.ts", "let a: Map<b, c[]>= <d>e! as f", Wrapped, []string{"<d>e! as f", "<d>e!", "e!"}},
	{"a.ts", "function f(a: b): c\nfunction f(this: d, a?): a is e {}", Parameter, []string{"a?"}},
	{"a.ts", "type A<T> = T extends `${infer U}` ? { [K in U]-?: () => void } : never\ntype\nb", Effect, []string{"type", "b"}},
	{"a.tsx", "const f = <T,>(a: T) => <b>{a}</b>", Element, []string{"<b>{a}</b>"}},
	{"a.mjs", "import a, { b as c } from 'd' with { type: 'json' }; export * as e from 'f'", Specifier, []string{"a", "b as c"}},
}

func TestAmbiguitiesAreReadAsTheLanguageDoes(t *testing.T) {
	for _, c := range readings {
		f, err := Parse(c.name, c.text)
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
			continue
		}
		var got []string
		for n := range f.Root.All() {
			if n.Is(c.kind) {
				got = append(got, f.Source(n))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestWhatCannotBeReadNamesItsLine(t *testing.T) {
	for text, line := range map[string]string{
		"a\n\nb c":                        "line 3",
		strings.Repeat("[", 100_000):      "line 1",
		strings.Repeat("(a = ", 60) + "?": "line 1",
	} {
		if _, err := Parse("a.ts", text); err == nil || !strings.Contains(err.Error(), line) {
			t.Errorf("%.20s: got %v, want %s", text, err, line)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range readings {
		f.Add(c.name, c.text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		file, err := Parse(name, text)
		if err != nil {
			return
		}
		for n := range file.Root.All() {
			if n.Start > n.End || n.End > len(text) {
				t.Fatalf("a node lies outside the text: %+v", n)
			}
		}
		if !slices.IsSortedFunc(file.Tokens, func(a, b Token) int { return a.Start - b.Start }) {
			t.Fatal("the tokens are out of order")
		}
	})
}
