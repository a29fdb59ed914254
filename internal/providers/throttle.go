package providers

import (
	"context"
	"math"
	"sync"
	"time"
)

// successesPerStep is how many replies in a row earn one more request at once.
const successesPerStep = 10

// A throttle halves the requests in flight when a server says that there are too
// many, holds all of them back for the wait that it asks, and recovers slowly.
type throttle struct {
	mu        sync.Mutex
	limit     int
	active    int
	successes int
	notBefore time.Time
	changed   chan struct{} // closed and replaced when a request leaves
}

func newThrottle() *throttle {
	return &throttle{limit: math.MaxInt32, changed: make(chan struct{})}
}

func (t *throttle) enter(ctx context.Context) error {
	for ctx.Err() == nil {
		t.mu.Lock()
		pause, changed := time.Until(t.notBefore), t.changed
		if pause <= 0 && t.active < t.limit {
			t.active++
			t.mu.Unlock()
			return nil
		}
		t.mu.Unlock()
		var resumed <-chan time.Time
		if pause > 0 {
			resumed = time.After(pause)
		}
		select {
		case <-resumed:
		case <-changed:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (t *throttle) leave(rateLimited bool, wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if rateLimited {
		t.limit, t.successes = max(min(t.limit, t.active)/2, 1), 0
		if until := time.Now().Add(wait); until.After(t.notBefore) {
			t.notBefore = until
		}
	} else if t.successes++; t.successes == successesPerStep {
		t.limit, t.successes = min(t.limit, math.MaxInt32-1)+1, 0
	}
	t.active--
	close(t.changed)
	t.changed = make(chan struct{})
}
