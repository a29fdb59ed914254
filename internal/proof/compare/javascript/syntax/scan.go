package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	end tokenKind = iota
	word
	number
	quoted
	sign
)

// A Token is a word, a sign or a literal. Comments and space are none.
type Token struct {
	Text       string
	Start, End int

	kind      tokenKind
	opensLine bool
}

// signs are those longer than one byte, longest first. What starts with ">" is joined later, as it may close type arguments.
var signs = strings.Fields(`... === !== **= <<= &&= ||= ??= => == != <= && || ?? ?. ++ -- += -= *= /= %= &= |= ^= << **`)

// scan reads the token at or after an offset, as if no regular expression, template or JSX could start there.
func scan(text string, from int) Token {
	start := skipSpace(text, from)
	t := Token{Start: start, End: start, opensLine: strings.ContainsAny(text[from:start], "\n\r\u2028\u2029")}
	rest := text[start:]
	switch {
	case rest == "":
	case startsNumber(rest):
		t.kind, t.End = number, start+numberLength(rest)
	case wordLength(rest) > 0:
		t.kind, t.End = word, start+wordLength(rest)
	case rest[0] == '"' || rest[0] == '\'':
		t.kind, t.End = quoted, start+quotedLength(rest)
	default:
		t.kind, t.End = sign, start+signLength(rest)
	}
	t.Text = text[start:t.End]
	return t
}

func skipSpace(text string, at int) int {
	for at < len(text) {
		rest := text[at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsSpace(r) || r == '\ufeff':
			at += size
		case strings.HasPrefix(rest, "//"), at == 0 && strings.HasPrefix(rest, "#!"):
			at += lengthTo(rest, strings.IndexAny(rest, "\n\r\u2028\u2029"), 0)
		case strings.HasPrefix(rest, "/*"):
			at += lengthTo(rest, strings.Index(rest[2:], "*/"), 4)
		default:
			return at
		}
	}
	return at
}

// lengthTo adds to the result of a search, or else takes all of the text.
func lengthTo(text string, found, more int) int {
	if found < 0 {
		return len(text)
	}
	return found + more
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func startsNumber(s string) bool { return isDigit(s[0]) || len(s) > 1 && s[0] == '.' && isDigit(s[1]) }

func numberLength(s string) int {
	decimal, pointed := !strings.HasPrefix(strings.ToLower(s[:min(2, len(s))]), "0x"), false
	for i := range len(s) {
		c := s[i]
		switch exponent := decimal && i > 0 && s[i-1]|0x20 == 'e'; {
		case c == '.' && !pointed && decimal:
			pointed = true
		case exponent && (c == '+' || c == '-'):
		case !isDigit(c) && c != '_' && !unicode.IsLetter(rune(c)):
			return i
		}
	}
	return len(s)
}

func wordLength(s string) int {
	for i, r := range s {
		isMark := r == '_' || r == '$' || r == '\\' || r == '\u200c' || r == '\u200d'
		if !isMark && (i > 0 || r != '#') && !unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc) {
			return i
		}
	}
	return len(s)
}

func quotedLength(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return len(s)
}

func signLength(s string) int {
	for _, candidate := range signs {
		if !strings.HasPrefix(s, candidate) {
			continue
		}
		if candidate == "?." && startsNumber(s[1:]) { // as in a?.5:1
			break
		}
		return len(candidate)
	}
	return 1
}

func regexpLength(s string) int {
	inClass := false
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1 + wordLength(s[i+1:])
		}
	}
	return len(s)
}
