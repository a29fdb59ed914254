package probe

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"
)

const (
	maxCaptured = 4000
	maxObserved = 100_000
	maxDepth    = 2000
	maxDrained  = 200
)

// work counts the nodes that were read and built. It is the measure in which budgets are set.
var work int

type address struct {
	at  unsafe.Pointer
	typ reflect.Type
}

// An encoder reads values into nodes.
type encoder struct {
	// observing lets it call Error methods, and draining lets it empty channels.
	observing, draining bool
	left, depth         int

	numbers map[address]int
	cells   []*node

	// lost says what could not be read.
	lost     string
	closures []reflect.Value
	channels bool
}

func observer() *encoder { return &encoder{observing: true, left: maxObserved} }

func (e *encoder) input(roots ...reflect.Value) *node {
	kids := make([]*node, len(roots)+1)
	before := e.left
	for i, root := range roots {
		kids[i+1] = nothing
		if root.IsValid() {
			kids[i+1] = e.value(addressable(root))
		}
	}
	kids[0] = parent(list, e.cells...)
	if driving {
		work += before - e.left
	}
	return parent(list, kids...)
}

func (e *encoder) value(v reflect.Value) *node {
	n := &node{typ: v.Type()}
	if e.left--; e.left < 0 || e.depth > maxDepth {
		e.left, e.lost = -1, "a value that is too large to compare"
		return n
	}
	if v.IsZero() && !v.CanFloat() {
		return n
	}
	e.depth++
	if s := specials[n.typ]; s != nil {
		if n.Text = s.read(v); n.Text != "" {
			n.Kind = scalar
		}
	} else {
		e.fill(n, v)
	}
	e.depth--
	return n
}

func (e *encoder) fill(n *node, v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		e.sequence(n, v)
	case reflect.Map:
		n.Kind = table
		e.entries(n, v)
	case reflect.Struct:
		e.fields(n, v)
	case reflect.Pointer:
		n.Kind, n.Cell = pointer, e.cell(v)
	case reflect.Interface:
		e.dynamic(n, addressable(v.Elem()))
	case reflect.Func:
		n.Kind = callback
		if made := madeFrom(v); made != nil {
			n.Text = made.Text
		} else if e.observing {
			e.closures = append(e.closures, reflect.ValueOf(v.Interface()))
		}
	case reflect.Chan:
		e.channel(n, v)
	case reflect.UnsafePointer:
		e.lost = "an unsafe pointer"
	default:
		if n.Text = scalarText(v); n.Text != "0" || !v.CanFloat() {
			n.Kind = scalar
		}
		if capturing && v.Kind() == reflect.String {
			captureFile(n)
		}
	}
}

func scalarText(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	}
	return withoutAddress(v.String())
}

func (e *encoder) sequence(n *node, v reflect.Value) {
	if isBytes(n.typ) {
		n.Kind, n.Text = scalar, string(v.Bytes())
		e.left -= v.Len() / 64
		return
	}
	n.Kind = list
	for i := 0; i < v.Len() && e.left >= 0; i++ {
		n.Kids = append(n.Kids, e.value(v.Index(i)))
	}
}

func (e *encoder) entries(n *node, v reflect.Value) {
	for _, entry := range sortedEntries(v) {
		n.Kids = append(n.Kids, parent(list, e.value(addressable(entry.key)), e.value(addressable(entry.value))))
	}
}

func (e *encoder) fields(n *node, v reflect.Value) {
	if n.typ == syncMapType {
		plain := map[any]any{}
		v.Addr().Interface().(*sync.Map).Range(func(key, value any) bool { plain[key] = value; return true })
		if e.entries(n, reflect.ValueOf(plain)); len(plain) > 0 {
			n.Kind = table
		}
		return
	}
	switch from := n.typ.PkgPath(); {
	case capturing && (from == "testing" || from == "internal/poll"):
		return
	case from == "net" && n.typ.Name() == "conn" || from == "database/sql" && slices.Contains([]string{"DB", "Tx", "Conn"}, n.typ.Name()):
		e.lost = "a connection"
	}
	for _, f := range fieldsOf(n.typ) {
		if v.Field(f.index).IsZero() {
			continue
		}
		if kid := e.value(fieldOf(v, f.index)); kid.Kind != zero {
			kid.Name = f.Name
			n.Kind, n.Kids = structure, append(n.Kids, kid)
		}
	}
}

func (e *encoder) cell(v reflect.Value) int {
	at := address{v.UnsafePointer(), v.Type()}
	if number, ok := e.numbers[at]; ok {
		return number
	}
	if e.numbers == nil {
		e.numbers = map[address]int{}
	}
	number := len(e.cells)
	e.numbers[at], e.cells = number, append(e.cells, nothing)
	target := e.value(v.Elem())
	e.cells[number] = target
	return number
}

func (e *encoder) dynamic(n *node, v reflect.Value) {
	var err error
	if v.NumMethod() > 0 {
		err, _ = v.Interface().(error)
	}
	if err != nil || n.typ == contextType {
		if n.Text = sentinelName(v); n.Text == "" && capturing && err == nil {
			n.Text = background
		}
		if n.Text != "" {
			if n.Kind = sentinel; err != nil && e.observing {
				n.Kids = []*node{{typ: n.typ}}
				e.content(n.Kids[0], v, err)
			}
			return
		}
	}
	e.content(n, v, err)
}

func (e *encoder) content(n *node, v reflect.Value, err error) {
	t := v.Type()
	if err != nil && isPlainError(t) {
		n.Kind, n.Text = failure, message(err)
		for _, cause := range causes(err) {
			n.Kids = append(n.Kids, e.value(reflect.ValueOf(&cause).Elem()))
		}
		return
	}
	n.Kind, n.Text, n.Kids = boxed, typeName(t), []*node{e.value(v)}
	if err != nil && e.observing {
		n.Kids = append(n.Kids, textNode(message(err)))
	}
}

// isPlainError reports a type that no caller can name, so that only its text and its causes count.
func isPlainError(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && (t.Elem().PkgPath() == "errors" || t.Elem().PkgPath() == "fmt") || t == wrappedType
}

func causes(err error) []error {
	switch err := err.(type) { //nolint:errorlint // Only this link of the chain is wanted.
	case interface{ Unwrap() error }:
		if cause := err.Unwrap(); cause != nil {
			return []error{cause}
		}
	case interface{ Unwrap() []error }:
		return err.Unwrap()
	}
	return nil
}

func message(err error) (text string) {
	defer func() {
		if recover() != nil {
			text = "(Error panics)"
		}
	}()
	return withoutAddress(err.Error())
}

func (e *encoder) channel(n *node, v reflect.Value) {
	n.Kind, e.channels = list, true
	if !e.draining {
		if made := madeFrom(v); made != nil {
			n.Text = strconv.FormatUint(made.hash(), 36)
		}
		return
	}
	both := reflect.NewAt(reflect.ChanOf(reflect.BothDir, n.typ.Elem()), v.Addr().UnsafePointer()).Elem()
	n.Text = "open, capacity " + strconv.Itoa(v.Cap())
	for idle := 0; idle < 20 && len(n.Kids) < maxDrained; idle++ {
		switch item, ok := both.TryRecv(); {
		case ok:
			n.Kids, idle = append(n.Kids, e.value(addressable(item))), 0
		case item.IsValid():
			n.Text = "closed"
			return
		default:
			runtime.Gosched()
		}
	}
}

type mapEntry struct {
	key, value reflect.Value
	order      string
}

func sortedEntries(v reflect.Value) []mapEntry {
	entries := make([]mapEntry, 0, v.Len())
	for it := v.MapRange(); it.Next(); {
		entry := mapEntry{key: it.Key(), value: it.Value()}
		if isBasic(entry.key.Type()) {
			entry.order = scalarText(entry.key)
		} else {
			entry.order = shallowText(entry.key, 3)
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b mapEntry) int { return cmp.Compare(a.order, b.order) })
	return entries
}

// shallowText orders keys without following them far, since a key may lead back to its map.
func shallowText(v reflect.Value, depth int) string {
	var parts []string
	switch {
	case !v.IsValid() || depth < 0:
	case isBasic(v.Type()):
		return scalarText(v)
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return shallowText(v.Elem(), depth-1)
	case v.Kind() == reflect.Struct:
		for _, f := range fieldsOf(v.Type()) {
			parts = append(parts, shallowText(v.Field(f.index), depth-1))
		}
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			parts = append(parts, shallowText(v.Index(i), depth-1))
		}
	}
	return strings.Join(parts, ",")
}
