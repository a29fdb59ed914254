package git

import (
	"context"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

const uncommittedMessage = `Uncommitted work, as pawl found it

These are your own changes, which were not committed when the run began.
The commits above this one were made and proved on top of them.
`

// CommitSnapshot returns a commit of the snapshot's tree: HEAD, or else a new one on top of it that is
// marked as the user's uncommitted work.
func (r *Repo) CommitSnapshot(ctx context.Context, snapshot Snapshot) (string, error) {
	if snapshot.Tree == snapshot.HeadTree {
		return snapshot.Head, nil
	}
	var files strings.Builder
	for _, name := range snapshot.Uncommitted {
		files.WriteString("\n  " + text.Line(name))
	}
	return r.Commit(ctx, snapshot.Tree, snapshot.Head, uncommittedMessage+files.String()+"\n")
}
