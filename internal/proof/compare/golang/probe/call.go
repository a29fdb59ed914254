package probe

import (
	"errors"
	"math/rand"
	"reflect"
	"runtime"
	"strings"
	"time"
)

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
	fuel.Store(fullFuel())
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
	fuel.Store(fullFuel())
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

// settled gives the goroutines that a call started a chance to end.
func settled(goroutines int) bool {
	for i := 0; i < 200 && runtime.NumGoroutine() > goroutines; i++ {
		runtime.Gosched()
	}
	return runtime.NumGoroutine() <= goroutines
}
