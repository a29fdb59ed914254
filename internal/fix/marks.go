package fix

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/fix/adopt"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/run"
)

// A run works on bare trees: those without marks, and without the config that it has added. There every finding is in
// sight, and the guards meet no directive. This file takes the branch to such a tree, and the new commits back from it.

const kindMarked = "fix-marked"

// ownSnapshot returns the user's files as they are, marks and all.
func (s *Settings) ownSnapshot() git.Snapshot {
	snapshot := s.Snapshot
	if s.Marked != "" {
		snapshot.Tree = s.Marked
	}
	return snapshot
}

// shown places a finding of the snapshot as in the user's own files.
func (s *Settings) shown(f finding.Finding) finding.Finding {
	if lines := s.MarkedLines[f.Path]; len(lines) > 0 && f.Line > 0 {
		f.Line, _ = lines.Forward(f.Line)
		if f.EndLine > 0 {
			f.EndLine, _ = lines.Forward(f.EndLine)
		}
	}
	return f
}

// selected returns the findings that the user has named, going by the lines of their own files.
func (s *Settings) selected(all []finding.Finding) ([]finding.Finding, error) {
	shown, byID := make([]finding.Finding, len(all)), map[string]finding.Finding{}
	for i, f := range all {
		shown[i], byID[f.ID] = s.shown(f), f
	}
	named, err := finding.Select(shown, s.Findings)
	for i, f := range named {
		named[i] = byID[f.ID]
	}
	return named, err
}

func (j *Job) reasons() adopt.Reasons {
	reasons := adopt.Reasons{Base: j.ownSnapshot().Tree, Only: j.Report != nil && !j.Adopt}
	for _, e := range j.ledger.Entries {
		if e.Suppressed != "" && !slices.Contains(reasons.Notes, e.Suppressed) {
			reasons.Notes = append(reasons.Notes, e.Suppressed)
		}
	}
	return reasons
}

// hasMarks reports whether the branch differs from the ledger's trees.
func (j *Job) hasMarks() bool {
	return j.Marked != "" || j.ledger.Adoption != nil || len(j.reasons().Notes) > 0
}

// bare returns the tree to work on for one of the branch.
func (j *Job) bare(ctx context.Context, tree git.Tree) (git.Tree, error) {
	if !j.hasMarks() {
		return tree, nil
	}
	stripped, err := j.Marker.Strip(ctx, tree, j.reasons())
	if err != nil {
		return "", err
	}
	return j.configured(ctx, stripped.Bare, false)
}

// configured returns a tree with or without the run's edits to the config. A file that a person has changed stays.
func (j *Job) configured(ctx context.Context, tree git.Tree, with bool) (git.Tree, error) {
	if j.ledger.Adoption == nil || len(j.ledger.Adoption.Contents) == 0 {
		return tree, nil
	}
	base, err := j.sources(ctx, j.Snapshot.Tree)
	if err != nil {
		return "", err
	}
	files, err := j.sources(ctx, tree)
	if err != nil {
		return "", err
	}
	edits := git.Edits{}
	for path, to := range j.ledger.Adoption.Contents {
		from := base.file(path).content
		if !with {
			from, to = to, from
		}
		if bytes.Equal(files.file(path).content, from) {
			edits[path] = to
		}
	}
	return j.Repo.Write(ctx, tree, edits)
}

// A marking is the branch's version of a bare tree.
type marking struct {
	*adopt.Marking
	// ids holds, for each finding of the base that is still there, its id in the tree that was marked.
	ids map[string]string
}

// mark returns what the branch should hold for a bare tree, after the commit that it is at.
func (j *Job) mark(ctx context.Context, bare git.Tree) (m marking, err error) {
	parent, err := j.Repo.Resolve(ctx, j.ledger.Commit)
	if err != nil {
		return m, err
	}
	previous, err := j.Marker.Strip(ctx, parent, j.reasons())
	if err != nil {
		return m, err
	}
	if bare, err = j.configured(ctx, bare, true); err != nil {
		return m, err
	}
	var notes map[string]string
	if notes, m.ids, err = j.notesFor(ctx, bare); err != nil {
		return m, err
	}
	m.Marking, err = j.Marker.Mark(ctx, previous, bare, notes)
	return m, err
}

// markAlone returns a bare tree with those marks of the user's own files that it still needs, and with no others.
func (j *Job) markAlone(ctx context.Context, bare git.Tree) (git.Tree, error) {
	if j.Marked == "" {
		return bare, nil
	}
	alone := *j
	alone.ledger = &ledger{Commit: j.ledger.BaseCommit}
	m, err := alone.mark(ctx, bare)
	if err != nil {
		return "", err
	}
	if m.Objection != "" {
		return "", fmt.Errorf("a part does not hold with its marks: %s", m.Objection)
	}
	return m.Tree, nil
}

// notesFor returns the note for each finding of a tree that is to be hidden, and the ids that the base's findings have there.
func (j *Job) notesFor(ctx context.Context, tree git.Tree) (notes, ids map[string]string, err error) {
	report, err := j.Prover.Check(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	base, err := j.baseline(ctx)
	if err != nil {
		return nil, nil, err
	}
	diff, err := j.diff(ctx, j.Snapshot.Tree, tree)
	if err != nil {
		return nil, nil, err
	}
	wasMarked, err := j.markedAtBase(ctx)
	if err != nil {
		return nil, nil, err
	}
	notes, ids = map[string]string{}, map[string]string{}
	for _, f := range report.Findings {
		if j.ledger.Adoption != nil && j.Enabled.Cover(f) {
			notes[f.ID] = mark.ToFix
		}
	}
	for i, successor := range diff.Follow(base.Findings, report.Findings).Successor {
		if successor < 0 {
			continue
		}
		was, now := base.Findings[i].ID, report.Findings[successor].ID
		if ids[was] = now; j.ledger.entry(was) != nil && j.ledger.entry(was).Suppressed != "" {
			notes[now] = j.ledger.entry(was).Suppressed
		} else if wasMarked[was] {
			notes[now] = mark.ToFix
		}
	}
	return notes, ids, nil
}

// markedAtBase returns the ids of the findings that marks hid when the run began.
func (j *Job) markedAtBase(ctx context.Context) (map[string]bool, error) {
	if j.Marked == "" {
		return nil, nil
	}
	ids, err := run.Once(j.Run, kindMarked, "", func() ([]string, error) {
		hidden, err := j.Marker.Hidden(ctx, &adopt.Stripped{Marked: j.Marked, Bare: j.Snapshot.Tree})
		return slices.Sorted(maps.Keys(hidden)), err
	})
	return setOf(ids), err
}

// markCommits makes the ledger's commits after the first few anew, each with the marks that its findings still need.
// It returns why the last of them cannot stand, if it cannot.
func (j *Job) markCommits(ctx context.Context, settled int) (objection string, err error) {
	l := j.ledger
	if len(l.Commits) == settled || !j.hasMarks() {
		return "", nil
	}
	j.enter("commit", "Keeping the marks in step with the fixes", 0)
	renamed := map[string]string{}
	var m marking
	l.Commit = l.Onto
	for i := settled; i < len(l.Commits); i++ {
		commit := &l.Commits[i]
		bare, err := j.Repo.Resolve(ctx, commit.ID)
		if err != nil {
			return "", err
		}
		message, err := j.Repo.Git(ctx, nil, "show", "--no-patch", "--no-show-signature", "--format=format:%B", commit.ID)
		if err != nil {
			return "", err
		}
		if m, err = j.mark(ctx, bare); err != nil {
			return "", err
		}
		reworded := strings.Replace(string(message), treeTrailer+string(bare), treeTrailer+string(m.Tree), 1)
		if l.Commit, err = j.Repo.Commit(ctx, m.Tree, l.Commit, reworded); err != nil {
			return "", err
		}
		renamed[commit.ID], commit.ID = l.Commit, l.Commit
	}
	for _, landed := range l.Landings {
		if id, ok := renamed[landed.Commit]; ok {
			landed.Commit = id
		}
	}
	return j.accept(ctx, m)
}

// accept proves the marking at the branch's tip by the tests, and notes what it hides.
func (j *Job) accept(ctx context.Context, m marking) (objection string, err error) {
	l := j.ledger
	defer func() { l.Effort = l.Effort.Plus(j.Marker.Prover.TakeEffort()).Plus(j.Marker.Plain.TakeEffort()) }()
	if objection = m.Objection; objection == "" {
		objection, err = j.Marker.Tested(ctx, l.Tip, m.Tree)
	}
	if objection != "" || err != nil {
		return objection, err
	}
	for _, e := range l.Entries {
		e.Marked = m.Hidden[m.ids[e.ID]]
	}
	if err := j.takeStock(ctx, m); err != nil {
		return "", err
	}
	return "", j.keep(ctx, l.Commit)
}

// commitOwn adds a commit that the engine wrote, on the branch or, if there is none yet, on the user's files.
func (j *Job) commitOwn(ctx context.Context, tree git.Tree, rule, subject, body string) (err error) {
	l := j.ledger
	if parent, err := j.Repo.Resolve(ctx, l.Commit); err != nil || parent == tree {
		return err
	}
	commit := Commit{Rule: rule, By: Engine, Subject: "lint(" + rule + "): " + subject}
	if commit.ID, err = j.Repo.Commit(ctx, tree, l.Commit, commit.Subject+"\n\n"+body+"\n\n"+j.trailers(tree)); err != nil {
		return err
	}
	l.Commit, l.Commits = commit.ID, append(l.Commits, commit)
	return nil
}

// startBranch gives a ledger with no commit one of the user's files to build on.
func (j *Job) startBranch(ctx context.Context) (err error) {
	if l := j.ledger; l.Commit == "" {
		l.BaseCommit, err = j.Repo.CommitSnapshot(ctx, j.ownSnapshot())
		l.Commit, l.Onto, l.OntoTree = l.BaseCommit, l.BaseCommit, j.Snapshot.Tree
	}
	return err
}

// delivery returns the change that the newest commits make to the branch.
func (j *Job) delivery(ctx context.Context) (d git.Delivery, err error) {
	d = git.Delivery{From: j.ownSnapshot(), Before: j.ledger.OntoTree, After: j.ledger.Tip, Prove: j.proveMerged}
	if j.hasMarks() {
		if d.Before, err = j.Repo.Resolve(ctx, j.ledger.Onto); err == nil {
			d.After, err = j.Repo.Resolve(ctx, j.ledger.Commit)
		}
	}
	return d, err
}
