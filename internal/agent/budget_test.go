package agent

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/config"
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
	// Each text costs half a cent.
	r.reopen()
	if u, n := r.run.State().Usage, len(r.server.Embedded()); n < 140 || n > 200 || math.Abs(*u.CostUSD-0.005*float64(n)) > 1e-9 {
		t.Errorf("embedded %d texts, counted as %+v for $%v", len(r.server.Embedded()), u, *u.CostUSD)
	}
	r.play(r.task(), OverBudget)
}

// wander is a model that never ends its task, and reports so many tokens a reply.
func wander(tokens int) modeltest.Script {
	return func(request modeltest.Request) modeltest.Reply {
		reply := read(fmt.Sprint(request.Turn))
		reply.Usage = modeltest.Usage{Input: 10, Output: tokens}
		return reply
	}
}

func TestTheDefaultBudgetPausesTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		price  *providers.Price
		tokens int
	}{"$5": {&providers.Price{Output: 100}, 12_000}, "2 million tokens": {nil, 450_000}} {
		r := newRig(t)
		r.server.Play(wander(c.tokens))
		r.provider.Price = c.price
		for _, requests := range []int{4, 8} {
			_, err := r.model().Start(r.task()).Run(t.Context())
			if !errors.Is(err, ErrPaused) {
				t.Fatalf("%s: got %v", name, err)
			}
			holds(t, err.Error(), name, "pawl resume")
			r.wasAsked(requests)
			r.reopen()
		}
		if err := SetBudget(r.run, config.NoBudget); err != nil {
			t.Fatal(err)
		}
		r.play(r.task(), OutOfTurns)
	}
}

func TestAnAttemptThatWasSentCounts(t *testing.T) {
	for name, c := range map[string]struct {
		first modeltest.Reply
		lost  int
	}{
		"cut off":         {modeltest.Reply{Fault: modeltest.Cut}, 1},
		"empty":           {modeltest.Reply{Fault: modeltest.Empty}, 1},
		"gateway timeout": {modeltest.Reply{Status: 504, RetryAfter: "0.001"}, 1},
		"turned away":     {modeltest.Reply{Status: 429, RetryAfter: "0.001"}, 0},
	} {
		r := newRig(t)
		r.provider.Price = &providers.Price{Output: 10}
		r.server.Play(func(modeltest.Request) modeltest.Reply {
			if len(r.server.Requests()) == 1 {
				return c.first
			}
			return finish
		})
		r.play(r.task(), Stopped)
		if u := r.run.State().Usage; u.ModelCalls != 1 || u.LostAttempts != c.lost || math.Abs(*u.CostUSD-0.32*float64(c.lost)) > 0.001 {
			t.Errorf("%s: counted as %+v, for $%v", name, u, *u.CostUSD)
		}
	}
}

func TestLostAttemptsUseUpABudget(t *testing.T) {
	r := newRig(t, modeltest.Reply{Fault: modeltest.Cut})
	r.provider.Price, r.options.Budget = &providers.Price{Input: 3, Output: 10}, 0.5
	r.play(r.task(), OverBudget)
	allowed := 0
	for _, request := range r.server.Requests() {
		allowed += int(gjson.GetBytes(request.Body, "max_tokens").Int())
	}
	if spent := *r.run.State().Usage.CostUSD; allowed < 25_000 || allowed > 50_000 || spent > 0.5 {
		t.Errorf("allowed %d tokens, and counted $%v", allowed, spent)
	}
}

func TestAnAttemptCountsIfPawlDiesWaiting(t *testing.T) {
	r := newRig(t, finish)
	paying, err := r.model().newMeter("task/1", 1000, 0, nil)
	if err == nil {
		_, err = paying.Begin(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		r.reopen()
		r.play(r.task(), Stopped)
		if u := r.run.State().Usage; u.ModelCalls != 1 || u.LostAttempts != 1 {
			t.Errorf("counted as %+v", u)
		}
	}
}

func TestAReplyHasRoomToReason(t *testing.T) {
	r := newRig(t)
	r.provider.Price = &providers.Price{Input: 2, Output: 10}
	r.server.Play(func(request modeltest.Request) modeltest.Reply {
		if allowed := int(gjson.GetBytes(request.Body, "max_tokens").Int()); allowed < 40_000 {
			return modeltest.Reply{Fault: modeltest.Length, Usage: modeltest.Usage{Input: 10, Output: allowed}}
		}
		return finish
	})
	r.play(r.task(), Stopped)
	r.wasAsked(2)
}

func TestABoundThatTheServerRefusesIsLowered(t *testing.T) {
	r := newRig(t)
	r.provider.Price = &providers.Price{Input: 2, Output: 10}
	r.server.Play(func(request modeltest.Request) modeltest.Reply {
		if gjson.GetBytes(request.Body, "max_tokens").Int() > 16_384 {
			return modeltest.Reply{Status: 400, Text: "max_tokens is too large. This model supports at most 16384 completion tokens"}
		}
		return modeltest.Turns(read("a"), finish)(request)
	})
	r.play(r.task(), Stopped)
	r.wasAsked(3)
}
