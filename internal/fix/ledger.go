package fix

import (
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/textdiff"
)

// A ledger is what a run has come to. Approvals and rejections start from the stored one.
type ledger struct {
	// Tip holds every proved patch.
	Tip      git.Tree    `json:"tip"`
	Entries  []*entry    `json:"entries"`
	Landings []*landing  `json:"landings"`
	Cases    []*openCase `json:"cases"`

	// BaseCommit holds the snapshot, and Commit holds Tip. Both are empty until a fix is committed.
	BaseCommit string   `json:"base_commit,omitempty"`
	Commit     string   `json:"commit,omitempty"`
	Commits    []Commit `json:"commits"`
	// Onto and OntoTree are what the newest commits were put on.
	Onto     string   `json:"onto,omitempty"`
	OntoTree git.Tree `json:"onto_tree,omitempty"`

	// Adoption is set once the branch has the config.
	Adoption *adoption `json:"adoption,omitempty"`

	Warnings []string `json:"warnings"`
	proof.Judges
	Sandbox proof.Sandbox `json:"sandbox"`
	Effort  proof.Effort  `json:"effort"`

	byID map[string]*entry
}

// An entry is a finding of the base, and what became of it. With no outcome it is still open.
type entry struct {
	finding.Finding
	Outcome Outcome `json:"outcome,omitempty"`
	Reason  string  `json:"reason,omitempty"`
	// Landing is the number, from 1, of the landing that cleared it, which overrules Outcome.
	Landing  int  `json:"landing,omitempty"`
	Approved bool `json:"approved,omitempty"`
	// Marked and Suppressed are as in Entry.
	Marked     bool   `json:"marked,omitempty"`
	Suppressed string `json:"suppressed,omitempty"`
	// linterCase is why the linter's own edit did not land.
	linterCase *openCase
	// tangled is the rule of a finding that is not the run's, and that the fixer's edit for this one mends too.
	tangled string
}

// A landing is a proved patch. Its grade's lines are those of the tip.
type landing struct {
	patch
	grade
	// Base is the tree that it edits, and Tree the one that it was proved in.
	Base   git.Tree `json:"base"`
	Tree   git.Tree `json:"tree"`
	Diff   string   `json:"diff"`
	Commit string   `json:"commit,omitempty"`
	// TakenBack means that a later commit has undone it.
	TakenBack bool `json:"taken_back,omitempty"`
}

// An openCase is one attempt that needs a person, with the patch that approving it would land.
type openCase struct {
	Case
	Cause      Cause           `json:"cause"`
	Rule       string          `json:"rule"`
	Obligation string          `json:"obligation,omitempty"`
	Base       git.Tree        `json:"base,omitempty"`
	Edits      []textdiff.Edit `json:"edits,omitempty"`
}

func newLedger(base git.Tree, findings []finding.Finding) *ledger {
	l := &ledger{Tip: base, Entries: make([]*entry, len(findings))}
	for i, f := range findings {
		l.Entries[i] = &entry{Finding: f}
	}
	return l
}

func (l *ledger) entry(id string) *entry {
	if l.byID == nil {
		l.byID = make(map[string]*entry, len(l.Entries))
		for _, e := range l.Entries {
			l.byID[e.ID] = e
		}
	}
	return l.byID[id]
}

func (e *entry) open() bool  { return e.Outcome == "" && !e.fixed() }
func (e *entry) fixed() bool { return e.Landing > 0 }

func (e *entry) close(outcome Outcome, reason string) { e.Outcome, e.Reason = outcome, reason }

func (l *ledger) open() []*entry {
	return slices.DeleteFunc(slices.Clone(l.Entries), func(e *entry) bool { return !e.open() })
}

func (l *ledger) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(l.Warnings, warning) {
			l.Warnings = append(l.Warnings, warning)
		}
	}
}

func (l *ledger) escalate(c *openCase) {
	l.Cases = append(l.Cases, c)
	for _, id := range c.Findings {
		l.entry(id).close(Escalated, c.Reason)
	}
}

// leaveOpen closes what nothing more will be tried on. A linter's refused edit then goes to a person.
func (l *ledger) leaveOpen(reason string) {
	for _, e := range l.Entries {
		switch {
		case !e.open():
		case e.linterCase != nil:
			l.escalate(e.linterCase)
		default:
			e.close(Skipped, reason)
		}
	}
}

// caseOf describes a patch that was not proved.
func caseOf(base *sources, p *patch, r ruling) *openCase {
	c := &openCase{
		Case: Case{
			Findings: p.Findings, By: p.By, Reason: r.Reason, FilesExamined: p.paths(),
			Patch: base.diff(p), Output: r.Output, Witnesses: r.Witnesses, Shape: r.Shape.ID,
		},
		Cause: Refused, Rule: p.Rule, Obligation: r.Obligation,
	}
	if r.Verdict == proof.Review {
		c.Cause, c.Base, c.Edits = ForReview, base.Tree(), p.Edits
	}
	return c
}
