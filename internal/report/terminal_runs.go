package report

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

var statusTones = map[run.Status]Tone{
	run.Done: Good, run.Waiting: Caution, run.Interrupted: Caution,
	run.Failed: Bad, run.Error: Bad, run.Damaged: Bad, run.Aborted: Faint,
}

// State draws where a run stands, what it cost, and what to do next.
func (t *Terminal) State(state run.State) {
	t.Field("Cost", cost(state.Usage))
	t.Field("Run", fmt.Sprintf("%s (%s) is %s", state.ID, state.Job, t.Paint(statusTones[state.Status], string(state.Status))))
	label := "Error"
	if state.Status == run.Waiting {
		label = "Reason" // It may only be a question.
	}
	t.Field(label, text.Safe(state.LastError))
	t.Next(state.Next)
}

// Runs draws a list of runs.
func (t *Terminal) Runs(runs []run.State) {
	if len(runs) == 0 {
		t.Printf("No runs. Start one with %s.\n", t.Paint(Command, "pawl fix"))
		return
	}
	rows := make([][]string, len(runs))
	for i, r := range runs {
		started, about := r.Started.Local().Format("2006-01-02 15:04"), r.Project
		if r.Status == run.Damaged {
			started, about = "", r.LastError
		}
		rows[i] = []string{text.Line(r.ID), text.Line(r.Job), t.Paint(statusTones[r.Status], string(r.Status)), started, text.Line(about)}
	}
	t.Table([]string{"run", "job", "status", "started", "project"}, rows)
}

// Calls draws a run's tool calls by task: in brief, or if verbose with whole arguments and results.
func (t *Terminal) Calls(calls []run.Call, verbose bool) {
	if len(calls) == 0 {
		t.Printf("No tool was called.\n")
	}
	var tasks []string
	byTask := map[string][]run.Call{}
	for _, call := range calls {
		if byTask[call.Task] == nil {
			tasks = append(tasks, call.Task)
		}
		byTask[call.Task] = append(byTask[call.Task], call)
	}
	for _, task := range tasks {
		t.Heading("Task %s", text.Line(task))
		for _, call := range byTask[task] {
			t.call(call, verbose)
		}
	}
}

func (t *Terminal) call(call run.Call, verbose bool) {
	tone, arguments := Good, text.Line(argumentsOf(call))
	if !call.Success {
		tone = Bad
	}
	if !verbose {
		arguments = text.Clip(arguments, BriefBytes)
	}
	t.Item(tone, "%s %s %s", t.Paint(Strong, text.Line(call.Tool)), arguments, t.Paint(Faint, strconv.FormatInt(call.DurationMS, 10)+"ms"))
	if verbose {
		t.Block(call.Result, 0)
	} else {
		opening, _, _ := strings.Cut(call.Result, "\n")
		t.Hang(Indent, t.Paint(Faint, text.Clip(text.Line(opening), BriefBytes)))
	}
}

func argumentsOf(call run.Call) string {
	if written, ok := call.Arguments.(string); ok {
		return written
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(call.Arguments) // They were decoded from JSON.
	return out.String()
}
