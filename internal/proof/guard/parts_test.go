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
	got := Inspect(patch)
	if len(byFolders(patch.Changes)) != 4 || len(got.Objections) != 8 || !reflect.DeepEqual(got, inspectWhole(patch)) {
		t.Errorf("in parts: %+v", got)
	}
}
