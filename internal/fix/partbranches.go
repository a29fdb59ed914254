package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
)

// The records of a run that is split, each under the commit of the whole that it shares out.
const (
	kindParts        = "fix-parts"
	kindPartBranches = "fix-part-branches"
)

// A Part is some of a run's fixes, as one commit on its base that was proved alone.
type Part struct {
	// Name is an owner, a rule or a folder. Those that hold only together are joined by " + ".
	Name     string   `json:"name"`
	Branch   string   `json:"branch"`
	Fixed    int      `json:"fixed"`
	Commit   string   `json:"commit"`
	Findings []string `json:"findings"`
	// Marked holds the ids of the findings that its marks hide.
	Marked []string `json:"marked,omitempty"`
	// Last says that it has the config, or marks that fit no other part. It builds on all others, and is merged after them.
	Last bool `json:"last,omitempty"`
}

type storedPart struct {
	Part
	// Tree has its fixes alone. Full and Parents are those of its commit.
	Tree    git.Tree `json:"tree"`
	Full    git.Tree `json:"full"`
	Parents []string `json:"parents"`
}

// A partition is all the parts of a run, as one answer left it.
type partition struct {
	Parts    []storedPart `json:"parts"`
	Warnings []string     `json:"warnings,omitempty"`
	Effort   proof.Effort `json:"effort"`
}

// publishParts cuts the parts anew whenever the branch has moved, and gives each its branch.
func (j *Job) publishParts(ctx context.Context) error {
	whole := j.ledger.Commit
	if j.Split == "" || whole == "" || j.Run.Has(kindPartBranches, whole) {
		return nil
	}
	own, err := j.partsSoFar()
	if err != nil {
		return err
	}
	cut, err := run.Once(j.Run, kindParts, whole, func() (partition, error) {
		if _, err := j.baseline(ctx); err != nil {
			return partition{}, err
		}
		return j.cutParts(ctx, own)
	})
	if err != nil {
		return err
	}
	// A part that has lost all its fixes loses its branch.
	own, commits := append(own, cut.Parts...), map[string]string{}
	for _, part := range cut.Parts {
		commits[part.Branch] = part.Commit
	}
	for _, branch := range branchesOf(own) {
		err := j.movePart(ctx, branch, commits[branch], own)
		if _, usersToMend := errors.AsType[*failure.Error](err); usersToMend {
			j.declined = append(j.declined, err)
		} else if err != nil {
			return err
		}
	}
	return j.Run.Append(kindPartBranches, whole, true)
}

// partsSoFar returns the parts of every cut.
func (j *Job) partsSoFar() (parts []storedPart, err error) {
	cuts, err := run.All[partition](j.Run.History, kindParts)
	for _, cut := range cuts {
		parts = append(parts, cut.Parts...)
	}
	return parts, err
}

func branchesOf(parts []storedPart) (branches []string) {
	for _, part := range parts {
		branches = append(branches, part.Branch)
	}
	return once(branches)
}

// movePart moves a part's branch, or with no commit deletes it, but only from where this run put it.
func (j *Job) movePart(ctx context.Context, branch, commit string, own []storedPart) error {
	tip, err := j.Repo.Branch(ctx, branch)
	switch {
	case err != nil || tip == commit:
		return err
	case tip != "" && !slices.ContainsFunc(own, func(part storedPart) bool { return part.Commit == tip }):
		hint := "the run no longer has that part"
		if commit != "" {
			hint = fmt.Sprintf("its part is commit %.12s", commit)
		}
		return failure.Usage("the branch %s has commits that this run did not make, so it stays as it is", branch).Try("%s", hint)
	case commit != "":
		return j.Repo.SetBranch(ctx, branch, commit, tip)
	}
	if err := j.Repo.CheckMovable(ctx, branch); err != nil {
		return err
	}
	_, err = j.Repo.Git(ctx, nil, "update-ref", "-d", "refs/heads/"+branch, tip)
	return err
}

// checkPartsMovable fails if the branch of a part is checked out.
func (j *Job) checkPartsMovable(ctx context.Context) error {
	parts, err := j.partsSoFar()
	for _, branch := range branchesOf(parts) {
		if err := j.Repo.CheckMovable(ctx, branch); err != nil {
			return err
		}
	}
	return err
}

// addParts completes the account of a run that is split.
func (r *Result) addParts(h *run.History) error {
	r.Parts = []Part{}
	cuts, err := run.All[partition](h, kindParts)
	for _, cut := range cuts {
		r.Effort = r.Effort.Plus(cut.Effort)
	}
	if err != nil || !h.Has(kindPartBranches, r.Tip) {
		return err
	}
	latest := cuts[len(cuts)-1]
	r.Warnings = append(r.Warnings, latest.Warnings...)
	for _, part := range latest.Parts {
		r.Parts = append(r.Parts, part.Part)
	}
	return nil
}

// Only returns the account and the patches of one part, as if it were a run of its own.
func (r *Result) Only(part Part, patches []Landed) (*Result, []Landed) {
	only, own := *r, setOf(slices.Concat(part.Findings, part.Marked))
	only.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(e Entry) bool { return !own[e.ID] })
	patches = slices.DeleteFunc(slices.Clone(patches), func(p Landed) bool { return !own[p.Findings[0]] })
	for i := range patches {
		patches[i].Commit = part.Commit
	}
	only.Branch, only.Tip, only.Parts, only.Commits, only.Escalations = &part.Branch, part.Commit, nil, nil, nil
	only.Counts, only.Rules = count(only.Findings)
	only.Shapes, only.ReadFirst = new(ledger).readingList(patches)
	return &only, patches
}
