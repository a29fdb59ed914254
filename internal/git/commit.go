package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proc"
)

// signingTimeout leaves a person time to type a passphrase or touch a key.
const signingTimeout = 2 * time.Minute

// signingVariables lead gpg and ssh-keygen to the user's agent, and to a way of asking them.
var signingVariables = strings.Fields(`
	GNUPGHOME GPG_TTY GPG_AGENT_INFO SSH_ASKPASS SSH_ASKPASS_REQUIRE TERM DISPLAY WAYLAND_DISPLAY XAUTHORITY
	XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS`)

// Commit makes a commit of tree and returns its id. No ref moves. It is signed if commit.gpgsign says so.
// Any commits in merged are its further parents.
// The author is the user, or pawl if git does not know who the user is.
func (r *Repo) Commit(ctx context.Context, tree Tree, parent, message string, merged ...string) (string, error) {
	call := gitCall{args: []string{"commit-tree", string(tree)}, stdin: []byte(strings.ReplaceAll(message, "\x00", ""))}
	if parent != "" {
		call.args = append(call.args, "-p", parent)
	}
	for _, other := range merged {
		call.args = append(call.args, "-p", other)
	}
	if _, err := r.Git(ctx, nil, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"); err != nil {
		call.env = []string{"GIT_COMMITTER_NAME=pawl", "GIT_COMMITTER_EMAIL=pawl@localhost"}
	}
	if _, err := r.Git(ctx, nil, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"); err != nil {
		call.env = append(call.env, "GIT_AUTHOR_NAME=pawl", "GIT_AUTHOR_EMAIL=pawl@localhost")
	}
	sign, _ := r.gitLine(ctx, "config", "--type=bool", "commit.gpgsign") // It exits 1 if that is not set.
	if sign == "true" {
		call.args, call.timeout = append(call.args, "--gpg-sign"), signingTimeout
		call.env = append(call.env, proc.ScrubbedEnv(signingVariables...)...)
	}
	out, err := r.run(ctx, call)
	if err != nil && sign == "true" && ctx.Err() == nil {
		return "", failure.Usage("cannot sign a commit, as commit.gpgsign asks: %w", err).
			Try("unlock your key in its agent, or turn that setting off; then resume the run")
	}
	return strings.TrimSpace(string(out)), err
}

// Keep points refs/pawl/RUN/name at an object, so that git's collector spares it.
func (r *Repo) Keep(ctx context.Context, runID, name, object string) error {
	return r.pointRef(ctx, object, "refs/pawl/"+runID+"/"+name, object)
}

// Forget drops every ref that Keep made for a run.
func (r *Repo) Forget(ctx context.Context, runID string) error {
	deletions, err := r.Git(ctx, nil, "for-each-ref", "--format=delete %(refname)", "refs/pawl/"+runID+"/")
	if err != nil || len(deletions) == 0 {
		return err
	}
	return r.updateRefs(ctx, deletions, "--stdin")
}

// Runs lists the runs for which Keep has made refs.
func (r *Repo) Runs(ctx context.Context) ([]string, error) {
	out, err := r.Git(ctx, nil, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/pawl/")
	var ids []string
	for ref := range strings.Lines(string(out)) {
		id, _, _ := strings.Cut(ref, "/")
		ids = append(ids, id)
	}
	return slices.Compact(ids), err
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
	if err := r.pointRef(ctx, commit, "-m", "pawl", "refs/heads/"+name, commit, old); err != nil {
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
