package fix

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// This file shares the fixes out into parts that can each be merged without the others.

// A group is the landings of one part in the making, under the sorted names that they go by.
type group struct {
	names    []string
	landings map[*landing]bool
	// marked names the files of the branch that it owns, and that have marks.
	marked []string
}

func (g group) name() string { return strings.Join(g.names, " + ") }

func joined(groups ...group) group {
	all := group{landings: map[*landing]bool{}}
	for _, g := range groups {
		all.names = append(all.names, g.names...)
		maps.Copy(all.landings, g.landings)
	}
	all.names = slices.Compact(slices.Sorted(slices.Values(all.names)))
	return all
}

func byName(a, b group) int { return slices.Compare(a.names, b.names) }

// groupsOf sorts landings by the names of their edits. A landing with several names joins their groups.
func groupsOf(steps []step, nameOf func(rule, file string) string) (groups []group) {
	for _, s := range steps {
		for _, l := range s.landings {
			own := group{landings: map[*landing]bool{l: true}}
			for _, file := range l.paths() {
				own.names = append(own.names, nameOf(l.Rule, file))
			}
			holds := func(g group, name string) bool { return slices.Contains(g.names, name) }
			meets := func(g group) bool {
				return slices.ContainsFunc(own.names, func(name string) bool { return holds(g, name) })
			}
			at := slices.IndexFunc(groups, meets)
			if at >= 0 && !slices.ContainsFunc(own.names, func(name string) bool { return !holds(groups[at], name) }) {
				groups[at].landings[l] = true
				continue
			}
			met := slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !meets(g) })
			groups = append(slices.DeleteFunc(groups, meets), joined(append(met, own)...))
		}
	}
	return slices.SortedFunc(slices.Values(groups), byName)
}

// A splitter proves groups of landings alone, on the run's snapshot.
type splitter struct {
	*Job
	again *retrial
	steps []step
	base  *sources
	// whole is the run's branch, with its marks and config.
	whole *git.Files
	// trees holds the tree of each group by name, and objections why each tree is not proved, or "".
	trees      map[string]git.Tree
	objections map[git.Tree]string
	// earlier are the parts of the cuts so far, and marksHold has the trees of their branches.
	earlier   []storedPart
	marksHold map[git.Tree]bool
	suffixes  map[string]bool
}

func (j *Job) newSplitter(ctx context.Context, earlier []storedPart) (s *splitter, err error) {
	s = &splitter{
		Job: j, steps: j.ledger.steps(), earlier: earlier,
		trees: map[string]git.Tree{}, objections: map[git.Tree]string{}, marksHold: map[git.Tree]bool{}, suffixes: map[string]bool{},
	}
	for _, part := range earlier {
		if !part.Last {
			s.objections[part.Tree], s.marksHold[part.Full] = "", true
		}
	}
	if s.base, err = j.sources(ctx, j.Snapshot.Tree); err != nil {
		return nil, err
	}
	whole, err := j.Repo.Resolve(ctx, j.ledger.Commit)
	if err != nil {
		return nil, err
	}
	if s.whole, err = j.Repo.Files(ctx, whole); err != nil {
		return nil, err
	}
	s.again, err = j.retrial(ctx)
	return s, err
}

// cutParts makes a commit for each part. A part that an earlier cut holds unchanged is not proved again.
func (j *Job) cutParts(ctx context.Context, earlier []storedPart) (cut partition, err error) {
	defer func() { cut.Effort = j.Prover.TakeEffort().Plus(j.Marker.Plain.TakeEffort()) }()
	s, err := j.newSplitter(ctx, earlier)
	if err != nil {
		return cut, err
	}
	nameOf, err := j.Split.namer(s.base.Files)
	if err != nil {
		return cut, err
	}
	all := groupsOf(s.steps, nameOf)
	j.enter("proof", "Proving each part alone", 0)
	groups, warnings, err := s.joinDependent(ctx, all)
	if cut.Warnings = warnings; err != nil || len(groups) == 0 && len(all) > 0 {
		return cut, err
	}
	if groups, err = s.shareMarks(ctx, groups, nameOf); err != nil {
		return cut, err
	}
	held := ""
	for _, g := range groups {
		part, why, err := s.partOf(ctx, g)
		if err != nil {
			return cut, err
		}
		if held = cmp.Or(held, why); part != nil {
			cut.Parts = append(cut.Parts, *part)
		}
	}
	if held != "" {
		cut.Warnings = append(cut.Warnings, "some marks are kept for the last part, as they do not hold without it: "+held)
	}
	last, err := s.lastPart(ctx, cut.Parts)
	if last != nil {
		cut.Parts = append(cut.Parts, *last)
	}
	return cut, err
}

// joinDependent joins each group that is not proved alone with the few others that it needs.
func (s *splitter) joinDependent(ctx context.Context, groups []group) (_ []group, warnings []string, err error) {
	for i := 0; i < len(groups); i++ {
		why, err := s.object(ctx, groups[i])
		switch {
		case err != nil:
			return nil, nil, err
		case why == "":
			continue
		case len(groups) == 1:
			return nil, []string{"the run has no parts, as its fixes do not hold without the rest of the branch: " + why}, nil
		}
		failed := groups[i]
		allBut := func(spare []group) group {
			return joined(slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return isAmong(g, spare) })...)
		}
		spare, _, err := sift(slices.Concat(groups[:i], groups[i+1:]), maxProofs, func(spare []group) (string, error) {
			return s.object(ctx, allBut(spare))
		})
		if err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, fmt.Sprintf("the fixes for %s are kept with others, as they do not hold alone: %s", failed.name(), why))
		// What was asked before is not proved again.
		groups, i = slices.SortedFunc(slices.Values(append(spare, allBut(spare))), byName), -1
	}
	return groups, warnings, nil
}

func isAmong(g group, groups []group) bool {
	return slices.ContainsFunc(groups, func(other group) bool { return other.names[0] == g.names[0] })
}

// object says why a group is not proved alone, or "".
func (s *splitter) object(ctx context.Context, g group) (why string, err error) {
	tree, made := s.trees[g.name()]
	if !made {
		if tree, why, err = s.treeOf(ctx, g); err != nil || why != "" {
			return why, err
		}
		s.trees[g.name()] = tree
	}
	if why, known := s.objections[tree]; known {
		return why, nil
	}
	if why, err = s.prove(ctx, g, tree); err == nil {
		s.objections[tree] = why
	}
	return why, err
}

// treeOf makes a group's landings in the snapshot, or says why it cannot.
func (s *splitter) treeOf(ctx context.Context, g group) (tree git.Tree, why string, err error) {
	contents := git.Edits{}
	for _, st := range s.steps {
		own, others := st.only(g.landings, true), st.only(g.landings, false).paths()
		if len(own.landings) == 0 {
			continue
		}
		changes, err := s.Repo.Diff(ctx, st.base, st.tree)
		if err != nil {
			return "", "", err
		}
		// A file that no other group edits is as it was proved, with all that the linters added.
		from, to, shared, paths := git.Edits{}, git.Edits{}, map[string]bool{}, own.paths()
		for _, change := range changes {
			if paths[change.Path] {
				from[change.Path], to[change.Path] = change.Before, change.After
				if others[change.Path] || st.undone[change.Path] {
					shared[change.Path] = true
				}
			}
		}
		alone, err := s.made(ctx, st, own.landings, shared)
		if err != nil {
			return "", "", err
		}
		maps.Copy(to, alone)
		if path, fits := carryOnto(contents, s.base, from, to); !fits {
			return "", "they build on other fixes to the same lines of " + text.Line(path), nil
		}
	}
	tree, err = s.Repo.Write(ctx, s.Snapshot.Tree, contents)
	return tree, "", err
}

// prove asks whether a tree holds, and clears the findings of its group.
func (s *splitter) prove(ctx context.Context, g group, tree git.Tree) (why string, err error) {
	if why, err := s.again.object(ctx, tree); err != nil || why != "" {
		return why, err
	}
	base, err := s.baseline(ctx)
	if err != nil {
		return "", err
	}
	report, err := s.Prover.Check(ctx, tree)
	if err != nil {
		return "", err
	}
	diff, err := s.diff(ctx, s.Snapshot.Tree, tree)
	if err != nil {
		return "", err
	}
	claimed := map[string]bool{}
	for _, f := range s.findingsOf(g) {
		claimed[f.ID] = true
	}
	for i, successor := range diff.Follow(base.Findings, report.Findings).Successor {
		if f := base.Findings[i]; successor >= 0 && claimed[f.ID] {
			return f.Selector() + " is still reported", nil
		}
	}
	return "", nil
}

func (s *splitter) findingsOf(g group) (findings []finding.Finding) {
	for _, e := range s.ledger.Entries {
		if e.fixed() && g.landings[s.ledger.Landings[e.Landing-1]] {
			findings = append(findings, e.Finding)
		}
	}
	return findings
}

func (s *splitter) newPart(name, branchName string, bare, full git.Tree) *storedPart {
	return &storedPart{Tree: bare, Full: full, Part: Part{Name: name, Branch: s.branch() + suffixOf(branchName, s.suffixes), Findings: []string{}}}
}

// partOf commits a group, unless it changes nothing. If it must go without its marks, why says so.
func (s *splitter) partOf(ctx context.Context, g group) (part *storedPart, why string, err error) {
	tree, files, why, err := s.withMarks(ctx, g)
	if err != nil || tree == s.ownSnapshot().Tree {
		return nil, why, err
	}
	part = s.newPart(g.name(), g.names[0], s.trees[g.name()], tree)
	for _, f := range s.findingsOf(g) {
		part.Fixed, part.Findings = part.Fixed+1, append(part.Findings, f.ID)
	}
	part.Marked = s.markedIn(func(file string) bool { return files[file] != nil })
	message := "lint: mark the findings that are left\n\n"
	if len(g.landings) > 0 {
		alone := Job{Settings: s.Settings, Run: s.Run, ledger: s.ledger}
		alone.ProveEach = true
		_, message = alone.describe(slices.DeleteFunc(slices.Clone(s.ledger.Landings), func(l *landing) bool { return !g.landings[l] }), tree)
		message = strings.TrimSuffix(message, s.trailers(tree))
	}
	if len(files) > 0 {
		message += "The marks hide from the linter what is left in these files, and change no code.\n\n"
	}
	return part, why, s.commit(ctx, part, message, nil)
}

// commit gives a part a commit on some others, or with none on the base. One of an earlier cut does if it is the same.
func (s *splitter) commit(ctx context.Context, part *storedPart, message string, parents []string) (err error) {
	if part.Parents = parents; len(parents) == 0 {
		part.Parents = []string{s.ledger.BaseCommit}
	}
	for _, was := range s.earlier {
		if was.Full == part.Full && was.Branch == part.Branch && slices.Equal(was.Parents, part.Parents) {
			part.Commit = was.Commit
			return nil
		}
	}
	message += git.PartTrailer + ": " + s.series() + strings.TrimPrefix(part.Branch, s.branch()) + "\n"
	if part.Commit, err = s.Repo.Commit(ctx, part.Full, part.Parents[0], message+s.trailers(part.Full), part.Parents[1:]...); err != nil {
		return err
	}
	return s.keep(ctx, part.Commit)
}
