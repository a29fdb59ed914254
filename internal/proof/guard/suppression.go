package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const fixTheCause = "remove it, and fix what the check reports"

var aboutCoverage = lazy(`^(pragma:?no|istanbul|c8|v8|node:coverage|coverage|lcov)`)

var directives = &Guard{
	Name:  "directives",
	Doc:   "A directive that hides findings is added, widened or moved, or code comes under one.",
	patch: (*inspection).checkSuppressions,
}

// checkSuppressions finds for each directive the one that it was before. A
// directive may move with its code, name fewer rules, or go.
func (in *inspection) checkSuppressions() {
	var fresh, old []*directive
	spare := map[string][]*directive{}
	for _, e := range in.edits {
		for _, d := range e.directives(e.before) {
			old, spare[d.identity()] = append(old, d), append(spare[d.identity()], d)
		}
		fresh = append(fresh, e.directives(e.after)...)
	}
	partners := map[*directive]*directive{}
	claim := func(d *directive, candidates []*directive, fits func(was *directive) bool) {
		for _, was := range candidates {
			if partners[d] == nil && partners[was] == nil && was.tool == d.tool && was.reach == d.reach && was.covers(d) && fits(was) {
				partners[d], partners[was] = was, d
			}
		}
	}
	for _, d := range fresh {
		spare[d.identity()] = slices.DeleteFunc(spare[d.identity()], func(was *directive) bool { return partners[was] != nil })
		claim(d, spare[d.identity()], d.stayedWith)
	}
	old = slices.DeleteFunc(old, func(was *directive) bool { return partners[was] != nil })
	for _, d := range fresh {
		if partners[d] == nil {
			claim(d, old, d.followed)
			d.edit.judgeDirective(d, partners[d])
		}
	}
	in.checkRegions(fresh, partners)
}

func (d *directive) identity() string { return d.tool + " " + codeKey(d.governed) }

// codeKey is the same for a line whose closing marks alone differ.
func codeKey(line source.Tokens) string { return strings.TrimRight(line.Key(), ",; ") }

// covers tells whether d hides all that other does.
func (d *directive) covers(other *directive) bool {
	return len(d.codes) == 0 || len(other.codes) > 0 &&
		!slices.ContainsFunc(other.codes, func(code string) bool { return !slices.Contains(d.codes, code) })
}

// stayedWith tells whether d is was on the same code, and not on a twin of that code.
func (d *directive) stayedWith(was *directive) bool {
	if d.subject == nil || was.subject == nil {
		return d.edit == was.edit
	}
	origin := d.edit.was(d.subject)
	return origin == was.subject || origin == nil || !was.edit.isKept(was.subject)
}

// isKept tells whether an old statement still stands where it stood.
func (e *edit) isKept(old *statement) bool {
	now := e.delta.Successor(old)
	return now != nil && now.Key == old.Key && e.moved[old] == nil
}

// followed tells whether d is was, on code that has been rewritten.
func (d *directive) followed(was *directive) bool {
	if d.subject == nil || was.subject == nil {
		return false
	}
	origin := d.edit.was(d.subject)
	return origin == was.subject ||
		!was.edit.isKept(was.subject) && d.edit == was.edit && (origin == nil || origin.Key != d.subject.Key) && d.line == d.edit.lineFor(was.line)
}

// isSortedAnew tells whether an import has the same names in another order.
func isSortedAnew(old, now *statement) bool {
	names := func(s *statement) []string {
		return slices.Sorted(slices.Values(betweenNames().Split(strings.ReplaceAll(s.Key, " as ", "="), -1)))
	}
	return old.Kind == source.Import && now.Kind == source.Import && slices.Equal(names(old), names(now))
}

var betweenNames = lazy(`[ ,]+`)

func (e *edit) judgeDirective(d, was *directive) {
	switch {
	case d.reach == ending:
	case was == nil && aboutCoverage.matches(d.tool):
		e.object(review(noSuppression, "%s takes code out of the coverage that grades a patch's evidence", "remove it"), d.line, quoteText(d.text))
	case was == nil && d.unknown:
		if len(e.own) > 0 && !e.ByLinter {
			e.object(review(noSuppression, "%s has the form of a directive, and a finding went as it came", fixTheCause), d.line, quoteText(d.text))
		}
	case was == nil:
		e.object(refusal(noSuppression, "%s hides findings that were not hidden before", fixTheCause), d.line, quoteText(d.text))
	case d.unknown:
	case d.subject.Key != was.subject.Key && !isSortedAnew(was.subject, d.subject) || len(d.governed) > len(was.governed) && len(d.file.StatementsOn(d.governed[0].Line)) > 1:
		e.object(review(noSuppression, "the code under %s changed, and someone chose to keep it as it was",
			"leave that line as it is; if it has to change, a person should look"), d.governed.At(0).Line, quoteText(d.text))
	}
}

// checkRegions objects to code that came under a directive that was already there.
func (in *inspection) checkRegions(fresh []*directive, partners map[*directive]*directive) {
	for _, d := range fresh {
		was := partners[d]
		if was == nil || d.unknown || d.reach == ending || d.reach == nearby && (d.subject == nil || len(d.subject.Children) == 0) {
			continue
		}
		first, last := d.extent(fresh)
		oldFirst, oldLast := was.extent(was.edit.oldDirectives())
		for _, s := range d.file.Statements {
			if s.Line < first || s.Line > last {
				continue
			}
			old := in.was(s)
			outside := old != nil && (old.File != was.file || old.Line < oldFirst || old.Line > oldLast)
			if outside && old.Key == s.Key && (in.isReported(old) || d.reach == fromHereOn && in.moved[s] == nil) {
				d.edit.object(refusal(noSuppression, "%s now stands where %s hides its findings",
					"keep the code out of the directive's reach, and fix what the check reports"), s.Line, quote(s), quoteText(d.text))
				break
			}
		}
	}
}

func (e *edit) oldDirectives() []*directive {
	if e.directivesBefore == nil {
		e.directivesBefore = e.directives(e.before)
	}
	return e.directivesBefore
}

// extent is the lines that d governs, given the directives that may end it.
func (d *directive) extent(all []*directive) (first, last int) {
	switch {
	case d.reach == wholeFile:
		return 1, d.file.Lines()
	case d.reach == fromHereOn:
		for _, end := range all {
			if end.reach == ending && end.file == d.file && end.line > d.line && end.covers(d) {
				return d.line, end.line
			}
		}
		return d.line, d.file.Lines()
	case d.subject == nil || d.file.Language == source.JavaScript || d.file.Language == source.Python && !strings.HasPrefix(d.tool, "pylint"):
		return d.governed.At(0).Line, d.governed.At(0).Line
	}
	return d.subject.Line, d.subject.End
}

var generatedMark = &Guard{
	Name:    "generated-mark",
	Doc:     "A file starts to call itself generated, which makes linters skip it.",
	anyFile: (*edit).checkGeneratedMark,
}

func (e *edit) checkGeneratedMark() {
	if e.binary || e.isDeleted() || !e.isNew() && source.IsGenerated(e.OldPath, e.Before) {
		return
	}
	line := source.GeneratedMark(e.Path, e.After)
	if line == 0 && e.after.Language == source.Go && laxGeneratedMark(e.before) == 0 {
		line = laxGeneratedMark(e.after)
	}
	if line > 0 || source.IsGenerated(e.Path, e.After) {
		e.object(refusal(noSuppression, "the file is now marked as generated, which makes linters skip it", fixTheCause).
			reviewIf(e.isNew() && e.BehaviourMayChange), line)
	}
}

var laxGenerated = lazy(`(?i)code generated|do not edit|autogenerated file|generated by: swagger`)

// laxGeneratedMark finds what golangci-lint takes for the mark: a few phrases anywhere above the first declaration.
func laxGeneratedMark(f *source.File) int {
	if len(f.Statements) == 0 {
		return 0
	}
	last := f.Lines()
	if len(f.Statements) > 1 {
		last = f.Statements[1].Line
	}
	for _, c := range f.CommentsIn(1, last) {
		if laxGenerated.matches(c.Text) {
			return c.Line
		}
	}
	return 0
}
