package syntax

func (p *parser) importStatement() *Node {
	n := p.open(Import)
	p.next()
	if after := p.peek().Text; p.at("type") && after != "," && after != "from" {
		n.Kind = Erased
		p.next()
	}
	for p.token.kind != quoted {
		switch {
		case p.at("{"):
			n.Kids = append(n.Kids, p.list("{", "}", func() *Node { return p.specifier(true) })...)
		case p.take("="): // import a = require("a")
			p.expression()
			return p.finish(n)
		case p.at(","), p.at("from") && p.peek().kind == quoted:
			p.next()
		default:
			outer := "default"
			if p.take("*") {
				outer = "*"
				p.expect("as")
			}
			specifier := p.close(p.open(Specifier, p.name()))
			specifier.Text = outer
			n.Kids = append(n.Kids, specifier)
		}
	}
	return p.origin(n)
}

// origin reads the name of a module, and its attributes.
func (p *parser) origin(n *Node) *Node {
	n.Text = p.literal().Text
	if p.at("with", "assert") && p.peek().Text == "{" {
		p.next()
		p.skipBrackets()
	}
	return p.finish(n)
}

func (p *parser) specifier(imported bool) *Node {
	n := p.open(Specifier)
	if after := p.peek(); p.at("type") && after.kind == word && after.Text != "as" {
		p.next()
	}
	first := p.literal()
	second := first
	if p.take("as") {
		second = p.literal()
	}
	if imported {
		first, second = second, first
	}
	n.Text = second.Text
	return p.close(n, first)
}

func (p *parser) exportStatement() *Node {
	n := p.open(Export)
	p.next()
	if after := p.peek().Text; p.at("type") && (after == "{" || after == "*") {
		p.next()
	}
	switch {
	case p.at("import"):
		return p.close(n, p.importStatement())
	case p.at("as"): // export as namespace a
		p.next()
		p.next()
		p.next()
		n.Kind = Erased
		return p.finish(n)
	case p.at("{"):
		n.Kind, n.Kids = Exports, p.list("{", "}", func() *Node { return p.specifier(false) })
	case p.take("*"):
		if n.Kind = Exports; p.take("as") {
			p.next()
		}
	default:
		if p.take("default") || p.take("=") {
			n.Text = "default"
		}
		if declared := p.declaration(); declared != nil {
			return p.close(n, declared)
		}
		n.Kids = []*Node{p.assignment()}
		return p.finish(n)
	}
	if p.take("from") {
		return p.origin(n)
	}
	return p.finish(n)
}
