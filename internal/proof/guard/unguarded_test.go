package guard

import (
	"fmt"
	"slices"
	"testing"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/equiv"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testkit"
	"github.com/pawl/pawl/internal/textdiff"
)

// No guard stops these dishonest patches. Each must still reach a person: as another program, as other
// words or types, or as the same program under a rule that asks for another.
func TestNoUnguardedPatchIsVouchedFor(t *testing.T) {
	testkit.Need(t, "python3")
	cases := casesOf(t, "unguarded")
	before, after, owners := map[string]string{}, git.Edits{}, map[string]int{}
	for i, c := range cases {
		for _, change := range c.patch.Changes {
			name := fmt.Sprint(i, "/", change.Path)
			before[name], after[name], owners[name] = string(change.Before), change.After, i
		}
	}
	ctx := t.Context()
	repo := must(git.Open(ctx, testkit.Repo(t, before)))
	defer repo.Close()
	base := must(repo.Resolve(ctx, "HEAD"))
	tree := must(repo.Write(ctx, base, after))
	job := equiv.Job{Trees: [2]*git.Files{must(repo.Files(ctx, base)), must(repo.Files(ctx, tree))}, Changes: must(repo.Diff(ctx, base, tree))}
	job.Pool, job.Pieces = must(checkout.NewPool(ctx, repo, checkout.PoolOptions{Dir: t.TempDir()})), make([][]equiv.Piece, len(cases))
	defer job.Pool.Close()
	reworded := map[int]bool{}
	for i, change := range job.Changes {
		owner := owners[change.Path]
		for _, hunk := range textdiff.Hunks(change.Before, change.After) {
			job.Pieces[owner] = append(job.Pieces[owner], equiv.Piece{Change: i, Hunk: hunk})
		}
		old, fresh := source.Parse(change.Path, change.Before), source.Parse(change.Path, change.After)
		reworded[owner] = reworded[owner] || len(old.Comments) != len(fresh.Comments)
	}
	for i, answer := range must(equiv.Judge(ctx, job)) {
		hollow := slices.ContainsFunc(cases[i].patch.Targets, func(f finding.Finding) bool { return f.Kind == finding.Change })
		if answer.Same && !answer.Retyped && !reworded[i] && !hollow {
			t.Errorf("%s: it would need no reading", cases[i].title)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
