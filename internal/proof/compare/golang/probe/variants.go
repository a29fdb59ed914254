package probe

import (
	"reflect"
	"slices"
	"strconv"
)

const (
	maxSlots = 48
	maxPeers = 8
	// unused is the rank of a field that no code in reach names. It may still be printed or compared.
	unused = 5
)

// A slot is a place in an input at which another value can be put.
type slot struct {
	path []string
	typ  reflect.Type
	node *node
	// rank is low for what the function itself uses.
	rank int
	// private says that only the project's own code could put a value there, and required that nil is no value for it.
	private, required bool
	variants          []*node
}

func (s slot) child(n *node, t reflect.Type, steps ...string) slot {
	return slot{path: slices.Concat(s.path, steps), typ: t, node: n, rank: s.rank, private: s.private}
}

// slotsOf lists the places in an input, the most promising first, and the values that are in them.
func slotsOf(input *node, roots []root) ([]*slot, map[reflect.Type][]*node) {
	var queue []slot
	for i, r := range roots {
		path := []string{strconv.Itoa(i + 1)}
		queue = append(queue, slot{path: path, typ: r.typ, node: input.roots()[i], required: r.required, rank: r.rank})
	}
	visited := map[int]bool{}
	for i := 0; i < len(queue) && i < 20*maxSlots; i++ {
		if s := queue[i]; s.node.Kind != pointer || len(s.node.Kids) > 0 {
			queue = append(queue, s.children()...)
		} else if !visited[s.node.Cell] {
			visited[s.node.Cell] = true
			target := s.child(input.cells()[s.node.Cell], s.typ.Elem())
			target.path, target.required = []string{"0", strconv.Itoa(s.node.Cell)}, true
			if len(visited) > 2 {
				target.rank++
			}
			queue = append(queue, target)
		}
	}
	work += len(queue)
	slices.SortStableFunc(queue, func(a, b slot) int { return a.rank - b.rank })
	var slots []*slot
	peers := map[reflect.Type][]*node{}
	for i := range queue {
		s := &queue[i]
		known := slices.ContainsFunc(peers[s.typ], func(n *node) bool { return n == s.node || n.Kind == scalar && n.Text == s.node.Text })
		if s.node.Kind != zero && s.node.Kind != file && !known && len(peers[s.typ]) < maxPeers {
			peers[s.typ] = append(peers[s.typ], s.node)
		}
		if len(slots) < maxSlots {
			slots = append(slots, s)
		}
	}
	return slots, peers
}

func (s slot) children() (kids []slot) {
	switch n := s.node; {
	case specials[s.typ] != nil || s.typ == syncMapType:
	case s.typ.Kind() == reflect.Struct:
		return s.fields()
	case n.Kind == pointer:
		kids = append(kids, s.child(n.Kids[0], s.typ.Elem(), "0"))
	case n.Kind == boxed && typeCalled(n.Text) != nil:
		kids = append(kids, s.child(n.Kids[0], typeCalled(n.Text), "0"))
	case n.Kind == file && n.Text == folder:
		for i, kid := range head(n.Kids[1:], 4) {
			kids = append(kids, s.child(kid, stringType, strconv.Itoa(i+1)))
		}
	case n.Kind == list || n.Kind == table:
		for i, kid := range n.Kids {
			if index := strconv.Itoa(i); i >= 3 && i < len(n.Kids)-1 {
				continue
			} else if n.Kind == list {
				kids = append(kids, s.child(kid, s.typ.Elem(), index))
			} else {
				kids = append(kids, s.child(kid.Kids[1], s.typ.Elem(), index, "1"), s.child(kid.Kids[0], s.typ.Key(), index, "0"))
			}
		}
	}
	for i := range kids {
		kind := kids[i].typ.Kind()
		kids[i].required = kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Interface && kids[i].typ.NumMethod() > 0
	}
	return kids
}

func (s slot) fields() (kids []slot) {
	for _, f := range fieldsOf(s.typ) {
		if !mayVary(f) {
			continue
		}
		kid := s.child(s.node.field(f.Name), f.Type, f.Name)
		kid.private = kid.private || !f.IsExported()
		rank, used := words.Fields[f.Name]
		switch {
		case isStandIn(s.typ):
			kid.required = true
		case used:
			kid.rank = max(kid.rank, min(rank, unused-1))
		case !f.Anonymous:
			kid.rank += unused
		}
		if kid.rank < 2*unused {
			kids = append(kids, kid)
		}
	}
	return kids
}

// variantsOf lists the boundaries of a slot's type, and the values near to the one that it has.
func (v *vocabulary) variantsOf(s *slot, h *hints) []*node {
	t, n := s.typ, s.node
	r := newRandom(n.hash())
	var nodes []*node
	switch special := specials[t]; {
	case n.Kind == file:
		return v.fileVariants(n, h)
	case t == timeType:
		return textNodes(timeVariants(n.Text, h))
	case t.Kind() == reflect.String || isBytes(t) || special != nil && special.content:
		nodes = textNodes(v.textVariants(n.Text, h))
		if t.Kind() == reflect.String && v.Files {
			nodes = slices.Concat(v.sampleFiles(r), nodes)
		}
	case special != nil:
		return textNodes(special.samples)
	case t.Kind() == reflect.Bool:
		return []*node{textNode(strconv.FormatBool(n.Text != "true"))}
	case t.Kind() <= reflect.Uintptr:
		return textNodes(v.integerVariants(t, n.Text, h))
	case isBasic(t):
		return textNodes(v.floatVariants(t, n.Text, h))
	default:
		nodes = v.compositeVariants(s, h, r)
		nodes = append(nodes, head(h.peers[t], 4)...)
	}
	if !s.required && t != contextType {
		nodes = slices.Insert(nodes, 0, nothing)
	}
	return nodes
}

func (v *vocabulary) compositeVariants(s *slot, h *hints, r *random) (nodes []*node) {
	switch t := s.typ; t.Kind() {
	case reflect.Slice, reflect.Map, reflect.Chan:
		return v.collectionVariants(t, s.node, h, r)
	case reflect.Func:
		for _, habit := range habitsOf(t) {
			nodes = append(nodes, &node{Kind: callback, Text: habit})
		}
		return nodes
	case reflect.Interface:
		return v.interfaceVariants(t, s.node, r)
	case reflect.Pointer:
		if s.node.Kind == zero && isBasic(t.Elem()) {
			for _, target := range head(v.variantsOf(&slot{typ: t.Elem(), node: nothing}, h), 16) {
				nodes = append(nodes, parent(pointer, target))
			}
		}
		nodes = append(nodes, parent(pointer, nothing))
	}
	return append(nodes, v.sample(s.typ, r, 1), v.sample(s.typ, r, 2))
}

func (v *vocabulary) interfaceVariants(t reflect.Type, n *node, r *random) (nodes []*node) {
	if t == contextType {
		return []*node{{Kind: sentinel, Text: cancelled}, {Kind: sentinel, Text: background}}
	}
	types := typesFor(t)
	for _, dynamic := range head(types, 48) {
		nodes = append(nodes, box(dynamic, v.sample(dynamic, r, 2)))
		if t.NumMethod() == 0 {
			nodes = append(nodes, box(dynamic, nothing))
		}
	}
	if t != errorType {
		return append(nodes, v.sample(t, r, 2))
	}
	for _, name := range errorNames() {
		nodes = append(nodes, &node{Kind: sentinel, Text: name})
	}
	for _, cause := range append(nodes, n) {
		if cause.Kind != zero {
			nodes = append(nodes, &node{Kind: failure, Text: "wrapped", Kids: []*node{cause.named("")}})
		}
	}
	return append(nodes, &node{Kind: failure, Text: "failed"}, &node{Kind: failure, Text: v.word(r)})
}

func (v *vocabulary) collectionVariants(t reflect.Type, n *node, h *hints, r *random) (nodes []*node) {
	kids := n.Kids
	add := func(parts ...[]*node) {
		variant := &node{Kind: list, Text: n.Text, Kids: slices.Concat(parts...)}
		if t.Kind() == reflect.Map {
			variant.Kind = table
		}
		nodes = append(nodes, variant)
	}
	fresh := func(count int) (items []*node) {
		for range count {
			items = append(items, v.sampleItem(t, r, 1+min(count/4, 2)))
		}
		return items
	}
	add()
	add(kids, fresh(1))
	add(fresh(1), kids)
	if len(kids) > 0 {
		reversed := slices.Clone(kids)
		slices.Reverse(reversed)
		add(kids[:1])
		add(kids[1:])
		add(kids[:len(kids)-1])
		add(reversed)
		add(kids, kids[:1])
		add(kids[:1], kids)
		add(kids[1:], kids[:1])
	}
	add(fresh(1))
	add(fresh(2))
	add(fresh(5))
	if t.Kind() == reflect.Chan {
		return append(nodes, &node{Kind: list, Text: "closed", Kids: kids})
	}
	for _, item := range v.knownItems(t, h, r) {
		add(kids, []*node{item})
		add([]*node{item})
	}
	// Sorts are stable up to 12 items.
	for _, length := range append(v.lengths(len(kids), h), 14, 40) {
		if length <= 130 || isBasic(t.Elem()) && length <= 1100 {
			add(slices.Concat(kids, fresh(max(length-len(kids), 0)))[:length])
		}
	}
	return nodes
}

// knownItems makes elements or entries from the constants, and from values elsewhere in the input.
func (v *vocabulary) knownItems(t reflect.Type, h *hints, r *random) (items []*node) {
	part := t.Elem()
	if t.Kind() == reflect.Map {
		part = t.Key()
	}
	items = slices.Clone(head(h.peers[part], 5))
	if part.Kind() == reflect.String {
		items = append(items, textNodes(slices.Concat([]string{""}, head(v.strings, 6)))...)
		if part != stringType {
			items = append(items, head(h.peers[stringType], 4)...)
		}
	}
	for i, item := range items {
		if items[i] = item.named(""); t.Kind() == reflect.Map {
			items[i] = parent(list, items[i], v.sample(t.Elem(), r, 2))
		}
	}
	return items
}
