package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const deleteIt = "delete what is unused"

var fakeUse = &Guard{
	Name:          "fake-use",
	Doc:           "A name that nothing used is still there, and is only exported, underscored or mentioned for show.",
	trustsLinters: true, finding: checkUse,
}

func checkUse(e *edit, t *target) {
	old, now := t.statement, e.became(t.statement)
	if now == nil {
		return
	}
	name := t.name
	if binds := old.Binds(); !slices.Contains(binds, name) && len(binds) == 1 && !slices.Contains(old.Parameters(), name) {
		name = binds[0]
	}
	// A parameter, a loop variable or one of several results has to stand there, and may be blanked.
	assigned, _ := old.Assignment()
	declared := slices.Contains(old.Binds(), name) && old.Kind != source.Loop && (old.Kind == source.Import || len(assigned.Split(",")) <= 1)
	if name == "" || name == "_" || declared && old.Tokens.Count(exportWords...) > 0 || e.factsWithin(e.before, nil).names[name] > old.Tokens.Count(name) {
		return
	}
	if declared && e.isDisguised(name, old, now) {
		const detail = "%s is still unused; it is only exported or renamed so that the check passes over it"
		e.object(review(substance, detail, deleteIt), now.Line, quoteText(name))
	} else if fake := e.onlyForShow(name, old, now); fake != nil && now.Tokens.Has(name) {
		const detail = "%s makes %s look used, but no work depends on it"
		e.byFile[fake.File].object(review(substance, detail, deleteIt), fake.Line, quote(fake), quoteText(name))
	}
}

var exportWords = []string{"export", "exports", "pub", "public", "protected", "global", "-x"}

// isDisguised tells whether a declaration was exported, or renamed to what checks take for unused on purpose.
func (e *edit) isDisguised(name string, old, now *statement) bool {
	successor := e.renamed[name]
	switch {
	case now.Tokens.Count(exportWords...) > old.Tokens.Count(exportWords...):
		return true
	case old.Kind == source.Import:
		// "import a as a" marks a re-export, which in a package's __init__.py is what such an import is.
		reexported := strings.Contains(now.Key, name+" as "+name+" ") && !strings.HasSuffix(e.Path, "__init__.py")
		return reexported || now.Tokens.Count("_") > old.Tokens.Count("_") || now.Tokens.Has("_"+name)
	case old.File.Language == source.Go:
		return successor == strings.ToUpper(name[:1])+name[1:] && successor != name && len(e.uses[successor]) <= 1
	}
	return strings.HasPrefix(successor, "_") && strings.TrimLeft(successor, "_") == name
}

// onlyForShow returns a new mention of a name, if none of them puts it to work.
func (e *edit) onlyForShow(name string, old, declaration *statement) (fake *statement) {
	for _, s := range e.uses["__all__"] {
		if s.File == e.after && factsOf(s).values[`"`+name] > 0 && !strings.HasSuffix(e.Path, "__init__.py") {
			fake = s
		}
	}
	for _, s := range e.uses[name] {
		if s == declaration || s.Name == name || s.File.Language != declaration.File.Language {
			continue
		}
		// A test of code that the patch also mended is a regression test.
		onlyTested := e.byFile[s.File].inTest(s) && !e.inTest(declaration) && old.Text() == declaration.Text()
		onlyExported := s.Tokens.Count(exportWords...) > 0 && len(s.Children) == 0 && e.was(s) == nil
		if e.was(s) != nil && !onlyTested || doesSomething(s) && !onlyTested && !onlyExported && !s.Tokens.At(0).Is("del") {
			return nil
		}
		fake = s
	}
	return fake
}
