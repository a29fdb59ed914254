// Package modeltest is a scripted model on a loopback port. It speaks the wire
// formats of Chat Completions, OpenAI Responses, Anthropic Messages and Gemini,
// so that tests exercise pawl's real clients and script only what the model says.
package modeltest

import (
	"net/http"
	"strings"
	"time"
)

// API names a wire format.
type API string

// The wire formats that a Server speaks.
const (
	Chat      API = "chat"
	Responses API = "responses"
	Anthropic API = "anthropic"
	Gemini    API = "gemini"
)

// A Script chooses the reply to a request. It is called concurrently.
type Script func(Request) Reply

// A Request is what the model was sent, in a form common to every API.
type Request struct {
	API    API
	Model  string
	Header http.Header
	Body   []byte
	Stream bool

	System   string
	Messages []Message
	Tools    []string
	// Turn counts from 1 within a conversation. It survives the dropping of
	// old turns, because the ids of calls carry it.
	Turn int
}

// A Message is one entry of a conversation.
type Message struct {
	Role   string // user, assistant or tool
	Text   string
	Calls  []Call
	CallID string // the call that a tool message answers
}

// A Call is a tool call. Arguments is JSON, or whatever a test wants in its place.
type Call struct {
	ID, Name, Arguments string
}

// Task is the system prompt and everything said before the model's first reply.
func (r Request) Task() string {
	end := 0
	for end < len(r.Messages) && r.Messages[end].Role != "assistant" {
		end++
	}
	return r.System + "\n" + render(r.Messages[:end])
}

// Last is everything said since the model's latest reply.
func (r Request) Last() string {
	start := len(r.Messages)
	for start > 0 && r.Messages[start-1].Role != "assistant" {
		start--
	}
	return render(r.Messages[start:])
}

// Text is the whole conversation.
func (r Request) Text() string { return r.System + "\n" + render(r.Messages) }

func render(messages []Message) string {
	var b strings.Builder
	for _, m := range messages {
		if m.Text != "" {
			b.WriteString(m.Text + "\n")
		}
		for _, c := range m.Calls {
			b.WriteString("call " + c.Name + " " + c.Arguments + "\n")
		}
	}
	return b.String()
}

// A Reply is what the model, or the server in front of it, does with a request.
type Reply struct {
	Text  string
	Calls []Call // ids are filled in
	// Freeform sends the calls as those of Responses' custom tools, whose arguments are any text.
	Freeform bool
	// Reasoning is sent signed, in the API's own way; see Signature.
	Reasoning string
	// Usage defaults to a token for every four bytes.
	Usage Usage

	Delay time.Duration // before the first byte
	Fault Fault
	// Status, if set, is answered with the API's own error body.
	Status     int
	RetryAfter string
	// Raw, if set, is sent as the body.
	Raw string
}

// Usage is the tokens that a reply reports. Input includes Cached.
type Usage struct{ Input, Output, Cached int }

// A Fault is a way for a reply to go wrong.
type Fault string

// The faults that a Server can act out.
const (
	Hang       Fault = "hang"       // never answers
	Stall      Fault = "stall"      // sends half the body, then nothing
	Cut        Fault = "cut"        // sends half the body, then closes the connection
	Empty      Fault = "empty"      // 200 with no body
	Garbage    Fault = "garbage"    // 200 with a page of HTML
	Endless    Fault = "endless"    // a body that never ends
	Streamed   Fault = "streamed"   // a stream, though none was asked for
	Overloaded Fault = "overloaded" // the API's own status for it
	TooLong    Fault = "too-long"   // the context is too long for the model
	Length     Fault = "length"     // the model ran out of output tokens
	Refusal    Fault = "refusal"    // the model declined
)

var faults = []Fault{Hang, Stall, Cut, Empty, Garbage, Endless, Streamed, Overloaded, TooLong, Length, Refusal}

// Say is a reply of text alone.
func Say(text string) Reply { return Reply{Text: text} }

// Calls is a reply of tool calls, given as name, arguments, name, arguments...
func Calls(namesAndArguments ...string) Reply {
	var reply Reply
	for i := 0; i < len(namesAndArguments); i += 2 {
		reply.Calls = append(reply.Calls, Call{Name: namesAndArguments[i], Arguments: namesAndArguments[i+1]})
	}
	return reply
}

// Turns gives every conversation the same replies, one a turn. The last repeats.
func Turns(replies ...Reply) Script {
	return func(r Request) Reply { return replies[min(r.Turn, len(replies))-1] }
}
