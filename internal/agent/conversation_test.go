package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/provider"
)

func TestEveryCallIsAnsweredAndAudited(t *testing.T) {
	r := newRig(t,
		calls("read_file", `{"path":"a"}`, "run_tests", "", "delete_all", "{}", "read_file", `{"path": "b`),
		calls("complete", "{}", "read_file", `{"path":"late"}`))
	task := r.task()
	task.Tools[1].Run = func(context.Context, json.RawMessage) Result {
		time.Sleep(2 * time.Millisecond)
		return Result{Text: "ERROR: said to be fine \xff", OK: true}
	}
	if ending := r.play(task, Stopped); ending.Call.Name != "complete" {
		t.Errorf("stopped by %+v", ending.Call)
	}
	r.hasRun("read_file a, complete")
	r.told(2, "text of a", `unknown tool "delete_all"; the tools are read_file, run_tests, complete`, "not a valid JSON object")
	var got []string
	for _, call := range r.audit() {
		got = append(got, fmt.Sprintf("%s %d %s %v %t %.13s", call.Task, call.Turn, call.Tool, call.Arguments, call.Success, call.Result))
	}
	want := []string{
		"task 1 read_file map[path:a] true SUCCESS: text", "task 1 run_tests map[] false ERROR: said t",
		"task 1 delete_all map[] false ERROR: unknow", `task 1 read_file {"path": "b false ERROR: the ar`,
		"task 2 complete map[] true SUCCESS: subm", "task 2 read_file map[path:late] false ERROR: not ru",
	}
	if !slices.Equal(got, want) || r.audit()[1].DurationMS == 0 {
		t.Errorf("the audit is\n%s", strings.Join(got, "\n"))
	}
}

func TestARefusedClaimGoesBackAsEvidence(t *testing.T) {
	r := newRig(t, finish)
	c := r.model().Start(r.task())
	r.ends(c, Stopped)
	c.Refuse("TestTotal fails")
	r.ends(c, Stopped)
	r.told(2, "ERROR: TestTotal fails")
	if audit := r.audit(); len(audit) != 2 || audit[0].Success || !audit[1].Success {
		t.Errorf("the audit is %+v", audit)
	}
}

func TestWordsNeverEndATask(t *testing.T) {
	r := newRig(t, say("The fix is complete."))
	r.play(r.task(), NoAction)
	r.hasRun("")
	r.wasAsked(3)
	r.told(2, "no tool call", "read_file, run_tests, complete")
}

func TestATextAnswerCanBeRefused(t *testing.T) {
	r := newRig(t, say(" "), say("a plan"), say("a better plan"))
	task := r.task()
	task.TextAnswer = true
	c := r.model().Start(task)
	r.ends(c, Answered)
	c.Refuse("name the files")
	if ending := r.ends(c, Answered); ending.Text != "a better plan" {
		t.Errorf("the answer is %q", ending.Text)
	}
	r.told(3, "name the files")
}

func TestABadReplyCostsARetryOrATurn(t *testing.T) {
	cutCall := read("half")
	cutCall.Fault = modeltest.Length
	raw := func(message string) modeltest.Reply {
		return modeltest.Reply{Raw: `{"choices":[{"finish_reason":"stop","message":` + message + `}]}`}
	}
	for name, c := range map[string]struct {
		reply     modeltest.Reply
		told, ran string
	}{
		"no text":            {reply: raw(`{"content":null}`), told: "empty"},
		"a refusal":          {reply: modeltest.Reply{Fault: modeltest.Refusal, Text: "complete()"}, told: "declined"},
		"cut off in text":    {reply: modeltest.Reply{Fault: modeltest.Length, Text: "Let me"}, told: "cut off"},
		"cut off in a call":  {reply: cutCall, told: "cut off in this call"},
		"no body":            {reply: modeltest.Reply{Fault: modeltest.Empty}},
		"not JSON":           {reply: modeltest.Reply{Fault: modeltest.Garbage}},
		"half a body":        {reply: modeltest.Reply{Fault: modeltest.Cut, Text: "text"}},
		"too long a context": {reply: modeltest.Reply{Fault: modeltest.TooLong}},
		"cut off in a written call": {
			reply: modeltest.Reply{Fault: modeltest.Length, Text: `<tool_call>[{"name": "read_file", "path": "a"}, {"name": "read_file", "pa`},
			told:  "cut off in this call", ran: "read_file a, ",
		},
		"no id, and an object for arguments": {
			reply: raw(`{"tool_calls":[{"id":"","function":{"name":"read_file","arguments":{"path":"a"}}}]}`),
			told:  "text of a", ran: "read_file a, ",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, finish)
			r.server.Play(inOrder(r.server, c.reply, finish))
			r.play(r.task(), Stopped)
			r.hasRun(c.ran + "complete")
			r.told(2, c.told)
		})
	}
}

// inOrder answers by the number of the request, where Turns would not count a failed one.
func inOrder(server *modeltest.Server, replies ...modeltest.Reply) modeltest.Script {
	return func(modeltest.Request) modeltest.Reply { return replies[min(len(server.Requests()), len(replies))-1] }
}

func TestAProviderFailureIsAnError(t *testing.T) {
	r := newRig(t, modeltest.Reply{Status: 401})
	_, err := r.model().Start(r.task()).Run(t.Context())
	if known, ok := errors.AsType[*provider.Error](err); !ok || known.Kind != provider.Misconfigured {
		t.Errorf("got %v", err)
	}
}

func TestLoops(t *testing.T) {
	t.Run("the same call", func(t *testing.T) {
		r := newRig(t, read("a"))
		r.play(r.task(), Looping)
		r.wasAsked(6)
		r.told(4, "You are repeating yourself")
	})
	t.Run("two calls by turns", func(t *testing.T) {
		r := newRig(t, slices.Repeat([]modeltest.Reply{read("a"), read("b")}, 10)...)
		r.play(r.task(), Looping)
		r.wasAsked(7)
	})
	t.Run("the same refused claim", func(t *testing.T) {
		r := newRig(t, finish)
		c := r.model().Start(r.task())
		for range 6 {
			r.ends(c, Stopped)
			c.Refuse("still there")
		}
		r.ends(c, Looping)
	})
	t.Run("different failures get advice", func(t *testing.T) {
		r := newRig(t, calls("a", "{}"), calls("b", "{}"), calls("c", "{}"), finish)
		r.play(r.task(), Stopped)
		r.told(4, "Your last calls all failed")
	})
	t.Run("different reads are progress", func(t *testing.T) {
		r := newRig(t, finish)
		r.server.Play(func(request modeltest.Request) modeltest.Reply { return read(fmt.Sprint(request.Turn)) })
		r.play(r.task(), OutOfTurns)
		r.wasAsked(DefaultMaxTurns)
		if sent := r.server.Requests()[DefaultMaxTurns-1].Text(); strings.Contains(sent, "repeating") {
			t.Errorf("the model was told:\n%s", sent)
		}
	})
	t.Run("a task that may repeat", func(t *testing.T) {
		r := newRig(t, read("a"))
		task := r.task()
		task.MayRepeat, task.MaxTurns = true, 8
		r.play(task, OutOfTurns)
	})
}

func TestAJobsHooks(t *testing.T) {
	r := newRig(t, calls("read_file", `{"path":"hunter2"}`, "read_file", `{"path":"b"}`), calls("Complete", ""))
	task, page := r.task(), 0
	task.OneCall = true
	task.Trailer = func(context.Context) (string, error) { page++; return fmt.Sprint("page ", page), nil }
	task.Hold = func(call provider.Call) bool { return call.Name == "complete" }
	task.Redact = func(reply *provider.Reply) {
		reply.Raw = nil
		reply.Message.Calls[0].Arguments = strings.ReplaceAll(reply.Message.Calls[0].Arguments, "hunter2", "hidden")
	}
	r.play(task, Held)
	r.hasRun("read_file hidden")
	r.told(2, "one call a turn", "page 2")
	if sent := r.server.Requests()[1].Text(); strings.Contains(sent, "page 1") {
		t.Errorf("an old trailer was kept:\n%s", sent)
	}
	if strings.Contains(r.journal(), "hunter2") {
		t.Error("the journal holds the secret")
	}
}
