package checkout_test

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/testkit"
)

// onPath puts a script first on PATH.
func onPath(t *testing.T, name, script string) {
	dir := t.TempDir()
	testkit.Write(t, dir, files{name: "#!/bin/sh\n" + script + "\n"})
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

// sandboxes set a test up as on other machines, and return the mode to ask for.
var sandboxes = map[string]func(t *testing.T) string{
	"current": func(*testing.T) string { return "require" },
	// Bubblewrap before 0.11, as in Debian 12 and Ubuntu 24.04.
	"without overlays": func(t *testing.T) string {
		testkit.Need(t, "bwrap")
		refusal := `case "$*" in *--overlay-src*) echo 'bwrap: Unknown option' >&2; exit 1; esac`
		onPath(t, "bwrap", refusal+"; exec "+must(exec.LookPath("bwrap"))+` "$@"`)
		return "require"
	},
	"landlock": func(t *testing.T) string {
		testkit.NeedLandlock(t)
		onPath(t, "bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
		return "auto"
	},
}

func inEverySandbox(t *testing.T, test func(t *testing.T, mode string)) {
	for name, setUp := range sandboxes {
		t.Run(name, func(t *testing.T) { test(t, setUp(t)) })
	}
}

func TestSandboxShowsToolsButNoSecretBesideThem(t *testing.T) {
	inEverySandbox(t, func(t *testing.T, mode string) {
		home := t.TempDir()
		content := files{
			".ssh/id": "decoy", ".config/pawl/config.yaml": "decoy", ".local/share/keyrings/k": "decoy", ".m2/settings.xml": "decoy",
			".cargo/credentials.toml": "decoy", ".cargo/config.toml": "[registry]\ntoken = \"decoy\"\n", ".cargo/registry/crate": "",
			".local/bin/one": "#!/bin/sh\necho one\n", ".cargo/bin/two": "#!/bin/sh\necho two\n", "code/other/file": "decoy",
			"code/project/.gitignore": ".env\n", "code/project/.env": "decoy",
		}
		testkit.Write(t, home, content)
		names := slices.Collect(maps.Keys(content))
		dir := filepath.Join(home, "code/project")
		testkit.Git(t, dir, "init", "-q")
		testkit.Git(t, dir, "commit", "-q", "--allow-empty", "-m", "base")
		t.Setenv("HOME", home)
		t.Setenv("CARGO_HOME", "")
		t.Setenv("SOME_KEY", "decoy")
		t.Setenv("PATH", os.Getenv("PATH")+":"+home+"/.local/bin:"+home+"/.cargo/bin")
		c := checkOut(t, dir, mode)
		equal(t, "tools", sh(t, c, "one; two; ls ~/.cargo/registry; pwd"), "one\ntwo\ncrate\n"+c.Root)
		equal(t, "decoys found", sh(t, c, "grep -Rls decoy ~ || env | grep decoy || true"), "")
		equal(t, "decoys found by name", sh(t, c, "cd "+home+"; cat "+strings.Join(names, " ")+" 2>&1 | grep decoy || true"), "")
	})
}

func TestSandboxedWritesReachNothingOfTheUsers(t *testing.T) {
	inEverySandbox(t, func(t *testing.T, mode string) {
		home, dir := t.TempDir(), testkit.Repo(t, files{"go.mod": "module m\n", "m.go": "package m\n"})
		caches := files{"go-build/x": "", "go/pkg/mod/x": "", ".cargo/registry/x": "", ".m2/repository/x": ""}
		testkit.Write(t, home, caches)
		testkit.Write(t, dir, files{"node_modules/x": ""})
		for name, value := range (files{"HOME": "", "GOCACHE": "/go-build", "GOMODCACHE": "/go/pkg/mod", "CARGO_HOME": "/.cargo"}) {
			t.Setenv(name, home+value)
		}
		c := checkOut(t, dir, mode)
		inHome, inProject := onDisk(t, home), onDisk(t, dir)
		script := "for f in m.go node_modules/x /run/pawl/go-build-*/x /run/pawl/objects-0/x " + dir + "/.git/objects/x " + dir + "/node_modules/x"
		for name := range caches {
			script += " ~/" + name + " " + filepath.Join(home, name)
		}
		sh(t, c, script+`; do (echo written >"$f") || true; done`)
		equal(t, "the checkout's own file", read(t, c.Dir, "m.go"), "written\n")
		for name := range caches {
			equal(t, name, read(t, home, name), inHome[name])
		}
		wantFiles(t, onDisk(t, dir), inProject)
		equal(t, "files added to git's objects", len(must(filepath.Glob(dir+"/.git/objects/x"))), 0)
	})
}

func TestOnlyTrustedTestsAddToCaches(t *testing.T) {
	testkit.Need(t, "bwrap")
	t.Parallel()
	repo, base := open(t, testkit.Repo(t, files{"go.mod": "module m\n", "m.go": "package m\n"}))
	patched := must(repo.Write(t.Context(), base, git.Edits{"m.go": []byte("package m // patched\n")}))
	pool := newPool(t, repo, checkout.PoolOptions{Sandbox: "require"})
	pool.Trust(base)
	var seen string
	for i, tree := range []git.Tree{base, patched, base} {
		c := borrow(t, pool, tree)
		seen = sh(t, c, fmt.Sprintf(`for d in "$GOCACHE" %q; do touch "$d/%d"; ls "$d"; done | xargs; ! test -e %q`, c.TestCacheDir("x"), i, c.CacheDir("lint")))
		c.Release()
	}
	equal(t, "what the last run found", seen, "0 2 0 2")
}

func TestNetworkIsTheUsersChoice(t *testing.T) {
	testkit.Need(t, "bash")
	t.Parallel()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	repo, tree := open(t, testkit.Repo(t, nil))
	for _, network := range []bool{false, true} {
		c := borrow(t, newPool(t, repo, checkout.PoolOptions{Sandbox: "require", Network: network}), tree)
		_, reached := try(t, c, "bash -c ': </dev/tcp/"+strings.Replace(listener.Addr().String(), ":", "/", 1)+"'")
		equal(t, "reached the test's listener", reached, network)
		equal(t, "offline", c.Offline(), !network)
	}
}

func TestVariablesThatTheUserPassesOn(t *testing.T) {
	t.Setenv("DATABASE_NAME", "test")
	inBothModes(t, func(t *testing.T, sandbox string) {
		repo, tree := open(t, testkit.Repo(t, nil))
		c := borrow(t, newPool(t, repo, checkout.PoolOptions{Sandbox: sandbox, Env: []string{"DATABASE_NAME", "MODE=ci", "UNSET"}}), tree)
		equal(t, "variables", sh(t, c, `echo "$DATABASE_NAME $MODE ${UNSET-none}"`), "test ci none")
	})
}

func TestLandlockSaysWhatItLeavesOpen(t *testing.T) {
	repo, tree := open(t, testkit.Repo(t, files{"a": "1"}))
	pool := newPool(t, repo, checkout.PoolOptions{Sandbox: sandboxes["landlock"](t)})
	sandboxed, why := pool.Sandboxed()
	equal(t, why, sandboxed && strings.Contains(why, "uid map: Permission denied") && strings.Contains(why, "does not stop"), true)
	c := borrow(t, pool, tree)
	equal(t, "a command's output", sh(t, c, `cat a >"$(mktemp)"; git ls-files; cat /proc/$PPID/environ 2>/dev/null || cat a`), "a\n1")
	_, err := c.RunContained(t.Context(), proc.Command{Args: []string{"true"}})
	wantError(t, err, "cannot contain")

	_, err = checkout.NewPool(t.Context(), repo, checkout.PoolOptions{Dir: t.TempDir(), Sandbox: "require"})
	wantError(t, err, "a sandbox is required")
	equal(t, "exit code", failure.ExitCode(err), failure.ExitUsage)
}

func TestTestsReachTheirOwnServerButNotTheUsers(t *testing.T) {
	testkit.Need(t, "python3")
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	script := fmt.Sprintf(`import socket
own = socket.create_server(("127.0.0.1", 0))
for port in own.getsockname()[1], %d:
    print(socket.socket().connect_ex(("127.0.0.1", port)) == 0)`, listener.Addr().(*net.TCPAddr).Port)
	inEverySandbox(t, func(t *testing.T, mode string) {
		equal(t, "reached", sh(t, checkOut(t, testkit.Repo(t, files{"dial.py": script}), mode), "python3 dial.py"), "True\nFalse")
	})
}

func TestToolsMayMakeFoldersInNodeModules(t *testing.T) {
	inEverySandbox(t, func(t *testing.T, mode string) {
		dir := testkit.Repo(t, files{"lib/index.js": "own"})
		testkit.Write(t, dir, files{"node_modules/@scope/dep/index.js": "dep "})
		check(t, os.Symlink("../lib", filepath.Join(dir, "node_modules/lib")))
		script := "cd node_modules; mkdir .vite-temp; cat @scope/dep/index.js lib/index.js"
		equal(t, "packages", sh(t, checkOut(t, dir, mode), script), "dep own")
		equal(t, "the user's packages", len(must(os.ReadDir(filepath.Join(dir, "node_modules")))), 2)
	})
}

func TestCommandsAreBounded(t *testing.T) {
	inEverySandbox(t, func(t *testing.T, mode string) {
		repo, tree := open(t, testkit.Repo(t, nil))
		limits := sandbox.Limits{MemoryBytes: 100 << 20, Processes: 20, TmpBytes: 1 << 20}
		c := borrow(t, newPool(t, repo, checkout.PoolOptions{Sandbox: mode, Limits: limits}), tree)
		for script, want := range map[string]string{
			"for i in $(seq 30); do (sleep 60 &); done; sleep 60":               "more than 20 processes",
			"head -c 200000000 /dev/zero | tail -n 1 | sleep 60":                "more than 100 MB of memory",
			`head -c 3000000 /dev/zero >"${TMPDIR:-/tmp}/big" && exec sleep 60`: "No space left|more than 1 MB of temporary",
		} {
			result := must(c.RunTests(t.Context(), proc.Command{Args: []string{"sh", "-c", script}}))
			if said := result.Exceeded + result.Output(); result.ExitCode == 0 || !regexp.MustCompile(want).MatchString(said) {
				t.Errorf("%s: exit code %d, %q", script, result.ExitCode, said)
			}
		}
	})
}

func TestAContainedCommandGetsNothingThatTheUserOpened(t *testing.T) {
	testkit.Need(t, "bash")
	listener, extra := must(net.Listen("tcp", "127.0.0.1:0")), t.TempDir()
	defer listener.Close()
	for _, name := range []string{"current", "without overlays"} {
		t.Run(name, func(t *testing.T) {
			repo, tree := open(t, testkit.Repo(t, files{"go.mod": "module m\n", "m.go": "package m\n"}))
			pool := newPool(t, repo, checkout.PoolOptions{Sandbox: sandboxes[name](t), Network: true, Paths: []string{extra}})
			pool.Trust(tree)
			reach := fmt.Sprintf("test -e %s && echo path; : </dev/tcp/%s && echo network", extra, strings.Replace(listener.Addr().String(), ":", "/", 1))
			c := borrow(t, pool, tree)
			caches := fmt.Sprintf(`"$GOCACHE" %q`, c.TestCacheDir("x"))
			script := reach + "; for d in " + caches + `; do touch "$d/left" && echo wrote; done`
			result := must(c.RunContained(t.Context(), proc.Command{Args: []string{"bash", "-c", script}}))
			equal(t, "contained", string(result.Stdout), "wrote\nwrote\n")
			c.Release()
			equal(t, "an ordinary test", sh(t, borrow(t, pool, tree), "bash -c '"+reach+"'; find "+caches+" -name left"), "path\nnetwork")
		})
	}
}
