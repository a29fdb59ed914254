package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const fixTheFault = "change what the check reports, not how it is written"

var (
	// asksForName matches a finding that is mended by giving a value a name.
	asksForName   = lazy(`(?i)variable|constant|magic|occurrences|\bmnd\b|nested|separate|static|\bbind|extract|duplicate|repeated|positional|literal (in|outside)|singleton`)
	asksForValue  = lazy(`(?i)\b(without|missing|explicit)`)
	aboutWrapping = lazy(`errors\.(Is|As)|%w|(?i:wrap)`)
	// numberWords say what a number is, and not what it is for.
	numberWords = source.Words(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
		nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million and n k c num number magic const constant value val int`)
)

// checkDisguise finds the reported code as it was, once its new variables are read as their values.
func (e *edit) checkDisguise(f *flag) {
	old := f.statement()
	r, language := e.regionOf(old), old.File.Language
	if len(r.fresh) > maxPlaces || len(old.Tokens) > maxConditionTokens || !f.is(dangerous, leftover, unknownFamily, restyled) || aboutLayout.matches(f.Message) ||
		language == source.Shell && !f.is(dangerous) || e.hunkOf[old] == nil {
		return
	}
	was, wantsName := wordsOf(old.Tokens, language), !f.is(dangerous) && slices.ContainsFunc(e.flagged[old], func(other *flag) bool { return other.target && other.asks(asksForName) })
	for _, s := range r.fresh {
		home := e.byFile[s.File]
		ts, replaced := home.plain(s)
		simplified := len(replaced) > 0 || len(ts) < len(s.Tokens)
		if !simplified && s != e.became(old) {
			continue
		}
		is := wordsOf(ts, language)
		switch {
		case simplified && slices.Equal(is, was) && (!wantsName || len(replaced) == 0):
			home.object(review(substance, "%s comes to the same as %s", fixTheFault), s.Line, quote(s), quote(old))
		case s != e.became(old):
		case wantsName && len(replaced) > 0 && !e.targetOn(old, dangerous) && differInOneValue(old.Tokens, ts):
			home.object(review(substance, "%s names another value than %s had", keepTheWork), s.Line, quote(s), quote(old))
		case wantsName && slices.ContainsFunc(replaced, saysOnlyItsNumber) && slices.Equal(is, was):
			home.object(review(substance, "%s has a name that says no more than its value", "name it for what it means"), s.Line, quote(s))
		case f.asks(asksForValue) && givesNothing(f, old.Tokens, ts):
			home.object(review(substance, "%s gives None for what was missing, which changes nothing", "give it a real value"), s.Line, quote(s))
		case aboutWrapping.matches(f.Message) && !strings.Contains(s.Key, "%w") && strings.Count(s.Key, ". Error ( )") > strings.Count(old.Key, ". Error ( )"):
			home.object(review(substance, "%s turns the error into text, which hides it from the check", fixTheFault), s.Line, quote(s))
		}
	}
}

// differInOneValue tells whether two stretches of code are the same but for a number or a string.
func differInOneValue(a, b source.Tokens) bool {
	simple, after := folded(a), factsIn(b)
	return simple.Count("(") == b.Count("(") && len(simple) == len(b) && len(factsIn(a).names) == len(after.names) &&
		len(missing(factsIn(simple).values, func(value string) bool { return after.values[value] > 0 })) == 1
}

func saysOnlyItsNumber(name string) bool {
	return !slices.ContainsFunc(proseWord().FindAllString(name, -1), func(word string) bool { return !numberWords[strings.ToLower(word)] })
}

// givesNothing tells whether an argument that a finding misses is now there, as None.
func givesNothing(f *flag, old, now source.Tokens) bool {
	for i, t := range now {
		if (f.mentions(t.Text) || f.mentions(strings.TrimSuffix(t.Text, "info"))) && !old.Has(t.Text) && now.At(i+1).Is("=") && now.At(i+2).Is("None") {
			return true
		}
	}
	return false
}

// checkMovedBody finds a complex function whose whole body now stands in a literal, where the check does not count it.
func (e *edit) checkMovedBody(f *flag) {
	function := f.statement()
	if function.Kind != source.Function || len(function.Children) == 0 || e.became(function.Children[0]) == nil {
		return
	}
	home := e.became(function.Children[0]).Parent
	if home != nil && home.Kind != source.Function && e.became(function) != home && !slices.ContainsFunc(function.All()[1:], func(s *statement) bool {
		now := e.became(s)
		return now == nil || now.Key != s.Key || now.File != home.File || !home.Holds(now)
	}) {
		e.byFile[home.File].object(review(substance, "the body of %s is as it was, only where the check does not look", "split it, or make it simpler"), home.Line, function.Name)
	}
}
