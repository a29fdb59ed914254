package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// A mutant is one token of the source, changed.
type mutant struct {
	Edit textdiff.Edit `json:"edit"`
	Line int           `json:"line"`
	Was  string        `json:"was"`
	// Home is the outermost function that it is in, or its file.
	Home string `json:"home"`
	Fate fate   `json:"fate"`
}

type fate string

const (
	killed    fate = "killed"
	surviving fate = "surviving"
	unusable  fate = "unusable" // it does not compile, or the tests give no answer
)

func (m mutant) String() string {
	return fmt.Sprintf("%s %s:%d %q to %q", m.Fate, m.Edit.Path, m.Line, m.Was, m.Edit.Text)
}

var replacements = map[string][]string{
	"<": {"<=", ">"}, "<=": {"<"}, ">": {">=", "<"}, ">=": {">"}, "==": {"!="}, "!=": {"=="}, "===": {"!=="}, "!==": {"==="},
	"+": {"-"}, "-": {"+"}, "/": {"*"}, "+=": {"-="}, "-=": {"+="}, "&&": {"||"}, "||": {"&&"}, "and": {"or"}, "or": {"and"},
	"true": {"false"}, "false": {"true"}, "True": {"False"}, "False": {"True"}, "not": {""}, "!": {""},
	"break": {"continue"}, "continue": {"break"}, "min": {"max"}, "max": {"min"},
}

// mutantsOf lists every mutant of the source below some paths, or of all of it.
func mutantsOf(files *git.Files, paths []string) (mutants []mutant) {
	for _, name := range files.Paths() {
		wanted := len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(name, path) })
		content, _ := files.Read(name)
		language := source.LanguageOf(name, content)
		if !wanted || source.IsTest(name) || language == source.Other || language == source.Prose {
			continue
		}
		// Offsets are those of the text, which differs from a file with CRLF line ends.
		if file := source.Parse(name, content); file.Text == string(content) {
			for _, s := range file.Statements {
				mutants = append(mutants, mutantsIn(s)...)
			}
		}
	}
	return mutants
}

func mutantsIn(s *source.Statement) (mutants []mutant) {
	// With a broken import nothing loads, which is as if it did not compile.
	if s.Kind == source.Import || s.Tokens.Has("require") {
		return nil
	}
	home := s.File.Path
	for around := s; around != nil; around = around.Parent {
		if around.Kind == source.Function {
			home = fmt.Sprint(s.File.Path, ":", around.Line)
		}
	}
	for _, token := range s.Tokens {
		was := s.File.Text[token.Offset:token.End]
		for _, text := range otherTokens(token, was) {
			edit := textdiff.Edit{Path: s.File.Path, Start: token.Offset, End: token.End, Text: text}
			mutants = append(mutants, mutant{Edit: edit, Line: token.Line, Was: was, Home: home})
		}
	}
	return mutants
}

func otherTokens(token source.Token, written string) []string {
	n, err := strconv.Atoi(written)
	switch quote := written[len(written)-1:]; {
	case token.Kind == source.Number && err == nil:
		return []string{strconv.Itoa(n + 1)}
	case token.Kind == source.String && strings.Count(written, quote) == 2 && strings.Contains(`"'`, quote):
		return []string{strings.TrimSuffix(written, quote) + "x" + quote}
	case token.Kind == source.String:
		return nil
	}
	return replacements[written]
}
