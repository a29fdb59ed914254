package provider

import "time"

// A Kind tells pawl what to do about an Error.
type Kind string

// The kinds of Error. Only Unreachable, RateLimited, Unavailable and BadReply are retried.
const (
	Misconfigured Kind = "misconfigured" // a missing or refused key, or a bad setting
	Unreachable   Kind = "unreachable"   // no connection, or a timeout
	RateLimited   Kind = "rate_limited"
	Unavailable   Kind = "unavailable" // a server error or overload
	BadReply      Kind = "bad_reply"   // a reply that could not be read
	BadRequest    Kind = "bad_request"
	TooLong       Kind = "too_long" // the request does not fit the model's context
	Declined      Kind = "declined" // a filter stopped the prompt; pawl takes it as a reply whose Stop is Refusal
)

// An Error is a provider's failure. Its text must hold no secret.
type Error struct {
	Kind    Kind
	Message string
	// Hint is what the user can do about it.
	Hint string
	// RetryAfter is the wait that the server asked for, if any.
	RetryAfter time.Duration
	// Status is the HTTP status behind the failure, if it has one.
	Status int
	// Overloaded says of an Unavailable server that it is only too busy, which pawl waits out.
	Overloaded bool
	// Billed says that the model may have worked on the request, so that it counts against the budget.
	// A BadReply and a timeout always do.
	Billed bool
}

func (e *Error) Error() string { return e.Message }
