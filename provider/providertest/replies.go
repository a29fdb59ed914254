package providertest

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawl/pawl/provider"
)

// patience ends a test whose provider hangs. It is not a measure of speed.
const patience = 2 * time.Minute

const someText = "Schön: \"a\" < b && c\\d\n日本語"

var someCalls = []provider.Call{
	{ID: "call00001", Name: "read_file", Arguments: `{"path":"dir/naïve \"a\".go","line":12}`},
	{ID: "call00002", Name: "read_file", Arguments: `{"path":"b.go"}`},
	{ID: "call00003", Name: "list_files", Arguments: `{}`},
}

// The words that a backend must receive have no character that a wire format would escape.
const (
	systemWords = "You are under test"
	taskWords   = "Mend the fence"
)

func newRequest(task string) provider.Request {
	return provider.Request{
		Job: "fix", Role: "fixer", Run: "run", Task: task, System: systemWords,
		Messages: []provider.Message{{From: provider.User, Text: taskWords}},
	}
}

var someTools = []provider.Tool{
	{Name: "read_file", Description: "Read a file.", Parameters: json.RawMessage(
		`{"type":"object","properties":{"path":{"type":"string"},"line":{"type":"integer"}},"required":["path"]}`)},
	{Name: "list_files", Description: "List the files.", Parameters: json.RawMessage(`{"type":"object","properties":{}}`)},
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func (s suite) info(t *testing.T) {
	stage := s.stage(t, Scene{})
	if info := stage.Provider.Info(); info.Name == "" || strings.Contains(info.Name, ":") || info.Description == "" {
		t.Errorf("Info() = %+v, want a description and a name without a colon", info)
	}
}

func (s suite) validate(t *testing.T) {
	stage := s.stage(t, Scene{Text: someText})
	if err := stage.Provider.Validate(bounded(t)); err != nil {
		t.Errorf("Validate: %v", err)
	}
	if n := len(stage.Received()); n != 0 {
		t.Errorf("Validate made %d requests to generate", n)
	}
}

func (s suite) text(t *testing.T) {
	usage := provider.Usage{InputTokens: 1200, OutputTokens: 34, CachedTokens: 1000}
	stage := s.stage(t, Scene{Text: someText, Usage: usage})
	reply, err := stage.Provider.Generate(bounded(t), newRequest("task"))
	if err != nil {
		t.Fatalf("Generate: %v", err)
	}
	if got := strings.TrimSpace(reply.Message.Text); got != someText || reply.Stop != provider.Finished || len(reply.Message.Calls) != 0 {
		t.Errorf("got %+v, want the text %q and a finished reply", reply, someText)
	}
	// A backend may count nothing, or know of no cache.
	uncached := provider.Usage{InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens}
	if !slices.Contains([]provider.Usage{usage, uncached, {}}, reply.Usage) {
		t.Errorf("usage is %+v, want %+v", reply.Usage, usage)
	}
	wantReceived(t, stage, systemWords, taskWords)
}

func (s suite) concurrent(t *testing.T) {
	stage, ctx := s.stage(t, Scene{Text: someText}), bounded(t)
	var all sync.WaitGroup
	for i := range 3 {
		all.Go(func() {
			reply, err := stage.Provider.Generate(ctx, newRequest(fmt.Sprint("task", i)))
			if err != nil || strings.TrimSpace(reply.Message.Text) != someText {
				t.Errorf("got %q, %v; want %q", reply.Message.Text, err, someText)
			}
		})
	}
	all.Wait()
}

// calls answers each call until the model ends. A provider may hand over a reply's calls one at a time.
func (s suite) calls(t *testing.T, want []provider.Call) {
	stage, ctx := s.stage(t, Scene{Calls: want, Reasoning: "First I will look."}), bounded(t)
	request := newRequest("task")
	request.Tools = someTools
	var results []string
	for left := want; ; {
		reply, err := stage.Provider.Generate(ctx, request)
		if err != nil {
			t.Fatalf("Generate, with %d calls still to come: %v", len(left), err)
		}
		if len(reply.Message.Calls) == 0 {
			if len(left) > 0 || strings.TrimSpace(reply.Message.Text) != LastWords {
				t.Fatalf("got the text %q with %d calls still to come, want %q after all", reply.Message.Text, len(left), LastWords)
			}
			break
		}
		message := journalled(t, reply.Message, len(results))
		request.Messages = append(request.Messages, message)
		for _, call := range message.Calls {
			if len(left) == 0 || !sameCall(call, left[0]) {
				t.Fatalf("got the call %+v, want the first of %+v", call, left)
			}
			left = left[1:]
			results = append(results, fmt.Sprint("Result number ", len(results)+1))
			request.Messages = append(request.Messages, provider.Message{
				From: provider.ToolResult, CallID: call.ID, Tool: call.Name, Text: results[len(results)-1], Failed: len(results) == 2,
			})
		}
	}
	wantReceived(t, stage, append(results, "read_file", "List the files.", stage.Signature)...)
}

// journalled returns a message as pawl gives it back: with ids, and after a trip through JSON.
func journalled(t *testing.T, m provider.Message, earlierCalls int) (back provider.Message) {
	data, err := json.Marshal(m)
	if err == nil {
		err = json.Unmarshal(data, &back)
	}
	if err != nil {
		t.Fatalf("the reply cannot be journalled: %v", err)
	}
	back.From = provider.Assistant
	for i := range back.Calls {
		if back.Calls[i].ID == "" {
			back.Calls[i].ID = fmt.Sprintf("call%05d", earlierCalls+i+1)
		}
	}
	return back
}

func sameCall(a, b provider.Call) bool {
	var first, second any
	return a.Name == b.Name && json.Unmarshal([]byte(a.Arguments), &first) == nil &&
		json.Unmarshal([]byte(b.Arguments), &second) == nil && reflect.DeepEqual(first, second)
}

// wantReceived checks the backend's last request.
func wantReceived(t *testing.T, stage Stage, phrases ...string) {
	t.Helper()
	received := stage.Received()
	if len(received) == 0 {
		t.Fatal("the backend received nothing")
	}
	for _, phrase := range phrases {
		if last := received[len(received)-1]; !strings.Contains(last, phrase) {
			t.Errorf("the backend did not receive %q in:\n%s", phrase, last)
		}
	}
}
