package probe

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// maxText is where a text is cut, unless pawl asks for it whole.
var maxText = max(400, len(os.Getenv("PAWL_PROBE_WHOLE"))*100_000)

// A printer shows nodes that were read in this process as Go. It stops once it has enough.
type printer struct {
	strings.Builder
	cells []*node
	open  map[int]bool
	limit int
	// keep, if set, chooses the fields to show.
	keep func(name string) bool
	cut  bool
	// element is the node whose type goes without saying.
	element *node
}

func newPrinter(of *node, limit int) *printer {
	return &printer{cells: of.cells(), open: map[int]bool{}, limit: limit}
}

// show writes the roots of an encoding. A text that was cut ends with a hash of the whole.
func show(encoded *node) string {
	p := newPrinter(encoded, maxText)
	p.each(encoded.roots(), p.value)
	return p.distinct(encoded.hash())
}

func (p *printer) distinct(hash uint64) string {
	if p.cut {
		return fmt.Sprintf("%s (#%08x)", p.String(), uint32(hash))
	}
	return p.String()
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return fmt.Sprintf("%s… (#%08x)", strings.ToValidUTF8(text[:maxText], ""), uint32(hashText(0, text)))
}

func (p *printer) each(nodes []*node, write func(*node)) {
	for i, n := range nodes {
		if i > 0 {
			p.WriteString(", ")
		}
		if p.Len() > p.limit {
			p.WriteString("…")
			p.cut = true
			return
		}
		write(n)
	}
}

func shortType(t reflect.Type) string {
	return strings.NewReplacer("interface {}", "any", "probe.", "", "pawlStub", "stub", spec.Package+".", "").Replace(t.String())
}

var shortTypes = map[reflect.Type]string{}

func (p *printer) typeName(t reflect.Type) string {
	if shortTypes[t] == "" {
		shortTypes[t] = shortType(t)
	}
	return shortTypes[t]
}

func (p *printer) quote(text string) string {
	if len(text) > p.limit {
		p.cut = true
		return strconv.Quote(text[:p.limit]) + "…"
	}
	return strconv.Quote(text)
}

func (p *printer) value(n *node) {
	switch n.Kind {
	case zero:
		p.WriteString(p.zero(n.typ))
	case scalar, file:
		p.WriteString(p.scalar(n))
	case list, table, structure:
		p.composite(n)
	case pointer:
		if p.open[n.Cell] {
			fmt.Fprintf(p, "pointer%d", n.Cell+1)
			return
		}
		p.open[n.Cell] = true
		p.WriteString("&")
		p.value(p.cells[n.Cell])
	case boxed:
		p.boxed(n)
	case sentinel:
		p.WriteString(n.Text[strings.LastIndexByte(n.Text, '/')+1:])
		if len(n.Kids) > 0 {
			p.WriteString(" = ")
			p.value(n.Kids[0])
		}
	case failure:
		p.WriteString("error(" + p.quote(n.Text))
		if len(n.Kids) > 0 {
			p.WriteString(", wrapping ")
			p.each(n.Kids, p.value)
		}
		p.WriteString(")")
	case callback:
		p.WriteString(strings.TrimSuffix("func that "+n.Text, " that "))
	}
}

func (p *printer) zero(t reflect.Type) string {
	switch {
	case t == nil:
		return "nil"
	case t.Kind() == reflect.String:
		return `""`
	case t.Kind() == reflect.Bool:
		return "false"
	case isBasic(t):
		return "0"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Array:
		return p.typeName(t) + "{}"
	}
	return "nil"
}

func (p *printer) scalar(n *node) string {
	switch s := specials[n.typ]; {
	case s != nil && s.content:
		return strings.Replace(s.form, "%q", p.quote(n.Text), 1)
	case s != nil:
		return fmt.Sprintf(s.form, n.Text)
	case n.typ == durationType:
		return time.Duration(must(strconv.ParseInt(n.Text, 10, 64))).String()
	case n.typ.Kind() == reflect.String:
		return p.quote(n.Text)
	case n.typ.Kind() == reflect.Slice:
		return "[]byte(" + p.quote(n.Text) + ")"
	}
	return n.Text
}

func (p *printer) composite(n *node) {
	if n != p.element {
		p.WriteString(p.typeName(n.typ))
	}
	p.WriteString("{")
	var kids []*node
	for _, kid := range n.Kids {
		if n.Kind != structure || p.keep == nil || p.keep(kid.Name) {
			kids = append(kids, kid)
		}
	}
	p.each(kids, func(kid *node) {
		switch n.Kind {
		case structure:
			p.WriteString(kid.Name + ": ")
		case table:
			p.value(kid.Kids[0])
			p.WriteString(": ")
			kid = kid.Kids[1]
		}
		if n.Kind != structure {
			p.element = kid
		}
		p.value(kid)
	})
	if len(kids) < len(n.Kids) {
		p.WriteString(" …")
	}
	p.WriteString("}")
	if n.Text != "" {
		p.WriteString(" (" + n.Text + ")")
	}
}

func (p *printer) boxed(n *node) {
	inner := n.Kids[0]
	if len(n.Kids) > 1 {
		p.WriteString("error(" + p.quote(n.Kids[1].Text) + ") ")
	}
	name := p.typeName(inner.typ)
	isLiteral := inner.Kind == structure || inner.Kind == list || inner.Kind == table
	isDefault := name == "string" || name == "int" || name == "bool"
	if isLiteral || isDefault || inner.Kind == pointer && inner.typ.Elem().Kind() == reflect.Struct {
		p.value(inner)
	} else {
		p.WriteString("(" + name + ")(")
		p.value(inner)
		p.WriteString(")")
	}
}

// text shows the call as Go. Of large values it shows the fields that the function uses.
func (c *call) text() string {
	if text := c.textWith(nil); len(text) < maxText/2 {
		return text
	}
	return c.textWith(func(name string) bool { rank, used := c.Fields[name]; return used && rank <= 1 })
}

func (c *call) textWith(keep func(string) bool) string {
	var args, settings []string
	for i, n := range c.before.roots() {
		p := newPrinter(c.before, maxText/2)
		p.keep = keep
		if c.roots[i].optional == nil {
			p.value(n)
			args = append(args, p.String())
		} else if n.Kind != zero {
			p.value(p.cells[n.Cell])
			settings = append(settings, c.roots[i].name+" is "+p.String())
		}
	}
	args, later := args[:len(c.Parameters)], args[len(c.Parameters):]
	if c.function.Type().IsVariadic() {
		args[len(args)-1] += "..."
	}
	text := c.Name
	if c.Method {
		text, args = "("+args[0]+")"+c.Name[strings.LastIndexByte(c.Name, '.'):], args[1:]
	}
	text += "(" + strings.Join(args, ", ") + ")"
	if len(later) > 0 {
		text += "(" + strings.Join(later, ", ") + ")"
	}
	if settings = append(settings, c.files...); len(settings) > 0 {
		text += ", where " + clip(strings.Join(settings, " and "))
	}
	return text
}
