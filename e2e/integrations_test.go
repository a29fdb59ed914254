package e2e

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["forge"] = forge
	commands["checkout"] = checkout
}

// projectTop is read before any test changes folder.
var projectTop, _ = filepath.Abs("..")

// checkout sets $CHECKOUT to pawl's own source.
func checkout(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("CHECKOUT", projectTop) }

// forge pushes the current repository to a bare one, $ORIGIN, and puts a stand-in for gh on PATH.
// The stand-in keeps its calls and the pull request's body in $GH_STAND_IN.
func forge(ts *testscript.TestScript, _ bool, _ []string) {
	origin := filepath.Join(ts.Getenv("HOME"), "origin.git")
	ts.Check(ts.Exec("git", "init", "-q", "--bare", "-b", "main", origin))
	ts.Check(ts.Exec("git", "remote", "add", "origin", origin))
	ts.Check(ts.Exec("git", "push", "-q", "origin", "main"))
	ts.Setenv("ORIGIN", origin)
	ts.Setenv("GH_STAND_IN", filepath.Join(ts.Getenv("HOME"), "gh"))
	ts.Setenv("PATH", filepath.Join(projectTop, "internal", "pullrequest", "testdata", "bin")+string(os.PathListSeparator)+ts.Getenv("PATH"))
}
