package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

// A choice is one of two values, picked by a condition: in one expression, or in the arms of an if.
type choice struct {
	asks    formula
	yes, no string
	at      *statement
}

// checkChoices finds a choice that asks what it did, and gives the other value.
func (r *region) checkChoices() {
	after := choicesIn(r.fresh)
	for _, old := range choicesIn(r.dropped) {
		kept := slices.ContainsFunc(after, func(now choice) bool { return old.agrees(now.asks, now.yes, now.no) })
		turned := slices.IndexFunc(after, func(now choice) bool { return old.agrees(now.asks, now.no, now.yes) })
		if !kept && turned >= 0 && !r.inTest(old.at) {
			now := after[turned].at
			r.byFile[now.File].object(review(substance, "%s picks the other value than %s did", keepThePlaces), now.Line, quote(now), quote(old.at))
		}
	}
}

// agrees tells whether another choice always gives what this one does.
func (c choice) agrees(asks formula, yes, no string) bool {
	atoms := allOf(c.asks, asks).atoms()
	if c.yes != yes {
		asks, yes, no = asks.not(), no, yes
	}
	return c.yes == yes && c.no == no && len(atoms) <= maxAtoms && slices.Equal(c.asks.table(atoms, nil), asks.table(atoms, nil))
}

func choicesIn(statements []*statement) (choices []choice) {
	for _, s := range statements {
		value := valueGivenBy(s)
		switch question, colon, word := value.Index("?"), value.Index(":"), value.Index("if"); {
		case s.Kind == source.Branch && s.Tokens.At(0).Is("if") && len(s.Children) == 1 && s.Next() != nil:
			other := s.Next()
			if isLaterArm(other) && len(condition(other)) == 0 && len(other.Children) == 1 {
				other = other.Children[0]
			} else if s.Children[0].Kind != source.Return {
				continue
			}
			if yes, no := valueGivenBy(s.Children[0]), valueGivenBy(other); len(yes) > 0 && len(no) > 0 {
				choices = append(choices, choice{formulaOf(condition(s)), yes.Key(), no.Key(), s})
			}
		case question > 0 && colon > question && value.Count("?") == 1:
			choices = append(choices, choice{formulaOf(value[:question]), unbracketed(value[question+1 : colon]).Key(), unbracketed(value[colon+1:]).Key(), s})
		case word > 0 && value.Index("else") > word && value.Count("if") == 1:
			otherwise := value.Index("else")
			choices = append(choices, choice{formulaOf(value[word+1 : otherwise]), unbracketed(value[:word]).Key(), unbracketed(value[otherwise+1:]).Key(), s})
		}
	}
	return choices
}

// valueGivenBy is what a statement assigns or returns.
func valueGivenBy(s *statement) source.Tokens {
	_, value := s.Assignment()
	if s.Tokens.At(0).Is("return") {
		value = slices.DeleteFunc(slices.Clone(s.Tokens[1:]), func(t source.Token) bool { return t.Is(";") })
	}
	return unbracketed(value)
}
