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
)

// retry is the one retry policy. Each attempt has its own timeout.
func (m *Model) retry(ctx context.Context, left patience, timeout time.Duration, do func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		if err := m.throttle.enter(ctx); err != nil {
			return err
		}
		timedOut, err := within(ctx, timeout, do)
		known, _ := errors.AsType[*provider.Error](err)
		wait := backoff(attempt, known)
		m.throttle.leave(known != nil && known.Kind == provider.RateLimited, wait)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if left -= toll(known, timedOut); left <= 0 {
			if attempt > 1 {
				return fmt.Errorf("%w (%d attempts)", err, attempt)
			}
			return err
		}
		if m.OnRetry != nil {
			m.OnRetry(err, wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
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

func within(ctx context.Context, timeout time.Duration, do func(context.Context) error) (timedOut bool, err error) {
	attempt, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err = do(attempt); err == nil || attempt.Err() == nil || ctx.Err() != nil {
		return false, err
	}
	return true, &provider.Error{
		Kind:    provider.Unreachable,
		Message: fmt.Sprintf("timed out: no whole reply within %v", timeout),
		Hint:    "if the model is only slow, raise its response_timeout in your config",
	}
}
