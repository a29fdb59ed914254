package agent

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"
)

var (
	// ErrOverBudget means that a request was not sent, because it could have passed the budget.
	ErrOverBudget = errors.New(string(OverBudget))
	// ErrPaused is ErrOverBudget under the default budget, which the next command on the run has anew.
	ErrPaused = errors.New("the next request could pass the default budget")
)

const (
	// DefaultBudget, in US dollars, and DefaultTokens, for a model with no price, bound a run that was given no budget.
	DefaultBudget = 5.0
	DefaultTokens = 2_000_000

	// cautiousTokensPerByte is above what tokenizers give for code and prose, about 0.3.
	cautiousTokensPerByte = 0.5
	// firstReplyTokens leaves room for reasoning. It doubles whenever a reply is cut off, up to mostReplyTokens.
	firstReplyTokens = 32_000
	mostReplyTokens  = 128_000
	// leastReplyTokens is the smallest allowance that is worth a request.
	leastReplyTokens = 256
	tokensPerPrice   = 1e6
	marksPerText     = 4
	// unlimited is the room of a run with no cap, or of a model that is free.
	unlimited = 1e18

	// unknownRate is the price at which DefaultTokens use up DefaultBudget.
	unknownRate = DefaultBudget / DefaultTokens * tokensPerPrice
)

// CheckBudget refuses a budget in dollars for a model whose price is unknown. Call it before a run is made.
func CheckBudget(model *providers.Model, budget float64) error {
	if budget > 0 && model != nil && model.Price == nil {
		return failure.Usage("a budget cannot be kept: the price of %s is unknown", model.Spec).
			Try("add it under prices in %s, or set no budget", config.UserFile())
	}
	return nil
}

// Spent returns how much of a budget a run has used.
func Spent(h *run.History) float64 {
	dollars, unpricedTokens := h.Spending()
	return dollars + float64(unpricedTokens)*unknownRate/tokensPerPrice
}

// SetBudget replaces, for the rest of a run, the budget that it was made with.
func SetBudget(r *run.Run, budget float64) error { return r.Append(kindBudget, "", budget) }

// A budget admits a request only if the most that it can cost fits beside what was spent and what
// the requests under way can still cost.
type budget struct {
	run     *run.Run
	options ModelOptions

	mu       sync.Mutex
	reserved float64
	underWay int
	released chan struct{} // closed and replaced at each release
	paused   error
	// What replies have reported so far corrects the estimates.
	measured      bool
	tokensPerByte float64
	longestReply  int
	replyTokens   int
}

// A reservation is the most that an attempt can use, and the bound on its reply that is sent, if any.
type reservation struct {
	most      provider.Usage
	dollars   float64
	maxTokens int
}

func newBudget(r *run.Run, options ModelOptions) *budget {
	return &budget{
		run: r, options: options, released: make(chan struct{}),
		tokensPerByte: cautiousTokensPerByte, replyTokens: firstReplyTokens,
	}
}

// errNotYet means that a request must wait for one that is under way.
var errNotYet = errors.New("not yet")

// A fitter finds a reservation within room, at the price that the budget counts.
type fitter func(room float64, price *providers.Price) (reservation, error)

// admit waits while requests under way may yet leave room.
func (b *budget) admit(ctx context.Context, model *providers.Model, fit fitter) (reservation, error) {
	for {
		held, wait, err := b.tryAdmit(model, fit)
		if !errors.Is(err, errNotYet) {
			return held, err
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return reservation{}, ctx.Err()
		}
	}
}

func (b *budget) tryAdmit(model *providers.Model, fit fitter) (held reservation, released <-chan struct{}, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	room, err := b.room(model)
	if err != nil {
		return held, nil, err
	}
	price := cmp.Or(model.Price, &providers.Price{Input: unknownRate, Output: unknownRate})
	if held, err = fit(room-b.reserved, price); err == nil {
		b.underWay++
		b.reserved += held.dollars
	}
	return held, b.released, err
}

func (b *budget) limit() (float64, error) {
	limit := b.options.Budget
	_, err := b.run.Find(kindBudget, "", &limit)
	return limit, err
}

// room returns what is left to spend.
func (b *budget) room(model *providers.Model) (float64, error) {
	limit, err := b.limit()
	switch {
	case err != nil || b.paused != nil:
		return 0, cmp.Or(err, b.paused)
	case limit < 0 || model.Price != nil && *model.Price == providers.Price{}:
		return unlimited, nil
	case limit > 0 && b.options.AnyPrice:
		return limit - Spent(b.run.History), nil
	case limit > 0:
		return limit - Spent(b.run.History), CheckBudget(model, limit)
	}
	from, err := run.Once(b.run, kindAllowance, "", func() (float64, error) { return Spent(b.run.History), nil })
	return from + DefaultBudget - Spent(b.run.History), err
}

// pause turns ErrOverBudget into ErrPaused if the budget is the default one.
func (b *budget) pause(model *providers.Model) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if limit, err := b.limit(); err != nil || limit != 0 || b.paused != nil {
		return cmp.Or(err, b.paused, ErrOverBudget)
	}
	amount := "$5"
	if model.Price == nil {
		amount = "2 million tokens"
	}
	b.paused = failure.Usage("%w of %s", ErrPaused, amount).
		Try("pawl resume %s spends as much again; add --budget USD for a new total, or --budget none", b.run.ID)
	return errors.Join(b.paused, b.run.Append(kindAllowance, "", Spent(b.run.History)))
}

// reserve finds room for a request of size bytes and its reply, which the task or the user may have bounded.
func (b *budget) reserve(ctx context.Context, model *providers.Model, size, bound int) (reservation, error) {
	held, err := b.admit(ctx, model, func(room float64, price *providers.Price) (reservation, error) {
		allowed := cmp.Or(bound, b.replyTokens)
		var held reservation
		held.most.InputTokens, held.most.OutputTokens = int(float64(size)*b.tokensPerByte), max(allowed, b.longestReply)
		// A local server may refuse a limit above its context, so a model with no price gets one only near the end.
		atStake := room < unlimited/2 && model.Price != nil || room < DefaultBudget/4
		if held.maxTokens = bound; atStake || b.replyTokens > firstReplyTokens {
			held.maxTokens = allowed
		}
		input := float64(held.most.InputTokens) * max(price.Input, price.CacheWrite) / tokensPerPrice
		held.dollars = input + float64(held.most.OutputTokens)*price.Output/tokensPerPrice
		switch {
		case room >= unlimited/2:
			return held, nil
		case b.underWay > 0 && (held.dollars > room || !b.measured):
			// The first request goes alone, to learn how this model counts.
			return held, errNotYet
		case held.dollars <= room:
			return held, nil
		case input >= room || model.Info().Unbounded:
			return held, ErrOverBudget
		}
		// What is left may still pay for a shorter reply.
		affordable := int((room - input) / price.Output * tokensPerPrice)
		if affordable < max(min(leastReplyTokens, allowed), b.longestReply) {
			return held, ErrOverBudget
		}
		held.maxTokens, held.most.OutputTokens, held.dollars = min(allowed, affordable), affordable, room
		return held, nil
	})
	if errors.Is(err, ErrOverBudget) {
		err = b.pause(model)
	}
	return held, err
}

// reserveEmbedding counts a token for each byte, and a few for each text's marks, which no tokenizer passes.
func (b *budget) reserveEmbedding(ctx context.Context, embedder *providers.Model, texts []string) (reservation, error) {
	var held reservation
	for _, text := range texts {
		held.most.InputTokens += len(text) + marksPerText
	}
	return b.admit(ctx, embedder, func(room float64, price *providers.Price) (reservation, error) {
		switch held.dollars = price.Cost(held.most); {
		case held.dollars <= room:
			return held, nil
		case b.underWay > 0:
			return held, errNotYet
		}
		return held, ErrOverBudget
	})
}

func (b *budget) release(held reservation) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.underWay--
	b.reserved -= held.dollars
	close(b.released)
	b.released = make(chan struct{})
}

func (b *budget) observe(size int, reply provider.Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.measured = true
	b.tokensPerByte = max(b.tokensPerByte, float64(reply.Usage.InputTokens)/float64(size))
	b.longestReply = max(b.longestReply, reply.Usage.OutputTokens)
	if reply.Stop == provider.CutOff && reply.Usage.OutputTokens > b.replyTokens/2 {
		b.replyTokens = min(2*b.replyTokens, mostReplyTokens)
	}
}
