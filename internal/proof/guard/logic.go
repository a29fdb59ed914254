package guard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// An atom is a question that a condition asks, written one way however the code asks it:
// `a >= b` is the negation of {a < b}. One that is no comparison has only a left side.
type atom struct{ left, relation, right string }

// A formula is a condition as logic: an atom, a constant, or all or any of its parts.
type formula struct {
	atom
	parts                  []formula
	any, negated, constant bool
}

const (
	// maxAtoms and maxConditionTokens keep truth tables and parsing cheap.
	maxAtoms           = 8
	maxConditionTokens = 200
)

var (
	truths = map[string]bool{"true": true, "True": true, "false": false, "False": false}
	// relations gives each comparison as an atom's relation, whether its sides swap, and whether it is negated.
	relations = map[string]struct {
		name             string
		swapped, negated bool
	}{
		"==": {"==", false, false}, "===": {"==", false, false}, "is": {"==", false, false}, "!=": {"==", false, true}, "!==": {"==", false, true},
		"<": {"<", false, false}, ">=": {"<", false, true}, ">": {"<", true, false}, "<=": {"<", true, true}, "in": {"in", false, false},
	}
	relationWords = []string{"==", "===", "is", "!=", "!==", "<", ">=", ">", "<=", "in"}
	// looserThanLogic are the words that bind less tightly than `or` does.
	looserThanLogic = []string{"?", ":", "=", ":=", "=>", "->", ",", ";", "if", "else", "for", "lambda", "return"}
	aSize           = lazy(`^(len|cap) \( [^()]* \) $|^(\w+ \. )+(length|size \( \)|len \( \)|length \( \)) $`)
)

func constantFormula(value bool) formula { return formula{constant: true, negated: !value} }

func (f formula) not() formula {
	f.negated = !f.negated
	return f
}

func (f formula) equals(other formula) bool {
	return f.atom == other.atom && f.any == other.any && f.negated == other.negated && f.constant == other.constant && slices.EqualFunc(f.parts, other.parts, formula.equals)
}

func unbracketed(ts source.Tokens) source.Tokens {
	for ts.At(0).Is("(") && ts.Closer(0) == len(ts)-1 {
		ts = ts.Inside(0)
	}
	return ts
}

// formulaOf reads a condition. What it cannot take apart is one atom.
func formulaOf(ts source.Tokens) formula {
	if len(ts) > maxConditionTokens {
		return formula{atom: atom{left: ts.Key()}}
	}
	if ts = unbracketed(ts); ts.Index(looserThanLogic...) >= 0 {
		return formula{atom: atom{left: ts.Key()}}
	}
	for i, joiners := range [][]string{{"||", "or"}, {"&&", "and"}} {
		if parts := ts.Split(joiners...); len(parts) > 1 {
			joined := formula{any: i == 0}
			for _, part := range parts {
				joined.parts = append(joined.parts, formulaOf(part))
			}
			return joined
		}
	}
	value, isTruth := truths[ts.At(0).Text]
	switch at := ts.Index(relationWords...); {
	case ts.At(0).Is("not"), ts.At(0).Is("!") && at < 0:
		return formulaOf(ts[1:]).not()
	case at > 0 && at < len(ts)-1 && ts[at+1:].Index(relationWords...) < 0:
		return comparisonOf(ts[:at], ts[at].Text, ts[at+1:])
	case len(ts) == 1 && isTruth && ts[0].Kind != source.String:
		return constantFormula(value)
	}
	return formula{atom: atom{left: ts.Key()}}
}

func comparisonOf(left source.Tokens, operator string, right source.Tokens) formula {
	relation := relations[operator]
	switch {
	case operator == "is" && right[0].Is("not"):
		right, relation.negated = right[1:], true
	case operator == "in" && left[len(left)-1].Is("not"):
		left, relation.negated = left[:len(left)-1], true
	}
	left, right = unbracketed(left), unbracketed(right)
	a := atom{left.Key(), relation.name, right.Key()}
	if relation.swapped || relation.name == "==" && a.left > a.right {
		a.left, a.right = a.right, a.left
	}
	if limit, err := strconv.Atoi(strings.TrimSpace(a.left)); err == nil && a.relation == "<" && aSize.matches(a.right) {
		a, relation.negated = atom{a.right, "<", fmt.Sprint(limit+1, " ")}, !relation.negated // Sizes are whole.
	}
	f := formula{atom: a}
	value, againstTruth := truths[right.At(0).Text]
	switch {
	case a.left == a.right && a.relation != "in" && !slices.ContainsFunc(left, func(t source.Token) bool { return t.Called && !idioms[t.Text] }):
		f = constantFormula(a.relation == "==")
	case a.relation == "<" && a.right == "0 " && aSize.matches(a.left):
		f = constantFormula(false)
	case a.relation == "==" && len(left) == 1 && len(right) == 1 && left[0].IsLiteral() && right[0].IsLiteral():
		f = constantFormula(false)
	case a.relation == "==" && len(right) == 1 && againstTruth && right[0].Kind != source.String:
		f = formulaOf(left)
		f.negated = f.negated == value
	}
	f.negated = f.negated != relation.negated
	return f
}

// atoms lists what a formula asks, in order of first mention.
func (f formula) atoms() []atom {
	if f.constant {
		return nil
	}
	if f.parts == nil {
		return []atom{f.atom}
	}
	var all []atom
	for _, part := range f.parts {
		for _, a := range part.atoms() {
			if !slices.Contains(all, a) {
				all = append(all, a)
			}
		}
	}
	return all
}

func (f formula) holds(answer func(atom) bool) bool {
	switch {
	case f.constant:
		return !f.negated
	case f.parts == nil:
		return answer(f.atom) != f.negated
	}
	decided := slices.ContainsFunc(f.parts, func(part formula) bool { return part.holds(answer) == f.any })
	return decided == f.any != f.negated
}

// table gives a formula's value for every way to answer the open atoms, of which there may be maxAtoms.
// Known answers the rest.
func (f formula) table(open []atom, known map[atom]bool) []bool {
	rows := make([]bool, 1<<len(open))
	for row := range rows {
		rows[row] = f.holds(func(a atom) bool {
			if i := slices.Index(open, a); i >= 0 {
				return row>>i&1 == 1
			}
			return known[a]
		})
	}
	return rows
}

// canBe tells whether a formula can have a value, given some answers.
func (f formula) canBe(value bool, known map[atom]bool) bool {
	open := slices.DeleteFunc(f.atoms(), func(a atom) bool { _, answered := known[a]; return answered })
	return len(open) > maxAtoms || slices.Contains(f.table(open, known), value)
}

// comparisonsIn lists the comparisons anywhere in some code, those in brackets and closures too.
func comparisonsIn(ts source.Tokens) []formula {
	if len(ts) > maxConditionTokens || ts.Count(relationWords...) == 0 {
		return nil
	}
	var found []formula
	for _, part := range ts.Split(slices.Concat(looserThanLogic, logicalOperators)...) {
		if part = withoutStatementWords(part); part.Index(relationWords...) > 0 {
			found = append(found, formulaOf(part))
		}
		for i := 0; i < len(part); i++ {
			if part[i].Opens() {
				found, i = append(found, comparisonsIn(part.Inside(i))...), part.Closer(i)
			}
		}
	}
	return found
}

var statementWords = source.Words("if elif else while for return assert case yield")

// withoutStatementWords drops the keywords before an expression, and the block after it.
func withoutStatementWords(ts source.Tokens) source.Tokens {
	for ts.At(0).In(statementWords) {
		ts = ts[1:]
	}
	if n := len(ts); n > 2 && ts[n-1].Is("}") && ts[n-2].Is("{") {
		ts = ts[:n-2]
	}
	return ts
}
