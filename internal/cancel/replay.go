package cancel

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/cancel/drive"
	"github.com/pawl/pawl/internal/run"
)

// errUnrecorded means that a replay has come to the end of the journal.
var errUnrecorded = errors.New("the journal ends here")

// A departure is a move that is not the one in the journal.
type departure struct{ what string }

func (d *departure) Error() string { return d.what }

// Replay runs the recorded replies against the recorded pages, and judges the recorded account page
// again. It opens no browser. It returns where the result first differs, or "".
func Replay(ctx context.Context, scratch *run.Run) (string, error) {
	original := scratch.Replaying()
	j, err := newJob(scratch, original, Parts{})
	if err != nil {
		return "", err
	}
	var site string
	var recorded ending
	_, siteErr := original.Find(kindSite, "", &site)
	_, endErr := original.Find(kindEnding, "", &recorded)
	arrivals, err := run.All[drive.Move](original, kindArrival)
	if err := errors.Join(siteErr, endErr, err); err != nil || len(arrivals) == 0 {
		return "", err
	}
	j.Service = j.Service.At(site)

	status := original.State().Status
	unfinished := status != run.Done && status != run.Failed && (status != run.Waiting || recorded.Reason != Unconfirmed)
	// A resumed run may have ended on the account page alone, with its moves left unfinished.
	replayed := j.endingOnArrival(arrivals)
	cutShort := unfinished || replayed.Reason != ""
	byMoves, err := j.decide(ctx, arrivals[:1])
	departed, ok := errors.AsType[*departure](err)
	if err != nil && !ok && !errors.Is(err, errUnrecorded) {
		return "", err
	}
	reason := cmp.Or(replayed.Reason, byMoves.Reason)
	unanswered := fmt.Sprintf("%s/%d", Job, j.turns+1)
	switch first, firstErr := agent.FirstDifference(scratch); {
	case firstErr != nil:
		return "", firstErr
	case first != nil && (!cutShort || first.Key != unanswered):
		return first.String(), nil
	case ok:
		return departed.what, nil
	case unfinished, reason == recorded.Reason:
		return "", nil
	case reason == "":
		return fmt.Sprintf("the run ended as %s, and the replay goes on after move %d", recorded.Reason, len(j.moves)), nil
	}
	return fmt.Sprintf("the run ended as %s, and the replay as %s", recorded.Reason, reason), nil
}
