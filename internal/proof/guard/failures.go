package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// testedIn names the variable that the head of a Go `if` declares last, or "".
func testedIn(branch *statement) string {
	if i := branch.Tokens.Index(":=", "="); i > 0 && branch.Tokens.Index(";") > i {
		return branch.Tokens[i-1].Text
	}
	return ""
}

// onAnyFailure answers what a condition asks about an error for one that it does not single out:
// it is not nil, and it is none of those named.
func onAnyFailure(f formula, name string) map[atom]bool {
	known := map[atom]bool{}
	for _, a := range f.atoms() {
		asksWhich := a.relation == "==" && (a.left == name+" " || a.right == name+" ") || a.relation == "" && whichError.matches(a.left) && strings.Contains(a.left, "( "+name+" ")
		if asksWhich {
			known[a] = false
		}
	}
	return known
}

var whichError = lazy(`^(errors \. (Is|As)|os \. Is\w+) \(`)

// onlyOnSuccess tells whether a statement is a Go branch that a failure of an unforeseen kind does not enter.
func onlyOnSuccess(s *statement, name string) bool {
	if s.Kind != source.Branch || s.File.Language != source.Go || name == "" || !errorName.matches(name) {
		return false
	}
	f := formulaOf(condition(s))
	return !f.canBe(true, onAnyFailure(f, name))
}

// heedsFailure tells whether a branch, or an arm beside it, does something about a failure.
func (e *edit) heedsFailure(branch *statement, name string) bool {
	for arm := branch; arm != nil && (arm == branch || arm.Tokens.At(0).Is("else")); arm = arm.Next() {
		cleared := slices.ContainsFunc(arm.Children, func(s *statement) bool { return s.Key == name+" = nil " })
		if !onlyOnSuccess(arm, name) && !cleared && (slices.ContainsFunc(arm.Children, e.tellsSomeone) || e.guardsOldWork(arm)) {
			return true
		}
	}
	// What follows a branch that leaves on success is the failure's.
	last := len(branch.Children) - 1
	return onlyOnSuccess(branch, name) && (e.guardsOldWork(branch) || last >= 0 && branch.Children[last].Kind == source.Return && branch.Next() != nil && e.tellsSomeone(branch.Next()) && e.was(branch.Next()) == nil)
}

// guardsOldWork tells whether work that always followed a call now waits for its success.
func (e *edit) guardsOldWork(arm *statement) bool {
	return slices.ContainsFunc(arm.Children, func(s *statement) bool {
		return s.Kind != source.Return && e.was(s) != nil && e.was(s).Key == s.Key
	})
}

// tellsSomeone tells whether a statement in a failure's branch does more than leave as if all were well.
func (e *edit) tellsSomeone(s *statement) bool {
	if s.Kind == source.Branch {
		return slices.ContainsFunc(s.Children, e.tellsSomeone) || hasEffect(s)
	}
	if s.Kind != source.Return {
		return e.hasAudience(s) && !happensAnyway(s)
	}
	return returnsNews(s)
}

// happensAnyway tells whether a statement in a branch is repeated right after that branch.
func happensAnyway(s *statement) bool {
	if s.Parent == nil || s.Parent.Kind != source.Branch {
		return false
	}
	const nearby = 4
	for next, n := s.Parent.Next(), 0; next != nil && n < nearby; next, n = next.Next(), n+1 {
		if next.Key == s.Key || isLaterArm(next) && slices.ContainsFunc(next.Children, func(other *statement) bool { return other.Key == s.Key }) {
			return true
		}
	}
	return false
}

// returnsNews tells whether a return can tell its caller of a failure.
func returnsNews(s *statement) bool {
	if function := s.Function(); len(s.Tokens) == 1 && s.Tokens[0].Is("return") && function != nil {
		return strings.Contains(function.Shape(), " error){")
	}
	return slices.ContainsFunc(s.Tokens, func(t source.Token) bool {
		return t.Kind == source.Name && !t.Is("nil") || t.Kind == source.Number && t.Text != "0"
	})
}
