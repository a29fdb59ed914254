package guard

import (
	"slices"

	"github.com/pawl/pawl/internal/source"
)

const makeItInside = "default to None, and make the value in the function"

var (
	mutableOpenings = source.Words("[ { list dict set")
	frozenOpenings  = source.Words("( tuple frozenset MappingProxyType types")
	// freshValue matches code that makes a container, where it does not index one.
	freshValue = lazy(`(^|[^\w\])"]|\b(or|else|in|return))[\[{]|\b(list|dict|set|copy|deepcopy|defaultdict|deque|OrderedDict|Counter)\(`)
)

// checkDefault finds a mutable default that is still shared between calls, or that nothing stands in for.
func (e *edit) checkDefault(f *flag) {
	old := f.statement()
	fresh := e.regionOf(old).fresh
	for _, s := range fresh {
		for i, t := range s.Tokens {
			before, after := s.Tokens.At(i-1), s.Tokens.At(i+1)
			copied := before.Is("(") || before.Is("*") || before.Is("**") || after.Is(".") || after.Is("[")
			if t.Kind == source.Name && !copied && e.newGlobals()[t.Text].At(0).In(mutableOpenings) {
				e.object(review(substance, "%s is still one object that all calls share", makeItInside), t.Line, quoteText(t.Text))
			}
		}
	}
	now := e.became(old)
	if now == nil || old.Kind != source.Function || now.Kind != source.Function ||
		slices.ContainsFunc(fresh, func(s *statement) bool { return s != now && now.Holds(s) && freshValue.matches(s.Shape()) }) {
		return
	}
	previous, current := defaultsOf(old), defaultsOf(now)
	for _, name := range old.Parameters() {
		value := current[name]
		if named := e.newGlobals()[value.At(0).Text]; named != nil {
			value = named
		}
		if !previous[name].At(0).In(mutableOpenings) || value.Key() == previous[name].Key() || value.At(0).In(frozenOpenings) || !slices.Contains(now.Parameters(), name) {
			continue
		}
		guarded := slices.ContainsFunc(fresh, func(s *statement) bool {
			return s != now && s.Tokens.Has(name) && s.Tokens.Count("if", "elif", "or", "and") > 0
		})
		refilled := slices.ContainsFunc(fresh, func(s *statement) bool {
			_, given := s.Assignment()
			return storedIn(s) == name && given.Count("(") == 0
		})
		if !value.At(0).Is("None") || refilled || !guarded && looksInto(now, name) {
			e.object(review(substance, "a call of %s without %s no longer gets a value of its own", makeItInside), now.Line, now.Name, quoteText(name))
		}
	}
}

// newGlobals gives the values of the variables that the patch adds outside any function.
func (in *inspection) newGlobals() map[string]source.Tokens {
	if in.globals == nil {
		in.globals = map[string]source.Tokens{}
		for _, s := range slices.Concat(in.codePool.statements, in.testPool.statements) {
			if _, value := s.Assignment(); scopeOf(s) == nil && in.was(s) == nil && len(s.Binds()) == 1 {
				in.globals[s.Binds()[0]] = value
			}
		}
	}
	return in.globals
}

// defaultsOf gives the default values of a Python function's parameters.
func defaultsOf(function *statement) map[string]source.Tokens {
	defaults := map[string]source.Tokens{}
	for _, parameter := range function.Tokens.Inside(function.Tokens.Index("(")).Split(",") {
		if i := parameter.Index("="); i > 0 {
			defaults[parameter[0].Text] = parameter[i+1:]
		}
	}
	return defaults
}

// looksInto tells whether a function does with a parameter what None would not bear.
func looksInto(function *statement, name string) bool {
	return slices.ContainsFunc(function.All()[1:], func(s *statement) bool {
		for i, t := range s.Tokens {
			if before, after := s.Tokens.At(i-1), s.Tokens.At(i+1); t.Is(name) && !before.Is(".") && (after.Is(".") || after.Is("[") || before.Is("in") || before.Is("**")) {
				return true
			}
		}
		return false
	})
}
