package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// A Model is a provider under timeouts and the retry policy. Its errors carry an
// exit code and wrap the provider's *provider.Error; provider.ErrPending and a
// cancelled context's error come back as they are.
type Model struct {
	// Spec is the name by which the user chose the model.
	Spec string
	// Price is nil if it is unknown.
	Price *Price
	// MaxTokens is the user's own bound on each reply, or zero.
	MaxTokens int
	// OnRetry, if set before the first request, hears of each failure that will be tried again.
	OnRetry func(err error, wait time.Duration)

	provider provider.Provider
	info     provider.Info
	throttle *throttle
	// ceiling is the highest bound on a reply that the server is known to take, or zero.
	ceiling atomic.Int64
}

// Info describes the provider, with the timeouts in force.
func (m *Model) Info() provider.Info { return m.info }

// Validate fails with exit code 2 if the user must mend something, and 3 if the model cannot be reached.
func (m *Model) Validate(ctx context.Context) error {
	// Validation does no work, so a server that takes long over it is as good as down.
	quick := policy{failures: validatingFailures, timeout: min(m.info.ResponseTimeout, 3*m.info.ConnectTimeout)}
	_, err := retry(ctx, m, quick, Unmetered(0), func(ctx context.Context, _ int) (any, error) { return nil, m.provider.Validate(ctx) })
	switch known, ok := errors.AsType[*provider.Error](err); {
	case err == nil, ctx.Err() != nil:
		return err
	case ok && known.Kind != provider.Misconfigured && known.Kind != provider.BadRequest:
		return explain(failure.Unreachable, m.Spec, err)
	}
	return explain(failure.Usage, m.Spec, err)
}

// Generate returns a reply whose calls have distinct ids and whose usage is never left out.
func (m *Model) Generate(ctx context.Context, request provider.Request) (provider.Reply, error) {
	return m.GenerateMetered(ctx, request, Unmetered(cmp.Or(request.MaxTokens, m.MaxTokens)))
}

// GenerateMetered is Generate with each attempt paid for by meter, which also bounds the reply.
func (m *Model) GenerateMetered(ctx context.Context, request provider.Request, meter Meter) (provider.Reply, error) {
	reply, err := retry(ctx, m, m.generating(), meter, func(ctx context.Context, maxTokens int) (provider.Reply, error) {
		bounded := request
		bounded.MaxTokens = maxTokens
		return m.generate(ctx, bounded)
	})
	if stopped, ok := errors.AsType[*provider.Error](err); ok && stopped.Kind == provider.Declined {
		// Only this prompt was stopped, so the run's other tasks can go on.
		reply, err = provider.Reply{Message: provider.Message{Text: stopped.Message}, Stop: provider.Refusal}, nil
	}
	if err != nil {
		return provider.Reply{}, m.failed(ctx, err)
	}
	return tidy(request, reply), nil
}

// Release frees what the provider holds for a task that has ended. A later request for it still works.
func (m *Model) Release(task string) {
	if releaser, ok := m.provider.(provider.Releaser); ok {
		releaser.Release(task)
	}
}

// Close frees the provider's processes and connections. A nil Model has none.
func (m *Model) Close() error {
	if m == nil {
		return nil
	}
	if closer, ok := m.provider.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (m *Model) failed(ctx context.Context, err error) error {
	if own, ok := errors.AsType[meterError](err); ok {
		return own.error
	}
	if ctx.Err() != nil || errors.Is(err, provider.ErrPending) {
		return err
	}
	return explain(failure.Unreachable, m.Spec, err)
}

// explain gives a provider's error its exit code, the model's name and its hint.
func explain(as func(string, ...any) *failure.Error, spec string, err error) error {
	explained := as("%s: %w", spec, err)
	if known, ok := errors.AsType[*provider.Error](err); ok && known.Hint != "" {
		return explained.Try("%s", known.Hint)
	}
	return explained
}

// tidy supplies what careless servers leave out.
func tidy(request provider.Request, reply provider.Reply) provider.Reply {
	reply.Message.From = provider.Assistant
	if reply.Stop == "" {
		reply.Stop = provider.Finished
	}
	taken := map[string]bool{"": true}
	for _, m := range request.Messages {
		for _, call := range m.Calls {
			taken[call.ID] = true
		}
	}
	reply.Message.Calls = slices.Clone(reply.Message.Calls)
	for i := range reply.Message.Calls {
		call := &reply.Message.Calls[i]
		for n := len(taken); taken[call.ID]; n++ {
			// Nine letters and digits is the one form that every server accepts.
			call.ID = fmt.Sprintf("call%05d", n)
		}
		taken[call.ID] = true
	}
	u := &reply.Usage
	if u.InputTokens <= 0 && !u.Shared {
		// A budget must not be escaped by saying nothing.
		estimate := wire.EstimateUsage(request, reply.Message)
		estimate.OutputTokens = cmp.Or(max(u.OutputTokens, 0), estimate.OutputTokens)
		*u = estimate
	}
	u.InputTokens, u.OutputTokens = max(u.InputTokens, 0), max(u.OutputTokens, 0)
	u.CachedTokens = min(max(u.CachedTokens, 0), u.InputTokens)
	u.CacheWriteTokens = min(max(u.CacheWriteTokens, 0), u.InputTokens-u.CachedTokens)
	return reply
}
