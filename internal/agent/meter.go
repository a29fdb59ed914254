package agent

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"
)

// An attemptRecord is written before each attempt at a request, so that one counts even if pawl dies waiting for it.
type attemptRecord struct {
	// Lost counts the attempts that were sent, and brought no whole reply.
	Lost int `json:"lost,omitempty"`
	// UnderWay is what the latest attempt counts as if it is lost too.
	UnderWay *run.Usage `json:"under_way,omitempty"`
}

// A meter is the providers.Meter of one request. The attempt that succeeds keeps its reservation until close.
type meter struct {
	model       *Model
	key         string
	size, bound int
	// sending is called before the first attempt.
	sending func(maxTokens int) error

	record attemptRecord
	held   *reservation
}

// newMeter counts the attempt that an earlier process left under way.
func (m *Model) newMeter(key string, size, bound int, sending func(int) error) (*meter, error) {
	t := &meter{model: m, key: key, size: size, bound: cmp.Or(bound, m.provider.MaxTokens), sending: sending}
	if _, err := m.run.Find(kindAttempt, key, &t.record); err != nil || t.record.UnderWay == nil {
		return t, err
	}
	return t, t.Failed(true)
}

func (t *meter) Begin(ctx context.Context) (int, error) {
	m := t.model
	held, err := m.budget.reserve(ctx, m.provider, t.size, t.bound)
	if err != nil {
		return 0, err
	}
	t.held = &held
	if sending := t.sending; sending != nil {
		if t.sending, err = nil, sending(held.maxTokens); err != nil {
			return 0, err
		}
	}
	t.record.UnderWay = new(lost(m.provider, held.most))
	return held.maxTokens, m.run.Append(kindAttempt, t.key, t.record)
}

func (t *meter) Failed(billed bool) error {
	defer t.close()
	if billed {
		if t.record.Lost++; t.record.Lost == 1 {
			t.record.UnderWay.ModelCalls = 1
		}
		if err := t.model.run.AddUsage(fmt.Sprintf("%s/lost/%d", t.key, t.record.Lost), *t.record.UnderWay); err != nil {
			return err
		}
	}
	t.record.UnderWay = nil
	return t.model.run.Append(kindAttempt, t.key, t.record)
}

func (t *meter) close() {
	if t.held != nil {
		t.model.budget.release(*t.held)
		t.held = nil
	}
}

// lost is the usage of an attempt whose reply did not say what it cost: the most that it could.
func lost(model *providers.Model, most provider.Usage) run.Usage {
	usage := run.Usage{LostAttempts: 1, LostTokens: most.InputTokens + most.OutputTokens}
	if model.Price != nil {
		usage.CostUSD = new(model.Price.Cost(most))
	}
	return usage
}
