package repeat

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A symbol is a token, or the tokens in a hole, on one side of an example.
type symbol struct {
	Part
	first, end int
	// open and shut stand around a hole's value where it is only part of a token, as quotes do.
	open, shut string
}

// A side is the lines of an example before the fix, or after it.
type side struct {
	*File
	symbols []symbol
}

// An example is one fix as it is being generalised.
type example struct {
	before, after side
	// holes holds the tokens that filled each hole.
	holes [][]string
	// prefix and suffix count the symbols at each end that the template leaves out.
	prefix, suffix int
}

// generalise makes a template of some lines and what a fix made of them. Its Line counts from 1 in those lines.
func generalise(before, after *File) (t Template, ok bool) {
	sameText := func(a, b source.Comment) bool { return a.Text == b.Text }
	if len(before.tokens) == 0 || max(len(before.tokens), len(after.tokens)) > maxTokens ||
		!slices.EqualFunc(before.comments, after.comments, sameText) {
		return t, false
	}
	e := &example{before: side{File: before}, after: side{File: after}}
	e.findHoles()
	e.placeHoles()
	e.narrow()
	old, fresh := e.core(e.before), e.core(e.after)
	if len(old) == 0 || e.before.commentIn(old) || e.after.commentIn(fresh) || e.invents(old, fresh) {
		return t, false
	}
	for _, s := range old {
		t.Before = append(t.Before, s.Part)
	}
	t.Before[0].Breaks, t.Line, t.After = false, before.tokens[old[0].first].Line, e.after.pieces(fresh)
	return t, t.size() > 0
}

func (f *File) words(i, end int) (words []string) {
	for ; i < min(end, len(f.tokens)); i++ {
		words = append(words, f.raw(i, i+1))
	}
	return words
}

// has reports whether some tokens stand at i, and not as a field of something else.
func (f *File) has(i int, words []string) bool {
	return !f.tokens.At(i-1).In(selectors) && slices.Equal(f.words(i, i+len(words)), words)
}

func (f *File) anywhere(holds func(i int) bool) bool {
	for i := range f.tokens {
		if holds(i) {
			return true
		}
	}
	return false
}

// findHoles reads the old side, and makes a hole of each longest stretch that the fix carried over.
func (e *example) findHoles() {
	for i := 0; i < len(e.before.tokens); {
		s := symbol{first: i}
		var words []string
		if s.Kind, s.end, words = e.holeAt(i); words == nil {
			s.Text = e.before.raw(i, i+1)
		} else if s.Hole = 1 + slices.IndexFunc(e.holes, func(w []string) bool { return slices.Equal(w, words) }); s.Hole == 0 {
			e.holes = append(e.holes, words)
			s.Hole = len(e.holes)
		}
		s.Breaks = e.before.breaks(i)
		e.before.symbols, i = append(e.before.symbols, s), s.end
	}
}

var (
	declarers = source.Words("for as let const var")
	assigners = source.Words("= :=")
)

func (e *example) holeAt(i int) (kind holeKind, end int, words []string) {
	old, fresh := e.before.File, e.after.File
	for _, kind := range []holeKind{expression, operand} {
		for _, end := range old.ends(kind, i) {
			words := old.words(i, end)
			if old.tokens[i].Kind != source.Keyword && fresh.anywhere(func(j int) bool { return fresh.has(j, words) }) {
				return kind, end, words
			}
		}
	}
	text := old.tokens[i].Text
	switch {
	case old.ends(quotedName, i) != nil && fresh.tokens.Has(text):
		return quotedName, i + 1, []string{text}
	case old.ends(name, i) == nil || fresh.tokens.Has(text):
	case fresh.anywhere(func(j int) bool { return fresh.wraps(j, text) }), old.declares(text):
		return name, i + 1, []string{text}
	}
	return "", i + 1, nil
}

// wraps reports whether token i is a name in quotes, or marked as unused.
func (f *File) wraps(i int, name string) bool {
	t := f.tokens[i]
	return t.Is("_"+name) || t.Kind == source.String && t.Text == name && len(f.raw(i, i+1)) == len(name)+2
}

func (f *File) declares(name string) bool {
	return f.anywhere(func(i int) bool {
		return f.has(i, []string{name}) && (f.tokens.At(i-1).In(declarers) || f.tokens.At(i+1).In(assigners))
	})
}

// placeHoles reads the new side, and finds the holes in it.
func (e *example) placeHoles() {
	fresh := e.after.File
	quoted := map[int]bool{}
	for _, s := range e.before.symbols {
		quoted[s.Hole] = quoted[s.Hole] || s.Kind == quotedName
	}
	for i := 0; i < len(fresh.tokens); {
		s := symbol{Part: Part{Text: fresh.raw(i, i+1)}, first: i, end: i + 1}
		for n, words := range e.holes {
			switch {
			case fresh.has(i, words) && i+len(words) >= s.end, quoted[n+1] && fresh.tokens[i].Is(words[0]):
				s = symbol{Part: Part{Hole: n + 1}, first: i, end: i + len(words)}
			case s.Hole == 0 && len(words) == 1 && fresh.wraps(i, words[0]):
				at := strings.LastIndex(s.Text, words[0])
				s = symbol{Part: Part{Hole: n + 1}, first: i, end: i + 1, open: s.Text[:at], shut: s.Text[at+len(words[0]):]}
			}
		}
		s.Breaks = fresh.breaks(i)
		e.after.symbols, i = append(e.after.symbols, s), s.end
	}
}

func (e *example) core(s side) []symbol { return s.symbols[e.prefix : len(s.symbols)-e.suffix] }

// narrow leaves out what the two sides share at each end, and then takes back what the rest cannot do without.
func (e *example) narrow() {
	old, fresh := e.before.symbols, e.after.symbols
	same := func(a, b symbol) bool {
		return a.Hole == b.Hole && a.Breaks == b.Breaks && slices.Equal(e.before.words(a.first, a.end), e.after.words(b.first, b.end))
	}
	shared := min(len(old), len(fresh))
	for e.prefix < shared && same(old[e.prefix], fresh[e.prefix]) {
		e.prefix++
	}
	for e.prefix+e.suffix < shared && same(old[len(old)-1-e.suffix], fresh[len(fresh)-1-e.suffix]) {
		e.suffix++
	}
	for {
		left, right := e.lacks()
		if left, right = left && e.prefix > 0, right && e.suffix > 0; !left && !right {
			return
		}
		if left {
			e.prefix--
		}
		if right {
			e.suffix--
		}
	}
}

// lacks reports at which ends the cores need another symbol.
func (e *example) lacks() (left, right bool) {
	old, fresh, all := e.core(e.before), e.core(e.after), e.before.symbols
	if len(fresh) == 0 || !slices.ContainsFunc(old, func(s symbol) bool { return s.Hole == 0 }) {
		return true, true
	}
	left = e.before.gap(old[0].first) != e.after.gap(fresh[0].first)
	right = e.before.gap(old[len(old)-1].end) != e.after.gap(fresh[len(fresh)-1].end)
	depth := 0
	for _, s := range old {
		if t := e.before.tokens[s.first]; s.Hole == 0 && t.Opens() {
			depth++
		} else if s.Hole == 0 && t.Closes() {
			left, depth = left || depth == 0, max(depth-1, 0)
		}
	}
	// What the fix drops or copies must be the same as what it leaves in place.
	for hole := 1; hole <= len(e.holes); hole++ {
		if count(old, hole) != count(fresh, hole) && min(count(old, hole), count(fresh, hole)) == 0 {
			onLeft := count(all[:e.prefix], hole) > 0
			left, right = left || onLeft, right || !onLeft && count(all[len(all)-e.suffix:], hole) > 0
		}
	}
	return left, right || depth > 0
}

func count(symbols []symbol, hole int) (n int) {
	for _, s := range symbols {
		if s.Hole == hole {
			n++
		}
	}
	return n
}

func (s side) commentIn(core []symbol) bool {
	return len(core) > 0 && s.hasComment(s.tokens[core[0].first].Offset, s.tokens[core[len(core)-1].end-1].End)
}

// pieces writes the new side's core with its layout.
func (s side) pieces(core []symbol) (pieces []Piece) {
	text := ""
	for n, sym := range core {
		if n > 0 {
			margin := s.indent(s.tokens[core[0].first].Line)
			text += strings.ReplaceAll(strings.ReplaceAll(s.gap(sym.first), "\r", ""), "\n"+margin, "\n")
		}
		if sym.Hole == 0 {
			text += sym.Text
			continue
		}
		delimited := s.opensExpression(sym.first) && s.closesExpression(sym.end)
		wasOperand := sym.open == "" && slices.Contains(s.operandEnds(sym.first), sym.end)
		pieces, text = append(pieces, Piece{Text: text + sym.open, Hole: sym.Hole, Tight: wasOperand && !delimited}), sym.shut
	}
	if text != "" {
		pieces = append(pieces, Piece{Text: text})
	}
	return pieces
}
