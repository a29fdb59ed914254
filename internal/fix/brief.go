package fix

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/run"
)

const kindRulesOn = "fix-rules-on"

// firstMessage returns a task's prompt.
func (j *Job) firstMessage(ctx context.Context, t *task, ruleDoc string) (string, error) {
	f := t.targets[0]
	on, err := run.Once(j.Run, kindRulesOn, f.Check+"/"+f.Path, func() ([]string, error) { return j.Adviser.RulesOn(ctx, f), ctx.Err() })
	others := slices.DeleteFunc(on, func(rule string) bool {
		return slices.ContainsFunc(t.targets, func(target finding.Finding) bool { return strings.HasPrefix(rule+" ", target.Rule+" ") })
	})
	extras := codetools.Extras{RuleDoc: ruleDoc, Examples: j.examples(t.rule), OtherRules: others}
	return codetools.FixPrompt(t.outline, t.targets, extras), err
}

// firstFailure returns what stopped a wave. Tasks that only wait for a person do so with one prompt.
func (w *waves) firstFailure(failures []error) error {
	var waiting []*agent.PendingError
	for _, err := range failures {
		if pending, ok := errors.AsType[*agent.PendingError](err); ok {
			waiting = append(waiting, pending)
		} else if err != nil {
			return err
		}
	}
	if waiting == nil {
		return nil
	}
	return w.Agent.Gather(waiting)
}

// pause proves what has been submitted so far, since a run that waits for a person may never be resumed.
func (w *waves) pause(ctx context.Context, cause error) error {
	w.tasks = slices.DeleteFunc(w.tasks, func(t *task) bool { return !t.parked && !t.submitted() })
	w.closeEnded()
	if err := w.prove(ctx); err != nil {
		return err
	}
	if errors.Is(cause, agent.ErrPaused) {
		w.ledger.leaveOpen("the run paused at its budget")
	} else {
		w.ledger.leaveOpen("it waits for your answer to the run's prompt")
	}
	return cause
}
