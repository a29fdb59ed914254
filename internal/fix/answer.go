package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// An Answer is a person's decision on some findings of a run.
type Answer struct {
	Approve bool `json:"approve"`
	// Findings are selectors as typed, and ids once Resolve has read them.
	Findings []string `json:"findings"`
	// Shapes, Rules and All name more findings, which Resolve adds to those.
	Shapes   []string `json:"-"`
	Rules    []string `json:"-"`
	All      bool     `json:"-"`
	Feedback string   `json:"feedback,omitempty"`
	// Suppress, if set, is the reason to hide the findings with a directive, in place of any patch.
	Suppress string `json:"suppress,omitempty"`
}

// Finished reports whether a run has cleared what it can, so that only answers are left.
func Finished(h *run.History) bool { return h.Has(kindLedger, "0") }

// Resolve checks an answer against a finished run, and returns it with the ids that it is about.
func Resolve(h *run.History, answer Answer) (Answer, error) {
	if !Finished(h) {
		return answer, failure.Usage("run %s has not finished", h.ID).Try("pawl resume %s", h.ID)
	}
	result, err := View(h)
	if err != nil {
		return answer, err
	}
	if answer.Suppress != "" {
		return resolveSuppression(result, answer)
	}
	causes, open := map[string]Cause{}, []string(nil)
	for _, e := range result.Escalations {
		for _, c := range e.Cases {
			for _, id := range c.Findings {
				if causes[id] = e.Cause; !c.Rejected && (!answer.Approve || e.Cause.Approvable()) {
					open = append(open, id)
				}
			}
		}
	}
	named, err := namedIn(result, answer, causes)
	if err != nil {
		return answer, err
	}
	alike, err := alikeIn(result, answer, setOf(open))
	switch named = append(named, alike...); {
	case err != nil:
		return answer, err
	case answer.All && len(open)+len(named) == 0 && answer.Approve && len(causes) > 0:
		return answer, errors.New("no patch waits for review, and approval cannot waive a refusal; fix the rest by hand, or turn them down with pawl reject")
	case answer.All && len(open)+len(named) == 0:
		return answer, failure.Usage("run %s has no open escalation", h.ID).Try("see pawl status %s", h.ID)
	case answer.All:
		named = append(named, open...)
	case len(named) == 0:
		return answer, failure.Usage("say which findings you mean").Try("add --shape ID, --rule RULE, --finding ID or --all; pawl status %s lists them", h.ID)
	}
	answer.Findings = once(named)
	return answer, nil
}

// once drops the repeats from a list, and keeps its order.
func once[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// alikeIn returns the findings of an answer's shapes and rules. An approval leaves out those with no patch
// that it could land, and those that a person has turned down.
func alikeIn(result *Result, answer Answer, open map[string]bool) (ids []string, err error) {
	add := func(what, name string, nameOf func(Entry) string, is func(Entry, string) bool) error {
		var known []string
		before, found := len(ids), false
		for _, e := range result.Findings {
			if nameOf(e) != "" {
				known = append(known, nameOf(e))
			}
			if name != "" && is(e, name) {
				if found = true; !answer.Approve || e.Outcome == Fixed || open[e.ID] {
					ids = append(ids, e.ID)
				}
			}
		}
		switch {
		case !found && len(known) == 0:
			return failure.Usage("run %s has no %s", result.ID, what).Try("see pawl status %s", result.ID)
		case !found:
			return failure.Usage("run %s has no %s %q", result.ID, what, name).Try("%s", text.Line(text.Suggest(name, once(known))))
		case len(ids) == before:
			return fmt.Errorf("no patch of the %s %s can be approved, and approval cannot waive a refusal", what, text.Line(name))
		}
		return nil
	}
	for _, id := range answer.Shapes {
		if err := add("shape", id, func(e Entry) string { return e.Shape }, func(e Entry, id string) bool { return e.Shape == id }); err != nil {
			return nil, err
		}
	}
	for _, rule := range answer.Rules {
		if err := add("rule", rule, func(e Entry) string { return e.Rule }, Entry.IsOf); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func namedIn(result *Result, answer Answer, causes map[string]Cause) (ids []string, err error) {
	all, outcomes := make([]finding.Finding, len(result.Findings)), map[string]Outcome{}
	for i, e := range result.Findings {
		all[i], outcomes[e.ID] = e.Finding, e.Outcome
	}
	// A review answers for thousands at once, by their whole ids, which need no search.
	whole := setOf(answer.Findings)
	named, err := finding.Select(all, slices.DeleteFunc(slices.Clone(answer.Findings), func(id string) bool { return outcomes[id] != "" }))
	if err != nil {
		return nil, err
	}
	named = append(named, slices.DeleteFunc(all, func(f finding.Finding) bool { return !whole[f.ID] })...)
	for _, f := range named {
		switch outcome := outcomes[f.ID]; {
		case !answer.Approve, outcome == Fixed, causes[f.ID].Approvable():
			ids = append(ids, f.ID)
		case causes[f.ID] == Refused:
			return nil, fmt.Errorf("the proof refused the patch for %s, and approval cannot waive a refusal; fix it by hand, or turn it down with pawl reject", f.Selector())
		default:
			return nil, fmt.Errorf("%s has no patch to approve; fix it by hand, or turn it down with pawl reject", f.Selector())
		}
	}
	return ids, nil
}

// CheckAnswer fails if an answer would have to move the branch while it is checked out.
func (j *Job) CheckAnswer(ctx context.Context, answer Answer) error {
	if err := j.loadLedger(); err != nil {
		return err
	}
	// Approving adds what is not fixed, and rejecting takes back what is.
	if !slices.ContainsFunc(answer.Findings, func(id string) bool { return j.ledger.entry(id).fixed() != answer.Approve }) {
		return nil
	}
	return cmp.Or(j.Repo.CheckMovable(ctx, j.branch()), j.checkPartsMovable(ctx))
}

// Answer records a resolved answer, and carries it out.
func (j *Job) Answer(ctx context.Context, answer Answer) error {
	answers, err := run.All[Answer](j.Run.History, kindAnswer)
	if err != nil {
		return err
	}
	if err := j.Run.Append(kindAnswer, fmt.Sprint(len(answers)+1), answer); err != nil {
		return err
	}
	return j.Work(ctx)
}

// Respond saves a person's answer to the prompt that a run waits on.
func Respond(h *run.History, response []byte) error {
	var file string
	if found, err := h.Find(kindPending, "", &file); err != nil {
		return err
	} else if !found || h.State().Status != run.Waiting {
		return failure.Usage("run %s waits for no response", h.ID).Try("see pawl status %s", h.ID)
	}
	return disk.WriteFile(file, response, 0o600)
}

// carryOutAnswers carries out each recorded answer that has no ledger yet.
func (j *Job) carryOutAnswers(ctx context.Context) error {
	answers, err := run.All[Answer](j.Run.History, kindAnswer)
	if err != nil {
		return err
	}
	for _, answer := range answers[j.answers:] {
		j.answers++
		reasons, err := j.carryOut(ctx, answer)
		if err != nil {
			return err
		}
		for _, reason := range reasons {
			j.declined = append(j.declined, failure.No(errors.New(reason)))
		}
		if err := j.Run.Append(kindLedger, fmt.Sprint(j.answers), j.ledger); err != nil {
			return err
		}
		if err := j.publish(ctx); err != nil {
			return err
		}
	}
	return nil
}

// casesOf returns the cases that hold any of these findings, unless all of theirs are fixed.
func (l *ledger) casesOf(ids []string) []*openCase {
	named := setOf(ids)
	return slices.DeleteFunc(slices.Clone(l.Cases), func(c *openCase) bool {
		return !slices.ContainsFunc(l.unfixedIn(c), func(id string) bool { return named[id] })
	})
}

// standOnBranch moves the ledger to the branch's real tip, where a person may have added commits.
func (j *Job) standOnBranch(ctx context.Context) error {
	l, repo := j.ledger, j.Repo
	tip := l.Tip
	if commit, err := repo.Branch(ctx, j.branch()); err != nil {
		return err
	} else if commit != "" && l.Commit != "" {
		if tip, err = repo.Resolve(ctx, commit); err != nil {
			return err
		}
		if tip, err = j.bare(ctx, tip); err != nil {
			return err
		}
		l.Commit = commit
	}
	l.Onto, l.OntoTree = l.Commit, tip
	now, err := j.Prover.Baseline(ctx, tip)
	if err != nil {
		return err
	}
	if now.Undecided != "" {
		return noAnswer(now.Undecided)
	}
	if err := j.moveTip(ctx, tip, now.Findings); err != nil {
		return err
	}
	if err := j.followFromBase(ctx, tip, now.Findings); err != nil {
		return err
	}
	for _, e := range l.Entries {
		if e.fixed() && j.current(e.ID) != nil {
			e.Landing = 0
			e.close(Failed, "it was fixed, and a later change to the branch brought it back")
		}
	}
	return nil
}

// followFromBase finds the base's findings among those of the tip.
func (j *Job) followFromBase(ctx context.Context, tip git.Tree, findings []finding.Finding) error {
	base, err := j.baseline(ctx)
	if err != nil {
		return err
	}
	diff, err := j.diff(ctx, j.Snapshot.Tree, tip)
	if err != nil {
		return err
	}
	j.startAtBase(base.Findings, nil)
	j.followFindings(diff, findings)
	return nil
}
