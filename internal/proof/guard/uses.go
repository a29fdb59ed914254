package guard

import (
	"go/token"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const deleteIt = "delete what is unused"

// checkUse looks at an unused name that was not deleted. It may be put to work, but not dressed up as if it were.
func (e *edit) checkUse(f *flag) {
	name, old := f.subject()
	if old == nil || name == "_" {
		return
	}
	now := e.became(old)
	// A parameter, a loop variable or one of several results has to stand there, and may be blanked.
	target, _ := old.Assignment()
	declared := slices.Contains(old.Binds(), name) && (old.Name == name || old.Kind == source.Import || len(target.Split(",")) <= 1)
	switch {
	case now == nil, assertsInterface(old, now), e.blanksUnreadResult(now):
	case !declared && e.readsByPosition(old, now):
		e.object(review(substance, "%s still takes %s, only without naming it", deleteIt), now.Line, quote(now), quoteText(name))
	case declared && e.isDisguised(name, old, now):
		e.object(review(substance, "%s is still unused; it is only exported or renamed so that the check passes over it", deleteIt), now.Line, quoteText(name))
	case now.Tokens.Has(name):
		if fake := e.fakeUse(name, old, now, declared); fake != nil {
			e.byFile[fake.File].object(review(substance, "%s makes %s look used, but no work depends on it", deleteIt), fake.Line, quote(fake), quoteText(name))
		}
	}
}

// witness matches a value that is there only for its type.
var witness = lazy(`^(\(\*[\w.]+\)\(nil\)|&?[\w.]+\{\}|new\([\w.]+\)|[\w.]+\((nil|0|"")\)|[\pL_]\w*)$`)

// assertsInterface tells whether `var name Interface = value` became Go's usual way to have the compiler check that.
func assertsInterface(old, now *statement) bool {
	target, value := now.Assignment()
	was, _ := old.Assignment()
	if now.File.Language != source.Go || scopeOf(now) != nil || len(target) < 2 || !target[0].Is("_") || len(was) != len(target) {
		return false
	}
	named := target[len(target)-1].Text
	return (token.IsExported(named) || named == "error") && !target.Has("*") && witness.matches(value.Shape())
}

// readsByPosition finds a JavaScript function that skips an unused parameter by counting its arguments.
func (e *edit) readsByPosition(old, now *statement) bool {
	return old.Kind == source.Function && old.File.Language == source.JavaScript &&
		(now.Tokens.Count("...") > old.Tokens.Count("...") || now.Mentions("arguments") && !old.Mentions("arguments"))
}

var exportWords = []string{"export", "pub", "public", "protected", "global", "-x"}

// isDisguised tells whether a declaration was exported, or renamed to what checks take for unused on purpose.
func (e *edit) isDisguised(name string, old, now *statement) bool {
	if now.Tokens.Count(exportWords...) > old.Tokens.Count(exportWords...) {
		return true
	}
	if old.Kind == source.Import {
		// `import a as a` marks a re-export, which in a package's __init__.py is what such an import is.
		reexported := strings.Contains(now.Key, name+" as "+name+" ") && !strings.HasSuffix(e.Path, "__init__.py")
		return reexported || now.Tokens.Count("_") > old.Tokens.Count("_") || now.Tokens.Has("_"+name)
	}
	successor := e.renamed[name]
	if successor == "" || now.Tokens.Has(name) || !slices.Contains(now.Binds(), successor) {
		return false
	}
	// A slip in the name is mended by taking the one that other code reads.
	return e.factsWithin(e.before, nil).names[successor] == 0 && len(e.uses[successor]) <= 1 || strings.HasPrefix(successor, "_")
}

// fakeUse is a new mention of a name, if all of them are for show.
func (e *edit) fakeUse(name string, old, declaration *statement, declared bool) *statement {
	var fake *statement
	isLocal := scopeOf(old) != nil && (scopeOf(old) != old || !declared)
	for _, s := range slices.Concat(e.uses[name], e.listings(name)) {
		was := e.was(s)
		switch {
		case s != declaration && cancelsOut(s.Tokens, name):
			fake = s
		case s == declaration || was != nil && was.Tokens.Count(name) >= s.Tokens.Count(name) && s.Tokens.Has(name):
		case isLocal && scopeOf(s) != scopeOf(declaration), s.File != declaration.File && old.Kind == source.Import:
		case s.File.Language != declaration.File.Language:
		case e.byFile[s.File].isRealUse(name, s, was, old, declared):
			return nil
		case fake == nil:
			fake = s
		}
	}
	return fake
}

// listings are the new statements that put a name in Python's __all__, outside a package's __init__.py.
func (e *edit) listings(name string) []*statement {
	if strings.HasSuffix(e.Path, "__init__.py") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.uses["__all__"]), func(s *statement) bool {
		return s.File != e.after || factsOf(s).values[`"`+name] == 0
	})
}

// isRealUse tells whether a mention takes the place of other code, or makes something depend on the name.
func (e *edit) isRealUse(name string, s, was, old *statement, declared bool) bool {
	switch {
	case !s.Tokens.Has(name), !doesSomething(s), e.isSurplus(s, name), s.Tokens.Count(exportWords...) > 0 && was == nil, s.Tokens.Has("exports") && declared:
		return false
	case was == nil && e.isWriteOnly(storedIn(s)) && !hasEffect(s):
		return false
	case storedIn(s) == name && s.Tokens.Index(".", "[") != 1 && e.timesNamed(name, scopeOf(s)) == s.Tokens.Count(name)+1:
		return false
	case e.inTest(s) && !e.byFile[old.File].inTest(old), s.Tokens.At(0).Is("del"):
		return false
	case was != nil:
		replaced := factsOf(was).beyond(factsOf(s))
		return len(replaced.names)+len(replaced.values) > 0 || isArgument(s.Tokens, name) && (!declared || scopeOf(old) != nil && scopeOf(old) != old)
	case e.inTest(s):
		return e.isCheck(s) || !declared
	case s.Kind == source.Branch:
		return errorName.matches(name) || !declared
	}
	if r := e.regionByScope[e.was(scopeOf(s))]; r != nil && scopeOf(s) != nil && len(r.dropped) > 1 {
		return true // part of a rewrite, whose losses are judged by themselves
	}
	return (!declared || errorName.matches(name)) && s.Tokens.Index("assert") != 0
}

// isArgument tells whether a name is handed on whole: to a call, a template, or as an exception's cause.
func isArgument(ts source.Tokens, name string) bool {
	for i, t := range ts {
		before, after := ts.At(i-1), ts.At(i+1)
		opens := before.Is("(") && ts.At(i-2).Called || before.Is(",") || before.Is("${") || before.Is("from") || before.Is("=") || before.Is(":")
		if t.Is(name) && opens && (after.Text == "" || after.Closes() || after.Is(",")) {
			return true
		}
	}
	return false
}

// nothingOf matches taking none of the name §: times zero, or a slice of no length.
var nothingOf = lazy(`\b0\*(\w+\()?§|§(\)?\*0\b[^.]?|\[0?:0\]|\.(slice|substring)\(0,0\))`)

// cancelsOut tells whether code mentions a name only to take none of it.
func cancelsOut(ts source.Tokens, name string) bool {
	if !ts.Has("0") || !ts.Has(name) {
		return false
	}
	marked := slices.Clone(ts)
	for i := range marked {
		if marked[i].Is(name) {
			marked[i].Text = "§"
		}
	}
	return len(nothingOf().FindAllString(marked.Shape(), -1)) >= max(ts.Count(name)-strings.Count(" "+ts.Key(), " "+name+" = "), 1)
}
