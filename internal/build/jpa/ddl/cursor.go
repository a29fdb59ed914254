package ddl

import (
	"slices"
	"strings"
)

// A cursor is what is left to read of a statement, or of a part of one.
type cursor struct {
	tokens []token
	line   int
}

func (c *cursor) done() bool { return len(c.tokens) == 0 }

// next consumes one token. At the end it returns an empty one.
func (c *cursor) next() token {
	if c.done() {
		return token{}
	}
	first := c.tokens[0]
	c.tokens = c.tokens[1:]
	return first
}

// at reports whether the next token is one of these.
func (c *cursor) at(choices ...string) bool {
	return !c.done() && slices.ContainsFunc(choices, c.tokens[0].is)
}

// accept consumes a sequence of words if all of it comes next.
func (c *cursor) accept(sequence ...string) bool {
	if len(c.tokens) < len(sequence) || !slices.EqualFunc(c.tokens[:len(sequence)], sequence, token.is) {
		return false
	}
	c.tokens = c.tokens[len(sequence):]
	return true
}

func (c *cursor) acceptAny(choices ...string) bool {
	if !c.at(choices...) {
		return false
	}
	c.next()
	return true
}

// until consumes and returns what comes before the first of stops that is outside all brackets.
func (c *cursor) until(stops ...string) cursor {
	all, depth := c.tokens, 0
	for !c.done() && (depth > 0 || !c.at(stops...)) {
		if c.at("(", "[") {
			depth++
		} else if c.at(")", "]") {
			depth--
		}
		c.next()
	}
	return cursor{tokens: all[:len(all)-len(c.tokens)]}
}

// group consumes a parenthesis, if a whole one comes next, and returns its inside.
func (c *cursor) group() (cursor, bool) {
	if !c.accept("(") {
		return cursor{}, false
	}
	inside := c.until(")")
	return inside, c.accept(")")
}

// list consumes the rest as items between commas.
func (c *cursor) list() []cursor {
	var items []cursor
	for !c.done() {
		if item := c.until(","); !item.done() {
			items = append(items, item)
		}
		c.next()
	}
	return items
}

// names consumes a parenthesis of column names.
func (c *cursor) names() []string {
	inside, _ := c.group()
	var names []string
	for _, item := range inside.list() {
		if len(item.tokens) > 1 && item.tokens[1].is("(") {
			names = append(names, item.expression())
		} else {
			names = append(names, item.next().text)
		}
	}
	return names
}

var tightSpacing = strings.NewReplacer("( ", "(", " (", "(", " )", ")", " ,", ",", " . ", ".", "[ ", "[", " ]", "]")

// expression consumes the rest and writes it out, without the casts that pg_dump adds.
func (c *cursor) expression() string {
	var parts []string
	for !c.done() {
		switch next := c.next(); {
		case next.is("::"):
			readType(c)
		case next.kind == literal:
			parts = append(parts, "'"+next.text+"'")
		default:
			parts = append(parts, next.text)
		}
	}
	return tightSpacing.Replace(strings.Join(parts, " "))
}
