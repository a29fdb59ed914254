package providers

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/pawl/pawl/provider"
)

// patience is how many quick failures one request may meet.
type patience int

const (
	generating patience = 6
	validating patience = 2
)

const (
	firstBackoff  = 500 * time.Millisecond
	maxRetryAfter = 30 * time.Second
	// A wait beyond this one is a spent quota, not a busy minute.
	hopelessWait = 2 * time.Minute
	// grace is how long a provider has to clean up once its context has ended.
	grace = 5 * time.Second
)

// retry is the one retry policy. Each attempt has its own timeout.
func retry[T any](ctx context.Context, m *Model, left patience, timeout time.Duration, do func(context.Context) (T, error)) (T, error) {
	var none T
	for attempt := 1; ; attempt++ {
		if err := m.throttle.enter(ctx); err != nil {
			return none, err
		}
		result, timedOut, err := within(ctx, timeout, do)
		known, _ := errors.AsType[*provider.Error](err)
		wait := backoff(attempt, known)
		m.throttle.leave(known != nil && known.Kind == provider.RateLimited, wait)
		if err == nil {
			return result, nil
		}
		if ctx.Err() != nil {
			return none, ctx.Err()
		}
		if left -= toll(known, timedOut); left <= 0 {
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

// toll is the patience that a failure uses up. Slow failures use more.
func toll(err *provider.Error, timedOut bool) patience {
	switch {
	case err == nil:
		return generating
	case timedOut:
		return 2
	case err.RetryAfter > hopelessWait:
		return 3
	}
	switch err.Kind {
	case provider.Unreachable, provider.RateLimited, provider.Unavailable, provider.BadReply:
		return 1
	}
	return generating
}

func backoff(attempt int, err *provider.Error) time.Duration {
	if err != nil && err.RetryAfter > 0 {
		asked := min(err.RetryAfter, maxRetryAfter)
		return asked + rand.N(min(asked/4, time.Second)+1)
	}
	ceiling := firstBackoff << (attempt - 1)
	return ceiling/2 + rand.N(ceiling/2)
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
	}
}
