//go:build full

package python

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawl/pawl/internal/testkit"
)

func TestRightFixesAndSlipsInFull(t *testing.T) { testFixtures(t, "testdata/full/*.txtar") }

func TestTestsInParallelGiveTheSameWitnesses(t *testing.T) {
	testkit.Need(t, "python3", "pytest")
	if plugins, _ := exec.CommandContext(t.Context(), "pytest", "-VV").CombinedOutput(); !strings.Contains(string(plugins), "xdist") {
		testkit.Lacking(t, "pytest-xdist")
	}
	parallel := txtar.File{Name: "pawl.yaml", Data: []byte(`tests: [{use: pytest, args: ["-n", "2"]}]`)}
	const fixture = "testdata/kinds.txtar"
	if diff := cmp.Diff(verdicts(t, fixture, slip), verdicts(t, fixture, slip, parallel)); diff != "" {
		t.Error(diff)
	}
}
