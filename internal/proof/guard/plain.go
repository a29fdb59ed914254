package guard

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/pawl/pawl/internal/source"
)

// maxIndirection bounds how many variables are followed to reach a value.
const maxIndirection = 3

// A plainForm is a statement as plain gives it.
type plainForm struct {
	tokens   source.Tokens
	replaced []string
}

// plain writes a new statement as directly as it could be: with the constant or the name that each of
// the patch's variables stands for, and with what is made of constants alone worked out.
// It also lists the variables that it replaced.
func (e *edit) plain(s *statement) (ts source.Tokens, replaced []string) {
	form, known := e.plainForms[s]
	if !known {
		form.tokens, form.replaced = e.withValues(s)
		form.tokens = folded(form.tokens)
		e.plainForms[s] = form
	}
	return form.tokens, form.replaced
}

func (e *edit) withValues(s *statement) (ts source.Tokens, replaced []string) {
	ts = s.Tokens
	for range maxIndirection {
		var next source.Tokens
		known := len(replaced)
		for i := 0; i < len(ts); i++ {
			t := ts[i]
			isRead := !ts.At(i-1).Is(".") && !ts.At(i-1).Is("&") && !ts.At(i+1).Is("=")
			if value := e.standsFor(t, s); value != nil && isRead && (!e.newFunctions[t.Text] || ts.At(i+2).Is(")") && t.Called) && !slices.Contains(s.Binds(), t.Text) {
				next, replaced = append(next, value...), append(replaced, t.Text)
				if e.newFunctions[t.Text] {
					i += len("()")
				}
			} else {
				next = append(next, t)
			}
		}
		if ts = next; len(ts) > maxConditionTokens {
			return s.Tokens, nil
		}
		if len(replaced) == known {
			break
		}
	}
	return ts, replaced
}

// standsFor is the only value of a variable or function that the patch brings in, if it calls nothing.
func (e *edit) standsFor(t source.Token, user *statement) source.Tokens {
	if t.Kind != source.Name || len(e.uses[t.Text]) > maxSpelledUses || e.factsWithin(e.before, e.ownScope(scopeOf(user))).names[t.Text] > 0 {
		return nil
	}
	writers := slices.DeleteFunc(slices.Clone(e.uses[t.Text]), func(s *statement) bool {
		visible := scopeOf(s) == nil || scopeOf(s) == s || scopeOf(s) == scopeOf(user)
		return !visible || !slices.Contains(s.Binds(), t.Text) && storedIn(s) != t.Text
	})
	if len(writers) != 1 || len(writers[0].Binds()) != 1 {
		return nil
	}
	if writers[0].Shape() == "var "+t.Text+" error" {
		return source.Tokens{{Kind: source.Name, Text: "nil"}}
	}
	var value source.Tokens
	switch writer := writers[0]; {
	case writer.Kind == source.Plain:
		_, value = writer.Assignment()
	case writer.Kind == source.Function && len(writer.Children) == 1 && writer.Children[0].Kind == source.Return:
		value = valueGivenBy(writer.Children[0])
	}
	if value = folded(value); len(value) == 0 || len(factsIn(value).calls) > 0 || e.renamedTo(t.Text) {
		return nil
	}
	return value
}

// A fold replaces the n tokens at i by simpler ones. It gives 0 where it does not apply.
type fold func(ts source.Tokens, i int) (simpler source.Tokens, n int)

func folded(ts source.Tokens) source.Tokens {
	if len(ts) > maxConditionTokens {
		return ts
	}
	for i := 0; i < len(ts); i++ {
		for _, f := range []fold{foldOperation, foldNegation, foldBrackets, foldLookup, foldOptions} {
			if simpler, n := f(ts, i); n > 0 {
				ts, i = slices.Concat(ts[:i], simpler, ts[i+n:]), -1
				break
			}
		}
	}
	return ts
}

var arithmetic = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "|": (*big.Int).Or,
}

func foldOperation(ts source.Tokens, i int) (source.Tokens, int) {
	left, operator, right := ts[i], ts.At(i+1), ts.At(i+2)
	if left.Kind == source.String && operator.Is("+") && right.Kind == source.String && !ts.At(i+3).Is(".") {
		left.Text += right.Text
		return source.Tokens{left}, 3
	}
	if left.Kind != source.Number || right.Kind != source.Number || operator.Kind != source.Punct || arithmetic[operator.Text] == nil {
		return nil, 0
	}
	x, xWhole := new(big.Int).SetString(left.Text, 0)
	y, yWhole := new(big.Int).SetString(right.Text, 0)
	if !xWhole || !yWhole || ts.At(i-1).In(operatorWords) || ts.At(i+3).In(operatorWords) && !ts.At(i+3).Is(operator.Text) {
		return nil, 0
	}
	left.Text = arithmetic[operator.Text](x, x, y).String()
	return source.Tokens{left}, 3
}

var oppositeTruth = map[string]string{"True": "False", "False": "True", "true": "false", "false": "true"}

func foldNegation(ts source.Tokens, i int) (source.Tokens, int) {
	operand := ts.At(i + 1)
	if !ts[i].Is("not") && !ts[i].Is("!") || ts.At(i-1).Is("is") || !operand.In(constants) || oppositeTruth[operand.Text] == "" {
		return nil, 0
	}
	operand.Text = oppositeTruth[operand.Text]
	return source.Tokens{operand}, 2
}

// conversions can hide a constant from a check.
var conversions = source.Words("int str bool string String Number Boolean FileMode uint32")

// foldBrackets drops the brackets around a single word, and a conversion that only hides a constant, the type
// of what is switched on, or the types of what Go compares.
func foldBrackets(ts source.Tokens, i int) (source.Tokens, int) {
	start, t := i, ts[i]
	if t.Kind == source.Name && ts.At(i+1).Is(".") && ts.At(i+2).Is("FileMode") {
		i, t = i+2, ts[i+2]
	}
	if t.Is("(") && ts.At(i+2).Is(")") && ts.At(i+1).Kind >= source.Name && ts.At(i-1).Kind == source.Punct && !ts.At(i-1).Closes() {
		return ts[i+1 : i+2], 3
	}
	if !ts.At(i+1).Is("(") || !t.Called && !t.Is("any") {
		return nil, 0
	}
	inner := ts.Inside(i + 1)
	isConstant := len(inner) == 1 && (inner[0].IsLiteral() || inner[0].In(constants))
	if isConstant && t.In(conversions) || ts.At(i-1).Is("switch") && t.In(conversions) || t.Is("any") && ts.Count("==", "!=") > inner.Count("==", "!=") && inner.Count("for") == 0 {
		return inner, min(ts.Closer(i+1)+1, len(ts)) - start
	}
	return nil, 0
}

// foldLookup writes getattr(x, "name") as x.name.
func foldLookup(ts source.Tokens, i int) (source.Tokens, int) {
	if !ts[i].Is("getattr") {
		return nil, 0
	}
	arguments := ts.Arguments(i)
	if len(arguments) != 2 || len(arguments[1]) != 1 || arguments[1][0].Kind != source.String {
		return nil, 0
	}
	member := source.Tokens{{Kind: source.Punct, Text: "."}, {Kind: source.Name, Text: arguments[1][0].Text}}
	return slices.Concat(arguments[0], member), min(ts.Closer(i+1)+1, len(ts)) - i
}

// foldOptions writes **{"name": value} as name=value.
func foldOptions(ts source.Tokens, i int) (options source.Tokens, n int) {
	if !ts[i].Is("**") || !ts.At(i+1).Is("{") {
		return nil, 0
	}
	for j, entry := range ts.Inside(i + 1).Split(",") {
		if entry[0].Kind != source.String || !entry.At(1).Is(":") {
			return nil, 0
		}
		if j > 0 {
			options = append(options, source.Token{Text: ","})
		}
		options = slices.Concat(options, source.Tokens{{Kind: source.Name, Text: entry[0].Text}, {Text: "="}}, entry[2:])
	}
	return options, min(ts.Closer(i+1)+1, len(ts)) - i
}

// wordsOf spells code so that equal values are equal words.
func wordsOf(ts source.Tokens, language source.Language) (words []string) {
	for i, t := range ts {
		switch {
		case t.Kind == source.Number:
			words = append(words, numberValue(ts, i))
		case t.Kind == source.String:
			words = append(words, strconv.Quote(t.Text))
		case language != source.Shell || !t.In(shellQuoting):
			words = append(words, t.Text)
		}
	}
	return words
}
