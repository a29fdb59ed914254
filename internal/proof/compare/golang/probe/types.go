package probe

import (
	"context"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

var (
	errorType   = reflect.TypeFor[error]()
	contextType = reflect.TypeFor[context.Context]()
	stringType  = reflect.TypeFor[string]()
	syncMapType = reflect.TypeFor[sync.Map]()
)

// typelinks lists the composite types in the binary. The runtime keeps it for outside callers.
//
//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

// knownTypes finds a type by its name, so that a value that a test put in an interface can be built again.
var knownTypes = sync.OnceValue(func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	sections, offsets := typelinks()
	for i, section := range sections {
		for _, offset := range offsets[i] {
			var holder any
			(*[2]unsafe.Pointer)(unsafe.Pointer(&holder))[0] = unsafe.Add(section, offset)
			t := reflect.TypeOf(holder)
			types[typeName(t)] = t
			if t.Kind() == reflect.Pointer {
				types[typeName(t.Elem())] = t.Elem()
			}
		}
	}
	return types
})

// localTypes holds the types that this process has named, which the binary's list may lack.
var localTypes sync.Map

func typeName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return "*" + typeName(t.Elem())
	}
	return t.PkgPath() + " " + t.String()
}

func typeCalled(name string) reflect.Type {
	if t, ok := localTypes.Load(name); ok {
		return t.(reflect.Type)
	}
	for _, t := range commonTypes {
		if typeName(t) == name {
			localTypes.Store(name, t)
			return t
		}
	}
	return knownTypes()[name]
}

func box(t reflect.Type, value *node) *node {
	name := typeName(t)
	localTypes.LoadOrStore(name, t)
	return &node{Kind: boxed, Text: name, Kids: []*node{value}}
}

func isOwn(path string) bool { return strings.HasPrefix(path, spec.Module) }

var implementers = map[reflect.Type][]reflect.Type{}

// typesFor lists types whose values can fill an interface: stand-ins first, then the project's own.
func typesFor(face reflect.Type) []reflect.Type {
	found, ok := implementers[face]
	if ok {
		return found
	}
	if stub := stubs[face]; stub != nil && stub.Implements(face) {
		found = append(found, stub)
	}
	for _, t := range commonTypes {
		if t.Implements(face) {
			found = append(found, t)
		}
	}
	var own []reflect.Type
	for _, t := range knownTypes() {
		// An adapter, such as http.HandlerFunc, makes a stand-in of a function.
		isAdapter := t.Kind() == reflect.Func && t.PkgPath() == face.PkgPath() && t.Name() < "a"
		if face.NumMethod() == 0 || !isOwn(t.PkgPath()) && !isAdapter || isStandIn(t) || t.Kind() == reflect.Interface {
			continue
		}
		if t.Implements(face) {
			own = append(own, t)
		} else if reflect.PointerTo(t).Implements(face) {
			own = append(own, reflect.PointerTo(t))
		}
	}
	slices.SortFunc(own, func(a, b reflect.Type) int { return strings.Compare(typeName(a), typeName(b)) })
	implementers[face] = append(found, own...)
	return implementers[face]
}

type fieldInfo struct {
	reflect.StructField
	index int
}

var fieldCache sync.Map

// fieldsOf lists the fields that both sides have, by name, since a right fix may reorder them.
func fieldsOf(t reflect.Type) []fieldInfo {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]fieldInfo)
	}
	var fields []fieldInfo
	owner, _, _ := strings.Cut(t.Name(), "[")
	for i := range t.NumField() {
		if f := t.Field(i); f.Name != "_" && f.Tag.Get("probe") != "-" && !spec.OneSided[owner+"."+f.Name] {
			fields = append(fields, fieldInfo{f, i})
		}
	}
	slices.SortFunc(fields, func(a, b fieldInfo) int { return strings.Compare(a.Name, b.Name) })
	fieldCache.Store(t, fields)
	return fields
}

// fieldOf opens a field of an addressable struct, exported or not. The pointer inside an atomic.Pointer gets its type.
func fieldOf(v reflect.Value, i int) reflect.Value {
	field := v.Field(i)
	t := field.Type()
	if t.Kind() == reflect.UnsafePointer && v.Type().PkgPath() == "sync/atomic" && v.Field(0).Kind() == reflect.Array {
		t = v.Field(0).Type().Elem()
	} else if field.CanSet() {
		return field
	}
	return reflect.NewAt(t, field.Addr().UnsafePointer()).Elem()
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

// identity tells one closure or channel from another.
func identity(v reflect.Value) unsafe.Pointer {
	return *(*unsafe.Pointer)(addressable(v).Addr().UnsafePointer())
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func isBasic(t reflect.Type) bool {
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

// sentinels are the values that code tells by their identity.
var sentinels = map[string]any{
	"io.EOF": io.EOF, "io.ErrUnexpectedEOF": io.ErrUnexpectedEOF, "fs.ErrNotExist": fs.ErrNotExist, "fs.ErrExist": fs.ErrExist,
	"fs.ErrPermission": fs.ErrPermission, "context.Canceled": context.Canceled, "context.DeadlineExceeded": context.DeadlineExceeded,
	background: context.Background(), cancelled: cancelledContext(), "errInjected": errInjected,
}

const (
	background = "context.Background()"
	cancelled  = "cancelledContext"
)

func cancelledContext() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func addSentinel(name string, err error) {
	if v := reflect.ValueOf(err); v.Kind() == reflect.Pointer && !v.IsNil() {
		sentinels[name] = err
	}
}

// sentinelName returns the first name that both sides have for a value, or "".
func sentinelName(v reflect.Value) (first string) {
	if !v.Comparable() {
		return ""
	}
	value := v.Interface()
	for name, known := range sentinels {
		if known == value && !spec.OneSided[name] && (first == "" || name < first) {
			first = name
		}
	}
	return first
}
