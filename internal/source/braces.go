package source

import "unicode"

var (
	// A brace after one of these opens a value, a pattern or a list of names.
	beforeLiteral = Words(`= ( [ , : ? || && ?? ... :: ${ return const let var import export default in of
		typeof yield await as extends type throw | & <`)
	// After one of these, the next brace is a block whatever precedes it.
	announcesBlock = Words("if while for match impl struct enum union trait mod fn class interface namespace")
	// The body of these follows their brackets, and needs no braces.
	controlWords = Words("if for while")
	// One of these at the start of a line continues the line above.
	continuesLine = Words(`. ?. ( [ , ? : = == === != !== + - * / % ** && || ?? | & ^ < > <= >= << => += -= { ${
		in instanceof as extends implements`)
	listsWithCommas = Words("match struct enum union")
)

// A braceCutter finds the statements of JavaScript, Rust and Java.
type braceCutter struct {
	*File
	at      int
	nesting int
	spans   []span
}

func (f *File) braceSpans() []span {
	c := &braceCutter{File: f}
	for c.at < len(f.Tokens) {
		c.block(false)
		if c.at < len(f.Tokens) { // a brace that closes nothing
			c.at++
			c.record(c.at - 1)
		}
	}
	return c.spans
}

func (c *braceCutter) peek() Token { return c.Tokens.At(c.at) }
func (c *braceCutter) more() bool  { return c.at < len(c.Tokens) && !c.peek().Is("}") }

func (c *braceCutter) record(start int) {
	c.spans = append(c.spans, span{c.Tokens[start].Offset, c.Tokens[c.at-1].End})
}

// block reads statements up to the closing brace.
func (c *braceCutter) block(commas bool) {
	for c.more() {
		c.statement(commas)
	}
}

func (c *braceCutter) statement(commas bool) {
	start := c.at
	c.nesting++
	if c.nesting > maxNesting || !c.attribute() && !c.caseArm() && !c.control() {
		c.simple(commas)
	}
	c.nesting--
	c.record(start)
}

func (c *braceCutter) skipBrackets() { c.at = min(c.Tokens.Closer(c.at)+1, len(c.Tokens)) }

func (c *braceCutter) attribute() bool {
	next := c.Tokens.At(c.at + 1)
	switch {
	case c.Language == Rust && c.peek().Is("#") && (next.Is("[") || next.Is("!")):
		c.skipBrackets()
	case c.Language != Rust && c.peek().Is("@") && next.Kind == Name:
		for c.at += 2; c.peek().Is(".") && c.at+1 < len(c.Tokens); {
			c.at += 2
		}
		if c.peek().Is("(") {
			c.skipBrackets()
		}
	default:
		return false
	}
	return true
}

func (c *braceCutter) atCase() bool {
	next := c.Tokens.At(c.at + 1)
	return c.Language != Rust && (c.peek().Is("case") || c.peek().Is("default") && (next.Is(":") || next.Is("->")))
}

func (c *braceCutter) caseArm() bool {
	if !c.atCase() {
		return false
	}
	label := c.Tokens[c.at:min(c.at+maxNesting, len(c.Tokens))].Index(":", "->")
	if label < 0 {
		return false
	}
	for c.at += label + 1; c.more() && !c.atCase(); {
		c.statement(false)
	}
	return true
}

// control reads an if, else or loop whose body has no braces.
func (c *braceCutter) control() bool {
	body := c.at
	if c.peek().Is("else") {
		body++
	}
	if c.Tokens.At(body).In(controlWords) && c.Tokens.At(body+1).Is("(") {
		body = c.Tokens.Closer(body+1) + 1
	}
	first := c.Tokens.At(body)
	if c.Language == Rust || body == c.at || body >= len(c.Tokens) || first.Is("{") || first.Is(";") || first.Is("}") {
		return false
	}
	c.at = body
	c.statement(false)
	return true
}

// simple reads a statement up to its semicolon, comma, last block or line end.
func (c *braceCutter) simple(commas bool) {
	var (
		start, depth, angles = c.at, 0, 0
		announced            = map[int]string{} // by depth
		hasValue             bool
	)
	for c.at < len(c.Tokens) {
		t := c.peek()
		switch {
		case t.Is("{") && c.nesting <= maxNesting && (announced[depth] != "" || c.at == start || c.opensBlock()):
			c.at++
			c.block(c.Language == Rust && listsWithCommas[announced[depth]])
			delete(announced, depth)
			c.at = min(c.at+1, len(c.Tokens))
			if depth == 0 && c.endsAfterBlock(hasValue) {
				return
			}
		case t.Is("}") && depth == 0:
			return
		default:
			c.at++
		}
		switch {
		case t.Opens() && c.Tokens[c.at-1].Offset == t.Offset:
			depth++
		case t.Closes():
			delete(announced, depth)
			depth = max(depth-1, 0)
		case t.In(announcesBlock) && announced[depth] == "" && (t.Kind == Keyword || c.peek().Kind == Name) && !c.peek().Is(":"):
			announced[depth] = t.Text
		case depth > 0:
		case t.Is(";"), t.Is(",") && commas && angles <= 0:
			return
		case t.Is("<") && c.peek().Offset == t.End:
			angles++
		case t.Is(">"):
			angles--
		case t.Is("=") && announced[0] == "", t.Is("return"):
			hasValue = true
		}
		if depth == 0 && announced[0] == "" && c.endsWithLine() {
			return
		}
	}
}

// opensBlock tells a block from an object, array or struct literal.
func (c *braceCutter) opensBlock() bool {
	before := c.Tokens.At(c.at - 1)
	switch c.Language {
	case Rust:
		return !before.Is("::") && (before.Kind != Name || !unicode.IsUpper(rune(before.Text[0])))
	case Java:
		return !before.In(beforeLiteral) && !before.Is("]") && !before.Is("{")
	default:
		return !before.In(beforeLiteral)
	}
}

// endsAfterBlock decides whether the block just read ends its statement, and
// takes the separator if it does.
func (c *braceCutter) endsAfterBlock(hasValue bool) bool {
	next := c.peek()
	if next.Is(";") || next.Is(",") && !hasValue {
		c.at++
		return true
	}
	return !hasValue && !next.Is(".") && !next.Is("?")
}

// endsWithLine tells whether JavaScript would insert a semicolon here.
func (c *braceCutter) endsWithLine() bool {
	last, next := c.Tokens[c.at-1], c.peek()
	if c.Language != JavaScript || next.Line <= c.lineOf(last.End-1) || next.Is(";") {
		return false
	}
	if last.Is("return") || last.Is("break") || last.Is("continue") {
		return true
	}
	complete := last.Kind >= Name || last.Closes() || last.Is("++") || last.Is("--") || last.Is(">") || last.Is("void")
	return complete && !next.In(continuesLine)
}
