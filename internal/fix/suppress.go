package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/mark"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// resolveSuppression is Resolve for an answer that gives a reason to hide findings. Each must be named.
func resolveSuppression(result *Result, answer Answer) (Answer, error) {
	if answer.Suppress = mark.Note(answer.Suppress); answer.Suppress == "" {
		return answer, failure.Usage("--suppress has no reason").Try("say why the finding is false or by design")
	}
	all, byID := make([]finding.Finding, len(result.Findings)), map[string]Entry{}
	for i, e := range result.Findings {
		all[i], byID[e.ID] = e.Finding, e
	}
	named, err := finding.Select(all, answer.Findings)
	if err != nil {
		return answer, err
	}
	answer.Findings = nil
	for _, f := range named {
		switch e := byID[f.ID]; {
		case e.Outcome == Fixed:
			return answer, failure.Usage("%s is fixed on the branch", f.Selector()).Try("take the fix back first, with pawl reject %s --finding %s", result.ID, f.ID)
		case e.Suppressed != "":
			return answer, failure.Usage("%s is suppressed already", f.Selector()).Try("to change the reason, edit its directive on the branch")
		}
		answer.Findings = append(answer.Findings, f.ID)
	}
	return answer, nil
}

// dispute makes a case of a model's word that its findings are wrong. Its patch shows what approval would add.
func (j *Job) dispute(c *openCase, tip *git.Files) {
	var findings []finding.Finding
	for _, id := range c.Findings {
		if f := j.current(id); f != nil {
			findings = append(findings, *f)
		}
	}
	base := newSources(tip)
	sketch := &patch{Edits: editsBetween(base, j.Marker.Sketch(tip, findings, mark.Note(c.Reason)))}
	c.Cause, c.Patch, c.Directive = Disputed, base.diff(sketch), true
	c.Obligation, c.Output, c.Witnesses, c.Shape = "", "", nil, ""
}

// carryOut does what an answer asks, and leaves the branch with the marks that it then needs. If it cannot, nothing is done.
func (j *Job) carryOut(ctx context.Context, answer Answer) (declined []string, err error) {
	settled := len(j.ledger.Commits)
	switch {
	case answer.Suppress != "":
	case answer.Approve:
		declined, err = j.approve(ctx, answer)
	default:
		declined, err = j.reject(ctx, answer)
	}
	if err != nil {
		return nil, err
	}
	objection, err := j.markCommits(ctx, settled)
	if objection == "" && err == nil && answer.Approve {
		var unhidden []string
		unhidden, objection, err = j.suppress(ctx, j.reasonsIn(answer), len(j.ledger.Commits) > settled)
		declined = append(declined, unhidden...)
	}
	if objection == "" || err != nil {
		return declined, err
	}
	j.ledger = new(ledger)
	_, err = j.Run.Find(kindLedger, fmt.Sprint(j.answers-1), j.ledger)
	return []string{"the branch stays as it was: " + objection}, err
}

// reasonsIn returns, by id, the reasons to hide findings that an approval accepts: the person's own, or a model's.
func (j *Job) reasonsIn(answer Answer) map[string]string {
	disputed, reasons := map[string]string{}, map[string]string{}
	for _, c := range j.ledger.Cases {
		for i := 0; c.Cause == Disputed && i < len(c.Findings); i++ {
			disputed[c.Findings[i]] = mark.Note(c.Reason)
		}
	}
	for _, id := range answer.Findings {
		if answer.Suppress != "" {
			disputed[id] = answer.Suppress
		}
		if disputed[id] != "" && !j.ledger.entry(id).fixed() {
			reasons[id] = disputed[id]
		}
	}
	return reasons
}

// suppress commits a directive for each finding in reasons. onBranch says that the ledger is at the branch's tip already.
func (j *Job) suppress(ctx context.Context, reasons map[string]string, onBranch bool) (declined []string, objection string, err error) {
	l := j.ledger
	if len(reasons) == 0 {
		return nil, "", nil
	}
	j.enter("proof", "Proving the directives for "+text.Count(len(reasons), "finding"), 0)
	if !onBranch {
		if err := j.standOnBranch(ctx); err != nil {
			return nil, "", err
		}
	}
	if err := j.startBranch(ctx); err != nil {
		return nil, "", err
	}
	for id, reason := range reasons {
		l.entry(id).Suppressed = reason
	}
	m, err := j.mark(ctx, l.Tip)
	if err != nil || m.Objection != "" {
		return nil, m.objection(), err
	}
	var hidden []*entry
	for _, e := range l.Entries {
		switch id, there := m.ids[e.ID]; {
		case reasons[e.ID] == "":
		case m.Hidden[id]:
			hidden = append(hidden, e)
		case !there:
			e.Suppressed, declined = "", append(declined, e.Selector()+" is not suppressed: the branch no longer has that finding")
		default:
			e.Suppressed, declined = "", append(declined, e.Selector()+" is not suppressed: "+m.Unmarked[id])
		}
	}
	if len(hidden) == 0 {
		return nil, strings.Join(declined, "; "), nil
	}
	// Those that got no directive may need their earlier marks.
	if len(declined) > 0 {
		if m, err = j.mark(ctx, l.Tip); err != nil {
			return nil, "", err
		}
	}
	if err := j.commitSuppressed(ctx, m, hidden); err != nil {
		return nil, "", err
	}
	objection, err = j.accept(ctx, m)
	return declined, objection, err
}

func (m marking) objection() string {
	if m.Marking == nil {
		return ""
	}
	return m.Objection
}

func (j *Job) commitSuppressed(ctx context.Context, m marking, hidden []*entry) error {
	var rules []string
	body := "A person has accepted that these findings are false or by design. The directives change no code.\n"
	for _, e := range hidden {
		rules = append(rules, text.Line(e.Rule))
		body += fmt.Sprintf("\n  %s %s: %s", text.Line(j.shown(e.Finding).Place()), text.Line(e.Rule), e.Suppressed)
		e.close(Skipped, "suppressed: "+e.Suppressed)
	}
	for _, c := range j.ledger.Cases {
		c.Findings = slices.DeleteFunc(slices.Clone(c.Findings), func(id string) bool { return j.ledger.entry(id).Suppressed != "" })
	}
	j.ledger.Cases = slices.DeleteFunc(j.ledger.Cases, func(c *openCase) bool { return len(c.Findings) == 0 })
	return j.commitOwn(ctx, m.Tree, distinct(rules), "suppress "+text.Count(len(hidden), "finding"), body)
}
