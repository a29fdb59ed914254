package syntax

import (
	"strings"
	"unicode"
)

func (p *parser) jsxElement() *Node {
	p.descend()
	defer p.ascend()
	n := p.open(Element)
	p.expect("<")
	if p.token.kind == word && (!unicode.IsLower(rune(p.token.Text[0])) || p.peek().Text == ".") {
		n.Kids = append(n.Kids, p.name())
	}
	for !p.at(">", "/") {
		n.Kids = append(n.Kids, p.jsxAttributePart())
	}
	if p.take("/") {
		p.expect(">")
		return p.close(n)
	}
	for p.next(); ; {
		p.jsxText()
		switch {
		case p.at("{"):
			n.Kids = append(n.Kids, p.jsxValue())
		case p.peek().Text == "/":
			for !p.take(">") {
				p.next()
			}
			return p.close(n)
		default:
			n.Kids = append(n.Kids, p.jsxElement())
		}
	}
}

// jsxAttributePart reads a name, a sign or a value within a tag. Only a value gives a node.
func (p *parser) jsxAttributePart() *Node {
	switch {
	case p.at("{"):
		return p.jsxValue()
	case p.at("<") && p.taken[len(p.taken)-1].Text == "=":
		return p.jsxElement()
	case p.at("<"):
		p.typeArguments()
	case p.token.kind == quoted: // JSX knows no escapes.
		rest := p.text[p.token.Start+1:]
		p.stretch(p.token.Start + 1 + lengthTo(rest, strings.IndexByte(rest, p.token.Text[0]), 1))
		return p.literal()
	default:
		p.next()
	}
	return nil
}

func (p *parser) jsxValue() (n *Node) {
	defer p.bracketed()()
	p.next()
	if p.take("..."); !p.at("}") {
		n = p.expression()
	}
	p.expect("}")
	return n
}

// jsxText takes all from the last token up to the next tag or value as one token.
func (p *parser) jsxText() {
	start := p.taken[len(p.taken)-1].End
	length := strings.IndexAny(p.text[start:], "<{")
	if length < 0 {
		p.fail()
	}
	if length > 0 {
		p.taken = append(p.taken, Token{Text: p.text[start : start+length], Start: start, End: start + length})
	}
	p.token = scan(p.text, start+length)
}
