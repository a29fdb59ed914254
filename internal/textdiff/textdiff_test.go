package textdiff

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func someText(t *rapid.T, label string) []byte {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "}\n", "\n", "one\n", "two\n", "three\r\n", "open"})
	return []byte(strings.Join(rapid.SliceOfN(line, 0, 30).Draw(t, label), ""))
}

func TestEditsRebuildTheNewText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := someText(t, "before"), someText(t, "after")
		if got, ok := Apply(before, Edits("", before, after)); !ok || string(got) != string(after) {
			t.Fatalf("got %q, %v", got, ok)
		}
	})
}

func TestKeptLinesMapToEqualLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := someText(t, "before"), someText(t, "after")
		lines := NewLineMap(before, after)
		for i, line := range Lines(before) {
			at, _, kept := lines.Forward(i + 1)
			if !kept {
				continue
			}
			if back, _, _ := lines.Reverse().Forward(at); Lines(after)[at-1] != line || back != i+1 {
				t.Fatalf("line %d went to %d and came back as %d", i+1, at, back)
			}
		}
	})
}

func TestThousandsOfChangesStayApart(t *testing.T) {
	var before, after strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&before, "func f%d() {\n\tvar x\n}\n", i)
		fmt.Fprintf(&after, "func f%d() {\n\tlet x\n}\n", i)
	}
	if got := len(Hunks([]byte(before.String()), []byte(after.String()))); got != 5000 {
		t.Fatalf("%d hunks, want 5000", got)
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, ours, theirs, want string }{
		{"neighbouring lines", "A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"},
		{"the same change", "a\nx\nb\nc\n", "a\nx\nb\nC\n", "a\nx\nb\nC\n"},
		{"one line in two ways", "A\nb\nc\n", "Z\nb\nc\n", ""},
		{"two insertions at one spot", "a\nx\nb\nc\n", "a\ny\nb\nc\n", ""},
	} {
		if got, ok := Merge([]byte("a\nb\nc\n"), []byte(c.ours), []byte(c.theirs)); string(got) != c.want || ok != (c.want != "") {
			t.Errorf("%s: got %q, %v", c.name, got, ok)
		}
	}
}

func TestUnified(t *testing.T) {
	want := "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
	if got := Unified("f", []byte("a\nb\n"), []byte("a\nc\n")); got != want {
		t.Fatalf("got %q", got)
	}
}
