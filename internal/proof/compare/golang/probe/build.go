package probe

import (
	"errors"
	"reflect"
	"strconv"
	"sync"
	"unsafe"
)

// spare is the capacity that a built slice has beyond its length, so that an append to it shares its memory.
const spare = 2

// made holds the node of each function and channel that was built for the present input.
var made = map[unsafe.Pointer]*node{}

func madeFrom(v reflect.Value) (n *node) {
	if driving {
		withTrace(func(*trace) { n = made[identity(v)] })
	}
	return n
}

type cellKey struct {
	number int
	typ    reflect.Type
}

// A builder makes fresh values from nodes. It panics if a node does not fit its type.
type builder struct {
	cells []*node
	built map[cellKey]reflect.Value
	// files describes the files that it made.
	files []string
}

func newBuilder(cells []*node) *builder {
	return &builder{cells: cells, built: map[cellKey]reflect.Value{}}
}

func (b *builder) value(n *node, t reflect.Type, name string) reflect.Value {
	v := reflect.New(t).Elem()
	b.set(v, n, name)
	return v
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// set fills v, which is zero. The name is that of the nearest field or parameter.
func (b *builder) set(v reflect.Value, n *node, name string) {
	work++
	switch t := v.Type(); n.Kind {
	case zero:
	case scalar:
		setScalar(v, n.Text)
	case file:
		v.SetString(b.file(n, ""))
	case list:
		b.sequence(v, n, name)
	case table:
		b.table(v, n, name)
	case structure:
		for _, kid := range n.Kids {
			if i, ok := fieldIndex(t, kid.Name); ok {
				b.set(fieldOf(v, i), kid, kid.Name)
			}
		}
	case pointer:
		b.pointer(v, n, name)
	case boxed:
		v.Set(b.value(n.Kids[0], typeCalled(n.Text), name))
	case sentinel:
		v.Set(reflect.ValueOf(sentinels[n.Text]))
	case failure:
		v.Set(reflect.ValueOf(b.failure(n)))
	case callback:
		v.Set(standIn(t, name, n.Text))
		withTrace(func(*trace) { made[identity(v)] = n })
	}
}

func fieldIndex(t reflect.Type, name string) (int, bool) {
	for _, f := range fieldsOf(t) {
		if f.Name == name {
			return f.index, true
		}
	}
	return 0, false
}

func setScalar(v reflect.Value, text string) {
	switch s := specials[v.Type()]; {
	case s != nil:
		s.write(v, text)
	case v.CanInt():
		v.SetInt(must(strconv.ParseInt(text, 10, v.Type().Bits())))
	case v.CanUint():
		v.SetUint(must(strconv.ParseUint(text, 10, v.Type().Bits())))
	case v.CanFloat():
		v.SetFloat(must(strconv.ParseFloat(text, v.Type().Bits())))
	case v.CanComplex():
		v.SetComplex(must(strconv.ParseComplex(text, v.Type().Bits())))
	case v.Kind() == reflect.Bool:
		v.SetBool(text == "true")
	case v.Kind() == reflect.Slice:
		v.SetBytes(append(make([]byte, 0, len(text)+spare), text...))
	default:
		v.SetString(text)
	}
}

func (b *builder) sequence(v reflect.Value, n *node, name string) {
	t := v.Type()
	if t.Kind() == reflect.Chan {
		channel := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), len(n.Kids)+maxDrained/2)
		for _, kid := range n.Kids {
			channel.Send(b.value(kid, t.Elem(), name))
		}
		if n.Text == "closed" {
			channel.Close()
		}
		v.Set(channel)
		withTrace(func(*trace) { made[identity(v)] = n })
		return
	}
	if t.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(t, len(n.Kids), len(n.Kids)+spare))
	}
	for i, kid := range n.Kids {
		b.set(v.Index(i), kid, name)
	}
}

func (b *builder) table(v reflect.Value, n *node, name string) {
	if v.Type() == syncMapType {
		for key, value := range b.value(n, reflect.TypeFor[map[any]any](), name).Interface().(map[any]any) {
			v.Addr().Interface().(*sync.Map).Store(key, value)
		}
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, pair := range n.Kids {
		v.SetMapIndex(b.value(pair.Kids[0], v.Type().Key(), name), b.value(pair.Kids[1], v.Type().Elem(), name))
	}
}

func (b *builder) pointer(v reflect.Value, n *node, name string) {
	key := cellKey{n.Cell, v.Type()}
	if shared, ok := b.built[key]; ok && len(n.Kids) == 0 {
		v.Set(shared)
		return
	}
	fresh := reflect.New(v.Type().Elem())
	v.Set(fresh)
	if len(n.Kids) > 0 {
		b.set(fresh.Elem(), n.Kids[0], name)
		return
	}
	b.built[key] = fresh
	b.set(fresh.Elem(), b.cells[n.Cell], name)
}

func (b *builder) failure(n *node) error {
	if len(n.Kids) == 0 {
		return errors.New(n.Text)
	}
	cause, _ := b.value(n.Kids[0], errorType, "").Interface().(error)
	return &wrapped{n.Text, cause}
}

type wrapped struct {
	text  string
	cause error
}

var wrappedType = reflect.TypeFor[*wrapped]()

func (w *wrapped) Error() string { return w.text }

func (w *wrapped) Unwrap() error { return w.cause }
