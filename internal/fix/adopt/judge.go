package adopt

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/proof/equiv"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// Hidden returns the ids of the findings that a tree's marks hide.
func (m *Marker) Hidden(ctx context.Context, stripped *Stripped) (map[string]bool, error) {
	s, err := m.newSearch(ctx, stripped, stripped.Bare)
	if err != nil {
		return nil, err
	}
	bare, err := m.Prover.Check(ctx, stripped.Bare)
	if err != nil {
		return nil, err
	}
	marked, err := m.Prover.Check(ctx, stripped.Marked)
	if err != nil {
		return nil, err
	}
	if why := unusable(marked); why != "" {
		return nil, fmt.Errorf("the checks give no answer on the files with their marks: %s", why)
	}
	changes, err := m.Prover.Repo.Diff(ctx, stripped.Bare, stripped.Marked)
	hidden, _ := compare(bare.Findings, marked.Findings, s.trace(changes))
	return hidden, err
}

// Lines leads, for each file with marks, from its lines without them to those with.
func (m *Marker) Lines(ctx context.Context, stripped *Stripped) (map[string]mark.Lines, error) {
	s, err := m.newSearch(ctx, stripped, stripped.Bare)
	if err != nil {
		return nil, err
	}
	changes, err := m.Prover.Repo.Diff(ctx, stripped.Bare, stripped.Marked)
	return s.trace(changes), err
}

// trace follows lines back from the files with marks.
func (s *search) trace(changes []git.Change) map[string]mark.Lines {
	lines := map[string]mark.Lines{}
	for _, c := range changes {
		lines[c.Path] = mark.Trace(text.Decode(c.Before), text.Decode(c.After), formsFor(s.markables, s.bare, c.Path), s.notes)
	}
	return lines
}

// compare returns the ids of the findings that marks took away, and those that they brought, placed as before.
func compare(before, after []finding.Finding, lines map[string]mark.Lines) (hidden map[string]bool, brought []finding.Finding) {
	at := func(f finding.Finding) spot { return spot{f.Path, f.Check + ":" + f.Rule, f.Line} }
	ids := map[spot][]string{}
	for _, f := range before {
		ids[at(f)] = append(ids[at(f)], f.ID)
	}
	for _, f := range after {
		if f.Line = lines[f.Path].Back(f.Line); len(ids[at(f)]) > 0 {
			ids[at(f)] = ids[at(f)][1:]
		} else {
			brought = append(brought, f)
		}
	}
	hidden = map[string]bool{}
	for _, left := range ids {
		for _, id := range left {
			hidden[id] = true
		}
	}
	return hidden, brought
}

// judge fills in what a marking hides, and returns what is wrong with it.
func (s *search) judge(ctx context.Context, marking *Marking) ([]fault, error) {
	changes, err := s.Prover.Repo.Diff(ctx, s.bare.Tree(), marking.Tree)
	if err != nil {
		return nil, err
	}
	faults, err := s.judgeCode(ctx, marking.Tree, changes)
	if err != nil || len(faults) > 0 {
		return faults, err
	}
	report, err := s.Prover.Check(ctx, marking.Tree)
	if err != nil {
		return nil, err
	}
	lines := s.trace(changes)
	if report.Undecided != "" {
		return []fault{{what: report.Undecided}}, nil
	}
	for _, problem := range report.Broken {
		faults = append(faults, fault{path: problem.Path, line: lines[problem.Path].Back(problem.Line), what: "a directive there breaks the code"})
	}
	if len(faults) > 0 {
		return slices.DeleteFunc(faults, func(f fault) bool { return f.path == "" && f != faults[0] }), nil
	}
	var brought []finding.Finding
	marking.Hidden, brought = compare(s.findings, report.Findings, lines)
	for _, f := range brought {
		faults = append(faults, fault{path: f.Path, line: f.Line, what: "a directive there brings a finding of " + f.Rule})
	}
	return append(faults, s.judgeHidden(marking.Hidden)...), nil
}

// judgeHidden objects to a target that is still reported, and to a finding that went without a mark of its rule.
func (s *search) judgeHidden(hidden map[string]bool) (faults []fault) {
	named := map[spot]bool{}
	for name, marks := range s.carried {
		for _, m := range marks {
			named[spot{name, m.Rule, 0}] = true
		}
	}
	for _, t := range s.targets {
		named[spot{t.Path, t.Rule, 0}] = true
		if !hidden[t.ID] && (t.mark.Form != nil || len(t.forms) > 0) {
			faults = append(faults, fault{t.Path, t.Line, "no directive of " + t.Check + " hides it", t})
		}
	}
	for _, f := range s.findings {
		if !hidden[f.ID] || named[spot{f.Path, f.Rule, 0}] {
			continue
		}
		if m := s.markableOf(f); s.counts[countsFile(m)][within(m.Dir, f.Path)][f.Rule].Count == 0 {
			faults = append(faults, fault{path: f.Path, line: f.Line, what: "a directive there hides " + f.Rule + " too"})
		}
	}
	return faults
}

// judgeCode objects to the files in which more than marks has changed. Their tokens must be the same. Where a
// comment's place can decide whether it is one, as in JSX and beside docstrings, the compiler must agree.
func (s *search) judgeCode(ctx context.Context, tree git.Tree, changes []git.Change) (faults []fault, err error) {
	job := equiv.Job{Trees: [2]*git.Files{s.bare}, Pool: s.Prover.Pool, LowerJSX: true}
	if job.Trees[1], err = s.Prover.Repo.Files(ctx, tree); err != nil {
		return nil, err
	}
	placed := map[string]bool{}
	for _, t := range s.targets {
		placed[t.Path] = placed[t.Path] || t.mark.Form != nil && !t.isCounted()
	}
	for _, c := range changes {
		if !placed[c.Path] && len(s.carried[c.Path]) == 0 {
			continue // It holds counts.
		}
		file := source.Parse(c.Path, c.After)
		rest, _ := mark.Read(file, formsFor(s.markables, s.bare, c.Path), func(int) []string { return s.notes })
		if !source.SameTokens(c.Path, c.Before, []byte(rest)) {
			faults = append(faults, fault{path: c.Path, line: s.firstChange(c.Path, rest), what: changesProgram})
		} else if placed[c.Path] && (file.Language == source.JavaScript || file.Language == source.Python) {
			var pieces []equiv.Piece
			for _, hunk := range textdiff.Hunks(c.Before, c.After) {
				pieces = append(pieces, equiv.Piece{Change: len(job.Changes), Hunk: hunk})
			}
			job.Changes, job.Pieces = append(job.Changes, c), append(job.Pieces, pieces)
		}
	}
	compiled, err := judgeCompiled(ctx, job)
	return append(faults, compiled...), err
}

const changesProgram = "a directive there changes the program"

// judgeCompiled takes a job with one patch for each file. Where a file differs it asks again about each piece, so that
// one wrong mark does not move all the others.
func judgeCompiled(ctx context.Context, job equiv.Job) (faults []fault, err error) {
	differs := func(a equiv.Answer) bool { return !a.Same && a.Unknown == "" }
	whole, err := equiv.Judge(ctx, job)
	if err != nil || !slices.ContainsFunc(whole, differs) {
		return nil, err
	}
	each := equiv.Job{Trees: job.Trees, Pool: job.Pool, LowerJSX: job.LowerJSX}
	for i, answer := range whole {
		if !differs(answer) {
			continue
		}
		for _, piece := range job.Pieces[i] {
			each.Pieces = append(each.Pieces, []equiv.Piece{{Change: len(each.Changes), Hunk: piece.Hunk}})
		}
		each.Changes = append(each.Changes, job.Changes[i])
	}
	answers, err := equiv.Judge(ctx, each)
	blamed := map[int]bool{}
	for i, answer := range answers {
		if piece := each.Pieces[i][0]; differs(answer) {
			blamed[piece.Change] = true
			faults = append(faults, fault{path: each.Changes[piece.Change].Path, line: piece.OldStart + 1, what: changesProgram})
		}
	}
	for i, change := range each.Changes {
		if !blamed[i] {
			faults = append(faults, fault{path: change.Path, what: changesProgram})
		}
	}
	return faults, err
}

// firstChange returns the first line at which some text differs from a file in more than spaces, or 0.
func (s *search) firstChange(name, written string) int {
	if hunks := mark.Trace(s.file(name).Text, written, nil, nil); len(hunks) > 0 {
		return hunks[0].OldStart + 1
	}
	return 0
}

// Tested says why the tests do not pass on a tree as they do on another, or is "".
func (m *Marker) Tested(ctx context.Context, base, tree git.Tree) (objection string, err error) {
	if base == tree {
		return "", nil
	}
	trial, err := m.Prover.Begin(ctx, proof.Claim{Base: base, Tree: tree, Policy: proof.Change})
	if err != nil {
		return "", err
	}
	faults, err := trial.Test(ctx)
	if faults = faults.Approved(); len(faults) > 0 {
		return faults.Reason(), err
	}
	return "", err
}

// lostSight names a file that a check read and no longer does, or is "".
func lostSight(before, after map[string]bool) string {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if !after[name] {
			return name
		}
	}
	return ""
}
