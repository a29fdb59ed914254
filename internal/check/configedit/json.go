package configedit

import (
	"encoding/json"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// jsonSyntax is JSON with comments and trailing commas.
type jsonSyntax struct{}

func (jsonSyntax) decode(text string) (values map[string]any, err error) {
	tokens, _ := source.Lex("config.js", text)
	var strict strings.Builder
	for i, t := range tokens {
		if i > 0 && tokens[i-1].End < t.Offset {
			strict.WriteByte(' ')
		}
		if !t.Is(",") || !tokens.At(i+1).Closes() {
			strict.WriteString(text[t.Offset:t.End])
		}
	}
	err = json.Unmarshal([]byte(strict.String()), &values)
	return values, err
}

func (jsonSyntax) root(text string) bracketed {
	tokens, _ := source.Lex("config.js", text)
	return valueAt(text, tokens, 0)
}

func (s jsonSyntax) insert(text string, key []string, index int, item string) string {
	return s.root(text).list(key).insertWord(index, item, `"`)
}

func (s jsonSyntax) remove(text string, key []string, index int) string {
	return s.root(text).list(key).remove(index)
}

func (s jsonSyntax) set(text string, key []string, value any) string {
	return s.root(text).set(key, value, style{pair: "%q: %s", step: indentStep(text)})
}
