// Package providertest is the contract of package provider as a test suite.
//
// The suite describes a [Scene], and the provider's author stands up a backend
// that acts it out. For a provider that speaks HTTP, [HTTP] does most of that.
package providertest

import (
	"io"
	"slices"
	"testing"

	"github.com/pawl/pawl/provider"
)

// Key is the made-up key for a provider under test. While [Run] runs, the variable KeyEnv holds it.
const (
	Key    = "made-up-key-5f3a9c1e7b2d4086"
	KeyEnv = "PROVIDERTEST_KEY"
)

// LastWords is the text of every reply that follows a Scene's calls.
const LastWords = "That is all."

// A Scene is what a backend does with the first request of each conversation.
type Scene struct {
	Text  string
	Calls []provider.Call
	// Reasoning is sent in whatever signed form the backend has. See Stage.Signature.
	Reasoning string
	Usage     provider.Usage
	// Fault, if set, spoils every request.
	Fault Fault
}

// A Fault is a way for a request to go wrong.
type Fault string

// The faults that a provider must tell apart.
const (
	WrongKey    Fault = "wrong_key"    // the key is refused, and quoted in the refusal
	RateLimited Fault = "rate_limited" // with a wait of Stage.RetryAfter, if the backend can ask for one
	ServerError Fault = "server_error"
	Overloaded  Fault = "overloaded"
	BadRequest  Fault = "bad_request"
	TooLong     Fault = "too_long"     // the request does not fit the context
	Down        Fault = "down"         // nothing listens
	StallBefore Fault = "stall_before" // no reply begins
	StallDuring Fault = "stall_during" // half of a reply, then silence
	Severed     Fault = "severed"      // half of a reply, then the connection closes
	Empty       Fault = "empty"
	Garbage     Fault = "garbage"
	Endless     Fault = "endless"
	OutOfTokens Fault = "out_of_tokens" // the reply is Scene.Text, marked as cut off
	Declined    Fault = "declined"      // the model refuses, with Scene.Text
)

// A Stage is a provider, and the backend that acts out a Scene for it.
type Stage struct {
	// Provider is closed by the suite if it is an io.Closer.
	Provider provider.Provider
	// Received returns the requests to generate, as the backend has got them so far.
	Received func() []string
	// Signature is what came with Scene.Reasoning and must come back. It is empty if the backend signs nothing.
	Signature string
	// RetryAfter is the wait in seconds that the backend asks for with RateLimited, or zero.
	RetryAfter int
}

// A Setup makes the Stage for a Scene.
type Setup func(*testing.T, Scene) Stage

// Run checks a provider against the contract, except in the faults that its backend cannot have.
func Run(t *testing.T, setup Setup, except ...Fault) {
	t.Setenv(KeyEnv, Key)
	s := suite{setup}
	t.Run("info", s.info)
	t.Run("validate", s.validate)
	t.Run("text", s.text)
	t.Run("concurrent", s.concurrent)
	if !s.stage(t, Scene{}).Provider.Info().TextOnly {
		t.Run("one_call", func(t *testing.T) { s.calls(t, someCalls[:1]) })
		t.Run("several_calls", func(t *testing.T) { s.calls(t, someCalls) })
	}
	for _, f := range faultCases() {
		if !slices.Contains(except, f.fault) {
			t.Run(string(f.fault), func(t *testing.T) { f.check(t, s.stage(t, Scene{Text: someText, Fault: f.fault})) })
		}
	}
}

type suite struct{ setup Setup }

func (s suite) stage(t *testing.T, scene Scene) Stage {
	stage := s.setup(t, scene)
	if closer, ok := stage.Provider.(io.Closer); ok {
		t.Cleanup(func() {
			if err := closer.Close(); err != nil {
				t.Errorf("Close: %v", err)
			}
		})
	}
	return stage
}
