// Package pullrequest publishes a fix run: it pushes the run's commits to one branch of a remote, and
// opens or updates one pull request through the user's gh.
package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// DefaultBranch is the remote branch that each run replaces.
const DefaultBranch = branchPrefix + "fix"

// branchPrefix keeps a mistyped name from making pawl push to a branch that people share.
const branchPrefix = "pawl/"

// MaxBodyBytes is below GitHub's limit of 65,536 characters.
const MaxBodyBytes = 60_000

// Options say where a pull request goes. Each has a default.
type Options struct {
	// Branch is the remote branch to push, below pawl/.
	Branch string `json:"branch,omitempty"`
	// Base is the branch to merge into: by default the one that is checked out, if the remote has it,
	// and otherwise the remote's own default.
	Base string `json:"base,omitempty"`
}

// A Proposal is what to publish.
type Proposal struct {
	// Head is the user's commit, and Base is the commit below the fixes. They differ if the run began
	// with uncommitted work.
	Head, Base, Tip string
	Title, Body     string
}

// A PullRequest is one that was opened or updated.
type PullRequest struct {
	URL     string `json:"url"`
	Created bool   `json:"created"`
	Branch  string `json:"branch"`
	Commit  string `json:"commit"`
	// Unpushed counts the user's own commits that the pull request holds because its base lacks them.
	Unpushed int `json:"unpushed"`
}

// Check finds, before a run is paid for, whatever would keep its fixes from being published.
func Check(ctx context.Context, repo *git.Repo, options Options) error {
	snapshot, err := repo.Snapshot(ctx)
	if err != nil {
		return err
	}
	if snapshot.Tree != snapshot.HeadTree {
		return failure.Usage("a pull request would publish your uncommitted work, such as %s", text.Line(snapshot.Uncommitted[0])).
			Try("commit it, or put it aside with git stash -u")
	}
	_, err = survey(ctx, repo, options, snapshot.Head)
	return err
}

// Publish pushes a proposal and opens its pull request, or updates the one that is open. It is safe to repeat.
func Publish(ctx context.Context, repo *git.Repo, options Options, proposal Proposal) (*PullRequest, error) {
	if proposal.Base != proposal.Head {
		return nil, failure.Usage("the run's branch holds uncommitted work, which a pull request would publish").
			Try("commit that work, then run pawl fix --pr")
	}
	d, err := survey(ctx, repo, options, proposal.Head)
	if err != nil {
		return nil, err
	}
	pr := &PullRequest{Branch: d.branch, Commit: proposal.Tip, Created: d.open == nil}
	if pr.Unpushed, err = d.unpushed(ctx, proposal.Head); err != nil {
		return nil, err
	}
	if err := d.push(ctx, proposal.Tip); err != nil {
		return nil, err
	}
	if d.open == nil {
		pr.URL, err = d.gh.create(ctx, d.branch, d.base, proposal)
	} else {
		pr.URL, err = d.open.URL, d.gh.edit(ctx, d.open, d.base, proposal)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is pushed, but its pull request is not up to date: %w", d.branch, err)
	}
	return pr, nil
}

// A destination is a remote branch that holds nobody's work, as it stood a moment ago.
type destination struct {
	remote
	gh   gh
	open *listed
}

func survey(ctx context.Context, repo *git.Repo, options Options, head string) (*destination, error) {
	branch := cmp.Or(options.Branch, DefaultBranch)
	if _, err := repo.Git(ctx, nil, "check-ref-format", headsPrefix+branch); err != nil || !strings.HasPrefix(branch, branchPrefix) {
		return nil, failure.Usage("pawl will not push to a branch named %q", branch).Try("pick a name that starts with %s", branchPrefix)
	}
	d := &destination{remote: remote{repo: repo, branch: branch}}
	if err := d.locate(ctx, options.Base); err != nil {
		return nil, err
	}
	d.gh = gh{dir: repo.Top, repository: d.repository}
	var err error
	if d.open, err = d.gh.find(ctx, branch); err != nil {
		return nil, err
	}
	return d, d.checkOwnership(ctx, head)
}
