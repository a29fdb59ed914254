package mark

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/source"
)

var (
	noqa   = &Form{Place: End, Text: "# noqa: {rules} - {note}", Separator: ", ", Joins: `#\s*noqa:\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*`}
	nolint = &Form{Place: First, Text: "//nolint:{rules} // {note}", Separator: ",", Joins: `//nolint:\w+(?:,\w+)*`}
	around = &Form{Place: Around, Text: "// off {rules}: {note}", Separator: " ", Then: "// on {rules}: {note}"}
	skip   = &Form{Place: End, Text: noqa.Text, Separator: ", ", Joins: noqa.Joins, Then: "# fmt: skip"}
	allow  = &Form{Place: Statement, Text: "#[allow({rules})] // {note}", Separator: ", "}
	shell  = &Form{Place: Statement, Text: "# shellcheck disable={rules} # {note}", Separator: ","}
)

func marked(name, text string, form *Form, line int, note string) string {
	file := source.Parse(name, []byte(text))
	if line = form.Anchor(file, line, 1); line == 0 {
		return text
	}
	return Write(file, []Mark{{form, line, "R2", note}, {form, line, "R1", note}})
}

func unmarked(name, text string, form *Form, note string) string {
	bare, _ := Read(source.Parse(name, []byte(text)), []*Form{form}, func(int) []string { return []string{note} })
	return bare
}

func TestMarksGoWhereTheyChangeNoCode(t *testing.T) {
	for _, c := range []struct {
		name string
		form *Form
		line int
		// file holds what the mark adds between ‹ and ›.
		file string
	}{
		{"a.py", noqa, 1, "x = 1  # type: ignore‹  # noqa: R1, R2 - n›\n"},
		{"a.py", noqa, 1, "x = 1  # noqa: E1‹, R1, R2› - old‹  # R1, R2 - n›\n"},
		{"a.py", noqa, 1, "x = '''\na\n'''‹  # noqa: R1, R2 - n›\n"},
		{"a.py", noqa, 2, "def f():\n    '''a\n    '''‹  # noqa: R1, R2 - n›\n"},
		{"a.py", noqa, 1, "x = 1 + \\\n    2‹  # noqa: R1, R2 - n›\n"},
		{"a.py", noqa, 1, "‹# noqa: R1, R2 - n\n›"},
		{"a.py", noqa, 1, "#!/bin/python\n"},
		{"a.go", nolint, 2, "package a\nvar x = 1 ‹//nolint:R1,R2 // n ›// old\n"},
		{"a.go", nolint, 2, "package a\nvar x = 1 //nolint:other‹,R1,R2› // why‹ // R1,R2 - n›\n"},
		{"a.js", around, 3, "{\n‹  // off R1 R2: n\n›  f(`\n${a}`);\n‹  // on R1 R2: n\n›}\n"},
		{"a.py", skip, 1, "x = 1‹  # noqa: R1, R2 - n  # fmt: skip›\n"},
		{"a.py", skip, 1, "x = 1  # noqa: E1‹, R1, R2  # R1, R2 - n  # fmt: skip›\n"},
		{"a.go", nolint, 2, "package a\nvar x = `\n`\n"},
		{"a.rs", allow, 3, "fn f() {\n‹    #[allow(R1, R2)] // n\n›    let x = g(\n        1);\n}\n"},
		{"a.rs", allow, 2, "fn f() {\n‹  #[allow(R1, R2)] // n\n  {\n  ›  x = 1; // c\n‹  }\n›  g();\n}\n"},
		{"a.rs", allow, 3, "fn f() {\n‹\t#[allow(R1, R2)] // n\n\t{\n\t›\tassert!(\n‹\t›\t\tg(\"a\n b\"));\n‹\t}\n›\tg();\n}\n"},
		{"a.rs", allow, 2, "fn f() {\n‹  #[allow(R1, R2)] // n\n  {\n  ›  own!(a)?;\n‹  }\n›  g();\n}\n"},
		{"a.rs", allow, 4, "fn f() {\n  #[allow(R0)]\n‹  #[allow(R1, R2)] // n\n›  {\n    x = 1;\n  }\n}\n"},
		// In braces, the guard would run at once.
		{"a.rs", allow, 3, "#[test]\n‹#[allow(R1, R2)] // n\n›fn f() {\n  scopeguard::defer!(g());\n  h();\n}\n"},
		{"a.sh", shell, 3, "set -e\n‹# shellcheck disable=R1,R2 # n\n›a |\n  b $1\n"},
		{"a.sh", shell, 3, "set -e\n‹# shellcheck disable=R1,R2 # n\n›case $1 in\n  a) b $1 ;;\nesac\n"},
		{"a.sh", shell, 3, "set -e\n‹# shellcheck disable=R1,R2 # n\n›cat <<E\n$1\nE\n"},
		{"a.sh", shell, 2, "#!/bin/sh\n‹" + stopper + "\n# shellcheck disable=R1,R2 # n\n›echo $1\n"},
	} {
		bare, want := "", strings.NewReplacer("‹", "", "›", "").Replace(c.file)
		for part := range strings.SplitSeq(c.file, "›") {
			kept, _, _ := strings.Cut(part, "‹")
			bare += kept
		}
		if got := marked(c.name, bare, c.form, c.line, "n"); got != want {
			t.Errorf("%q became %q, want %q", bare, got, want)
		}
		if got := unmarked(c.name, want, c.form, "n"); got != bare {
			t.Errorf("%q without its marks is %q, want %q", want, got, bare)
		}
	}
}

func TestBracesNest(t *testing.T) {
	const bare = "fn f() {\n  x = g(|| {\n    y = 1;\n  });\n}\n"
	const want = "fn f() {\n  #[allow(R)] // n\n  {\n    x = g(|| {\n      #[allow(R)] // n\n      {\n        y = 1;\n      }\n    });\n  }\n}\n"
	if got := Write(source.Parse("a.rs", []byte(bare)), []Mark{{allow, 2, "R", "n"}, {allow, 3, "R", "n"}}); got != want {
		t.Errorf("got %q", got)
	}
	if got := unmarked("a.rs", want, allow, "n"); got != bare {
		t.Errorf("without its marks it is %q", got)
	}
}

func TestAReasonOutlivesTheMarkBesideIt(t *testing.T) {
	for _, c := range []struct {
		name, text string
		form       *Form
	}{{"a.py", "\nx = 1\n", noqa}, {"a.go", "package a\nvar x = 1\n", nolint}, {"a.rs", "fn f() {\n  x = 1;\n}\n", allow}} {
		file, reason := source.Parse(c.name, []byte(c.text)), Mark{c.form, 2, "R2", "by design"}
		both := Write(file, []Mark{{c.form, 2, "R1", ToFix}, reason})
		if got, want := unmarked(c.name, both, c.form, ToFix), Write(file, []Mark{reason}); got != want {
			t.Errorf("%q became %q, want %q", both, got, want)
		}
	}
}

func TestAMarkInAStringIsText(t *testing.T) {
	const text = "x = '''\ny  # noqa: R1 - n\n'''\n"
	if got := unmarked("a.py", text, noqa, "n"); got != text {
		t.Errorf("got %q", got)
	}
}

func FuzzNote(f *testing.F) {
	for _, seed := range []string{"a\nb()", "*/ b() /*", "**//", "a # type: ignore", "a\u2028b", `a\`, "pawl: to fix", "see #12", "{rules}"} {
		f.Add(seed)
	}
	block := &Form{Place: Above, Text: "/* off {rules}: {note} */", Separator: " "}
	f.Fuzz(func(t *testing.T, reason string) {
		note := Note(reason)
		if note == "" {
			return
		}
		if strings.ContainsAny(note, "\n\r\u2028\u2029") || strings.Contains(note, ToFix) || strings.Contains(note, "# ") || Note(note) != note && len(note) < maxNoteBytes {
			t.Errorf("%q became %q", reason, note)
		}
		for name, form := range map[string]*Form{"a.js": block, "a.py": noqa} {
			if got := marked(name, "x = 1\n", form, 1, note); !source.SameTokens(name, []byte("x = 1\n"), []byte(got)) {
				t.Errorf("%q left its comment: %q", reason, got)
			}
		}
	})
}

func FuzzMarks(f *testing.F) {
	f.Add("x = 1  # noqa: E1\nif x:\n  y('''\n''')\n", 1)
	f.Add("fn f() { g(\n1); }\n", 2)
	f.Add("fn f() {\n  a::b!(\n1);\n}\n", 2)
	f.Fuzz(func(_ *testing.T, text string, line int) {
		for name, form := range map[string]*Form{"a.py": noqa, "a.go": nolint, "a.rs": allow, "a.sh": shell, "a.js": around} {
			with := marked(name, text, form, line, "n")
			Trace(unmarked(name, with, form, "n"), with, []*Form{form}, []string{"n"}).Back(line)
		}
	})
}
