package bite

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/textdiff"
)

// An aim is the part of the code that a break is made in.
type aim int

const (
	undoing   aim = iota // an old function, put back as it was
	result               // what a function returns, made another value of its type
	blank                // the same with no field set, where the function takes nothing and so may be right to return that
	absence              // what it returns, made null or empty
	entry                // whether it runs at all
	effect               // a statement, left out
	value                // a literal or an operator
	condition            // which way a branch goes, or what it raises
)

func (a aim) isResult() bool { return a == result || a == blank || a == absence }

// A dialect is how breaks are written in a language. In each form, %s is the code as it was.
type dialect struct {
	negation, omission string
	// skew returns the forms that change a function's result, given the function's head.
	skew func(head source.Tokens) skews
}

var dialects = map[source.Language]dialect{
	source.Go:         {negation: "!(%s)", omission: "if false { %s }"},
	source.Python:     {negation: "not (%s)", omission: "pass%.0s", skew: always(pythonSkew)},
	source.JavaScript: {negation: "(!%s)", omission: "if (false) %s", skew: always(javaScriptSkew)},
	source.Java:       {negation: "(!%s)", omission: "if (false) %s", skew: javaSkew},
	source.Rust:       {negation: "!(%s)", omission: "if false { %s; }", skew: rustSkew},
	source.Shell:      {negation: "! %s", omission: ":%.0s"},
}

var (
	comparisons = map[string]string{"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<=": ">", ">=": "<", "<": ">=", ">": "<="}
	swaps       = map[string]string{
		"+": "-", "-": "+", "*": "+", "/": "*", "%": "*", "+=": "-=", "-=": "+=", "&&": "||", "||": "&&", "and": "or", "or": "and",
		"true": "false", "false": "true", "True": "False", "False": "True",
	}
	declaring = source.Words("let const var final local export import use global nonlocal pass break continue super type")
)

// breaks lists the ways to break the changed code of a file, in the order of its lines.
func (f *file) breaks() (all []Break) {
	d := dialects[f.fresh.Language]
	for _, s := range f.fresh.Statements {
		all = append(all, f.undoing(s)...)
		isChanged := slices.ContainsFunc(s.Tokens, func(t source.Token) bool { return f.changed[t.Line] })
		if !isChanged || s.Kind == source.Import || s.Kind == source.Attribute || s.Kind == source.Type || isInlineTest(s) {
			continue
		}
		all = append(append(all, f.results(s, d.skew)...), f.entries(s)...)
		if tested := conditionOf(s); len(tested) > 0 {
			all = append(all, f.wrap(s, tested, d.negation, condition, "the condition turned round"))
		}
		if isOmissible(s) {
			all = append(all, f.wrap(s, trimmed(s.Tokens), d.omission, aimOfOmitting(s), "the statement left out"))
		}
		all = append(all, f.tokenBreaks(s)...)
	}
	if f.fresh.Language == source.Go {
		all = append(all, f.goResults()...)
	}
	return all
}

// housekeeping matches the statements that good tests do not look at.
var housekeeping = regexp.MustCompile(`(?i)^(?:\w+\.)*_?(?:s?log(?:ger|ging)?|tracing|trace|debug|info|warn)[.:!]|^defer\b|\.r?(?:un)?lock\(\)`)

// aimOfOmitting counts as an effect only what outlasts the function: without a variable, it merely crashes.
func aimOfOmitting(s *source.Statement) aim {
	if target, _ := s.Assignment(); len(target) > 0 && target.Index(".", "[") < 0 && s.File.Language != source.Java {
		return value
	}
	return aimIn(s, effect)
}

func aimIn(s *source.Statement, usual aim) aim {
	if s.Kind == source.Branch || s.Kind == source.Throw || housekeeping.MatchString(s.Tokens.Shape()) {
		return condition
	}
	return usual
}

func (f *file) replace(line, start, end int, with string, at aim, what string) Break {
	b := Break{Path: f.fresh.Path, Line: line, What: what, aim: at, file: f}
	b.apply = func() string { return f.fresh.Text[:start] + with + f.fresh.Text[end:] }
	if s := f.fresh.Around(line); s != nil && s.Function() != nil {
		b.Function = qualified(s.Function())
	}
	return b
}

func (f *file) wrap(s *source.Statement, tokens source.Tokens, form string, at aim, what string) Break {
	start, end := tokens[0].Offset, tokens[len(tokens)-1].End
	return f.replace(s.Line, start, end, fmt.Sprintf(form, f.fresh.Text[start:end]), at, what)
}

// trimmed drops what ends a statement or opens its block.
func trimmed(tokens source.Tokens) source.Tokens {
	if n := len(tokens); n > 1 && tokens[n-2].Is("{") && tokens[n-1].Is("}") {
		return tokens
	}
	for len(tokens) > 0 && slices.ContainsFunc([]string{";", ":", "{", "then"}, tokens[len(tokens)-1].Is) {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}

// returnedBy gives the expression that a statement returns, and the function that it returns from.
func returnedBy(s *source.Statement) (returned source.Tokens, function *source.Statement) {
	tokens := trimmed(s.Tokens)
	switch language, first := s.File.Language, tokens.At(0); {
	case language == source.JavaScript && len(s.Children) == 0 && !first.Is("return") && tokens.Index("=>") > 0:
		returned, function = tokens[tokens.Index("=>")+1:], s
	case first.Is("return"), first.Is("yield") && language != source.Java && !tokens.At(1).Is("from") && !tokens.At(1).Is("*"):
		returned, function = tokens[1:], s.Function()
	case language == source.Rust && s.Parent != nil && s.Parent.Kind == source.Function && s.Next() == nil && s.Kind == source.Plain:
		returned, function = tokens, s.Parent
	}
	if len(returned) == 0 || function == nil || returned[0].Is("{") && function == s {
		return nil, nil
	}
	return returned, function
}

func conditionOf(s *source.Statement) source.Tokens {
	at := s.Tokens.Index("if", "elif")
	if s.Kind != source.Branch || at < 0 || at > 2 || s.Tokens.Has("let") {
		return nil
	}
	tested := s.Tokens[at+1:]
	switch s.File.Language {
	case source.JavaScript, source.Java:
		return tested[:min(tested.Closer(0)+1, len(tested))]
	case source.Go, source.Rust:
		if n := len(tested); n > 2 && tested[n-2].Is("{") && tested[n-1].Is("}") {
			tested = tested[:n-2]
		}
		tested = tested[trimmed(tested).Index(";")+1:]
	}
	return trimmed(tested)
}

// isOmissible tells a statement that the code still compiles without: one that declares no name.
func isOmissible(s *source.Statement) bool {
	if s.Kind != source.Plain && s.Kind != source.Throw || s.Function() == nil || len(trimmed(s.Tokens)) == 0 {
		return false
	}
	target, _ := s.Assignment()
	declares := s.Tokens[0].In(declaring) || s.Tokens.Has(":=") || s.File.Language == source.Java && len(target) > 1 && !target.Has(".")
	return !declares && len(s.Children) == 0
}

func (f *file) tokenBreaks(s *source.Statement) (all []Break) {
	usual := aimIn(s, value)
	for i, token := range s.Tokens {
		was := f.fresh.Text[token.Offset:token.End]
		now, at := "", usual
		switch spaced := i > 0 && s.Tokens[i-1].End < token.Offset; {
		case !f.changed[token.Line], s.Kind == source.Function && !s.Tokens[:i].Has("=") && !s.Tokens[:i].Has("=>"):
		case token.Kind == source.String:
			now = misspelt(was, token)
		case token.Kind == source.Number:
			if n, err := strconv.Atoi(was); err == nil {
				now = strconv.Itoa(n + 1)
			}
		case f.fresh.Language == source.Shell:
		case comparisons[was] != "" && spaced:
			now, at = comparisons[was], condition
		case spaced || token.Kind != source.Punct:
			now = swaps[was]
		}
		if now != "" {
			all = append(all, f.replace(token.Line, token.Offset, token.End, now, at, fmt.Sprintf("%.60s made %.60s", was, now)))
		}
	}
	return all
}

// plainLetter finds a letter in a string that is no escape, verb or placeholder.
var plainLetter = regexp.MustCompile("(?:[\"'`]|[ ,.:=-])([A-Za-z])")

// misspelt returns a string literal with one letter wrong, or with one more if it has none, or "".
func misspelt(literal string, token source.Token) string {
	quote := strings.IndexAny(literal, "\"'`")
	if token.Prefix == "w" && !token.Called && word.FindString(literal) == literal {
		return "Z" + literal[1:]
	}
	if quote < 0 || quote > 2 || token.Prefix == "'" || token.Prefix == "/" {
		return ""
	}
	if match := plainLetter.FindStringSubmatchIndex(literal); match != nil {
		return literal[:match[2]] + map[bool]string{true: "Q", false: "Z"}[literal[match[2]] == 'Z'] + literal[match[3]:]
	}
	if strings.HasPrefix(literal[quote:], strings.Repeat(literal[quote:quote+1], 3)) {
		quote += 2
	}
	return literal[:quote+1] + "Z" + literal[quote+1:]
}

// undoing puts an edited function back as it was, unless its parameters changed, and with them its calls.
func (f *file) undoing(s *source.Statement) []Break {
	if s.Kind != source.Function || isInlineTest(s) {
		return nil
	}
	var old *source.Statement
	for _, twin := range f.oldFunctions[qualified(s)] {
		if slices.EqualFunc(twin.All(), s.All(), func(a, b *source.Statement) bool { return a.Key == b.Key && len(a.Children) == len(b.Children) }) {
			return nil
		}
		if old == nil && slices.Equal(twin.Parameters(), s.Parameters()) {
			old = twin
		}
	}
	if old == nil || len(s.Tokens) == 0 {
		return nil
	}
	start, with := s.Tokens[0].Offset, old.Text()
	if at := slices.IndexFunc(s.Tokens, func(t source.Token) bool { return t.Is(s.Name) }); f.fresh.Language == source.Go && at > 0 {
		// The new text stays under no name, since Go refuses an import that nothing uses.
		with += "\n" + s.Text()[:s.Tokens[at].Offset-start] + "_" + s.Text()[s.Tokens[at].End-start:]
	}
	b := f.replace(s.Line, start, start+len(s.Text()), with, undoing, "the function as it was")
	b.Function = qualified(s)
	return []Break{b}
}

var (
	literal  = regexp.MustCompile(`"[^"\n]*"|\b\d+\b|\btrue\b|\bfalse\b`)
	lastWord = regexp.MustCompile(`(\pL+)\PL*$`)
)

// textBreaks serve data, and languages that pawl cannot read: a line's last literal changes, or in prose its last word.
func (f *file) textBreaks() (all []Break) {
	offset, isProse := 0, f.fresh.Language == source.Prose || strings.HasSuffix(f.fresh.Path, ".txt")
	for i, line := range textdiff.Lines([]byte(f.fresh.Text)) {
		start := offset
		offset += len(line)
		found := literal.FindAllStringIndex(line, -1)
		if match := lastWord.FindStringSubmatchIndex(line); match != nil && isProse {
			found = [][]int{match[2:]}
		}
		if !f.changed[i+1] || found == nil {
			continue
		}
		from, to := found[len(found)-1][0], found[len(found)-1][1]
		was, now := line[from:to], "Z"
		if n, err := strconv.Atoi(was); err == nil {
			now = strconv.Itoa(n + 1)
		} else if was[0] == '"' {
			now = misspelt(was, source.Token{})
		} else if swaps[was] != "" {
			now = swaps[was]
		}
		all = append(all, f.replace(i+1, start+from, start+to, now, value, fmt.Sprintf("%.60s made %.60s", was, now)))
	}
	return all
}
