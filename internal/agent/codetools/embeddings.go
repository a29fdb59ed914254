package codetools

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// Embeddings are a model's vectors, cached by content. One value serves all the tasks of a run.
type Embeddings struct {
	model *providers.Model
	dir   string
	payer *agent.Model

	// mu is held while the model is asked, so that tasks do not buy the same vectors side by side.
	mu      sync.Mutex
	vectors map[string][]float32
	// down is why the model is asked no more: each search would wait out all of its retries again.
	down error
}

// NewEmbeddings keeps the vectors of model in dir. It returns nil for a nil model.
func NewEmbeddings(model *providers.Model, dir string) *Embeddings {
	if model == nil {
		return nil
	}
	return &Embeddings{model: model, dir: dir, vectors: map[string][]float32{}}
}

// ChargedTo counts what e buys in the usage and the budget of payer's run. It returns e, which may be nil.
func (e *Embeddings) ChargedTo(payer *agent.Model) *Embeddings {
	if e != nil {
		e.payer = payer
	}
	return e
}

// rank scores passages by their cosine similarity to the query, and sorts them.
func (e *Embeddings) rank(ctx context.Context, passages []passage, query string) error {
	query = text.Clip(query, maxPassageBytes)
	texts := []string{query}
	for _, p := range passages {
		texts = append(texts, p.text)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.fill(ctx, texts); err != nil {
		return err
	}
	for i, p := range passages {
		if len(e.vectors[p.text]) != len(e.vectors[query]) {
			return fmt.Errorf("its vectors are not like those cached in %s; remove that folder", e.dir)
		}
		passages[i].score = cosine(e.vectors[query], e.vectors[p.text])
	}
	sortByScore(passages)
	return nil
}

func (e *Embeddings) fill(ctx context.Context, texts []string) error {
	missing := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), e.load)
	if len(missing) > 0 && e.down != nil {
		return e.down
	}
	err := e.payer.Embed(ctx, e.model, missing, func(content string, vector []float32) {
		e.vectors[content] = vector
		e.save(content, vector)
	})
	if fault, ok := errors.AsType[*provider.Error](err); ok && (fault.Kind == provider.Unreachable || fault.Kind == provider.Misconfigured) {
		e.down = err
	}
	return err
}

func (e *Embeddings) file(content string) string {
	sum := sha256.Sum256([]byte(e.model.Spec + "\x00" + e.model.Info().Model + "\x00" + content))
	return filepath.Join(e.dir, hex.EncodeToString(sum[:16]))
}

// load reports whether the vector of content is now in memory. A file opens with the checksum of
// its numbers, so one that is torn, or being written by another run, counts as missing.
func (e *Embeddings) load(content string) bool {
	if e.vectors[content] != nil {
		return true
	}
	data, err := os.ReadFile(e.file(content))
	if err != nil || len(data) <= crc32.Size || binary.LittleEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return false
	}
	vector := make([]float32, (len(data)-crc32.Size)/binary.Size(float32(0)))
	if _, err := binary.Decode(data[crc32.Size:], binary.LittleEndian, vector); err != nil {
		return false
	}
	e.vectors[content] = vector
	return true
}

// save ignores failures: all that is lost is the cache.
func (e *Embeddings) save(content string, vector []float32) {
	numbers, err := binary.Append(nil, binary.LittleEndian, vector)
	if err == nil && os.MkdirAll(e.dir, 0o700) == nil {
		_ = os.WriteFile(e.file(content), append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(numbers)), numbers...), 0o600)
	}
}

func cosine(a, b []float32) float64 {
	var dot, lengthA, lengthB float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		dot, lengthA, lengthB = dot+x*y, lengthA+x*x, lengthB+y*y
	}
	if dot == 0 {
		return 0
	}
	return dot / math.Sqrt(lengthA*lengthB)
}
