package agent

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"
)

var (
	calls  = modeltest.Calls
	say    = modeltest.Say
	finish = calls("complete", "{}")
)

// A rig is a run, a scripted model over HTTP, and three tools that note how they were called.
type rig struct {
	t        *testing.T
	store    run.Store
	run      *run.Run
	server   *modeltest.Server
	provider *providers.Model
	options  ModelOptions
	ran      []string
}

func newRig(t *testing.T, replies ...modeltest.Reply) *rig {
	t.Helper()
	r := &rig{t: t, store: run.Store{Home: t.TempDir()}, server: modeltest.New(t, modeltest.Turns(replies...))}
	r.provider = r.server.Open(t)
	r.use(r.store.Create("fix", "", nil))
	return r
}

func (r *rig) use(opened *run.Run, err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
	r.run, r.ran = opened, nil
	r.t.Cleanup(func() { _ = opened.Close() })
}

// reopen reads the run back from disk, as resume does.
func (r *rig) reopen() {
	_ = r.run.Close()
	r.use(r.store.Open(r.run.ID))
}

func (r *rig) model() *Model { return NewModel(r.provider, r.run, r.options) }

func (r *rig) task() Task {
	tool := func(name string, answer func(path string) Result) Tool {
		return Tool{
			Tool: provider.Tool{Name: name, Parameters: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)},
			Run: func(_ context.Context, arguments json.RawMessage) Result {
				var a struct{ Path string }
				_ = json.Unmarshal(arguments, &a)
				r.ran = append(r.ran, strings.TrimSpace(name+" "+a.Path))
				return answer(a.Path)
			},
		}
	}
	tests := tool("run_tests", func(string) Result { return Fail("the tests did not pass") })
	tests.Recorded = true
	return Task{ID: "task", Job: "fix", System: "system", Prompt: "the task", Tools: []Tool{
		tool("read_file", func(path string) Result {
			if strings.HasPrefix(path, "big") {
				return Succeed("%s\n%s", path, strings.Repeat("a line of "+path+"\n", 400))
			}
			return Succeed("text of %s", path)
		}),
		tests,
		tool("complete", func(string) Result { return Result{Text: "SUCCESS: submitted", OK: true, Stop: true} }),
	}}
}

func (r *rig) ends(c *Conversation, want Reason) Ending {
	r.t.Helper()
	ending, err := c.Run(r.t.Context())
	if err != nil || ending.Reason != want {
		r.t.Fatalf("after %d turns: %+v, %v; want %q", c.Turns(), ending, err, want)
	}
	return ending
}

func (r *rig) play(task Task, want Reason) Ending {
	r.t.Helper()
	return r.ends(r.model().Start(task), want)
}

// told checks what the model heard in its nth request.
func (r *rig) told(n int, wanted ...string) {
	r.t.Helper()
	holds(r.t, r.server.Requests()[n-1].Last(), wanted...)
}

func (r *rig) hasRun(want string) {
	r.t.Helper()
	if got := strings.Join(r.ran, ", "); got != want {
		r.t.Errorf("the tools ran as %q, want %q", got, want)
	}
}

func (r *rig) wasAsked(want int) {
	r.t.Helper()
	if got := len(r.server.Requests()); got != want {
		r.t.Errorf("the model got %d requests, want %d", got, want)
	}
}

func (r *rig) audit() []run.Call {
	r.t.Helper()
	audit, err := Calls(r.run.History)
	if err != nil {
		r.t.Fatal(err)
	}
	return audit
}

func read(path string) modeltest.Reply { return calls("read_file", `{"path":"`+path+`"}`) }

func holds(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%.2000s", want, got)
		}
	}
}
