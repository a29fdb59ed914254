package codetools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/text"
)

const (
	defaultPassages = 8
	// maxPassageBytes keeps a passage within the 512 tokens that small embedding models take.
	maxPassageBytes = 800
	// maxEmbedded bounds what one search can ask of the embedding model.
	maxEmbedded = 2_000
)

// A passage is a few lines that belong together, such as a short function with its comment.
type passage struct {
	path        string
	first, last int
	text        string
	score       float64
}

// searchMeaning ranks by embeddings if it can, and otherwise by identifiers. It says which.
func (s *Session) searchMeaning(ctx context.Context, documents iter.Seq[*document], query string, limit int) agent.Result {
	var passages []passage
	for d := range documents {
		passages = append(passages, d.passages()...)
	}
	rankByIdentifiers(passages, query)
	why := "no embedding model is configured"
	if s.project.Embeddings != nil {
		candidates := slices.Clone(passages[:min(len(passages), maxEmbedded)])
		err := s.project.Embeddings.rank(ctx, candidates, query)
		if err == nil && len(candidates) < len(passages) {
			return listPassages(candidates, limit, fmt.Sprintf("embeddings, among the %d that share most identifiers with the query", maxEmbedded))
		}
		if err == nil {
			return listPassages(candidates, limit, "embeddings")
		}
		why = "the embedding model failed: " + text.Clip(text.Line(err.Error()), 200)
		if errors.Is(err, agent.ErrOverBudget) {
			why = "embeddings could pass the budget"
		}
	}
	passages = slices.DeleteFunc(passages, func(p passage) bool { return p.score == 0 })
	return listPassages(passages, limit, "shared identifiers, not by meaning ("+why+")")
}

func listPassages(passages []passage, limit int, method string) agent.Result {
	var found rows
	for _, p := range passages[:min(len(passages), limit)] {
		if !found.add("%s:%d-%d (%.2f): %s", p.path, p.first, p.last, p.score, text.Clip(text.Line(p.text), maxRowBytes)) {
			break
		}
	}
	return agent.Succeed("%s, ranked by %s%s", text.Count(len(found.rows), "passage"), method, found)
}

// passages cuts a document before each unindented line that follows a blank one, and when full.
func (d *document) passages() (passages []passage) {
	start, size := 0, 0
	cut := func(end int) {
		if body := strings.TrimSpace(strings.Join(d.lines[start:end], "")); body != "" {
			passages = append(passages, passage{path: d.path, first: start + 1, last: end, text: text.Clip(body, maxPassageBytes)})
		}
		start, size = end, 0
	}
	for i, line := range d.lines {
		if size+len(line) > maxPassageBytes || i > 0 && isBlank(d.lines[i-1]) && !isBlank(line) && indentOf(line) == "" {
			cut(i)
		}
		size += len(line)
	}
	cut(len(d.lines))
	return passages
}

// identifierPart matches one word of parseHTTPHeader or max_line_size.
var identifierPart = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|[\p{Lo}\p{Lm}\pM]+|\pN+`)

var acronymEnd = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll})`)

// terms returns the words of a text's identifiers, in lower case and without their inflections.
func terms(s string) []string {
	words := identifierPart.FindAllString(acronymEnd.ReplaceAllString(s, "$1 $2"), -1)
	for i, word := range words {
		word = strings.ToLower(word)
		for _, suffix := range []string{"s", "ing", "ed", "er", "e"} {
			if stem, ok := strings.CutSuffix(word, suffix); ok && len(stem) >= 3 {
				word = stem
			}
		}
		words[i] = word
	}
	return words
}

// rankByIdentifiers scores passages by BM25, with its usual constants, and sorts them.
func rankByIdentifiers(passages []passage, query string) {
	const saturation, lengthWeight = 1.2, 0.75
	wanted := slices.Compact(slices.Sorted(slices.Values(terms(query))))
	counts, lengths := make([][]float64, len(passages)), make([]float64, len(passages))
	holders, meanLength := make([]float64, len(wanted)), 0.0
	for i, p := range passages {
		words := terms(p.path + " " + p.text)
		counts[i], lengths[i] = make([]float64, len(wanted)), float64(len(words))
		meanLength += lengths[i] / float64(len(passages))
		for _, word := range words {
			if w, ok := slices.BinarySearch(wanted, word); ok {
				if counts[i][w]++; counts[i][w] == 1 {
					holders[w]++
				}
			}
		}
	}
	for i := range passages {
		for w, count := range counts[i] {
			if count > 0 {
				rarity := math.Log(1 + (float64(len(passages))-holders[w]+0.5)/(holders[w]+0.5))
				passages[i].score += rarity * count * (saturation + 1) / (count + saturation*(1-lengthWeight+lengthWeight*lengths[i]/meanLength))
			}
		}
	}
	sortByScore(passages)
}

func sortByScore(passages []passage) {
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(b.score, a.score) })
}
