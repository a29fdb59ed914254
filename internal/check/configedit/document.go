// Package configedit changes one setting of a config file, and keeps its comments and layout.
//
// An edit is made twice: in the text, and in the values that a real parser read from it. The text is given out only if
// that parser then reads those values from it, so a layout that is not understood costs an error and never a wrong file.
package configedit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A syntax reads and edits one format. An edit that it cannot make returns the text as it was.
type syntax interface {
	decode(text string) (map[string]any, error)
	// insert puts an item at an index of a list, and remove takes one out.
	insert(text string, key []string, index int, item string) string
	remove(text string, key []string, index int) string
	// set adds a key with the tables that lead to it, or replaces its value.
	set(text string, key []string, value any) string
}

var syntaxes = map[string]syntax{"toml": tomlSyntax{}, "yaml": yamlSyntax{}, "json": jsonSyntax{}, "rc": rcSyntax{}}

// ErrLayout means that a file is sound, but written in a way that cannot be edited safely.
var ErrLayout = errors.New("pawl cannot edit its layout safely")

// A Document is a config file, with LF line ends, while it is edited.
type Document struct {
	syntax syntax
	text   string
	values map[string]any
}

// Open reads a file in the format toml, yaml, json (with comments) or rc (lines of key=a,b).
func Open(format, text string) (*Document, error) {
	d := &Document{syntax: syntaxes[format], text: text}
	var err error
	if d.values, err = d.syntax.decode(text); err != nil {
		return nil, fmt.Errorf("it is not valid %s", strings.ToUpper(format))
	}
	if d.values == nil {
		d.values = map[string]any{}
	}
	return d, nil
}

// Get returns the value of a key, or nil.
func (d *Document) Get(key ...string) any {
	var value any = d.values
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

// List returns the items of a list as text.
func (d *Document) List(key ...string) []string {
	list, _ := d.Get(key...).([]any)
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = fmt.Sprint(item)
	}
	return items
}

// Add puts an item in a list, which it makes if need be. Unless it must go last, a sorted list stays sorted.
func (d *Document) Add(key []string, item string, last bool) {
	items := d.List(key...)
	if slices.Contains(items, item) {
		return
	}
	if d.Get(key...) == nil {
		d.Set(key, []any{item})
		return
	}
	index := len(items)
	if !last && len(items) > 1 && slices.IsSorted(items) {
		index, _ = slices.BinarySearch(items, item)
	}
	list, _ := d.Get(key...).([]any)
	d.text = d.syntax.insert(d.text, key, index, item)
	d.expect(key, slices.Insert(slices.Clone(list), index, any(item)))
}

// Remove takes an item out of a list, and reports whether it was there.
func (d *Document) Remove(key []string, item string) (found bool) {
	for {
		index := slices.Index(d.List(key...), item)
		if index < 0 {
			return found
		}
		list, _ := d.Get(key...).([]any)
		d.text, found = d.syntax.remove(d.text, key, index), true
		d.expect(key, slices.Delete(slices.Clone(list), index, index+1))
	}
}

// SetFirst puts an item in the place of a list's first.
func (d *Document) SetFirst(key []string, item string) {
	list, _ := d.Get(key...).([]any)
	if len(list) > 0 && list[0] == item {
		return
	}
	d.text = d.syntax.remove(d.syntax.insert(d.text, key, 0, item), key, 1)
	d.expect(key, slices.Concat([]any{item}, list[min(1, len(list)):]))
}

// Set gives a key a value: a string, an int64, or a []any or map[string]any of those.
func (d *Document) Set(key []string, value any) {
	if !reflect.DeepEqual(d.Get(key...), value) {
		d.text = d.syntax.set(d.text, key, value)
		d.expect(key, value)
	}
}

func (d *Document) expect(key []string, value any) {
	table := d.values
	for _, name := range key[:len(key)-1] {
		inner, ok := table[name].(map[string]any)
		if !ok {
			inner = map[string]any{}
			table[name] = inner
		}
		table = inner
	}
	table[key[len(key)-1]] = value
}

// Text returns the edited file, if it holds the edits and all else as it was.
func (d *Document) Text() (string, error) {
	read, err := d.syntax.decode(d.text)
	if err != nil || spelling(read) != spelling(d.values) {
		return "", ErrLayout
	}
	return d.text, nil
}

// spelling is the same for equal values. An empty list counts as none, as some formats have no way to write one.
func spelling(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			if written := spelling(inner); written != "" {
				parts = append(parts, fmt.Sprintf("%q:%s", name, written))
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, inner := range value {
			parts = append(parts, "["+spelling(inner)+"]")
		}
		return strings.Join(parts, "")
	case nil:
		return ""
	}
	return fmt.Sprintf("%#v", value)
}

// nested wraps a value in the tables of a key.
func nested(key []string, value any) any {
	for _, name := range slices.Backward(key) {
		value = map[string]any{name: value}
	}
	return value
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

// indentAt returns the indentation of the line that holds an offset.
func indentAt(text string, at int) string {
	line := text[lineStart(text, at):lineEnd(text, at)]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indentStep returns the first indentation of a text, or two spaces.
func indentStep(text string) string {
	for line := range strings.Lines(text) {
		code := strings.TrimSpace(line)
		if indent := indentAt(line, 0); indent != "" && code != "" && !strings.ContainsAny(code[:1], "#*/") {
			return indent
		}
	}
	return "  "
}

func splice(text string, start, end int, replacement string) string {
	return text[:start] + replacement + text[end:]
}

func ended(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
