package pullrequest

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
)

const closingComment = "pawl has nothing left for this part."

// CloseParts closes the pull requests of a series' parts, except those of some branches, and returns their addresses.
// It leaves open one that a person has added to, and deletes no branch.
func CloseParts(ctx context.Context, repo *git.Repo, options Options, head, series string, kept []string) (closed []string, err error) {
	r := remote{repo: repo, branch: cmp.Or(options.Branch, DefaultBranch)}
	if err := r.locate(ctx, options.Base); err != nil {
		return nil, err
	}
	listing, err := r.git(ctx, "ls-remote", "--", r.name, headsPrefix+r.branch+"-*")
	if err != nil {
		return nil, r.unreachable(ctx, err)
	}
	for line := range strings.SplitSeq(listing, "\n") {
		_, suffix, found := strings.Cut(line, "\t"+headsPrefix+r.branch)
		if !found || slices.Contains(kept, r.branch+suffix) {
			continue
		}
		d, err := survey(ctx, repo, Options{Branch: r.branch + suffix, Base: options.Base}, head)
		if failure.IsUsage(err) {
			continue
		} else if err != nil {
			return closed, err
		}
		if d.open == nil || d.tip == "" || d.open.Base != "" && d.open.Base != d.base {
			continue
		}
		part, err := r.git(ctx, "log", "-1", "--no-show-signature", "--format=%(trailers:key="+git.PartTrailer+",valueonly)", d.tip, "--")
		if err != nil {
			return closed, err
		}
		if part != series+suffix {
			continue
		}
		if _, err := d.gh.pr(ctx, "", "close", strconv.Itoa(d.open.Number), "--comment", closingComment); err != nil {
			return closed, err
		}
		closed = append(closed, d.open.URL)
	}
	return closed, nil
}
