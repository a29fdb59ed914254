package proof

import (
	"slices"

	"github.com/pawl/pawl/internal/proof/compare"
)

// CanCompare reports whether old and new can be run side by side in a file's language.
func CanCompare(path string) bool {
	return slices.ContainsFunc(languages, func(l compare.Language) bool { return l.Reads(path) })
}
