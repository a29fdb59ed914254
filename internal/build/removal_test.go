package build

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
)

func TestUnrelatedLinesDoNotFillAGap(t *testing.T) {
	settings := func(keys, value string) string { return strings.ReplaceAll(keys+" ", " ", ": "+value+"\n") }
	const keys = "a b c d e f g h i j"
	old := settings(keys, "one two")
	for after, isGap := range map[string]bool{
		settings("k l m n o p q r s t", "new"):       true,
		old + settings("k l m n o p q r s t", "new"): false,
		settings(keys, "one three"):                  false,
	} {
		change := git.Change{Path: "a.yaml", OldPath: "a.yaml", Before: []byte(old), After: []byte(after), NewMode: git.ModeFile}
		if gaps := readRemoval([]git.Change{change}, "", source.IsTest).gaps; gaps != nil != isGap {
			t.Errorf("%q: got %v", after, gaps)
		}
	}
}
