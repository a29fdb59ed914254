package fix

import (
	"context"
	"errors"
	"fmt"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/failure"
)

// Replay clears the backlog again on the recorded replies, with checks and tests run afresh, and says
// where the result first differs from the recorded one, or "". It moves no branch and writes no file.
func (j *Job) Replay(ctx context.Context) (difference string, err error) {
	original := j.Run.Replaying()
	var recorded ledger
	if found, err := original.Find(kindLedger, "0", &recorded); err != nil {
		return "", err
	} else if !found {
		return "", failure.Usage("run %s has not finished, so it has no result to compare", original.ID).Try("pawl resume %s", original.ID)
	}
	err = j.clearBacklog(ctx)
	if err != nil && !errors.Is(err, agent.ErrNotRecorded) {
		return "", err
	}
	outcome := recorded.differenceFrom(j.ledger)
	if outcome == "" && err == nil {
		return "", nil
	}
	// The first request or tool result that differs is the nearest thing to a cause.
	first, err := agent.FirstDifference(j.Run)
	if err != nil || first == nil || len(recorded.Entries) != len(j.ledger.Entries) {
		return outcome, err
	}
	return first.String(), nil
}

func (l *ledger) differenceFrom(replayed *ledger) string {
	now := replayed.findings()
	for i, then := range l.findings() {
		switch {
		case replayed.entry(then.ID) == nil:
			return then.Selector() + " is no longer reported on the base"
		case len(now) != len(l.Entries):
		case now[i].Outcome != then.Outcome:
			return fmt.Sprintf("%s was %s, and is now %s: %s", then.Selector(), then.Outcome, now[i].Outcome, now[i].Reason)
		}
	}
	switch {
	case len(now) != len(l.Entries):
		return fmt.Sprintf("the base had %d findings, and now has %d", len(l.Entries), len(now))
	case l.Tip != replayed.Tip:
		return fmt.Sprintf("the proved tree was %.12s, and is now %.12s", l.Tip, replayed.Tip)
	}
	return ""
}
