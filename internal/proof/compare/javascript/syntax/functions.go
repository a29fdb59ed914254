package syntax

import "strings"

func (p *parser) function() *Node {
	n := p.open(Function)
	if p.take("async") {
		n.Flags |= Async
	}
	if p.next(); p.take("*") {
		n.Flags |= Generator
	}
	if p.token.kind == word {
		n.Text = p.next().Text
	}
	return p.functionRest(n)
}

// functionRest reads a signature and a body. With no body, the node is Erased.
func (p *parser) functionRest(n *Node) *Node {
	if p.signature(n); p.at("{") {
		return p.close(n, p.block())
	}
	if !p.typed {
		p.fail()
	}
	n.Kind, n.Kids = Erased, nil
	return p.finish(n)
}

func (p *parser) signature(n *Node) {
	p.typeParameters()
	n.Kids = p.list("(", ")", p.parameter)
	if len(n.Kids) > 0 && n.Kids[0].Kids[0].Text == "this" {
		n.Kids = n.Kids[1:]
	}
	n.Type = p.annotation()
}

func (p *parser) parameter() *Node {
	n := p.open(Parameter)
	p.modifiers(n)
	if p.take("...") {
		n.Flags |= Rest
	}
	target := p.pattern()
	if p.typed && p.take("?") {
		n.Flags |= Optional
	}
	n.Type = p.annotation()
	return p.close(n, target, p.initializer())
}

// arrow returns nil if no arrow function starts here.
func (p *parser) arrow() *Node {
	if !p.at("(", "<", "async") && (p.token.kind != word || p.peek().Text != "=>") {
		return nil
	}
	n := p.try(p.arrowHead)
	if n == nil {
		return nil
	}
	if p.at("{") {
		return p.close(n, p.block())
	}
	return p.close(n, p.assignment())
}

func (p *parser) arrowHead() *Node {
	n := p.open(Function)
	if n.Flags = Arrow; p.peek().Text != "=>" && p.take("async") {
		n.Flags |= Async
	}
	if p.token.kind == word {
		n.Kids = []*Node{p.close(p.open(Parameter, p.name()), nil)}
	} else {
		p.signature(n)
	}
	p.expect("=>")
	if n.Type != nil && p.beforeColon {
		// What looked like a result type was one only if the conditional's colon is still to come.
		saved := p.state
		if p.assignment(); !p.at(":") {
			return nil
		}
		p.state = saved
	}
	return n
}

func (p *parser) class() *Node {
	n := p.open(Class)
	p.modifiers(n)
	for p.at("export", "default", "abstract") { // They may follow a decorator.
		p.next()
	}
	p.expect("class")
	if p.token.kind == word && !p.at("extends", "implements") {
		n.Text = p.next().Text
	}
	p.typeParameters()
	if n.Kids = []*Node{nil}; p.take("extends") {
		n.Kids[0] = p.chain(p.primary(), true)
		p.typeArguments()
	}
	for p.take("implements") || p.take(",") {
		p.anyType()
	}
	defer p.bracketed()()
	p.expect("{")
	for !p.take("}") {
		if !p.take(";") {
			n.Kids = append(n.Kids, p.member(true))
		}
	}
	return p.close(n)
}

var modifierFlags = map[string]Flag{
	"static": Static, "async": Async, "get": Getter, "set": Setter, "private": Private,
	"public": 0, "protected": 0, "readonly": 0, "abstract": 0, "override": 0, "declare": 0, "accessor": 0,
}

func (p *parser) modifiers(n *Node) {
	for {
		if p.take("@") {
			n.Flags |= Decorated
			p.chain(p.primary(), true)
			continue
		}
		flag, known := modifierFlags[p.token.Text]
		if !known {
			return
		}
		after := p.peek()
		if after.kind == sign && !strings.Contains("[ * {", after.Text) {
			return
		}
		n.Flags |= flag
		p.next()
	}
}

func (p *parser) property() *Node {
	if p.at("...") {
		return p.element()
	}
	return p.member(false)
}

func (p *parser) member(inClass bool) *Node {
	p.descend()
	defer p.ascend()
	n := p.open(Member)
	if p.modifiers(n); inClass && p.at("{") {
		return p.close(n, nil, p.block())
	}
	if p.take("*") {
		n.Flags |= Generator
	}
	var key, computed *Node
	if p.take("[") {
		if computed = p.assignment(); p.annotation() != nil {
			computed = nil
		}
		p.expect("]")
	} else {
		key = p.literal()
		n.Text = key.Text
	}
	if key.Is(Name) && strings.HasPrefix(n.Text, "#") {
		n.Flags |= Private
	}
	_ = p.take("?") || p.take("!")
	switch {
	case p.at("(", "<"):
		value := p.open(Function)
		value.Flags = n.Flags & (Async | Generator)
		n.Flags |= Method
		return p.close(n, computed, p.functionRest(value))
	case inClass:
		n.Type = p.annotation()
		n.Kids = []*Node{computed, p.initializer()}
		return p.finish(n)
	case p.take(":"):
		return p.close(n, computed, p.assignment())
	case key == nil:
		p.fail()
	case p.take("="):
		key = p.close(p.open(Assign, key), p.assignment())
		key.Text = "="
	}
	return p.close(n, nil, key)
}
