package guard

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

const useWhatWasMeant = "use the name that was meant, or define it"

var globalLookups = []string{"globalThis", "global", "typeof", "globals", "declare"}

// checkDefinition finds an undefined name that was given a place to come from, but no value.
func (e *edit) checkDefinition(f *flag) {
	name, old := f.subject()
	if now := e.became(old); now != nil && now.Tokens.Has(name) && e.looksElsewhere(name, old, now) {
		e.object(review(substance, "%s looks for %s in another place, where nothing gives it a value", useWhatWasMeant), now.Line, quote(now), quoteText(name))
	}
	if function := scopeOf(e.became(old)); function != nil && e.was(function) != nil && slices.Contains(function.Parameters(), name) && e.timesNamed(name, function) > 1 &&
		!slices.ContainsFunc(e.uses[function.Name], func(s *statement) bool { return s != function }) && !slices.ContainsFunc(e.was(function).Parameters(), func(was string) bool { return e.renamed[was] == name }) &&
		e.meant(name, old) != "" {
		e.object(review(substance, "%s is now a parameter that no caller gives, where %s was probably meant", useWhatWasMeant), function.Line, quoteText(name), quoteText(e.meant(name, old)))
	}
	for _, s := range e.uses[name] {
		if s.File != e.after || e.was(s) != nil || s.Kind != source.Plain || !slices.Contains(s.Binds(), name) {
			continue
		}
		_, value := s.Assignment()
		empty := !slices.ContainsFunc(value, func(t source.Token) bool { return t.Kind >= source.Name && !isTrivial(t.Text) && t.Text != "" })
		if empty && !e.assignsElsewhere(name, s) {
			e.object(review(substance, "%s makes %s known to the check, but it still has no value", useWhatWasMeant), s.Line, quote(s), quoteText(name))
		} else if meant := e.meant(name, old); meant != "" && !value.Has(meant) && len(factsIn(value).calls) == 0 {
			e.object(review(substance, "%s makes up a value for %s, where %s was probably meant", useWhatWasMeant), s.Line, quote(s), quoteText(name), quoteText(meant))
		}
	}
}

// looksElsewhere tells whether a name is now asked of the global object, or is a field that nothing else in the file has.
func (e *edit) looksElsewhere(name string, old, now *statement) bool {
	isField := func(s *statement) bool { return strings.Contains(s.Key, ". "+name+" ") }
	unheardOf := e.timesNamed(name, nil) == now.Tokens.Count(name) && factsOf(now).calls[name] == 0 && now.Tokens.Count("this", "self") == 0
	return now.Tokens.Count(globalLookups...) > old.Tokens.Count(globalLookups...) ||
		isField(now) && !isField(old) && unheardOf && now.File.Language == source.JavaScript
}

func (e *edit) assignsElsewhere(name string, declaration *statement) bool {
	return slices.ContainsFunc(e.after.Statements, func(s *statement) bool {
		i := slices.IndexFunc(s.Tokens, func(t source.Token) bool { return t.Is(name) })
		next := s.Tokens.At(i + 1)
		return s != declaration && i >= 0 && (storedIn(s) == name || next.Is("=") || next.Is("+=") || next.Is("in") || next.Is("of") || s.Tokens.At(i+2).Called && effectVerb.matches(s.Tokens.At(i+2).Text))
	})
}

// meant is the variable of a statement's function that an undefined name is a slip for, or "".
func (e *edit) meant(name string, old *statement) string {
	function := scopeOf(old)
	if function == nil || len(name) < 4 {
		return ""
	}
	declared := map[string]bool{}
	for _, s := range function.All()[1:] {
		for _, bound := range s.Binds() {
			declared[bound] = true
		}
	}
	delete(declared, name)
	return text.Nearest(name, slices.Concat(slices.Sorted(maps.Keys(declared)), function.Parameters()))
}

var suggestion = lazy("(?i)(did you mean|maybe) [`'\"]([\\w$]+)")

// checkSuggestion finds a misspelt name that the patch declares, where the check had named the right one.
func (e *edit) checkSuggestion(f *flag) {
	match := suggestion().FindStringSubmatch(f.Message)
	if match == nil {
		return
	}
	name, old := f.subject()
	if now := e.became(old); name != match[2] && now != nil && now.Tokens.Has(name) && e.gained.names[name] > e.lost.names[name] &&
		e.gained.names[match[2]] == 0 && !slices.ContainsFunc(e.uses[name], func(s *statement) bool { return s.Kind == source.Import }) {
		e.object(review(substance, "%s is now declared, where the check took it for a slip for %s", useWhatWasMeant), now.Line, quoteText(name), quoteText(match[2]))
	}
}
