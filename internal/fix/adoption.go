package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// An Adoption is how far a run has come with turning its rules on for good.
type Adoption struct {
	Rules []string `json:"rules"`
	// Config names the files that were edited. ByHand holds those that were left alone, with the lines to add.
	Config []string           `json:"config"`
	ByHand []check.ConfigEdit `json:"by_hand"`
	// Marked counts the findings of the rules that are hidden, and not fixed.
	Marked int `json:"marked"`
	// Unmarked are the findings that came with the rules, and that the linter reports at the branch's tip.
	Unmarked []Unmarked `json:"unmarked"`
	// Others counts the findings of other rules that it reported before, and still does.
	Others int `json:"others"`
	// Judged says that the run's exit code tells whether it is complete. After an answer it no longer does.
	Judged bool `json:"judged,omitempty"`
}

// An Unmarked is a finding, placed as on the branch, that no mark hides.
type Unmarked struct {
	finding.Finding
	Why string `json:"why"`
}

// Complete reports whether the rules are on, and nothing that came with them fails the linter.
func (a *Adoption) Complete() bool { return len(a.ByHand)+len(a.Unmarked) == 0 }

// An adoption is an Adoption as the ledger holds it, with the edited config.
type adoption struct {
	Adoption
	Contents git.Edits `json:"contents"`
}

// finishBranch completes the first commits of a run: it puts the marks back, and for adopt adds the config and new marks.
func (j *Job) finishBranch(ctx context.Context) error {
	wasMarked, err := j.markedAtBase(ctx)
	if err != nil {
		j.ledger.forgetCommits()
		return err
	}
	for _, e := range j.ledger.Entries {
		e.Marked = wasMarked[e.ID]
	}
	objection, err := j.markCommits(ctx, 0)
	if objection != "" && err == nil {
		err = failure.Usage("the fixes do not hold with the marks that the files have: %s", objection).Try("mend that, and start a new run")
	}
	if err == nil && j.Adopt {
		err = j.adoptOrKeepFixes(ctx)
	}
	if l := j.ledger; err != nil || len(l.Commits) == 0 {
		l.forgetCommits()
	}
	return err
}

// adoptOrKeepFixes adds the config and the marks. If they do not hold, the branch keeps the fixes alone.
func (j *Job) adoptOrKeepFixes(ctx context.Context) error {
	l := j.ledger
	commit, commits := l.Commit, l.Commits
	objection, err := j.adopt(ctx)
	if objection == "" && err == nil {
		return nil
	}
	l.Adoption, l.Commit, l.Commits = nil, commit, commits
	if err == nil {
		l.warn("the rules are not adopted, as the config and the marks do not hold: " + objection)
		j.declined = append(j.declined, failure.No(errors.New("the rules are not adopted; mend what the warning names, and run pawl adopt again")))
	}
	return err
}

// forgetCommits leaves the ledger with nothing to publish.
func (l *ledger) forgetCommits() {
	l.BaseCommit, l.Commit, l.Onto, l.Commits = "", "", "", nil
	for _, landed := range l.Landings {
		landed.Commit = ""
	}
}

func (j *Job) adopt(ctx context.Context) (objection string, err error) {
	l, names := j.ledger, j.Enabled.Names()
	j.enter("commit", "Turning the rules on in the config", 0)
	j.Marker.Plain.KeepTo(l.Judges)
	contents, byHand, err := j.Marker.Configure(ctx, j.Snapshot.Tree, j.Enabled)
	if err == nil {
		err = j.startBranch(ctx)
	}
	if err != nil {
		return "", err
	}
	l.Adoption = &adoption{Contents: contents, Adoption: Adoption{
		Rules: names, Config: append([]string{}, slices.Sorted(maps.Keys(contents))...), ByHand: append([]check.ConfigEdit{}, byHand...),
	}}
	tree, err := j.Repo.Resolve(ctx, l.Commit)
	if err == nil {
		tree, err = j.configured(ctx, tree, true)
	}
	if err != nil {
		return "", err
	}
	rules := text.Line(strings.Join(names, ", "))
	subject := map[bool]string{true: "turn the rule on", false: "turn the rules on"}[len(names) == 1]
	if err := j.commitOwn(ctx, tree, rules, subject, "With this config the linter reports what it did before, and these rules."); err != nil {
		return "", err
	}
	j.enter("commit", "Marking what is left", 0)
	m, err := j.mark(ctx, l.Tip)
	if err != nil {
		return "", err
	}
	left, err := j.countAdopted(ctx, m)
	if err != nil {
		return "", err
	}
	body := fmt.Sprintf("The linter now fails on new findings only. These marks change no code.\n"+
		"A later `pawl fix` removes each with its fix. As comments, they say %q.", mark.ToFix)
	if err := j.commitOwn(ctx, m.Tree, rules, "mark "+text.Count(left, "finding")+" to fix later", body); err != nil {
		return "", err
	}
	return j.accept(ctx, m)
}

// adopted returns the findings of the adopted rules on the tip, as they are without marks.
func (j *Job) adopted(ctx context.Context) ([]finding.Finding, error) {
	tree, err := j.configured(ctx, j.ledger.Tip, true)
	if err != nil {
		return nil, err
	}
	report, err := j.Prover.Check(ctx, tree)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f finding.Finding) bool { return !j.Enabled.Cover(f) }), nil
}

func (j *Job) countAdopted(ctx context.Context, m marking) (hidden int, err error) {
	all, err := j.adopted(ctx)
	return len(slices.DeleteFunc(all, func(f finding.Finding) bool { return !m.Hidden[f.ID] })), err
}

// takeStock asks the linters what they say of the branch as a team's own CI would run them.
func (j *Job) takeStock(ctx context.Context, m marking) (err error) {
	a := j.ledger.Adoption
	if a == nil {
		for id, why := range m.Unmarked {
			for _, e := range j.ledger.Entries {
				if m.ids[e.ID] == id && e.Suppressed == "" {
					j.ledger.warn(fmt.Sprintf("%s has lost its mark, so the linter reports it again: %s", e.Selector(), why))
				}
			}
		}
		return nil
	}
	if a.Marked, err = j.countAdopted(ctx, m); err != nil {
		return err
	}
	j.Marker.Plain.KeepTo(j.ledger.Judges)
	brought, others, err := j.Marker.Remaining(ctx, j.ownSnapshot().Tree, m.Tree, j.Enabled)
	a.Unmarked, a.Others = []Unmarked{}, others
	for _, f := range brought {
		why := "it came with the rules, but is not of them"
		if j.Enabled.Cover(f) {
			why = cmp.Or(m.Unmarked[f.ID], "no directive of "+f.Check+" hides it")
		}
		a.Unmarked = append(a.Unmarked, Unmarked{f, why})
	}
	return err
}
