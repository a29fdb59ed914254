package guard

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

const maxGraphQLTokens = 20_000

var graphQLKeys = []string{"query", "variables", "operationName", "extensions"}

// graphQL names the operations in a request's body, and reports whether it holds queries and
// nothing else. A persisted operation comes without its text, so it may be anything.
func graphQL(body string) (names string, onlyQueries bool) {
	if !strings.HasPrefix(strings.TrimSpace(body), "[") {
		body = "[" + body + "]"
	}
	var batch []map[string]any
	if json.Unmarshal([]byte(body), &batch) != nil {
		return "", false
	}
	var found []string
	// Servers disagree on which of two "query" keys counts.
	onlyQueries = len(batch) > 0 && !repeatsQueryKey(body)
	for _, call := range batch {
		if name, ok := call["operationName"].(string); ok && name != "" {
			found = append(found, name)
		}
		onlyQueries = onlyQueries && isQuery(call)
	}
	return strings.Join(found, ", "), onlyQueries
}

func isQuery(call map[string]any) bool {
	for key := range call {
		if !slices.Contains(graphQLKeys, key) {
			return false
		}
	}
	source, _ := call["query"].(string)
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: source}, maxGraphQLTokens)
	if err != nil || len(document.Operations) == 0 {
		return false
	}
	return !slices.ContainsFunc(document.Operations, func(operation *ast.OperationDefinition) bool {
		return operation.Operation != ast.Query
	})
}

// occurrences counts how often a key is decoded into it.
type occurrences int

func (o *occurrences) UnmarshalJSON([]byte) error {
	*o++
	return nil
}

func repeatsQueryKey(batch string) bool {
	type call struct {
		Query occurrences `json:"query"`
	}
	var calls []call
	return json.Unmarshal([]byte(batch), &calls) != nil || slices.ContainsFunc(calls, func(c call) bool { return c.Query > 1 })
}
