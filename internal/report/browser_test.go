//go:build full

package report_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

// TestThePageInChromium clicks through a hostile report and a large one. PAWL_TEST_SCREENSHOTS names a
// folder in which to keep pictures of them.
func TestThePageInChromium(t *testing.T) {
	testkit.Need(t, "node", "chromium", "playwright-core")
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{
		"hostile.html": page(t, sampleDocument(12, " "+hostile)),
		"large.html":   page(t, sampleDocument(5000, "")),
	})
	chromium, _ := exec.LookPath("chromium")
	playwright, _ := exec.LookPath("playwright-core")
	node := exec.CommandContext(t.Context(), "node", "testdata/click.cjs", chromium, dir, cmp.Or(os.Getenv("PAWL_TEST_SCREENSHOTS"), dir))
	node.Env = append(os.Environ(), "NODE_PATH="+filepath.Dir(filepath.Dir(playwright)))
	out, err := node.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}
