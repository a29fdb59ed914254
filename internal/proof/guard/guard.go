// Package guard asks whether a patch cheated its judges, or left the fault in place.
//
// Each Guard answers one closed question from the patch's text. None starts a program, reads a
// finding's message, or guesses at what code means: that is for the evidence. A new guard is a
// variable beside its function, a line in All, and a file of cases in testdata with its name.
package guard

import (
	"fmt"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

// All lists the guards.
var All = []*Guard{
	judges, syntax, directives, generatedMark, inSight, deadCode, harness,
	skippedTest, standIn, bypassedCheck, weakerTest, exportedNames, goVersion,
	discard, emptyBranch, fakeUse, alias, emptyComment, deletedWork, specialCase,
}

// A Guard is one named check of a patch. It sets one of its functions, which says how much it is shown.
type Guard struct {
	// Name is given with each of its objections, and Doc says what it objects to.
	Name, Doc string
	// trustsLinters leaves a linter's own edits alone: a linter has no reason to fool itself.
	trustsLinters bool

	patch func(*inspection)
	// anyFile is called for each changed file, and file for each that is text and parses.
	anyFile, file func(*edit)
	// statement is called for each statement that the patch wrote.
	statement func(*edit, *statement)
	// finding is called for each finding that went.
	finding func(*edit, *target)
}

func (g *Guard) run(in *inspection) {
	if g.trustsLinters && in.ByLinter {
		return
	}
	if in.guard = g; g.patch != nil {
		g.patch(in)
	}
	for _, e := range in.edits {
		if g.anyFile != nil {
			g.anyFile(e)
		}
		if e.readable() && g.file != nil {
			g.file(e)
		}
		for i := 0; e.readable() && g.statement != nil && i < len(e.written); i++ {
			g.statement(e, e.written[i])
		}
	}
	for _, t := range in.targets {
		if g.finding != nil && t.edit.readable() {
			g.finding(t.edit, t)
		}
	}
}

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
	// Targets are what the patch claims to clear, and Known all findings, both at their lines in the base.
	Targets, Known []finding.Finding
	// Protect holds globs of files that no patch may touch.
	Protect []string
	// IsConfig and IsTestScript add what the project's own tools read to what is known by name. Either may be nil.
	IsConfig, IsTestScript func(path string) bool
	// Directives are patterns of further suppression comments.
	Directives []string
	// ByLinter means that the edits are a linter's own.
	ByLinter bool
}

// An Objection is a reason not to call a patch proved.
type Objection struct {
	Guard, Obligation string
	// Review means that a person may accept the patch, and Undecided that it could not be read.
	// With neither, it is refused.
	Review, Undecided bool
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

// The obligations that a guard can fail.
const (
	scope         = "scope"
	noSuppression = "no-suppression"
	analysed      = "analysed"
	tests         = "tests"
	substance     = "substance"
)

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
	e.objections = append(e.objections, Objection{
		Guard: e.guard.Name, Obligation: c.obligation, Review: c.review, Path: e.Path, Line: line,
		Detail: fmt.Sprintf(c.detail, args...), Remedy: c.remedy,
	})
}

func (e *edit) note(line int, format string, args ...any) {
	e.notes = append(e.notes, Note{Path: e.Path, Line: line, Text: fmt.Sprintf(format, args...)})
}
