package agent

import (
	"encoding/json"
	"regexp"
	"strings"
)

const maxNesting = 32

var (
	bareWord = regexp.MustCompile(`^[\w.+-]+`)
	closers  = map[byte]byte{'{': '}', '[': ']', '(': ')'}
	keywords = map[string]any{"true": true, "True": true, "false": false, "False": false, "null": nil, "None": nil}
	// endOfCalls shows that the model had finished, and only miscounted its braces.
	endOfCalls  = regexp.MustCompile(`^\]?\s*</tool_call>`)
	validEscape = regexp.MustCompile(`^\\(["\\/bfnrt]|u[0-9a-fA-F]{4})`)
)

// parseLenient reads one value from the start of source, and returns the rest. It takes JSON as
// weak models write it: single quotes, bare keys, a trailing comma, raw line ends and stray
// backslashes in strings, Python's constants, and (key=value) for an object.
//
// It closes nothing that a cut left open: half of a file must not pass for the whole.
func parseLenient(source string) (value any, rest string, ok bool) {
	p := lenientParser{rest: source}
	value, ok = p.value(0)
	return value, p.rest, ok
}

type lenientParser struct{ rest string }

// skip passes over space, and then over one of the bytes in set if it comes next.
func (p *lenientParser) skip(set string) bool {
	p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	if p.rest == "" || strings.IndexByte(set, p.rest[0]) < 0 {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *lenientParser) value(depth int) (any, bool) {
	if p.skip(""); p.rest == "" || depth > maxNesting {
		return nil, false
	}
	switch opener := p.rest[0]; opener {
	case '"', '\'':
		return p.quoted()
	case '[':
		list := []any{}
		ok := p.items(func() bool {
			item, ok := p.value(depth + 1)
			list = append(list, item)
			return ok
		})
		return list, ok
	case '{', '(':
		object := map[string]any{}
		return object, p.items(func() bool { return p.member(object, depth) })
	}
	word := p.word()
	if constant, ok := keywords[word]; ok {
		return constant, true
	}
	return json.Number(word), json.Valid([]byte(word))
}

func (p *lenientParser) items(item func() bool) bool {
	closer := string(closers[p.rest[0]])
	p.rest = p.rest[1:]
	for !p.skip(closer) {
		if !item() {
			return false
		}
		if !p.skip(",") {
			return p.skip(closer) || closer == "}" && endOfCalls.MatchString(p.rest)
		}
	}
	return true
}

func (p *lenientParser) member(object map[string]any, depth int) bool {
	key := p.word()
	ok := key != ""
	if !ok && (strings.HasPrefix(p.rest, `"`) || strings.HasPrefix(p.rest, "'")) {
		key, ok = p.quoted()
	}
	if !ok || !p.skip(":=") {
		return false
	}
	object[key], ok = p.value(depth + 1)
	return ok
}

func (p *lenientParser) word() string {
	word := bareWord.FindString(p.rest)
	p.rest = p.rest[len(word):]
	return word
}

// quoted rewrites a string as true JSON and decodes that.
func (p *lenientParser) quoted() (string, bool) {
	quote, strict := p.rest[0], []byte{'"'}
	for rest := p.rest[1:]; rest != ""; {
		width := 1
		switch c := rest[0]; {
		case c == quote:
			var decoded string
			p.rest = rest[1:]
			err := json.Unmarshal(append(strict, '"'), &decoded)
			return decoded, err == nil
		case strings.HasPrefix(rest, `\'`):
			strict, width = append(strict, '\''), 2
		case c == '\\' && validEscape.MatchString(rest):
			strict, width = append(strict, rest[:2]...), 2
		case c == '\\' || c == '"' || c < ' ':
			escaped := encode(rest[:1])
			strict = append(strict, escaped[1:len(escaped)-1]...)
		default:
			strict = append(strict, c)
		}
		rest = rest[width:]
	}
	return "", false
}
