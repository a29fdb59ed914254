package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/run"
)

// followMove finds the runs that were made in the repository around the app's folder before it was moved
// or renamed: it holds their refs, and their own folder is gone. It points them here, and brings along
// what outlives them, such as rejections. What it cannot follow stays as it is.
func (a *App) followMove(ctx context.Context) {
	repo, err := git.Open(ctx, a.Dir)
	if err != nil {
		return
	}
	defer repo.Close()
	ids, _ := repo.Runs(ctx)
	for _, id := range ids {
		h, err := a.Store.Read(id)
		if err != nil || holdsRepository(ctx, h.State().Project) {
			continue
		}
		var settings struct{ Snapshot git.Snapshot }
		if err := h.Settings(&settings); err != nil {
			continue
		}
		nearest, _ := disk.Relative(repo.Top, projectDirs(a.Dir, repo.Top)[0])
		old, now := h.State().Project, filepath.Join(repo.Top, cmp.Or(settings.Snapshot.Prefix, nearest))
		// It fails if an earlier run has brought the folder along.
		_ = os.Rename(a.Store.ProjectDir(git.IDOf(old)), a.Store.ProjectDir(git.IDOf(now)))
		if r, err := a.Store.Open(id); err == nil {
			if err := errors.Join(r.Move(now), r.Close()); err != nil {
				a.Observer.Logf(run.Warning, "runs", "%v", err)
			}
		}
	}
}

func holdsRepository(ctx context.Context, dir string) bool {
	if !disk.IsDir(dir) {
		return false
	}
	_, err := git.TopLevel(ctx, dir)
	return err == nil
}

// locate follows a move if the project of the run with this prefix is gone.
func (a *App) locate(ctx context.Context, prefix string) {
	if h, err := a.Store.Read(prefix); err == nil && h.State().Project != "" && !holdsRepository(ctx, h.State().Project) {
		a.followMove(ctx)
	}
}
