package probe

import (
	"encoding/gob"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// A round ends after so many inputs or so much work. More rounds follow only while a need is unmet.
	roundInputs, roundWork = 3000, 450_000
	maxRounds              = 3
	maxEntries             = 200
	// invented is the distance of an input that was built from types alone.
	invented = 3
)

// A step makes an input by editing that of an earlier step, which is counted from 1, or from nothing.
type step struct {
	Parent, Instance int
	Edits            []edit
	// Key is empty if the input is only a parent for others.
	Key      string
	Distance int
}

// An entry is an input that did something new, and so is worth varying.
type entry struct {
	number, instance, distance int
	input                      *node
	// met counts the needs that it met, and is -1 for an input outside the function's domain.
	met   int
	sites []int
	swept bool
	hints hints
	slots []*slot
}

// An explorer searches for inputs on the old side.
type explorer struct {
	*driver
	random  *random
	out     *gob.Encoder
	written int
	tried   map[uint64]bool
	reached map[int]bool
	shapes  map[uint64]bool
	entries []*entry
	// unmet are the needs that the rounds so far have left.
	unmet []int
	// attempts and the work done are held to these limits.
	attempts, maxAttempts, maxWork int
}

func explore(d *driver) {
	x := &explorer{
		driver: d, random: newRandom(hashText(0, d.Name)), out: gob.NewEncoder(appendTo(StepsFile(d.ID))),
		tried: map[uint64]bool{}, reached: map[int]bool{}, shapes: map[uint64]bool{},
	}
	x.plant()
	x.allow(20)
	x.skim()
	for round := 0; round < maxRounds && len(x.entries) > 0 && len(d.subjects[0].roots) > 0; round++ {
		x.allow(40)
		x.sweep()
		x.allow(20)
		x.cross()
		x.allow(40)
		for x.mayGoOn() {
			x.wander()
		}
		if x.unmet = slices.DeleteFunc(slices.Clone(d.Needs), func(site int) bool { return x.reached[site] }); len(x.unmet) == 0 {
			break
		}
	}
	if len(d.subjects[0].roots) < 5 && !slices.ContainsFunc(d.subjects[0].roots, func(r root) bool { return !isTiny(r.typ) }) {
		d.log(record{Exhaustive: true})
	}
}

// isTiny reports a type with so few values that the search tries them all.
func isTiny(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Bool || t.Size() == 0
}

// allow gives the next stage its percentage of a round.
func (x *explorer) allow(percent int) {
	x.maxAttempts, x.maxWork = x.attempts+roundInputs*percent/100, work+roundWork*percent/100
}

func (x *explorer) mayGoOn() bool {
	return x.attempts < x.maxAttempts && work < x.maxWork && !x.stopped
}

// plant runs the calls of the tests, calls on receivers that the tests made, and calls built from types.
func (x *explorer) plant() {
	seeds, donors := loadSeeds(x.ID), []*seed(nil)
	if x.Donor != 0 {
		donors = loadSeeds(x.Donor)
	}
	for instance, s := range x.subjects {
		start := func(from *seed, distance int) {
			input := x.invent(s)
			if from != nil {
				for i, name := range from.Types {
					if name != "" && name != typeName(s.roots[i].typ) {
						return
					}
				}
				copy(input.Kids, from.Input.Kids)
			}
			x.try(&entry{instance: instance, input: nothing}, distance, edit{Node: input})
		}
		for _, from := range seeds {
			start(from, 0)
		}
		for _, from := range donors {
			start(from, invented-1)
		}
		for range 12 {
			start(nil, invented)
		}
	}
}

func (x *explorer) invent(s *subject) *node {
	input := newInput()
	for _, r := range s.roots {
		value := nothing
		if r.optional == nil {
			value = words.sample(r.typ, x.random, 0)
		}
		input.Kids = append(input.Kids, value)
	}
	return input
}

func (x *explorer) try(from *entry, distance int, edits ...edit) {
	x.attempts++
	input := from.input.edited(edits)
	if x.stopped || x.Files && slices.ContainsFunc(edits, leavesFolder) || x.tooHungry(from.instance, input) {
		return
	}
	c := x.subjects[from.instance].prepare(input)
	if c == nil || x.tried[c.hash] {
		return
	}
	x.tried[c.hash] = true
	s := step{Parent: from.number, Instance: from.instance, Edits: edits, Distance: from.distance + distance}
	x.execute(c)
	if !c.outside {
		s.Key = strconv.FormatUint(c.hash, 36)
		x.report(c, &s, false)
	}
	novel := x.isNovel(c) && len(x.entries) < maxEntries
	if c.outside && !novel {
		return
	}
	check(x.out.Encode(s))
	if x.written++; novel {
		x.keep(c, &entry{number: x.written, instance: s.Instance, distance: s.Distance, input: input})
	}
}

// leavesFolder reports an edit with a text that, as a path, would lead out of the work folder.
func leavesFolder(e edit) bool {
	return e.Node.Kind != file && e.Node.some(func(n *node) bool {
		return n.Kind == scalar && len(n.Text) < 100 && (strings.HasPrefix(n.Text, "/") || strings.HasPrefix(n.Text, ".."))
	})
}

var outcomeWords = regexp.MustCompile(`nil|true|false|error\("\w*|Err\w+|exits|panics| -| 0\b`)

// isNovel reports a call that took a new way through the function, or had effects of a new kind.
func (x *explorer) isNovel(c *call) bool {
	shape := hashText(0, c.function.Type().String())
	if c.outside {
		shape = mix(shape, uint64(len(c.sites)))
	} else {
		for _, site := range c.sites {
			shape += mix(1, uint64(site))
		}
		for _, o := range head(c.seen, 4) {
			shape = hashText(shape, o.Aspect)
		}
		shape = hashText(shape, strings.Join(outcomeWords.FindAllString(c.seen[0].Text, 3), ""))
	}
	novel := !x.shapes[shape] && len(x.entries) < maxEntries/4
	x.shapes[shape] = true
	for _, site := range c.sites {
		if !c.outside && !x.reached[site] {
			x.reached[site], novel = true, true
		}
	}
	return novel
}

func (x *explorer) keep(c *call, e *entry) {
	e.hints.gaps, e.sites, e.met = c.gaps, c.sites, -1
	if !c.outside {
		e.met = len(slices.DeleteFunc(slices.Clone(c.sites), func(site int) bool { return !slices.Contains(x.Needs, site) }))
	}
	x.entries = append(x.entries, e)
}
