package providers

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/provider"
)

// An attempt is a provider that does the same to validate and to generate.
type attempt func(ctx context.Context) error

func (attempt) Info() provider.Info                  { return provider.Info{} }
func (a attempt) Validate(ctx context.Context) error { return a(ctx) }
func (a attempt) Generate(ctx context.Context, _ provider.Request) (provider.Reply, error) {
	return provider.Reply{}, a(ctx)
}

func modelOf(a attempt) *Model {
	info := provider.Info{ConnectTimeout: provider.DefaultConnectTimeout, ResponseTimeout: provider.DefaultResponseTimeout}
	return &Model{Spec: "test", provider: a, info: info, throttle: newThrottle()}
}

func generate(ctx context.Context, m *Model) error {
	_, err := m.Generate(ctx, provider.Request{})
	return err
}

func TestWhatIsRetried(t *testing.T) {
	for _, c := range []struct {
		err                    error
		attempts, validateExit int
	}{
		{&provider.Error{Kind: provider.Misconfigured}, 1, failure.ExitUsage},
		{&provider.Error{Kind: provider.BadRequest}, 1, failure.ExitUsage},
		{&provider.Error{Kind: provider.TooLong}, 1, failure.ExitUnreachable},
		{errors.New("of no kind"), 1, failure.ExitUsage},
		{&provider.Error{Kind: provider.Unreachable}, 6, failure.ExitUnreachable},
		{&provider.Error{Kind: provider.Unavailable}, 6, failure.ExitUnreachable},
		{&provider.Error{Kind: provider.BadReply}, 6, failure.ExitUnreachable},
		{&provider.Error{Kind: provider.RateLimited, RetryAfter: time.Hour}, 2, failure.ExitUnreachable},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			m := modelOf(func(context.Context) error { attempts++; return c.err })
			err := generate(t.Context(), m)
			if attempts != c.attempts || !errors.Is(err, c.err) || failure.ExitCode(err) != failure.ExitUnreachable {
				t.Errorf("%#v: %d attempts and exit %d, want %d and 3", c.err, attempts, failure.ExitCode(err), c.attempts)
			}
			if exit := failure.ExitCode(m.Validate(t.Context())); exit != c.validateExit {
				t.Errorf("%#v: validation exits %d, want %d", c.err, exit, c.validateExit)
			}
		})
	}
}

func TestOverloadIsRiddenOut(t *testing.T) {
	for _, busy := range []*provider.Error{
		{Kind: provider.RateLimited},
		{Kind: provider.RateLimited, RetryAfter: time.Millisecond},
		{Kind: provider.RateLimited, RetryAfter: 10 * time.Minute},
		{Kind: provider.Unavailable, Overloaded: true},
	} {
		for lasts, wantReply := range map[time.Duration]bool{12 * time.Minute: true, 24 * time.Hour: false} {
			synctest.Test(t, func(t *testing.T) {
				start, attempts := time.Now(), 0
				err := generate(t.Context(), modelOf(func(context.Context) error {
					if attempts++; time.Since(start) < lasts {
						return busy
					}
					return nil
				}))
				if (err == nil) != wantReply || attempts > 80 || time.Since(start) > 90*time.Minute {
					t.Errorf("%+v for %v: %v, after %d attempts and %v", busy, lasts, err, attempts, time.Since(start))
				}
			})
		}
	}
}

func TestWaits(t *testing.T) {
	for asked, want := range map[time.Duration][2]time.Duration{
		0:               {250 * time.Millisecond, 500 * time.Millisecond},
		8 * time.Second: {8 * time.Second, 9 * time.Second},
		time.Hour:       {maxBackoff, maxBackoff + time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			waits := map[time.Duration]bool{}
			for range 20 {
				start := time.Now()
				m := modelOf(func(context.Context) error {
					if time.Since(start) == 0 {
						return &provider.Error{Kind: provider.RateLimited, RetryAfter: asked}
					}
					return nil
				})
				if err := generate(t.Context(), m); err != nil || time.Since(start) < want[0] || time.Since(start) > want[1] {
					t.Fatalf("asked for %v: %v after %v, want a reply within %v", asked, err, time.Since(start), want)
				}
				waits[time.Since(start)] = true
			}
			if len(waits) < 2 {
				t.Errorf("asked for %v: no jitter", asked)
			}
		})
	}
}

func TestTimeoutBindsEveryProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, hang := range map[string]attempt{
			"heeds its context":   func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
			"ignores its context": func(context.Context) error { <-t.Context().Done(); return nil },
		} {
			start := time.Now()
			err := generate(t.Context(), modelOf(hang))
			if failure.ExitCode(err) != failure.ExitUnreachable || !strings.Contains(err.Error(), "within 5m0s (3 attempts)") || time.Since(start) > 16*time.Minute {
				t.Errorf("a provider that %s: %v after %v", name, err, time.Since(start))
			}
		}
	})
}

func TestInterruptEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		err := generate(ctx, modelOf(func(context.Context) error {
			return &provider.Error{Kind: provider.RateLimited, RetryAfter: time.Minute}
		}))
		if failure.ExitCode(err) != failure.ExitInterrupted || time.Since(start) != time.Second {
			t.Errorf("%v after %v", err, time.Since(start))
		}
	})
}

func TestFewerRequestsAtOnceAfterARateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			mu               sync.Mutex
			active, rejected int
			workers          sync.WaitGroup
		)
		m := modelOf(func(context.Context) error {
			mu.Lock()
			active++
			tooMany := active > 2
			mu.Unlock()
			time.Sleep(time.Second)
			mu.Lock()
			defer mu.Unlock()
			if active--; tooMany {
				rejected++
				return &provider.Error{Kind: provider.RateLimited}
			}
			return nil
		})
		for range 16 {
			workers.Go(func() {
				for range 10 {
					if err := generate(t.Context(), m); err != nil {
						t.Error(err)
					}
				}
			})
		}
		workers.Wait()
		// Fourteen of the first sixteen are rejected, and after that only the probes for more room.
		if rejected > 14+160/successesPerStep {
			t.Errorf("%d requests were rejected on the way to 160 replies", rejected)
		}
	})
}

func TestAnyReplyIsTidied(t *testing.T) {
	calls := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) provider.Call {
		return provider.Call{ID: rapid.SampledFrom([]string{"", "a", "call00002", "call00003"}).Draw(t, "id")}
	}), 0, 4)
	count := rapid.IntRange(-2, 5)
	rapid.Check(t, func(t *rapid.T) {
		request := provider.Request{System: "Some words to count."}
		seen := map[string]bool{"": true}
		for range 3 {
			reply := tidy(request, provider.Reply{Message: provider.Message{Calls: calls.Draw(t, "calls")}, Usage: provider.Usage{
				InputTokens: count.Draw(t, "in"), OutputTokens: count.Draw(t, "out"),
				CachedTokens: count.Draw(t, "cached"), CacheWriteTokens: count.Draw(t, "written"),
			}})
			for _, call := range reply.Message.Calls {
				if seen[call.ID] {
					t.Fatalf("the id %q is empty or taken", call.ID)
				}
				seen[call.ID] = true
			}
			if cost := (&Price{4, 20, 0.2, 5}).Cost(reply.Usage); cost <= 0 {
				t.Fatalf("%+v costs %v", reply.Usage, cost)
			}
			request.Messages = append(request.Messages, reply.Message)
		}
	})
}
