package probe

import (
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

const (
	// repeats is how often an input that seemed to differ is run. Two entries of a map swap places once in eight times.
	repeats    = 60
	maxBlocked = 12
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
	if names := c.trace.files; len(names) > 0 {
		slices.Sort(names)
		r.Faint = append(slices.Clone(r.Faint), observation{"the files that they look for", clip(strings.Join(names, " "))})
	}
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
	work += int(fullFuel()-fuel.Load()) / 8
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
