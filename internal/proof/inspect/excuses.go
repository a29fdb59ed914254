package inspect

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

// findDeadCode marks the removed statements that a check calls dead, and then what only they used.
func (e *edit) findDeadCode() {
	if e.dead != nil {
		return
	}
	e.dead = map[*statement]bool{}
	orphaned := map[string]bool{}
	bury := func(s *statement) {
		for _, inner := range s.All() {
			e.dead[inner] = true
			for name := range factsOf(inner).names {
				orphaned[name] = true
			}
		}
	}
	for _, f := range e.targets {
		for _, s := range e.deadBy(f) {
			if !e.dead[s] {
				bury(s)
			}
		}
	}
	// A helper may stand above or below its user.
	for range 2 {
		for _, s := range slices.Backward(e.removed) {
			names := s.Binds()
			inUse := func(name string) bool { return !orphaned[name] || e.timesNamed(name, e.became(scopeOf(s.Parent))) > 0 }
			if !e.dead[s] && len(names) > 0 && !slices.ContainsFunc(names, inUse) && !hasEffect(s) {
				bury(s)
			}
		}
	}
}

// deadBy lists the statements that a finding allows to be deleted.
func (e *edit) deadBy(f *flag) []*statement {
	if len(f.statements) == 0 {
		return nil
	}
	innermost := f.statements[len(f.statements)-1]
	switch f.family() {
	case unreachable:
		var rest []*statement
		for s := f.statements[0]; s != nil; s = s.Next() {
			rest = append(rest, s)
		}
		return rest
	case unused:
		name, s := f.subject()
		switch {
		case s == nil:
			return f.statements[:1]
		case slices.Contains(s.Binds(), name) && !hasEffect(s):
			return append(s.Attributes(), s)
		}
	case leftover, selfAssigned:
		if parent := innermost.Parent; parent != nil && parent.Kind == source.Branch && len(parent.Children) == 1 {
			return []*statement{parent}
		}
		return []*statement{innermost}
	case unchecked:
		// An error that was made and dropped may give way to one that is returned.
		if hunk := e.hunkOf[innermost]; hunk != nil && !doesSomething(innermost) && slices.ContainsFunc(hunk.Added, returnsFailure) {
			return []*statement{innermost}
		}
	case redundant:
		if strings.Contains(strings.ToLower(f.Message), "version") {
			return e.deadArms(f.statements[0])
		}
		return f.statements[:1]
	case emptyBlock:
		if s := f.statements[0]; s.Kind != source.Try && s.Kind != source.Handler && !hasEffect(s) && !slices.ContainsFunc(s.Children, doesSomething) {
			return f.statements[:1]
		}
	default:
	}
	return nil
}

// deadArms lists the arms of a test for a version that the oldest supported one no longer enters.
func (e *edit) deadArms(first *statement) []*statement {
	if first.Kind != source.Branch || first.Tokens.Count(">", ">=") == 0 {
		return []*statement{first}
	}
	e.dead[first] = true // The question goes, and the code under it stays.
	var arms []*statement
	for arm := first.Next(); arm != nil && isLaterArm(arm); arm = arm.Next() {
		arms = append(arms, arm)
	}
	return arms
}

func returnsFailure(s *statement) bool {
	return s.Kind == source.Return && returnsNews(s) || s.Kind == source.Throw
}

// checksResigned tells whether an old statement handled the error of a function that no longer returns one.
func (e *edit) checksResigned(old *statement) bool {
	return old.Within(func(s *statement) bool {
		call := s.Previous()
		if s.Kind != source.Branch || !s.Tokens.Has("nil") || call == nil || !e.callsResigned(call) || e.hunkOf[call] == nil {
			return false
		}
		return slices.ContainsFunc(call.Binds(), func(name string) bool {
			return s.Tokens.Has(name) && !slices.ContainsFunc(e.hunkOf[call].Added, func(now *statement) bool { return now.Tokens.Has(name) })
		})
	})
}

// hasEffect guesses whether a statement does more than work out a value.
func hasEffect(s *statement) bool {
	if s.Kind == source.Function || s.Kind == source.Type {
		return false
	}
	givesError := s.File.Language == source.Go && slices.Contains(s.Binds(), "err")
	return slices.ContainsFunc(s.Tokens, func(t source.Token) bool {
		return t.Is("await") || t.Is("<-") || t.Called && (givesError || effectVerb.matches(t.Text))
	})
}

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
		hunk = &source.Hunk{Removed: r.dropped, Added: r.fresh}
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
			return f.target && !f.is(unchecked, tooComplex, undocumented, unused) && slices.Contains(anyName().FindAllString(f.Message, -1), word)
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
