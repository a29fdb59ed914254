package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	noOperation = source.Words("pass ... : true ; { } ( )")
	// inertCalls work out a value and do nothing else.
	inertCalls  = source.Words("id str repr type bool len int String Boolean Number Sprint Sprintf KeepAlive toString Sleep Gosched sleep")
	errorMakers = source.Words("fmt errors xerrors status")
)

// doesSomething tells a statement that has an effect from one that only fills a place.
func doesSomething(s *statement) bool {
	ts := s.Tokens
	target, _ := s.Assignment()
	switch {
	case s.File.Language == source.Other:
		return true
	case s.Kind == source.Branch || s.Kind == source.Handler:
		return slices.ContainsFunc(s.Children, doesSomething) || slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return t.Called })
	case s.Kind != source.Plain:
		return true
	case s.File.Language == source.Shell:
		return ts.Count("&&", "||", ">", ">>", "|") > 0 || !ts.At(0).In(noOperation)
	case target != nil && !slices.ContainsFunc(target, isNamed):
		return false
	case target != nil:
		return !assignsItself(s)
	case s.File.Language == source.Rust && !ts.At(len(ts)-1).Is(";") && s.Next() == nil && len(ts) > 0 && !ts[0].In(noOperation):
		return true // the value of its block
	}
	for i, t := range ts {
		assigns := t.Kind == source.Punct && strings.HasSuffix(t.Text, "=") && !comparisons[t.Text]
		acts := t.Kind == source.Keyword && !t.Is("void") && !t.Is("typeof") && !t.Is("pass") && !t.Is("not") && (!t.Is("new") || !ts.At(i+1).Called)
		if assigns || acts || t.Called && !isInert(ts, i) || t.Is("++") || t.Is("--") || t.Is("<-") {
			return true
		}
	}
	return slices.ContainsFunc(s.Children, doesSomething)
}

// assignsItself tells x = x, also as a choice of the same or with nothing added.
func assignsItself(s *statement) bool {
	target, value := s.Assignment()
	isNothing := func(term source.Tokens) bool {
		return len(term) == 1 && (term[0].Kind == source.String && term[0].Text == "" || term[0].Kind == source.Number && term[0].Text == "0")
	}
	return len(value) > 0 && !slices.ContainsFunc(value.Split("||", "??", "or"), func(choice source.Tokens) bool {
		terms := slices.DeleteFunc(choice.Split("+"), isNothing)
		return len(terms) != 1 || terms[0].Key() != target.Key()
	})
}

var errorClass = lazy(`^[A-Z]\w*(Error|Exception)$`)

// isInert tells whether the call at i only works out a value. Making an error is such a call; a logger's
// or a test's Error is not.
func isInert(ts source.Tokens, i int) bool {
	name, arguments := ts[i].Text, ts.Arguments(i)
	switch {
	case name == "Error" || name == "Errorf" || name == "New":
		return !ts.At(i-1).Is(".") || ts.At(i-2).In(errorMakers) || name == "Error" && len(arguments) == 0
	case i == 1 && ts[0].Is("new") && errorClass.matches(name):
		return true
	case i == 0 && errorClass.matches(name):
		return len(arguments) > 0 && arguments[0][0].Kind == source.String
	}
	return inertCalls[name]
}

func isNamed(t source.Token) bool { return t.Kind == source.Name && t.Text != "_" }
