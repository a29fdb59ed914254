package javascript

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/testkit"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/textdiff"
)

// A wave is a project in which a line that starts with "-" is only in the old tree, and one with "+" only in the new.
// A line "//: WANT" starts an edit, and says how its verdict must start and, after a colon, what it must hold.
type wave struct {
	sides [2]map[string]string
	edits []*edit
}

type edit struct {
	name, want string
	lines      []textdiff.Stretch
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readWave(t *testing.T, name string) *wave {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	check(t, err)
	w := &wave{sides: [2]map[string]string{{}, {}}}
	for _, file := range archive.Files {
		var count [2]int
		for line := range strings.Lines(string(file.Data)) {
			if want, ok := strings.CutPrefix(strings.TrimSpace(line), "//: "); ok {
				w.edits = append(w.edits, &edit{name: fmt.Sprintf("%s:%d", file.Name, count[1]+1), want: want})
				continue
			}
			only := strings.IndexByte("-+", line[0])
			for side := range count {
				if only == side {
					last := w.edits[len(w.edits)-1]
					at := count[side] + 1
					last.lines = append(last.lines, textdiff.Stretch{Side: textdiff.Side(side), Path: file.Name, First: at, Last: at})
					w.sides[side][file.Name] += line[1:]
					count[side]++
				} else if only < 0 {
					w.sides[side][file.Name] += line
					count[side]++
				}
			}
		}
	}
	return w
}

// jobOf compares the files in a repository with what they are once some are written over.
func jobOf(t *testing.T, dir string, fresh map[string]string) compare.Job {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(repo.Close)
	job := compare.Job{Patience: 10 * time.Minute}
	for side := range job.Trees {
		snapshot, err := repo.Snapshot(t.Context())
		check(t, err)
		job.Trees[side], err = repo.Files(t.Context(), snapshot.Tree)
		check(t, err)
		testkit.Write(t, dir, fresh)
	}
	for _, name := range job.Trees[1].Paths() {
		before, _ := job.Trees[0].Read(name)
		if after, changed := fresh[name]; changed && after != string(before) {
			job.Changes = append(job.Changes, git.Change{Path: name, OldPath: name, Before: before, After: []byte(after)})
		}
	}
	settings, err := config.LoadProject(job.Trees[0].Read, config.User{})
	check(t, err)
	job.Tests, err = testrun.Load(job.Trees[0], &settings)
	check(t, err)
	job.Pool, err = checkout.NewPool(t.Context(), repo, checkout.PoolOptions{Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(job.Pool.Close)
	if contained, why := job.Pool.Contained(); !contained {
		testkit.Lacking(t, "a sandbox: "+why)
	}
	return job
}

func verdict(result *compare.Result, lines []textdiff.Stretch) string {
	verdict := "compared"
	for _, line := range lines {
		i := slices.IndexFunc(result.Regions, func(r compare.Region) bool { return r.Meets(line) })
		if i < 0 {
			verdict = "unknown: no region " + result.Skipped[line.Path]
			continue
		}
		for _, function := range result.Regions[i].Functions {
			if outcome := result.Outcomes[function]; outcome.Witness != nil {
				return "witness: " + outcome.Witness.String()
			} else if outcome.Missing != "" {
				verdict = "unknown: " + outcome.Missing
			}
		}
	}
	return verdict
}

// run checks each edit's verdict, and returns them all. The project may use the packages in a folder.
func (w *wave) run(t *testing.T, packages string) (verdicts []string) {
	t.Helper()
	testkit.Need(t, "node")
	dir := testkit.Repo(t, w.sides[0])
	if packages != "" {
		check(t, os.Symlink(packages, filepath.Join(dir, "node_modules")))
	}
	job := jobOf(t, dir, w.sides[1])
	for _, e := range w.edits {
		job.Wanted = append(job.Wanted, e.lines...)
	}
	result, err := compare.Run(t.Context(), job, Language{}, Tests{})
	check(t, err)
	for _, e := range w.edits {
		got := verdict(result, e.lines)
		start, part, _ := strings.Cut(e.want, ": ")
		if !strings.HasPrefix(got, start) || !strings.Contains(got, part) {
			t.Errorf("%s: want %s\n\tgot %s", e.name, e.want, got)
		} else {
			t.Logf("%s: %s", e.name, got)
		}
		verdicts = append(verdicts, got)
	}
	return verdicts
}

func TestWaves_Slow(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	check(t, err)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) { readWave(t, name).run(t, "") })
	}
}
