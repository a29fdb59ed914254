package golang_test

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/proof/compare/golang"
	"github.com/pawl/pawl/internal/testkit"
	"github.com/pawl/pawl/internal/textdiff"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newJob wants every line that edits change in the project in dir.
func newJob(t testing.TB, dir string, edits git.Edits) (compare.Job, *git.Repo) {
	ctx := t.Context()
	repo := must(git.Open(ctx, dir))
	t.Cleanup(repo.Close)
	old := must(repo.Snapshot(ctx)).Tree
	fresh := must(repo.Write(ctx, old, edits))
	job := compare.Job{Changes: must(repo.Diff(ctx, old, fresh)), Patience: 20 * time.Minute}
	job.Trees = [2]*git.Files{must(repo.Files(ctx, old)), must(repo.Files(ctx, fresh))}
	for _, change := range job.Changes {
		for _, hunk := range textdiff.Hunks(change.Before, change.After) {
			for side, span := range [][2]int{{hunk.OldStart, hunk.OldEnd}, {hunk.NewStart, hunk.NewEnd}} {
				if span[0] < span[1] {
					lines := textdiff.Stretch{Side: textdiff.Side(side), Path: change.Path, First: span[0] + 1, Last: span[1]}
					job.Wanted = append(job.Wanted, lines)
				}
			}
		}
	}
	return job, repo
}

func run(t testing.TB, dir, state string, edits git.Edits) *compare.Result {
	testkit.Need(t, "bwrap")
	job, repo := newJob(t, dir, edits)
	job.Pool = must(checkout.NewPool(t.Context(), repo, checkout.PoolOptions{Dir: state, Sandbox: "require"}))
	t.Cleanup(job.Pool.Close)
	result := must(compare.Run(t.Context(), job, golang.Language{}))
	if len(result.Skipped) > 0 {
		t.Fatal(result.Skipped)
	}
	return result
}

func verdict(o compare.Outcome) string {
	switch {
	case o.Witness != nil:
		return "witness: " + o.Witness.String()
	case o.Missing != "":
		return "unknown: " + o.Missing
	}
	return "compared"
}

// version reads a file that holds several: in «old¦right¦slip», it takes the part with an index, or else the last.
func version(text string, index int) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "«")
		if out.WriteString(before); !found {
			return out.String()
		}
		var choice string
		choice, text, _ = strings.Cut(rest, "»")
		parts := strings.Split(choice, "¦")
		out.WriteString(parts[min(index, len(parts)-1)])
	}
}

func fixture(name string) map[string]string {
	files := map[string]string{}
	for _, file := range must(txtar.ParseFile("testdata/" + name + ".txtar")).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func versions(files map[string]string, index int) map[string]string {
	chosen := map[string]string{}
	for name, text := range files {
		chosen[name] = version(text, index)
	}
	return chosen
}

func edits(files map[string]string, index int) git.Edits {
	all := git.Edits{}
	for name, text := range versions(files, index) {
		all[name] = []byte(text)
	}
	return all
}

func compareVersion(t *testing.T, files map[string]string, index int) *compare.Result {
	return run(t, testkit.Repo(t, versions(files, 0)), t.TempDir(), edits(files, index))
}

func verdicts(result *compare.Result) map[string]string {
	byName := map[string]string{}
	for _, outcome := range result.Outcomes {
		byName[outcome.Name] = verdict(outcome)
	}
	return byName
}

func wantAll(t *testing.T, name string, index int, start string) {
	got := verdicts(compareVersion(t, fixture(name), index))
	if len(got) < 25 {
		t.Errorf("only %d functions of %s were probed", len(got), name)
	}
	for function, verdict := range got {
		if !strings.HasPrefix(verdict, start) {
			t.Errorf("%s: %s", function, verdict)
		}
	}
}
