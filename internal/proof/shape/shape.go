// Package shape tells which fixes are alike, so that a person can read one for all.
//
// A shape is a rule, and the kinds of token that its edit takes away and brings. Names and literals are
// one kind, and order and repetition do not count: dict(a=1) to {"a": 1} and dict(b=x) to {"b": x} are alike.
package shape

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// A Shape describes one fix.
type Shape struct {
	// ID is the same for like fixes, in every run.
	ID string `json:"id"`
	// Literal means that a string or a number gave way to another.
	Literal bool `json:"literal,omitempty"`
	// Size counts the tokens that went and came.
	Size int `json:"size"`
}

// reach is how far from an edit its line is read, and how near two edits must be to be read as one.
const reach = 200

// A Reader gives the shapes of edits to one tree. It is for one goroutine.
type Reader struct {
	// Content returns a file as it is before the edits.
	Content func(path string) []byte
	// texts holds, in order, where each file's strings and comments lie. They are read whole or not at all.
	texts map[string][]span
}

type span struct{ start, end int }

// A word is a token as written, with the kind that stands for it in a shape.
type word struct {
	kind, text string
	literal    bool
}

// Of returns the shape of a rule's edits.
func (r *Reader) Of(rule string, edits []textdiff.Edit) Shape {
	balance := map[word]int{}
	for _, near := range together(edits) {
		path := near[0].Path
		around := r.widen(path, span{near[0].Start, near[len(near)-1].End})
		for i := range near {
			near[i].Start, near[i].End = near[i].Start-around.start, near[i].End-around.start
		}
		before := r.Content(path)[around.start:around.end]
		after, _ := textdiff.Apply(before, near)
		for _, w := range r.words(path, before) {
			balance[w]--
		}
		for _, w := range r.words(path, after) {
			balance[w]++
		}
	}
	var shape Shape
	kinds := map[string]bool{}
	var lostLiteral, newLiteral bool
	for w, n := range balance {
		if n != 0 {
			kinds[fmt.Sprint(n > 0, w.kind)] = true
			shape.Size += max(n, -n)
		}
		lostLiteral, newLiteral = lostLiteral || w.literal && n < 0, newLiteral || w.literal && n > 0
	}
	shape.Literal = lostLiteral && newLiteral
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %t %q", rule, shape.Literal, slices.Sorted(maps.Keys(kinds))))
	shape.ID = fmt.Sprintf("%x", sum[:4])
	return shape
}

// together groups copies of the edits that lie near each other.
func together(edits []textdiff.Edit) (groups [][]textdiff.Edit) {
	edits = slices.Clone(edits)
	sort.SliceStable(edits, func(a, b int) bool {
		return edits[a].Path < edits[b].Path || edits[a].Path == edits[b].Path && edits[a].Start < edits[b].Start
	})
	for i, edit := range edits {
		if i == 0 || edits[i-1].Path != edit.Path || edit.Start-edits[i-1].End > reach {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], edit)
	}
	return groups
}

// widen extends some bytes to their lines, and to the strings and comments that those begin or end in.
func (r *Reader) widen(path string, s span) span {
	content := r.Content(path)
	for least := max(s.start-reach, 0); s.start > least && content[s.start-1] != '\n'; {
		s.start--
	}
	for most := min(s.end+reach, len(content)); s.end < most && content[s.end] != '\n'; {
		s.end++
	}
	texts := r.textsOf(path)
	for i := sort.Search(len(texts), func(i int) bool { return texts[i].end > s.start }); i < len(texts) && texts[i].start < s.end; i++ {
		s = span{min(s.start, texts[i].start), max(s.end, texts[i].end)}
	}
	return s
}

func (r *Reader) textsOf(path string) []span {
	texts, known := r.texts[path]
	if known || len(r.Content(path)) > source.MaxBytes {
		return texts
	}
	tokens, comments := source.Lex(path, string(r.Content(path)))
	for _, token := range tokens {
		if token.Kind == source.String {
			texts = append(texts, span{token.Offset, token.End})
		}
	}
	for _, comment := range comments {
		texts = append(texts, span{comment.Offset, comment.Offset + len(comment.Text)})
	}
	slices.SortFunc(texts, func(a, b span) int { return a.start - b.start })
	if r.texts == nil {
		r.texts = map[string][]span{}
	}
	r.texts[path] = texts
	return texts
}

// words cuts some lines of a file into words.
func (r *Reader) words(path string, code []byte) (words []word) {
	content := r.Content(path)
	if source.LanguageOf(path, content) == source.Shell {
		return shellWords(string(code))
	}
	// A script with no extension is known by its first line, which is alike on both sides.
	first, _, _ := bytes.Cut(content[:min(len(content), reach)], []byte("\n"))
	if bytes.HasPrefix(first, []byte("#!")) {
		code = slices.Concat(first, []byte("\n"), code)
	}
	tokens, comments := source.Lex(path, string(code))
	for _, token := range tokens {
		w := word{kind: token.Text, text: token.Prefix + token.Text, literal: token.IsLiteral()}
		if w.literal || token.Kind == source.Name {
			w.kind = "_"
		}
		words = append(words, w)
	}
	for _, comment := range comments {
		words = append(words, word{kind: "comment", text: comment.Text})
	}
	return words
}

// shellWord matches a line of comment, a name or number, or a sign.
var shellWord = regexp.MustCompile(`(?m)^[ \t]*(#.*)|([\pL\pN_]+)|\S`)

// shellWords reads inside strings as it does outside them: in a shell both hold code, and a bare word is a string.
func shellWords(code string) (words []word) {
	for _, match := range shellWord.FindAllStringSubmatch(code, -1) {
		switch {
		case match[1] != "":
			words = append(words, word{kind: "comment", text: match[1]})
		case match[2] != "":
			words = append(words, word{kind: "_", text: match[2], literal: true})
		default:
			words = append(words, word{kind: match[0], text: match[0]})
		}
	}
	return words
}
