package textdiff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A Splice replaces the bytes [Start, End) of a text.
type Splice struct {
	Start, End int
	Text       string
}

// Collides reports whether two different splices cannot both apply: they overlap, or one inserts
// at the spot where the other starts, so that their order would be a guess.
func (s Splice) Collides(other Splice) bool {
	return s != other && (s.Start == other.Start || s.Start < other.End && other.Start < s.End)
}

// Splices returns whole-line splices that turn before into after.
func Splices(before, after []byte) []Splice {
	return splicesOf(Lines(before), Lines(after))
}

func splicesOf(oldLines, newLines []string) []Splice {
	offsets := make([]int, len(oldLines)+1)
	for i, line := range oldLines {
		offsets[i+1] = offsets[i] + len(line)
	}
	var splices []Splice
	for _, h := range Compare(oldLines, newLines) {
		if h.OldEnd-h.OldStart != h.NewEnd-h.NewStart {
			splices = append(splices, Splice{offsets[h.OldStart], offsets[h.OldEnd], strings.Join(newLines[h.NewStart:h.NewEnd], "")})
			continue
		}
		for i := h.OldStart; i < h.OldEnd; i++ {
			splices = append(splices, Splice{offsets[i], offsets[i+1], newLines[h.NewStart+i-h.OldStart]})
		}
	}
	return splices
}

// Apply returns content with the splices made, equal ones once. It fails if they collide or do not fit.
func Apply(content []byte, splices []Splice) (result []byte, ok bool) {
	splices = slices.Compact(slices.SortedFunc(slices.Values(splices), func(a, b Splice) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	}))
	result = make([]byte, 0, len(content))
	done := 0
	for i, s := range splices {
		if s.Start < done || s.End < s.Start || s.End > len(content) || i > 0 && s.Collides(splices[i-1]) {
			return nil, false
		}
		result = append(append(result, content[done:s.Start]...), s.Text...)
		done = s.End
	}
	return append(result, content[done:]...), true
}

// Merge combines two versions of base, unless they change the same lines in different ways.
func Merge(base, ours, theirs []byte) (merged []byte, ok bool) {
	return Apply(base, append(Splices(base, ours), Splices(base, theirs)...))
}

var wordOrGap = regexp.MustCompile(`(?s)[\pL\pN_]+|.`)

// MergeWords is Merge for versions that may change different words of one line.
func MergeWords(base, ours, theirs []byte) (merged []byte, ok bool) {
	var splices []Splice
	for _, version := range [][]byte{ours, theirs} {
		for _, lines := range Splices(base, version) {
			old := string(base[lines.Start:lines.End])
			for _, s := range splicesOf(wordOrGap.FindAllString(old, -1), wordOrGap.FindAllString(lines.Text, -1)) {
				splices = append(splices, Splice{lines.Start + s.Start, lines.Start + s.End, s.Text})
			}
		}
	}
	return Apply(base, splices)
}

// Unified returns a unified diff of one file. A nil side stands for an absent file.
func Unified(path string, before, after []byte) string {
	oldName, newName := "a/"+path, "b/"+path
	if before == nil {
		oldName = "/dev/null"
	}
	if after == nil {
		newName = "/dev/null"
	}
	oldLines, newLines := Lines(before), Lines(after)
	var edits []udiff.Edit
	line, offset := 0, 0
	advance := func(to int) int {
		for ; line < to; line++ {
			offset += len(oldLines[line])
		}
		return offset
	}
	for _, h := range Compare(oldLines, newLines) {
		edits = append(edits, udiff.Edit{Start: advance(h.OldStart), End: advance(h.OldEnd), New: strings.Join(newLines[h.NewStart:h.NewEnd], "")})
	}
	// ToUnified fails only on edits that overlap or do not fit, which hunks never do.
	diff, _ := udiff.ToUnified(oldName, newName, string(before), edits, udiff.DefaultContextLines)
	return diff
}
