package locate

import (
	"io/fs"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
)

func projectOf(files map[string]string) *Project {
	return &Project{
		Roots: []string{"/home/me/project"},
		Read: func(path string) ([]byte, error) {
			if content, ok := files[path]; ok {
				return []byte(content), nil
			}
			return nil, fs.ErrNotExist
		},
		Mode: func(path string) uint32 {
			if _, ok := files[path]; !ok {
				return 0
			} else if path == "link" {
				return 0o120000
			}
			return 0o100644
		},
	}
}

func column(line, index int) parse.Position { return parse.Position{Line: line, Index: index} }

func offset(index int) parse.Position { return parse.Position{Kind: parse.ByteOffset, Index: index} }

// edited returns the file a.x after one fix, or why the fix was dropped.
func edited(content string, unit parse.Unit, fix parse.Fix) string {
	p := projectOf(map[string]string{"a.x": content, "link": "a.x"})
	located := p.Locate([]parse.Diagnostic{{Tool: "t", Path: "a.x", Unit: unit, Fix: &fix}}, ".")
	if len(located.Findings) != 1 {
		return "the finding was lost"
	}
	if len(located.Dropped) > 0 {
		return located.Dropped[0]
	}
	return applied(content, located.Findings[0].Fix)
}

func applied(content string, fix *finding.Fix) string {
	for i := 0; fix != nil && i < len(fix.Edits); i++ {
		edit := fix.Edits[len(fix.Edits)-1-i]
		content = content[:edit.Start] + edit.Text + content[edit.End:]
	}
	return content
}

func length(s string, unit parse.Unit) int {
	return map[parse.Unit]int{parse.Bytes: len(s), parse.CodePoints: utf8.RuneCountInString(s), parse.UTF16: len(utf16.Encode([]rune(s)))}[unit]
}

func TestEditsLandExactlyInEveryUnit(t *testing.T) {
	piece := rapid.StringOf(rapid.SampledFrom([]rune("ab \té漢😀\u0301\n")))
	rapid.Check(t, func(t *rapid.T) {
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		draw := func(label string) string { return strings.ReplaceAll(piece.Draw(t, label), "\n", lineEnd) }
		mark, head, old, tail := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark"), "x"+draw("head"), draw("old"), draw("tail")
		unit := rapid.SampledFrom([]parse.Unit{parse.Bytes, parse.CodePoints, parse.UTF16}).Draw(t, "unit")
		byOffset := rapid.Bool().Draw(t, "by offset")
		after := func(text string) parse.Position {
			if unit == parse.Bytes {
				text = mark + text
			}
			if byOffset {
				return parse.Position{Kind: parse.Offset, Index: length(text, unit)}
			}
			return column(strings.Count(text, "\n")+1, length(text[strings.LastIndex(text, "\n")+1:], unit)+1)
		}
		got := edited(mark+head+old+tail, unit, parse.Fix{Edits: []parse.Replacement{{Start: after(head), End: after(head + old), Text: "NEW"}}})
		if want := mark + head + "NEW" + tail; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAnEditIsAppliedExactlyOrDropped(t *testing.T) {
	const wide = `x = "😀é"; y = dict()`
	one := func(start, end parse.Position, text string) parse.Fix {
		return parse.Fix{Edits: []parse.Replacement{{Start: start, End: end, Text: text}}}
	}
	for name, c := range map[string]struct {
		content string
		unit    parse.Unit
		fix     parse.Fix
		want    string
	}{
		"code points":            {wide, parse.CodePoints, one(column(1, 15), column(1, 19), "set"), "y = set()"},
		"UTF-16":                 {wide, parse.UTF16, one(column(1, 16), column(1, 20), "set"), "y = set()"},
		"bytes":                  {wide, parse.Bytes, one(column(1, 19), column(1, 23), "set"), "y = set()"},
		"no unit":                {wide, 0, one(column(1, 15), column(1, 19), "set"), "does not say whether it counts"},
		"no unit, and no need":   {"é\ny = dict()", 0, one(column(2, 5), column(2, 9), "set"), "y = set()"},
		"no unit, but old text":  {wide, 0, parse.Fix{Edits: []parse.Replacement{{Start: column(1, 16), End: column(1, 20), Old: "dict", Text: "set"}}}, "y = set()"},
		"inside a character":     {wide, parse.UTF16, one(column(1, 7), column(1, 8), ""), "do not fit"},
		"past the end":           {"abc", 0, one(offset(2), offset(9), ""), "do not fit"},
		"past the line":          {"a\nbcdef", parse.Bytes, one(column(1, 1), column(1, 5), ""), "do not fit"},
		"negative":               {"abc", 0, one(offset(-1), offset(1), ""), "do not fit"},
		"backwards":              {"abc", 0, one(offset(2), offset(1), ""), "do not fit"},
		"LF text in a CRLF file": {"a\r\nb\r\n", 0, one(offset(0), offset(1), "x\ny"), "x\r\ny\r\nb\r\n"},
		"a file in UTF-16":       {"\xff\xfea\x00b\x00", 0, one(offset(0), offset(1), ""), "in UTF-16"},
		"parts that overlap":     {"abcd", 0, parse.Fix{Edits: []parse.Replacement{{Start: offset(0), End: offset(2)}, {Start: offset(1), End: offset(3)}}}, "overlap"},
		"outside the project":    {"abc", 0, parse.Fix{Edits: []parse.Replacement{{Path: "../a.x", Start: offset(0), End: offset(1)}}}, "not a regular file"},
		"through a symlink":      {"abc", 0, parse.Fix{Edits: []parse.Replacement{{Path: "link", Start: offset(0), End: offset(1)}}}, "not a regular file"},
		"in a file left unnamed": {"abc", 0, parse.Fix{Clamped: true, Edits: []parse.Replacement{{Start: offset(1), End: offset(2)}, {Start: offset(3), End: offset(3), Text: "x"}}}, "another file"},
	} {
		if got := edited(c.content, c.unit, c.fix); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPathsAsToolsSpellThem(t *testing.T) {
	p := projectOf(map[string]string{"src/a b.x": "", "src/100%20.x": ""})
	for written, want := range map[string]string{
		"a b.x": "src/a b.x", "./a%20b.x": "src/a b.x", `..\src\a b.x`: "src/a b.x", "100%20.x": "src/100%20.x",
		"/home/me/project/src/a b.x": "src/a b.x", "file:///home/me/project/src/a%20b.x": "src/a b.x", "../../project/src/a b.x": "src/a b.x",
		"../../other/src/a b.x": "", "/home/me/project2/src/a b.x": "", "/etc/passwd": "", "gone.x": "",
	} {
		if got, known := p.Path(written, "src"); known != (want != "") || known && got != want {
			t.Errorf("%s: got %q, %v; want %q", written, got, known, want)
		}
	}
}

func TestAReportFromAnotherMachineIsAdopted(t *testing.T) {
	p := projectOf(map[string]string{"src/a.x": ""})
	diagnostics := []parse.Diagnostic{{Tool: "t", Path: `D:\a\repo\src\a.x`}, {Tool: "t", Path: `D:\sdk\b.x`}}
	root := p.AdoptRoot(diagnostics)
	located := p.Locate(diagnostics, ".")
	if root != "/d:/a/repo" || len(located.Findings) != 1 || len(located.Unplaced) != 1 {
		t.Errorf("%s: %+v", root, located)
	}
}

func TestALoadErrorIsBlamedOnTheFileThatItQuotes(t *testing.T) {
	p := projectOf(map[string]string{"bool.go": "", "flag.go": ""})
	broken := p.Locate([]parse.Diagnostic{{Tool: "t", Path: "bool.go", Broken: true, Message: ": # pflag\n./flag.go:7:2: undefined: x"}}, ".").Broken
	if len(broken) != 1 || broken[0].String() != "flag.go:7: undefined: x (t)" {
		t.Errorf("got %v", broken)
	}
}

func FuzzEditsStayInsideTheirFile(f *testing.F) {
	f.Add("\ufeffé😀\r\nb", uint8(0), uint8(3), 1, 2, 2, 1)
	f.Fuzz(func(t *testing.T, content string, kind, unit uint8, line, index, endLine, endIndex int) {
		position := func(line, index int) parse.Position {
			return parse.Position{Kind: parse.PositionKind(kind % 4), Line: line, Index: index}
		}
		got := edited(content, parse.Unit(unit%4), parse.Fix{Edits: []parse.Replacement{{Start: position(line, index), End: position(endLine, endIndex), Text: "x\n"}}})
		if utf8.ValidString(content) && !utf8.ValidString(got) {
			t.Fatalf("a character was split: %q", got)
		}
	})
}
