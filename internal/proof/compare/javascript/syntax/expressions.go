package syntax

import "strings"

// operators gives the precedence of each binary operator.
var operators = func() map[string]int {
	table := map[string]int{}
	for level, group := range []string{
		"??", "||", "&&", "|", "^", "&", "== != === !==", "< > <= >= in instanceof as satisfies", "<< >> >>>", "+ -", "* / %", "**",
	} {
		for operator := range strings.FieldsSeq(group) {
			table[operator] = level + 1
		}
	}
	return table
}()

func (p *parser) expression() *Node {
	left := p.assignment()
	for p.at(",") {
		n := p.open(Binary, left)
		n.Text = p.next().Text
		left = p.close(n, p.assignment())
	}
	return left
}

func (p *parser) assignment() *Node {
	p.descend()
	defer p.ascend()
	if arrow := p.arrow(); arrow != nil {
		return arrow
	}
	if p.at("yield") {
		n := p.open(Unary)
		n.Text = p.next().Text
		if p.atEnd() || p.at(")", "]", ",", ":") {
			return p.close(n, nil)
		}
		p.take("*")
		return p.close(n, p.assignment())
	}
	left := p.binary(1)
	switch {
	case p.take("?"):
		beforeColon, noIn := p.beforeColon, p.noIn
		p.beforeColon, p.noIn = true, false
		then := p.assignment()
		p.beforeColon, p.noIn = beforeColon, noIn
		p.expect(":")
		return p.close(p.open(Conditional, left), then, p.assignment())
	case p.token.kind == sign && strings.HasSuffix(p.token.Text, "="):
		n := p.open(Assign, left)
		n.Text = p.next().Text
		return p.close(n, p.assignment())
	}
	return left
}

func (p *parser) binary(least int) *Node {
	left := p.unary()
	for {
		if p.at(">") {
			rest := strings.TrimPrefix(strings.TrimLeft(p.text[p.token.Start:], ">"), "=")
			p.stretch(len(p.text) - len(rest))
		}
		level, casts := operators[p.token.Text], p.at("as", "satisfies")
		if level < least || p.noIn && p.at("in") {
			return left
		}
		if casts && (!p.typed || p.token.opensLine) {
			return left
		}
		n := p.open(Binary, left)
		n.At = p.token.Start
		if n.Text = p.next().Text; casts {
			n.Kind, n.Type = Wrapped, p.anyType()
			left = p.close(n)
		} else {
			left = p.close(n, p.binary(level+1))
		}
	}
}

func (p *parser) unary() *Node {
	p.descend()
	defer p.ascend()
	n := p.open(Unary)
	switch {
	case p.at("!", "~", "+", "-", "++", "--", "typeof", "void", "delete"), p.at("await") && startsOperand(p.peek()):
		n.Text = p.next().Text
		return p.close(n, p.unary())
	case p.at("<") && !p.jsx:
		n.Kind = Wrapped
		p.typeArguments()
		return p.close(n, p.unary())
	}
	operand := p.chain(p.primary(), true)
	if p.at("++", "--") && !p.token.opensLine {
		n.Text = p.next().Text
		return p.close(n, operand)
	}
	return operand
}

func startsOperand(t Token) bool {
	if t.kind == sign {
		return strings.Contains("( [ { ` ! ~ + - ++ -- / <", t.Text)
	}
	return t.kind != end && operators[t.Text] == 0
}

// chain reads the accesses that follow an expression, and the calls if it may.
func (p *parser) chain(left *Node, calls bool) *Node {
	for {
		n := p.open(Access, left)
		if p.take("?.") {
			n.Flags = Optional
		}
		switch {
		case p.take("["):
			p.close(n, p.expressionUntil("]"))
		case p.at("(") && calls:
			n.Kind = Call
			p.close(n, p.arguments()...)
		case p.at("`"):
			n.Kind = Call
			p.close(n, p.template(p.expression))
		case p.typed && p.at("<") && p.try(p.instantiation) != nil:
			continue
		case n.Has(Optional) || p.take("."):
			n.Text = p.word()
			p.close(n, nil)
		case p.typed && !p.token.opensLine && p.take("!"):
			n.Kind = Wrapped
			p.close(n)
		default:
			return left
		}
		left = n
	}
}

// instantiation reads type arguments, unless what follows shows them to be comparisons.
func (p *parser) instantiation() *Node {
	p.typeArguments()
	if p.at("(", "`") {
		return &Node{}
	}
	if p.at(">", "=") || startsOperand(p.token) && !p.token.opensLine {
		return nil
	}
	return &Node{}
}

func (p *parser) arguments() []*Node { return p.list("(", ")", p.element) }

func (p *parser) element() *Node {
	if n := p.open(Spread); p.take("...") {
		return p.close(n, p.assignment())
	}
	if p.at(",") {
		return nil
	}
	return p.assignment()
}

func (p *parser) primary() *Node {
	n := p.open(Wrapped)
	switch {
	case p.take("("):
		if n.Kids = []*Node{p.expressionUntil(")")}; n.Kids[0] == nil {
			p.fail()
		}
		return p.close(n)
	case p.at("["):
		n.Kind = Array
		return p.close(n, p.list("[", "]", p.element)...)
	case p.at("{"):
		n.Kind = Object
		return p.close(n, p.list("{", "}", p.property)...)
	case p.at("`"):
		return p.template(p.expression)
	case p.at("/", "/="):
		p.stretch(n.Start + regexpLength(p.text[n.Start:]))
		n.Kind, n.Text = Regexp, p.next().Text
		return p.close(n)
	case p.at("<") && p.jsx:
		return p.jsxElement()
	case p.at("function"), p.at("async") && p.peek().Text == "function":
		return p.function()
	case p.at("class", "@"):
		return p.class()
	case p.at("new") && p.peek().Text != ".":
		p.descend()
		defer p.ascend()
		p.next()
		n.Kind, n.Kids = New, []*Node{p.chain(p.primary(), false)}
		if p.at("(") {
			n.Kids = append(n.Kids, p.arguments()...)
		}
		return p.close(n)
	}
	return p.literal()
}

// literal reads a string, a number or a name.
func (p *parser) literal() *Node {
	n := p.open(Number)
	switch p.token.kind {
	case number:
		n.Text = p.next().Text
	case quoted:
		text := p.next().Text
		n.Kind, n.Text = String, strings.TrimSuffix(text[1:], text[:1])
	default:
		return p.name()
	}
	return p.close(n)
}

func (p *parser) name() *Node {
	n := p.open(Name)
	n.Text = p.word()
	return p.close(n)
}

// template takes each stretch of text, with the marks around it, as one token.
func (p *parser) template(inner func() *Node) *Node {
	defer p.bracketed()()
	n := p.open(Template)
	for {
		at := p.token.Start + 1
		for at < len(p.text) && p.text[at] != '`' && !strings.HasPrefix(p.text[at:], "${") {
			if p.text[at] == '\\' {
				at++
			}
			at++
		}
		if at >= len(p.text) {
			p.fail()
		}
		part := &Node{Kind: String, Start: p.token.Start, Text: p.text[p.token.Start+1 : at]}
		isLast := p.text[at] == '`'
		if p.stretch(at + 1); !isLast {
			p.stretch(at + 2)
		}
		p.next()
		if n.Kids = append(n.Kids, p.close(part)); isLast {
			return p.close(n)
		}
		if n.Kids = append(n.Kids, inner()); !p.at("}") {
			p.fail()
		}
	}
}
