package probe

import (
	"reflect"
	"slices"
	"strconv"
)

type kind uint8

const (
	zero      kind = iota
	scalar         // Text: a number, a bool, a string, bytes or a special type
	list           // Kids: the elements of a slice, an array or a channel
	table          // Kids: lists of a key and a value
	structure      // Kids: the fields that are not zero, by Name
	pointer        // Kids[0], or else the shared value with the number Cell
	boxed          // Kids[0], in an interface, of the type called Text
	sentinel       // the well-known error or context called Text
	failure        // an error with the message Text, that wraps Kids
	callback       // a function with the habit Text
	file           // the name Kids[0] of a file of the form Text, that holds Kids[1:]
)

// A node is a value, apart from any process. It never changes once it is made.
//
// An input is a list whose first element lists the values that pointers share, and whose others are the roots.
type node struct {
	Kind kind
	Name string
	Text string
	Cell int
	Kids []*node

	// typ is known only for a node that was read from a value in this process.
	typ reflect.Type
}

var nothing = &node{}

func textNode(text string) *node { return &node{Kind: scalar, Text: text} }

func parent(k kind, kids ...*node) *node { return &node{Kind: k, Kids: kids} }

func newInput(roots ...*node) *node { return parent(list, append([]*node{parent(list)}, roots...)...) }

func (n *node) cells() []*node { return n.Kids[0].Kids }

func (n *node) roots() []*node { return n.Kids[1:] }

func (n *node) named(name string) *node {
	c := *n
	c.Name = name
	return &c
}

func (n *node) field(name string) *node {
	for _, kid := range n.Kids {
		if kid.Name == name {
			return kid
		}
	}
	return nothing
}

func (n *node) size() int {
	total := 1 + len(n.Text)/64
	for _, kid := range n.Kids {
		total += kid.size()
	}
	return total
}

// some reports whether a node or any below it passes a test.
func (n *node) some(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Kids, func(kid *node) bool { return kid.some(test) })
}

func (n *node) isShared() bool { return n.Kind == pointer && len(n.Kids) == 0 }

func pointersIn(n *node) map[int]bool {
	cells := map[int]bool{}
	n.some(func(n *node) bool {
		if n.isShared() {
			cells[n.Cell] = true
		}
		return false
	})
	return cells
}

// leadsTo reports whether a value points to a cell of the input, by way of cells that are not yet visited.
func (n *node) leadsTo(from *node, cell int, visited map[int]bool) bool {
	return from.some(func(p *node) bool {
		if !p.isShared() || visited[p.Cell] {
			return false
		}
		visited[p.Cell] = true
		return p.Cell == cell || n.leadsTo(n.cells()[p.Cell], cell, visited)
	})
}

const hashPrime = 1099511628211

func hashText(h uint64, text string) uint64 {
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * hashPrime
	}
	return mix(h, uint64(len(text)))
}

func mix(h, x uint64) uint64 {
	h = (h ^ x) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

func (n *node) hash() uint64 {
	h := hashText(hashText(mix(uint64(n.Kind)+1, uint64(n.Cell)<<8), n.Name), n.Text)
	for _, kid := range n.Kids {
		h = mix(h*hashPrime, kid.hash())
	}
	return h
}

// An edit replaces the node at a path, which is made of field names and indexes.
type edit struct {
	Path []string
	Node *node
}

func (n *node) with(path []string, replacement *node) *node {
	if len(path) == 0 {
		return replacement.named(n.Name)
	}
	c := *n
	c.Kids = slices.Clone(n.Kids)
	i, err := strconv.Atoi(path[0])
	if err != nil {
		c.Kind = structure
		if i = slices.IndexFunc(c.Kids, func(kid *node) bool { return kid.Name == path[0] }); i < 0 {
			i, c.Kids = len(c.Kids), append(c.Kids, nothing.named(path[0]))
		}
	}
	if i < len(c.Kids) {
		c.Kids[i] = c.Kids[i].with(path[1:], replacement)
	}
	return &c
}

func (n *node) edited(edits []edit) *node {
	for _, e := range edits {
		n = n.with(e.Path, e.Node)
	}
	return n
}
