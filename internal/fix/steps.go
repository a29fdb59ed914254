package fix

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/textdiff"
)

// This file makes the files as they would be with only some of the landings, and judges them.

// A step is landings that were proved together, and so edit one tree.
type step struct {
	base, tree git.Tree
	landings   []*landing
	// undone holds the files that others of the step edited, which are no longer on the branch.
	undone map[string]bool
}

// steps returns the landings that are on the branch, in the order that they were proved.
func (l *ledger) steps() (steps []step) {
	credited := map[int]bool{}
	for _, e := range l.Entries {
		credited[e.Landing] = true
	}
	for i, landed := range l.Landings {
		if len(steps) == 0 || steps[len(steps)-1].tree != landed.Tree || steps[len(steps)-1].base != landed.Base {
			steps = append(steps, step{base: landed.Base, tree: landed.Tree, undone: map[string]bool{}})
		}
		if s := &steps[len(steps)-1]; credited[i+1] && !landed.TakenBack {
			s.landings = append(s.landings, landed)
		} else {
			maps.Copy(s.undone, setOf(landed.paths()))
		}
	}
	return steps
}

// only keeps the landings that are in a set, or else those that are not.
func (s step) only(set map[*landing]bool, in bool) step {
	s.landings = slices.DeleteFunc(slices.Clone(s.landings), func(l *landing) bool { return set[l] != in })
	return s
}

func (s step) paths() map[string]bool {
	paths := map[string]bool{}
	for _, l := range s.landings {
		for _, e := range l.Edits {
			paths[e.Path] = true
		}
	}
	return paths
}

// made returns some files of a step's base with these of its landings made. A file that is not there is nil.
func (j *Job) made(ctx context.Context, s step, landings []*landing, paths map[string]bool) (git.Edits, error) {
	base, err := j.sources(ctx, s.base)
	if err != nil {
		return nil, err
	}
	var all patch
	for _, l := range landings {
		all.Edits = append(all.Edits, l.Edits...)
	}
	all.Edits = slices.DeleteFunc(all.Edits, func(e textdiff.Edit) bool { return !paths[e.Path] })
	contents, _ := compose(base, &all) // They fitted together when they were proved.
	if contents, err = j.repaired(ctx, base, contents); err != nil {
		return nil, err
	}
	for path := range paths {
		if _, edited := contents[path]; !edited {
			contents[path] = base.file(path).content
		}
	}
	return contents, nil
}

// repaired mends the imports and formatting of the files that differ from a tree's, and keeps deletions as they are.
func (j *Job) repaired(ctx context.Context, base *sources, contents git.Edits) (git.Edits, error) {
	edited := maps.Clone(contents)
	maps.DeleteFunc(edited, func(path string, content []byte) bool {
		return content == nil || bytes.Equal(content, base.file(path).content)
	})
	edited, err := j.Adviser.Repair(ctx, base.Files, edited)
	maps.Copy(contents, edited)
	return contents, err
}

// A retrial judges trees that hold some of the tip's changes. Their evidence is not gathered again.
type retrial struct {
	*Job
	// accepted holds where a guard objects to the tip itself. It reads the steps as one patch, though each passed
	// alone, and a person's own commits with them.
	accepted map[guardedFile]bool
}

type guardedFile struct{ guard, path string }

func (j *Job) retrial(ctx context.Context) (*retrial, error) {
	r := &retrial{Job: j, accepted: map[guardedFile]bool{}}
	trial, err := j.Prover.Begin(ctx, proof.Claim{Base: j.Snapshot.Tree, Tree: j.ledger.Tip, Policy: proof.Fix})
	if err != nil {
		return nil, err
	}
	faults, err := trial.Guard(ctx)
	for _, fault := range faults {
		r.accepted[guardedFile{fault.Guard, fault.Path}] = true
	}
	return r, err
}

// object says what keeps a tree from standing on the snapshot, or "".
func (r *retrial) object(ctx context.Context, tree git.Tree) (why string, err error) {
	trial, err := r.Prover.Begin(ctx, proof.Claim{Base: r.Snapshot.Tree, Tree: tree, Policy: proof.Fix})
	if err != nil {
		return "", err
	}
	guard := func(ctx context.Context) (proof.Faults, error) {
		faults, err := trial.Guard(ctx)
		return faults.Without(func(f proof.Fault) bool { return r.accepted[guardedFile{f.Guard, f.Path}] }), err
	}
	for _, ask := range []func(context.Context) (proof.Faults, error){guard, trial.Lint, trial.Test} {
		if faults, err := ask(ctx); err != nil || len(faults.Approved()) > 0 {
			return faults.Approved().Reason(), err
		}
	}
	return "", nil
}

// carryOnto makes the change between two versions of some files in contents, which lie over a tree.
// If it does not fit, it names the file.
func carryOnto(contents git.Edits, tree *sources, from, to git.Edits) (path string, fits bool) {
	for _, path := range slices.Sorted(maps.Keys(to)) {
		now, edited := contents[path]
		if !edited {
			now = tree.file(path).content
		}
		if bytes.Equal(now, from[path]) {
			contents[path] = to[path]
			continue
		}
		if contents[path], fits = textdiff.Merge(from[path], to[path], now); !fits {
			if contents[path], fits = textdiff.MergeWords(from[path], to[path], now); !fits {
				return path, false
			}
		}
	}
	return "", true
}
