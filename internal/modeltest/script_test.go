package modeltest_test

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/provider"
)

const script = `
when times 1
status 429
retry-after 0.01

when task 'store\.go' turn 1
call click {"target":
    "first"}

when last 'ref=(?P<ref>\w+)' not turn 1
say pressing
say it
call click {"target": "${ref}"}
`

func TestScriptChoosesByTextAndTurn(t *testing.T) {
	play, err := modeltest.Parse(script)
	if err != nil {
		t.Fatal(err)
	}
	server := modeltest.New(t, play)
	model := server.Open(t)
	messages := []provider.Message{{From: provider.User, Text: "fix store.go"}}
	ask := func() (provider.Message, error) {
		reply, err := model.Generate(t.Context(), provider.Request{Messages: messages})
		return reply.Message, err
	}

	for turn, want := range []string{`{"target": "first"}`, `{"target": "e7"}`, `{"target": "e7"}`} {
		said, err := ask()
		if err != nil || len(said.Calls) != 1 || said.Calls[0].Arguments != want {
			t.Fatalf("turn %d: %+v, %v", turn+1, said, err)
		}
		// Only the latest turn is kept, as a bounded context would have it.
		messages = append(messages[:1], said, provider.Message{From: provider.ToolResult, CallID: said.Calls[0].ID, Text: "ref=e7"})
	}
	if requests := server.Requests(); len(requests) != 4 || requests[3].Turn != 3 {
		t.Errorf("got %d requests, the last of turn %d", len(requests), requests[len(requests)-1].Turn)
	}

	messages = messages[:2]
	if _, err := ask(); err == nil || !strings.Contains(err.Error(), "has no result") {
		t.Errorf("a call without a result: %v", err)
	}
	messages = []provider.Message{{From: provider.User, Text: "other"}}
	if _, err := ask(); err == nil || !strings.Contains(err.Error(), "no rule") {
		t.Errorf("an unscripted request: %v", err)
	}
}

func TestScriptErrors(t *testing.T) {
	for _, bad := range []string{"shout hi", "when turn x", "when task", "when task '('", "when mood good", "fault odd", "usage 1x"} {
		if _, err := modeltest.Parse(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
