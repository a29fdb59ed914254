package answer

import (
	"regexp"
	"strings"
)

// A Kind is what a plan says of its change, which decides the evidence that the code needs.
type Kind string

// The kinds.
const (
	Feature  Kind = "feature"
	Refactor Kind = "refactor"
	Docs     Kind = "docs"
)

var kindLine = regexp.MustCompile(`(?im)^[^\pL\n]*kind(?: of change)?[*_\x60 ]*:[*_\x60 ]*` +
	`(feature|refactor|doc)(?:ing|s|umentation)?[*_\x60 ]*(?:$|[-—.(,;:])`)

// KindOf reads a plan's line "Kind: …". A plan that has none, or has two that differ, is for a feature.
func KindOf(plan string) Kind {
	kinds := map[string]Kind{"refactor": Refactor, "doc": Docs}
	var kind Kind
	for _, match := range kindLine.FindAllStringSubmatch(plan, -1) {
		said, ok := kinds[strings.ToLower(match[1])]
		if !ok || kind != "" && kind != said {
			return Feature
		}
		kind = said
	}
	if kind == "" {
		return Feature
	}
	return kind
}
