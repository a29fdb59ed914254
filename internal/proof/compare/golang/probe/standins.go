package probe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

var errInjected = errors.New("injected failure")

// commonTypes are tried for any interface that they satisfy.
var commonTypes = []reflect.Type{
	stringType, reflect.TypeFor[int](), reflect.TypeFor[float64](), reflect.TypeFor[bool](), reflect.TypeFor[[]any](),
	reflect.TypeFor[map[string]any](), reflect.TypeFor[[]string](), reflect.TypeFor[[]byte](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint8](), reflect.TypeFor[*int](), durationType, reflect.TypeFor[*Reader](), reflect.TypeFor[*Writer](),
	reflect.TypeFor[*bytes.Buffer](),
}

func isStandIn(t reflect.Type) bool {
	return t.PkgPath() == wrappedType.Elem().PkgPath() || strings.HasPrefix(t.Name(), "pawlStub")
}

// A Reader gives a text, perhaps a byte at a time, and then ends or fails.
type Reader struct {
	Text                     string
	Slow, Fails, EOFWithData bool
	CloseFails               bool
	Closed                   int `probe:"result"`
	// How far a function reads ahead is its own business.
	offset int `probe:"-"`
}

func (r *Reader) Read(p []byte) (int, error) {
	Tick()
	if r.Closed > 0 {
		return 0, io.ErrClosedPipe
	}
	if r.Slow {
		p = p[:min(len(p), 1)]
	}
	n := copy(p, r.Text[r.offset:])
	r.offset += n
	switch {
	case r.offset < len(r.Text) || n > 0 && !r.EOFWithData:
		return n, nil
	case r.Fails:
		return n, errInjected
	}
	return n, io.EOF
}

// Close counts its calls.
func (r *Reader) Close() error { r.Closed++; return failIf(r.CloseFails) }

// A Writer keeps what it is given, however that is divided. One that Fails takes only Room bytes.
type Writer struct {
	Fails, CloseFails bool
	Room              uint8
	Text              string `probe:"result"`
	Closed            int    `probe:"result"`
}

func (w *Writer) Write(p []byte) (int, error) {
	Tick()
	if w.Closed > 0 {
		return 0, io.ErrClosedPipe
	}
	n := len(p)
	if w.Fails {
		n = min(n, int(w.Room)-len(w.Text))
	}
	w.Text += string(p[:n])
	return n, failIf(n < len(p))
}

// Close counts its calls.
func (w *Writer) Close() error { w.Closed++; return failIf(w.CloseFails) }

// A Response is the part of an http.ResponseWriter that needs no import.
type Response struct {
	Writer
	Status int                 `probe:"result"`
	Sent   map[string][]string `probe:"result"`
}

func failIf(fails bool) error {
	if fails {
		return errInjected
	}
	return nil
}

// The habits of a function that stands in for a caller's. A function that a test passed has the empty habit, and echoes.
const (
	echoes     = "succeeds"
	varies     = "answers by its arguments"
	zeroes     = "returns zero values"
	fails      = "fails"
	failsLater = "fails on its second call"
	ends       = "returns io.EOF"
	wraps      = "returns a wrapped io.EOF"
	panics     = "panics"
	// whim is followed by a number that decides which other habit each call has.
	whim = "acts at random, from seed "
)

func habitsOf(t reflect.Type) []string {
	switch {
	case isComparator(t):
		return []string{echoes, varies}
	case t.NumOut() > 0 && t.Out(t.NumOut()-1) == errorType:
		return []string{varies, echoes, fails, zeroes, failsLater, ends, wraps, panics}
	}
	return []string{varies, echoes, zeroes, failsLater, panics}
}

func isComparator(t reflect.Type) bool {
	if t.NumIn() != 2 || t.NumOut() != 1 || t.In(0) != t.In(1) {
		return false
	}
	return t.Out(0).Kind() == reflect.Bool || t.Out(0).Kind() == reflect.Int && t.In(0).Kind() != reflect.Int
}

// standInAddress is what fmt prints for any stand-in. It is steady within a binary, and so would pass for a difference between two.
var standInAddress = fmt.Sprintf("%#x", reflect.MakeFunc(reflect.TypeFor[func()](), nil).Pointer())

func withoutAddress(text string) string { return strings.ReplaceAll(text, standInAddress, "0xFUNC") }

func standIn(t reflect.Type, name, habit string) reflect.Value {
	calls := 0
	name = strings.TrimPrefix(name, "Pawl")
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		Tick()
		if isComparator(t) {
			return []reflect.Value{compareArguments(args, habit, t.Out(0))}
		}
		calls++
		encoded := observer().input(args...)
		fuel.Add(-int64(encoded.size()))
		note("calls " + name + "(" + show(encoded) + ")")
		if habit == panics {
			panic(errInjected)
		}
		now := habit
		if habit == failsLater {
			if now = echoes; calls == 2 {
				now = fails
			}
		}
		random := newRandom(hashText(encoded.hash(), name+habit))
		if strings.HasPrefix(habit, whim) {
			random = newRandom(random.next() + uint64(calls))
			now = early(random, slices.DeleteFunc(habitsOf(t), func(h string) bool { return h == panics || h == failsLater }))
		}
		callBack(args, now, random)
		results := make([]reflect.Value, t.NumOut())
		for i := range results {
			results[i] = answer(t.Out(i), now, args, random)
		}
		return results
	})
}

// compareArguments is a consistent order, with many ties if it varies. Its calls are not noted: those are up to the sort.
func compareArguments(args []reflect.Value, habit string, result reflect.Type) reflect.Value {
	a, b := show(observer().input(args[0])), show(observer().input(args[1]))
	order := cmp.Or(len(a)-len(b), strings.Compare(a, b))
	if habit == varies {
		order = int(hashText(0, a)%3) - int(hashText(0, b)%3)
	}
	if result.Kind() == reflect.Bool {
		return reflect.ValueOf(order < 0).Convert(result)
	}
	return reflect.ValueOf(order).Convert(result)
}

// callBack makes a stand-in that is given a function act as an iterator or a visitor does.
func callBack(args []reflect.Value, habit string, random *random) {
	for _, arg := range args {
		if arg.Kind() != reflect.Func || arg.IsNil() || habit == zeroes {
			continue
		}
		for i := range 2 + random.below(4) {
			results := invoke(arg, sampleArguments(arg.Type(), newRandom(random.next()+uint64(i))))
			note("gets " + show(observer().input(results...)) + " for item " + strconv.Itoa(i+1))
			if len(results) != 1 || results[0].Kind() != reflect.Bool || !results[0].Bool() {
				break
			}
		}
	}
}

func answer(t reflect.Type, habit string, args []reflect.Value, random *random) reflect.Value {
	v := reflect.New(t).Elem()
	switch {
	case t == errorType:
		if err := map[string]error{fails: errInjected, ends: io.EOF, wraps: &wrapped{"read: EOF", io.EOF}}[habit]; err != nil {
			v.Set(reflect.ValueOf(err))
		}
	case habit != echoes && habit != varies && habit != "":
	case t.Kind() == reflect.Bool:
		v.SetBool(habit != varies || random.below(2) == 0)
	default:
		for _, arg := range args {
			if alike := arg.Type() == t || isBasic(t) && arg.Kind() == t.Kind(); alike && habit != varies {
				return arg.Convert(t)
			}
		}
		return newBuilder(nil).value(words.sample(t, random, 1), t, "the returned func")
	}
	return v
}

func sampleArguments(t reflect.Type, random *random) []reflect.Value {
	args := make([]reflect.Value, t.NumIn())
	for i := range args {
		args[i] = newBuilder(nil).value(words.sample(t.In(i), random, 0), t.In(i), "its argument")
	}
	return args
}

func invoke(function reflect.Value, args []reflect.Value) []reflect.Value {
	if function.Type().IsVariadic() {
		return function.CallSlice(args)
	}
	return function.Call(args)
}
