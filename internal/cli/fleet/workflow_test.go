package fleet

import (
	"testing"

	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// storedHistory is of a released version, and is never recorded again: add another beside it.
const storedHistory = "testdata/campaign-v1.json"

func TestAStoredHistoryReplays(t *testing.T) {
	replay := func(code func(workflow.Context, leg) error) error {
		replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DisableDeadlockDetection: true})
		if err != nil {
			t.Fatal(err)
		}
		replayer.RegisterWorkflowWithOptions(code, workflow.RegisterOptions{Name: workflowName})
		return replayer.ReplayWorkflowHistoryFromJSONFile(logger{}, storedHistory)
	}
	if err := replay(campaign); err != nil {
		t.Error(err)
	}
	if replay(func(ctx workflow.Context, l leg) error { l.Next++; return campaign(ctx, l) }) == nil {
		t.Error("a workflow that skips a repository replays too")
	}
}
