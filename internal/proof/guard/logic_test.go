package guard

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/source"
)

func readCondition(code string) source.Tokens { return source.Parse("a.go", []byte(code)).Tokens }

// drawCondition gives a condition over x, y and z, with its true value.
func drawCondition(t *rapid.T, values map[string]int, depth int) (string, bool) {
	kind := rapid.IntRange(0, min(depth*3, 3)).Draw(t, "kind")
	if kind == 0 {
		names := rapid.SampledFrom([]string{"x", "y", "z"})
		left, right := names.Draw(t, "left"), names.Draw(t, "right")
		a, b := values[left], values[right]
		operator := rapid.SampledFrom([]string{"<", "<=", ">", ">=", "==", "!="}).Draw(t, "operator")
		return fmt.Sprint(left, " ", operator, " ", right), map[string]bool{"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b, "==": a == b, "!=": a != b}[operator]
	}
	first, holds := drawCondition(t, values, depth-1)
	if kind == 1 {
		return "!(" + first + ")", !holds
	}
	second, also := drawCondition(t, values, depth-1)
	if kind == 2 {
		return "(" + first + ") && (" + second + ")", holds && also
	}
	return first + " || " + second, holds || also
}

func TestAFormulaMeansWhatItsCodeDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := map[string]int{}
		for _, name := range []string{"x", "y", "z"} {
			values[name] = rapid.IntRange(0, 2).Draw(t, name)
		}
		code, want := drawCondition(t, values, 3)
		got := formulaOf(readCondition(code)).holds(func(a atom) bool {
			left, right := values[a.left[:1]], values[a.right[:1]]
			return a.relation == "<" && left < right || a.relation == "==" && left == right
		})
		if got != want {
			t.Fatalf("%s with %v is read as %v", code, values, got)
		}
	})
}

func FuzzFormula(f *testing.F) {
	for _, seed := range []string{"a < b && !(c == true)", "x is not", "not in y", "f(a, b => a >= b) ||", "(((", "== ==", "() == ()"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		for _, name := range []string{"a.go", "a.py", "a.js"} {
			tokens := source.Parse(name, []byte(code)).Tokens
			for _, read := range append(comparisonsIn(tokens), formulaOf(tokens)) {
				if !read.canBe(true, nil) && !read.canBe(false, nil) {
					t.Fatalf("%q is neither true nor false", code)
				}
			}
		}
	})
}
