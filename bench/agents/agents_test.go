//go:build full

package agents

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

func TestEveryToolMakesTheFix(t *testing.T) {
	testkit.Need(t, "claude", "codex", "gemini")
	pawl := filepath.Join(t.TempDir(), "pawl")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", pawl, "../../cmd/pawl").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	rows, err := Compare(t.Context(), pawl, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if t.Logf("%+v", row); !row.Fixed || row.Requests == 0 {
			t.Errorf("%s did not fix the finding", row.Name)
		}
	}
}
