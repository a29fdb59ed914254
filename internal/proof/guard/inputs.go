package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// lostInput finds a variable that a statement read, and for which it now reads no other.
func (r *region) lostInput(s *statement, said facts, shared *pool) string {
	if s.Kind == source.Function || s.Kind == source.Loop && s.File.Language != source.Shell || r.inTest(s) || r.hunkBrings(s).names || isAllocation(s) {
		return ""
	}
	for i, t := range s.Tokens {
		qualifies := s.Tokens.At(i+2).Called || s.Tokens.At(i-1).Is(".") || s.Tokens.At(i+1).Is("{")
		if t.Kind != source.Name || said.names[t.Text] == 0 || t.Called || qualifies || idioms[t.Text] || !anyName.matches(t.Text) || r.gained.names[t.Text]+shared.names[t.Text] > 0 {
			continue
		}
		reraises := s.Kind == source.Throw && len(r.became(s).Tokens) == 1 && s.Within(func(outer *statement) bool { return outer.Kind == source.Handler && outer.Tokens.Has(t.Text) })
		if reraises || r.followsSignature(s, t.Text) || requotesTrap(s, r.became(s)) {
			continue
		}
		if r.targetOn(s, undefined) || r.factsWithin(r.after, r.ownNow()).names[t.Text] > 0 && !r.asksToDrop(s, t.Text) {
			return t.Text
		}
	}
	return ""
}

func (r *region) keepsName(s *statement, name string, shared *pool) bool {
	return r.gained.names[name]+shared.names[name] > 0 || r.renamed[name] != "" || r.asksToDrop(s, name)
}

// lostField finds a field that a statement read, and that no new code does.
func (r *region) lostField(s *statement, said facts, shared *pool) string {
	for i, t := range s.Tokens {
		if t.Kind == source.Name && !t.Called && s.Tokens.At(i-1).Is(".") && !s.Tokens.At(i+1).Is(".") && !idioms[t.Text] && said.names[t.Text] > 0 && !r.keepsName(s, t.Text, shared) {
			return t.Text
		}
	}
	return ""
}

// lostKeyword finds a keyword argument of a Python call that is still made, and is now given neither its name nor its value.
func (r *region) lostKeyword(s *statement) string {
	if s.File.Language != source.Python || s.Kind == source.Function || r.targetOn(s, dangerous) || len(s.Tokens) > maxConditionTokens {
		return ""
	}
	for i, t := range s.Tokens {
		if !t.Called || r.gained.calls[t.Text] == 0 || r.resigned[t.Text] {
			continue
		}
		for _, argument := range s.Tokens.Arguments(i) {
			if !argument.At(1).Is("=") {
				continue
			}
			name, given := argument[0].Text, factsIn(argument[2:])
			gone := given.beyond(r.gained).beyond(r.poolFor(s).facts)
			renamed := len(r.gained.namesBeyond(r.lost)) > 0 && r.targetOn(s, restyled, unknownFamily)
			if !r.gained.says(`"`+name) && !r.poolFor(s).says(`"`+name) && len(gone.names)+len(gone.values) > 0 && !renamed && !r.speaksOf(name) && !r.mayBeNeedless(s, name) && !r.fixDrops(s, name) {
				return name
			}
		}
	}
	return ""
}

// isAllocation tells whether a statement makes an empty slice, whose capacity is only a hint.
func isAllocation(s *statement) bool {
	_, value := s.Assignment()
	return value.At(0).Is("make") && len(value.Arguments(0)) > 2 && value.Arguments(0)[1].Key() == "0 "
}

// lostOperand finds a part of a condition that was cut out while the rest stayed.
func (r *region) lostOperand(s, now *statement, shared *pool) string {
	if now.Tokens.Count(logicalOperators...) >= s.Tokens.Count(logicalOperators...) || len(factsOf(now).namesBeyond(factsOf(s))) > 0 {
		return ""
	}
	stayed := factsOf(now)
	elsewhere := r.gained.beyond(stayed)
	for _, operand := range condition(s).Split(logicalOperators...) {
		cut := factsIn(operand).beyond(stayed)
		gone := missing(cut.names, func(name string) bool {
			return stayed.names[name]+elsewhere.names[name]+shared.names[name] > 0 || r.asksToDrop(s, name)
		})
		if len(gone) > 0 && len(gone) == len(factsIn(operand).names) {
			return "the condition " + quoteText(s.File.Text[operand[0].Offset:operand[len(operand)-1].End])
		}
	}
	return ""
}

// condition is a statement without its keywords, its blocks, and the brackets around all the rest.
func condition(s *statement) source.Tokens {
	ts := s.Tokens
	for ts.At(0).Kind == source.Keyword && !ts[0].Is("not") && !ts[0].Is("typeof") {
		ts = ts[1:]
	}
	if n := len(ts); ts.At(n-1).Is("}") && ts.At(n-2).Is("{") && s.Kind != source.Plain {
		ts = ts[:n-2]
	} else if ts.At(n - 1).Is(":") {
		ts = ts[:n-1]
	}
	if i := ts.Index(";"); i > 0 && s.Kind == source.Branch && s.File.Language == source.Go {
		ts = ts[i+1:]
	}
	return unbracketed(ts)
}

// checkParameters finds a function that no longer looks at one of its inputs.
func (r *region) checkParameters() {
	if r.now == nil || r.now.File != r.after || r.BehaviourMayChange && len(r.flags) == 0 {
		return
	}
	live := factsOf(slices.DeleteFunc(slices.Clone(r.dropped), func(s *statement) bool { return r.dead[s] || s == r.scope })...)
	for _, name := range r.now.Parameters() {
		if live.names[name] > 0 && readsVariable(r.scope, name) && !readsVariable(r.now, name) && !idioms[name] && !r.inTest(r.scope) && slices.Contains(r.scope.Parameters(), name) {
			r.object(review(substance, "%s no longer reads its parameter %s", keepTheWork), r.now.Line, r.now.Name, quoteText(name))
		}
	}
}

// readsVariable tells whether a function names its parameter again, other than as a field.
func readsVariable(function *statement, name string) bool {
	mentions := 0
	for _, s := range function.All() {
		for i, t := range s.Tokens {
			if t.Is(name) && !s.Tokens.At(i-1).Is(".") {
				mentions++
			}
		}
	}
	return mentions > 1
}

// checkOrphans finds code that was moved into a new function which nothing calls.
func (e *edit) checkOrphans() {
	for _, s := range e.written() {
		if s.Kind != source.Function || e.was(s) != nil || !e.answersFinding(s) || isTestFunction(s) || len(s.Attributes()) > 0 {
			continue
		}
		calledByOthers := slices.ContainsFunc(e.uses[s.Name], func(user *statement) bool { return !s.Holds(user) })
		if calledByOthers || e.factsWithin(e.before, nil).names[s.Name] > 0 || strings.HasPrefix(s.Name, "__") || s.Name == "init" {
			continue
		}
		if slices.ContainsFunc(s.All()[1:], func(inner *statement) bool { return len(inner.Tokens) > 3 && e.was(inner) != nil }) {
			e.object(review(substance, "code was moved into %s, which nothing calls", keepTheWork), s.Line, s.Name)
		}
	}
}
