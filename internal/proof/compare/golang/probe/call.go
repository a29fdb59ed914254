package probe

import (
	"errors"
	"fmt"
	"math/rand"
	"os"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// The new side has far more steps, so that only code that does not end runs out of them there.
	oldFuel, newFuel = 50_000, 1_000_000
	maxClosures      = 12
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
				s.roots = append(s.roots, root{name: "arg" + strconv.Itoa(j+1), typ: result.In(j), required: result.In(j).Kind() == reflect.Func})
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

// A call is one input, built and ready to run.
type call struct {
	*subject
	values []reflect.Value
	before *node
	files  []string
	hash   uint64

	seen []observation
	// outside says that the input is not one that the function is meant for.
	outside bool
	// begun is set once the first call has returned.
	begun bool
	trace
}

// prepare builds an input, or returns nil if it does not fit the types.
func (s *subject) prepare(input *node) (c *call) {
	defer func() {
		if recover() != nil {
			c = nil
		}
	}()
	withTrace(func(t *trace) { *t, slept, environment, asked = trace{}, 0, nil, nil; clear(made) })
	if s.Files || filesMade {
		emptyWorkFolder()
	}
	c = &call{subject: s}
	b := newBuilder(input.cells())
	for i, r := range s.roots {
		c.values = append(c.values, b.value(input.roots()[i], r.typ, r.name))
	}
	fuel.Store(oldFuel)
	c.before, c.files = observer().input(c.values...), b.files
	c.hash = hashText(hashText(c.before.hash(), strings.Join(b.files, "")), s.function.Type().String())
	return c
}

func (c *call) see(aspect, text string) { c.seen = append(c.seen, observation{aspect, text}) }

// seeAt notes an observation at a time such as "on a second call, ".
func (c *call) seeAt(when, aspect, text string) {
	if when != "" {
		aspect += " (" + strings.TrimRight(when, ", ") + ")"
	}
	c.see(aspect, when+text)
}

var today = time.Now().Format(time.DateOnly)

// run calls the function and observes it. It is run in a goroutine of its own, which may never end.
func (c *call) run(goroutines int) {
	withTrace(func(t *trace) { *t = trace{} })
	fuel.Store(map[bool]int64{true: oldFuel, false: newFuel}[spec.Old])
	if c.Random {
		rand.Seed(1) //nolint:staticcheck // The project's own use of the global source must repeat.
	}
	for i, r := range c.roots {
		if r.optional != nil && !c.values[i].IsNil() {
			r.optional(c.values[i])
		}
	}
	var filesBefore []string
	if c.Files || filesMade {
		filesBefore = listFiles()
	}
	results, ended := c.attempt("", c.function, c.values[:len(c.Parameters)])
	if c.begun = true; c.outside && spec.Old {
		return
	}
	after, e := c.observe("", results, ended, c.before)
	if c.Files || filesMade {
		c.observeFiles(filesBefore)
	}
	if ended == "" && !e.channels && settled(goroutines) {
		c.again(results, after)
	}
	if !settled(goroutines) {
		cannotSee("it leaves a goroutine running")
	}
}

// attempt calls a function, and says how it ended if it did not return.
func (c *call) attempt(when string, function reflect.Value, args []reflect.Value) (results []reflect.Value, ended string) {
	var reached int
	withTrace(func(t *trace) { reached = len(t.sites) })
	defer func() {
		var fault runtime.Error
		switch cause := recover().(type) {
		case nil:
		case halt:
			ended = string(cause)
		default:
			if err, ok := cause.(error); !ok || !errors.As(err, &fault) {
				ended = "panics with " + show(observer().input(reflect.ValueOf(&cause).Elem()))
			} else if when == "" {
				ended, c.outside = "panics: "+fault.Error(), true
			} else {
				// What led only to a fault is no evidence.
				ended = "panics"
				withTrace(func(t *trace) { t.sites = t.sites[:reached] })
			}
		}
	}()
	return invoke(function, args), ""
}

// observe tells what a call did, and returns its arguments as they are now.
func (c *call) observe(when string, results []reflect.Value, ended string, before *node) (*node, *encoder) {
	ofResults := observer()
	ofResults.draining = true
	switch {
	case ended != "":
		c.seeAt(when, "result", ended)
	case len(results) == 0:
		c.seeAt(when, "result", "returns")
	default:
		c.seeAt(when, "result", "returns "+show(ofResults.input(results...)))
	}
	stored := ofResults.closures
	if ended == "" && c.returned >= 0 && !results[c.returned].IsNil() {
		returned := results[c.returned]
		args := c.values[len(c.Parameters):][:returned.Type().NumIn()]
		c.observeClosure(when+"the returned func ", returned, args)
		c.observeClosure(when+"called again, the returned func ", returned, args)
		stored = slices.DeleteFunc(stored, func(v reflect.Value) bool { return identity(v) == identity(returned) })
	}
	c.observeEvents(when)
	after, ofArguments := c.observeArguments(when, before)
	text, inState := c.state.changes()
	if text != "" {
		c.seeAt(when, "change to package-level variables", "leaves "+text)
	}
	if when == "" {
		c.observeSharing(results)
		c.observeStored(slices.Concat(stored, ofArguments.closures, inState), after)
	}
	if lost := ofResults.lost + ofArguments.lost; lost != "" {
		cannotSee("it handles " + lost)
	}
	ofArguments.channels = ofArguments.channels || ofResults.channels
	return after, ofArguments
}

func (c *call) observeArguments(when string, before *node) (*node, *encoder) {
	e := observer()
	e.draining = true
	after := e.input(c.values...)
	names := make([]string, len(c.roots))
	for i, r := range c.roots {
		names[i] = r.name
	}
	if text := changes(names, before, after); text != "" {
		c.seeAt(when, "change to its arguments", "leaves "+text)
	}
	return after, e
}

func (c *call) observeClosure(when string, closure reflect.Value, args []reflect.Value) {
	results, ended := c.attempt(when, closure, args)
	if ended == "" {
		ended = strings.TrimSpace("returns " + show(observer().input(results...)))
	}
	c.seeAt(when, "result", ended)
}

// observeStored calls the functions that a call left in its results, its arguments or the package's variables.
func (c *call) observeStored(closures []reflect.Value, arguments *node) {
	if len(closures) > maxClosures {
		cannotSee("it makes more functions than the probe can try")
	}
	for i, closure := range head(closures, maxClosures) {
		args := sampleArguments(closure.Type(), newRandom(c.hash))
		before := observer().input(args...)
		when := fmt.Sprintf("given (%s), stored func %d ", show(before), i+1)
		c.observeClosure(when, closure, args)
		c.observeClosure("again "+when, closure, args)
		if text := changes(strings.Fields(strings.Repeat("argument ", len(args))), before, observer().input(args...)); text != "" {
			c.seeAt(when, "arguments", "leaves "+text)
		}
		c.observeEvents(when)
	}
	if len(closures) > 0 {
		c.observeArguments("once its stored funcs have run, ", arguments)
	}
}

func (c *call) observeEvents(when string) {
	var events, names []string
	withTrace(func(t *trace) { events, t.events, names, asked = t.events, nil, asked, nil })
	if len(events) > 0 {
		c.seeAt(when, "callback", clip(strings.Join(events, ", then ")))
	}
	if slices.Sort(names); len(names) > 0 {
		c.seeAt(when, "use of the environment", "reads "+strings.Join(names, ", "))
	}
	for _, s := range c.streams {
		if text := s.news(today); text != "" {
			c.seeAt(when, "output to "+s.name, "writes "+clip(strconv.Quote(text))+" to "+s.name)
		}
	}
}

// observeSharing tells which results and arguments hold the same memory, so that a change to one would show in the other.
func (c *call) observeSharing(results []reflect.Value) {
	values := slices.Concat(c.values, results, c.state.shared)
	name := func(i int) string {
		if i < len(c.roots) {
			return c.roots[i].name
		} else if i -= len(c.roots); i < len(results) {
			return "result " + strconv.Itoa(i+1)
		}
		return c.state.names[i-len(results)]
	}
	var texts []string
	for _, pair := range sharing(values) {
		if pair[0] < len(c.roots)+len(results) {
			texts = append(texts, name(pair[1])+" shares memory with "+name(pair[0]))
		}
	}
	if len(texts) > 0 {
		c.see("shared memory", strings.Join(texts, ", and "))
	}
}

func (c *call) observeFiles(before []string) {
	after := listFiles()
	var texts []string
	for _, about := range after {
		if !slices.Contains(before, about) {
			texts = append(texts, "leaves "+about)
		}
	}
	for _, about := range before {
		name, _, _ := strings.Cut(about, " (")
		if _, err := os.Lstat(name); err != nil {
			texts = append(texts, "removes "+name)
		}
	}
	if len(texts) > 0 {
		c.see("change to files", clip(strings.Join(texts, ", ")))
	}
	if count := openFiles(); count > 0 {
		c.see("file left open", fmt.Sprintf("leaves %d of its files open", count))
	}
}

// again calls the function a second time, for the state that the first call kept.
func (c *call) again(first []reflect.Value, arguments *node) {
	const when = "on a second call, "
	results, ended := c.attempt(when, c.function, c.values[:len(c.Parameters)])
	if ended == "panics" {
		c.seeAt(when, "result", ended)
		return
	}
	c.observe(when, results, ended, arguments)
	for _, pair := range sharing(slices.Concat(first, results)) {
		if pair[0] < len(first) && pair[1] >= len(first) && !slices.ContainsFunc(c.seen, isSharing) {
			c.see("memory shared between calls", "the results of two calls share memory")
			break
		}
	}
}

func isSharing(o observation) bool { return o.Aspect == "shared memory" }

// settled gives the goroutines that a call started a chance to end.
func settled(goroutines int) bool {
	for i := 0; i < 200 && runtime.NumGoroutine() > goroutines; i++ {
		runtime.Gosched()
	}
	return runtime.NumGoroutine() <= goroutines
}

// text shows the call as Go. Of large values it shows the fields that the function uses.
func (c *call) text() string {
	if text := c.textWith(nil); len(text) < maxText/2 {
		return text
	}
	return c.textWith(func(name string) bool { rank, used := c.Fields[name]; return used && rank <= 1 })
}

func (c *call) textWith(keep func(string) bool) string {
	var args, settings []string
	for i, n := range c.before.roots() {
		p := newPrinter(c.before, maxText/2)
		p.keep = keep
		if c.roots[i].optional == nil {
			p.value(n)
			args = append(args, p.String())
		} else if n.Kind != zero {
			p.value(p.cells[n.Cell])
			settings = append(settings, c.roots[i].name+" is "+p.String())
		}
	}
	args, later := args[:len(c.Parameters)], args[len(c.Parameters):]
	if c.function.Type().IsVariadic() {
		args[len(args)-1] += "..."
	}
	text := c.Name
	if c.Method {
		text, args = "("+args[0]+")"+c.Name[strings.LastIndexByte(c.Name, '.'):], args[1:]
	}
	text += "(" + strings.Join(args, ", ") + ")"
	if len(later) > 0 {
		text += "(" + strings.Join(later, ", ") + ")"
	}
	if settings = append(settings, c.files...); len(settings) > 0 {
		text += ", where " + clip(strings.Join(settings, " and "))
	}
	return text
}
