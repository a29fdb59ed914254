package fix

import (
	"context"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

// sources reads each file of a tree once, and finds lines in it. It is for one goroutine.
type sources struct {
	*git.Files
	read map[string]*sourceFile
}

type sourceFile struct {
	// content is nil if the tree has no such file.
	content []byte
	// starts holds the offset of each line.
	starts []int
}

func (j *Job) sources(ctx context.Context, tree git.Tree) (*sources, error) {
	files, err := j.Repo.Files(ctx, tree)
	return newSources(files), err
}

func newSources(files *git.Files) *sources {
	return &sources{Files: files, read: map[string]*sourceFile{}}
}

func (s *sources) file(path string) *sourceFile {
	if file, ok := s.read[path]; ok {
		return file
	}
	content, _ := s.Read(path) // A patch may create the file.
	s.read[path] = newSourceFile(content)
	return s.read[path]
}

func newSourceFile(content []byte) *sourceFile {
	file := &sourceFile{content: content, starts: []int{0}}
	for i, b := range content {
		if b == '\n' {
			file.starts = append(file.starts, i+1)
		}
	}
	return file
}

// lines returns the first and last line that an edit touches, counted from 1.
func (s *sources) lines(e textdiff.Edit) (first, last int) {
	starts := s.file(e.Path).starts
	return sort.SearchInts(starts, e.Start+1), sort.SearchInts(starts, max(e.End, e.Start+1))
}

const diffContext = 3

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(,\d+)? \+(\d+)`)

// diff returns a patch as a unified diff. It compares only the stretch that the patch edits, as a
// file may have thousands of patches.
func (s *sources) diff(p *patch) string {
	var out strings.Builder
	for _, path := range p.paths() {
		file := s.file(path)
		top, bottom := len(file.starts), 1
		for _, e := range p.Edits {
			if first, last := s.lines(e); e.Path == path {
				top, bottom = min(top, max(first-diffContext, 1)), max(bottom, last+diffContext+1)
			}
		}
		start, end := file.starts[top-1], len(file.content)
		if bottom < len(file.starts) {
			end = file.starts[bottom]
		}
		var shifted []textdiff.Edit
		for _, e := range p.Edits {
			if e.Path == path {
				shifted = append(shifted, textdiff.Edit{Start: e.Start - start, End: e.End - start, Text: e.Text})
			}
		}
		before, shifted := textdiff.Abridge(file.content[start:end], shifted)
		if after, ok := textdiff.Apply(before, shifted); ok {
			out.WriteString(shiftHunks(textdiff.Unified(path, before, after), top-1))
		}
	}
	return out.String()
}

func shiftHunks(diff string, lines int) string {
	return hunkHeader.ReplaceAllStringFunc(diff, func(header string) string {
		parts := hunkHeader.FindStringSubmatch(header)
		oldLine, _ := strconv.Atoi(parts[1])
		newLine, _ := strconv.Atoi(parts[3])
		return fmt.Sprintf("@@ -%d%s +%d", oldLine+lines, parts[2], newLine+lines)
	})
}
