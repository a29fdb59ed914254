package build

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/build/deps"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/run"
)

// A resolution is what came of the dependencies that some code asks for. It is zero if it asks for none.
type resolution struct {
	// Tree is the code with its lockfiles.
	Tree         git.Tree          `json:"tree,omitempty"`
	Dependencies []deps.Dependency `json:"dependencies,omitempty"`
	// Files are the manifests that a person agreed to, and the lockfiles that came of them.
	Files     []string      `json:"files,omitempty"`
	Installed []deps.Folder `json:"installed,omitempty"`
	Failure   string        `json:"failure,omitempty"`
}

func (s *state) resolved() resolution {
	if len(s.Rounds) == 0 {
		return resolution{}
	}
	return s.lastRound().Resolved
}

// resolve fetches the dependencies that a tree adds. Until a person has seen them and said yes, it
// fetches nothing and returns the question to put.
func (j *job) resolve(ctx context.Context, tree git.Tree) (r resolution, question string, err error) {
	earlier := j.resolved()
	if earlier.Files != nil {
		since, err := j.Repo.Diff(ctx, j.code(), tree)
		if err != nil || !slices.ContainsFunc(since, func(c git.Change) bool { return isAboutDependencies(c.Path) }) {
			earlier.Tree = tree
			return earlier, "", err
		}
	}
	base, err := j.Repo.Files(ctx, j.settings.Snapshot.Tree)
	if err != nil {
		return r, "", err
	}
	if r.Tree, err = j.withoutLocks(ctx, base, tree, earlier.Files); err != nil {
		return r, "", err
	}
	changes, err := j.changes(ctx, r.Tree)
	if err != nil {
		return r, "", err
	}
	request, refusal := deps.Read(base, changes)
	switch {
	case refusal != nil:
		r.Failure = refusal.Error()
		return r, "", nil
	case request.Manifests == nil:
		return r, "", nil
	case j.Visit.Offered == request.Key() && j.Visit.Passed.By == byPerson:
		j.Agreed = request.Key()
	case j.Agreed != request.Key():
		j.Visit.Offered = request.Key()
		return r, "the code changes dependencies, and nothing has been fetched yet; approve has the package manager resolve them, " +
			"outside the sandbox and with install scripts off:\n" + request.String(), nil
	}
	r, err = j.fetch(ctx, request, r.Tree)
	return r, "", err
}

// checkAgreed fails for code whose dependencies no person has agreed to. No tool may run on it, since
// Cargo, Maven and others fetch what they lack wherever the network is open.
func (j *job) checkAgreed(ctx context.Context, tree git.Tree, changes []git.Change) error {
	since, err := j.Repo.Diff(ctx, j.code(), tree)
	if err != nil {
		return err
	}
	if j.resolved().Files != nil && !slices.ContainsFunc(since, func(c git.Change) bool { return isAboutDependencies(c.Path) }) {
		return nil
	}
	base, err := j.Repo.Files(ctx, j.settings.Snapshot.Tree)
	if err != nil {
		return err
	}
	request, err := deps.Read(base, changes)
	if err != nil {
		return err
	}
	editsLock := slices.ContainsFunc(since, func(c git.Change) bool { return deps.IsLock(c.Path) })
	if editsLock || request.Manifests != nil && request.Key() != j.Agreed {
		return errors.New("nothing was run: the code changes dependencies, and a person must agree before any is fetched. " +
			"Finish the code and call complete; the checks and tests run after their yes")
	}
	return nil
}

func isAboutDependencies(path string) bool { return deps.IsManifest(path) || deps.IsLock(path) }

// withoutLocks takes back the lockfiles of an earlier resolution, which the manifests no longer match.
func (j *job) withoutLocks(ctx context.Context, base *git.Files, tree git.Tree, written []string) (git.Tree, error) {
	edits := git.Edits{}
	for _, name := range written {
		if deps.IsLock(name) {
			edits[name], _ = base.Read(name) // One that the base lacks reads as nil.
		}
	}
	return j.Repo.Write(ctx, tree, edits)
}

// fetch runs the package managers once for a tree. A replay takes what they gave at the time.
func (j *job) fetch(ctx context.Context, request *deps.Request, tree git.Tree) (resolution, error) {
	key := proofKey(j.Iteration, tree)
	return run.Once(j.run, kindResolution, key, func() (r resolution, err error) {
		r = resolution{Tree: tree, Dependencies: request.Dependencies()}
		if original := j.run.Replaying(); original != nil {
			_, err := original.Find(kindResolution, key, &r)
			return r, err
		}
		j.Observer.Logf(run.Info, Job, "resolving the dependencies")
		got, err := request.Resolve(ctx, j.Repo, j.folder.path(fmt.Sprintf("dependencies/%d-%.12s", j.Iteration, tree)))
		if err != nil {
			return r, err
		}
		if err := j.Prover.Pool.SeeDownloads(ctx); err != nil {
			return r, err
		}
		r.Files, r.Installed, r.Failure = slices.Sorted(maps.Keys(got.Files)), got.Installed, got.Failure
		if r.Tree, err = j.Repo.Write(ctx, tree, got.Files); err != nil {
			return r, err
		}
		return r, j.keep(ctx, fmt.Sprintf("resolved-%d", j.Iteration), r.Tree)
	})
}

// provide has checks and tests find the packages of a resolution, once they have seen the base with the user's own.
func (j *job) provide(ctx context.Context, r resolution) error {
	j.Prover.Pool.Provide(nil)
	if r.Installed == nil {
		return nil
	}
	if _, err := j.Prover.Baseline(ctx, j.settings.Snapshot.Tree); err != nil {
		return err
	}
	var folders []checkout.Packages
	for _, folder := range r.Installed {
		folders = append(folders, checkout.Packages(folder))
	}
	j.Prover.Pool.Provide(folders)
	return nil
}
