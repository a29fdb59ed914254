// Package agent is the tool loop that every job shares.
//
// A Model journals each exchange, so that running a Task again, to resume or to replay, meets
// the same replies and buys none twice. A Conversation runs the calls in those replies, audits
// them, and keeps each request bounded.
package agent

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/pawl/pawl/provider"
)

// DefaultMaxTurns is the number of replies that a Task gets unless it says otherwise.
const DefaultMaxTurns = 20

// A Task is one piece of work for a model.
type Task struct {
	// ID is unique in the run, and the same when the job is run again.
	ID        string
	Job, Role string
	System    string
	Prompt    string
	Tools     []Tool
	MaxTurns  int
	// MaxTokens bounds each reply; zero leaves that to the provider.
	MaxTokens int
	// Window bounds, in bytes, what follows the prompt in a request; zero means DefaultWindow.
	Window int

	// TextAnswer lets a reply with no call end the task.
	TextAnswer bool
	// OneCall runs only the first call of each reply.
	OneCall bool
	// MayRepeat keeps a model that repeats itself from being stopped. It is still advised.
	MayRepeat bool
	// Trailer is called before each request. Its text ends the last message, and is not kept.
	Trailer func(context.Context) (string, error)
	// Hold sees each call, repaired, before it runs. True ends the task with the call not made.
	Hold func(provider.Call) bool
	// Redact may take secrets out of a fresh reply before it is journalled or acted on.
	Redact func(*provider.Reply)
}

// A Tool is something that a model may call. The calls of one task never overlap.
type Tool struct {
	provider.Tool
	// Run gets a JSON object. A tool fails by its Result, which the model reads.
	Run func(ctx context.Context, arguments json.RawMessage) Result

	// Aliases are other names that models use for the tool.
	Aliases []string
	// ParameterAliases maps other names that models use for a parameter to its own.
	ParameterAliases map[string]string
	// Recorded marks a tool that is slow or whose result varies, and that changes nothing.
	// Resume and replay take its result from the journal; any other tool is run again.
	Recorded bool
	// View returns text that stays in every request after the turns that showed it are gone.
	View func() string
}

// A Result is a tool's answer.
type Result struct {
	Text string
	OK   bool
	// Stop ends the conversation, unless the job then refuses the call.
	Stop bool
}

// Succeed returns the Result of a call that worked.
func Succeed(format string, args ...any) Result {
	return Result{Text: "SUCCESS: " + fmt.Sprintf(format, args...), OK: true}
}

// Fail returns the Result of a call that did not work.
func Fail(format string, args ...any) Result {
	return Result{Text: "ERROR: " + fmt.Sprintf(format, args...)}
}

// A Reason says why a conversation ended.
type Reason string

// The ways in which a conversation ends.
const (
	Stopped    Reason = "a tool ended the task"
	Answered   Reason = "the model answered"
	Held       Reason = "a call was held back"
	OutOfTurns Reason = "the model ran out of turns"
	NoAction   Reason = "the model gave three replies in a row without a tool call"
	Looping    Reason = "the model kept repeating itself"
	TooLong    Reason = "the task does not fit the model's context"
	OverBudget Reason = "the next request could pass the budget"
)

// An Ending is how a conversation ended.
type Ending struct {
	Reason Reason
	// Text is that of the last reply, and CutOff says that the reply is not whole.
	Text   string
	CutOff bool
	// Call is the call that stopped the task, or was held.
	Call provider.Call
}

type turnKey struct{}

// WithTurn tells tools that the calls made under ctx belong to one reply. Turns count from 1.
func WithTurn(ctx context.Context, turn int) context.Context {
	return context.WithValue(ctx, turnKey{}, turn)
}

// TurnOf returns the turn that a tool's call belongs to, or 0 for a call that stands alone.
func TurnOf(ctx context.Context) int {
	turn, _ := ctx.Value(turnKey{}).(int)
	return turn
}
