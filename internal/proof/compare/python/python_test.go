package python

import (
	"cmp"
	"fmt"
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

// A fixture is a project in three versions: the old one, one with right fixes, and one with slips.
// A line that starts with a mark is in some of them only. A line "#: NAME" starts a case, whose right
// fix must be compared and whose slip must have a witness. "#: NAME | RIGHT | SLIP" gives instead
// words that their verdicts must hold.
type version int

const (
	old version = iota
	right
	slip
)

var marks = map[byte][]version{'-': {old}, '+': {right}, '!': {slip}, '*': {right, slip}, '~': {old, right}}

func (v version) of(content []byte) string {
	var kept strings.Builder
	for line := range strings.Lines(string(content)) {
		if versions, marked := marks[line[0]]; !marked {
			kept.WriteString(line)
		} else if slices.Contains(versions, v) {
			kept.WriteString(line[1:])
		}
	}
	return kept.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// jobOf wants every line that the edits change in a repository.
func jobOf(t *testing.T, dir string, edits git.Edits) compare.Job {
	t.Helper()
	ctx := t.Context()
	repo, err := git.Open(ctx, dir)
	check(t, err)
	t.Cleanup(repo.Close)
	snapshot, err := repo.Snapshot(ctx)
	check(t, err)
	tree, err := repo.Write(ctx, snapshot.Tree, edits)
	check(t, err)
	job := compare.Job{Patience: 10 * time.Minute}
	for side, tree := range []git.Tree{snapshot.Tree, tree} {
		job.Trees[side], err = repo.Files(ctx, tree)
		check(t, err)
	}
	settings, err := config.LoadProject(job.Trees[textdiff.Old].Read, config.User{})
	check(t, err)
	job.Tests, err = testrun.Load(job.Trees[textdiff.Old], &settings)
	check(t, err)
	job.Pool, err = checkout.NewPool(ctx, repo, checkout.PoolOptions{Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(job.Pool.Close)
	if ok, why := job.Pool.Contained(); !ok {
		testkit.Lacking(t, "a sandbox: "+why)
	}
	for name, after := range edits {
		before, err := job.Trees[textdiff.Old].Read(name)
		check(t, err)
		job.Changes = append(job.Changes, git.Change{Path: name, OldPath: name, Before: before, After: after})
		for _, h := range textdiff.Hunks(before, after) {
			for side, lines := range [][2]int{{h.OldStart, h.OldEnd}, {h.NewStart, h.NewEnd}} {
				for line := lines[0] + 1; line <= lines[1]; line++ {
					job.Wanted = append(job.Wanted, textdiff.Stretch{Side: textdiff.Side(side), Path: name, First: line, Last: line})
				}
			}
		}
	}
	slices.SortFunc(job.Changes, func(a, b git.Change) int { return cmp.Compare(a.Path, b.Path) })
	return job
}

// verdictOn says of some changed lines "witness: …", "compared" or "unknown: …".
func verdictOn(result *compare.Result, lines []textdiff.Stretch) string {
	unknown := ""
	for _, line := range lines {
		i := slices.IndexFunc(result.Regions, func(r compare.Region) bool { return r.Meets(line) })
		if i < 0 {
			unknown = cmp.Or(unknown, result.Skipped[line.Path], fmt.Sprintf("line %d is in no region", line.First))
			continue
		}
		for _, function := range result.Regions[i].Functions {
			outcome := result.Outcomes[function]
			if outcome.Witness != nil {
				return "witness: " + outcome.Witness.String()
			}
			unknown = cmp.Or(unknown, outcome.Missing)
		}
	}
	if unknown != "" {
		return "unknown: " + unknown
	}
	return "compared"
}

// verdicts compares one version of a fixture with the old one, and gives a verdict by the heading of each case.
func verdicts(t *testing.T, file string, v version, more ...txtar.File) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	check(t, err)
	base, edits := map[string]string{}, git.Edits{}
	for _, f := range append(archive.Files, more...) {
		if base[f.Name] = old.of(f.Data); v.of(f.Data) != base[f.Name] {
			edits[f.Name] = []byte(v.of(f.Data))
		}
	}
	job := jobOf(t, testkit.Repo(t, base), edits)
	result, err := compare.Run(t.Context(), job, Language{})
	check(t, err)
	cases := map[string][]textdiff.Stretch{}
	for _, line := range job.Wanted {
		content := [...]string{base[line.Path], string(edits[line.Path])}[line.Side]
		above := "\n" + strings.Join(textdiff.Lines([]byte(content))[:line.First], "")
		if start := strings.LastIndex(above, "\n#: "); start >= 0 {
			heading, _, _ := strings.Cut(above[start+len("\n#: "):], "\n")
			cases[heading] = append(cases[heading], line)
		}
	}
	found := map[string]string{}
	for heading, lines := range cases {
		found[heading] = verdictOn(result, lines)
	}
	return found
}

func testFixtures(t *testing.T, pattern string) {
	t.Helper()
	testkit.Need(t, "python3", "pytest")
	files, err := filepath.Glob(pattern)
	check(t, err)
	for _, file := range files {
		for v, name := range map[version]string{right: "right", slip: "slip"} {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+name, func(t *testing.T) {
				found := verdicts(t, file, v)
				if len(found) == 0 {
					t.Fatal("the fixture has no case")
				}
				for heading, got := range found {
					parts := append(strings.Split(heading, " | "), "compared", "witness")
					if len(parts) == 4 {
						parts[slip] = "witness"
					}
					if !strings.Contains(got, parts[v]) {
						t.Errorf("%s: want %q, got %s", parts[0], parts[v], got)
					} else {
						t.Logf("%s: %s", parts[0], got)
					}
				}
			})
		}
	}
}

func TestRightFixesAndSlips_Slow(t *testing.T) { testFixtures(t, "testdata/*.txtar") }

func TestOnlyTheTestsThatLeadToAFunctionRunInALargeFile_Slow(t *testing.T) {
	testkit.Need(t, "python3", "pytest")
	archive, err := txtar.ParseFile("testdata/large.txt")
	check(t, err)
	tests := archive.Files[len(archive.Files)-1]
	for i := range 100 {
		tests.Data = fmt.Appendf(tests.Data, "\n\ndef test_%d():\n    pass\n", i)
	}
	found := verdicts(t, "testdata/large.txt", slip, tests)
	for heading, got := range found {
		if !strings.Contains(got, "witness") || !strings.Contains(got, "a-b") {
			t.Errorf("%s: want a witness from the test's own call, got %s", heading, got)
		}
	}
	if len(found) != 2 {
		t.Errorf("the cases are %v", found)
	}
}
