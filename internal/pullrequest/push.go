package pullrequest

import (
	"context"

	"github.com/pawl/pawl/internal/git"
)

// Push puts the fixes of head on a remote branch, with no pull request. It replaces only commits that
// pawl made, so it is safe to repeat.
func Push(ctx context.Context, repo *git.Repo, branch, head, tip string) error {
	r := remote{repo: repo, branch: branch}
	if err := r.locate(ctx, ""); err != nil {
		return err
	}
	if err := r.checkOwnership(ctx, head); err != nil {
		return err
	}
	return r.push(ctx, tip)
}
