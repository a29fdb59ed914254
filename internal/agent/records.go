package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/provider"
)

// The kinds of record that this package writes, besides run.KindCall.
const (
	kindPrefix  = "model-prefix"
	kindRequest = "model-request"
	kindReply   = "model-reply"
	kindAttempt = "model-attempt"
	kindBatch   = "manual-batch"
	kindBudget  = "budget"
	// kindAllowance holds what had been spent when the default budget began.
	kindAllowance  = "allowance"
	kindDifference = "replay-difference"
)

// A prefix is what many requests open with. It is recorded once, under its hash.
type prefix struct {
	System string          `json:"system,omitempty"`
	Tools  []provider.Tool `json:"tools,omitempty"`
}

// A requestRecord names by hash what earlier records spell out, so a task's records grow linearly.
type requestRecord struct {
	Task      string          `json:"task"`
	Role      string          `json:"role,omitempty"`
	Sent      time.Time       `json:"sent"`
	Bytes     int             `json:"bytes"`
	MaxTokens int             `json:"max_tokens,omitempty"`
	Prefix    string          `json:"prefix"`
	Messages  []messageRecord `json:"messages"`
}

type messageRecord struct {
	Hash    string            `json:"hash"`
	Message *provider.Message `json:"message,omitempty"`
}

// An outcome is what came of a request: a reply, a fault that costs a turn, or no request at all.
type outcome struct {
	Reply        provider.Reply `json:"reply,omitzero"`
	CostUSD      *float64       `json:"cost_usd,omitempty"`
	Fault        provider.Kind  `json:"fault,omitempty"`
	FaultMessage string         `json:"fault_message,omitempty"`
	OverBudget   bool           `json:"over_budget,omitempty"`
	// Counted says that the request was counted as a call when an earlier attempt was lost.
	Counted bool `json:"counted,omitempty"`
}

// A callRecord is the audit of a call. A refusal is a second record with the same ID.
type callRecord struct {
	run.Call
	ID string `json:"id"`
}

// Asked reports whether a run has made any request.
func Asked(h *run.History) (bool, error) {
	openings, err := run.All[prefix](h, kindPrefix)
	return len(openings) > 0, err
}

// Calls returns each tool call of a run once, in order, with the result that the model was given.
func Calls(h *run.History) ([]run.Call, error) {
	records, err := run.All[callRecord](h, run.KindCall)
	calls, positions := []run.Call{}, map[string]int{}
	for _, record := range records {
		if i, again := positions[record.ID]; again && record.ID != "" {
			calls[i] = record.Call
			continue
		}
		positions[record.ID] = len(calls)
		calls = append(calls, record.Call)
	}
	return calls, err
}

func (m *Model) recordRequest(e exchange) error {
	opening := prefix{System: e.request.System, Tools: e.request.Tools}
	record := requestRecord{
		Task: e.request.Task, Role: e.request.Role, Sent: time.Now().UTC(),
		Bytes: requestSize(e.request), MaxTokens: e.request.MaxTokens, Prefix: hashOf(opening),
	}
	if !m.run.Has(kindPrefix, record.Prefix) {
		if err := m.run.Append(kindPrefix, record.Prefix, opening); err != nil {
			return err
		}
	}
	// A request that was sent before a crash or a failure is recorded again: it may differ.
	for _, message := range e.request.Messages {
		entry := messageRecord{Hash: hashOf(message)}
		if !e.journalled[entry.Hash] {
			entry.Message = &message
		}
		record.Messages = append(record.Messages, entry)
	}
	if err := m.run.Append(kindRequest, e.key, record); err != nil || e.journalled == nil {
		return err
	}
	for _, entry := range record.Messages {
		e.journalled[entry.Hash] = true
	}
	return nil
}

func hashOf(value any) string {
	sum := sha256.Sum256(encode(value))
	return hex.EncodeToString(sum[:8])
}

// encode is for values that are known to have a JSON form.
func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

func requestSize(request provider.Request) int { return len(encode(request)) }
