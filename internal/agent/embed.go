package agent

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
)

// Embed buys vectors from embedder under m's budget, and counts them in m's run. It hands keep each
// batch as it comes, so that a later failure loses nothing that was paid for. It fails with
// ErrOverBudget, before any request, unless all of them fit. A nil Model counts nothing.
func (m *Model) Embed(ctx context.Context, embedder *providers.Model, texts []string, keep func(text string, vector []float32)) error {
	if m != nil && len(texts) > 0 {
		all, err := m.budget.reserveEmbedding(ctx, embedder, texts)
		if err != nil {
			return err
		}
		m.budget.release(all)
	}
	for batch := range slices.Chunk(texts, providers.EmbedBatch) {
		vectors, err := (&embedding{model: m, embedder: embedder, texts: batch}).buy(ctx)
		if err != nil {
			return err
		}
		for i, text := range batch {
			keep(text, vectors[i])
		}
	}
	return nil
}

// An embedding is one request for vectors, and its providers.Meter.
type embedding struct {
	model    *Model
	embedder *providers.Model
	texts    []string
	held     reservation
}

func (e *embedding) buy(ctx context.Context) ([][]float32, error) {
	vectors, used, err := e.embedder.Embed(ctx, e.texts, e)
	if err != nil {
		return nil, err
	}
	usage := run.Usage{EmbeddingCalls: 1, EmbeddingTokens: used.InputTokens}
	if price := e.embedder.Price; price != nil {
		usage.CostUSD = new(price.Cost(used))
	}
	return vectors, e.settle(&usage)
}

func (e *embedding) Begin(ctx context.Context) (_ int, err error) {
	if e.model != nil {
		e.held, err = e.model.budget.reserveEmbedding(ctx, e.embedder, e.texts)
	}
	return 0, err
}

func (e *embedding) Failed(billed bool) error {
	if !billed {
		return e.settle(nil)
	}
	return e.settle(new(lost(e.embedder, e.held.most)))
}

func (e *embedding) settle(usage *run.Usage) error {
	if e.model == nil {
		return nil
	}
	defer e.model.budget.release(e.held)
	if usage == nil {
		return nil
	}
	// The key is new each time: a resumed run that has to ask again pays again.
	return e.model.run.AddUsage("embedding/"+rand.Text(), *usage)
}
