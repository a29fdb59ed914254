package codetools

import (
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/agent"
)

// ruleDocBytes bounds a rule's documentation in the first message.
const ruleDocBytes = 600

// Ruff and Clippy document a rule under these headings.
var (
	whatItDoes = regexp.MustCompile(`(?s)#+ What it does\s+(.*?)(?:\n\n|\n#|$)`)
	// beforeAndAfter matches the first example with its correction.
	beforeAndAfter = regexp.MustCompile("(?s)#+ Examples?\\s+```[^\n]*\n(.*?)```\\s*(?i:use instead|could be|simplify to|can be)[^\n]*\\s+```[^\n]*\n(.*?)```")
)

// analyzerFlags matches the list of settings in go vet's documentation, which no fix may use.
var analyzerFlags = regexp.MustCompile(`Analyzer flags:\n\n([ \t].*\n)+\n`)

// gistOfRule fits a rule's documentation into its cap. The example comes last there and helps most, so
// the reasoning gives way to it.
func gistOfRule(doc string) string {
	what, example := whatItDoes.FindStringSubmatch(doc), beforeAndAfter.FindStringSubmatch(doc)
	if what == nil {
		return agent.Fit(analyzerFlags.ReplaceAllString(doc, ""), ruleDocBytes)
	}
	if example != nil {
		opening, after := strings.Join(strings.Fields(what[1]), " "), strings.TrimSpace(example[2])
		both := opening + "\nFor example:\n" + example[1] + "becomes:\n" + after
		for _, gist := range []string{both, opening + "\nCode that keeps to it:\n" + after} {
			if agent.WireSize(gist) <= ruleDocBytes {
				return gist
			}
		}
	}
	doc, _, _ = strings.Cut(doc, "\n## Example")
	if at := whatItDoes.FindStringSubmatchIndex(doc); at != nil {
		doc = doc[at[2]:]
	}
	return agent.Fit(strings.TrimSpace(doc), ruleDocBytes)
}
