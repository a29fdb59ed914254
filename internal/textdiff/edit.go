package textdiff

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// An Edit replaces the bytes [Start, End) of a file. Its text may be in any encoding.
type Edit struct {
	Path       string
	Start, End int
	Text       string
}

// storedEdit holds the text as bytes, since a JSON string keeps only UTF-8.
type storedEdit struct {
	Path  string `json:"path"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  []byte `json:"text"`
}

// MarshalJSON implements json.Marshaler.
func (e Edit) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedEdit{e.Path, e.Start, e.End, []byte(e.Text)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (e *Edit) UnmarshalJSON(data []byte) error {
	var stored storedEdit
	err := json.Unmarshal(data, &stored)
	*e = Edit{stored.Path, stored.Start, stored.End, string(stored.Text)}
	return err
}

// Collides reports whether two different edits of one file cannot both apply: they overlap, or one inserts
// at the spot where the other starts, so that their order would be a guess.
func (e Edit) Collides(other Edit) bool {
	return e != other && (e.Start == other.Start || e.Start < other.End && other.Start < e.End)
}

// Edits returns whole-line edits that turn a file's content before into after.
func Edits(path string, before, after []byte) []Edit {
	return editsOf(path, 0, Lines(before), Lines(after))
}

// editsOf compares the pieces of a text that starts at the given offset of its file.
func editsOf(path string, start int, before, after []string) []Edit {
	offsets := append(make([]int, 0, len(before)+1), start)
	for i, piece := range before {
		offsets = append(offsets, offsets[i]+len(piece))
	}
	var edits []Edit
	for _, h := range Compare(before, after) {
		if h.OldEnd-h.OldStart != h.NewEnd-h.NewStart {
			edits = append(edits, Edit{path, offsets[h.OldStart], offsets[h.OldEnd], strings.Join(after[h.NewStart:h.NewEnd], "")})
			continue
		}
		for i := h.OldStart; i < h.OldEnd; i++ {
			edits = append(edits, Edit{path, offsets[i], offsets[i+1], after[h.NewStart+i-h.OldStart]})
		}
	}
	return edits
}

var wordOrGap = regexp.MustCompile(`(?s)[\pL\pN_]+|.`)

// Words returns edits of single words and signs that do to content what e does.
func (e Edit) Words(content []byte) []Edit {
	return editsOf(e.Path, e.Start, wordOrGap.FindAllString(string(content[e.Start:e.End]), -1), wordOrGap.FindAllString(e.Text, -1))
}

// Apply returns a file's content with its edits made, equal ones once. It fails if they collide or do not fit.
func Apply(content []byte, edits []Edit) (result []byte, ok bool) {
	if edits = inOrder(edits); !fit(content, edits) {
		return nil, false
	}
	result = make([]byte, 0, len(content))
	done := 0
	for _, e := range edits {
		result = append(append(result, content[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(result, content[done:]...), true
}

func inOrder(edits []Edit) []Edit {
	return slices.Compact(slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }))
}

// fit reports whether edits, which are in order, lie within content and do not collide.
func fit(content []byte, edits []Edit) bool {
	done := 0
	for i, e := range edits {
		within := done <= e.Start && e.Start <= e.End && e.End <= len(content)
		if !within || i > 0 && e.Collides(edits[i-1]) {
			return false
		}
		done = e.End
	}
	return true
}

// Merge combines two versions of base, unless they change the same lines in different ways.
func Merge(base, ours, theirs []byte) (merged []byte, ok bool) {
	return Apply(base, append(Edits("", base, ours), Edits("", base, theirs)...))
}

// MergeWords is Merge for versions that may change different words of one line.
func MergeWords(base, ours, theirs []byte) (merged []byte, ok bool) {
	var edits []Edit
	for _, lines := range append(Edits("", base, ours), Edits("", base, theirs)...) {
		edits = append(edits, lines.Words(base)...)
	}
	return Apply(base, edits)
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
