package split

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/textdiff"
)

func lines(s string) []byte { return []byte(strings.ReplaceAll(s, "|", "\n") + "\n") }

func TestEachPatchHasWhatItNeedsAndNoMore(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		found         []int
		// want is the file after each patch alone.
		want []string
	}{
		"neighbours":   {"var a|var b", "let a|let b", []int{1, 2}, []string{"let a|var b", "var a|let b"}},
		"one line":     {"var a == 1", "let a === 1", []int{1, 1}, []string{"let a === 1"}},
		"layout":       {"var a|f( 'x' )", `let a|f("x")`, []int{1}, []string{"let a|f( 'x' )"}},
		"brackets":     {"if a|x|y|z|b  ", "if a {|x|y|z|}|b  ", []int{1}, []string{"if a {|x|y|z|}|b  "}},
		"a move":       {"use c|use a|use b", "use a|use b|use c", []int{2}, []string{"use a|use b|use c"}},
		"a rename":     {"def old|x|old()|y|old", "def new|x|new()|y|new", []int{1, 3}, []string{"def new|x|new()|y|new"}},
		"an import":    {"top|x|a(1)|y|a(2)", "top|use os|x|os.a(1)|y|os.a(2)", []int{3, 5}, []string{"top|use os|x|os.a(1)|y|a(2)", "top|use os|x|a(1)|y|os.a(2)"}},
		"a blank line": {"a|b|c|d", "a||b|c||d", []int{2, 4}, []string{"a||b|c|d", "a|b|c||d"}},
	} {
		var found []finding.Finding
		for _, line := range c.found {
			found = append(found, finding.Finding{Path: "f", Line: line})
		}
		var got []string
		for _, p := range Patches([]File{{"f", lines(c.before), lines(c.after)}}, found) {
			content, _ := textdiff.Apply(lines(c.before), p.Edits)
			got = append(got, strings.ReplaceAll(strings.TrimSuffix(string(content), "\n"), "\n", "|"))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARenameTakesItsUsesInOtherFiles(t *testing.T) {
	files := []File{{"a", lines("def old"), lines("def new")}, {"b", lines("old()|x  "), lines("new()|x")}}
	patches := Patches(files, []finding.Finding{{Path: "a", Line: 1}})
	if edits := patches[0].Edits; len(edits) != 2 || edits[1].Text != "new()\n" {
		t.Errorf("got %+v", patches)
	}
}

func TestThePatchesTogetherAreTheFixersResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b(", ")", "{ c", "}", "", "a b", "d"}), 1, 12)
		before, after := lines(strings.Join(text.Draw(t, "before"), "|")), lines(strings.Join(text.Draw(t, "after"), "|"))
		var found []finding.Finding
		for _, line := range rapid.SliceOfN(rapid.IntRange(0, 12), 1, 4).Draw(t, "lines") {
			found = append(found, finding.Finding{Path: "f", Line: line})
		}
		var edits []textdiff.Edit
		tied := 0
		for _, p := range Patches([]File{{"f", before, after}}, found) {
			edits, tied = slices.Concat(edits, p.Edits, p.Nearby), tied+len(p.Findings)
		}
		if got, ok := textdiff.Apply(before, edits); !ok || string(got) != string(after) || len(edits) > 0 && tied != len(found) {
			t.Fatalf("got %q, with %d findings", got, tied)
		}
	})
}
