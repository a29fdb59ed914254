// Package owners reads a CODEOWNERS file as GitHub does: the last pattern that matches a path names its
// owners, and a line with a mistake counts for nothing.
package owners

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Places are where the file may be, from the top of the repository. Only the first that exists counts.
var Places = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

// MaxBytes is the size from which GitHub ignores the file.
const MaxBytes = 3 << 20

// A File is the rules of a CODEOWNERS file.
type File []rule

type rule struct {
	globs  []string
	owners []string
}

var (
	// A field ends at a space that has no backslash before it.
	field = regexp.MustCompile(`(?:\\.|[^\s\\])+`)
	owner = regexp.MustCompile(`^(@[\w-]+(/[\w.-]+)?|[^@\s]+@[^@\s]+\.[^@\s]+)$`)
	// Of gitignore's syntax, GitHub takes no negation, no escaped # and no range.
	unsupported = regexp.MustCompile(`^(!|\\#)|(^|[^\\])\[`)
	// Braces are plain characters in a pattern.
	escapeBraces = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
)

// Parse reads the text of a CODEOWNERS file.
func Parse(content string) (file File) {
	spellings := map[string]string{} // Case tells no two owners apart.
	for line := range strings.Lines(content) {
		fields := field.FindAllString(line, -1)
		if comment := slices.IndexFunc(fields, func(f string) bool { return f[0] == '#' }); comment >= 0 {
			fields = fields[:comment]
		}
		if len(fields) == 0 || unsupported.MatchString(fields[0]) ||
			slices.ContainsFunc(fields[1:], func(f string) bool { return !owner.MatchString(f) }) {
			continue
		}
		for i, name := range fields[1:] {
			key := strings.ToLower(name)
			spellings[key] = cmp.Or(spellings[key], name)
			fields[i+1] = spellings[key]
		}
		file = append(file, rule{globsOf(fields[0]), slices.Compact(slices.Sorted(slices.Values(fields[1:])))})
	}
	return file
}

// globsOf spells out which files a pattern matches.
func globsOf(pattern string) []string {
	glob, folder := strings.CutSuffix(escapeBraces.Replace(pattern), "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "/")
	switch {
	case folder:
		return []string{glob + "/**/*"}
	// Unlike in gitignore, docs/* stops at the files of docs itself.
	case glob == "*", strings.HasSuffix(glob, "/*"):
		return []string{glob}
	case strings.HasSuffix(glob, "/**"):
		return []string{glob + "/*"}
	}
	return []string{glob, glob + "/**/*"}
}

// Of returns the owners of a path from the top of the repository, sorted. It may have none.
func (f File) Of(path string) []string {
	for _, r := range slices.Backward(f) {
		if slices.ContainsFunc(r.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }) {
			return r.owners
		}
	}
	return nil
}
