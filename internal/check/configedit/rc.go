package configedit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// rcSyntax is lines of key=a,b, where a key that is repeated adds to its list.
type rcSyntax struct{}

var rcLine = regexp.MustCompile(`(?m)^[ \t]*([\w-]+)=["']?([^\s#"']+)`)

func (rcSyntax) decode(text string) (map[string]any, error) {
	values := map[string]any{}
	for _, match := range rcLine.FindAllStringSubmatch(text, -1) {
		list, _ := values[match[1]].([]any)
		for item := range strings.SplitSeq(match[2], ",") {
			list = append(list, item)
		}
		values[match[1]] = list
	}
	return values, nil
}

// edit changes the items of the line that has a list's item at an index. It reports whether there is one.
func (rcSyntax) edit(text, key string, index int, change func(items []string, i int) []string) (string, bool) {
	for _, at := range rcLine.FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] != key {
			continue
		}
		items := strings.Split(text[at[4]:at[5]], ",")
		if index >= len(items) {
			index -= len(items)
		} else if items = change(items, index); len(items) > 0 {
			return splice(text, at[4], at[5], strings.Join(items, ",")), true
		} else {
			return splice(text, at[0], min(lineEnd(text, at[1])+1, len(text)), ""), true
		}
	}
	return text, false
}

func (s rcSyntax) insert(text string, key []string, index int, item string) string {
	if edited, ok := s.edit(text, key[0], index, func(items []string, i int) []string { return slices.Insert(items, i, item) }); ok {
		return edited
	}
	return s.set(text, key, []any{item})
}

func (s rcSyntax) remove(text string, key []string, index int) string {
	text, _ = s.edit(text, key[0], index, func(items []string, i int) []string { return slices.Delete(items, i, i+1) })
	return text
}

func (rcSyntax) set(text string, key []string, value any) string {
	list, _ := value.([]any)
	for _, item := range list {
		text = fmt.Sprintf("%s%s=%v\n", ended(text), key[0], item)
	}
	return text
}
