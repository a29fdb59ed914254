package codetools

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEdit(t *testing.T) {
	const abc = "a\nb\nc\n"
	const goFunc = "func f() {\n\tif x {\n\t\tg()\n\t}\n}\n"
	const pyClass = "class A:\n    def f(self):\n        if x:\n            g()\n"
	cases := []struct {
		name, before string
		edit         args
		after        string
	}{
		{"one line", abc, byLines("", 2, 2, "B"), "a\nB\nc\n"},
		{"more lines", abc, byLines("", 2, 2, "B\nBB\n"), "a\nB\nBB\nc\n"},
		{"no content deletes", abc, byLines("", 1, 2, ""), "c\n"},
		{"an end past the last line", abc, byLines("", 3, 99, "C"), "a\nb\nC\n"},
		{"no end line", abc, args{"start_line": 2, "new_content": "B"}, "a\nB\nc\n"},
		{"no final line end", "a\nb", byLines("", 2, 2, "B"), "a\nB"},
		{"an empty file", "", byLines("", 1, 1, "a"), "a\n"},
		{"copied line numbers", abc, byLines("", 1, 2, "1|A\n2|B"), "A\nB\nc\n"},
		{"a whole listing copied for one line", abc, byLines("", 2, 2, "1|a\n2|B\n3|c"), "a\nB\nc\n"},
		{"new lines numbered on", abc, byLines("", 1, 1, "1|a\n2|new"), "a\nnew\nb\nc\n"},
		{"a file whose lines look numbered", "1|a\n2|b\n", byLines("", 1, 1, "1|A"), "1|A\n2|b\n"},
		{"the other form's name for the text", abc, args{"start_line": 2, "end_line": 2, "new_text": "B"}, "a\nB\nc\n"},
		{"every parameter sent", abc, args{"old_text": "b", "new_text": "B", "start_line": 0, "end_line": 0, "new_content": ""}, "a\nB\nc\n"},
		{"a line flush left", pyClass, byLines("", 4, 4, "g(1)"), "class A:\n    def f(self):\n        if x:\n            g(1)\n"},
		{"a block flush left", pyClass, byLines("", 3, 4, "if y:\n    h()"), "class A:\n    def f(self):\n        if y:\n            h()\n"},
		{"only the first line flush left", pyClass, byLines("", 3, 4, "if y:\n            h()"), "class A:\n    def f(self):\n        if y:\n            h()\n"},
		{"a line taken out of its condition", "if x:\n    g()\n", byLines("", 2, 2, "g()"), "if x:\ng()\n"},
		{"a function moved out of its class", pyClass, byLines("", 2, 4, "def f():\n    g()"), "class A:\ndef f():\n    g()\n"},

		{"part of a line", "x := old(1)\n", byText("", "old", "fresh"), "x := fresh(1)\n"},
		{"across lines", abc, byText("", "a\nb\n", "ab\n"), "ab\nc\n"},
		{"twins told apart by a line", "x\ny\nx\n", args{"old_text": "x", "new_text": "z", "start_line": 3}, "x\ny\nz\n"},
		{"spaces for tabs", goFunc, byText("", "    if x {\n        g()\n    }", "    if x {\n        if y {\n            g()\n        }\n    }"),
			"func f() {\n\tif x {\n\t\tif y {\n\t\t\tg()\n\t\t}\n\t}\n}\n"},
		{"no indentation", pyClass, byText("", "if x:\n    g()", "if x:\n    h()\n\n    g()"),
			"class A:\n    def f(self):\n        if x:\n            h()\n\n            g()\n"},
		{"another step", pyClass, byText("", "if x:\n  g()", "if x:\n  if y:\n    g()"),
			"class A:\n    def f(self):\n        if x:\n            if y:\n                g()\n"},
		{"half of an indentation", pyClass, byText("", "    g()", "    h()\n    g()"),
			"class A:\n    def f(self):\n        if x:\n            h()\n            g()\n"},
		{"only the old text misquoted", goFunc, byText("", "  g()", "\t\th()"), "func f() {\n\tif x {\n\t\th()\n\t}\n}\n"},
		{"blank lines around a loose match", goFunc, byText("", "\n  g()\n\n", "\n  h()\n\n"), "func f() {\n\tif x {\n\t\th()\n\t}\n}\n"},
		{"a loose match deleted", goFunc, byText("", "if x {\ng()\n}", ""), "func f() {\n}\n"},

		{"CRLF", "a\r\nb\r\nc\r\n", byText("", "a\nb", "A\nB\nBB"), "A\r\nB\r\nBB\r\nc\r\n"},
		{"CRLF with no final line end", "a\r\nb", byLines("", 2, 2, "B\nC"), "a\r\nB\r\nC"},
		{"CRLF from the model", abc, byLines("", 1, 1, "A\r\nAA\r\n"), "A\nAA\nb\nc\n"},
		{"mixed line ends", "a\r\nb\nc\r\n", byLines("", 1, 3, "a\nB\nc"), "a\r\nB\nc\r\n"},
		{"a byte order mark", "\ufeffa\nb\n", byLines("", 1, 1, "A"), "\ufeffA\nb\n"},
		{"Latin-1", "caf\xe9\nb\n", byText("", "café", "thé"), "th\xe9\nb\n"},
		{"Shift JIS elsewhere in the file", "\x93\xfa\x96\x7b\nb\n", byText("", "b", "B"), "\x93\xfa\x96\x7b\nB\n"},
		{"UTF-16LE", "\xff\xfea\x00\r\x00\n\x00", byText("", "a", "é"), "\xff\xfe\xe9\x00\r\x00\n\x00"},
		{"UTF-16BE", "\xfe\xff\x00a\x00\n", byText("", "a", "b"), "\xfe\xff\x00b\x00\n"},
	}
	files := tree{}
	for _, c := range cases {
		files[c.name] = c.before
	}
	project := filesOf(t, files)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := over(t, project)
			c.edit["path"] = c.name
			d.ok("edit_file", c.edit)
			d.has(c.name, c.after)
		})
	}
}

func TestBadEditsChangeNothing(t *testing.T) {
	d := over(t, filesOf(t, tree{
		"a.txt": "same\ntotal := price * count\nsame\n", "latin.txt": "caf\xe9\n", "logo.png": "\x89PNG\x00\x01\x02",
		"huge.txt": strings.Repeat("line\n", maxFileBytes/4), "dir/b.txt": "b\n",
	}))
	d.fails("edit_file", byLines("a.txt", 0, 1, "x"), "count from 1")
	d.fails("edit_file", byLines("a.txt", 3, 2, "x"), "before start_line")
	d.fails("edit_file", byLines("a.txt", 4, 4, "x"), "past the end", "3 lines")
	d.fails("edit_file", byLines("a.txt", 1, 1, "same"), "nothing changed")
	d.fails("edit_file", byLines("a.txt", 1, 1, "a\x00b"), "NUL")
	d.fails("edit_file", byLines("a.txt", 1, 1, strings.Repeat("x", maxFileBytes)), "too large")
	d.fails("edit_file", args{"path": "a.txt", "start_line": 1}, "new_content is missing")
	d.fails("edit_file", args{"path": "a.txt", "old_text": "total"}, "new_text is missing")
	d.fails("edit_file", args{"path": "a.txt", "new_text": "x"}, "old_text")
	d.fails("edit_file", args{"path": "a.txt", "start_line": 1.5}, "start_line must be a whole number")
	d.fails("edit_file", []int{1}, "JSON object")
	d.fails("edit_file", byText("a.txt", "same", "x"), "ambiguous", "lines 1, 3")
	d.fails("edit_file", byText("a.txt", "total = price*count", "x"), "not in a.txt", "2|total := price * count")
	d.fails("edit_file", byText("a.txt", "\n\n\n", "x"), "not in a.txt")
	d.fails("edit_file", byText("latin.txt", "café", "喫茶店"), "Latin-1")
	d.fails("edit_file", byText("logo.png", "PNG", "x"), "binary")
	d.fails("edit_file", byLines("huge.txt", 1, 1, "x"), "too large")
	d.fails("edit_file", byLines("b.txt", 1, 1, "x"), "not found", "did you mean dir/b.txt")

	d.fails("write_file", args{"path": "a.txt"}, "content is required")
	d.fails("write_file", args{"path": "dir", "content": "x"}, "folder")
	d.fails("write_file", args{"path": "fresh/", "content": "x"}, "folder")
	d.fails("write_file", args{"path": "a.txt/b", "content": "x"}, "a.txt is a file")
	d.fails("write_file", args{"path": "logo.png", "content": "x"}, "binary")
	d.fails("write_file", args{"path": "new.bin", "content": "ab\x00"}, "binary")
	d.fails("write_file", args{"path": "new.txt", "content": strings.Repeat("x", maxFileBytes+1)}, "too large")
}

func TestWrite(t *testing.T) {
	d := over(t, filesOf(t, tree{"windows.txt": "\ufeffa\r\nb\r\n"}))
	d.ok("write_file", args{"path": "windows.txt", "content": "a\nB\nc\n"}, "wrote windows.txt, 3 lines")
	d.has("windows.txt", "\ufeffa\r\nB\r\nc\r\n")
	d.ok("write_file", args{"path": "new/deep/ü ber.txt", "content": "x\n"}, "created")
	d.ok("read_file", args{"path": "new/deep/ü ber.txt"}, "1|x")
	d.fails("write_file", args{"path": "new/deep", "content": "x"}, "folder")
	d.ok("write_file", args{"path": "pkg/__init__.py", "content": ""}, "created")
	d.has("pkg/__init__.py", "")

	d.ok("write_file", args{"path": "new/deep/ü ber.txt", "content": ""}, "removed")
	d.ok("write_file", args{"path": "pkg/__init__.py", "content": ""}, "removed")
	d.ok("write_file", args{"path": "windows.txt", "content": "a\nb\n"})
	if edits := d.Edits(); len(edits) != 0 {
		t.Errorf("undone edits remain: %q", edits)
	}
}

func TestLineNumbersMeanTheFileBeforeTheReply(t *testing.T) {
	d := over(t, filesOf(t, tree{"f": "1\n2\n3\n4\n5\n"}))
	d.reply(1)
	d.ok("edit_file", byLines("f", 1, 1, "1a\n1b\n1c"))
	d.ok("edit_file", byText("f", "2\n", ""))
	d.ok("edit_file", byLines("f", 4, 4, "four"))
	d.fails("edit_file", byLines("f", 2, 3, "x"), "overlap")
	d.ok("read_file", args{"path": "f", "start_line": 4, "end_line": 4}, "lines 5-5 of 6\n5|four")
	d.reply(2)
	d.ok("edit_file", byLines("f", 4, 4, "three"))
	d.has("f", "1a\n1b\n1c\nthree\nfour\n5\n")
}

// Edits of separate lines in one reply give the same file in any order, however it is saved.
func TestEditsOfOneReplyCommute(t *testing.T) {
	project := filesOf(t, nil)
	rapid.Check(t, func(r *rapid.T) {
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "line end")
		saved := rapid.SampledFrom(unicodeEncodings[:3]).Draw(r, "encoding")
		var before, after strings.Builder
		var edits []args
		for i, count := range rapid.SliceOfN(rapid.IntRange(-1, 3), 1, 12).Draw(r, "new lines for each") {
			line := fmt.Sprintf("línea %d%s", i, end)
			if before.WriteString(line); count >= 0 {
				line = strings.Repeat("nueva"+end, count)
				edits = append(edits, byLines("f", i+1, i+1, strings.Repeat("nueva\n", count)))
			}
			after.WriteString(line)
		}
		d := over(t, project)
		d.edits["f"], _ = saved.NewEncoder().Bytes([]byte(before.String()))
		d.reply(1)
		for _, edit := range rapid.Permutation(edits).Draw(r, "order") {
			if result := d.call("edit_file", edit); !result.OK {
				r.Fatal(result.Text)
			}
		}
		if want, _ := saved.NewEncoder().Bytes([]byte(after.String())); !slices.Equal(d.edits["f"], want) {
			r.Fatalf("got %q, want %q", d.edits["f"], want)
		}
	})
}

func FuzzDocumentKeepsItsBytes(f *testing.F) {
	for _, seed := range []string{"a\r\nb\n\r", "\xff\xfea\x00", "\xef\xbb\xbf\xe9", "\r\r\n", "a\x00b\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		d, err := decode("f", content)
		if err != nil {
			return
		}
		if again, err := d.encode(d.lines, nil); err != nil || !slices.Equal(again, content) {
			t.Errorf("%q came back as %q, %v", content, again, err)
		}
	})
}

func FuzzEditByText(f *testing.F) {
	f.Add("func f() {\n\tif x {\n\t\tg()\n\t}\n}\n", "if x {\n  g()\n}", "if y {\n    h()\n}")
	f.Add("a\r\n\r\n  b", "\n b\n", " b\n\tc")
	project := filesOf(f, nil)
	f.Fuzz(func(t *testing.T, content, old, replacement string) {
		d := over(t, project)
		d.edits["f"] = append([]byte{}, content...)
		result := d.call("edit_file", byText("f", old, replacement))
		if changed := string(d.edits["f"]) != content; changed && !result.OK {
			t.Errorf("the file changed, though the result is %s", result.Text)
		}
	})
}

func TestBytesOutsideAnEditSurvive(t *testing.T) {
	saved := tree{
		"latin-1":     "d\xe9j\xe0 old \xa0\x85\n\xff\n",
		"shift-jis":   "\x83\x5c\x81\x40 old \x95\x5c\r\n\x82\xa0",
		"one-stray":   "é old \xe9\n€\n",
		"mark-stray":  "\ufeff\xe9 old\n",
		"two-marks":   "\ufeff\ufeffa old\n",
		"later-mark":  "a\n\ufeffb old\n",
		"carriages":   "a\rb old\r\r\nc\r\nd\n",
		"replacement": "\ufffd old \u2028\n",
		"long-line":   strings.Repeat("x", 3000) + " old " + strings.Repeat("y", 3000),
	}
	files := filesOf(t, saved)
	for name, content := range saved {
		d := over(t, files)
		d.ok("edit_file", args{"path": name, "old_text": "old", "new_text": "new"})
		if got, want := string(d.Edits()[name]), strings.Replace(content, "old", "new", 1); got != want {
			t.Errorf("%s: got %.80q, want %.80q", name, got, want)
		}
	}
	d := over(t, files)
	d.ok("edit_file", args{"path": "mark-stray", "start_line": 1, "new_content": "é new"})
	if got := string(d.Edits()["mark-stray"]); got != "\ufeff\xe9 new\n" {
		t.Errorf("got %q", got)
	}
	_, shown, _ := strings.Cut(d.ok("read_file", args{"path": "long-line"}), "\n")
	if d.call("edit_file", args{"path": "long-line", "start_line": 1, "new_content": "z" + shown}).OK {
		t.Error("a line was replaced by the part of it that was shown")
	}
}
