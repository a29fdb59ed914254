package fix

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

func oneFile(content string) *sources {
	return &sources{read: map[string]*sourceFile{"f": newSourceFile([]byte(content))}}
}

func numberedLines(n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, "line %d\n", i)
	}
	return out.String()
}

func randomEdit(random *rand.Rand, size int) textdiff.Edit {
	start := random.IntN(size + 1)
	return textdiff.Edit{Path: "f", Start: start, End: min(start+random.IntN(3)*random.IntN(9), size), Text: []string{"", "x", "y\n"}[random.IntN(3)]}
}

func TestPatchesAreAdmittedExactlyWhenTheyFitTogether(t *testing.T) {
	base := oneFile(numberedLines(8))
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		admitted, patches := taken{}, []*patch(nil)
		for range 20 {
			p := &patch{Edits: []textdiff.Edit{randomEdit(random, 56), randomEdit(random, 56)}}
			_, together := compose(base, append(patches, p)...)
			if got := p.fits(base) && admitted.admit(p.Edits); got != together {
				t.Fatalf("seed %d: %+v was admitted: %v", seed, p.Edits, got)
			}
			if together {
				patches = append(patches, p)
			}
		}
	}
}

func TestAnEditMovedPastOthersDoesWhatItDidAmongThem(t *testing.T) {
	base, moves := oneFile(numberedLines(8)), 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		made := taken{}
		for range 3 {
			made.admit([]textdiff.Edit{randomEdit(random, 56)})
		}
		late := []textdiff.Edit{randomEdit(random, 56)}
		moved, apart := made.after(late)
		if !apart {
			continue
		}
		moves++
		want, together := textdiff.Apply(base.file("f").content, append(late, made["f"]...))
		if got, _ := textdiff.Apply(made.madeIn(base, "f"), moved); !together || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: %+v after %+v gives\n%s", seed, late, made, got)
		}
	}
	if moves < 100 {
		t.Errorf("only %d edits were moved", moves)
	}
}

func TestAPatchsDiffIsThatOfTheWholeFile(t *testing.T) {
	content := numberedLines(30)
	base := oneFile(content)
	for seed := range uint64(300) {
		p := &patch{Edits: []textdiff.Edit{randomEdit(rand.New(rand.NewPCG(seed, 0)), len(content))}}
		want := ""
		if after, _ := compose(base, p); len(after) > 0 {
			want = textdiff.Unified("f", []byte(content), after["f"])
		}
		if got := base.diff(p); got != want {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}

func TestStoredFindingsKeepEditsInAnyEncoding(t *testing.T) {
	want := Findings{{ID: "a", Fix: &finding.Fix{Unsafe: true, Edits: []textdiff.Edit{{Path: "f", End: 1, Text: "caf\xe9"}}}}, {ID: "b"}}
	var got Findings
	encoded, _ := json.Marshal(want)
	if err := json.Unmarshal(encoded, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestALaterFixJoinsItsRulesCommitUnlessItBuildsOnAnother(t *testing.T) {
	for late, joins := range map[string]bool{"A\nB\nC\n": true, "A\nBB\nc\n": false} {
		first := &draft{topic: topic{rule: "one"}, contents: git.Edits{"f": []byte("A\nb\nc\n")}}
		second := &draft{topic: topic{rule: "two"}, contents: git.Edits{"f": []byte("A\nB\nc\n")}}
		current := git.Edits{"f": second.contents["f"]}
		if hoist(oneFile("a\nb\nc\n"), []*draft{first, second}, &draft{topic: first.topic, contents: git.Edits{"f": []byte(late)}}, current) != joins {
			t.Fatalf("%q joined: %v", late, !joins)
		}
		if joins && (string(first.contents["f"]) != "A\nb\nC\n" || string(second.contents["f"]) != late) || !joins && !bytes.Equal(second.contents["f"], current["f"]) {
			t.Errorf("the commits hold %q and %q", first.contents["f"], second.contents["f"])
		}
	}
}
