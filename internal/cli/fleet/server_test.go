//go:build full

package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/testkit"
)

// campaignOf runs a campaign of n entries on a real server, with another activity.
func campaignOf(t *testing.T, n int, plan Plan, activity func(context.Context, assignment) (Outcome, error)) (*cluster, *Status) {
	testkit.Need(t, "temporal")
	record, err := newRecord(run.Store{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	c, err := record.serve(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	stop, err := (&Worker{Queue: DefaultQueue, Slots: MaxParallel}).start(c, activity)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	entries := make([]Entry, n)
	for i := range entries {
		entries[i].URL = fmt.Sprintf("https://git.example.com/platform/team-%s/service-%d.git", run.NewID(), i)
	}
	if err := c.launch(t.Context(), record.ID, DefaultQueue, plan, entries); err != nil {
		t.Fatal(err)
	}
	status, err := c.watch(t.Context(), record.ID, func(*Status) {})
	if err != nil {
		t.Fatal(err)
	}
	return c, status
}

func TestTenThousandEntriesStayWithinTemporalsLimits(t *testing.T) {
	const n = 10_000
	outcome := Outcome{Branch: new("pawl/fix"), Counts: fix.Counts{Found: 20, Fixed: 20}, Worker: "quick", CostUSD: new(0.0)}
	for i := range 20 {
		outcome.Rules = append(outcome.Rules, fix.RuleCounts{Rule: fmt.Sprint("rule-", i), Counts: fix.Counts{Found: 1, Fixed: 1}})
	}
	c, status := campaignOf(t, n, Plan{Parallel: 200}, func(context.Context, assignment) (Outcome, error) { return outcome, nil })
	if status.Status != run.Done || status.Count(run.Done) != n || status.Counts.Fixed != 20*n {
		t.Fatalf("the campaign is %s, with %d done and %+v", status.Status, status.Count(run.Done), status.Counts)
	}
	legs, mostEvents, mostBytes, largestEvent := 0, 0, 0, 0
	for runID := ""; legs == 0 || runID != ""; legs++ {
		history := c.client.GetWorkflowHistory(t.Context(), status.Campaign, runID, false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		events, bytes := 0, 0
		for ; history.HasNext(); events++ {
			event, err := history.Next()
			if err != nil {
				t.Fatal(err)
			}
			if events == 0 {
				runID = event.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
			}
			bytes, largestEvent = bytes+proto.Size(event), max(largestEvent, proto.Size(event))
		}
		mostEvents, mostBytes = max(mostEvents, events), max(mostBytes, bytes)
	}
	t.Logf("%d legs; at most %d events and %d bytes in one; the largest event has %d bytes", legs, mostEvents, mostBytes, largestEvent)
	// These are where Temporal begins to warn; it refuses at four or five times as much.
	if legs != n/legLength || mostEvents > 10_240 || mostBytes > 10<<20 || largestEvent > 512<<10 {
		t.Error("a limit was passed")
	}
}

func TestTheCapTheBudgetAndTheRetriesAreBounded(t *testing.T) {
	var mu sync.Mutex
	var underWay, most, seen int
	var spent float64
	_, status := campaignOf(t, 12, Plan{Parallel: 3, Fix: fix.Options{Budget: 1}}, func(_ context.Context, work assignment) (Outcome, error) {
		mu.Lock()
		underWay, seen = underWay+1, seen+1
		most, spent = max(most, underWay), spent+min(work.Plan.Fix.Budget, 0.15)
		number := seen
		mu.Unlock()
		time.Sleep(300 * time.Millisecond)
		mu.Lock()
		defer mu.Unlock()
		underWay--
		outcome := Outcome{Worker: "quick", CostUSD: new(min(work.Plan.Fix.Budget, 0.15))}
		switch number {
		case 1:
			return outcome, temporal.NewNonRetryableApplicationError("missing", "repository", nil, outcome)
		case 12:
			return outcome, errors.New("a passing fault")
		}
		return outcome, nil
	})
	if most > 3 || spent > 1+1e-9 || spent < 0.9 || seen != 13 || status.Count(run.Failed) != 1 || status.Count(run.Done) != 11 {
		t.Errorf("%d at once spent %v in %d attempts: %+v", most, spent, seen, status.Repos)
	}
}
