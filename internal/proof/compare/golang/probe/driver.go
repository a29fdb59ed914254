package probe

import (
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"time"
)

const (
	// repeats is how often an input that seemed to differ is run. Two entries of a map swap places once in eight times.
	repeats    = 60
	maxBlocked = 12
	// large is a number that code can afford to allocate by, and huge ones are tried only where it does not.
	large = 1 << 22
)

// A driver runs the inputs of one function, in a process of its own.
type driver struct {
	*Function
	subjects []*subject
	state    *state
	tables   []observation
	out      *json.Encoder
	// mark holds the record to log if this process dies.
	mark *os.File

	blind           string
	blocked, hungry int
	stopped         bool
}

func drive(f *Function) {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(300)
	debug.SetMaxStack(400 << 20)
	log.SetFlags(0)
	slog.SetLogLoggerLevel(slog.LevelDebug)
	time.Local = time.FixedZone("Local", -5*3600) // In UTC, a lost conversion would not show.
	d := &driver{Function: f, out: json.NewEncoder(appendTo(logFile(f))), mark: must(os.Create(inFolder(markFile(f))))}
	workFolder = fmt.Sprintf("/tmp/pawl-probe/%x/work", hashText(0, f.Name))
	check(os.MkdirAll(workFolder, 0o755))
	check(os.Chdir(workFolder))
	emptyWorkFolder()
	check(os.Setenv("HOME", workFolder))
	check(os.Setenv("TMPDIR", workFolder))
	confine()
	streams := []*stream{{name: "standard output", file: os.Stdout}, {name: "standard error", file: os.Stderr}}
	words, d.state = newVocabulary(f), newState(f.Variables)
	for _, function := range instances[f.ID] {
		d.subjects = append(d.subjects, newSubject(f, function, d.state, streams))
	}
	for _, name := range f.Tables {
		if v, ok := variables[name]; ok {
			d.tables = append(d.tables, observation{"the value of " + path.Base(name), fmt.Sprint(observer().input(v).hash())})
		}
	}
	driving = true
	if spec.Explore {
		explore(d)
	} else {
		d.replay()
	}
	if !f.Files && !filesMade && len(listFiles()) > 0 {
		d.log(record{Blind: "it writes files through code that the probe cannot see"})
	}
}

func logFile(f *Function) string { return fmt.Sprintf("go-%d.log", f.ID) }

func markFile(f *Function) string { return fmt.Sprintf("go-%d.mark", f.ID) }

func (d *driver) log(r record) {
	r.Function = d.ID
	check(d.out.Encode(r))
}

func (d *driver) report(c *call, s *step, unsteady bool) {
	r := record{Key: s.Key, Distance: s.Distance, Seen: c.seen, Entered: c.entered, Unsteady: unsteady, Sites: c.sites, Faint: d.tables}
	if spec.Explore {
		r.Input = c.text()
	}
	d.log(r)
}

// replay runs the inputs that the old side found.
func (d *driver) replay() {
	inputs := []*node{nothing}
	for _, s := range readAll[step](inFolder(StepsFile(d.ID))) {
		input := inputs[s.Parent].edited(s.Edits)
		inputs = append(inputs, input)
		if s.Key == "" || d.Only != nil && !slices.Contains(d.Only, s.Key) || d.stopped || d.tooHungry(s.Instance, input) {
			continue
		}
		_, _ = d.mark.WriteAt(fmt.Appendf(nil, "%-16s", s.Key), 0)
		first, unsteady := d.once(s, input), false
		for i := 0; first != nil && d.Only != nil && i < repeats && d.blocked == 0 && !first.spent && !unsteady; i++ {
			unsteady = !slices.Equal(d.once(s, input).seen, first.seen)
		}
		if first != nil {
			d.report(first, s, unsteady)
		}
	}
}

func (d *driver) once(s *step, input *node) *call {
	c := d.subjects[s.Instance].prepare(input)
	if c == nil {
		d.cannotSee("its inputs no longer fit its types")
		return nil
	}
	d.execute(c)
	return c
}

func (d *driver) cannotSee(why string) {
	if why != "" && d.blind == "" {
		d.blind = why
		d.log(record{Blind: why})
	}
}

// execute runs a call under the watchdog, and puts the package's variables back.
func (d *driver) execute(c *call) {
	for _, s := range c.streams {
		s.news(today)
	}
	done, goroutines := make(chan struct{}), runtime.NumGoroutine()+1
	go func() {
		defer close(done)
		defer func() {
			if recover() != nil {
				c.outside = true
				c.see("result", "leaves a value that cannot be read")
			}
		}()
		c.run(goroutines)
	}()
	if !await(done) {
		c.outside = c.outside || !c.begun
		c.see("end", "blocks for ever")
		if d.blocked++; d.blocked > maxBlocked && !c.outside || d.blocked > 8*maxBlocked {
			d.stopped = true
			d.cannotSee("it blocks under many inputs")
		}
	}
	settled(goroutines - 1)
	withTrace(func(t *trace) { c.trace = *t })
	work += int(map[bool]int64{true: oldFuel, false: newFuel}[spec.Old]-fuel.Load()) / 8
	switch {
	case c.spent:
		c.outside, c.seen = true, []observation{{"result", string(endless)}}
		if !spec.Old {
			d.hungry++
			d.stopped = d.stopped || d.hungry > maxBlocked
		}
	case c.failed:
		c.outside, c.seen = true, []observation{{"result", "panics in a goroutine"}}
	case len(c.seen) == 0:
		c.outside, c.seen = true, []observation{{"result", "ends its goroutine"}}
	}
	if !c.outside || !spec.Old {
		d.cannotSee(c.blind)
	}
	d.state.restore()
}

var stacks = make([]byte, 256<<10)

var busy = regexp.MustCompile(`(?m)^goroutine \d+ \[(runnable|syscall|sleep|IO wait|GC |preempted)`)

// await reports false if the call and all other goroutines wait for each other. That does not depend on the load.
func await(done <-chan struct{}) bool {
	ticker := time.NewTicker(5 * time.Millisecond)
	defer ticker.Stop()
	for idle := 0; idle < 2; {
		select {
		case <-done:
			return true
		case <-ticker.C:
		}
		ticker.Reset(20 * time.Millisecond)
		if n := runtime.Stack(stacks, true); busy.Match(stacks[:n]) {
			idle = 0
		} else {
			idle++
		}
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// tooHungry reports an input with a huge number, if a merely large one makes the function allocate or loop by it.
func (d *driver) tooHungry(instance int, input *node) bool {
	if !input.some(isHuge) {
		return false
	}
	if d.hungry >= 3 {
		return true
	}
	c := d.subjects[instance].prepare(tamed(input))
	if c == nil {
		return false
	}
	before := allocated()
	quiet := *d
	quiet.blind = "not logged"
	if quiet.execute(c); allocated()-before < large && !c.spent {
		return false
	}
	d.hungry++
	return true
}

func isHuge(n *node) bool {
	if n.Kind != scalar || len(n.Text) < 7 || len(n.Text) > 20 || n.Text[len(n.Text)-6:] == "000000" {
		return false
	}
	x, err := strconv.ParseFloat(n.Text, 64)
	return err == nil && x > large
}

func tamed(n *node) *node {
	c := *n
	if isHuge(n) {
		c.Text = strconv.Itoa(large)
	}
	c.Kids = make([]*node, len(n.Kids))
	for i, kid := range n.Kids {
		c.Kids[i] = tamed(kid)
	}
	return &c
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
