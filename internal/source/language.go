// Package source reads programs just deeply enough to judge a change to them:
// it tells comments from strings, cuts code into nested statements, and pairs
// the statements of two versions. It never fails: a file that it cannot parse
// is a flat list of lines.
package source

import (
	"path"
	"slices"
	"strings"
)

// A Language names a syntax.
type Language string

// The languages with a grammar. TypeScript is read as JavaScript.
const (
	Go         Language = "Go"
	Python     Language = "Python"
	JavaScript Language = "JavaScript"
	Shell      Language = "shell"
	Rust       Language = "Rust"
	Java       Language = "Java"
	// Prose is documentation: nothing in it runs.
	Prose Language = "prose"
	// Other is any other text. All of it counts as code, a line a statement.
	Other Language = "other"
)

// A quote is one way to write a string.
type quote struct {
	mark      string
	multiline bool
	raw       bool
	hole      string // what opens an interpolation
}

// A grammar is what the lexer needs to know about a language.
type grammar struct {
	language       Language
	extensions     []string
	interpreters   []string
	lineComment    string
	blockComments  bool
	nestedComments bool
	quotes         []quote  // longest mark first
	prefixes       []string // of strings, in lower case
	regexps        bool
	lifetimes      bool
	charQuote      bool // 'a' and "a" are different values
	keywords       map[string]bool
}

var grammars = []*grammar{
	{
		language: Go, extensions: []string{".go"},
		lineComment: "//", blockComments: true, charQuote: true,
		quotes: []quote{{mark: `"`}, {mark: "'"}, {mark: "`", multiline: true, raw: true}},
		keywords: Words(`break case chan const continue default defer else fallthrough for func go goto if
			import interface map package range return select struct switch type var`),
	},
	{
		language: Python, extensions: []string{".py", ".pyi", ".pyw"}, interpreters: []string{"python"},
		lineComment: "#",
		quotes:      []quote{{mark: `"""`, multiline: true}, {mark: "'''", multiline: true}, {mark: `"`}, {mark: "'"}},
		prefixes:    []string{"r", "u", "b", "f", "t", "br", "rb", "fr", "rf", "tr", "rt"},
		keywords: Words(`and as assert async await break class continue def del elif else except finally for
			from global if import in is lambda nonlocal not or pass raise return try while with yield`),
	},
	{
		language:     JavaScript,
		extensions:   []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"},
		interpreters: []string{"node", "deno", "bun"},
		lineComment:  "//", blockComments: true, regexps: true,
		quotes: []quote{{mark: `"`}, {mark: "'"}, {mark: "`", multiline: true, hole: "${"}},
		keywords: Words(`as async await break case catch class const continue debugger default delete do else enum
			export extends finally for function if import in instanceof interface let new of return static
			switch throw try typeof var void while yield`),
	},
	{
		language: Shell, extensions: []string{".sh", ".bash", ".ksh", ".dash", ".bats"},
		interpreters: []string{"sh", "bash", "dash", "ksh", "ash", "bats"},
		lineComment:  "#",
		keywords:     Words(`case do done elif else esac fi for function if in select then until while`),
	},
	{
		language: Rust, extensions: []string{".rs"},
		lineComment: "//", blockComments: true, nestedComments: true, lifetimes: true, charQuote: true,
		quotes:   []quote{{mark: `"`, multiline: true}, {mark: "'"}},
		prefixes: []string{"r", "b", "c", "br", "cr"},
		keywords: Words(`as async await break const continue dyn else enum extern fn for if impl in let loop match
			mod move mut pub ref return static struct trait type unsafe use where while`),
	},
	{
		language: Java, extensions: []string{".java"},
		lineComment: "//", blockComments: true, charQuote: true,
		quotes: []quote{{mark: `"""`, multiline: true}, {mark: `"`}, {mark: "'"}},
		keywords: Words(`abstract assert break case catch class continue default do else enum extends final finally
			for if implements import instanceof interface new package private protected public return static
			switch synchronized throw throws try void while`),
	},
}

var (
	proseGrammar = &grammar{language: Prose, extensions: []string{".md", ".markdown", ".rst", ".adoc"}}
	otherGrammar = &grammar{language: Other, quotes: []quote{{mark: `"`}, {mark: "'"}}}
)

// LanguageOf goes by the file's extension or, without one, by its #! line.
func LanguageOf(name string, content []byte) Language {
	return grammarOf(name, string(content[:min(len(content), 200)])).language
}

func grammarOf(name, content string) *grammar {
	extension := strings.ToLower(path.Ext(name))
	if slices.Contains(proseGrammar.extensions, extension) {
		return proseGrammar
	}
	for _, g := range grammars {
		if slices.Contains(g.extensions, extension) {
			return g
		}
	}
	interpreter := Interpreter(content)
	for _, g := range grammars {
		if slices.Contains(g.interpreters, interpreter) {
			return g
		}
	}
	return otherGrammar
}

// Interpreter is the program on a #! line without its folder and version, or "".
func Interpreter(content string) string {
	line, found := strings.CutPrefix(content, "#!")
	if !found {
		return ""
	}
	line, _, _ = strings.Cut(line, "\n")
	for word := range strings.FieldsSeq(line) {
		word = path.Base(word)
		if word != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return strings.TrimRight(word, "0123456789.")
		}
	}
	return ""
}

// Words makes a set of the words in a list.
func Words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
