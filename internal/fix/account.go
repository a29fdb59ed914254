package fix

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/providers"
)

// recordAccount stores what status and the reports show, so that they need no repository.
func (j *Job) recordAccount() error {
	l := j.ledger
	if j.resumeWarning != "" {
		l.warn(j.resumeWarning)
	}
	result := &Result{
		Head: j.Snapshot.Head, Base: cmp.Or(l.BaseCommit, j.Snapshot.Head), Model: cmp.Or(j.Model, providers.None),
		Strict: j.Strict && j.answers == 0, Applied: j.applied(), Series: j.series(),
		Findings: l.findings(), Escalations: l.escalations(), Commits: append([]Commit{}, l.Commits...),
		Warnings: append([]string{}, l.Warnings...), Judges: l.Judges, Sandbox: l.Sandbox, Effort: l.Effort,
	}
	if l.Commit != "" && j.Run.Has(kindPublished, l.Commit) {
		result.Branch, result.Tip = new(j.branch()), l.Commit
	}
	// Commits that no branch has yet adopt nothing.
	if l.Adoption != nil && (l.Commit == "" || result.Branch != nil) {
		result.Adoption = new(l.Adoption.Adoption)
		result.Adoption.Judged = j.answers == 0
	}
	for i, e := range result.Findings {
		result.Findings[i].Finding = j.shown(e.Finding)
	}
	result.Counts, result.Rules = count(result.Findings)
	landed := l.landed()
	result.Shapes, result.ReadFirst = l.readingList(landed)
	if err := j.Run.Append(kindLanded, "", landed); err != nil {
		return err
	}
	return j.Run.Append(kindResult, "", result)
}

// approvedLandings holds the number of each landing that a person has read.
func (l *ledger) approvedLandings() map[int]bool {
	approved := map[int]bool{}
	for _, e := range l.Entries {
		approved[e.Landing] = approved[e.Landing] || e.Approved
	}
	return approved
}

// standing is a landing's grade, after what a person has said of it.
func (l *landing) standing(approved bool) proof.Grade {
	g := l.Grade
	if approved {
		g.Read, g.ReadWhy = new(false), ""
	}
	return g
}

func (l *ledger) findings() []Entry {
	approved, cases := l.approvedLandings(), map[string]Case{}
	for _, c := range l.Cases {
		for _, id := range c.Findings {
			cases[id] = c.Case
		}
	}
	entries := make([]Entry, len(l.Entries))
	for i, e := range l.Entries {
		entries[i] = Entry{Finding: e.Finding, Outcome: e.Outcome, Reason: e.Reason, Shape: cases[e.ID].Shape}
		entries[i].Marked, entries[i].Suppressed = e.Marked, e.Suppressed
		entries[i].Witnesses = append([]proof.Witness{}, cases[e.ID].Witnesses...)
		switch {
		case e.fixed() && l.Landings[e.Landing-1].Commit != "":
			by := l.Landings[e.Landing-1]
			g := by.standing(approved[e.Landing])
			entries[i] = Entry{
				Finding: e.Finding, Outcome: Fixed, By: by.By, Commit: by.Commit, Shape: by.Shape.ID, Approved: e.Approved,
				Evidence: g.Evidence, Shortfall: g.Shortfall, Inputs: g.Inputs, Witnesses: g.Witnesses,
				Read: g.Read, ReadWhy: g.ReadWhy, Untested: g.Untested, Repeat: by.Repeat,
			}
			if !slices.Contains(by.Findings, e.ID) {
				entries[i].Reason = "cleared by a fix of " + by.Rule
			}
		case e.fixed():
			entries[i].Outcome, entries[i].Reason = Skipped, "its fix is proved, and resuming the run commits it"
		case e.open():
			entries[i].Outcome, entries[i].Reason = Skipped, "not tried yet"
		}
	}
	return entries
}

func (c *Counts) add(outcome Outcome) {
	c.Found++
	switch outcome {
	case Fixed:
		c.Fixed++
	case Escalated:
		c.Escalated++
	case Failed:
		c.Failed++
	case Skipped:
		c.Skipped++
	}
}

func count(entries []Entry) (total Counts, rules []RuleCounts) {
	byRule := map[string]RuleCounts{}
	for _, e := range entries {
		counts := byRule[e.Rule]
		counts.Rule = e.Rule
		counts.add(e.Outcome)
		total.add(e.Outcome)
		byRule[e.Rule] = counts
	}
	rules = slices.AppendSeq([]RuleCounts{}, maps.Values(byRule))
	slices.SortFunc(rules, func(a, b RuleCounts) int { return cmp.Or(b.Found-a.Found, cmp.Compare(a.Rule, b.Rule)) })
	return total, rules
}

// unfixedIn returns a case's findings, less those that a later patch cleared.
func (l *ledger) unfixedIn(c *openCase) []string {
	return slices.DeleteFunc(slices.Clone(c.Findings), func(id string) bool { return l.entry(id).fixed() })
}

// undecidedIn returns the findings of a case that still wait for a person.
func (l *ledger) undecidedIn(c *openCase) []string {
	if c.Rejected {
		return nil
	}
	return l.unfixedIn(c)
}

// escalations groups the cases by cause, those that a person can land first.
func (l *ledger) escalations() []Escalation {
	escalations := []Escalation{}
	type cause struct {
		Cause
		rule, obligation string
	}
	positions := map[cause]int{}
	for _, c := range l.Cases {
		shown := c.Case
		if shown.Findings = l.unfixedIn(c); len(shown.Findings) == 0 {
			continue
		}
		for _, list := range []*[]string{&shown.Constraints, &shown.Alternatives, &shown.FilesExamined} {
			*list = append([]string{}, *list...)
		}
		key := cause{c.Cause, c.Rule, c.Obligation}
		if _, known := positions[key]; !known {
			positions[key] = len(escalations)
			escalations = append(escalations, Escalation{Cause: c.Cause, Rule: c.Rule, Obligation: c.Obligation, Reason: c.Reason})
		}
		e := &escalations[positions[key]]
		e.Findings, e.Cases = append(e.Findings, shown.Findings...), append(e.Cases, shown)
	}
	order := []Cause{ForReview, Disputed, ModelAsked, CannotFix, Refused}
	slices.SortStableFunc(escalations, func(a, b Escalation) int {
		return cmp.Or(slices.Index(order, a.Cause)-slices.Index(order, b.Cause), len(b.Findings)-len(a.Findings))
	})
	return escalations
}

// landed returns an account of each landing. One with no findings is not on the branch.
func (l *ledger) landed() []Landed {
	landed, approved := make([]Landed, len(l.Landings)), l.approvedLandings()
	for i, p := range l.Landings {
		landed[i] = Landed{Rule: p.Rule, By: p.By, Commit: p.Commit, Grade: p.standing(approved[i+1]), Place: p.Place, Shape: p.Shape, Diff: p.Diff}
		landed[i].Repeat = p.Repeat
	}
	for _, e := range l.Entries {
		if e.fixed() {
			landed[e.Landing-1].Findings = append(landed[e.Landing-1].Findings, e.ID)
		}
	}
	landed = slices.DeleteFunc(landed, func(p Landed) bool { return len(p.Findings) == 0 || p.Commit == "" })
	position := map[string]int{}
	for i, commit := range l.Commits {
		position[commit.ID] = i
	}
	slices.SortStableFunc(landed, func(a, b Landed) int {
		return cmp.Or(position[a.Commit]-position[b.Commit], cmp.Compare(a.Place.Path, b.Place.Path), a.Place.Line-b.Place.Line)
	})
	return landed
}
