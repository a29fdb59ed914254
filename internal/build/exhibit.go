package build

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/deps"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

const (
	maxListingBytes = 6_000
	// toolUserBytes bounds the files shown to a model that can read others for itself.
	toolUserBytes = 40_000
)

// An exhibit is the files that a prompt quotes, most needed first.
type exhibit struct {
	files *git.Files
	// byHand says that the reader cannot ask for more, and writes that it plans or writes the code.
	byHand, writes bool
	// words are those of the task and the plan, by their weight.
	words   map[string]float64
	paths   []string
	leftOut map[string]bool
}

func newExhibit(files *git.Files, byHand, writes bool) *exhibit {
	return &exhibit{files: files, byHand: byHand, writes: writes, leftOut: map[string]bool{}}
}

func (e *exhibit) add(paths ...string) {
	for _, name := range paths {
		isFile := e.files.Mode(name) == git.ModeFile || e.files.Mode(name) == git.ModeExecutable
		if isFile && !e.leftOut[name] && !deps.IsLock(name) && !slices.Contains(e.paths, name) {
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

// showChanges has the excerpts of large files take in the functions that a patch adds.
func (e *exhibit) showChanges(patch string) {
	for line := range strings.Lines(patch) {
		if added, ok := strings.CutPrefix(line, "+"); ok {
			if match := definition.FindStringSubmatch(added); match != nil {
				e.words[match[1]+match[2]] = asCode
			}
		}
	}
}

// String shows each file whole, or the parts that matter if it is large or the room runs out.
func (e *exhibit) String() string {
	room := toolUserBytes
	if e.byHand {
		room = maxSectionBytes
	}
	var out strings.Builder
	var tooLarge []string
	for _, name := range e.paths {
		if e.files.Size(name) > maxSearchedBytes || room < excerptBytes/4 {
			tooLarge = append(tooLarge, name)
			continue
		}
		content, err := e.files.Read(name)
		decoded := text.Decode(content)
		if err != nil || strings.ContainsRune(decoded, 0) {
			continue
		}
		shown := quoted(strings.TrimPrefix(path.Ext(name), "."), decoded, len(decoded))
		if len(decoded) > min(room, largeFileBytes) {
			shown = excerpt(name, decoded, e.words, min(room, excerptBytes))
		}
		room -= len(shown)
		fmt.Fprintf(&out, "## %s\n\n%s\n", name, shown)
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
