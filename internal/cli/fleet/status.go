package fleet

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/run"
)

// Pending is the status of a repository that no worker has taken yet.
const Pending run.Status = "pending"

// Status is the account of a campaign.
type Status struct {
	Campaign string     `json:"campaign"`
	Status   run.Status `json:"status"`
	Repos    []Repo     `json:"repos"`
	// The rest are totals over the repositories.
	Counts      fix.Counts       `json:"counts"`
	Rules       []fix.RuleCounts `json:"rules"`
	Escalations []Cause          `json:"escalations"`
	// CostUSD is nil if any price is unknown.
	CostUSD *float64 `json:"cost_usd"`
}

// A Repo is where one repository stands: pending, running, done, failed or aborted.
type Repo struct {
	URL      string     `json:"url"`
	Base     string     `json:"base,omitempty"`
	Status   run.Status `json:"status"`
	Attempts int        `json:"attempts"`
	Error    string     `json:"error"`
	Outcome
}

// Ended reports whether the campaign is over.
func (s *Status) Ended() bool { return s.Status.Ended() }

// Count returns how many repositories have one of these statuses.
func (s *Status) Count(statuses ...run.Status) (n int) {
	for _, repo := range s.Repos {
		if slices.Contains(statuses, repo.Status) {
			n++
		}
	}
	return n
}

func (s *Status) sumUp() {
	rules, causes := map[string]fix.RuleCounts{}, map[Cause]Cause{}
	s.CostUSD = new(0.0)
	for _, repo := range s.Repos {
		s.Counts = s.Counts.Plus(repo.Counts)
		if repo.CostUSD == nil && repo.Worker != "" {
			s.CostUSD = nil
		} else if s.CostUSD != nil && repo.CostUSD != nil {
			*s.CostUSD += *repo.CostUSD
		}
		for _, r := range repo.Rules {
			rules[r.Rule] = fix.RuleCounts{Rule: r.Rule, Counts: rules[r.Rule].Plus(r.Counts)}
		}
		for _, c := range repo.Escalations {
			key := Cause{Cause: c.Cause, Rule: c.Rule, Obligation: c.Obligation}
			c.Findings, c.Repos = c.Findings+causes[key].Findings, c.Repos+causes[key].Repos
			causes[key] = c
		}
	}
	s.Rules, s.Escalations = slices.AppendSeq([]fix.RuleCounts{}, maps.Values(rules)), slices.AppendSeq([]Cause{}, maps.Values(causes))
	slices.SortFunc(s.Rules, func(a, b fix.RuleCounts) int { return cmp.Or(b.Found-a.Found, cmp.Compare(a.Rule, b.Rule)) })
	slices.SortFunc(s.Escalations, func(a, b Cause) int {
		return cmp.Or(b.Findings-a.Findings, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Obligation, b.Obligation))
	})
}
