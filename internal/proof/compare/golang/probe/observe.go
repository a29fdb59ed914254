package probe

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const maxClosures = 12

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
