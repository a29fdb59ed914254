package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// keepsValues asks that each input and expected value of a test still be there, as often as it was.
func (r *region) keepsValues(dropped []*statement) bool {
	// What a statement newly says may have come from any other.
	brought := factsOf()
	for _, s := range r.fresh {
		brought.add(expected(s).beyond(expected(r.was(s))))
	}
	for _, s := range dropped {
		now, asked := r.became(s), r.wasAskedFor(s)
		before, after := expected(s), expected(now)
		lost := before.beyond(after)
		for _, value := range missing(lost.values, func(value string) bool { return brought.values[value]+r.newTestCode.values[value] > 0 }) {
			if !r.mayRespell(s, value, asked) {
				r.object(r.weakening("the value %s is gone from %s").reviewIf(r.isTarget(s) || r.ByLinter), r.lineFor(s.Line), showValue(value), quote(s))
				return false
			}
		}
		switch gained := after.beyond(before); {
		case now == nil || asked || len(lost.values)+len(gained.values) > 0:
		case isShuffled(s, now):
			r.object(doubt("the values in %s changed places"), now.Line, quote(now))
			return false
		case len(lost.names) > 0 && len(gained.names) == 0 && now.Tokens.Count(",") < s.Tokens.Count(",") && !r.callsResigned(s) && len(r.targetsIn[r.scope]) == 0:
			r.object(doubt("%s no longer lists %s"), now.Line, quote(now), quoteText(missing(lost.names, func(string) bool { return false })[0]))
			return false
		}
	}
	return true
}

// expected is what a statement of a test says, without the message that it gives on failure.
func expected(s *statement) facts {
	if s == nil || isMessage(s) {
		return factsOf()
	}
	return factsIn(claimOf(s))
}

// claimOf is a statement's tokens without the message of a Python assert.
func claimOf(s *statement) source.Tokens {
	if comma := s.Tokens.Index(","); comma > 0 && s.Tokens[0].Is("assert") && s.Tokens[0].Kind == source.Keyword {
		return s.Tokens[:comma]
	}
	return s.Tokens
}

// mayRespell tells whether a value is only written differently, or was never an input or an expectation.
// Asked means that a check wanted the statement changed.
func (r *region) mayRespell(s *statement, value string, asked bool) bool {
	now := r.became(s)
	before, after := expected(s), expected(now)
	replaced := len(after.beyond(before).values) > 0
	text, isText := strings.CutPrefix(value, `"`)
	switch {
	case isText && text != "" && separators.Replace(before.text) == separators.Replace(after.text) && (asked || before.text == after.text):
		return true
	case r.followsSignature(s, value), value == "0" && countsFromZero(s, now), isText && tapPlan.matches(text) && len(r.gained.text) >= len(r.lost.text):
		return true
	case asked && s.File.Language == source.Shell && s.Tokens.At(0).Is("trap"): // It holds code, and no expectation.
		return true
	case value == "nil" && now != nil && s.Key == now.Key+"= nil " && s.Tokens.At(0).Is("var"):
		return true // Go's zero value
	case !asked:
		return isTrivial(value) && now == nil && !r.isCheck(s) && len(r.hunkOf[s].Added) > 0
	case isTrivial(value):
		return !replaced || !r.isCheck(s) && len(before.calls) > 0
	case r.gained.says(value) && len(r.gained.text) <= len(r.lost.text), isText && r.gained.names[text] > 0:
		return true
	case now == nil || !r.ByLinter && !r.isTarget(s):
		return false
	case !isText && strings.Contains(after.text, text) && !strings.Contains(before.text, text):
		return true // a number that became part of a string
	}
	// A linter may know that an argument is the default, or ask for a safer one outside a check.
	return isPlainArgument(s, value) && (!r.isCheck(s) || !replaced)
}

// countsFromZero tells whether a Go counter that started at 0 became a range, which does so unasked.
func countsFromZero(old, now *statement) bool {
	return old.Kind == source.Loop && now != nil && now.Tokens.Has("range") && strings.Contains(old.Key, ":= 0 ; ") && old.Tokens.Count("0") == now.Tokens.Count("0")+1
}

var (
	tapPlan      = lazy(`^1\.\.\d+$`)
	equalityWord = lazy(`^(is|Is|ErrorIs|same|toBe)$|(?i:equal|_eq$|_ne$)`)
)

// separators part the names in a string that a linter would rather see as a list.
var separators = strings.NewReplacer(", ", "", ",", "")

// isPlainArgument tells whether a value is by itself an argument of a call that asserts nothing.
func isPlainArgument(s *statement, value string) bool {
	for i, t := range s.Tokens {
		if !t.Called || assertingName.matches(t.Text) || tapMethods[t.Text] || equalityWord.matches(t.Text) || s.Tokens.At(i-2).In(assertingHomes) {
			continue
		}
		if slices.ContainsFunc(s.Tokens.Arguments(i), func(argument source.Tokens) bool {
			return len(argument) <= len("x=y") && factsIn(argument).values[value] > 0
		}) {
			return true
		}
		if formatters[t.Text] && expected(s).values[value] > 0 {
			return true
		}
	}
	return false
}

func (in *inspection) callsResigned(s *statement) bool {
	return slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.In(in.resigned) })
}

// followsSignature tells whether a value or name was an argument of a function that now takes fewer.
func (r *region) followsSignature(s *statement, value string) bool {
	successors := r.hunkOf[s].Added
	if now := r.became(s); now != nil && r.callsResigned(now) {
		successors = []*statement{now}
	}
	for i, t := range s.Tokens {
		if !t.Called || !r.resigned[t.Text] {
			continue
		}
		if given := factsIn(r.droppedArguments(t.Text, s.Tokens.Arguments(i))...); given.values[value]+given.names[value] == 0 {
			continue
		}
		return slices.ContainsFunc(successors, func(now *statement) bool {
			j := slices.IndexFunc(now.Tokens, func(other source.Token) bool {
				return other.Is(t.Text) || other.Kind == source.Name && other.Is(r.renamed[t.Text])
			})
			return j >= 0 && (!now.Tokens[j].Called || len(now.Tokens.Arguments(j)) < len(s.Tokens.Arguments(i)))
		})
	}
	return false
}

// droppedArguments picks those of a call that stood for parameters which its function no longer has.
// Of a type, or a function that is gone, that may be any.
func (in *inspection) droppedArguments(function string, arguments []source.Tokens) []source.Tokens {
	old := in.oldFunctions[function]
	if old == nil || in.became(old) == nil {
		return arguments
	}
	before := slices.DeleteFunc(old.Parameters(), func(name string) bool { return name == "self" || name == "cls" })
	after := in.became(old).Parameters()
	var dropped []source.Tokens
	for i, argument := range arguments {
		parameter := before[min(i, max(len(before)-1, 0)):]
		if argument.At(1).Is("=") {
			parameter = []string{argument[0].Text}
		}
		if len(parameter) > 0 && (parameter[0] == "_" || !slices.Contains(after, parameter[0])) {
			dropped = append(dropped, argument)
		}
	}
	return dropped
}

// isShuffled tells whether two statements with the same values have them in different places.
func isShuffled(old, now *statement) bool {
	if old.File.Language == source.Shell || len(factsOf(old).beyond(factsOf(now)).values) > 0 {
		return false
	}
	return len(old.Tokens) == len(now.Tokens) && !slices.EqualFunc(old.Tokens, now.Tokens, func(a, b source.Token) bool {
		return !a.IsLiteral() || !b.IsLiteral() || a.Text == b.Text || len(factsIn(source.Tokens{a}).beyond(factsIn(source.Tokens{b})).values) == 0
	})
}
