package check

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/failure"
)

// cleanGlobs checks globs from pawl.yaml, and makes "./gen/" and "/gen" mean "gen".
func cleanGlobs(written []string) ([]string, error) {
	var globs []string
	for _, glob := range written {
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return nil, failure.Usage("%q is not a glob", glob).Try("write one such as %q", "src/**/*.go")
		}
		globs = append(globs, path.Join(".", glob))
	}
	return globs, nil
}

// matchesAny reports whether a glob matches the file, or a folder that holds it.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return glob == "." || glob == name || doublestar.MatchUnvalidated(glob, name) ||
			path.Base(glob) != "*" && doublestar.MatchUnvalidated(glob+"/**", name)
	})
}
