package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/disk"
)

// A privateIndex is an index file of pawl's own for the user's repository.
type privateIndex struct {
	repo *Repo
	file string
}

func (x privateIndex) git(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	return x.repo.run(ctx, gitCall{args: args, stdin: stdin, env: []string{"GIT_INDEX_FILE=" + x.file}})
}

// update runs update-index on the named files, if there are any.
func (x privateIndex) update(ctx context.Context, names []string, flags ...string) error {
	if len(names) == 0 {
		return nil
	}
	_, err := x.git(ctx, joinRecords(names), slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
	return err
}

// copyUsers starts from the user's index, so that git reads changed files only.
// The copy keeps its time, by which git knows what changed too soon to tell.
func (x privateIndex) copyUsers(ctx context.Context) error {
	original := filepath.Join(x.repo.gitDir, "index")
	info, err := os.Stat(original)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = x.git(ctx, nil, "read-tree", "HEAD")
		return err
	} else if err != nil {
		return err
	}
	if err := disk.CopyFile(original, x.file, 0o600); err != nil {
		return err
	}
	return os.Chtimes(x.file, info.ModTime(), info.ModTime())
}

// WriteIndex writes an index file that holds tree.
func (r *Repo) WriteIndex(ctx context.Context, file string, tree Tree) error {
	_, err := privateIndex{repo: r, file: file}.git(ctx, nil, "read-tree", string(tree))
	return err
}
