package fleet

import (
	"slices"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/testsuite"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/fix"
)

func TestModelsWithNoPriceShareTheDefaultBudget(t *testing.T) {
	first, err := firstLeg(Plan{Fix: fix.Options{Model: "ollama", Budget: agent.DefaultBudget, AnyPrice: true}, Parallel: 1}, make([]Entry, 5))
	if err != nil {
		t.Fatal(err)
	}
	var shares []float64
	server := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	server.RegisterActivityWithOptions(func(work assignment) (Outcome, error) {
		options, err := (&attempt{Worker: &Worker{}, assignment: work}).options()
		if options.PricedBudget() != 0 || (options.Budget == 0) != (options.Model == "none") {
			t.Errorf("a repository is run with %+v", options.Options)
		}
		shares = append(shares, options.Budget)
		return Outcome{BudgetUsed: min(options.Budget, 2)}, err
	}, activity.RegisterOptions{Name: activityName})
	server.ExecuteWorkflow(campaign, first)
	if err := server.GetWorkflowError(); err != nil || !slices.Equal(shares, []float64{5, 3, 1, 0, 0}) {
		t.Errorf("the shares were %v: %v", shares, err)
	}
}
