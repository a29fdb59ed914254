package guard

import (
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
)

type noOtherFiles struct{}

func (noOtherFiles) Read(string) ([]byte, error) { return nil, fs.ErrNotExist }
func (noOtherFiles) Paths() []string             { return nil }

func TestALargePatchIsJudgedInPartsAsItIsWhole(t *testing.T) {
	patch := Patch{Base: noOtherFiles{}, ByLinter: true}
	before := "import os\n" + strings.Repeat("# A long account of this module.\n", 4000)
	for i := range 8 {
		name := fmt.Sprintf("p%d/a.py", i)
		patch.Changes = append(patch.Changes, git.Change{
			Path: name, OldPath: name, OldMode: git.ModeFile, NewMode: git.ModeFile,
			Before: []byte(before), After: []byte(strings.Replace(before, "os", "os  # noqa", 1)),
		})
	}
	got, whole := Read(patch), &Reading{}
	whole.add(newInspection(patch))
	if len(inParts(patch)) != 4 || len(got.Objections) != 8 || !reflect.DeepEqual(got, whole) {
		t.Errorf("in parts: %+v", got)
	}
}

func TestAVeryLargeFileIsReadAroundItsChanges(t *testing.T) {
	lines := strings.Repeat("value = 1234567890\n", 100_000)
	change := git.Change{
		Path: "a.py", OldMode: git.ModeFile, NewMode: git.ModeFile,
		Before: []byte(lines + "import os\n" + lines), After: []byte(lines + "import os  # noqa\n" + lines),
	}
	got := Read(Patch{Changes: []git.Change{change}}).Objections
	if len(got) != 1 || got[0].Guard != "directives" || got[0].Line != 100_001 {
		t.Errorf("got %+v", got)
	}
	change.Before, change.After = []byte(strings.Repeat("a;", 2<<20)), []byte(strings.Repeat("b;", 2<<20))
	if got := Read(Patch{Changes: []git.Change{change}}).Objections; len(got) != 1 || !got[0].Undecided {
		t.Errorf("one very long line gave %+v", got)
	}
}
