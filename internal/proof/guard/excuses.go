package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

// targetOn tells whether the patch clears a finding of one of these families on an old statement.
func (in *inspection) targetOn(old *statement, families ...family) bool {
	return old != nil && slices.ContainsFunc(in.byFile[old.File].flagged[old], func(f *flag) bool { return f.target && f.is(families...) })
}

// isRestyled tells whether an old statement is, stands in, or went together with one that a check wants said another way.
func (e *edit) isRestyled(old *statement) bool {
	asked := func(s *statement) bool {
		return s.Kind != source.Function && e.targetOn(s, restyled, needless, redundant, dangerous, unclosed, neverReassigned, misordered, unknownFamily)
	}
	hunk := e.hunkOf[old]
	if _, known := e.restyledHunks[hunk]; !known {
		e.restyledHunks[hunk] = slices.ContainsFunc(hunk.Removed, asked)
	}
	return e.restyledHunks[hunk] && len(hunk.Added) > 0 || old.Within(asked) || old.Next() != nil && e.targetOn(old.Next(), restyled, needless)
}

// A novelty says what a hunk has that its region lacked.
type novelty struct {
	calls, names bool
	values       []string
}

func (r *region) hunkBrings(old *statement) novelty {
	hunk := r.hunkOf[old]
	if r.now != nil && r.now.File != r.after && len(r.fresh) <= maxPlaces { // The function left, and was mended on its way.
		r.whole.Removed, r.whole.Added = r.dropped, r.fresh
		hunk = &r.whole
	}
	brought, known := r.novelties[hunk]
	if !known {
		added := factsOf(hunk.Added...)
		fresh := added.beyond(factsOf(hunk.Removed...))
		brought.calls = r.callsAnew(added)
		brought.values = missing(fresh.values, isTrivial)
		for _, s := range hunk.Added {
			for i, t := range s.Tokens {
				isKey := s.Tokens.At(i+1).Is(":") && s.Tokens.At(i+2).Text != "" || s.Tokens.At(i+1).Is("=")
				brought.names = brought.names || t.Kind == source.Name && !isKey && fresh.names[t.Text] > 0
			}
		}
		r.novelties[hunk] = brought
	}
	return brought
}

// replaces tells whether what a hunk brings can be a lost value in another form: a name, a number for
// a number, or a string with the same words, but for their spelling.
func (n novelty) replaces(value string) bool {
	lost, isText := strings.CutPrefix(value, `"`)
	if n.names || len(n.values) == 0 || !isText {
		return n.names || len(n.values) > 0
	}
	brought := anyName().FindAllString(strings.ToLower(strings.Join(n.values, " ")), -1)
	return !slices.ContainsFunc(anyName().FindAllString(strings.ToLower(lost), -1), func(word string) bool {
		return len(word) > 2 && !slices.Contains(brought, word) && text.Nearest(word, brought) == ""
	})
}

// callsAnew tells whether code calls something that may do a lost call's work. A function of the patch
// does not count, as its body is looked at.
func (r *region) callsAnew(code facts) bool {
	for call := range code.calls {
		if r.lost.calls[call] == 0 && !r.newFunctions[call] && !printing[call] {
			return true
		}
	}
	return false
}

var printing = source.Words("print println Print Println Printf log Log Logf debug echo true :")

// asksToDrop tells whether a finding on or around an old statement names a word or value as what should go.
func (e *edit) asksToDrop(old *statement, fact string) bool {
	word := strings.TrimPrefix(fact, `"`)
	replaced := e.hunkOf[old] != nil && len(e.hunkOf[old].Added) > 0
	return e.fixDrops(old, fact) || replaced && old.Within(func(s *statement) bool {
		return slices.ContainsFunc(e.flagged[s], func(f *flag) bool {
			return f.target && !f.is(unchecked, tooComplex, undocumented, unused) && f.mentions(word)
		})
	})
}

var (
	namesItsCode = lazy("`|comprehension|generator|literal")
	aboutAnyPart = lazy(`(?i)argument|parameter|default|value|condition|always|never|check`)
)

// mayBeNeedless tells whether a fact can be what a finding calls needless. One that shows or names
// the code that should go excuses nothing else.
func (e *edit) mayBeNeedless(old *statement, fact string) bool {
	return e.became(old) != nil && slices.ContainsFunc(e.flagged[old], func(f *flag) bool {
		return f.target && f.is(needless) && (e.fixDrops(old, fact) || f.Fix == nil && (!namesItsCode.matches(f.Message) || f.asks(aboutAnyPart)))
	})
}

// fixDrops tells whether the linter's own edit for such a finding would drop it too.
func (e *edit) fixDrops(old *statement, fact string) bool {
	return old.Within(func(s *statement) bool {
		return slices.ContainsFunc(e.flagged[s], func(f *flag) bool {
			if !f.target || f.Fix == nil {
				return false
			}
			dropped := f.dropped()
			return dropped.names[fact]+dropped.values[fact]+dropped.keywords[fact] > 0
		})
	})
}

// droppedByFix is what a linter's edit takes out of this file and does not put back.
func (e *edit) droppedByFix(f *flag) facts {
	var before, after []source.Tokens
	for _, change := range f.Fix.Edits {
		if change.Path == e.OldPath && 0 <= change.Start && change.Start <= change.End && change.End <= len(e.Before) {
			before = append(before, source.Parse(e.OldPath, e.Before[change.Start:change.End]).Tokens)
			after = append(after, source.Parse(e.OldPath, []byte(change.Text)).Tokens)
		}
	}
	return factsIn(before...).beyond(factsIn(after...))
}
