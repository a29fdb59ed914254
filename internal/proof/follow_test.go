package proof

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

// lint reports each "bad" in a text, with a number in its message that depends on where it stands.
func lint(path string, lines []string) []finding.Finding {
	var found []finding.Finding
	for i, line := range lines {
		for column := range line {
			if strings.HasPrefix(line[column:], "bad") {
				found = append(found, finding.Finding{Rule: "r", Path: path, Line: i + 1, Column: column + 1, Message: fmt.Sprintf("bad on line %d", i+1)})
			}
		}
	}
	return found
}

func followEdit(before, after []string, newPath string) Matching {
	change := git.Change{
		OldPath: "a", Path: newPath, OldMode: regularFile, NewMode: regularFile,
		Before: []byte(strings.Join(before, "\n") + "\n"), After: []byte(strings.Join(after, "\n") + "\n"),
	}
	return NewDiff([]git.Change{change}).Follow(lint("a", before), lint(newPath, after))
}

// twins draws a file of identical faulty lines, each below a line of its own.
func twins(t *rapid.T) []string {
	var lines []string
	for i := range rapid.IntRange(1, 12).Draw(t, "twins") {
		lines = append(lines, fmt.Sprintf("step %d", i), "call(bad)")
	}
	return lines
}

// stir makes edits that neither mend nor add a fault.
func stir(t *rapid.T, lines []string) []string {
	var stirred []string
	for i, line := range lines {
		switch rapid.IntRange(0, 5).Draw(t, "edit") {
		case 0:
			stirred = append(stirred, fmt.Sprintf("note %d", i), line)
		case 1:
			stirred = append(stirred, strings.Replace(line, "call", "  call", 1))
		case 2:
			stirred = append(stirred, strings.SplitAfter(line, "(")...)
		default:
			stirred = append(stirred, line)
		}
	}
	return stirred
}

func TestFollowTellsWhichTwinsWereMended(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := twins(t)
		after := slices.Clone(before)
		var want []int
		left := 0
		for i := 1; i < len(after); i += 2 {
			if rapid.Bool().Draw(t, "mend") {
				after[i], want = "call(good)", append(want, -1)
			} else {
				want, left = append(want, left), left+1
			}
		}
		got := followEdit(before, stir(t, after), rapid.SampledFrom([]string{"a", "renamed"}).Draw(t, "path"))
		if !slices.Equal(got.Successor, want) || len(got.New) > 0 {
			t.Fatalf("got %+v, want successors %v and nothing new", got, want)
		}
	})
}

func TestFollowSeesANewTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := twins(t)
		at := 2 * rapid.IntRange(0, len(before)/2).Draw(t, "at")
		got := followEdit(before, stir(t, slices.Insert(slices.Clone(before), at, "another step", "call(bad)")), "a")
		if len(got.New) != 1 || slices.Contains(got.Successor, -1) {
			t.Fatalf("got %+v, want one new finding and none gone", got)
		}
	})
}

func TestFollowPairsEachFindingOnce(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "ok", "bad", " bad", "bad + bad", "x(bad)"}), 0, 15)
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		got := followEdit(before, after, "a")
		seen := slices.Sorted(slices.Values(slices.Concat(got.New, slices.DeleteFunc(slices.Clone(got.Successor), func(i int) bool { return i < 0 }))))
		if len(seen) != len(lint("a", after)) || len(slices.Compact(seen)) != len(seen) {
			t.Fatalf("%+v does not account for each new finding once", got)
		}
		if again := followEdit(before, after, "a"); !slices.Equal(again.Successor, got.Successor) {
			t.Fatalf("two answers: %+v and %+v", got, again)
		}
	})
}

func TestFollowTellsTwinsOnOneLine(t *testing.T) {
	got := followEdit([]string{"f(bad, 1, bad)"}, []string{"f(good, 1, bad)"}, "a")
	if !slices.Equal(got.Successor, []int{-1, 0}) {
		t.Errorf("got %+v, want the first gone", got)
	}
}

func TestFollowKeepsAFindingThatMoved(t *testing.T) {
	got := followEdit([]string{"f(bad)", "one", "two", "three"}, []string{"one", "two", "three", "\tf(bad)"}, "a")
	if !slices.Equal(got.Successor, []int{0}) {
		t.Errorf("got %+v, want it followed", got)
	}
}

func TestFollowKeepsAFindingWhoseStatementWasSplit(t *testing.T) {
	got := followEdit([]string{"raise(bad,", "one", "two", ")"}, []string{"text = (", "one", "two", ")", "raise(bad, text)"}, "a")
	if !slices.Equal(got.Successor, []int{0}) {
		t.Errorf("got %+v, want it followed", got)
	}
}

func TestFollowKeepsAFindingInAnExtractedFunction(t *testing.T) {
	far := strings.Fields("1 2 3 4 5 6 7 8 9 10 11 12")
	before := slices.Concat([]string{"total = scale(self.size, bad)"}, far)
	for _, c := range []struct {
		stays, comes string
		want         int
	}{
		{"total = helper(self)", "return scale(size, bad)", 0},
		{"total = helper(self)", "return other(bad, thing)", -1},
		{"total = scale(self.size, good)", "return scale(size, bad)", -1},
	} {
		got := followEdit(before, slices.Concat([]string{c.stays}, far, []string{"def helper(size):", c.comes}), "a")
		if got.Successor[0] != c.want || len(got.New) != -c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
