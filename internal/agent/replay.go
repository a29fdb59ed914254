package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// ErrNotRecorded means that a replay made a request that the recorded run has no reply to.
var ErrNotRecorded = errors.New("the recorded run has no reply to it")

// A Difference is a place where a replay departs from the run that it replays.
type Difference struct {
	// Key is TASK/TURN for a request, and TASK/TURN/N for a call.
	Key  string `json:"key"`
	What string `json:"what"`
	// Recorded and Replayed are the first lines that differ, where there are any to show.
	Recorded string `json:"recorded,omitempty"`
	Replayed string `json:"replayed,omitempty"`
	// When is the time of that turn in the recorded run.
	When time.Time `json:"when"`
}

func (d Difference) String() string {
	if d.Recorded == d.Replayed {
		return d.Key + ": " + d.What
	}
	return fmt.Sprintf("%s: %s: recorded %q, now %q", d.Key, d.What, d.Recorded, d.Replayed)
}

// FirstDifference returns the earliest request or tool result of a replay that is not as recorded,
// or nil.
func FirstDifference(replay *run.Run) (*Difference, error) {
	all, err := run.All[Difference](replay.History, kindDifference)
	if len(all) == 0 {
		return nil, err
	}
	return new(slices.MinFunc(all, func(a, b Difference) int {
		return cmp.Or(a.When.Compare(b.When), cmp.Compare(a.Key, b.Key))
	})), nil
}

func (m *Model) replay(e exchange) (outcome, error) {
	var result outcome
	found, err := m.run.Replaying().Find(kindReply, e.key, &result)
	if err != nil {
		return result, err
	}
	if !found {
		missing := Difference{Key: e.key, What: "a request that the run got no reply to", When: time.Now()}
		return result, errors.Join(fmt.Errorf("request %s: %w", e.key, ErrNotRecorded), m.note(missing))
	}
	var recorded requestRecord
	if found, err = m.run.Replaying().Find(kindRequest, e.key, &recorded); err != nil || !found {
		return result, err
	}
	if difference := compareRequests(recorded, e.request); difference.What != "" {
		difference.Key, difference.When = e.key, recorded.Sent
		return result, m.note(difference)
	}
	return result, nil
}

func (m *Model) note(difference Difference) error {
	return m.run.Append(kindDifference, difference.Key, difference)
}

func compareRequests(recorded requestRecord, request provider.Request) Difference {
	if recorded.Prefix != hashOf(prefix{System: request.System, Tools: request.Tools}) {
		return Difference{What: "the system prompt or the tools differ"}
	}
	for i, message := range request.Messages[:min(len(request.Messages), len(recorded.Messages))] {
		then := recorded.Messages[i]
		if then.Hash == hashOf(message) {
			continue
		}
		difference := Difference{What: fmt.Sprintf("message %d of the request differs", i+1)}
		if then.Message != nil {
			difference.Recorded, difference.Replayed = firstDifferentLines(then.Message.Text, message.Text)
		}
		return difference
	}
	if len(recorded.Messages) != len(request.Messages) {
		return Difference{What: fmt.Sprintf("the request has %s, not %d", text.Count(len(request.Messages), "message"), len(recorded.Messages))}
	}
	return Difference{}
}

// compareResult notes a replayed call whose result is not the recorded one.
func (m *Model) compareResult(requestKey string, recorded callRecord, result Result) error {
	// What the journal holds for a stopping call may be the job's later refusal of it.
	if recorded.Result == result.Text || result.Stop && !recorded.Success {
		return nil
	}
	var request requestRecord
	if _, err := m.run.Replaying().Find(kindRequest, requestKey, &request); err != nil {
		return err
	}
	difference := Difference{Key: recorded.ID, What: "the result of " + recorded.Tool + " differs", When: request.Sent}
	difference.Recorded, difference.Replayed = firstDifferentLines(recorded.Result, result.Text)
	return m.note(difference)
}

func firstDifferentLines(a, b string) (string, string) {
	for a != "" || b != "" {
		var lineA, lineB string
		lineA, a, _ = strings.Cut(a, "\n")
		lineB, b, _ = strings.Cut(b, "\n")
		if lineA != lineB {
			return text.Clip(lineA, 200), text.Clip(lineB, 200)
		}
	}
	return "", ""
}
