package modeltest

import (
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// TokensPerText is what a Server counts for each text that it embeds.
const TokensPerText = 5

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// Embedded returns every text that the server was asked to embed.
func (s *Server) Embedded() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.embedded)
}

func (s *Server) embed(api API, body []byte) object {
	texts := stringsOf(gjson.GetBytes(body, "input"))
	if api == Gemini {
		texts = stringsOf(gjson.GetBytes(body, "requests.#.content.parts.0.text"))
	}
	s.mu.Lock()
	s.embedded = append(s.embedded, texts...)
	s.mu.Unlock()

	var list []object
	for i, text := range texts {
		if api == Gemini {
			list = append(list, object{"values": bagOfWords(text)})
		} else {
			list = append(list, object{"object": "embedding", "index": i, "embedding": bagOfWords(text)})
		}
	}
	tokens := len(texts) * TokensPerText
	if api == Gemini {
		return object{"embeddings": list, "usageMetadata": object{"promptTokenCount": tokens}}
	}
	return object{"object": "list", "model": ModelName, "data": list, "usage": object{"prompt_tokens": tokens, "total_tokens": tokens}}
}

// bagOfWords puts texts that share words near each other.
func bagOfWords(text string) []float32 {
	vector := make([]float32, 256)
	for _, w := range word.FindAllString(text, -1) {
		vector[crc32.ChecksumIEEE([]byte(strings.ToLower(w)))%uint32(len(vector))]++
	}
	return vector
}
