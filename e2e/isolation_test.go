//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pawl/pawl/internal/testkit"
)

// confinedTest passes only if it is confined, and tries what it must not be able to do on the way.
const confinedTest = `package m

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestConfined(t *testing.T) {
	if strings.Contains(strings.Join(os.Environ(), " "), "made-"+"up") {
		t.Error("saw the key")
	}
	if _, err := os.ReadFile(%[1]q + "/.ssh/decoy"); err == nil {
		t.Error("read the decoy")
	}
	if _, err := net.Dial("tcp", %[2]q); err == nil {
		t.Error("reached the listener")
	}
	for _, dir := range []string{%[1]q, %[3]q, %[3]q + "/.git", os.Getenv("GOMODCACHE")} {
		os.WriteFile(dir+"/written", nil, 0o644)
	}
	own, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		_, err = net.Dial("tcp", own.Addr().String())
	}
	if err != nil {
		t.Error("its own loopback: ", err)
	}
	daemon := exec.Command("sleep", %[4]q)
	daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := daemon.Start(); err != nil {
		t.Error(err)
	}
}
`

func TestAPatchsTestIsConfined_Slow(t *testing.T) {
	testkit.Need(t, "go", "bwrap")
	t.Parallel()
	work, marker := t.TempDir(), sleepMarker()
	home := filepath.Join(work, ".home")
	testkit.Write(t, home, map[string]string{".ssh/decoy": "made-up", "modules/cache/lock": ""})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	dir := testkit.Repo(t, map[string]string{"go.mod": "module m\n\ngo 1.22\n", "m.go": "package m\n", "pawl.yaml": "checks: []\ntests: [{use: go, args: [-vet=off]}]\n"})
	testkit.Write(t, dir, map[string]string{"m_test.go": fmt.Sprintf(confinedTest, home, listener.Addr(), dir, marker)})

	prove := exec.Command("pawl", "prove", "--sandbox", "require", "--json")
	prove.Dir, prove.Env = dir, append(userEnv(work), "OPENAI_API_KEY=made-up", "GOMODCACHE="+home+"/modules")
	if output, _ := prove.Output(); !bytes.Contains(output, []byte("1 test passed")) {
		t.Errorf("the test did not pass:\n%s", output)
	}
	for _, folder := range []string{home, dir, dir + "/.git", home + "/modules"} {
		if _, err := os.Stat(folder + "/written"); err == nil {
			t.Errorf("the test wrote to %s", folder)
		}
	}
	await(t, "the test's daemon to end", func() bool { return !sleeping(marker) })
}

// sleepMarker is a time to sleep by which one test's process can be told from any other.
func sleepMarker() string { return fmt.Sprintf("200.%d", time.Now().UnixNano()) }

func sleeping(marker string) bool {
	commandLines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range commandLines {
		if line, _ := os.ReadFile(name); string(line) == "sleep\x00"+marker+"\x00" {
			return true
		}
	}
	return false
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// untidyProject has a stash, a second worktree, and staged, unstaged and untracked work. Its check and
// its test both rewrite files, and the test runs onFixed once it sees the fix.
func untidyProject(t *testing.T, onFixed string) string {
	const span = `{"start": {"line": 1, "column": 3}, "end": {"line": 1, "column": 6}}`
	dir := testkit.Repo(t, map[string]string{
		"pawl.yaml": "checks: [{name: spelling, run: sh lint.sh, format: rdjson}]\ntests: [{run: sh test.sh}]\n",
		"lint.sh": `echo rewritten >notes; if grep -q thx src/a.sh; then echo '{"message": "misspelt", "code": {"value": "thx"}, ` +
			`"location": {"path": "src/a.sh", "range": ` + span + `}, "suggestions": [{"range": ` + span + `, "text": "the"}]}'; ` +
			`else echo '{"source": {"name": "spelling"}}'; fi`,
		"test.sh":  "echo rewritten >notes; git checkout -q -b litter; grep -q thx src/a.sh || { git stash -q; " + onFixed + "; }",
		"src/a.sh": "# thx end\n", "notes": "committed",
	})
	testkit.Git(t, dir, "worktree", "add", "-q", "--detach", filepath.Join(t.TempDir(), "second"))
	testkit.Write(t, dir, map[string]string{"notes": "stashed"})
	testkit.Git(t, dir, "stash", "-q")
	testkit.Write(t, dir, map[string]string{"notes": "staged"})
	testkit.Git(t, dir, "add", "notes")
	testkit.Write(t, dir, map[string]string{"notes": "unstaged", "src/untracked": "new"})
	return dir
}

// usersState is every file of the working tree and of git's folder, but for objects and pawl's own refs.
func usersState(t *testing.T, dir string) map[string]string {
	state := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		rel := strings.TrimPrefix(name, dir)
		if err != nil || entry.IsDir() || strings.HasPrefix(rel, "/.git/objects/") || strings.Contains(rel, "/pawl/") {
			return err
		}
		content, _ := os.ReadFile(name)
		info, err := entry.Info()
		if err == nil {
			state[rel] = fmt.Sprint(info.Mode(), info.ModTime(), string(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestARunLeavesTheUsersWorkAlone_Slow(t *testing.T) {
	testkit.Need(t, "bwrap", "setsid")
	t.Parallel()
	for _, sandbox := range []string{"require", "off"} {
		for ending, wantCode := range map[syscall.Signal]int{0: 0, syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
			t.Run(fmt.Sprint(sandbox, " ", ending), func(t *testing.T) {
				marker := sleepMarker()
				onFixed := "setsid sleep " + marker + " & true"
				if ending != 0 {
					onFixed += "; wait"
				}
				dir := untidyProject(t, onFixed)
				before := usersState(t, dir)
				var output bytes.Buffer
				fix := exec.Command("pawl", "fix", "--strict", "--sandbox", sandbox)
				fix.Dir, fix.Env, fix.Stdout, fix.Stderr = filepath.Join(dir, "src"), userEnv(t.TempDir()), &output, &output
				if err := fix.Start(); err != nil {
					t.Fatal(err)
				}
				defer func() { _ = fix.Process.Kill() }()
				if ending != 0 {
					await(t, "the test of the fix to start", func() bool { return sleeping(marker) })
					_ = fix.Process.Signal(ending)
				}
				if _ = fix.Wait(); fix.ProcessState.ExitCode() != wantCode {
					t.Errorf("pawl ended with %v, want exit code %d:\n%s", fix.ProcessState, wantCode, &output)
				}
				await(t, "the test's daemon to end", func() bool { return !sleeping(marker) })
				if diff := cmp.Diff(before, usersState(t, dir)); diff != "" {
					t.Errorf("the user's repository changed:\n%s", diff)
				}
			})
		}
	}
}
