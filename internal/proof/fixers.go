package proof

import (
	"context"

	"github.com/pawl/pawl/internal/git"
)

// Fixers names the checks that have a command which rewrites files.
func (p *Prover) Fixers() []string { return p.Checks.Fixers() }

// Rewrite returns what a check's fixer makes of a tree. That is a proposal, never evidence.
func (p *Prover) Rewrite(ctx context.Context, tree git.Tree, check string, unsafe bool) (git.Edits, []string, error) {
	return p.Checks.Rewrite(ctx, p.Pool, tree, check, unsafe)
}
