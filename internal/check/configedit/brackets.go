package configedit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A bracketed is a value of some text. All formats write lists and tables in brackets much alike.
type bracketed struct {
	text   string
	tokens source.Tokens
}

// valueAt returns the value that starts at a token: that token, or all up to its closing bracket.
func valueAt(text string, tokens source.Tokens, i int) bracketed {
	last := i
	if tokens.At(i).Opens() {
		last = tokens.Closer(i)
	}
	if last >= len(tokens) {
		return bracketed{text: text}
	}
	return bracketed{text, tokens[i : last+1]}
}

func (b bracketed) start() int { return b.tokens[0].Offset }
func (b bracketed) end() int   { return b.tokens[len(b.tokens)-1].End }
func (b bracketed) raw() string {
	if len(b.tokens) == 0 {
		return ""
	}
	return b.text[b.start():b.end()]
}

func (b bracketed) opens() bool { return len(b.tokens) > 1 && b.tokens[0].Opens() }

func (b bracketed) items() (items []bracketed) {
	if b.opens() {
		for _, tokens := range b.tokens.Inside(0).Split(",") {
			items = append(items, bracketed{b.text, tokens})
		}
	}
	return items
}

// member returns the value of a table's key.
func (b bracketed) member(name string) (value bracketed, found bool) {
	for _, item := range b.items() {
		i := item.tokens.Index(":", "=")
		if i > 0 && i+1 < len(item.tokens) && unquoted(bracketed{b.text, item.tokens[:i]}.raw()) == name {
			value, found = bracketed{b.text, item.tokens[i+1:]}, true
		}
	}
	return value, found
}

// descend follows a key as far as it exists, and returns the rest of it.
func (b bracketed) descend(key []string) (bracketed, []string) {
	for ; len(key) > 0; key = key[1:] {
		inner, found := b.member(key[0])
		if !found {
			break
		}
		b = inner
	}
	return b, key
}

func unquoted(word string) string { return strings.Trim(strings.TrimSpace(word), `"'`) }

// isTall reports whether the closing bracket has a line of its own.
func (b bracketed) isTall() bool {
	closer := b.tokens[len(b.tokens)-1].Offset
	return strings.TrimSpace(b.text[lineStart(b.text, closer):closer]) == ""
}

// insert adds an item in the manner of the others. Further lines of it are indented as its first.
func (b bracketed) insert(index int, item string) string {
	items := b.items()
	if !b.opens() || index > len(items) {
		return b.text
	}
	indented := func(indent string) string { return strings.ReplaceAll(item, "\n", "\n"+indent) }
	closer, outer := b.tokens[len(b.tokens)-1].Offset, indentAt(b.text, b.start())
	inner := outer + indentStep(b.text)
	switch {
	case len(items) == 0 && b.isTall():
		at := lineStart(b.text, closer)
		return splice(b.text, at, at, inner+indented(inner)+"\n")
	case len(items) == 0 && strings.Contains(item, "\n"):
		return splice(b.text, closer, closer, "\n"+inner+indented(inner)+"\n"+outer)
	case len(items) == 0:
		return splice(b.text, closer, closer, item)
	}
	inner = indentAt(b.text, items[min(index, len(items)-1)].start())
	switch {
	case index == len(items) && b.isTall():
		at, last := lineStart(b.text, closer), items[index-1].end()
		if b.tokens[len(b.tokens)-2].Is(",") {
			return splice(b.text, at, at, inner+indented(inner)+",\n")
		}
		return splice(splice(b.text, at, at, inner+indented(inner)+"\n"), last, last, ",")
	case index == len(items):
		return splice(b.text, items[index-1].end(), items[index-1].end(), ", "+indented(inner))
	case items[index].startsLine():
		// Comments above an item stay with it.
		at := lineEnd(b.text, b.start())
		if index > 0 {
			at = lineEnd(b.text, items[index-1].end())
		}
		return splice(b.text, at, at, "\n"+inner+indented(inner)+",")
	}
	return splice(b.text, items[index].start(), items[index].start(), item+", ")
}

func (b bracketed) startsLine() bool {
	return strings.TrimSpace(b.text[lineStart(b.text, b.start()):b.start()]) == ""
}

// insertWord adds a string to a list, quoted as its first item is, or else with quote.
func (b bracketed) insertWord(index int, word, quote string) string {
	if items := b.items(); len(items) > 0 {
		quote = cmp.Or(quoteOf(items[0].raw()), quote)
	}
	return b.insert(index, quote+word+quote)
}

func quoteOf(word string) string {
	if strings.HasPrefix(word, `"`) || strings.HasPrefix(word, "'") {
		return word[:1]
	}
	return ""
}

// remove takes out an item, and its line with any comment if it has that to itself.
func (b bracketed) remove(index int) string {
	items := b.items()
	if index >= len(items) {
		return b.text
	}
	item, isLast := items[index], index == len(items)-1
	endsLine := isLast && b.isTall() || !isLast && items[index+1].startsLine()
	switch {
	case item.startsLine() && endsLine:
		text := splice(b.text, lineStart(b.text, item.start()), lineEnd(b.text, item.end())+1, "")
		if comma := len(b.tokens) - len(item.tokens) - 2; isLast && index > 0 && !b.tokens[len(b.tokens)-2].Is(",") {
			return splice(text, b.tokens[comma].Offset, b.tokens[comma].End, "")
		}
		return text
	case index > 0 && !item.startsLine():
		return splice(b.text, items[index-1].end(), item.end(), "")
	case !isLast:
		return splice(b.text, item.start(), items[index+1].start(), "")
	}
	return splice(b.text, item.start(), b.tokens[len(b.tokens)-2].End, "")
}

// A style is how a format writes a table in brackets.
type style struct {
	// pair is a format for a key and its value.
	pair string
	// step indents a table that has a line for each key. Without it, a table is one line.
	step string
}

func (s style) write(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		return strconv.Quote(value)
	case []any:
		for _, item := range value {
			parts = append(parts, s.write(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, fmt.Sprintf(s.pair, name, s.write(value[name])))
		}
		if s.step == "" {
			return "{ " + strings.Join(parts, ", ") + " }"
		}
		return strings.ReplaceAll("{\n"+strings.Join(parts, ",\n"), "\n", "\n"+s.step) + "\n}"
	}
	return fmt.Sprint(value)
}

// set gives a value to a key below b.
func (b bracketed) set(key []string, value any, s style) string {
	b, missing := b.descend(key)
	switch {
	case len(b.tokens) == 0:
		return b.text
	case len(missing) == 0:
		return splice(b.text, b.start(), b.end(), s.write(value))
	case !b.opens() || !b.tokens[0].Is("{"):
		return b.text
	case len(b.items()) > 0 && !b.isTall():
		s.step = ""
	}
	return b.insert(len(b.items()), fmt.Sprintf(s.pair, missing[0], s.write(nested(missing[1:], value))))
}

// list returns the list at a key below b, or else no value.
func (b bracketed) list(key []string) bracketed {
	if found, missing := b.descend(key); len(missing) == 0 && found.tokens.At(0).Is("[") {
		return found
	}
	return bracketed{text: b.text}
}
