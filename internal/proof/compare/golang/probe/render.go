package probe

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

const maxText = 400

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
		if n.Kind == structure {
			p.WriteString(kid.Name + ": ")
		} else if n.Kind == table {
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
	if inner.Kind == pointer && inner.typ.Elem().Kind() == reflect.Struct || inner.Kind == structure || inner.Kind == list || inner.Kind == table ||
		name == "string" || name == "int" || name == "bool" {
		p.value(inner)
	} else {
		p.WriteString("(" + name + ")(")
		p.value(inner)
		p.WriteString(")")
	}
}

// A differ tells how values changed in a call.
type differ struct {
	*printer
	before  []*node
	visited map[[2]int]bool
}

// changes describes the roots that differ between two encodings, or returns "".
func changes(names []string, before, after *node) string {
	hash := after.hash()
	if before.hash() == hash {
		return ""
	}
	d := differ{newPrinter(after, maxText), before.cells(), map[[2]int]bool{}}
	for i, name := range names {
		d.compare(name, before.roots()[i], after.roots()[i])
	}
	if d.Len() == 0 {
		d.WriteString("equal values, but in other pointers")
		d.cut = true
	}
	return d.distinct(hash)
}

func (d differ) compare(path string, a, b *node) {
	alike := a.Kind == b.Kind && a.Text == b.Text && len(a.Kids) == len(b.Kids)
	switch {
	case d.Len() > d.limit:
		d.cut = true
	case a.Kind == structure && b.Kind == structure:
		for _, f := range fieldsOf(b.typ) {
			if x, y := a.field(f.Name), b.field(f.Name); y != nothing {
				d.compare(path+"."+f.Name, x, y)
			} else if x != nothing {
				d.compare(path+"."+f.Name, x, &node{typ: f.Type})
			}
		}
	case alike && a.Kind == pointer:
		if pair := [2]int{a.Cell, b.Cell}; !d.visited[pair] {
			d.visited[pair] = true
			d.compare(path, d.before[a.Cell], d.cells[b.Cell])
		}
	case alike && a.Kind == boxed:
		d.compare(path, a.Kids[0], b.Kids[0])
	case alike && a.Kind == table:
		for i, pair := range b.Kids {
			key := &printer{cells: d.cells, open: map[int]bool{}, limit: 40}
			key.value(pair.Kids[0])
			d.compare("a key of "+path, a.Kids[i].Kids[0], pair.Kids[0])
			d.compare(path+"["+key.String()+"]", a.Kids[i].Kids[1], pair.Kids[1])
		}
	case alike:
		for i := range b.Kids {
			d.compare(path+"["+strconv.Itoa(i)+"]", a.Kids[i], b.Kids[i])
		}
	default:
		if d.Len() > 0 {
			d.WriteString(", ")
		}
		d.WriteString(path + " = ")
		d.value(b)
	}
}
