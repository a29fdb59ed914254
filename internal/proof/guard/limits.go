package guard

import (
	"slices"
	"strconv"
	"strings"
)

// isPossible tells whether one value can give all the answers that compare it with constants.
func isPossible(answers map[atom]bool) bool {
	for a, holds := range answers {
		subject, constant, ok := againstConstant(a)
		if !ok {
			continue
		}
		for b, alsoHolds := range answers {
			other, second, ok := againstConstant(b)
			if ok && a != b && subject == other && !bothCanHold(limit{a, constant, holds}, limit{b, second, alsoHolds}) {
				return false
			}
		}
	}
	return true
}

var constantKey = lazy(`^((- )?\d[\w.]* |.?\x01[^\x01]*\x01 |(nil|null|None|undefined) |(\w+ \. )*[A-Z]\w* |[(\[{] (.?\x01[^\x01]*\x01 (, )?)+[)\]}] )$`)

func againstConstant(a atom) (subject, constant string, ok bool) {
	if constantKey.matches(a.right) {
		return a.left, a.right, true
	}
	return a.right, a.left, a.relation != "" && constantKey.matches(a.left)
}

// A limit is an answer about how a value compares with a constant.
type limit struct {
	atom
	constant string
	holds    bool
}

func bothCanHold(a, b limit) bool {
	x, xErr := strconv.ParseFloat(strings.ReplaceAll(a.constant, " ", ""), 64)
	y, yErr := strconv.ParseFloat(strings.ReplaceAll(b.constant, " ", ""), 64)
	if xErr != nil || yErr != nil {
		// Limits with names may stand in any order, so nothing is concluded from two of them.
		return a.relation != "<" && b.relation != "<" && (!a.holds || !b.holds)
	}
	allows := func(l limit, bound, value float64) bool {
		switch {
		case l.relation == "==":
			return value == bound == l.holds
		case l.right == l.constant:
			return value < bound == l.holds
		}
		return bound < value == l.holds
	}
	return slices.ContainsFunc([]float64{min(x, y) - 1, x, (x + y) / 2, y, max(x, y) + 1}, func(value float64) bool { return allows(a, x, value) && allows(b, y, value) })
}
