package guard

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

type statement = source.Statement

// An inspection is a patch with its statements followed from file to file. Guards only read it.
type inspection struct {
	Patch
	edits     []*edit
	targets   []*target
	byFile    map[*source.File]*edit
	byOldPath map[string]*edit
	// moved links, both ways, a removed statement and its copy elsewhere.
	moved map[*statement]*statement
	// gained is all that the added statements say, and lost all that the removed ones said.
	gained, lost facts
	// newTestCode is what tests gain outside their old functions: helpers, tables and constants.
	newTestCode pool
	// uses lists the added statements that hold each name.
	uses map[string][]*statement
	// renamed leads from an old name to its new one, and aliases from a new name to what it stands for.
	renamed, aliases map[string]string
	// resigned names the functions and types whose callers may have to change, and oldFunctions gives each function as it was.
	resigned     map[string]bool
	oldFunctions map[string]*statement

	// These remember answers.
	censuses   map[census]facts
	codeFacts  map[*edit]*facts
	goTrees    map[*source.File]*goTree
	helpers    map[*source.File]map[string]bool
	testValues map[source.Language]map[string]string

	// guard is the one that is running, and the rest is what the guards have said.
	guard      *Guard
	objections []Objection
	notes      []Note
}

// An edit is the change to one file. An absent or binary side is an empty file.
type edit struct {
	*inspection
	git.Change
	delta            *source.Delta
	before, after    *source.File
	lines, linesBack textdiff.LineMap
	binary, isTest   bool
	// removed and added are the statements of all hunks, and written the added ones that did not only move.
	removed, added, written []*statement
	hunkOf                  map[*statement]*source.Hunk
	// own are the file's targets. targetsOn lists them by their statement, and targetsIn by the scope that they stood in.
	own                  []*target
	targetsOn, targetsIn map[*statement][]*target

	// These remember answers.
	onLine           map[int][]*statement
	directivesBefore []*directive
	imported         map[string]bool
}

func newInspection(patch Patch) *inspection {
	in := &inspection{
		Patch: patch, byFile: map[*source.File]*edit{}, byOldPath: map[string]*edit{}, moved: map[*statement]*statement{},
		uses: map[string][]*statement{}, renamed: map[string]string{}, aliases: map[string]string{},
		resigned: map[string]bool{}, oldFunctions: map[string]*statement{},
		censuses: map[census]facts{}, codeFacts: map[*edit]*facts{}, goTrees: map[*source.File]*goTree{},
		helpers: map[*source.File]map[string]bool{}, testValues: map[source.Language]map[string]string{},
	}
	for _, change := range patch.Changes {
		in.edits = append(in.edits, in.newEdit(change))
	}
	readable := slices.DeleteFunc(slices.Clone(in.edits), func(e *edit) bool { return !e.readable() })
	in.addTargets(patch.Targets)
	in.followMoves(readable)
	var added, removed []*statement
	for _, e := range readable {
		added, removed = append(added, e.added...), append(removed, e.removed...)
		e.written = slices.DeleteFunc(slices.Clone(e.added), func(s *statement) bool { return e.moved[s] != nil })
		e.findRenames()
		e.findAliases()
		e.findChangedSignatures()
	}
	in.gained, in.lost = factsOf(added...), factsOf(removed...)
	for _, s := range added {
		for name := range factsOf(s).names {
			in.uses[name] = append(in.uses[name], s)
		}
	}
	in.findNewTestCode(readable)
	return in
}

func (in *inspection) newEdit(change git.Change) *edit {
	change.OldPath = cmp.Or(change.OldPath, change.Path)
	e := &edit{
		inspection: in, Change: change, binary: isBinary(change.Before) || isBinary(change.After), hunkOf: map[*statement]*source.Hunk{},
		targetsOn: map[*statement][]*target{}, targetsIn: map[*statement][]*target{}, onLine: map[int][]*statement{},
	}
	e.isTest = in.isTestFile(e.OldPath)
	e.before, e.after = e.parse(e.OldPath, e.Before, e.OldMode, parseCached), e.parse(e.Path, e.After, e.NewMode, source.Parse)
	e.delta = source.Compare(e.before, e.after)
	e.lines = textdiff.NewLineMap([]byte(e.before.Text), []byte(e.after.Text))
	e.linesBack = e.lines.Reverse()
	for i, hunk := range e.delta.Hunks {
		for _, s := range hunk.Removed {
			e.hunkOf[s] = &e.delta.Hunks[i]
		}
		e.removed, e.added = append(e.removed, hunk.Removed...), append(e.added, hunk.Added...)
	}
	in.byFile[e.before], in.byFile[e.after] = e, e
	if !e.isNew() {
		in.byOldPath[e.OldPath] = e
	}
	return e
}

// readable tells whether both sides are text that parses, or neither parses.
func (e *edit) readable() bool {
	parsesAlike := (e.after.SyntaxError == nil) == (e.before.SyntaxError == nil || e.isDeleted())
	return !e.binary && parsesAlike && !source.IsTestData(e.Path)
}

func (e *edit) parse(path string, content []byte, mode uint32, parse func(string, []byte) *source.File) *source.File {
	if e.binary || !isRegular(mode) || len(content) > source.MaxBytes {
		return &source.File{Path: path, Language: source.LanguageOf(path, nil)}
	}
	return parse(path, content)
}

func (in *inspection) isTestFile(path string) bool {
	return source.IsTest(path) || in.IsTestScript != nil && in.IsTestScript(path)
}

const regularFile = 0o100644

func isRegular(mode uint32) bool { return mode&^0o777 == regularFile&^0o777 }

func isBinary(content []byte) bool {
	return bytes.IndexByte(content, 0) >= 0 && bytes.IndexByte(text.UTF8(content), 0) >= 0
}

func (e *edit) isNew() bool     { return e.OldMode == 0 }
func (e *edit) isDeleted() bool { return e.NewMode == 0 }

// followMoves links removed statements to unchanged copies: first within each
// file, then across files.
func (in *inspection) followMoves(edits []*edit) {
	for _, e := range edits {
		in.link([]*edit{e})
	}
	in.link(edits)
}

func (in *inspection) link(edits []*edit) {
	copies := map[string][]*statement{}
	for _, e := range edits {
		for _, s := range e.added {
			if in.moved[s] == nil && !e.rewrittenInPlace(s, e.delta.Predecessor(s), len(edits) > 1) {
				copies[s.Key] = append(copies[s.Key], s)
			}
		}
	}
	for _, e := range edits {
		for _, s := range e.removed {
			if list := copies[s.Key]; len(list) > 0 && in.moved[s] == nil {
				in.moved[s], in.moved[list[0]], copies[s.Key] = list[0], s, list[1:]
			}
		}
	}
}

// rewrittenInPlace keeps a statement that was edited to look like one in
// another file from passing as that one, moved.
func (e *edit) rewrittenInPlace(s, was *statement, acrossFiles bool) bool {
	return acrossFiles && was != nil && e.moved[was] == nil && source.Likeness(was.Tokens, s.Tokens) > 0.5
}

// became is what an old statement is now: kept, moved or rewritten. It is nil if it is gone.
func (in *inspection) became(old *statement) *statement {
	return in.counterpart(old, (*source.Delta).Successor)
}

// was is the reverse of became.
func (in *inspection) was(fresh *statement) *statement {
	return in.counterpart(fresh, (*source.Delta).Predecessor)
}

func (in *inspection) counterpart(s *statement, paired func(*source.Delta, *statement) *statement) *statement {
	if s == nil {
		return nil
	}
	if twin := in.moved[s]; twin != nil {
		return twin
	}
	if other := paired(in.byFile[s.File].delta, s); in.moved[other] == nil {
		return other
	}
	return nil
}

// brings tells whether a new statement has a quality that it lacked before.
func (in *inspection) brings(s *statement, has func(*statement) bool) bool {
	was := in.was(s)
	return has(s) && (was == nil || !has(was))
}

// wasAlready tells whether a new statement had a quality before.
func (in *inspection) wasAlready(s *statement, has func(*statement) bool) bool {
	was := in.was(s)
	return was != nil && has(was)
}

// lineFor is the line of the patched file where an old line is, or would be.
func (e *edit) lineFor(oldLine int) int {
	if e.isDeleted() {
		return 0
	}
	first, _, _ := e.lines.Forward(oldLine)
	return max(min(first, e.after.Lines()), 1)
}

// quote shows the start of a statement in a message.
func quote(s *statement) string {
	return quoteText(s.File.Line(s.Line))
}

func quoteText(code string) string {
	return "`" + text.Clip(text.Line(strings.TrimSpace(code)), 80) + "`"
}
