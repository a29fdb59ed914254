package providers

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/pawl/pawl/provider"
)

// A policy says how long one request is kept up.
type policy struct {
	// failures is how many quick failures it may meet.
	failures int
	// overload is how long a server may go on saying that it is too busy, at no cost in failures.
	overload time.Duration
	// timeout bounds each attempt.
	timeout time.Duration
}

const (
	generatingFailures = 6
	validatingFailures = 2
	overloadPatience   = 15 * time.Minute

	firstBackoff = 500 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// grace is how long a provider has to clean up once its context has ended.
	grace = 5 * time.Second
)

// A Meter pays for the attempts of one request, which come one after another.
type Meter interface {
	// Begin admits an attempt, and returns the most tokens that its reply may have, or zero.
	Begin(ctx context.Context) (maxTokens int, err error)
	// Failed ends an attempt that brought no reply. Billed says that the model may have worked on it.
	Failed(billed bool) error
}

// Unmetered admits every attempt, with its own value as the bound.
type Unmetered int

func (u Unmetered) Begin(context.Context) (int, error) { return int(u), nil }
func (Unmetered) Failed(bool) error                    { return nil }

// A meterError is a Meter's own, and is passed on as it is.
type meterError struct{ error }

func (m *Model) generating() policy {
	return policy{failures: generatingFailures, overload: overloadPatience, timeout: m.info.ResponseTimeout}
}

// retry is the one retry policy.
func retry[T any](ctx context.Context, m *Model, p policy, meter Meter, do func(context.Context, int) (T, error)) (T, error) {
	var none T
	var busySince time.Time
	for attempt := 1; ; attempt++ {
		if err := m.throttle.enter(ctx); err != nil {
			return none, err
		}
		maxTokens, err := meter.Begin(ctx)
		if err != nil {
			m.throttle.leave(false, 0)
			return none, meterError{err}
		}
		result, timedOut, err := within(ctx, p.timeout, func(ctx context.Context) (T, error) { return do(ctx, maxTokens) })
		known, _ := errors.AsType[*provider.Error](err)
		wait := p.backoff(attempt, known)
		m.throttle.leave(known != nil && known.Kind == provider.RateLimited, wait)
		if err == nil {
			return result, nil
		}
		billed := ctx.Err() != nil || known != nil && (known.Billed || known.Kind == provider.BadReply)
		if err := meter.Failed(billed); err != nil {
			return none, meterError{err}
		}
		if ctx.Err() != nil {
			return none, ctx.Err()
		}
		if Busy(err) && busySince.IsZero() {
			busySince = time.Now()
		}
		if p.failures -= p.toll(known, timedOut, time.Since(busySince)); p.failures <= 0 {
			if attempt > 1 {
				return none, fmt.Errorf("%w (%d attempts)", err, attempt)
			}
			return none, err
		}
		if m.OnRetry != nil {
			m.OnRetry(err, wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

// Busy reports whether a server only said that it has too much to do.
func Busy(err error) bool {
	known, ok := errors.AsType[*provider.Error](err)
	return ok && (known.Kind == provider.RateLimited || known.Kind == provider.Unavailable && known.Overloaded)
}

// toll is how many of the policy's failures this one uses up. Slow failures use more.
func (p policy) toll(err *provider.Error, timedOut bool, busyFor time.Duration) int {
	switch {
	case err == nil:
		return generatingFailures
	case timedOut:
		return 2
	case err.RetryAfter > overloadPatience: // A spent quota, not a busy spell.
		return 3
	case Busy(err) && busyFor < p.overload:
		return 0
	}
	switch err.Kind {
	case provider.Unreachable, provider.RateLimited, provider.Unavailable, provider.BadReply:
		return 1
	}
	return generatingFailures
}

func (p policy) backoff(attempt int, err *provider.Error) time.Duration {
	ceiling := min(firstBackoff<<min(attempt-1, 10), maxBackoff)
	own := ceiling/2 + rand.N(ceiling/2)
	if err == nil || err.RetryAfter <= 0 {
		return own
	}
	asked := err.RetryAfter
	if asked > p.overload {
		asked = min(asked, maxBackoff)
	}
	if attempt > generatingFailures {
		asked = max(asked, own) // The short waits that it asks for have not been enough.
	}
	return asked + rand.N(min(asked/4, time.Second)+1)
}

// within bounds one attempt, even if the provider ignores its context.
func within[T any](ctx context.Context, timeout time.Duration, do func(context.Context) (T, error)) (result T, timedOut bool, err error) {
	attempt, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	type outcome struct {
		result T
		err    error
	}
	ended := make(chan outcome, 2)
	go func() {
		result, err := do(attempt)
		ended <- outcome{result, err}
	}()
	defer context.AfterFunc(attempt, func() {
		time.AfterFunc(grace, func() { ended <- outcome{err: attempt.Err()} })
	})()
	got := <-ended
	if got.err == nil || attempt.Err() == nil || ctx.Err() != nil {
		return got.result, false, got.err
	}
	return result, true, &provider.Error{
		Kind:    provider.Unreachable,
		Message: fmt.Sprintf("timed out: no whole reply within %v", timeout),
		Hint:    "if the model is only slow, raise its response_timeout in your config",
		Billed:  true,
	}
}
