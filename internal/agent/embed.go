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
		held, err := m.budget.reserveEmbedding(ctx, embedder, texts)
		if err != nil {
			return err
		}
		defer m.budget.release(held)
	}
	for batch := range slices.Chunk(texts, providers.EmbedBatch) {
		vectors, used, err := embedder.Embed(ctx, batch)
		if err != nil {
			return err
		}
		usage := run.Usage{EmbeddingCalls: 1, EmbeddingTokens: used.InputTokens}
		if embedder.Price != nil {
			usage.CostUSD = new(embedder.Price.Cost(used))
		}
		if m != nil {
			// The key is new each time: a resumed run that has to ask again pays again.
			if err := m.run.AddUsage("embedding/"+rand.Text(), usage); err != nil {
				return err
			}
		}
		for i, text := range batch {
			keep(text, vectors[i])
		}
	}
	return nil
}
