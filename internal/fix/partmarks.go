package fix

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// This file shares out what a branch holds beside its fixes. A mark goes with the part that has its file, if it holds
// there with the rule still off. The config and all other marks make a last part, which builds on the others.

// addsMarks reports whether the run has written a config or marks of its own.
func (j *Job) addsMarks() bool { return j.ledger.Adoption != nil || len(j.reasons().Notes) > 0 }

// shareMarks gives each group the files of the branch that it owns and that have marks. It adds a group for those that have no fix.
func (s *splitter) shareMarks(ctx context.Context, groups []group, nameOf func(rule, file string) string) ([]group, error) {
	if !s.addsMarks() || s.Split == ByRule {
		return groups, nil
	}
	stripped, err := s.Marker.Strip(ctx, s.whole.Tree(), s.reasons())
	if err != nil {
		return nil, err
	}
	for _, file := range stripped.Files() {
		if a := s.ledger.Adoption; a != nil && a.Contents[file] != nil {
			continue
		}
		name := nameOf("", file)
		i := slices.IndexFunc(groups, func(g group) bool { return slices.Contains(g.names, name) })
		if i < 0 {
			i, groups = len(groups), append(groups, group{names: []string{name}})
			s.trees[name] = s.Snapshot.Tree
		}
		groups[i].marked = append(groups[i].marked, file)
	}
	return slices.SortedFunc(slices.Values(groups), byName), nil
}

// withMarks returns the tree of a group's branch and the files that it has from the whole, with their marks. If those
// do not hold there, it has the fixes alone, and why says so.
func (s *splitter) withMarks(ctx context.Context, g group) (tree git.Tree, files git.Edits, why string, err error) {
	bare := s.trees[g.name()]
	plain, err := s.markAlone(ctx, bare)
	if err != nil || len(g.marked) == 0 {
		return plain, nil, "", err
	}
	unshared, err := s.Repo.Diff(ctx, bare, s.ledger.Tip)
	if err != nil {
		return "", nil, "", err
	}
	files = git.Edits{}
	for _, file := range g.marked {
		files[file], _ = s.whole.Read(file)
	}
	for _, change := range unshared {
		delete(files, change.Path) // A person has changed it on the branch.
	}
	if tree, err = s.Repo.Write(ctx, plain, files); err != nil || tree == plain || s.marksHold[tree] {
		return tree, files, "", err
	}
	s.Marker.Plain.KeepTo(s.ledger.Judges)
	if why, err = s.Marker.Stands(ctx, plain, tree); why != "" {
		return plain, nil, why, err
	}
	return tree, files, "", err
}

// markedIn returns the ids of the hidden findings in the files that a test accepts.
func (s *splitter) markedIn(accepts func(file string) bool) (ids []string) {
	for _, e := range s.ledger.Entries {
		if e.Marked && !e.fixed() && accepts(e.Path) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// lastPart returns the part that completes the others, or nil if they hold all of the branch.
func (s *splitter) lastPart(ctx context.Context, parts []storedPart) (*storedPart, error) {
	if !s.addsMarks() || s.whole.Tree() == s.ledger.Tip {
		return nil, nil
	}
	base, together, shared := s.ownSnapshot().Tree, git.Edits{}, map[string]bool{}
	var parents []string
	for _, part := range parts {
		changes, err := s.Repo.Diff(ctx, base, part.Full)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			together[change.Path] = change.After
		}
		for _, id := range part.Marked {
			shared[s.ledger.entry(id).Path] = true
		}
		parents = append(parents, part.Commit)
	}
	if tree, err := s.Repo.Write(ctx, base, together); err != nil || tree == s.whole.Tree() {
		return nil, err
	}
	name, subject := "marks", "lint: suppress the findings that are false or by design"
	if a := s.ledger.Adoption; a != nil {
		name, subject = "config", "lint("+text.Line(distinct(slices.Clone(a.Rules)))+"): turn on, and mark what is left"
	}
	last := s.newPart(name, name, s.ledger.Tip, s.whole.Tree())
	last.Last, last.Marked = true, s.markedIn(func(file string) bool { return !shared[file] })
	return last, s.commit(ctx, last, subject+"\n\nThis holds only with the other parts, so merge it after them.\n\n", parents)
}
