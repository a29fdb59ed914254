package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	testBrackets = source.Words("[ [[ ] ]] test ;")
	// sameInTests gives one spelling for the operators of a test.
	sameInTests = strings.NewReplacer("! -z", "-n", "! -n", "-z", " -a ", " && ", " -o ", " || ", " == ", " = ")
	fileTest    = lazy(`^-[bcdfghLprSswx]$`)
	// shellOperators are the words of which one may not stand for another.
	shellOperators = source.Words("&& || > >> = != -eq -ne -lt -le -gt -ge -n -z -e -f -d -r -w -x -s")
)

// checkShellWords finds a command that differs from the old one in more than its quotes and the brackets of its tests.
func (r *region) checkShellWords() {
	for _, old := range r.dropped {
		now := r.became(old)
		if now == nil || now.File != r.after || r.inTest(old) || slices.ContainsFunc(r.flagged[old], func(f *flag) bool { return f.target && (mayChangeLogic(f) || f.is(undefined)) }) {
			continue
		}
		if r.swapsShellWord(old, now) || r.dropsFileTest(old, now) || r.quotesVariable(old, now) || r.cutsVariable(old, now) {
			r.object(review(substance, "%s does not mean what %s did", keepTheMeaning), now.Line, quote(now), quote(old))
		}
	}
}

// bareWords lists the words of a command, each variable with a dollar before it.
func bareWords(s *statement) []string {
	var words []string
	for i, t := range s.Tokens {
		switch before := s.Tokens.At(i - 1); {
		case t.In(shellQuoting) || t.In(testBrackets) || t.Kind == source.String && testBrackets[t.Text]:
		case t.Kind == source.Name && (before.Is("$") || before.Is("${") || before.Is("{") && s.Tokens.At(i-2).Is("$")):
			words = append(words, "$"+t.Text)
		case t.Is(">") && before.Is(">") && before.End == t.Offset:
			words[len(words)-1] = ">>"
		default:
			words = append(words, t.Text)
		}
	}
	text := strings.Join(words, " ")
	if isShellTest(s) {
		text = sameInTests.Replace(text)
	}
	return strings.Fields(text)
}

func isShellTest(s *statement) bool { return s.Tokens.Count("[", "[[", "test") > 0 }

// swapsShellWord tells whether just one operator or variable gave way to another, which no finding suggested.
func (r *region) swapsShellWord(old, now *statement) bool {
	before, after := bareWords(old), bareWords(now)
	if len(before) != len(after) || !slices.EqualFunc(old.Children, now.Children, func(a, b *statement) bool { return r.became(a) == b }) {
		return false
	}
	var was, is string
	for i := range before {
		if before[i] != after[i] && was != "" {
			return false
		} else if before[i] != after[i] {
			was, is = before[i], after[i]
		}
	}
	name, isVariable := strings.CutPrefix(is, "$")
	if was == "" {
		return false
	}
	suggested := slices.ContainsFunc(r.flagged[old], func(f *flag) bool {
		advice, _, _ := strings.Cut(f.Message, "instead of")
		return strings.Contains(advice, is) || slices.Contains(strings.Fields(advice), name)
	})
	if isVariable && strings.HasPrefix(was, "$") {
		assigned := slices.ContainsFunc(r.uses[name], binds(name)) || r.sharesVariable(old).names[was[1:]] > 0
		return !suggested && !r.speaksOf(name) && !assigned && r.renamed[was[1:]] != name && r.gained.names[name] == now.Tokens.Count(name)
	}
	return !suggested && shellOperators[was] && shellOperators[is]
}

// dropsFileTest tells whether a condition no longer asks one of its questions about a file.
func (r *region) dropsFileTest(old, now *statement) bool {
	return isShellTest(old) && isShellTest(now) && len(bareWords(now)) < len(bareWords(old)) && !r.targetOn(old, needless, redundant) &&
		slices.ContainsFunc(old.Tokens, func(t source.Token) bool {
			return t.Kind == source.Punct && fileTest.matches(t.Text) && len(factsOf(old).beyond(r.gained).calls) == 0 &&
				!slices.ContainsFunc(r.fresh, func(s *statement) bool { return s.Tokens.Has(t.Text) })
		})
}

// quotesVariable tells whether a variable that was expanded now stands in single quotes.
func (r *region) quotesVariable(old, now *statement) bool {
	return !r.speaksOf("single") && slices.ContainsFunc(now.Tokens, func(t source.Token) bool {
		name, isVariable := strings.CutPrefix(t.Text, "$")
		return t.Kind == source.String && isVariable && old.Tokens.Count(name) > now.Tokens.Count(name)
	})
}

var asksForQuotes = lazy(`(?i)\bquote`)

// cutsVariable tells whether a variable that was only to be quoted now has a part of its text changed.
func (r *region) cutsVariable(old, now *statement) bool {
	onlyQuoting := r.isTarget(old) && !slices.ContainsFunc(r.flagged[old], func(f *flag) bool { return f.target && !f.asks(asksForQuotes) })
	return onlyQuoting && old.Kind != source.Loop && textExpansion.matches(now.Shape()) && len(factsOf(old).beyond(factsOf(now)).calls) == 0 && len(factsOf(now).namesBeyond(factsOf(old))) == 0 &&
		len(textExpansion().FindAllString(now.Shape(), -1)) > len(textExpansion().FindAllString(old.Shape(), -1))
}
