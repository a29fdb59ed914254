package configedit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/pawl/pawl/internal/source"
)

type yamlSyntax struct{}

func (yamlSyntax) decode(text string) (values map[string]any, err error) {
	err = yaml.Unmarshal([]byte(text), &values)
	return values, err
}

// A yamlLine is a line that holds more than a comment.
type yamlLine struct {
	indent, code string
	start, end   int
}

func (l yamlLine) isItem() bool { return strings.HasPrefix(l.code, "- ") }

// A yamlBlock is the deepest part of a key that a file has in block style.
type yamlBlock struct {
	// head is its line, with no code for the file itself, and body the lines below that.
	head yamlLine
	body []yamlLine
	// flow is its value if that is in brackets, and rest what is left of the key.
	flow bracketed
	rest []string
}

func (yamlSyntax) find(text string, key []string) yamlBlock {
	b := yamlBlock{rest: key}
	for start := 0; start < len(text); start = lineEnd(text, start) + 1 {
		line := yamlLine{indent: indentAt(text, start), start: start, end: lineEnd(text, start)}
		if line.code = strings.TrimSpace(text[start:line.end]); line.code != "" && line.code[0] != '#' && line.code != "---" {
			b.body = append(b.body, line)
		}
	}
	for len(b.rest) > 0 && b.enter() {
		colon := b.head.start + strings.IndexByte(text[b.head.start:], ':') + 1
		if value := strings.TrimSpace(text[colon:b.head.end]); strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{") {
			tokens, _ := source.Lex("config.py", strings.Repeat(" ", colon)+text[colon:])
			b.flow = valueAt(text, tokens, 0)
			break
		}
	}
	return b
}

// enter moves to the next name of the key, if the block has it.
func (b *yamlBlock) enter() bool {
	for i, line := range b.body {
		name, _, isPair := strings.Cut(line.code, ":")
		if !isPair || line.indent != b.body[0].indent || unquoted(name) != b.rest[0] {
			continue
		}
		end := i + 1
		for end < len(b.body) && (len(b.body[end].indent) > len(line.indent) || b.body[end].isItem()) {
			end++
		}
		b.head, b.body, b.rest = line, b.body[i+1:end], b.rest[1:]
		return true
	}
	return false
}

// isList reports whether the block is the whole key, and a list with one line for each item.
func (b yamlBlock) isList() bool {
	for _, line := range b.body {
		if !line.isItem() {
			return false
		}
	}
	return len(b.rest) == 0 && len(b.body) > 0
}

func (s yamlSyntax) insert(text string, key []string, index int, item string) string {
	b := s.find(text, key)
	if b.flow.opens() {
		return b.flow.list(b.rest).insertWord(index, item, "")
	}
	if !b.isList() || index > len(b.body) {
		return text
	}
	at, quote := b.head.end, quoteOf(b.body[0].code[len("- "):])
	if index > 0 {
		at = b.body[index-1].end
	}
	return splice(text, at, at, "\n"+b.body[0].indent+"- "+quote+item+quote)
}

func (s yamlSyntax) remove(text string, key []string, index int) string {
	b := s.find(text, key)
	if b.flow.opens() {
		return b.flow.list(b.rest).remove(index)
	}
	if !b.isList() || index >= len(b.body) {
		return text
	}
	text = splice(text, b.body[index].start-1, b.body[index].end, "")
	if len(b.body) > 1 {
		return text
	}
	// A key with no value is null, which a schema may refuse.
	colon := b.head.start + strings.IndexByte(text[b.head.start:], ':') + 1
	return splice(text, colon, colon, " []")
}

// scalar matches a key's value of one word.
var scalar = regexp.MustCompile(`^[^#]*?:\s+("\w+"|'\w+'|\w+)\s*(?:#|$)`)

func (s yamlSyntax) set(text string, key []string, value any) string {
	b := s.find(text, key)
	if b.flow.opens() {
		return b.flow.set(b.rest, value, style{pair: "%s: %s"})
	}
	if head := text[b.head.start:b.head.end]; len(b.rest) == 0 && len(b.body) == 0 {
		if at := scalar.FindStringSubmatchIndex(head); at != nil {
			return splice(text, b.head.start+at[2], b.head.start+at[3], fmt.Sprint(value))
		}
	}
	step, indent, at := indentStep(text), "", len(strings.TrimRight(text, "\n"))
	switch {
	case len(b.body) > 0:
		indent, at = b.body[0].indent, b.body[len(b.body)-1].end
	case b.head.code != "":
		indent, at = b.head.indent+step, b.head.end
	}
	var lines strings.Builder
	for _, name := range b.rest {
		if strings.HasPrefix(name, "@") {
			name = strconv.Quote(name)
		}
		lines.WriteString("\n" + indent + name + ":")
		indent += step
	}
	if list, ok := value.([]any); ok {
		for _, item := range list {
			fmt.Fprintf(&lines, "\n%s- %v", indent, item)
		}
	} else {
		fmt.Fprintf(&lines, " %v", value)
	}
	if at == 0 {
		return strings.TrimPrefix(lines.String(), "\n") + "\n"
	}
	return splice(text, at, at, lines.String())
}
