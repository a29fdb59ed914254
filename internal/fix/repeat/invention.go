package repeat

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

var (
	languageNames = source.Words("_ nil None null undefined true false True False")
	definers      = source.Words("def func function fn class")
	vagueTypes    = source.Words("any Any unknown")
	beforeType    = source.Words(": -> as")
	withinType    = source.Words(". [ ] < > | ,")
)

// invents reports whether the fix says something of its own place that no run could check at another: it
// names a number or a variable, gives a type, or declares a function. The 60 of one place need not be
// the secondsPerMinute of another.
func (e *example) invents(old, fresh []symbol) bool {
	replaces := slices.ContainsFunc(old, func(s symbol) bool {
		t := e.before.tokens[s.first]
		return s.Hole == 0 && (t.Kind == source.Number || t.In(vagueTypes)) || s.Kind == name && count(fresh, s.Hole) == 0
	})
	tokens := e.after.tokens
	return slices.ContainsFunc(fresh, func(s symbol) bool {
		t := tokens[s.first]
		switch {
		case s.Hole == 0 && t.In(beforeType) && !t.Is(":"), tokens.At(s.first - 1).In(definers):
			return tokens.Count(t.Text) > e.before.tokens.Count(t.Text)
		case t.Kind != source.Name && !t.Is("void"):
			return false
		case e.after.inType(s.first):
			return tokens.Count(t.Text) > e.before.tokens.Count(t.Text)
		case s.Hole != 0 || t.In(languageNames) || e.before.tokens.Has(t.Text):
			return false
		}
		ends := e.after.operandEnds(s.first)
		return replaces && ends != nil && !tokens[ends[0]-1].Is(")")
	})
}

// inType reports whether token i may be part of an annotation. It errs on the side of yes.
func (f *File) inType(i int) bool {
	for ; !f.breaks(i); i-- {
		if before := f.tokens[i-1]; before.Kind != source.Name && !before.In(withinType) {
			return before.In(beforeType)
		}
	}
	return false
}
