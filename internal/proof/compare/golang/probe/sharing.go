package probe

import (
	"cmp"
	"reflect"
	"slices"
)

// A span is memory that a pointer, a slice or a map leads to, and the value through which it was found.
type span struct {
	from, to uintptr
	owner    int
}

type spanFinder struct {
	spans   []span
	owner   int
	visited map[address]bool
}

// sharing lists the pairs of values that lead to the same memory, in order.
func sharing(values []reflect.Value) (pairs [][2]int) {
	f := &spanFinder{visited: map[address]bool{}}
	for i, v := range values {
		f.owner = i
		clear(f.visited)
		f.find(v, 0)
	}
	work += len(f.spans)
	slices.SortFunc(f.spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for i, a := range f.spans {
		for _, b := range f.spans[i+1:] {
			if b.from >= a.to {
				break
			}
			if a.owner != b.owner {
				pairs = addOnce(pairs, [2]int{min(a.owner, b.owner), max(a.owner, b.owner)})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	return pairs
}

// add reports whether the memory is new.
func (f *spanFinder) add(v reflect.Value, size uintptr) bool {
	at := address{v.UnsafePointer(), v.Type()}
	if v.IsNil() || size == 0 || f.visited[at] {
		return false
	}
	f.visited[at] = true
	f.spans = append(f.spans, span{v.Pointer(), v.Pointer() + size, f.owner})
	return true
}

func (f *spanFinder) find(v reflect.Value, depth int) {
	// Errors and the special types are shared freely, since nobody changes them.
	if !v.IsValid() || isBasic(v.Type()) || depth > 12 || specials[v.Type()] != nil || v.Type() == errorType {
		return
	}
	switch t := v.Type(); v.Kind() {
	case reflect.Interface:
		f.find(v.Elem(), depth+1)
	case reflect.Pointer:
		if !t.Implements(errorType) && f.add(v, t.Elem().Size()) {
			f.find(v.Elem(), depth+1)
		}
	case reflect.Struct:
		for _, field := range fieldsOf(t) {
			if !isBasic(field.Type) && (field.IsExported() || isOwn(field.PkgPath)) {
				f.find(v.Field(field.index), depth+1)
			}
		}
	case reflect.Slice:
		if f.add(v, uintptr(v.Len())*t.Elem().Size()) && !isBasic(t.Elem()) {
			for i := range v.Len() {
				f.find(v.Index(i), depth+1)
			}
		}
	case reflect.Map:
		if f.add(v, 1) && !isBasic(t.Elem()) {
			for _, entry := range sortedEntries(v) {
				f.find(entry.value, depth+1)
			}
		}
	}
}
