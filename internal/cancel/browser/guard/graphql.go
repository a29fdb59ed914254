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

// onlyQueries reports whether a body holds the text of GraphQL queries and nothing else. A persisted
// operation comes without its text, so it may be anything.
func onlyQueries(body string) bool {
	if !strings.HasPrefix(strings.TrimSpace(body), "[") {
		body = "[" + body + "]"
	}
	var batch []map[string]any
	// Servers disagree on which of two "query" keys counts.
	if json.Unmarshal([]byte(body), &batch) != nil || len(batch) == 0 || repeatsQueryKey(body) {
		return false
	}
	return !slices.ContainsFunc(batch, func(call map[string]any) bool { return !isQuery(call) })
}

// mutates reports whether a text is a GraphQL document with a mutation.
func mutates(source string) bool {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: source}, maxGraphQLTokens)
	return err == nil && slices.ContainsFunc(document.Operations, func(operation *ast.OperationDefinition) bool {
		return operation.Operation == ast.Mutation
	})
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
