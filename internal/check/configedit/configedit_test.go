package configedit

import (
	"strings"
	"testing"
)

func TestEditsKeepCommentsAndLayout(t *testing.T) {
	add := func(key, item string) func(*Document) {
		return func(d *Document) { d.Add(strings.Split(key, "."), item, false) }
	}
	remove := func(key, item string) func(*Document) {
		return func(d *Document) { d.Remove(strings.Split(key, "."), item) }
	}
	set := func(key string, value any) func(*Document) {
		return func(d *Document) { d.Set(strings.Split(key, "."), value) }
	}
	first := func(key, item string) func(*Document) {
		return func(d *Document) { d.SetFirst(strings.Split(key, "."), item) }
	}
	for _, c := range []struct {
		format string
		edit   func(*Document)
		// file holds what goes as [-so-], and what comes as {+so+}.
		file string
	}{
		{"toml", add("a.l", "C"), "[a]\nl = [\n    'B',  # b\n{+    'C',\n+}    # d\n    'D',\n]\n"},
		{"toml", add("l", "A"), "l = [\n  \"Z\",\n  \"B\"{+,+} # b\n{+  \"A\"\n+}]\n"},
		{"toml", add("l", "Z"), "l = [\"B\", \"C\"{+, \"Z\"+}] # ]\n"},
		{"toml", add("t.r.lint.on", "A"), "[t.r]\nx = 1{+\n\n[t.r.lint]\non = [\"A\"]+}\n\n# o\n[t.o]\ny = 1.5\n"},
		{"toml", add("t.lint.on", "A"), "[t]\nlint.off = []{+\nlint.on = [\"A\"]+}\nx = '''\n[t.lint]\n'''\n"},
		{"toml", set("l.c.a.level", "deny"), "[l.c]\na = { level = [-\"allow\"-]{+\"deny\"+}, priority = -1 }\n"},
		{"toml", set("l.c.a", "deny"), "[l]\nc = { b = \"warn\"{+, a = \"deny\"+} }\n"},
		{"toml", remove("l", "B"), "l = [\n  \"A\",\n[-  \"B\", # why\n-]]\n"},
		{"toml", remove("l", "A"), "l = [[-\"A\", -]\"B\"]\n"},
		{"toml", remove("l", "B"), "l = [\"A\"[-, \"B\"-]]\n"},
		{"yaml", add("a.on", "c"), "# top\na:\n  on:\n  - b # b\n{+  - c\n+}  #- x\n  - d\nz: 1\n"},
		{"yaml", add("a.on", "e"), "a:\n  on: [b, d{+, e+}] # it's\n"},
		{"yaml", add("a.on", "e"), "a:\n    x: 1\n{+    on:\n        - e\n+}\nz: 1\n"},
		{"yaml", add("a.on", "e"), "v: \"2\"\n{+a:\n  on:\n    - e\n+}"},
		{"yaml", add("a.on", "e"), "a: {on: [b{+, e+}]}\n"},
		{"yaml", remove("off", "b"), "off:{+ []+}\n[-  - b\n-]z: 1\n"},
		{"json", set("l.r.a", "error"), "{\n\t// c\n\t\"x\": 1{+,+} // d\n{+\t\"l\": {\n\t\t\"r\": {\n\t\t\t\"a\": \"error\"\n\t\t}\n\t}\n+}}\n"},
		{"json", set("l.a", "error"), "{ \"l\": { \"a\": [-\"off\"-]{+\"error\"+}, }, }"},
		{"json", remove("l", "b"), "{\"l\": [\n  \"a\"[-,-]\n[-  \"b\"\n-]]}"},
		{"json", first("r.a", "error"), "{\"r\": {\"a\": [[-1-]{+\"error\"+}, {\"x\": 1}]}}"},
		{"yaml", first("r.a", "error"), "r:\n  a:\n    - [-warn-]{+error+}\n    - smart\n"},
		{"yaml", set("r.a", "error"), "r:\n  a: [-'off'-]{+error+} # why\n"},
		{"yaml", set("r.@p/a", "error"), "r:\n  b: 1\n{+  \"@p/a\": error\n+}"},
		{"rc", add("enable", "x"), "# c\nenable=a\n{+enable=x\n+}"},
		{"rc", remove("disable", "SC2"), "disable=SC1[-,SC2-] # c\n[-disable=SC2\n-]"},
	} {
		before, want := sides(c.file)
		d, err := Open(c.format, before)
		if err != nil {
			t.Fatalf("%q: %v", before, err)
		}
		c.edit(d)
		if got, err := d.Text(); got != want {
			t.Errorf("%q became %q (%v), want %q", before, d.text, err, want)
		}
	}
}

func sides(file string) (before, after string) {
	without := func(text, opener, closer string) string {
		for strings.Contains(text, opener) {
			head, rest, _ := strings.Cut(text, opener)
			_, tail, _ := strings.Cut(rest, closer)
			text = head + tail
		}
		return text
	}
	signs := strings.NewReplacer("[-", "", "-]", "", "{+", "", "+}", "")
	return signs.Replace(without(file, "{+", "+}")), signs.Replace(without(file, "[-", "-]"))
}

func TestAListThatOthersShareIsLeftAlone(t *testing.T) {
	d, _ := Open("yaml", "on: &all\n  - a\nother: *all\n")
	d.Add([]string{"on"}, "b", false)
	if text, err := d.Text(); err == nil {
		t.Errorf("the edit changes the other list too: %q", text)
	}
}

func TestBlocksGoWhereTheyHaveTheLastWord(t *testing.T) {
	const block = "{\n    rules: {\n      eqeqeq: 'error',\n    },\n  }"
	for _, file := range []string{
		"import a from 'a'\nexport default defineConfig(\n  a, // a\n{+  " + block + ",\n+})\n",
		"const all = [\n  ...f('a'){+,\n  " + block + "+}\n];\nmodule.exports = all;\n",
		"export default defineConfig([\n  { rules: { eqeqeq: [[-'warn'-]{+'error'+}, 'smart'] } },\n  { files: ['t/**'], rules: {} },\n])\n",
		"export default [\n  { rules: { eqeqeq: 'off' } },\n  shared,\n{+  " + block + ",\n+}]\n",
		"export default [\n  { files: ['t/**'], rules: { eqeqeq: 'off' } },\n{+  " + block + ",\n+}]\n",
	} {
		before, want := sides(file)
		if got, err := AddBlock("c.js", before, Block{Rules: []string{"eqeqeq"}}); got != want {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
	}
	for _, file := range []string{"export default make({ a: 1 })", "export default [a].map(f)", "export { default } from 'a'"} {
		if got, err := AddBlock("c.js", file, Block{Rules: []string{"eqeqeq"}}); err == nil {
			t.Errorf("%q became %q", file, got)
		}
	}
}

func TestRulesJoinAnOlderConfig(t *testing.T) {
	for _, file := range []string{
		"module.exports = {\n  extends: ['a'],\n{+  rules: {\n    'no-var': 'error',\n  },\n+}}\n",
		"const config = {\n  rules: {\n    ...shared,\n{+    'no-var': 'error',\n+}  },\n  root: 'x',\n}\nmodule.exports = config\n",
		"module.exports = { rules: { 'no-var': [[-1-]{+'error'+}, {}] } }\n",
	} {
		before, want := sides(file)
		if got, err := AddRules("c.js", before, []string{"no-var"}); got != want {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
	}
	for _, file := range []string{"module.exports = { ...base }", "module.exports = { rules }", "module.exports = { rules: all }", "module.exports = f()"} {
		if got, err := AddRules("c.js", file, []string{"no-var"}); err == nil {
			t.Errorf("%q became %q", file, got)
		}
	}
}

func FuzzEdit(f *testing.F) {
	for _, seed := range []string{"[a]\nl = ['x']", "a:\n  l:\n    - x", `{"a": {"l": ["x",]}}`, "l=x,y", "export default [{rules: {x: 0}}]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = AddBlock("c.js", text, Block{Rules: []string{"x"}})
		_, _ = AddRules("c.js", text, []string{"x"})
		for format := range syntaxes {
			key := map[bool][]string{true: {"l"}, false: {"a", "l"}}[format == "rc"]
			d, err := Open(format, text)
			if err != nil {
				continue
			}
			d.Remove(key, "x")
			d.Add(key, "new", false)
			if edited, err := d.Text(); err == nil && !strings.Contains(edited, "new") {
				t.Errorf("%s: %q became %q", format, text, edited)
			}
		}
	})
}
