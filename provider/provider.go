// Package provider is the contract between pawl and a language model.
//
// To add a model, implement [Provider], [Register] it, and call pawl.Main from
// your own main package. pawl supplies the response timeout, retries, the
// journal and the budget. Package providertest checks the rest of the contract.
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// A Provider answers requests. It must be safe for concurrent use, return soon
// after its context ends, and report failures as an [*Error]. If it is an
// io.Closer, pawl closes it when the job ends.
type Provider interface {
	Info() Info
	// Validate reports whether Generate can be expected to work. It never generates.
	Validate(ctx context.Context) error
	// Generate makes one attempt; pawl owns timeouts and retries.
	Generate(ctx context.Context, request Request) (Reply, error)
}

// An Embedder is a Provider that can also turn texts into vectors, one for each text.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// A Releaser is a Provider that holds something, such as a process, between the turns of a task.
type Releaser interface {
	// Release says that no more requests with this Request.Task are expected.
	Release(task string)
}

// ErrPending is Generate's answer when a person will supply the reply later.
var ErrPending = errors.New("waiting for a person's reply")

// Info describes a provider.
type Info struct {
	Name        string
	Description string
	// RequiresConfig says that the provider cannot work until the user sets something, such as a key.
	RequiresConfig bool
	// ConfigKeys are the keys that it reads under "providers" in the user's config.
	ConfigKeys []string
	// Model is the model whose list price applies: the default in a registered
	// Info, and the one in use in a Provider's.
	Model string
	// TextOnly says that the provider has no tool calls, so pawl describes tools in the prompt.
	TextOnly bool
	// Unbounded says that the provider cannot keep to Request.MaxTokens.
	Unbounded bool
	// Zero timeouts mean pawl's defaults.
	ConnectTimeout  time.Duration
	ResponseTimeout time.Duration
}

// A Request is one turn of a conversation.
type Request struct {
	Job  string `json:"job"`
	Role string `json:"role"`
	Run  string `json:"run"`
	// Task is the same for all turns of one conversation in a run.
	Task     string    `json:"task"`
	System   string    `json:"system,omitempty"`
	Messages []Message `json:"messages"`
	Tools    []Tool    `json:"tools,omitempty"`
	// MaxTokens bounds the reply; zero leaves that to the provider.
	MaxTokens int `json:"max_tokens,omitempty"`
}

// A Speaker is the author of a message.
type Speaker string

// The speakers of a conversation.
const (
	User       Speaker = "user"
	Assistant  Speaker = "assistant"
	ToolResult Speaker = "tool"
)

// A Message is one entry of a conversation.
type Message struct {
	From Speaker `json:"from"`
	Text string  `json:"text,omitempty"`
	// Calls are the tools that an Assistant message asks for.
	Calls []Call `json:"calls,omitempty"`
	// CallID, Tool and Failed describe the call that a ToolResult message answers.
	CallID string `json:"call_id,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Passing says that the next request will not repeat this message as it is, so that caching it is of no use.
	Passing bool `json:"-"`
	// Opaque is the provider's own data, such as signed reasoning. It comes back unchanged.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// A Tool is something that the model may call.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a JSON Schema of type object.
	Parameters json.RawMessage `json:"parameters"`
}

// A Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is what the model wrote, which need not be valid JSON.
	Arguments string `json:"arguments"`
}

// A Stop says why a reply ended.
type Stop string

// The ways in which a reply ends.
const (
	Finished Stop = "finished"
	CutOff   Stop = "cut_off"
	Refusal  Stop = "refusal"
)

// A Reply is the model's answer to a Request.
type Reply struct {
	Message Message `json:"message"`
	Stop    Stop    `json:"stop"`
	Usage   Usage   `json:"usage"`
	// Raw is the reply as it arrived, for the journal.
	Raw json.RawMessage `json:"raw,omitempty"`
}

// Usage counts the tokens of one reply. InputTokens includes those read from or written to a cache.
type Usage struct {
	InputTokens      int `json:"input_tokens"`
	OutputTokens     int `json:"output_tokens"`
	CachedTokens     int `json:"cached_tokens"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
	// Estimated says that the model reported no usage, so pawl counted bytes instead.
	Estimated bool `json:"estimated,omitempty"`
	// Shared says that the tokens are counted with another Reply, because the model gave both as one.
	// Without it, pawl takes no input tokens to mean that none were reported.
	Shared bool `json:"shared,omitempty"`
}
