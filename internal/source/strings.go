package source

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// quoted reads the string that starts here after a prefix, if one does.
func (l *lexer) quoted(prefix string) bool {
	start := l.at + len(prefix)
	rest := l.text[start:]
	if l.language == Rust && strings.Contains(prefix, "r") {
		hashes := rest[:len(rest)-len(strings.TrimLeft(rest, "#"))]
		closer := quote{mark: `"` + hashes, multiline: true, raw: true}
		return strings.HasPrefix(rest[len(hashes):], `"`) && l.stringBody(closer, prefix, start+len(hashes)+1)
	}
	for _, q := range l.quotes {
		if !strings.HasPrefix(rest, q.mark) {
			continue
		}
		if q.mark == "'" && l.lifetimes && isLifetime(rest) {
			return false
		}
		if l.language == Python && strings.ContainsAny(prefix, "ft") {
			q.hole = "{"
		}
		if q.mark == "'" && l.charQuote {
			prefix += "'"
		}
		return l.stringBody(q, prefix, start+len(q.mark))
	}
	return false
}

func isLifetime(text string) bool {
	r, size := utf8.DecodeRuneInString(text[1:])
	return r != '\\' && !strings.HasPrefix(text[1+size:], "'")
}

// stringBody reads from the first character of a string past its closing
// mark. A lone quote, as in JSX text, is no string.
func (l *lexer) stringBody(q quote, prefix string, from int) bool {
	if l.nesting >= maxNesting {
		q.hole = ""
	}
	for i := from; i < len(l.text); i++ {
		rest := l.text[i:]
		switch {
		case rest[0] == '\\' && !q.raw && (q.hole != "{" || !strings.HasPrefix(rest, `\{`)):
			i++
		case strings.HasPrefix(rest, q.mark):
			l.stringPiece(q, prefix, l.text[from:i], i+len(q.mark))
			return true
		case rest[0] == '\n' && !q.multiline && q.hole == "":
			return false
		case q.hole == "{" && strings.HasPrefix(rest, "{{"):
			i++
		case q.hole != "" && strings.HasPrefix(rest, q.hole):
			l.stringPiece(q, prefix, l.text[from:i], i)
			l.interpolation(q)
			from, i = l.at, l.at-1
		}
	}
	if !q.multiline && q.hole == "" {
		return false
	}
	l.stringPiece(q, prefix, l.text[from:], len(l.text))
	return true
}

func (l *lexer) stringPiece(q quote, prefix, value string, end int) {
	if !q.raw && !strings.Contains(prefix, "r") {
		value = unescape(value)
	}
	if q.hole == "{" {
		value = strings.ReplaceAll(strings.ReplaceAll(value, "{{", "{"), "}}", "}")
	}
	t := Token{Kind: String, Text: value, Prefix: strings.Trim(prefix, "ruf"), Line: l.line, Offset: l.at, End: end}
	l.tokens = append(l.tokens, t)
	l.advance(end)
}

// interpolation reads the code in a string's hole, with its brackets.
func (l *lexer) interpolation(q quote) {
	l.nesting++
	defer func() { l.nesting-- }()
	l.bracket("${", l.at+len(q.hole))
	for depth := 0; l.at < len(l.text); {
		switch c := l.text[l.at]; {
		case c == '}' && depth <= 0:
			l.bracket("}$", l.at+1)
			return
		case c == ':' && depth <= 0 && l.language == Python:
			l.formatSpec()
			continue
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
		l.step()
	}
}

func (l *lexer) bracket(text string, end int) {
	l.emit(Punct, end)
	l.tokens[len(l.tokens)-1].Text = text
}

// formatSpec reads the ":>{width}" of a Python f-string as one token.
func (l *lexer) formatSpec() {
	end := l.at + 1
	for depth := 0; end < len(l.text) && l.text[end] != '\n' && (l.text[end] != '}' || depth > 0); end++ {
		switch l.text[end] {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	l.emit(Punct, end)
}

// unescape decodes the escapes that all our languages share. One whose meaning
// differs between them is marked, so that it equals nothing but itself.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var value strings.Builder
	for len(text) > 0 {
		if text[0] != '\\' || len(text) == 1 {
			value.WriteByte(text[0])
			text = text[1:]
			continue
		}
		size := 2
		switch c := text[1]; {
		case strings.IndexByte("\"'`\\", c) >= 0:
			value.WriteByte(c)
		case strings.IndexByte("nrtu", c) >= 0 || c == 'x' && len(text) > 2 && text[2] < '8':
			if r, _, tail, err := strconv.UnquoteChar(text, '"'); err == nil {
				value.WriteRune(r)
				size = len(text) - len(tail)
				break
			}
			fallthrough
		case isDigit(c) || strings.IndexByte("abfvxUN\n", c) >= 0:
			value.WriteString("\x1b" + text[1:2])
		default:
			value.WriteString(text[:2])
		}
		text = text[size:]
	}
	return value.String()
}
