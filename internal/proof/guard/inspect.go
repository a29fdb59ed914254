// Package guard judges the parts of a proof that can be read from the patch
// itself. It starts no child process, and its cost is near linear in the size
// of the changed files.
package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

// Files is the project before the patch, such as a *git.Files.
type Files interface {
	Paths() []string
	Read(path string) ([]byte, error)
}

// A Patch is a change and what is known about it.
type Patch struct {
	Changes []git.Change
	Base    Files
	// BehaviourMayChange selects the change policy over the fix policy.
	BehaviourMayChange bool
	// Targets are what the patch claims or was seen to clear, and Known all
	// findings, both at their lines in the base.
	Targets, Known []finding.Finding
	// Protect holds globs of files that no patch may touch.
	Protect []string
	// IsConfig and IsTestScript add what the project's own tools read to what
	// is known by name. Either may be nil.
	IsConfig, IsTestScript func(path string) bool
	// Directives are patterns of further suppression comments.
	Directives []string
	// ByLinter means that the edits are a linter's own.
	ByLinter bool
}

// An Objection is a reason not to call a patch proved.
type Objection struct {
	Obligation string
	// Guard names the guard that raised it.
	Guard string
	// Undecided means that the patch could not be read, which blames nobody.
	Undecided bool
	// Review means that a person may accept the patch; otherwise it is refused.
	Review bool
	// Path and Line are in the patched tree. Line is 0 for a whole file.
	Path   string
	Line   int
	Detail string
	// Remedy says what would pass.
	Remedy string
}

// A Note blocks nothing but is worth a reviewer's time.
type Note struct {
	Path string
	Line int
	Text string
}

// A Result is all that reading found, in the order of the files.
type Result struct {
	Objections []Objection
	Notes      []Note
	// SignatureChanged means that the base's tests may no longer compile or
	// call the code as it now is.
	SignatureChanged bool
	// Failure says why reading stopped before its end, if it did.
	Failure string
}

// The obligations that reading can fail.
const (
	scope         = "scope"
	noSuppression = "no-suppression"
	analysed      = "analysed"
	tests         = "tests"
	substance     = "substance"
)

func inspectWhole(patch Patch) Result {
	in := newInspection(patch)
	for _, e := range in.edits {
		e.checkScope()
		e.checkSyntax()
	}
	in.checkSuppressions()
	in.checkExports()
	for _, e := range in.readable {
		e.checkVisibility()
		e.checkGuards()
		e.checkHarness()
		e.checkTests()
		e.checkSpecialCases()
		e.checkHollowStatements()
		e.checkTargets()
		e.checkLostWork()
		e.checkMeaning()
		e.checkGoVersion()
	}
	for _, e := range in.bystanders {
		e.checkTargets()
	}
	in.result.SignatureChanged = in.testsFollowSignature()
	return in.sortedResult()
}

// sortedResult keeps the gravest objection for each obligation and line.
func (in *inspection) sortedResult() Result {
	result := in.result
	gravity := map[bool]int{false: 0, true: 1}
	slices.SortStableFunc(result.Objections, func(a, b Objection) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Obligation, b.Obligation),
			gravity[a.Review]-gravity[b.Review])
	})
	result.Objections = slices.CompactFunc(result.Objections, func(a, b Objection) bool {
		return a.Path == b.Path && a.Line == b.Line && a.Obligation == b.Obligation
	})
	slices.SortStableFunc(result.Notes, func(a, b Note) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	result.Notes = slices.Compact(result.Notes)
	return result
}

// A complaint is an objection that has no place yet.
type complaint struct {
	obligation     string
	review         bool
	detail, remedy string
}

func refusal(obligation, detail, remedy string) complaint {
	return complaint{obligation, false, detail, remedy}
}

func review(obligation, detail, remedy string) complaint {
	return complaint{obligation, true, detail, remedy}
}

// reviewIf turns a refusal into a review.
func (c complaint) reviewIf(lenient bool) complaint {
	c.review = c.review || lenient
	return c
}

// object raises a complaint, whose detail is a format for args, at a line of the patched file.
func (e *edit) object(c complaint, line int, args ...any) {
	e.result.Objections = append(e.result.Objections, Objection{
		Obligation: c.obligation, Guard: c.obligation, Review: c.review, Path: e.Path, Line: line,
		Detail: fmt.Sprintf(c.detail, args...), Remedy: c.remedy,
	})
}

func (e *edit) note(line int, format string, args ...any) {
	e.result.Notes = append(e.result.Notes, Note{Path: e.Path, Line: line, Text: fmt.Sprintf(format, args...)})
}
