package snapshot

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var spellings = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "cancell", "cancel")

// Fold drops what differs between two writings of the same words: case, spacing, the shape of
// quotes, invisible characters, and the second l of "cancelled".
func Fold(s string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(s))
	return spellings.Replace(cases.Fold().String(visible))
}

// Mentions returns the first of phrases that occurs in s once both are folded, or "".
func Mentions(s string, phrases []string) string {
	if len(phrases) == 0 {
		return ""
	}
	folded := Fold(s)
	for _, phrase := range phrases {
		if wanted := Fold(phrase); wanted != "" && strings.Contains(folded, wanted) {
			return phrase
		}
	}
	return ""
}
