package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

// The example lies below this project's own linter config, which must not decide how it is checked.
func TestTheExampleGivesTheSummaryInTheREADME_Slow(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	example, _ := filepath.Glob("../examples/pantry/*")
	for _, path := range append(example, "../.golangci.yml", "../README.md") {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[strings.TrimPrefix(filepath.ToSlash(path), "../")] = string(content)
	}
	command := exec.Command("pawl", "-C", "examples/pantry", "fix")
	command.Dir, command.Env = testkit.Repo(t, files), userEnv(t.TempDir())
	out, err := command.CombinedOutput()
	summary := regexp.MustCompile(`Fixed \d+ of .*`).FindString(files["README.md"])
	if err != nil || summary == "" || !strings.Contains(string(out), summary) || !strings.Contains(string(out), "copylocks") {
		t.Errorf("want %q, got %v:\n%s", summary, err, out)
	}
}
