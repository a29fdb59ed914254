package fix

import (
	"slices"

	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

const maxSummaryBytes = 600

// setAside gives to a person the findings that a submitted task left on purpose, so that they are not asked for again.
func (w *waves) setAside(t *task) {
	said := t.session.Ending()
	var findings []string
	var targets []finding.Finding
	var cases []*openCase
	for n, f := range t.targets {
		if len(t.targets) > 1 {
			w.summaries[t.findings[n]] = remark{said.Summary, t}
		}
		if reason := said.ReasonToLeave(f, t.targets); reason != "" {
			left := Case{Findings: t.findings[n : n+1], By: Model, Reason: reason, FilesExamined: t.session.Examined()}
			c := &openCase{Case: left, Cause: CannotFix, Rule: f.Rule}
			if why, wrong := codetools.CallsWrong(reason); wrong {
				c.Reason = why
				w.dispute(c, t.base)
			}
			cases = append(cases, c)
		} else {
			findings, targets = append(findings, t.findings[n]), append(targets, f)
		}
	}
	if len(findings) == 0 {
		return // The patch must be for something.
	}
	t.findings, t.targets = findings, targets
	if !slices.ContainsFunc(targets, func(f finding.Finding) bool { return f.Rule == t.rule }) {
		t.rule = targets[0].Rule
	}
	for _, c := range cases {
		w.ledger.escalate(c)
	}
}

// A remark is what a model said as it submitted a task.
type remark struct {
	summary string
	task    *task
}

// recall keeps what was said by the last task that had a finding and left it open.
func (w *waves) recall(id string) {
	if r, ok := w.summaries[id]; ok && r.summary != "" && !slices.Contains(w.tasks, r.task) {
		w.leftWith[id] = text.Clip(r.summary, maxSummaryBytes)
	}
}

// addRemarks adds to the reason for a finding that is not fixed what the model said when it first passed over it.
func (w *waves) addRemarks() {
	with := func(reason, id string) string {
		if w.leftWith[id] == "" {
			return reason
		}
		return reason + " (when it fixed others here, the model said: " + w.leftWith[id] + ")"
	}
	for _, c := range w.ledger.Cases {
		if c.Cause != Disputed { // That reason may become a comment.
			c.Reason = with(c.Reason, c.Findings[0])
		}
	}
	for id := range w.leftWith {
		if e := w.ledger.entry(id); !e.fixed() && !e.open() {
			e.Reason = with(e.Reason, id)
		}
	}
}

// narrow leaves a task that has missed with the findings of its own rule. The others get a task of their own.
func (w *waves) narrow(t *task) {
	own := slices.DeleteFunc(slices.Clone(t.findings), func(id string) bool { return w.ledger.entry(id).Rule != t.rule })
	if len(own) > 0 {
		t.findings = own
	}
}
