package syntax

// typeDeclaration returns nil if none starts here.
func (p *parser) typeDeclaration() *Node {
	n := p.open(Alias)
	switch {
	case p.take("type"):
		n.Text = p.word()
		p.typeParameters()
		p.expect("=")
		n.Type = p.anyType()
		return p.finish(n)
	case p.take("interface"):
		n.Text, n.Type = p.word(), p.open(TypeBoth)
		p.typeParameters()
		for p.take("extends") || p.take(",") {
			n.Type.Kids = append(n.Type.Kids, p.anyType())
		}
		p.close(n.Type, p.objectType())
	case p.take("declare"):
		n.Kind = Erased
		if !p.at("global", "module", "namespace") {
			p.statement()
			break
		}
		for p.next(); !p.at("{", ";"); {
			p.next()
		}
		p.skipBrackets()
	case p.take("namespace"), p.take("module"):
		n.Kind, n.Text = Namespace, p.word()
		for p.take(".") {
			p.next()
		}
		n.Kids = []*Node{p.block()}
	default:
		return nil
	}
	return p.close(n)
}

func (p *parser) enum() *Node {
	n := p.open(Enum)
	p.take("const")
	p.next()
	n.Text = p.word()
	return p.close(n, p.list("{", "}", func() *Node {
		member := p.open(Member)
		member.Text = p.literal().Text
		return p.close(member, nil, p.initializer())
	})...)
}

// annotation reads a colon and a type, if they are there.
func (p *parser) annotation() *Node {
	if p.typed && p.take(":") {
		return p.anyType()
	}
	return nil
}

func (p *parser) typeParameters() {
	if !p.typed || !p.at("<") {
		return
	}
	p.list("<", ">", func() *Node {
		for p.at("const", "in", "out") && p.peek().kind == word {
			p.next()
		}
		p.word()
		for p.take("extends") || p.take("=") {
			p.anyType()
		}
		return nil
	})
}

func (p *parser) typeArguments() []*Node {
	if p.at("<<") {
		p.stretch(p.token.Start + 1)
	}
	if !p.at("<") {
		return nil
	}
	return p.list("<", ">", p.anyType)
}

func (p *parser) anyType() *Node {
	p.descend()
	defer p.ascend()
	n := p.unionType()
	if p.token.opensLine {
		return n
	}
	if p.take("is") {
		p.anyType()
		return p.close(p.open(TypeName))
	}
	if p.take("extends") {
		if p.unionType(); p.take("?") {
			p.anyType()
			p.expect(":")
			p.anyType()
		}
		return p.close(p.open(TypeName))
	}
	return n
}

func (p *parser) unionType() *Node {
	return p.joinedTypes(TypeUnion, "|", func() *Node { return p.joinedTypes(TypeBoth, "&", p.arrayType) })
}

func (p *parser) joinedTypes(kind Kind, joint string, part func() *Node) *Node {
	p.take(joint)
	n := p.open(kind, part())
	for p.take(joint) {
		n.Kids = append(n.Kids, part())
	}
	if len(n.Kids) == 1 {
		return n.Kids[0]
	}
	return p.close(n)
}

func (p *parser) arrayType() *Node {
	n := p.primaryType()
	for !p.token.opensLine && p.at("[") {
		isArray := p.peek().Text == "]"
		p.skipBrackets()
		if n = p.close(p.open(TypeName, n)); isArray {
			n.Text = "Array"
		}
	}
	return n
}

func (p *parser) primaryType() *Node {
	p.descend()
	defer p.ascend()
	n := p.open(TypeName)
	if p.at("(", "<", "new", "abstract") {
		if head := p.try(p.functionTypeHead); head != nil {
			return p.close(head, p.anyType())
		}
	}
	switch after := p.peek(); {
	case p.take("("):
		n = p.anyType()
		p.expect(")")
		return n
	case p.at("{"):
		return p.objectType()
	case p.at("["):
		n.Kind, n.Kids = TypeTuple, p.list("[", "]", p.tupleElement)
	case p.at("`"):
		p.template(p.anyType)
	case p.take("-"):
		p.next()
	case p.token.kind == quoted || p.token.kind == number:
		n.Kind, n.Kids = TypeLiteral, []*Node{p.literal()}
	case p.take("readonly"):
		return p.arrayType()
	case p.at("keyof", "typeof", "unique", "infer", "asserts") && startsOperand(after):
		p.next()
		p.arrayType()
	default:
		if n.Text = p.word(); n.Text == "import" {
			p.skipBrackets()
		}
		for p.take(".") && !p.at("<") {
			n.Text += "." + p.word()
		}
		if !p.token.opensLine {
			n.Kids = p.typeArguments()
		}
	}
	return p.close(n)
}

func (p *parser) functionTypeHead() *Node {
	n := p.open(TypeFunction)
	p.take("abstract")
	p.take("new")
	p.typeParameters()
	p.list("(", ")", p.parameter)
	p.expect("=>")
	return n
}

func (p *parser) tupleElement() *Node {
	p.take("...")
	n := p.anyType()
	if p.take("?"); p.take(":") {
		return p.anyType()
	}
	return n
}

func (p *parser) objectType() *Node {
	if n := p.try(p.typeMembers); n != nil {
		return n
	}
	n := p.open(TypeName) // as a mapped type is
	p.skipBrackets()
	return p.close(n)
}

func (p *parser) typeMembers() *Node {
	n := p.open(TypeObject)
	p.expect("{")
	for !p.take("}") {
		member := p.open(Member)
		switch p.modifiers(member); {
		case p.at("(", "<", "new") && p.peek().Text != ":":
			p.take("new")
			n.Kind = TypeFunction
		case p.at("["):
			p.skipBrackets()
		default:
			member.Text = p.literal().Text
		}
		if p.take("?") {
			member.Flags |= Optional
		}
		if p.at("(", "<") {
			method := p.open(TypeFunction)
			p.signature(method)
			method.Kids = []*Node{method.Type}
			member.Type = p.close(method)
		} else {
			member.Type = p.annotation()
		}
		n.Kids = append(n.Kids, p.close(member, nil, nil))
		_ = p.take(";") || p.take(",")
	}
	if n.Kind == TypeFunction {
		n.Kids = []*Node{nil}
	}
	return p.close(n)
}
