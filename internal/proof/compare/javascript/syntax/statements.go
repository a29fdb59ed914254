package syntax

func (p *parser) statement() *Node {
	p.descend()
	defer p.ascend()
	n := p.open(Erased)
	switch after := p.peek(); p.token.Text {
	case "{":
		return p.block()
	case ";":
		p.next()
		return p.close(n)
	case "if":
		return p.ifStatement()
	case "for":
		return p.forLoop()
	case "while", "with":
		n.Kind, n.Text = Loop, "while"
		p.next()
		return p.close(n, p.condition(), p.statement())
	case "do":
		n.Kind, n.Text, n.Kids = Loop, p.next().Text, []*Node{p.statement()}
		p.expect("while")
		test := p.condition()
		p.take(";")
		return p.close(n, test)
	case "switch":
		return p.switchStatement()
	case "try":
		return p.tryStatement()
	case "return", "throw", "break", "continue":
		n.Kind, n.Text, n.Kids = Jump, p.next().Text, []*Node{nil}
		if !p.atEnd() {
			n.Kids[0] = p.expression()
		}
		return p.finish(n)
	case "import":
		if after.Text != "(" && after.Text != "." {
			return p.importStatement()
		}
	case "export":
		return p.exportStatement()
	default:
		if p.token.kind == word && after.Text == ":" {
			n.Kind, n.Text = Labeled, p.next().Text
			p.next()
			return p.close(n, p.statement())
		}
	}
	if declared := p.declaration(); declared != nil {
		return declared
	}
	return p.finish(p.open(Effect, p.expression()))
}

func (p *parser) atEnd() bool { return p.at(";", "}") || p.token.opensLine || p.token.kind == end }

// finish ends a statement at its semicolon, or where one is implied.
func (p *parser) finish(n *Node) *Node {
	if !p.atEnd() {
		p.fail()
	}
	p.take(";")
	return p.close(n)
}

// declaration returns nil if none starts here.
func (p *parser) declaration() *Node {
	after := p.peek()
	named := after.kind == word && !after.opensLine
	switch {
	case p.at("function"), p.at("async") && named && after.Text == "function":
		return p.function()
	case p.at("class", "@"), p.at("abstract") && named && after.Text == "class":
		return p.class()
	case p.typed && named && (p.at("enum") || p.at("const") && after.Text == "enum"):
		return p.enum()
	case p.atVariables():
		return p.finish(p.variables())
	case p.typed && named && operators[after.Text] == 0:
		return p.typeDeclaration()
	}
	return nil
}

func (p *parser) atVariables() bool {
	after := p.peek()
	named := after.kind == word && operators[after.Text] == 0
	switch p.token.Text {
	case "var", "const":
		return true
	case "let":
		return named || after.Text == "[" || after.Text == "{"
	case "await":
		return after.Text == "using" && scan(p.text, after.End).kind == word
	}
	return p.at("using") && named && !after.opensLine
}

func (p *parser) variables() *Node {
	n := p.open(Variables)
	p.take("await")
	n.Text = p.next().Text
	for more := true; more; more = p.take(",") {
		declarator := p.open(Declarator, p.pattern())
		p.take("!")
		declarator.Type = p.annotation()
		n.Kids = append(n.Kids, p.close(declarator, p.initializer()))
	}
	return p.close(n)
}

func (p *parser) initializer() *Node {
	if p.take("=") {
		return p.assignment()
	}
	return nil
}

// pattern reads a name, or a destructuring pattern as the literal that it looks like.
func (p *parser) pattern() *Node {
	if p.at("[", "{") {
		return p.primary()
	}
	return p.name()
}

func (p *parser) block() *Node {
	defer p.bracketed()()
	n := p.open(Block)
	p.expect("{")
	for !p.take("}") {
		n.Kids = append(n.Kids, p.statement())
	}
	return p.close(n)
}

func (p *parser) condition() *Node {
	p.expect("(")
	test := p.expression()
	p.expect(")")
	return test
}

func (p *parser) ifStatement() *Node {
	n := p.open(If)
	p.next()
	n.Kids = []*Node{p.condition(), p.statement(), nil}
	if p.take("else") {
		n.Kids[2] = p.statement()
	}
	return p.close(n)
}

func (p *parser) forLoop() *Node {
	n := p.open(Loop)
	n.Text = p.next().Text
	p.take("await")
	p.expect("(")
	var first *Node
	if p.noIn = true; p.atVariables() {
		first = p.variables()
	} else if !p.at(";") {
		first = p.expression()
	}
	if p.noIn = false; p.at("of", "in") {
		n.Text = p.next().Text
		return p.close(n, first, p.expressionUntil(")"), p.statement())
	}
	p.expect(";")
	return p.close(n, first, p.expressionUntil(";"), p.expressionUntil(")"), p.statement())
}

// expressionUntil reads an expression, if there is one, and the sign after it.
func (p *parser) expressionUntil(closer string) (n *Node) {
	defer p.bracketed()()
	if !p.at(closer) {
		n = p.expression()
	}
	p.expect(closer)
	return n
}

func (p *parser) switchStatement() *Node {
	n := p.open(Switch)
	p.next()
	n.Kids = []*Node{p.condition()}
	p.expect("{")
	for !p.take("}") {
		arm := p.open(Case)
		p.next()
		arm.Kids = []*Node{p.expressionUntil(":")}
		arm.At = p.close(arm).End
		for !p.at("case", "default", "}") {
			arm.Kids = append(arm.Kids, p.statement())
		}
		n.Kids = append(n.Kids, p.close(arm))
	}
	return p.close(n)
}

func (p *parser) tryStatement() *Node {
	n := p.open(Try)
	p.next()
	n.Kids = []*Node{p.block(), nil, nil, nil}
	if p.take("catch") {
		if p.take("(") {
			n.Kids[1] = p.parameter()
			p.expect(")")
		}
		n.Kids[2] = p.block()
	}
	if p.take("finally") {
		n.Kids[3] = p.block()
	}
	return p.close(n)
}
