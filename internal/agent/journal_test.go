package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/providers"
	_ "github.com/pawl/pawl/internal/providers/manual"
	"github.com/pawl/pawl/provider"
)

// journal returns everything in the run's folder.
func (r *rig) journal() string {
	var all strings.Builder
	err := filepath.WalkDir(r.run.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		all.Write(content)
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return all.String()
}

func TestResumeBuysNothingTwice(t *testing.T) {
	r := newRig(t, calls("read_file", `{"path":"a"}`, "run_tests", "{}"), calls("run_tests", "{}"), finish)
	ctx, interrupt := context.WithCancel(t.Context())
	task := r.task()
	tests := task.Tools[1].Run
	task.Tools[1].Run = func(ctx context.Context, arguments json.RawMessage) Result {
		if TurnOf(ctx) == 2 {
			interrupt()
			return Fail("killed")
		}
		return tests(ctx, arguments)
	}
	if _, err := r.model().Start(task).Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	r.reopen()
	r.play(r.task(), Stopped)
	r.wasAsked(3)
	r.hasRun("read_file a, run_tests, complete")
	if usage := r.run.State().Usage; usage.ModelCalls != 3 || usage.CostUSD != nil || len(r.audit()) != 4 || strings.Contains(r.journal(), "killed") {
		t.Errorf("usage %+v, audit %+v", usage, r.audit())
	}
}

func TestResumeRepeatsTheRecordedRefusal(t *testing.T) {
	r := newRig(t, finish)
	task := r.task()
	task.MaxTurns = 1
	c := r.model().Start(task)
	r.ends(c, Stopped)
	c.Refuse("failed after 0.3s")
	r.ends(c, OutOfTurns)
	r.reopen()
	c = r.model().Start(r.task())
	r.ends(c, Stopped)
	c.Refuse("failed after 0.4s")
	r.ends(c, Stopped)
	r.told(2, "0.3s")
}

func TestReplay(t *testing.T) {
	for want, change := range map[string]func(*Task){
		"": func(*Task) {},
		`task/1: message 1 of the request differs: recorded "the task", now "another"`: func(task *Task) { task.Prompt = "another" },
		"task/1: the system prompt or the tools differ":                                func(task *Task) { task.System = "another" },
		`task/1/1: the result of read_file differs: recorded "SUCCESS: text of a", now "SUCCESS: new"`: func(task *Task) {
			task.Tools[0].Run = func(context.Context, json.RawMessage) Result { return Succeed("new") }
		},
		"other/1: a request that the run got no reply to": func(task *Task) { task.ID = "other" },
	} {
		r := newRig(t, read("a"), calls("run_tests", "{}"), finish)
		r.play(r.task(), Stopped)
		r.use(r.store.Replay(r.run.History))
		r.provider = nil
		task := r.task()
		change(&task)
		if _, err := r.model().Start(task).Run(t.Context()); errors.Is(err, ErrNotRecorded) != (task.ID == "other") {
			t.Errorf("the replay ended with %v", err)
		}
		got := ""
		if difference, _ := FirstDifference(r.run); difference != nil {
			got = difference.String()
		}
		if got != want || strings.Contains(strings.Join(r.ran, " "), "run_tests") {
			t.Errorf("the difference is %q, want %q; the tools ran as %q", got, want, r.ran)
		}
		r.wasAsked(3)
	}
}

func TestAskIsAnsweredOnce(t *testing.T) {
	r := newRig(t, say("yes"))
	for range 2 {
		reply, err := r.model().Ask(t.Context(), "review", provider.Request{Messages: []provider.Message{{From: provider.User, Text: "?"}}})
		if err != nil || reply.Message.Text != "yes" {
			t.Fatalf("got %+v, %v", reply, err)
		}
	}
	r.wasAsked(1)
}

func TestAPersonCarriesRequests(t *testing.T) {
	r := newRig(t, finish)
	var err error
	if r.provider, err = providers.Open("manual", config.User{}); err != nil {
		t.Fatal(err)
	}
	answer := func(text string, asked ...string) {
		t.Helper()
		_, err := r.model().Start(r.task()).Run(t.Context())
		pending, ok := errors.AsType[*PendingError](err)
		if !ok || !errors.Is(err, provider.ErrPending) {
			t.Fatalf("got %v", err)
		}
		prompt, _ := os.ReadFile(pending.PromptFile)
		holds(t, string(prompt), asked...)
		if err := os.WriteFile(pending.ResponseFile, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		r.reopen()
	}
	answer(" \n", "the task", "<tool_call>", "- read_file:")
	answer("\ufeff<tool_call>{\"name\": \"read_file\",\r\n\"arguments\": {\"path\": \"a\"}}</tool_call>\r\n", "the task")
	answer("complete()", "# You replied", "# Result\n\nSUCCESS: text of a")
	r.play(r.task(), Stopped)
	if cost := r.run.State().Usage.CostUSD; cost == nil || *cost != 0 {
		t.Errorf("a person's answers cost %v", cost)
	}
}
