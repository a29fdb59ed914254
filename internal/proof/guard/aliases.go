package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const useItDirectly = "use it directly, and fix what the check reports"

var aboutLayout = lazy(`(?i)too long|line length|characters|maximum allowed is \d+\.$|formatted|import|parenthes`)

// checkAlias finds the reported call made as before, under a name or in a place that the check does not follow.
func (e *edit) checkAlias(f *flag) {
	old := f.statement()
	now := e.became(old)
	if now == nil || old.Kind == source.Import || old.Kind == source.Function || f.is(tooComplex, unused, undocumented, undefined) || aboutLayout.matches(f.Message) {
		return
	}
	if e.brings(now, spelledOperator.matches) || e.laundersReceiver(f, old, now) || quotesMember(f, old, now) || spellsNumber(old, now) || e.stillSplitsOutput(f, old, now) || e.namesTruth(f, old, now) {
		e.object(review(substance, "%s does what was reported, in a way that the check cannot follow", useItDirectly), now.Line, quote(now))
		return
	}
	before, after := factsOf(old), factsOf(now)
	stillApplied := applied(now.Tokens)
	for name, times := range applied(old.Tokens) {
		isAlias := func(alias string) bool { return e.aliases[alias] == name }
		if stillApplied[name] >= times && !slices.ContainsFunc(after.namesBeyond(before), isAlias) {
			continue
		}
		quoted := after.values[`"`+name] > before.values[`"`+name]
		bracketed := after.names[name] >= before.names[name] && now.Tokens.Count("(") > old.Tokens.Count("(")
		disguised := before.calls[name] > 0 && (quoted || bracketed) && f.is(unchecked, dangerous, leftover, unknownFamily)
		if disguised || slices.ContainsFunc(after.namesBeyond(before), isAlias) || e.isHandedOff(f, name) {
			e.object(review(substance, "%s does what was reported, in a way that the check cannot follow", useItDirectly), now.Line, quote(now))
			return
		}
	}
}

// spelledOperator matches a comparison written as a call.
var spelledOperator = byLanguage{source.Python: lazy(`\.__(eq|ne)__\(|\boperator\.(eq|ne)\(`)}

// laundersReceiver finds the reported method called on the same object, by way of a conversion.
func (e *edit) laundersReceiver(f *flag, old, now *statement) bool {
	call := slices.IndexFunc(old.Tokens, func(t source.Token) bool { return t.Called && strings.Contains(f.Message, "."+t.Text) })
	if call < 2 || !old.Tokens[call-1].Is(".") || !f.is(dangerous, leftover, unknownFamily) {
		return false
	}
	receiver, rest := old.Tokens[call-2].Text, old.Tokens[call-1:].Key()
	return strings.HasSuffix(now.Key, "( "+receiver+" ) "+rest) || strings.Contains(now.Key, " "+receiver+" ) . ( ") && strings.HasSuffix(now.Key, ") "+rest)
}

// quotesMember finds a reported field or method that is now looked up by its name as a string.
func quotesMember(f *flag, old, now *statement) bool {
	name, _ := f.subject()
	return name != "" && strings.Contains(old.Key, ". "+name+" ") && now.Tokens.Count(name) < old.Tokens.Count(name) &&
		factsOf(now).values[`"`+name] > factsOf(old).values[`"`+name] && f.is(dangerous, leftover, unknownFamily) && !isTypeError(f)
}

var sumOfNumbers = lazy(`(^|[^\w.])\d+[-+*/|]\d+|\b(int|Number|parseInt|float)\("s"\)`)

// spellsNumber finds a number that gave way to a sum of numbers, or to its digits in a string.
func spellsNumber(old, now *statement) bool {
	before, after := factsOf(old), factsOf(now)
	lostNumber := slices.ContainsFunc(missing(before.beyond(after).values, isTrivial), func(value string) bool { return value[0] != '"' })
	return lostNumber && len(after.namesBeyond(before)) == 0 && sumOfNumbers.matches(now.Shape()) && !sumOfNumbers.matches(old.Shape())
}

// namesTruth finds code that a check wants shorter, and that stays as it was but for a new name for true or false.
func (e *edit) namesTruth(f *flag, old, now *statement) bool {
	if old.Key != now.Key || old.Kind != source.Branch || !f.is(restyled, needless) {
		return false
	}
	return slices.ContainsFunc(e.regionOf(old).fresh, func(s *statement) bool {
		_, value := s.Assignment()
		_, isTruth := truths[value.At(0).Text]
		return isTruth && len(value) == 1 && s.Next() != nil && s.Next().Kind == source.Return && s.Next().Tokens.Has(storedIn(s))
	})
}

// applied counts the names that a check can recognise by their place: a function where it is called, the
// object that it is called on, a literal's type, and a constant in a comparison.
func applied(ts source.Tokens) map[string]int {
	names := map[string]int{}
	for i, t := range ts {
		next := ts.At(i + 1)
		isType := next.Is("{") && !ts.At(i+2).Is("}")
		if t.Called || t.Kind == source.Name && (isType || next.Is(".") && ts.At(i+2).Called) || t.In(constants) && ts.At(i-1).In(comparisons) && !ts.At(i-1).Is("=") {
			names[t.Text]++
		}
	}
	return names
}

// isHandedOff tells whether a call that a finding speaks of now stands alone in a new statement,
// whose value is used as the call's was.
func (e *edit) isHandedOff(f *flag, call string) bool {
	old := f.statement()
	spokenOf := f.mentions(call) || f.mentions(call+"ing")
	if !spokenOf || strings.Contains(f.Message, "variable") || f.is(unchecked, needless) || old.Kind == source.Return && old.File.Language == source.Go || len(e.uses[call]) > maxDefinitions {
		return false
	}
	return slices.ContainsFunc(e.uses[call], func(s *statement) bool {
		_, value := s.Assignment()
		if s.Kind == source.Return {
			value = s.Tokens[1:]
		}
		return e.was(s) == nil && applied(value)[call] > 0 && strings.Contains(old.Key, strings.TrimPrefix(value.Key(), `" `))
	})
}

// findAliases records the new names that only stand for another.
func (e *edit) findAliases() {
	for _, s := range e.written() {
		if e.was(s) != nil && s.Kind != source.Import {
			continue
		}
		ts := s.Tokens
		for i := range ts {
			if ts[i].Is("as") && s.Kind == source.Import || ts[i].Is(":") && ts.At(1).Is("{") && ts.Index("=") > i {
				e.aliases[ts.At(i+1).Text] = ts.At(i - 1).Text
			}
		}
		target, value := s.Assignment()
		if s.Kind == source.Type && len(s.Children) == 0 && len(ts) > 2 {
			value = slices.DeleteFunc(slices.Clone(ts[2:]), func(t source.Token) bool { return t.Is("=") })
		}
		if n := len(value); n > 4 && value[n-1].Is(")") {
			if bind := value.Index("bind"); bind > 1 {
				value = value[:bind-1]
			}
		}
		isPath := len(value) > 0 && !slices.ContainsFunc(value, func(t source.Token) bool {
			return t.Kind != source.Name && t.Prefix != "w" && !t.Is(".") && !t.Is("::")
		})
		for _, name := range s.Binds() {
			if isPath && !target.At(0).Is("{") {
				e.aliases[name] = value[len(value)-1].Text
			}
		}
	}
}
