package pullrequest

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

const headsPrefix = "refs/heads/"

// A remote is the git side of a pull request.
type remote struct {
	repo         *git.Repo
	name         string
	branch, base string
	// tip and baseTip are the commits of branch and base there. tip is "" if there is no such branch.
	tip, baseTip string
	// repository names the remote to gh, where gh would otherwise have to guess among several.
	repository string
}

func (r *remote) git(ctx context.Context, args ...string) (string, error) {
	out, err := r.repo.Git(ctx, nil, args...)
	return strings.TrimSpace(string(out)), err
}

// locate picks the remote and the base, and fetches both branches without moving any ref.
func (r *remote) locate(ctx context.Context, base string) error {
	current, _ := r.git(ctx, "symbolic-ref", "--quiet", "HEAD") // A detached HEAD names no branch.
	if current == headsPrefix+r.branch || base == r.branch {
		return failure.Usage("%s is pawl's own branch, which each run replaces", r.branch).Try("switch to the branch that the fixes are for")
	}
	if err := r.pick(ctx, strings.TrimPrefix(current, headsPrefix)); err != nil {
		return err
	}
	if base != "" {
		current = headsPrefix + base
	}
	tips, defaultRef, err := r.list(ctx, current)
	if err != nil {
		return err
	}
	if tips[current] == "" && base == "" {
		current, tips[defaultRef] = defaultRef, tips["HEAD"]
	}
	r.base, r.baseTip, r.tip = strings.TrimPrefix(current, headsPrefix), tips[current], tips[headsPrefix+r.branch]
	if r.base == "" || r.baseTip == "" {
		return failure.Usage("%s has no branch %s to merge the fixes into", r.name, r.base).Try("push your branch first, or name one with --pr-base")
	}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=", "--", r.name, current}
	if r.tip != "" {
		fetch = append(fetch, headsPrefix+r.branch)
	}
	_, err = r.git(ctx, fetch...)
	return r.unreachable(ctx, err)
}

// pick chooses the remote as git push would, and otherwise the only one.
func (r *remote) pick(ctx context.Context, branch string) error {
	listing, err := r.git(ctx, "remote")
	if err != nil {
		return err
	}
	names := strings.Fields(listing)
	var wanted []string
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"} {
		value, _ := r.git(ctx, "config", "--get", key) // Most are unset.
		wanted = append(wanted, value)
	}
	if wanted = append(wanted, "origin"); len(names) == 1 {
		wanted = names
	}
	i := slices.IndexFunc(wanted, func(name string) bool { return slices.Contains(names, name) })
	if i < 0 {
		return failure.Usage("there is no remote named origin to push to").Try("add one with git remote add origin URL")
	}
	if r.name = wanted[i]; len(names) > 1 {
		address, err := r.git(ctx, "config", "--get", "remote."+r.name+".url")
		r.repository = repositoryAt(address)
		return err
	}
	return nil
}

var hostedAddress = regexp.MustCompile(`^(?:\w+://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(?::\d+/|[:/])([^/]+/[^/]+?)(?:\.git)?/?$`)

// repositoryAt returns HOST/OWNER/NAME for a remote's address, without any login in it, or "".
func repositoryAt(address string) string {
	if match := hostedAddress.FindStringSubmatch(address); match != nil {
		return match[1] + "/" + match[2]
	}
	return ""
}

// list returns the commits of the remote's HEAD, of pawl's branch and of ref, and the ref that HEAD names.
func (r *remote) list(ctx context.Context, ref string) (tips map[string]string, defaultRef string, err error) {
	args := []string{"ls-remote", "--symref", "--", r.name, "HEAD", headsPrefix + r.branch}
	if ref != "" {
		args = append(args, ref)
	}
	listing, err := r.git(ctx, args...)
	tips = map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		value, name, _ := strings.Cut(line, "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "); !symbolic {
			tips[name] = value
		} else if name == "HEAD" {
			defaultRef = target
		}
	}
	return tips, defaultRef, r.unreachable(ctx, err)
}

// checkOwnership fails if replacing the branch would lose a commit that pawl did not make. pawl's commits
// name their own tree in a trailer, so one that a person amended or rebased counts as theirs.
func (r *remote) checkOwnership(ctx context.Context, head string) error {
	if r.tip == "" {
		return nil
	}
	listing, err := r.git(ctx, "log", "--no-show-signature", "-z", "--format=%h%n%T%n%(trailers:key="+git.TreeTrailer+",valueonly,unfold,separator=%x2C)%n%s",
		r.tip, "--not", head, r.baseTip, "--")
	if err != nil {
		return err
	}
	for commit := range strings.SplitSeq(listing, "\x00") {
		fields := strings.SplitN(commit, "\n", 4)
		if len(fields) < 4 || fields[1] == fields[2] {
			continue
		}
		refusal := failure.Usage("%s on %s holds a commit that pawl did not make: %s %q", r.branch, r.name, fields[0], text.Clip(fields[3], 80))
		if shallow, _ := r.git(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
			return refusal.Try("this shallow clone cannot tell whether %s has it too, so run git fetch --unshallow", r.base)
		}
		return refusal.Try("merge or delete that branch, or pick another with --pr-branch")
	}
	return nil
}

func (r *remote) unpushed(ctx context.Context, head string) (int, error) {
	count, err := r.git(ctx, "rev-list", "--count", head, "--not", r.baseTip, "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// push replaces the branch only if it still stands where checkOwnership saw it.
func (r *remote) push(ctx context.Context, commit string) error {
	ref := headsPrefix + r.branch
	_, err := r.git(ctx, "push", "--no-follow-tags", "--recurse-submodules=no", "--force-with-lease="+ref+":"+r.tip, "--", r.name, commit+":"+ref)
	if err != nil && strings.Contains(err.Error(), "stale info") {
		return failure.Usage("someone pushed to %s just now, so pawl left it as it is", r.branch).Try("look at that branch on %s", r.name)
	}
	return r.unreachable(ctx, err)
}

func (r *remote) unreachable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return failure.Unreachable("%w", err).Try("check that you can git push to %s", r.name)
}
