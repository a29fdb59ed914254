package run

import (
	"time"
)

// A Status is where a run stands.
type Status string

// The statuses. Damaged is never recorded: only a listing shows it.
const (
	Running     Status = "running"
	Waiting     Status = "waiting"
	Done        Status = "done"
	Failed      Status = "failed"
	Error       Status = "error"
	Interrupted Status = "interrupted"
	Aborted     Status = "aborted"
	Damaged     Status = "damaged"
)

// Ended reports whether nothing can resume the run.
func (s Status) Ended() bool { return s == Done || s == Failed || s == Aborted }

// State is what every run says of itself, whatever its job.
type State struct {
	ID      string    `json:"run"`
	Job     string    `json:"job"`
	Status  Status    `json:"status"`
	Dir     string    `json:"dir"`
	Project string    `json:"project,omitempty"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	// Next is what the user should do now.
	Next      string `json:"next"`
	LastError string `json:"last_error"`
	Usage     Usage  `json:"usage"`
}

// A View is a job's account of a run. Embedding State makes one.
type View interface{ RunState() State }

// RunState implements View.
func (s State) RunState() State { return s }

// Usage counts what models cost.
type Usage struct {
	ModelCalls   int `json:"model_calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	CachedTokens int `json:"cached_tokens"`
	// Embeddings are counted apart from the fields above, and are part of CostUSD.
	EmbeddingCalls  int `json:"embedding_calls,omitempty"`
	EmbeddingTokens int `json:"embedding_tokens,omitempty"`
	// LostAttempts were sent, and brought no whole reply. LostTokens is the most that they can have used, and is part of CostUSD.
	LostAttempts int `json:"lost_attempts,omitempty"`
	LostTokens   int `json:"lost_tokens,omitempty"`
	// CostUSD is nil if the price of any call is unknown.
	CostUSD *float64 `json:"cost_usd"`
}

func (u Usage) plus(more Usage) Usage {
	sum := Usage{
		ModelCalls:   u.ModelCalls + more.ModelCalls,
		InputTokens:  u.InputTokens + more.InputTokens,
		OutputTokens: u.OutputTokens + more.OutputTokens,
		CachedTokens: u.CachedTokens + more.CachedTokens,

		EmbeddingCalls:  u.EmbeddingCalls + more.EmbeddingCalls,
		EmbeddingTokens: u.EmbeddingTokens + more.EmbeddingTokens,
		LostAttempts:    u.LostAttempts + more.LostAttempts,
		LostTokens:      u.LostTokens + more.LostTokens,
	}
	if u.CostUSD != nil && more.CostUSD != nil {
		sum.CostUSD = new(*u.CostUSD + *more.CostUSD)
	}
	return sum
}

// KindCall is the kind of the records that hold a Call.
const KindCall = "call"

// A Call is the audit record of one tool call.
type Call struct {
	Task string `json:"task"`
	Turn int    `json:"turn"`
	Tool string `json:"tool"`
	// Arguments is the model's JSON, or its text if that was not JSON.
	Arguments  any    `json:"arguments"`
	Result     string `json:"result"`
	Success    bool   `json:"success"`
	DurationMS int64  `json:"duration_ms"`
}

// The kinds of record that State is folded from.
const (
	kindStart    = "start"
	kindSettings = "settings"
	kindStatus   = "status"
	kindUsage    = "usage"
	kindWriting  = "writing-files"
	kindMoved    = "moved"
)

type startRecord struct {
	Job     string `json:"job"`
	Project string `json:"project,omitempty"`
}

type statusRecord struct {
	Status    Status `json:"status"`
	Next      string `json:"next,omitempty"`
	LastError string `json:"last_error,omitempty"`
}
