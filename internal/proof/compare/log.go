package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
)

// A Record is one line of a probe's log. One with a Key tells of a call; any other, of the function.
type Record struct {
	Function int `json:"function"`

	// Key stands for the whole input, and is the same on both sides and in every run.
	Key string `json:"key,omitempty"`
	// Input is the call, as the project's language would write it.
	Input string `json:"input,omitempty"`
	// Distance is 0 for a call that a test made, and grows with each thing that a variant changes.
	Distance int `json:"distance,omitempty"`
	// Seen is what happened, the most telling first.
	Seen []Observation `json:"seen,omitempty"`
	// Sites are those that the call reached, and Entered the other probed functions that it called.
	Sites   []int `json:"sites,omitempty"`
	Entered []int `json:"entered,omitempty"`
	// Outside marks an input that the function is not meant for: it failed with a type error or a panic.
	// It is left out if the old code says so.
	Outside bool `json:"outside,omitempty"`
	// Doubtful marks an input that callers may never give, as where no type is declared. If the old log
	// says so, a difference on it costs the grade but is no witness.
	Doubtful bool `json:"doubtful,omitempty"`
	// Faint is what callers may never notice, such as private state. A difference there too costs only the
	// grade. Each Aspect completes "they differ in", and each Text may be a hash.
	Faint []Observation `json:"faint,omitempty"`
	// Unsteady marks an input that gave two different results on one side.
	Unsteady bool `json:"unsteady,omitempty"`

	// Blind says what the probe could not see or survive, as in "it starts a process". It costs the grade.
	Blind string `json:"blind,omitempty"`
	// Began and Ended bracket a process's work on the function. One that began and did not end is not graded.
	Began bool `json:"began,omitempty"`
	Ended bool `json:"ended,omitempty"`
	// Exhaustive says that every value of the function's parameters was tried, however few those are.
	Exhaustive bool `json:"exhaustive,omitempty"`
}

// An Observation is one aspect of what a call did.
type Observation struct {
	// Aspect pairs it with its counterpart, as "result", "arguments" or "output".
	Aspect string `json:"aspect"`
	// Text can follow "before," in a sentence, as `returns []` or `raises ValueError("x")`.
	// A probe that shortens it must keep it distinct, with a hash of the whole.
	Text string `json:"text"`
}

// logs holds what one pass logged, by function.
type logs map[int]*functionLog

type functionLog struct {
	calls      map[string]*Record
	blind      string
	unfinished int
	exhaustive bool
}

// parse adds a log. A line that is torn, as when its process was killed, is passed over.
func (l logs) parse(content []byte) {
	for line := range bytes.Lines(content) {
		record := new(Record)
		if json.Unmarshal(line, record) != nil {
			continue
		}
		if l[record.Function] == nil {
			l[record.Function] = &functionLog{calls: map[string]*Record{}}
		}
		l[record.Function].add(record)
	}
}

// of returns a function's log, which may be empty.
func (l logs) of(function int) *functionLog { return cmp.Or(l[function], &functionLog{}) }

// add gives the same result in whatever order the records come.
func (f *functionLog) add(r *Record) {
	if r.Blind != "" && (f.blind == "" || r.Blind < f.blind) {
		f.blind = r.Blind
	}
	if r.Began {
		f.unfinished++
	}
	if r.Ended {
		f.unfinished--
	}
	f.exhaustive = f.exhaustive || r.Exhaustive
	if r.Key == "" {
		return
	}
	earlier := f.calls[r.Key]
	if earlier == nil {
		f.calls[r.Key] = r
		return
	}
	earlier.Distance, earlier.Input = min(earlier.Distance, r.Distance), min(earlier.Input, r.Input)
	earlier.Unsteady = earlier.Unsteady || r.Unsteady || !slices.Equal(earlier.Seen, r.Seen)
}
