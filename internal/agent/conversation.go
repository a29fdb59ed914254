package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"
)

// maxIdleReplies is how many replies in a row may go without a call.
const maxIdleReplies = 3

// A Conversation is a Task under way. It is for one goroutine at a time.
type Conversation struct {
	model *Model
	task  Task
	tools toolbox

	window     window
	repeats    repeats
	journalled map[string]bool
	turns      int
	idle       int
	// stopper is the call that ended the last Run, and refusal is the job's answer to it.
	stopper *step
	refusal *string
}

// Start begins a conversation. Nothing is sent before Run.
func (m *Model) Start(task Task) *Conversation {
	task.MaxTurns = cmp.Or(task.MaxTurns, DefaultMaxTurns)
	return &Conversation{
		model: m, task: task, tools: task.Tools,
		window:     window{limit: cmp.Or(task.Window, DefaultWindow)},
		journalled: map[string]bool{},
	}
}

// Turns returns the number of replies so far.
func (c *Conversation) Turns() int { return c.turns }

// Run takes turns until the task ends. It fails when ctx ends, the journal cannot be written or
// the provider fails, and with a *PendingError when a person must answer.
func (c *Conversation) Run(ctx context.Context) (Ending, error) {
	defer c.model.release(c.task.ID)
	if err := c.takeRefusal(); err != nil {
		return Ending{}, err
	}
	for {
		if looping := c.repeats.advise(c.window.last()); looping && !c.task.MayRepeat {
			return Ending{Reason: Looping}, nil
		}
		if c.turns >= c.task.MaxTurns {
			return Ending{Reason: OutOfTurns}, nil
		}
		if ending, err := c.takeTurn(ctx); err != nil || ending.Reason != "" {
			return ending, err
		}
	}
}

// Refuse turns the result of the call that stopped the task into an error with this evidence, or
// answers a text with it. Run then goes on; call it even if no turn is left, to audit the refusal.
func (c *Conversation) Refuse(evidence string) {
	c.refusal = new(strings.TrimPrefix(evidence, "ERROR: "))
}

// Dismiss is Refuse for a task that gets no further turn: it only audits the refusal.
func (c *Conversation) Dismiss(evidence string) error {
	c.Refuse(evidence)
	return c.takeRefusal()
}

func (c *Conversation) takeRefusal() error {
	refusal, stopper := c.refusal, c.stopper
	c.refusal, c.stopper = nil, nil
	switch {
	case refusal == nil || c.window.last() == nil:
		return nil
	case stopper == nil:
		c.window.last().note = *refusal
		return nil
	}
	return c.auditRefusal(stopper, Fail("%s", *refusal))
}

func (c *Conversation) key() string { return fmt.Sprintf("%s/%d", c.task.ID, c.turns) }

// takeTurn makes one request and acts on its reply. An Ending with no Reason means: go on.
func (c *Conversation) takeTurn(ctx context.Context) (Ending, error) {
	request, err := c.request(ctx)
	if err != nil {
		return Ending{}, err
	}
	c.turns++
	result, err := c.model.exchange(ctx, exchange{key: c.key(), request: request, journalled: c.journalled, redact: c.task.Redact})
	if err != nil || result.OverBudget {
		c.turns--
		if err != nil {
			return Ending{}, err
		}
		return Ending{Reason: OverBudget}, nil
	}
	if result.Fault != "" {
		return c.afterFault(result), nil
	}
	reply := result.Reply
	latest := c.readReply(reply)
	c.window.add(latest)
	var ending Ending
	if len(latest.steps) == 0 {
		ending = c.afterNoCall(latest, reply)
	} else {
		c.idle = 0
		ending, err = c.runSteps(WithTurn(ctx, c.turns), latest)
	}
	ending.Text, ending.CutOff = reply.Message.Text, reply.Stop == provider.CutOff
	return ending, err
}

func (c *Conversation) request(ctx context.Context) (provider.Request, error) {
	messages := c.window.messages(c.task.Prompt, c.tools.views())
	if c.task.Trailer != nil {
		trailer, err := c.task.Trailer(ctx)
		if err != nil {
			return provider.Request{}, err
		}
		last := &messages[len(messages)-1]
		last.Text, last.Passing = paragraphs(last.Text, trailer), true
	}
	return provider.Request{
		Job: c.task.Job, Role: c.task.Role, Task: c.task.ID,
		System: c.task.System, Messages: messages, Tools: c.tools.definitions(), MaxTokens: c.task.MaxTokens,
	}, nil
}

func (c *Conversation) afterFault(result outcome) Ending {
	c.model.options.Observer.Logf(run.Warning, "agent", "%s: %s", c.key(), result.FaultMessage)
	reason := NoAction
	if result.Fault == provider.TooLong {
		reason = TooLong
		c.window.shrink()
	}
	if c.idle++; c.idle >= maxIdleReplies {
		return Ending{Reason: reason}
	}
	return Ending{}
}

func (c *Conversation) afterNoCall(latest *turn, reply provider.Reply) Ending {
	empty := strings.TrimSpace(reply.Message.Text) == ""
	if c.task.TextAnswer && !empty && reply.Stop != provider.Refusal {
		c.idle = 0
		latest.note = "Go on."
		return Ending{Reason: Answered}
	}
	switch {
	case reply.Stop == provider.CutOff:
		latest.note = "Your reply was cut off. Write less."
	case reply.Stop == provider.Refusal:
		latest.note = "You declined. If you cannot do the task, say why."
	case empty:
		latest.note = "Your reply was empty."
	default:
		latest.note = "Your reply had no tool call, so nothing was done."
	}
	if !c.task.TextAnswer {
		latest.note += " Reply with a call to one of these tools: " + strings.Join(c.tools.names(), ", ") + "."
	}
	if c.idle++; c.idle >= maxIdleReplies {
		return Ending{Reason: NoAction}
	}
	return Ending{}
}

func paragraphs(parts ...string) string {
	var joined string
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += "\n\n"
		}
		joined += part
	}
	return joined
}
