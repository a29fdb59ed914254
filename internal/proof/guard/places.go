package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

const keepThePlaces = "keep each value where it was, and fix the finding around them"

// symmetric matches a call whose arguments may stand in any order.
var symmetric = lazy(`(?i)^(min|max|gcd|lcm|hypot|same|is|is_?close|union|intersection|isdisjoint)$|equal|_eq$|_ne$`)

// checkPlaces finds values that are all still there, but not where they were.
func (r *region) checkPlaces() {
	for _, old := range r.dropped {
		if now := r.became(old); now != nil && !r.inTest(old) && !r.targetOn(old, misordered) && (r.swapsArguments(old, now) || swapsOperands(old, now)) {
			r.byFile[now.File].object(review(substance, "%s has the values of %s in another order", keepThePlaces), now.Line, quote(now), quote(old))
		}
	}
	code := slices.DeleteFunc(slices.Concat(r.fresh, r.codePool.statements[:min(len(r.codePool.statements), maxPlaces)]), func(s *statement) bool { return r.byFile[s.File].inTest(s) })
	if first, second, now := swappedRows(rowsIn(withBranches(r.dropped)), rowsIn(withBranches(code))); now != nil {
		r.byFile[now.File].object(review(substance, "%s and %s now lead to each other's values", keepThePlaces), now.Line, showValue(first), showValue(second))
	}
}

// maxPlaces bounds the statements whose values are compared with each other.
const maxPlaces = 200

// swapsArguments tells whether a function that stayed as it was is given the same arguments in another order.
func (r *region) swapsArguments(old, now *statement) bool {
	argumentsOf := func(s *statement, name string) (calls [][]string) {
		for i, t := range s.Tokens {
			if t.Called && t.Text == name {
				var keys []string
				for _, argument := range s.Tokens.Arguments(i) {
					if !argument.At(1).Is("=") {
						keys = append(keys, argument.Key())
					}
				}
				calls = append(calls, keys)
			}
		}
		return calls
	}
	return len(old.Tokens) <= maxConditionTokens && slices.ContainsFunc(old.Tokens, func(t source.Token) bool {
		if !t.Called || r.resigned[t.Text] || r.reordersParameters(t.Text) || symmetric.matches(t.Text) || formatters[t.Text] && factsOf(old).text != factsOf(now).text {
			return false
		}
		before, after := argumentsOf(old, t.Text), argumentsOf(now, t.Text)
		return len(before) == 1 && len(after) == 1 && !slices.Equal(before[0], after[0]) &&
			slices.Equal(slices.Sorted(slices.Values(before[0])), slices.Sorted(slices.Values(after[0])))
	})
}

func (in *inspection) reordersParameters(function string) bool {
	return len(in.uses[function]) <= maxPlaces && slices.ContainsFunc(in.uses[function], func(s *statement) bool {
		return s.Name == function && in.was(s) != nil && !slices.Equal(s.Parameters(), in.was(s).Parameters())
	})
}

// swapsOperands tells whether `a - b` or `a / b` became its opposite, with no new sign to make up for it.
func swapsOperands(old, now *statement) bool {
	operands := func(ts source.Tokens) map[[3]string]bool {
		found := map[[3]string]bool{}
		for i, t := range ts {
			if (t.Is("-") || t.Is("/") || t.Is("//")) && isOperand(ts, i-1) && isOperand(ts, i+1) {
				found[[3]string{ts[i-1].Text, t.Text, ts[i+1].Text}] = true
			}
		}
		return found
	}
	after := operands(now.Tokens)
	for was := range operands(old.Tokens) {
		if !after[was] && after[[3]string{was[2], was[1], was[0]}] && old.Tokens.Count("-", "<", ">", "<=", ">=") == now.Tokens.Count("-") {
			return true
		}
	}
	return false
}

func isOperand(ts source.Tokens, i int) bool {
	t, next := ts.At(i), ts.At(i+1)
	return t.Kind == source.Number || t.Kind == source.Name && !ts.At(i-1).Is(".") && !next.Is(".") && !next.Opens()
}

// A row is one arm of a choice or one entry of a table: the values that select it, and those that it gives.
type row struct {
	keys, gives []string
	at          *statement
}

// withBranches adds the branches that some statements stand in.
func withBranches(statements []*statement) []*statement {
	all := slices.Clone(statements)
	for _, s := range statements {
		if s.Parent != nil && s.Parent.Kind == source.Branch && !slices.Contains(all, s.Parent) {
			all = append(all, s.Parent)
		}
	}
	return all
}

func rowsIn(statements []*statement) (rows []row) {
	telling := func(stretches ...source.Tokens) []string { return missing(factsIn(stretches...).values, isTrivial) }
	for _, s := range statements {
		if s.Kind == source.Branch {
			var body []source.Tokens
			for _, inner := range s.Children {
				if inner.Kind != source.Branch {
					body = append(body, inner.Tokens)
				}
			}
			if head, value, isArm := cutAt(s.Tokens, "=>", "->"); isArm {
				rows = append(rows, row{telling(head), telling(append(body, value)...), s})
			} else {
				rows = append(rows, row{telling(s.Tokens), telling(body...), s})
			}
			continue
		}
		for i, t := range s.Tokens[:min(len(s.Tokens), maxConditionTokens)] {
			if !t.Opens() {
				continue
			}
			entries := s.Tokens.Inside(i).Split(",")
			if len(entries) == 2 && len(entries[0]) == 1 && entries[0][0].IsLiteral() {
				rows = append(rows, row{telling(entries[0]), telling(entries[1]), s})
			}
			for _, entry := range entries {
				if key, value, isEntry := cutAt(entry, ":"); isEntry && len(key) == 1 && key[0].Kind == source.Name {
					rows = append(rows, row{[]string{`"` + key[0].Text}, telling(value), s})
				} else if isEntry {
					rows = append(rows, row{telling(key), telling(value), s})
				}
			}
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool { return len(r.keys) == 0 || len(r.gives) == 0 })
}

func cutAt(ts source.Tokens, separators ...string) (before, after source.Tokens, found bool) {
	if i := ts.Index(separators...); i > 0 {
		return ts[:i], ts[i+1:], true
	}
	return ts, nil, false
}

// swappedRows finds two keys of which each now gives what only the other did. One alone may be a
// limit that is now asked from its other side.
func swappedRows(before, after []row) (first, second string, at *statement) {
	shares := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(v string) bool { return slices.Contains(b, v) })
	}
	leadsTo := func(from, to row) *statement {
		if i := slices.IndexFunc(after, func(now row) bool { return shares(now.keys, from.keys) && shares(now.gives, to.gives) }); i >= 0 {
			return after[i].at
		}
		return nil
	}
	moved := slices.DeleteFunc(slices.Clone(before[:min(len(before), maxPlaces)]), func(old row) bool { return leadsTo(old, old) != nil })
	for i, a := range moved {
		for _, b := range moved[:i] {
			if now := leadsTo(a, b); now != nil && leadsTo(b, a) != nil {
				return b.keys[0], a.keys[0], now
			}
		}
	}
	return "", "", nil
}
