// Package fleet runs pawl fix on many repositories, on Temporal: a workflow for each campaign, and an
// activity for each repository. Temporal owns the queue, the retries and the loss of workers.
//
// What passes through Temporal is URLs, options and counts. Source text and secrets stay on the workers.
package fleet

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/fix"
)

// The names that stored histories know the workflow and its activity by.
const (
	workflowName = "pawl-campaign"
	activityName = "pawl-fix"
)

// DefaultQueue is the task queue of a cluster's campaigns and workers.
const DefaultQueue = "pawl"

// MaxParallel is the most repositories that a campaign can have under way.
const MaxParallel = legLength

// A Plan is what a campaign does in every repository.
type Plan struct {
	// Fix holds the budget of the whole campaign.
	Fix            fix.Options `json:"fix"`
	SkipValidation bool        `json:"skip_validation,omitempty"`
	DryRun         bool        `json:"dry_run,omitempty"`
	// Config is a pawl.yaml that stands in for each repository's own.
	Config string `json:"config,omitempty"`
	// Setup installs a clone's dependencies, on a worker that allows this very command.
	Setup string `json:"setup,omitempty"`
	Push  bool   `json:"push,omitempty"`
	PR    bool   `json:"pr,omitempty"`
	// Parallel is the most repositories at once.
	Parallel int `json:"parallel"`
}

// A leg is the input of one run of the workflow. A campaign takes several, to keep each history short.
type leg struct {
	Plan Plan `json:"plan"`
	// List holds every entry, packed, and Next is the first that this leg is to start.
	List []byte `json:"list"`
	Next int    `json:"next"`
	// SpentUSD is what earlier legs cost.
	SpentUSD float64 `json:"spent_usd"`
}

// An assignment is the input of one activity. Its plan's budget is the repository's share.
type assignment struct {
	Entry Entry `json:"entry"`
	Plan  Plan  `json:"plan"`
	// Broke says that the campaign's budget is spent, so that only the linters' edits are tried.
	Broke bool `json:"broke,omitempty"`
}

// An Outcome is what a worker says of a repository. It is also the detail of a failure and of a heartbeat.
type Outcome struct {
	// Branch is nil if nothing was fixed.
	Branch      *string          `json:"branch"`
	Counts      fix.Counts       `json:"counts"`
	Rules       []fix.RuleCounts `json:"rules,omitempty"`
	Escalations []Cause          `json:"escalations,omitempty"`
	// Marked counts the findings that an adoption hid, and ByHand the configs and findings that it left to a person.
	Marked int `json:"marked,omitempty"`
	ByHand int `json:"by_hand,omitempty"`
	// CostUSD counts every attempt, and is nil if a price is unknown.
	CostUSD *float64 `json:"cost_usd"`
	// BudgetUsed is CostUSD, with the tokens that have no price counted as the default budget counts them.
	BudgetUsed float64 `json:"budget_used,omitempty"`
	// Worker, Dir and Run say where the result is kept.
	Worker      string `json:"worker,omitempty"`
	Dir         string `json:"dir,omitempty"`
	Run         string `json:"run,omitempty"`
	Pushed      bool   `json:"pushed"`
	PullRequest string `json:"pull_request,omitempty"`
	// Phase is what a running attempt is doing, and Note qualifies a finished one.
	Phase string `json:"phase,omitempty"`
	Note  string `json:"note,omitempty"`
}

// A Cause counts the escalated findings that have one cause. Their reasons quote code, and stay on the worker.
type Cause struct {
	Cause      fix.Cause `json:"cause"`
	Rule       string    `json:"rule"`
	Obligation string    `json:"obligation,omitempty"`
	Findings   int       `json:"findings"`
	Repos      int       `json:"repos"`
}

// Temporal refuses a payload of 2 MB, and each activity's input holds the config.
const (
	maxListBytes   = 1 << 20
	maxConfigBytes = 16 << 10
)

func firstLeg(plan Plan, entries []Entry) (leg, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := json.NewEncoder(packer).Encode(entries); err != nil {
		return leg{}, err
	}
	if err := packer.Close(); err != nil {
		return leg{}, err
	}
	switch {
	case packed.Len() > maxListBytes:
		return leg{}, failure.Usage("a list of %d repositories is too large for one campaign", len(entries)).Try("split it")
	case len(plan.Config) > maxConfigBytes:
		return leg{}, failure.Usage("the config is larger than %d kB", maxConfigBytes>>10).Try("move its commands into scripts on the workers")
	}
	return leg{Plan: plan, List: packed.Bytes()}, nil
}

func (l leg) entries() (entries []Entry, err error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(l.List))
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(unpacker)
	if err != nil {
		return nil, err
	}
	return entries, json.Unmarshal(content, &entries)
}
