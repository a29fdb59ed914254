package probe

import (
	"reflect"
	"slices"
	"strconv"
)

// A random is a generator that gives the same numbers in every release of Go.
type random struct{ state uint64 }

func newRandom(seed uint64) *random { return &random{seed} }

func (r *random) next() uint64 {
	r.state += 0x9e3779b97f4a7c15
	return mix(mix(r.state, r.state>>31), 1)
}

func (r *random) below(n int) int { return int(r.next() >> 1 % uint64(n)) }

func pick[T any](r *random, items []T) T { return items[r.below(len(items))] }

// early picks with a leaning to the first items.
func early[T any](r *random, items []T) T { return items[r.below(1+r.below(len(items)))] }

// A vocabulary is what one function's source says of the values that matter to it. It is the same on both sides.
type vocabulary struct {
	*Function
	strings  []string
	integers []int64
	floats   []float64
}

// words is the vocabulary of the function that this process drives.
var words = &vocabulary{Function: &Function{}}

func newVocabulary(f *Function) *vocabulary {
	v := &vocabulary{Function: f}
	for _, constant := range constants[f.ID] {
		if constant.CanInt() {
			v.integers = append(v.integers, constant.Int())
		} else if constant.Kind() == reflect.String {
			v.strings = append(v.strings, constant.String())
		}
	}
	for _, text := range f.Strings {
		v.strings = append(v.strings, string(text))
	}
	for _, text := range f.Numbers {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			v.integers = append(v.integers, n)
		}
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			v.floats = append(v.floats, x)
		}
	}
	return v
}

const maxSampleDepth = 4

var plainWords = []string{"a", "b", "ab", "Go", "x y", "1", "42", "true", "é", "a,b", "k=v", ""}

func (v *vocabulary) word(r *random) string {
	if len(v.strings) > 0 && r.below(2) == 0 {
		return early(r, v.strings)
	}
	return pick(r, plainWords)
}

// sample makes an ordinary value of a type, in which as little as possible is nil.
func (v *vocabulary) sample(t reflect.Type, r *random, depth int) *node {
	if s := specials[t]; s != nil {
		return v.sampleSpecial(t, s, r)
	}
	switch {
	case t.Kind() == reflect.String || isBytes(t):
		return textNode(v.word(r))
	case isBasic(t):
		return v.sampleNumber(t, r)
	case t.Kind() == reflect.Func:
		return &node{Kind: callback, Text: pick(r, []string{echoes, varies})}
	case t.Kind() == reflect.Struct:
		return v.sampleStruct(t, r, depth)
	case t.Kind() == reflect.Interface:
		return v.sampleInterface(t, r, depth)
	case t.Kind() == reflect.Pointer && depth < maxSampleDepth+2:
		return parent(pointer, v.sample(t.Elem(), r, depth))
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.UnsafePointer:
		return nothing
	}
	return v.sampleCollection(t, r, depth)
}

func (v *vocabulary) sampleSpecial(t reflect.Type, s *special, r *random) *node {
	switch {
	case s.content:
		return textNode(v.word(r))
	case t == timeType:
		return textNode(timeText(epoch.AddDate(0, 0, r.below(9)-4)))
	case len(s.samples) > 0:
		return textNode(pick(r, s.samples))
	}
	return nothing
}

func (v *vocabulary) sampleNumber(t reflect.Type, r *random) *node {
	n := int64(r.below(7))
	switch {
	case t.Kind() == reflect.Bool:
		return textNode(strconv.FormatBool(n%2 == 0))
	case t == durationType:
		n *= 30e9
	case t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64:
		return textNode(strconv.FormatFloat(float64(r.below(200))/10, 'g', -1, 64))
	case len(v.integers) > 0 && r.below(3) == 0:
		if known := early(r, v.integers); fits(t, known) {
			n = known
		}
	}
	return textNode(strconv.FormatInt(n, 10))
}

func (v *vocabulary) sampleCollection(t reflect.Type, r *random, depth int) *node {
	count := 1 + r.below(3)
	switch {
	case t.Kind() == reflect.Array:
		count = min(t.Len(), 32)
	case depth >= maxSampleDepth || depth > 1 && !isBasic(t.Elem()) && r.below(2) == 0:
		count = 0
	}
	n := parent(list)
	for range count {
		n.Kids = append(n.Kids, v.sampleItem(t, r, depth))
	}
	if t.Kind() == reflect.Map {
		n.Kind = table
	} else if t.Kind() == reflect.Chan && t.ChanDir() == reflect.RecvDir {
		n.Text = "closed"
	}
	return n
}

func (v *vocabulary) sampleItem(collection reflect.Type, r *random, depth int) *node {
	item := v.sample(collection.Elem(), r, depth+1)
	if collection.Kind() == reflect.Map {
		return parent(list, v.sample(collection.Key(), r, depth+1), item)
	}
	return item
}

// mayVary reports whether a caller could have given a field another value.
func mayVary(f fieldInfo) bool {
	return (f.IsExported() || isOwn(f.PkgPath)) && f.Tag.Get("probe") != "result"
}

func (v *vocabulary) sampleStruct(t reflect.Type, r *random, depth int) *node {
	n := parent(structure)
	fields := fieldsOf(t)
	for _, f := range fields {
		_, used := v.Fields[f.Name]
		wanted := used || f.Anonymous || len(fields) <= 8
		switch kind := f.Type.Kind(); {
		case !mayVary(f):
			continue
		case isStandIn(t):
			wanted = kind != reflect.Bool
		case kind == reflect.Pointer && f.Type.Elem() == t:
			wanted = wanted && depth < 2 && r.below(3) == 0
		case kind == reflect.Pointer || kind == reflect.Interface:
			wanted = wanted && depth < maxSampleDepth-1
		}
		if wanted {
			n.Kids = append(n.Kids, v.sample(f.Type, r, depth+1).named(f.Name))
		}
	}
	return n
}

func (v *vocabulary) sampleInterface(t reflect.Type, r *random, depth int) *node {
	switch t {
	case errorType:
		return &node{Kind: failure, Text: "failed"}
	case contextType:
		return &node{Kind: sentinel, Text: background}
	}
	types := typesFor(t)
	if len(types) == 0 || depth > maxSampleDepth {
		return nothing
	}
	// The project's own types may differ between the sides, so they are left to the variants.
	dynamic := types[0]
	if t.NumMethod() == 0 {
		dynamic = early(r, types[:6])
	}
	return box(dynamic, v.sample(dynamic, r, depth+1))
}

func errorNames() []string {
	var names []string
	for name, value := range sentinels {
		_, isError := value.(error)
		if _, own := variables[name]; isError && !spec.OneSided[name] && (!own || slices.Contains(words.Variables, name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
