package testrun

import (
	"bytes"
	"encoding/json"
	"path"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proc"
)

// An event is a line from one of the reporters that pawl gives to Python's, Ruby's and Node's runners.
type event struct {
	// Kind is result, or start followed by any number of end; or broken, lines or loaded, for a File.
	Kind    string
	Name    string
	File    string
	Outcome Outcome
	Output  string
	Lines   map[int]bool
}

// parseEvents returns the tests, and the events about files. A test that starts and never ends has
// failed, as it took the runner with it.
func parseEvents(content []byte, lastPrinted string) (verdicts []verdict, others []event) {
	started := map[string]int{}
	for line := range bytes.Lines(content) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if e.Outcome != Passed && e.Outcome != Skipped {
			e.Outcome = Failed
		}
		switch i, known := started[e.Name]; {
		case e.Kind == "result":
			verdicts = append(verdicts, verdict{name: e.Name, outcome: e.Outcome, output: e.Output})
		case e.Kind == "start":
			started[e.Name], verdicts = len(verdicts), append(verdicts, verdict{name: e.Name, id: e.Name})
		case e.Kind != "end":
			others = append(others, e)
		case known && verdicts[i].outcome != Failed:
			verdicts[i].outcome, verdicts[i].output = e.Outcome, e.Output
		}
	}
	for i, v := range verdicts {
		if v.outcome == "" {
			verdicts[i].outcome, verdicts[i].output = Failed, lastPrinted
		}
	}
	return verdicts, others
}

// readEvents records the tests, the files that did not load, and the lines that ran. blame reads a load error.
func (a *attempt) readEvents(result proc.Result, blame func(*attempt, string) finding.Problem) {
	a.eachOut("*.events", func(content []byte) {
		verdicts, others := parseEvents(content, result.Output())
		a.add(a.inFolder(verdicts)...)
		for _, e := range others {
			if e.Kind == "broken" {
				a.addBroken(path.Join(a.Dir, e.File), e.Output, blame(a, e.Output))
			} else if name, ok := a.loaded(e.File); ok {
				for line, ran := range e.Lines {
					a.coverLine(name, line, ran)
				}
			}
		}
	})
}
