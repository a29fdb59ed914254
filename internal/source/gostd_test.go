package source

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestGoKnowsEachPackageThatCountsAsStandard(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "std").Output()
	if err != nil {
		t.Fatal(err)
	}
	known := strings.Fields(string(out))
	for name := range standardGo {
		if !slices.Contains(known, name) {
			t.Errorf("%s is not standard", name)
		}
	}
}
