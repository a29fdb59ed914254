package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

// TestExampleProvider_Slow builds the example as a module of its own, and has its provider fix a finding.
func TestExampleProvider_Slow(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "go")
	dir := t.TempDir()
	program := filepath.Join(dir, "pawl")
	for _, args := range [][]string{{"test", "-vet=off"}, {"build", "-buildvcs=false", "-ldflags=-s -w", "-o", program}} {
		build := exec.CommandContext(t.Context(), "go", append(args, "-modfile="+exampleModFile(t, dir), ".")...)
		build.Dir, build.Env = "../examples/provider", append(os.Environ(), "GOWORK=off")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
	}

	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost && !strings.Contains(string(body), `"num_ctx":16384`) {
			t.Errorf("the params are not in %s", body)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"done_reason": "stop", "prompt_eval_count": 900, "eval_count": 40, "message": map[string]string{
			"content": `<tool_call>{"name": "edit_file", "arguments": {"path": "notes.txt", "old_text": "thx", "new_text": "the"}}</tool_call>
				<tool_call>{"name": "complete", "arguments": {"summary": "Spelling."}}</tool_call>`,
		}})
	}))
	defer ollama.Close()
	testkit.Write(t, dir, map[string]string{
		".home/config/pawl/config.yaml": "providers: {ollama-native: {base_url: " + ollama.URL + ", params: {num_ctx: 16384}}}",
	})
	repo := testkit.Repo(t, map[string]string{"notes.txt": "Read thx manual.\n", "pawl.yaml": "rules: [{id: spelling, files: '*.txt', forbid: thx}]"})
	fix := exec.CommandContext(t.Context(), program, "fix", "--model", "ollama-native:qwen3", "--strict", "--branch", "fixed")
	fix.Dir, fix.Env = repo, userEnv(dir)
	if out, err := fix.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if got := testkit.Git(t, repo, "show", "fixed:notes.txt"); got != "Read the manual." {
		t.Errorf("the branch has %q", got)
	}
}

// exampleModFile does what go mod tidy would, from pawl's own files instead of the network.
func exampleModFile(t *testing.T, dir string) string {
	read := func(name string) string {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	own := read("../go.mod")
	testkit.Write(t, dir, map[string]string{
		"example.mod": read("../examples/provider/go.mod") + own[strings.Index(own, "\nrequire"):],
		"example.sum": read("../go.sum"),
	})
	return filepath.Join(dir, "example.mod")
}
