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

// An inspection is a patch with its statements followed from file to file.
type inspection struct {
	Patch
	result Result
	edits  []*edit
	// readable are the edits whose two sides are text that parses.
	readable []*edit
	// bystanders are unchanged files, in which an unused name is no longer reported.
	bystanders []*edit
	byFile     map[*source.File]*edit
	byOldPath  map[string]*edit
	// moved links, both ways, a removed statement and its copy elsewhere.
	moved map[*statement]*statement
	// gained is all that the added statements say, and lost all that the removed ones said.
	gained, lost       facts
	codePool, testPool pool
	// uses lists the added statements that hold each name.
	uses map[string][]*statement
	// renamed leads from an old name to its new one, and aliases from a new name to what it stands for.
	renamed, aliases map[string]string
	// resigned names the functions and types whose callers may have to change.
	resigned, newFunctions map[string]bool
	// oldFunctions gives each resigned function as it was.
	oldFunctions map[string]*statement

	// These are filled when first needed.
	families   map[string]family
	flows      map[*statement]*flow
	censuses   map[census]facts
	plainForms map[*statement]plainForm
	helpers    map[*source.File]map[string]bool
	testValues map[source.Language]map[string]string
	oldValues  map[string]bool
	poolClaims map[string]bool
	globals    map[string]source.Tokens
	// poolComparisons are those of the code pool.
	poolComparisons map[atom]*statement
}

// An edit is the change to one file. An absent or binary side is an empty file.
type edit struct {
	*inspection
	git.Change
	delta            *source.Delta
	before, after    *source.File
	lines, linesBack textdiff.LineMap
	binary, isTest   bool
	// removed and added are the statements of all hunks, rewritten and moved ones too.
	removed, added []*statement
	hunkOf         map[*statement]*source.Hunk
	// addedTo lists the added statements by the scope that they stand in.
	addedTo       map[*statement][]*statement
	regions       []*region
	regionByScope map[*statement]*region
	// targets are the findings to clear, and flagged all findings by their statement.
	targets []*flag
	flagged map[*statement][]*flag
	// targetsIn lists the targets by the scope that they stood in.
	targetsIn map[*statement][]*flag

	// These are filled when first needed.
	directivesBefore []*directive
	imported         map[string]bool
	documented       map[string]string
	writeOnly        map[string]bool
	definitions      map[string][]*statement
	dead             map[*statement]bool
	restyledHunks    map[*source.Hunk]bool
	novelties        map[*source.Hunk]novelty
}

func newInspection(patch Patch) *inspection {
	in := &inspection{
		Patch: patch, byFile: map[*source.File]*edit{}, byOldPath: map[string]*edit{}, moved: map[*statement]*statement{},
		uses: map[string][]*statement{}, renamed: map[string]string{}, aliases: map[string]string{},
		resigned: map[string]bool{}, newFunctions: map[string]bool{}, oldFunctions: map[string]*statement{}, families: map[string]family{},
		censuses: map[census]facts{}, flows: map[*statement]*flow{}, plainForms: map[*statement]plainForm{},
		helpers: map[*source.File]map[string]bool{}, testValues: map[source.Language]map[string]string{},
	}
	for _, change := range patch.Changes {
		e := in.newEdit(change)
		in.edits = append(in.edits, e)
		if !e.binary && (e.after.SyntaxError == nil) == (e.before.SyntaxError == nil || e.isDeleted()) && !source.IsTestData(e.Path) {
			in.readable = append(in.readable, e)
		}
	}
	in.findBystanders()
	in.placeFindings()
	in.followMoves()
	var added, removed []*statement
	for _, e := range in.readable {
		added, removed = append(added, e.added...), append(removed, e.removed...)
		e.divide()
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
	in.fillPools()
	return in
}

func (in *inspection) newEdit(change git.Change) *edit {
	change.OldPath = cmp.Or(change.OldPath, change.Path)
	e := &edit{
		inspection: in, Change: change, binary: isBinary(change.Before) || isBinary(change.After),
		addedTo: map[*statement][]*statement{}, hunkOf: map[*statement]*source.Hunk{}, regionByScope: map[*statement]*region{},
		restyledHunks: map[*source.Hunk]bool{}, novelties: map[*source.Hunk]novelty{}, writeOnly: map[string]bool{},
		flagged: map[*statement][]*flag{}, targetsIn: map[*statement][]*flag{},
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
	for _, s := range e.added {
		e.addedTo[scopeOf(s)] = append(e.addedTo[scopeOf(s)], s)
	}
	in.byFile[e.before], in.byFile[e.after] = e, e
	if !e.isNew() {
		in.byOldPath[e.OldPath] = e
	}
	return e
}

func (e *edit) parse(path string, content []byte, mode uint32, parse func(string, []byte) *source.File) *source.File {
	if e.binary || !isRegular(mode) {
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
func (in *inspection) followMoves() {
	for _, e := range in.readable {
		in.link([]*edit{e})
	}
	in.link(in.readable)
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

// written lists the added statements that are not copies of removed ones.
func (e *edit) written() []*statement {
	return slices.DeleteFunc(slices.Clone(e.added), func(s *statement) bool { return e.moved[s] != nil })
}

// brings tells whether a new statement has a quality that it lacked before.
func (in *inspection) brings(s *statement, has func(*statement) bool) bool {
	was := in.was(s)
	return has(s) && (was == nil || !has(was))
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
