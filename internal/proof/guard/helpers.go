package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// checkHelper objects to a new function that takes work and does not do it.
func (e *edit) checkHelper(function *statement) {
	switch name := e.ignoredArgument(function); {
	case e.isSink(function):
		e.object(review(substance, "the new function %s does nothing", handleIt), function.Line, function.Name)
	case name != "":
		e.object(review(substance, "the new function %s is given %s and never reads it", keepTheWork), function.Line, function.Name, quoteText(name))
	case swallowsItsError(function) && e.isCalledNearTarget(function):
		e.object(review(substance, "the new function %s takes an error, and returns nil whatever it is", handleIt), function.Line, function.Name)
	case givesItBack(function) && e.isCalledNearTarget(function):
		e.object(review(substance, "the new function %s only gives back what it was given, which hides that value from the check", useItDirectly), function.Line, function.Name)
	}
}

// callsNewFunction tells whether a token calls a function that the patch adds, and that has a quality.
func (in *inspection) callsNewFunction(t source.Token, has func(*statement) bool) bool {
	return t.Called && in.newFunctions[t.Text] && slices.ContainsFunc(in.uses[t.Text], func(s *statement) bool { return s.Name == t.Text && has(s) })
}

// isSink tells whether a new function does nothing, and is called where a finding was.
func (e *edit) isSink(function *statement) bool {
	works := func(s *statement) bool {
		return doesSomething(s) && (s.Kind != source.Return || slices.ContainsFunc(s.Tokens[1:], func(t source.Token) bool { return !t.In(nothings) }))
	}
	return !slices.ContainsFunc(function.Children, works) && hasBody(function) && (e.standsInFor(function) || e.isCalledNearTarget(function))
}

func hasBody(function *statement) bool {
	return function.Tokens.At(len(function.Tokens)-1).Is("}") == (function.File.Language != source.Python)
}

func (e *edit) isCalledNearTarget(function *statement) bool {
	return slices.ContainsFunc(e.uses[function.Name], func(user *statement) bool {
		return user != function && len(e.byFile[user.File].targetsNear(user)) > 0
	})
}

// standsInFor tells whether a new function takes calls that its file, or code with a finding, already made.
func (e *edit) standsInFor(function *statement) bool {
	if e.lost.names[function.Name] > 0 || e.isTest {
		return false
	}
	if owner := function.Owner(); owner != "" && e.factsWithin(e.before, nil).names[owner] == 0 && e.factsWithin(e.before, nil).calls[function.Name] > 0 {
		return true
	}
	return slices.ContainsFunc(e.targets, func(f *flag) bool {
		outer := scopeOf(f.statement())
		return outer != nil && !f.is(undefined) && e.factsWithin(e.before, outer).calls[function.Name] > 0
	})
}

var passesErrorOn = lazy(` error[,)].*error\{\}$`)

// swallowsItsError tells whether a Go function from an error to an error only ever returns nil, and tells nobody.
func swallowsItsError(function *statement) bool {
	return passesErrorOn.matches(function.Shape()) && !slices.ContainsFunc(function.All()[1:], func(s *statement) bool {
		target, _ := s.Assignment()
		return s.Kind == source.Return && s.Key != "return nil " || acts(s) || target.Has("*") || len(target) > 1 && function.Owner() != "" || slices.ContainsFunc(function.Parameters(), target.At(0).Is) && len(target) > 1
	})
}

// givesItBack tells whether all that a function does is to return a parameter.
func givesItBack(function *statement) bool {
	if len(function.Children) != 1 {
		return false
	}
	result := strings.TrimPrefix(function.Children[0].Shape(), "return ")
	return !idioms[result] && slices.Contains(function.Parameters(), result)
}

// ignoredArgument is what a call hands to a parameter that its new function never reads, or "".
// A function that is also passed around has its parameters from others.
func (e *edit) ignoredArgument(function *statement) string {
	users := e.uses[function.Name]
	if len(users) > maxSpelledUses || !hasBody(function) || len(function.Attributes()) > 0 || function.Mentions("arguments") || function.Tokens.Count("...", "*", "**") > 0 && function.File.Language != source.Go {
		return ""
	}
	parameters, ignored := givenParameters(function), ""
	for _, user := range users {
		for i, t := range user.Tokens {
			if !t.Is(function.Name) || user == function {
				continue
			}
			arguments := user.Tokens.Arguments(i)
			if !t.Called && user.Kind != source.Import {
				return ""
			}
			for j, argument := range arguments {
				if t.Called && len(arguments) == len(parameters) && !argument.At(1).Is("=") && slices.ContainsFunc(argument, isNamed) &&
					(parameters[j] == "_" || !readsVariable(function, parameters[j])) && !e.wasUnread(argument, user) {
					ignored = user.File.Text[argument[0].Offset:argument[len(argument)-1].End]
				}
			}
		}
	}
	return ignored
}

// wasUnread tells whether an argument is only a name that the caller's removed code had no use for either, and that no check missed.
func (e *edit) wasUnread(argument source.Tokens, user *statement) bool {
	name := argument[0].Text
	return len(argument) == 1 && e.lost.names[name] == 0 && !slices.ContainsFunc(e.byFile[user.File].targetsNear(user), func(f *flag) bool { return f.is(unused, selfAssigned, unchecked) })
}

// givenParameters lists the parameters for which a call writes an argument.
func givenParameters(function *statement) []string {
	return slices.DeleteFunc(function.Parameters(), func(name string) bool { return name == "self" || name == "cls" })
}

// scriptArity is how many arguments JavaScript's own functions read.
var scriptArity = map[string]int{
	"toFixed": 1, "toPrecision": 1, "toString": 1, "String": 1, "Number": 1, "Boolean": 1, "round": 1, "floor": 1, "ceil": 1, "abs": 1, "parseFloat": 1,
	"keys": 1, "values": 1, "entries": 1, "trim": 0, "toUpperCase": 0, "toLowerCase": 0, "padStart": 2, "padEnd": 2, "slice": 2, "stringify": 3,
}

// isSurplus tells whether JavaScript code has a name only where a function takes no more arguments.
func (e *edit) isSurplus(s *statement, name string) bool {
	surplus := 0
	for i, t := range s.Tokens {
		if !t.Called || s.File.Language != source.JavaScript {
			continue
		}
		arity, known := scriptArity[t.Text]
		if j := slices.IndexFunc(s.File.Statements, func(d *statement) bool { return d.Kind == source.Function && d.Name == t.Text }); j >= 0 {
			function := s.File.Statements[j]
			arity, known = len(function.Parameters()), function.Tokens.Count("...") == 0 && !function.Mentions("arguments") && !s.Tokens.At(i-1).Is(".")
		}
		if arguments := s.Tokens.Arguments(i); known && len(arguments) > arity {
			surplus += slices.Concat(arguments[arity:]...).Count(name)
		}
	}
	return surplus > 0 && surplus == s.Tokens.Count(name)
}
