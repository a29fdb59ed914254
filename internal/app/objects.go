package app

import (
	"context"
	"path/filepath"

	"github.com/pawl/pawl/internal/git"
)

// A repository has two stores of git objects among pawl's state. A model's code can read the one that runs
// use, so the trees that hold all of the user's files go to the other.
const (
	runObjects    = "objects"
	judgedObjects = "judged-objects"
)

// openRepo opens the repository around dir so that what pawl writes stays out of its .git.
func (a *App) openRepo(ctx context.Context, dir string, allFiles bool) (*git.Repo, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	store := runObjects
	if allFiles {
		store = judgedObjects
	}
	return repo, repo.UseStore(filepath.Join(a.Store.ProjectDir(git.IDOf(repo.Top)), store))
}

// Look returns a snapshot of all the working files around dir, whose tree Prove can take as its base.
func (a *App) Look(ctx context.Context, dir string) (git.Snapshot, error) {
	repo, err := a.openRepo(ctx, dir, true)
	if err != nil {
		return git.Snapshot{}, err
	}
	defer repo.Close()
	return repo.SnapshotAll(ctx)
}
