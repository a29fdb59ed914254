package agent

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/provider"
)

// ErrOverBudget means that a request was not sent, because it could have passed the budget.
var ErrOverBudget = errors.New(string(OverBudget))

const (
	// cautiousTokensPerByte is above what tokenizers give for code and prose, about 0.3.
	cautiousTokensPerByte = 0.5
	// budgetedReplyTokens bounds a reply under a budget, where the task names no bound.
	budgetedReplyTokens = 8192
	// leastReplyTokens is the smallest allowance that is worth a request.
	leastReplyTokens = 256
	tokensPerPrice   = 1e6
	marksPerText     = 4
)

// CheckBudget refuses a budget for a model whose price is unknown. Call it before a run is made.
func CheckBudget(model *providers.Model, budget float64) error {
	if budget > 0 && model != nil && model.Price == nil {
		return failure.Usage("a budget cannot be kept: the price of %s is unknown", model.Spec).
			Try("add it under prices in %s, or set no budget", config.UserFile())
	}
	return nil
}

// A budget admits a request only if the most that it can cost fits beside what was spent and what
// the requests under way can still cost.
type budget struct {
	limit float64
	model *providers.Model
	spent func() *float64

	mu       sync.Mutex
	reserved float64
	underWay int
	released chan struct{} // closed and replaced at each release
	// What replies have reported so far corrects the estimates.
	measured      bool
	tokensPerByte float64
	longestReply  int
}

type reservation struct {
	dollars   float64
	maxTokens int
}

func newBudget(limit float64, model *providers.Model, spent func() *float64) *budget {
	return &budget{limit: limit, model: model, spent: spent, released: make(chan struct{}), tokensPerByte: cautiousTokensPerByte}
}

// reserve waits while requests under way may yet leave room.
func (b *budget) reserve(ctx context.Context, size, maxTokens int) (reservation, error) {
	if b.limit <= 0 {
		return reservation{maxTokens: maxTokens}, nil
	}
	if err := CheckBudget(b.model, b.limit); err != nil {
		return reservation{}, err
	}
	return b.admit(ctx, func(room float64) (reservation, error) {
		return b.fit(room, size, cmp.Or(maxTokens, budgetedReplyTokens))
	})
}

// reserveEmbedding counts a token for each byte, and a few for each text's marks, which no tokenizer passes.
func (b *budget) reserveEmbedding(ctx context.Context, embedder *providers.Model, texts []string) (reservation, error) {
	if b.limit <= 0 {
		return reservation{}, nil
	}
	if err := CheckBudget(embedder, b.limit); err != nil {
		return reservation{}, err
	}
	var most provider.Usage
	for _, text := range texts {
		most.InputTokens += len(text) + marksPerText
	}
	held := reservation{dollars: embedder.Price.Cost(most)}
	return b.admit(ctx, func(room float64) (reservation, error) {
		switch {
		case held.dollars <= room:
			return held, nil
		case b.underWay > 0:
			return reservation{}, errNotYet
		}
		return reservation{}, ErrOverBudget
	})
}

// errNotYet means that a request must wait for one that is under way.
var errNotYet = errors.New("not yet")

// admit asks fit, under the lock, until it has an answer for the dollars that are neither spent nor reserved.
func (b *budget) admit(ctx context.Context, fit func(room float64) (reservation, error)) (reservation, error) {
	for {
		held, wait, err := b.tryAdmit(fit)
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

func (b *budget) tryAdmit(fit func(room float64) (reservation, error)) (held reservation, released <-chan struct{}, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	spent := b.spent()
	if spent == nil {
		return held, nil, failure.Usage("a budget cannot be kept: the cost of an earlier request is unknown")
	}
	if held, err = fit(b.limit - *spent - b.reserved); err == nil {
		b.underWay++
		b.reserved += held.dollars
	}
	return held, b.released, err
}

// fit finds room for a request of size bytes and its reply.
func (b *budget) fit(room float64, size, maxTokens int) (reservation, error) {
	price := b.model.Price
	input := float64(size) * b.tokensPerByte * max(price.Input, price.CacheWrite) / tokensPerPrice
	output := float64(max(maxTokens, b.longestReply)) * price.Output / tokensPerPrice
	switch room -= input; {
	case b.underWay > 0 && (output > room || !b.measured):
		// The first request goes alone, to learn how this model counts.
		return reservation{}, errNotYet
	case output > room:
		if room <= 0 {
			return reservation{}, ErrOverBudget
		}
		// What is left may still pay for a shorter reply.
		affordable := int(room / price.Output * tokensPerPrice)
		if affordable < max(min(leastReplyTokens, maxTokens), b.longestReply) {
			return reservation{}, ErrOverBudget
		}
		maxTokens, output = min(maxTokens, affordable), room
	}
	return reservation{dollars: input + output, maxTokens: maxTokens}, nil
}

func (b *budget) release(held reservation) {
	if b.limit <= 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.underWay--
	b.reserved -= held.dollars
	close(b.released)
	b.released = make(chan struct{})
}

func (b *budget) observe(size int, usage provider.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.measured = true
	b.tokensPerByte = max(b.tokensPerByte, float64(usage.InputTokens)/float64(size))
	b.longestReply = max(b.longestReply, usage.OutputTokens)
}
