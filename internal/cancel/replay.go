package cancel

import (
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

	replayed, err := j.decide(ctx, arrivals)
	departed, ok := errors.AsType[*departure](err)
	if err != nil && !ok && !errors.Is(err, errUnrecorded) {
		return "", err
	}
	ended := original.State().Status == run.Done || original.State().Status == run.Failed
	switch first, firstErr := agent.FirstDifference(scratch); {
	case firstErr != nil:
		return "", firstErr
	// The last request of a run that was cut short has no reply.
	case first != nil && (ended || err == nil || ok || first.Recorded != first.Replayed):
		return first.String(), nil
	case ok:
		return departed.what, nil
	case !ended:
		return "", nil
	case err != nil:
		return fmt.Sprintf("the run ended as %s, and the replay goes on after move %d", recorded.Reason, len(j.moves)), nil
	case replayed.Reason != recorded.Reason:
		return fmt.Sprintf("the run ended as %s, and the replay as %s", recorded.Reason, replayed.Reason), nil
	}
	return "", nil
}
