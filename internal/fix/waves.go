package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// maxRefusals is how many waves may refuse a task before it goes to a person.
const maxRefusals = 3

// waves runs model tasks. A wave's tasks all start from one proved tree and are merged in their own
// order, so the result depends neither on how many run at once nor on which ends first.
type waves struct {
	*Job
	planner
	repeater
	number     int
	tip        *sources
	tasks      []*task
	tallies    map[string]*tally
	overBudget bool
}

func (j *Job) askModel(ctx context.Context) (err error) {
	if j.Agent == nil {
		j.leaveToModel()
		return nil
	}
	w := &waves{Job: j, tallies: map[string]*tally{}, repeater: repeater{tried: map[string][]string{}, unvouched: map[string]bool{}}}
	if w.tip, err = j.sources(ctx, j.ledger.Tip); err != nil {
		return err
	}
	if w.planner, err = newPlanner(j.Run); err != nil {
		return err
	}
	if err := w.repeatFixes(ctx, nil); err != nil {
		return err
	}
	for w.number = 1; ; w.number++ {
		if !w.overBudget {
			w.plan()
		}
		if len(w.tasks) == 0 {
			break
		}
		failed := w.converse(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if errors.Is(failed, agent.ErrPaused) || errors.Is(failed, provider.ErrPending) {
			return w.pause(ctx, failed)
		}
		// A wave is proved whole or not at all, so that a resumed run ends as one left alone does.
		if failed != nil {
			return failed
		}
		w.closeEnded()
		if err := w.prove(ctx); err != nil {
			return err
		}
	}
	w.giveUp()
	j.ledger.leaveOpen("the budget was spent before it was tried")
	return nil
}

// converse runs each task until it parks or ends.
func (w *waves) converse(ctx context.Context) error {
	awake := slices.DeleteFunc(slices.Clone(w.tasks), func(t *task) bool { return t.parked })
	if len(awake) == 0 {
		return nil
	}
	w.enter("model", fmt.Sprintf("Asking the model: wave %d, %s", w.number, text.Count(len(awake), "task")), len(awake))
	var group errgroup.Group
	group.SetLimit(cmp.Or(w.Jobs, DefaultJobs))
	var done atomic.Int32
	var broken atomic.Bool
	failures := make([]error, len(awake))
	for n, t := range awake {
		if t.conversation == nil {
			if failures[n] = w.start(ctx, t); failures[n] != nil {
				break
			}
		}
		group.Go(func() error {
			// Requests under way are left to end, since they are paid for.
			if broken.Load() {
				return nil
			}
			t.ending, failures[n] = t.conversation.Run(ctx)
			if _, pending := errors.AsType[*agent.PendingError](failures[n]); failures[n] != nil && !pending {
				broken.Store(true)
			}
			w.Observer.Emit(run.Event{Phase: "model", Done: int(done.Add(1)), Total: len(awake)})
			return nil
		})
	}
	_ = group.Wait() // Each failure is in failures.
	return w.firstFailure(failures)
}

// closeEnded parks the tasks that called complete, and closes the others.
func (w *waves) closeEnded() {
	w.tasks = slices.DeleteFunc(w.tasks, func(t *task) bool {
		if !t.parked && t.submitted() {
			t.parked = true
			w.setAside(t)
		}
		if !t.parked {
			w.miss(t)
		}
		return !t.parked
	})
}

func (w *waves) miss(t *task) {
	if t.held != nil {
		w.overBudget = w.overBudget || t.ending.Reason == agent.OverBudget
		if said := t.session.Ending(); t.ending.Reason == agent.Stopped && said.Reason != "" {
			t.held.Reason += " (the model said: " + text.Clip(said.Reason, maxSummaryBytes) + ")"
		}
		w.ledger.escalate(t.held)
		w.tally(t.rule).hits++
		return
	}
	if t.ending.Reason == agent.OverBudget {
		if w.overBudget = true; t.conversation.Turns() > 0 {
			w.fail(t.findings, string(agent.OverBudget))
		}
		w.ledger.warn("the budget stopped the run before every finding was tried")
		return
	}
	w.narrow(t)
	tally := w.tally(t.rule)
	switch c := w.caseOfTask(t); {
	case c == nil:
		tally.misses++
		w.fail(t.findings, string(t.ending.Reason))
	case c.Cause == Disputed: // That says nothing of the rule's other findings.
		w.ledger.escalate(c)
	default:
		tally.misses, tally.lastCase = tally.misses+1, c
		w.ledger.escalate(c)
	}
}

// prove settles the parked tasks' patches, and keeps the tasks that get another try.
func (w *waves) prove(ctx context.Context) error {
	if len(w.tasks) == 0 {
		return nil
	}
	base := w.tip
	now, later, helpers := w.tasks, []*task(nil), map[*task][]helper(nil)
	if w.byFunction {
		now, later, helpers = withoutTwins(base, w.tasks)
	}
	w.enter("proof", fmt.Sprintf("Proving %s of wave %d", text.Count(len(now), "patch"), w.number), 0)
	patches := make([]*patch, len(now))
	for n, t := range now {
		patches[n] = &patch{Findings: t.findings, Rule: t.rule, By: Model, Edits: editsBetween(base, t.session.Edits())}
	}
	settled, err := w.settle(ctx, patches, false)
	if err != nil {
		return err
	}
	if err := w.vetReviews(ctx, patches, settled.Rulings); err != nil {
		return err
	}
	if err := w.landOnTip(ctx, patches, settled); err != nil {
		return err
	}
	underWay, landed := slices.Clone(later), []helper(nil)
	for n, t := range now {
		if settled.Rulings[n].Verdict != proof.Proved {
			underWay = append(underWay, t)
			continue
		}
		landed = append(landed, helpers[t]...)
		if err := w.learn(t, base, patches[n], settled.Rulings[n]); err != nil {
			return err
		}
	}
	if err := w.repeatFixes(ctx, underWay); err != nil {
		return err
	}
	w.tasks = nil
	for n, t := range slices.Concat(now, later) {
		p, r := (*patch)(nil), ruling{} // One that was kept back has no verdict.
		if n < len(now) {
			p, r = patches[n], settled.Rulings[n]
		} else {
			r.Output = t.shareHelpers(helpers[t], landed)
		}
		retry, err := w.hear(ctx, t, base, p, r)
		if err != nil {
			return err
		}
		if retry {
			w.tasks = append(w.tasks, t)
		}
	}
	return nil
}

// landOnTip lands what was proved of some patches to the tip.
func (w *waves) landOnTip(ctx context.Context, patches []*patch, settled *settlement) (err error) {
	if err := w.land(ctx, w.tip, patches, settled); err != nil {
		return err
	}
	w.tip, err = w.sources(ctx, w.ledger.Tip)
	return err
}

// vetReviews proves the patches that wait for review as if they had been approved. Nobody should be
// asked to review one that would then be refused.
func (w *waves) vetReviews(ctx context.Context, patches []*patch, rulings []ruling) error {
	var waiting []*patch
	var indexes []int
	for i, r := range rulings {
		if r.Verdict == proof.Review && r.Obligation != belowEvidence && r.Obligation != proof.Behaviour {
			waiting, indexes = append(waiting, patches[i]), append(indexes, i)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	vetted, err := w.settle(ctx, waiting, true)
	if err != nil {
		return err
	}
	for n, r := range vetted.Rulings {
		if r.Verdict == proof.Refused {
			rulings[indexes[n]] = r
		} else {
			rulings[indexes[n]].Witnesses = r.Witnesses
		}
	}
	return nil
}

// hear acts on the ruling on a task's patch, and reports whether the task goes on. What a proved
// patch left of its findings is planned anew.
func (w *waves) hear(ctx context.Context, t *task, base *sources, p *patch, r ruling) (retry bool, err error) {
	switch r.Verdict {
	case proof.Proved:
		w.tally(t.rule).hits++
		return false, nil
	case proof.Review:
		c := caseOf(base, p, r)
		c.FilesExamined = t.session.Examined()
		if r.Obligation == proof.Behaviour && t.held == nil {
			t.held = c // The model is shown the witness, once.
			break
		}
		w.ledger.escalate(c)
		w.tally(t.rule).hits++
		return false, nil
	case proof.Undecided:
		w.fail(t.findings, "undecided: "+r.Reason)
		return false, nil
	case proof.Refused:
		t.refusals++
		t.refused = &refusedPatch{r, base.Files, t.session.Edits()}
	}
	if !w.aim(t, w.tip.Files) {
		return false, nil
	}
	if t.refusals == maxRefusals {
		w.miss(t)
		return false, t.conversation.Dismiss(r.Output)
	}
	path := t.targets[0].Path
	t.wake(r.Output, base.ID(path) != w.tip.ID(path))
	return true, ctx.Err()
}
