package configedit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawl/pawl/internal/source"
)

type tomlSyntax struct{}

var tomlStyle = style{pair: "%s = %s"}

func (tomlSyntax) decode(text string) (values map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &values)
	return values, err
}

// A tomlLine is a table's header, or a key with its value.
type tomlLine struct {
	// table is that of the header, and key starts with it. They are equal for the header itself.
	table, key []string
	value      bracketed
	start, end int
}

// lines cuts a file by Python's grammar, which has the same comments, strings and brackets.
func (tomlSyntax) lines(text string) (lines []tomlLine) {
	tokens, _ := source.Lex("config.py", text)
	dotted := func(written string) (key []string) {
		for name := range strings.SplitSeq(strings.Trim(written, "[] \t"), ".") {
			key = append(key, unquoted(name))
		}
		return key
	}
	var table []string
	for i := 0; i < len(tokens); {
		line := tomlLine{start: tokens[i].Offset}
		if tokens[i].Is("[") {
			line.value = valueAt(text, tokens, i)
			table = dotted(line.value.raw())
			line.key = table
		} else if equals := tokens[i:].Index("="); equals > 0 {
			line.key = slices.Concat(table, dotted(text[line.start:tokens[i+equals].Offset]))
			line.value = valueAt(text, tokens, i+equals+1)
		}
		if len(line.value.tokens) == 0 {
			break
		}
		line.table, line.end = table, lineEnd(text, line.value.end())
		lines = append(lines, line)
		for i < len(tokens) && tokens[i].Offset < line.end {
			i++
		}
	}
	return lines
}

// find returns the value that holds a key, and the rest of the key within it.
func (s tomlSyntax) find(text string, key []string) (value bracketed, rest []string) {
	for _, line := range s.lines(text) {
		if len(line.key) > len(line.table) && shared(line.key, key) == len(line.key) {
			return line.value, key[len(line.key):]
		}
	}
	return bracketed{text: text}, key
}

func shared(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func (s tomlSyntax) insert(text string, key []string, index int, item string) string {
	value, rest := s.find(text, key)
	return value.list(rest).insertWord(index, item, `"`)
}

func (s tomlSyntax) remove(text string, key []string, index int) string {
	value, rest := s.find(text, key)
	return value.list(rest).remove(index)
}

func (s tomlSyntax) set(text string, key []string, value any) string {
	if holder, rest := s.find(text, key); len(holder.tokens) > 0 {
		return holder.set(rest, value, tomlStyle)
	}
	table, lines := key[:len(key)-1], s.lines(text)
	pair := func(key []string) string { return strings.Join(key, ".") + " = " + tomlStyle.write(value) }
	// The key joins its table, whether a header or dotted keys make that.
	for _, line := range slices.Backward(lines) {
		isAbove := shared(line.table, table) == len(line.table)
		if isAbove && (len(line.table) == len(table) || shared(line.key, table) > len(line.table)) {
			return splice(text, line.end, line.end, "\n"+indentAt(text, line.start)+pair(key[len(line.table):]))
		}
	}
	if len(table) == 0 {
		return pair(key) + "\n" + text
	}
	// A new table follows its nearest kin.
	section, kin, at := "["+strings.Join(table, ".")+"]\n"+pair(key[len(table):]), 0, 0
	for _, line := range lines {
		if n := shared(line.table, table); n >= kin {
			kin, at = n, line.end
		}
	}
	if at == 0 {
		return ended(text) + section + "\n"
	}
	return splice(text, at, at, "\n\n"+section)
}
