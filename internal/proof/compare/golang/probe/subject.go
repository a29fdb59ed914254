package probe

import (
	"path"
	"reflect"
	"strconv"
)

// A root is one part of an input.
type root struct {
	name     string
	typ      reflect.Type
	required bool
	rank     int
	// optional is set for the surroundings, which are left alone where the root is nil.
	optional func(pointer reflect.Value)
}

// A subject is a function to call. Its roots are its parameters, then those of a function that it returns, then the surroundings.
type subject struct {
	*Function
	function reflect.Value
	roots    []root
	// returned is the index of the result that is a function, or -1.
	returned int
	state    *state
	streams  []*stream
}

func newSubject(f *Function, function reflect.Value, state *state, streams []*stream) *subject {
	s := &subject{Function: f, function: function, returned: -1, state: state, streams: streams}
	t := function.Type()
	for i, name := range f.Parameters {
		s.roots = append(s.roots, root{name: name, typ: t.In(i), required: f.Method && i == 0 && t.In(i).Kind() == reflect.Pointer})
	}
	for i := range t.NumOut() {
		if result := t.Out(i); result.Kind() == reflect.Func && s.returned < 0 {
			s.returned = i
			for j := range result.NumIn() {
				in := result.In(j)
				s.roots = append(s.roots, root{name: "arg" + strconv.Itoa(j+1), typ: in, required: in.Kind() == reflect.Func})
			}
		}
	}
	for _, name := range f.Settings {
		if v, ok := variables[name]; ok && isSetting(v.Type()) {
			set := func(pointer reflect.Value) { v.Set(pointer.Elem()) }
			s.roots = append(s.roots, root{name: path.Base(name), typ: reflect.PointerTo(v.Type()), rank: 1, optional: set})
		}
	}
	if f.Environment {
		set := func(pointer reflect.Value) { environment = pointer.Interface().(*string) }
		s.roots = append(s.roots, root{name: "each environment variable", typ: reflect.TypeFor[*string](), rank: 1, optional: set})
	}
	return s
}

func isSetting(t reflect.Type) bool {
	return isBasic(t) || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
}
