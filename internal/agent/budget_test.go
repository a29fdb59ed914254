package agent

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/provider"
)

// aDollarAThousand makes tokens easy to count.
var aDollarAThousand = &providers.Price{Input: 1000, Output: 1000}

func TestABudgetNeedsAPrice(t *testing.T) {
	r := newRig(t, finish)
	r.options.Budget = 1
	_, err := r.model().Start(r.task()).Run(t.Context())
	if err == nil || CheckBudget(r.provider, 1) == nil || CheckBudget(r.provider, 0) != nil {
		t.Fatalf("got %v", err)
	}
	holds(t, err.Error(), "price of scripted is unknown")
	r.wasAsked(0)
}

func TestTooSmallABudgetBuysNothing(t *testing.T) {
	r := newRig(t, finish)
	r.provider.Price, r.options.Budget = aDollarAThousand, 0.01
	r.play(r.task(), OverBudget)
	if _, err := r.model().Ask(t.Context(), "ask", provider.Request{}); !errors.Is(err, ErrOverBudget) {
		t.Errorf("got %v", err)
	}
	r.wasAsked(0)
}

func TestTasksSideBySideKeepToOneBudget(t *testing.T) {
	for _, budget := range []float64{1, 7, 40} {
		r := newRig(t, finish)
		// The model writes all that it is allowed to, up to 1,000 tokens.
		r.server.Play(func(request modeltest.Request) modeltest.Reply {
			reply := calls("unknown", fmt.Sprintf(`{"n":%d}`, request.Turn))
			reply.Usage = modeltest.Usage{Input: len(request.Body) / 3, Output: min(int(gjson.GetBytes(request.Body, "max_tokens").Int()), 1000)}
			return reply
		})
		r.provider.Price, r.options.Budget = aDollarAThousand, budget
		model := r.model()
		var tasks sync.WaitGroup
		for i := range 8 {
			task := r.task()
			task.ID, task.MaxTurns = fmt.Sprint(i), 100
			tasks.Go(func() {
				if ending, err := model.Start(task).Run(t.Context()); err != nil || ending.Reason != OverBudget {
					t.Errorf("got %+v, %v", ending, err)
				}
			})
		}
		tasks.Wait()
		if spent := *r.run.State().Usage.CostUSD; spent > budget || spent < budget*0.7 {
			t.Errorf("spent $%.2f of $%.2f", spent, budget)
		}
	}
}

func TestEmbeddingsAndRepliesKeepToOneBudget(t *testing.T) {
	r := newRig(t, finish)
	r.provider.Price, r.options.Budget = aDollarAThousand, 1
	model, texts := r.model(), slices.Repeat([]string{"a"}, 70)
	var searches sync.WaitGroup
	for range 8 {
		searches.Go(func() {
			if err := model.Embed(t.Context(), r.provider, texts, func(string, []float32) {}); err != nil && !errors.Is(err, ErrOverBudget) {
				t.Error(err)
			}
		})
	}
	searches.Wait()
	// Each search is two requests, and $0.35.
	r.reopen()
	if u := r.run.State().Usage; len(r.server.Embedded()) != 140 || u.EmbeddingCalls != 4 || u.EmbeddingTokens != 700 || math.Abs(*u.CostUSD-0.7) > 1e-9 {
		t.Errorf("embedded %d texts, counted as %+v for $%v", len(r.server.Embedded()), u, *u.CostUSD)
	}
	r.play(r.task(), OverBudget)
}
