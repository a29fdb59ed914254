package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pawl/pawl/internal/failure"
)

// Commit makes an unsigned commit of tree and returns its id. No ref moves.
// The author is the user, or pawl if git does not know who the user is.
func (r *Repo) Commit(ctx context.Context, tree Tree, parent, message string) (string, error) {
	call := gitCall{dir: r.Top, stdin: []byte(strings.ReplaceAll(message, "\x00", ""))}
	call.args = []string{"commit-tree", "--no-gpg-sign", string(tree)}
	if parent != "" {
		call.args = append(call.args, "-p", parent)
	}
	asUser := call
	asUser.args = append([]string{"-c", "user.useConfigOnly=true"}, call.args...)
	out, err := runGit(ctx, asUser)
	if err != nil {
		for _, role := range []string{"AUTHOR", "COMMITTER"} {
			call.env = append(call.env, "GIT_"+role+"_NAME=pawl", "GIT_"+role+"_EMAIL=pawl@localhost")
		}
		out, err = runGit(ctx, call)
	}
	return strings.TrimSpace(string(out)), err
}

// Keep points refs/pawl/RUN/name at an object, so that git's collector spares it.
func (r *Repo) Keep(ctx context.Context, runID, name, object string) error {
	return r.updateRef(ctx, "refs/pawl/"+runID+"/"+name, object)
}

// Forget drops every ref that Keep made for a run.
func (r *Repo) Forget(ctx context.Context, runID string) error {
	deletions, err := r.Git(ctx, nil, "for-each-ref", "--format=delete %(refname)", "refs/pawl/"+runID+"/")
	if err != nil || len(deletions) == 0 {
		return err
	}
	_, err = r.Git(ctx, deletions, "update-ref", "--stdin")
	return err
}

// Branch returns the commit at a branch's tip, or "" if there is no such branch.
func (r *Repo) Branch(ctx context.Context, name string) (string, error) {
	tips, err := r.branches(ctx)
	return tips[name].commit, err
}

type branchTip struct{ commit, worktree string }

func (r *Repo) branches(ctx context.Context) (map[string]branchTip, error) {
	out, err := r.Git(ctx, nil, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname) %(worktreepath)", "refs/heads/")
	tips := map[string]branchTip{}
	for line := range strings.SplitSeq(string(out), "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			tips[fields[0]] = branchTip{commit: fields[1], worktree: fields[2]}
		}
	}
	return tips, err
}

// CheckBranchName returns a usage error if git could not have a branch of that name.
func (r *Repo) CheckBranchName(ctx context.Context, name string) error {
	tips, err := r.branches(ctx)
	if err != nil {
		return err
	}
	_, err = r.Git(ctx, nil, "check-ref-format", "refs/heads/"+name)
	if err != nil || strings.HasPrefix(name, "-") || name == "HEAD" || name == "@" {
		return failure.Usage("%q is not a valid branch name", name).Try("give --branch a name such as lint-fixes")
	}
	for other := range tips {
		if strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/") {
			return failure.Usage("git cannot have the branch %q beside the branch %q", name, other).Try("pick another name with --branch")
		}
	}
	return nil
}

// SetBranch moves a branch from old to commit; an empty old means that the
// branch must not exist. It is safe to repeat, and never moves a branch that is
// checked out, as that would leave the user's files behind.
func (r *Repo) SetBranch(ctx context.Context, name, commit, old string) error {
	tips, err := r.branches(ctx)
	if err != nil {
		return err
	}
	switch tip := tips[name]; {
	case tip.commit == commit:
		return nil
	case tip.worktree != "":
		return checkedOut(name, tip)
	case tip.commit != old && old == "":
		return failure.Usage("the branch %q exists already", name).Try("rename it, or pick another name with --branch")
	case tip.commit != old:
		return failure.Usage("the branch %q has moved since pawl wrote it", name).
			Try("put it back at %.12s, or start a new run", old)
	}
	if err := r.updateRef(ctx, "-m", "pawl", "refs/heads/"+name, commit, old); err != nil {
		return fmt.Errorf("cannot write the branch %q: %w", name, err)
	}
	return nil
}

// CheckMovable returns the error that SetBranch would give for a branch that is checked out.
func (r *Repo) CheckMovable(ctx context.Context, name string) error {
	tips, err := r.branches(ctx)
	if tips[name].worktree != "" {
		return checkedOut(name, tips[name])
	}
	return err
}

func checkedOut(name string, tip branchTip) error {
	return failure.Usage("the branch %q is checked out in %s", name, filepath.Clean(tip.worktree)).
		Try("switch to another branch there, then run this again")
}

// updateRef is not interrupted: killed halfway, git would leave a lock file.
func (r *Repo) updateRef(ctx context.Context, args ...string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := r.Git(context.WithoutCancel(ctx), nil, append([]string{"update-ref"}, args...)...)
	return err
}
