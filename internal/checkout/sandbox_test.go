package checkout_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

// onPath puts a script first on PATH.
func onPath(t *testing.T, name, script string) {
	dir := t.TempDir()
	testkit.Write(t, dir, files{name: "#!/bin/sh\n" + script + "\n"})
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

// inEverySandbox also runs a test as under a bubblewrap before 0.11, which has no overlays.
func inEverySandbox(t *testing.T, test func(t *testing.T)) {
	testkit.Need(t, "bwrap")
	t.Run("current", test)
	t.Run("without overlays", func(t *testing.T) {
		onPath(t, "bwrap", `case "$*" in *--overlay-src*) echo 'bwrap: Unknown option' >&2; exit 1; esac; exec `+must(exec.LookPath("bwrap"))+` "$@"`)
		test(t)
	})
}

func TestSandboxShowsToolsButNoSecretBesideThem(t *testing.T) {
	inEverySandbox(t, func(t *testing.T) {
		home := t.TempDir()
		testkit.Write(t, home, files{
			".ssh/id": "decoy", ".config/pawl/config.yaml": "decoy", ".local/share/keyrings/k": "decoy", ".m2/settings.xml": "decoy",
			".cargo/credentials.toml": "decoy", ".cargo/config.toml": "[registry]\ntoken = \"decoy\"\n", ".cargo/registry/crate": "",
			".local/bin/one": "#!/bin/sh\necho one\n", ".cargo/bin/two": "#!/bin/sh\necho two\n", "code/other/file": "decoy",
			"code/project/.gitignore": ".env\n", "code/project/.env": "decoy",
		})
		dir := filepath.Join(home, "code/project")
		testkit.Git(t, dir, "init", "-q")
		testkit.Git(t, dir, "commit", "-q", "--allow-empty", "-m", "base")
		t.Setenv("HOME", home)
		t.Setenv("CARGO_HOME", "")
		t.Setenv("SOME_KEY", "decoy")
		t.Setenv("PATH", os.Getenv("PATH")+":"+home+"/.local/bin:"+home+"/.cargo/bin")
		c := checkOut(t, dir, "require")
		equal(t, "tools", sh(t, c, "one; two; ls ~/.cargo/registry; pwd"), "one\ntwo\ncrate\n"+dir)
		equal(t, "decoys found", sh(t, c, "grep -rl decoy ~ || env | grep decoy || true"), "")
	})
}

func TestSandboxedWritesReachNothingOfTheUsers(t *testing.T) {
	inEverySandbox(t, func(t *testing.T) {
		home, dir := t.TempDir(), testkit.Repo(t, files{"go.mod": "module m\n", "m.go": "package m\n"})
		caches := files{"go-build/x": "", "go/pkg/mod/x": "", ".cargo/registry/x": "", ".m2/repository/x": ""}
		testkit.Write(t, home, caches)
		testkit.Write(t, dir, files{"node_modules/x": ""})
		for name, value := range (files{"HOME": "", "GOCACHE": "/go-build", "GOMODCACHE": "/go/pkg/mod", "CARGO_HOME": "/.cargo"}) {
			t.Setenv(name, home+value)
		}
		c := checkOut(t, dir, "require")
		inHome, inProject := onDisk(t, home), onDisk(t, dir)
		script := "for f in m.go node_modules/x /run/pawl/go-build-*/x /run/pawl/objects/x"
		for name := range caches {
			script += " ~/" + name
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

func TestBubblewrapThatCannotMakeNamespaces(t *testing.T) {
	onPath(t, "bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
	repo, tree := open(t, testkit.Repo(t, files{"a": "1"}))
	pool := newPool(t, repo, checkout.PoolOptions{Sandbox: "auto"})
	sandboxed, why := pool.Sandboxed()
	equal(t, "sandboxed", sandboxed, false)
	equal(t, why, strings.Contains(why, "uid map: Permission denied"), true)
	equal(t, "a command's output", sh(t, borrow(t, pool, tree), "cat a"), "1")

	_, err := checkout.NewPool(t.Context(), repo, checkout.PoolOptions{Dir: t.TempDir(), Sandbox: "require"})
	wantError(t, err, "a sandbox is required")
	equal(t, "exit code", failure.ExitCode(err), failure.ExitUsage)
}
