package build

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

const (
	maxListingBytes = 6_000
	// smallProjectBytes is how much source a chat window is given whole, as it cannot ask for more.
	smallProjectBytes = 30_000
	// toolUserBytes bounds the files shown to a model that can read others for itself.
	toolUserBytes = 40_000
)

// An exhibit is the files that a prompt quotes, most needed first.
type exhibit struct {
	files   *git.Files
	byHand  bool
	paths   []string
	leftOut map[string]bool
}

func newExhibit(files *git.Files, byHand bool) *exhibit {
	return &exhibit{files: files, byHand: byHand, leftOut: map[string]bool{}}
}

func (e *exhibit) add(paths ...string) {
	for _, name := range paths {
		if mode := e.files.Mode(name); (mode == git.ModeFile || mode == git.ModeExecutable) && !e.leftOut[name] && !slices.Contains(e.paths, name) {
			e.paths = append(e.paths, name)
		}
	}
}

// addChanged adds the changed files, but for those that the base lacks, which a diff shows whole.
func (e *exhibit) addChanged(base *git.Files, changed []string) {
	for _, name := range changed {
		e.leftOut[name] = base.Mode(name) == 0
	}
	e.add(changed...)
}

// addRelevant adds the files that match a glob, and those that a text names by path, or by a name
// that only one file has.
func (e *exhibit) addRelevant(globs []string, about string) {
	words := map[string]bool{}
	for _, word := range strings.FieldsFunc(about, isPathBreak) {
		words[strings.TrimPrefix(strings.TrimRight(word, "."), "./")] = true
	}
	namesakes := map[string]int{}
	for _, name := range e.files.Paths() {
		namesakes[path.Base(name)]++
	}
	var sources []string
	var size int64
	for _, name := range e.files.Paths() {
		base := path.Base(name)
		isNamed := words[name] && name != base || words[base] && strings.Contains(base, ".") && (name == base || namesakes[base] == 1) ||
			strings.Contains(name, " ") && strings.Contains(about, name)
		// A hidden file may hold secrets, and a model's words are no reason to send it anywhere.
		if isNamed && !strings.HasPrefix(base, ".") || slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			e.add(name)
		}
		if source.LanguageOf(name, nil) != source.Other && !strings.Contains("/"+name, "/.") {
			sources, size = append(sources, name), size+e.files.Size(name)
		}
	}
	if e.byHand && size <= smallProjectBytes {
		e.add(sources...)
	}
}

func isPathBreak(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("`'\"()[]<>,;:*|!?", r)
}

// String shows whole files only, since an answer made from half a file would lose the other half.
func (e *exhibit) String() string {
	room := int64(toolUserBytes)
	if e.byHand {
		room = maxSectionBytes
	}
	var out strings.Builder
	var tooLarge []string
	for _, name := range e.paths {
		if e.files.Size(name) > room {
			tooLarge = append(tooLarge, name)
			continue
		}
		content, err := e.files.Read(name)
		if decoded := text.Decode(content); err == nil && !strings.ContainsRune(decoded, 0) {
			room -= int64(len(content))
			fmt.Fprintf(&out, "## %s\n\n%s\n", name, quoted(strings.TrimPrefix(path.Ext(name), "."), decoded, len(decoded)))
		}
	}
	if tooLarge != nil {
		fmt.Fprintf(&out, "Left out for their size: %s\n", text.Clip(strings.Join(tooLarge, ", "), maxListingBytes))
	}
	return out.String()
}

// listing names the project's files by folder, or in a large project only the upper folders.
func listing(files *git.Files) string {
	byFolder := map[string][]string{}
	var folders []string
	for _, name := range files.Paths() {
		dir := path.Dir(name)
		if byFolder[dir] == nil {
			folders = append(folders, dir)
		}
		byFolder[dir] = append(byFolder[dir], path.Base(name))
	}
	slices.Sort(folders)
	var whole, brief strings.Builder
	for _, dir := range folders {
		fmt.Fprintf(&whole, "%s/: %s\n", dir, strings.Join(byFolder[dir], " "))
	}
	if whole.Len() <= maxListingBytes {
		return quoted("text", whole.String(), maxListingBytes)
	}
	slices.SortStableFunc(folders, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, dir := range folders {
		fmt.Fprintf(&brief, "%s/: %s\n", dir, text.Count(len(byFolder[dir]), "file"))
	}
	return quoted("text", brief.String(), maxListingBytes)
}
