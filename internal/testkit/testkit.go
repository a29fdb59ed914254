// Package testkit holds what the tests of several packages need.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Stopper is the part of a test that can end it.
type Stopper interface {
	Skip(args ...any)
	Fatal(args ...any)
}

// Need skips the test unless every tool is on PATH.
func Need(t Stopper, tools ...string) {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			Lacking(t, tool)
		}
	}
}

// Lacking skips the test for want of something. Under PAWL_TEST_NO_SKIP, which CI sets, it fails instead.
func Lacking(t Stopper, what string) {
	if os.Getenv("PAWL_TEST_NO_SKIP") != "" {
		t.Fatal("this test needs " + what)
	}
	t.Skip("this test needs " + what)
}

// Repo makes a git repository with one commit of the files, and returns its folder.
func Repo(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Write(t, dir, files)
	Git(t, dir, "init", "-q", "-b", "main")
	Git(t, dir, "add", "-A")
	Git(t, dir, "commit", "-q", "--allow-empty", "-m", "base")
	return dir
}

// Write writes files below dir. Those that open with #! are executable.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path, mode := filepath.Join(dir, filepath.FromSlash(name)), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			t.Fatal(err)
		}
	}
}

// Git runs git in dir, with an identity and without the user's config, and returns its trimmed output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}, args...)...)
	git.Dir = dir
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := git.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}
