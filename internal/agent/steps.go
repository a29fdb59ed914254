package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// maxCallsPerReply bounds the work that a runaway reply can cause.
const maxCallsPerReply = 64

var errCutOff = errors.New("your reply was cut off in this call, so it was not run; make smaller calls")

// A turn is a reply and what the model is told in return.
type turn struct {
	number int
	reply  provider.Message
	steps  []*step
	// note follows the results: a nudge, or advice.
	note string
	// reviewed says that the turn has been checked for repetition.
	reviewed bool
}

// A step is one call of a turn.
type step struct {
	key  string
	call provider.Call // repaired, as far as it could be
	tool *Tool
	// flaw is why the call cannot run.
	flaw     error
	result   Result
	duration time.Duration
}

// readReply finds the calls of a reply, whether it made them or wrote them as text.
func (c *Conversation) readReply(reply provider.Reply) *turn {
	t := &turn{number: c.turns, reply: reply.Message}
	t.reply.From = provider.Assistant
	calls := t.reply.Calls
	if len(calls) == 0 && reply.Stop != provider.Refusal {
		calls = c.tools.writtenCalls(t.reply.Text, c.task.TextAnswer)
	}
	for i, call := range calls {
		s := &step{key: fmt.Sprintf("%s/%d", c.key(), i+1)}
		s.tool, s.call, s.flaw = c.tools.repair(call)
		t.steps = append(t.steps, s)
	}
	// Some APIs close the JSON of a call that was cut short, so that it looks whole. A call that was
	// written as text shows the cut.
	if last := len(t.steps) - 1; reply.Stop == provider.CutOff && last >= 0 && (len(t.reply.Calls) > 0 || t.steps[last].flaw != nil) {
		t.steps[last].flaw = errCutOff
	}
	return t
}

func (c *Conversation) runSteps(ctx context.Context, t *turn) (Ending, error) {
	var ending Ending
	for i, s := range t.steps {
		switch {
		case ending.Reason != "":
			s.flaw = fmt.Errorf("not run, because it came after %s", ending.Call.Name)
		case c.task.OneCall && i > 0:
			s.flaw = errors.New("not run: make one call a turn")
			c.model.options.Observer.Logf(run.Warning, "agent", "only the first call of a reply runs; %s was left out", s.call.Name)
		case i >= maxCallsPerReply:
			s.flaw = fmt.Errorf("not run: make at most %d calls a turn", maxCallsPerReply)
		case s.flaw == nil && c.task.Hold != nil && c.task.Hold(s.call):
			return Ending{Reason: Held, Call: s.call}, nil
		}
		if err := c.runStep(ctx, s); err != nil {
			return Ending{}, err
		}
		if s.result.Stop {
			ending, c.stopper = Ending{Reason: Stopped, Call: s.call}, s
		}
	}
	return ending, nil
}

func (c *Conversation) runStep(ctx context.Context, s *step) error {
	recorded, found, err := c.recordedCall(s)
	if err != nil {
		return err
	}
	switch {
	case s.flaw != nil:
		s.result = Fail("%v", s.flaw)
	case found && s.tool.Recorded:
		s.result = Result{Text: recorded.Result, OK: recorded.Success}
	default:
		started := time.Now()
		s.result = s.tool.Run(ctx, json.RawMessage(s.call.Arguments))
		s.duration = time.Since(started)
		// An interrupted tool's failure must not become the recorded result.
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	s.result.Text = strings.ToValidUTF8(s.result.Text, "\ufffd")
	s.result.OK = s.result.OK && !strings.HasPrefix(s.result.Text, "ERROR:")
	if found && c.model.run.Replaying() != nil {
		if err := c.model.compareResult(c.key(), recorded, s.result); err != nil {
			return err
		}
	}
	if c.model.run.Has(run.KindCall, s.key) {
		return nil
	}
	return c.audit(s)
}

// recordedCall looks in the run that this one resumes or replays.
func (c *Conversation) recordedCall(s *step) (record callRecord, found bool, err error) {
	history := c.model.run.Replaying()
	if history == nil {
		history = c.model.run.History
	}
	found, err = history.Find(run.KindCall, s.key, &record)
	return record, found, err
}

// auditRefusal prefers the recorded refusal, since evidence quotes output that varies.
func (c *Conversation) auditRefusal(s *step, refusal Result) error {
	recorded, found, err := c.recordedCall(s)
	if err != nil {
		return err
	}
	s.result = Result{Text: strings.ToValidUTF8(refusal.Text, "\ufffd")}
	if found && !recorded.Success {
		s.result.Text = recorded.Result
		if c.model.run.Replaying() == nil {
			return nil
		}
	}
	return c.audit(s)
}

func (c *Conversation) audit(s *step) error {
	var arguments any = s.call.Arguments
	if json.Valid([]byte(s.call.Arguments)) {
		arguments = json.RawMessage(s.call.Arguments)
	}
	c.model.options.Observer.Logf(run.Debug, "agent", "%s: %s", s.key, s.summary())
	return c.model.run.Append(run.KindCall, s.key, callRecord{ID: s.key, Call: run.Call{
		Task: c.task.ID, Turn: c.turns, Tool: s.call.Name, Arguments: arguments,
		Result: s.result.Text, Success: s.result.OK, DurationMS: s.duration.Milliseconds(),
	}})
}

// summary is the call and the headline of its result, on one line.
func (s *step) summary() string {
	headline, _, _ := strings.Cut(s.result.Text, "\n")
	return text.Line(text.Clip(s.call.Name+" "+s.call.Arguments, 120) + " -> " + text.Clip(headline, 120))
}
