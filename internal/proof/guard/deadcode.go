package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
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
