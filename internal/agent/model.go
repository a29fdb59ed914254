package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"
)

// ModelOptions are a run's settings for one model.
type ModelOptions struct {
	// Budget bounds, in US dollars, what the whole run may cost; zero is the default budget, and config.NoBudget none.
	Budget float64
	// AnyPrice lets a model with no price spend the Budget, as it would the default one.
	AnyPrice bool
	Observer run.Observer
}

// A Model is a provider whose exchanges are journalled. It is safe for concurrent use.
type Model struct {
	provider *providers.Model
	run      *run.Run
	options  ModelOptions
	budget   *budget
	// sharedOut is shareOut, done once.
	sharedOut func() error
}

// NewModel returns a Model that records in r. When r is a replay, p is never called and may be nil.
func NewModel(p *providers.Model, r *run.Run, options ModelOptions) *Model {
	m := &Model{provider: p, run: r, options: options, budget: newBudget(r, options)}
	m.sharedOut = sync.OnceValue(m.shareOut)
	return m
}

// ErrNoReply means that a request was too long for the model, or that no reply to it could be read.
var ErrNoReply = errors.New("the model gave no reply")

// Ask makes one request, unless the run already holds the reply under this key.
// It fails with ErrOverBudget, ErrPaused, ErrNoReply, a *PendingError, ErrNotRecorded in a replay, or as the provider does.
func (m *Model) Ask(ctx context.Context, key string, request provider.Request) (provider.Reply, error) {
	if request.Task == "" {
		request.Task = key
	}
	defer m.release(request.Task)
	outcome, err := m.exchange(ctx, exchange{key: key, request: request})
	switch {
	case err != nil:
	case outcome.OverBudget:
		err = ErrOverBudget
	case outcome.Fault != "":
		err = fmt.Errorf("%w: %s", ErrNoReply, outcome.FaultMessage)
	}
	return outcome.Reply, err
}

// An exchange is a request on its way.
type exchange struct {
	key     string
	request provider.Request
	// journalled holds the hashes of messages that an earlier record of the task spells out.
	journalled map[string]bool
	redact     func(*provider.Reply)
}

func (m *Model) exchange(ctx context.Context, e exchange) (outcome, error) {
	if err := ctx.Err(); err != nil {
		return outcome{}, err
	}
	e.request.Run = m.run.ID
	if m.run.Replaying() != nil {
		return m.replay(e)
	}
	var result outcome
	found, err := m.run.Find(kindReply, e.key, &result)
	if err != nil {
		return result, err
	}
	if !found {
		return m.buy(ctx, e)
	}
	m.budget.observe(requestSize(e.request), result.Reply)
	// A crash may have come between the reply's record and that of its usage.
	return result, m.count(e.key, result)
}

// buy calls the provider. The reservation is held until the cost is in the journal.
func (m *Model) buy(ctx context.Context, e exchange) (outcome, error) {
	size := requestSize(e.request)
	paying, err := m.newMeter(e.key, size, e.request.MaxTokens, func(maxTokens int) error {
		sent := e
		sent.request.MaxTokens = maxTokens
		return m.recordRequest(sent)
	})
	if err != nil {
		return outcome{}, err
	}
	defer paying.close()
	started := time.Now()
	result, err := m.generate(ctx, e, paying)
	if errors.Is(err, ErrOverBudget) {
		return outcome{OverBudget: true}, m.run.Append(kindReply, e.key, outcome{OverBudget: true})
	}
	if err != nil {
		return result, err
	}
	result.Counted = paying.record.Lost > 0
	m.budget.observe(size, result.Reply)
	m.options.Observer.Logf(run.Debug, "agent", "%s: %d tokens in and %d out, after %s", e.key,
		result.Reply.Usage.InputTokens, result.Reply.Usage.OutputTokens, time.Since(started).Round(time.Millisecond))
	if err := m.run.Append(kindReply, e.key, result); err != nil {
		return result, err
	}
	// Going through the record's encoding makes a live run see exactly what a resumed one will.
	if _, err := m.run.Find(kindReply, e.key, &result); err != nil {
		return result, err
	}
	return result, m.count(e.key, result)
}

func (m *Model) generate(ctx context.Context, e exchange, paying *meter) (outcome, error) {
	request := e.request
	if m.provider.Info().TextOnly {
		request = wire.WithToolsAsText(request)
	}
	reply, err := m.provider.GenerateMetered(ctx, request, paying)
	price := m.provider.Price
	if errors.Is(err, provider.ErrPending) {
		reply, err = m.askPerson(e.key, request)
		price = &providers.Price{}
	}
	if fault, ok := errors.AsType[*provider.Error](err); ok && (fault.Kind == provider.TooLong || fault.Kind == provider.BadReply) {
		return outcome{Fault: fault.Kind, FaultMessage: fault.Message}, nil
	}
	if err != nil {
		return outcome{}, err
	}
	if e.redact != nil {
		e.redact(&reply)
	}
	if len(reply.Raw) > 0 && !json.Valid(reply.Raw) {
		reply.Raw = encode(string(reply.Raw))
	}
	result := outcome{Reply: reply}
	if price != nil {
		result.CostUSD = new(price.Cost(reply.Usage))
	}
	return result, nil
}

// release lets the provider end what it keeps for a task, such as an agent CLI's process.
func (m *Model) release(task string) {
	if m.run.Replaying() == nil {
		m.provider.Release(task)
	}
}

func (m *Model) count(key string, result outcome) error {
	if result.OverBudget || result.Fault != "" {
		return nil
	}
	usage, calls := result.Reply.Usage, 1
	if result.Counted {
		calls = 0
	}
	return m.run.AddUsage(key, run.Usage{
		ModelCalls:   calls,
		InputTokens:  usage.InputTokens,
		OutputTokens: usage.OutputTokens,
		CachedTokens: usage.CachedTokens,
		CostUSD:      result.CostUSD,
	})
}
