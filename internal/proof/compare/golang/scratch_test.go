package golang_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/git"
)

// OLD is a git repo; NEW a folder whose .go files replace its own.
func TestScratch(t *testing.T) {
	old, fresh := os.Getenv("OLD"), os.Getenv("NEW")
	if old == "" {
		return
	}
	edits := git.Edits{}
	filepath.WalkDir(fresh, func(name string, _ os.DirEntry, _ error) error {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			edits[strings.TrimPrefix(name, fresh+"/")] = must(os.ReadFile(name))
		}
		return nil
	})
	start := time.Now()
	for _, o := range run(t, old, "/tmp/probego/state-"+filepath.Base(old), edits).Outcomes {
		fmt.Printf("%s [%d] %s\n", o.Name, o.Inputs, verdict(o))
	}
	var u syscall.Rusage
	syscall.Getrusage(-1, &u)
	fmt.Println(time.Since(start), "cpu", u.Utime.Sec, u.Stime.Sec)
}
