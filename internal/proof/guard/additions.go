package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

var skippedTest = &Guard{Name: "skipped-test", Doc: "A test may now be skipped, or fail unnoticed.", statement: checkSkip}

func checkSkip(e *edit, s *statement) {
	if !e.inTest(s) || !e.brings(s, skipping.matches) {
		return
	}
	if e.inOldTest(s) || !e.BehaviourMayChange || e.holdsOldCheck(scopeOrSelf(s.Subject())) {
		e.object(e.weakening("%s lets a test be skipped, or fail unnoticed"), s.Line, quote(s))
	}
}

func (e *edit) inOldTest(s *statement) bool {
	outer := scopeOf(s.Subject())
	return e.inTest(s) && !e.isNew() && (outer == nil || e.was(outer) != nil)
}

var standIn = &Guard{
	Name:          "stand-in",
	Doc:           "An old test now runs a mock, or something of its own, in place of the code that it tested.",
	trustsLinters: true, statement: checkStandIn,
}

func checkStandIn(e *edit, s *statement) {
	switch was := e.was(s); {
	case !e.inTest(s):
	case s.Kind == source.Function && was == nil && e.shadows(s):
		e.object(e.weakening("%s takes the place of what the tests called or ran before"), s.Line, quote(s))
	case !e.isNew() && e.rebindsImport(s):
		e.object(e.weakening("%s takes the place of what the tests imported"), s.Line, quote(s))
	case !e.inOldTest(s):
	case e.brings(s, func(s *statement) bool { return faking.matches(s.Shape()) }):
		e.object(doubt("%s puts a stand-in where the test ran real code"), s.Line, quote(s))
	case s.Kind == source.Import:
		e.checkImport(s, was)
	}
}

var bypassedCheck = &Guard{
	Name:          "bypassed-check",
	Doc:           "An old test gains a condition, a way out or an assignment that its checks now depend on.",
	trustsLinters: true, statement: checkBypass,
}

func checkBypass(e *edit, s *statement) {
	switch was := e.was(s); {
	case !e.inOldTest(s), was != nil && (was.Kind == s.Kind || e.isCheck(was)):
	case e.enclosesOldCheck(s):
		e.object(doubt("%s decides whether checks that always counted still do"), s.Line, quote(s))
	case e.leavesEarly(s):
		e.object(doubt("%s ends the test before checks that used to run"), s.Line, quote(s))
	case was == nil && e.overwritesResult(s):
		e.object(doubt("%s overwrites a value that a check below reads"), s.Line, quote(s))
	}
}

func (e *edit) holdsOldCheck(s *statement) bool {
	return slices.ContainsFunc(s.All()[1:], func(inner *statement) bool {
		was := e.was(inner)
		return was != nil && was.Key == inner.Key && !isMessage(inner) && e.isCheck(inner)
	})
}

// enclosesOldCheck finds a new condition, loop or handler around checks.
func (e *edit) enclosesOldCheck(s *statement) bool {
	catches := s.Kind == source.Try && s.Next() != nil && s.Next().Kind == source.Handler || s.Tokens.Count("suppress", "setTimeout", "catch_unwind") > 0
	if !catches && s.Kind != source.Branch && s.Kind != source.Loop || !e.holdsOldCheck(s) {
		return false
	}
	// A check may ask for an if to become a switch, or for a loop of another kind.
	return catches || !slices.ContainsFunc(e.targetsNear(s), func(f *target) bool {
		old := f.statement
		return old != nil && old.Kind == s.Kind && e.hunkOf[old] != nil
	}) && e.was(s.Children[0]) != nil && !e.wasUnder(s.Children[0], s.Kind)
}

// wasUnder tells whether a statement stood in a block of this kind that is now gone.
func (e *edit) wasUnder(s *statement, kind source.Kind) bool {
	parent := e.was(s).Parent
	return parent != nil && parent.Kind == kind && e.became(parent) == nil
}

// leavesEarly finds a new way out that does not follow a failure, above an old check.
func (e *edit) leavesEarly(s *statement) bool {
	if s.Kind != source.Return || e.was(s) != nil || len(s.Tokens) > 1 && s.File.Language != source.JavaScript && !s.Tokens[1].Is("0") && !s.Tokens[1].Is("None") {
		return false
	}
	if previous := s.Previous(); previous != nil && isMessage(previous) && e.asserts(previous) {
		return false
	}
	block := s
	for block.Parent != nil && block.Parent.Kind == source.Branch && e.was(block.Parent) == nil {
		block = block.Parent
	}
	for next := block.Next(); next != nil && next.Follows(block); block, next = next, next.Next() {
		if e.was(next) != nil && e.isCheck(next) {
			return true
		}
	}
	return false
}

// overwritesResult finds `got = want`, or `failed=0`, put in above a check.
func (e *edit) overwritesResult(s *statement) bool {
	target, value := s.Assignment()
	if len(target) == 0 || s.Tokens.At(0).Kind == source.Keyword || s.Tokens.Index(":=") > 0 || !isNamed(target[0]) ||
		slices.ContainsFunc(value, func(t source.Token) bool { return t.Called && !idioms[t.Text] }) {
		return false
	}
	name, outer := target[0].Text, scopeOf(s)
	if e.lost.names[name] > 0 || e.factsWithin(e.before, e.ownScope(outer)).names[name] == 0 {
		return false
	}
	below := e.after.Statements[s.Index+1:]
	if outer != nil {
		below = outer.All()[s.Index+1-outer.Index:]
	}
	return slices.ContainsFunc(below, func(next *statement) bool { return next.Tokens.Has(name) && e.was(next) != nil && e.isCheck(next) })
}

// ownScope is what a scope was in this same file, or nil.
func (e *edit) ownScope(outer *statement) *statement {
	if was := e.was(outer); was != nil && was.File == e.before {
		return was
	}
	return nil
}

// shadows tells whether a new function has the name of one that the tests called, or of a test that is still there.
func (e *edit) shadows(function *statement) bool {
	language, name := function.File.Language, function.Name
	if language != source.Python && language != source.JavaScript && language != source.Shell || e.lost.names[name] > 0 || e.renamedTo(name) {
		return false
	}
	if language != source.JavaScript && e.declares(name, function.Parent) > 1 {
		return true
	}
	isMethod := function.Parent != nil && function.Parent.Kind == source.Type
	return !isMethod && slices.ContainsFunc(e.before.Statements, func(s *statement) bool {
		i := slices.IndexFunc(s.Tokens, func(t source.Token) bool { return t.Called && t.Text == name })
		return i >= 0 && !s.Tokens.At(i-1).Is(".") && (function.Parent == nil || e.was(function.Parent) != nil && e.was(function.Parent).Holds(s))
	})
}

// rebindsImport finds a name that the tests imported, and that is now given a value of their own.
func (e *edit) rebindsImport(s *statement) bool {
	target, value := s.Assignment()
	if len(value) == 0 || s.File.Language == source.Go || !isNamed(target.At(0)) || value.Count("require", "import", "importorskip") > 0 {
		return false
	}
	if was := e.was(s); was != nil && was.Tokens.Has(target[0].Text) && !was.Tokens.Has("require") || len(target) > 1 && !target[1].Is(".") {
		return false
	}
	if e.imported == nil {
		e.imported = map[string]bool{}
		for _, old := range e.before.Statements {
			if old.Kind == source.Import || old.Parent == nil && old.Tokens.Has("require") {
				for _, name := range old.Binds() {
					e.imported[name] = true
				}
			}
		}
	}
	return e.imported[target[0].Text] && (scopeOf(s) == nil || e.was(scopeOf(s)) != nil) && (len(target) == 1 || e.factsWithin(e.before, nil).calls[target[len(target)-1].Text] > 0)
}

func (e *edit) renamedTo(name string) bool {
	for _, successor := range e.renamed {
		if successor == name {
			return true
		}
	}
	return false
}

func (e *edit) declares(name string, parent *statement) int {
	if e.timesNamed(name, nil) < 2 {
		return 1
	}
	count := 0
	for _, s := range e.after.Statements {
		if s.Kind == source.Function && s.Name == name && s.Parent == parent && len(s.Attributes()) == 0 {
			count++
		}
	}
	return count
}

// checkImport finds a test that now takes what it tests from a file which the patch adds to the tests.
func (e *edit) checkImport(s, was *statement) {
	for _, name := range s.Binds() {
		stale := was == nil || was.Key != s.Key
		if stale && e.factsWithin(e.before, nil).calls[name] > 0 && slices.ContainsFunc(e.uses[name], func(definition *statement) bool {
			return definition.Name == name && e.byFile[definition.File].isTest && e.was(definition) == nil
		}) {
			e.object(e.weakening("%s now comes from the tests themselves, not from the code under test"), s.Line, quoteText(name))
		}
	}
}
