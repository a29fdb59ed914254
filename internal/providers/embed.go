package providers

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// EmbedBatch is below every API's limit on the texts in one request.
const EmbedBatch = 64

// A meteredEmbedder is a provider.Embedder that also says what its embeddings cost.
type meteredEmbedder interface {
	// EmbeddingModel names the model whose list price applies, or is empty.
	EmbeddingModel() string
	// EmbedMetered is Embed, with the tokens that the server counted, or zero.
	EmbedMetered(ctx context.Context, texts []string) (vectors [][]float32, tokens int, err error)
}

// Embed makes one request, of at most EmbedBatch texts, and returns a vector for each, all of one length.
// The model must come from OpenEmbedder.
func (m *Model) Embed(ctx context.Context, texts []string, meter Meter) ([][]float32, provider.Usage, error) {
	embedder, ok := m.provider.(provider.Embedder)
	if !ok {
		return nil, provider.Usage{}, failure.Usage("%s has no embeddings", m.Spec)
	}
	type answer struct {
		vectors [][]float32
		tokens  int
	}
	got, err := retry(ctx, m, m.generating(), meter, func(ctx context.Context, _ int) (got answer, err error) {
		if metered, ok := embedder.(meteredEmbedder); ok {
			got.vectors, got.tokens, err = metered.EmbedMetered(ctx, texts)
		} else {
			got.vectors, err = embedder.Embed(ctx, texts)
		}
		if err == nil && (len(got.vectors) != len(texts) || !oneLength(got.vectors)) {
			err = wire.BadReply("the reply does not hold %d embeddings of one length", len(texts))
		}
		return got, err
	})
	switch {
	case err != nil:
		return nil, provider.Usage{}, m.failed(ctx, err)
	case got.tokens <= 0:
		return got.vectors, wire.EstimateEmbedding(texts), nil
	}
	return got.vectors, provider.Usage{InputTokens: got.tokens}, nil
}

func oneLength(vectors [][]float32) bool {
	return !slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 || len(v) != len(vectors[0]) })
}
