package probe

import (
	"strconv"
)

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
