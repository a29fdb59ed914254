package probe

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
)

var (
	capturing bool
	// driving is set in a child process, once the project's packages have loaded.
	driving bool
	started sync.Once

	instances = map[int][]reflect.Value{}
	constants = map[int][]reflect.Value{}
	variables = map[string]reflect.Value{}
	stubs     = map[reflect.Type]reflect.Type{}
)

// Start is called as each probed file loads.
func Start() {
	started.Do(func() {
		if os.Getenv(ModeVariable) == Capturing {
			startCapture()
		}
	})
}

// Register names a probed function. One that is generic has several instances.
func Register(id int, function any) { instances[id] = append(instances[id], reflect.ValueOf(function)) }

// Variable names a package-level variable.
func Variable(name string, pointer any) {
	v := reflect.ValueOf(pointer).Elem()
	variables[name] = v
	if err, ok := v.Interface().(error); ok {
		addSentinel(name, err)
	}
}

// Constant names a value of another package with which a function compares something.
func Constant(id int, name string, value any) {
	if err, ok := value.(error); ok {
		addSentinel(name, err)
	} else if v := reflect.ValueOf(value); v.IsValid() {
		constants[id] = append(constants[id], v)
	}
}

// Stub names a struct of functions that can stand in for the interface I.
func Stub[I any](stub any) { stubs[reflect.TypeFor[I]()] = reflect.TypeOf(stub) }

// A trace is what the hooks saw of one input.
type trace struct {
	sites, entered []int
	// gaps are the differences between numbers that were compared.
	gaps []int64
	// events are callbacks, sleeps and the like, in order.
	events []string
	// files are the names that it gave to the system.
	files []string
	blind string
	// failed says that a goroutine of the call panicked, and spent that the call ran out of steps.
	failed, spent bool
}

const maxGaps = 6

var (
	tracing sync.Mutex
	current trace
	fuel    atomic.Int64
)

func withTrace(change func(*trace)) {
	tracing.Lock()
	defer tracing.Unlock()
	change(&current)
}

func addOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func note(event string) { withTrace(func(t *trace) { t.events = append(t.events, event) }) }

func cannotSee(why string) { withTrace(func(t *trace) { t.blind = cmp.Or(t.blind, why) }) }

// A halt is the panic with which the probe ends a call. Its text says what the call did.
type halt string

const endless halt = "does not end"

// fullFuel is how many steps an input may take. The new side has far more, so that only endless code runs out of them there.
func fullFuel() int64 {
	if spec.Old {
		return 50_000
	}
	return 1_000_000
}

// Tick counts a call or a turn of a loop, so that endless code ends at the same point at any load.
func Tick() {
	if driving && fuel.Add(-1) < 0 {
		withTrace(func(t *trace) { t.spent = true })
		panic(endless)
	}
}

// Enter marks a call of a probed function, and reports whether to Capture it.
func Enter(id int) bool {
	if driving && id >= 0 {
		withTrace(func(t *trace) { t.entered = addOnce(t.entered, id) })
	}
	return capturing
}

// Hit marks a site as reached.
func Hit(site int) {
	if driving {
		withTrace(func(t *trace) { t.sites = addOnce(t.sites, site) })
	} else if capturing {
		creditCaptures(site)
	}
}

// Cond marks site if a condition holds, and the next site if not.
func Cond[B ~bool](site int, holds B) B {
	if !holds {
		site++
	}
	Hit(site)
	return holds
}

// order marks one of three sites: below, at and above.
func order[T cmp.Ordered](site int, a, b T) {
	switch {
	case a < b:
		Hit(site)
	case a == b:
		Hit(site + 1)
	case a > b:
		Hit(site + 2)
	}
	if x, y := reflect.ValueOf(a), reflect.ValueOf(b); driving && x.CanInt() && a != b {
		withTrace(func(t *trace) {
			if len(t.gaps) < maxGaps {
				t.gaps = addOnce(t.gaps, y.Int()-x.Int())
			}
		})
	}
}

// Less is a < b.
func Less[T cmp.Ordered](site int, a, b T) bool { order(site, a, b); return a < b }

// AtMost is a <= b.
func AtMost[T cmp.Ordered](site int, a, b T) bool { order(site, a, b); return a <= b }

// Greater is a > b.
func Greater[T cmp.Ordered](site int, a, b T) bool { order(site, a, b); return a > b }

// AtLeast is a >= b.
func AtLeast[T cmp.Ordered](site int, a, b T) bool { order(site, a, b); return a >= b }

// Contain is deferred in a goroutine, so that its panic ends the input and not the process.
func Contain() {
	if driving && recover() != nil {
		withTrace(func(t *trace) { t.failed = true })
	}
}

// A Cursor ranges over a map in a fixed order. That order descends, so that a lost sort still shows.
type Cursor[K comparable, V any] struct {
	table map[K]V
	keys  []K
}

// Range starts a loop over a map, and declares its two variables.
func Range[M ~map[K]V, K comparable, V any](table M) (cursor *Cursor[K, V], key K, value V) {
	cursor = &Cursor[K, V]{table: table}
	for _, entry := range sortedEntries(reflect.ValueOf(table)) {
		k, _ := entry.key.Interface().(K)
		cursor.keys = append(cursor.keys, k)
	}
	return cursor, key, value
}

// Next moves to the next entry that is still in the map.
func (c *Cursor[K, V]) Next(key *K, value *V) bool {
	for len(c.keys) > 0 {
		k := c.keys[len(c.keys)-1]
		c.keys = c.keys[:len(c.keys)-1]
		if v, ok := c.table[k]; ok {
			*key, *value = k, v
			return true
		}
	}
	return false
}
