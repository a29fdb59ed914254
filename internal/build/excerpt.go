package build

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

const (
	// A file over largeFileBytes is shown in parts, of excerptBytes in all.
	largeFileBytes = 40_000
	excerptBytes   = 16_000

	headLines, tailLines, linesAround = 40, 25, 4
	maxDefinitionLines, maxUses       = 120, 8
)

// excerpt shows the start and the end of a file, the definitions of the words, and the lines around the
// places that use them, rarest word first.
func excerpt(name, content string, words map[string]float64, room int) string {
	lines := textdiff.Lines([]byte(content))
	shown := make([]bool, len(lines))
	show := func(first, last int) {
		first, last = max(first, 1), min(last, len(lines))
		size := 0
		for i := first - 1; i < last; i++ {
			if !shown[i] {
				size += len(lines[i])
			}
		}
		if size > room {
			return
		}
		room -= size
		for i := first - 1; i < last; i++ {
			shown[i] = true
		}
	}
	show(1, headLines)
	show(len(lines)-tailLines+1, len(lines))
	uses := map[string][]int{}
	for i, line := range lines {
		for w := range wordsOf(line) {
			if words[w] > 0 {
				uses[w] = append(uses[w], i+1)
			}
		}
	}
	file := source.Parse(name, []byte(content))
	defined := map[string][]*source.Statement{}
	var outline []string
	for _, s := range definitions(file) {
		if defined[nameOf(s)] = append(defined[nameOf(s)], s); s.Parent == nil {
			outline = append(outline, nameOf(s))
		}
	}
	worth := func(w string) float64 { return words[w] * float64(1+3*min(len(defined[w]), 1)) / float64(len(uses[w])) }
	byWorth := func(a, b string) int { return cmp.Or(cmp.Compare(worth(b), worth(a)), cmp.Compare(a, b)) }
	for _, w := range slices.SortedFunc(maps.Keys(uses), byWorth) {
		for _, s := range defined[w][:min(len(defined[w]), 2)] {
			show(s.Line-linesAround, min(s.End, s.Line+maxDefinitionLines)+linesAround)
			show(s.End-linesAround, s.End+linesAround)
		}
		if words[w] < asCode || len(uses[w]) > maxUses && defined[w] == nil {
			continue
		}
		for _, line := range uses[w][:min(len(uses[w]), maxUses)] {
			if s := file.Around(line); s != nil && s.Function() != nil && s.Function().End-s.Function().Line < headLines {
				show(s.Function().Line-linesAround, s.Function().End+linesAround)
			}
			show(line-linesAround, line+linesAround)
		}
	}
	return writeParts(name, lines, shown, outline)
}

func writeParts(name string, lines []string, shown []bool, outline []string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Only parts of its %d lines are shown, so change it with edits and never give it whole.\n\n", len(lines))
	for first := 0; first < len(lines); first++ {
		if !shown[first] {
			continue
		}
		last := first
		for last < len(lines) && shown[last] {
			last++
		}
		part := strings.Join(lines[first:last], "")
		fmt.Fprintf(&out, "Lines %d to %d:\n%s\n", first+1, last, quoted(strings.TrimPrefix(path.Ext(name), "."), part, len(part)))
		first = last
	}
	if outline != nil {
		fmt.Fprintf(&out, "It defines, in this order:\n%s", quoted("text", strings.Join(outline, " "), maxListingBytes/2))
	}
	return out.String()
}
