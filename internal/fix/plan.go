package fix

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/provider"
)

// What an estimate counts for a request: an ordinary first one at its cap, and a reply with some reasoning.
const (
	requestTokens = 2_000
	replyTokens   = 1_000
)

// DryRun runs the checks, and says what a run with these settings would do.
func DryRun(ctx context.Context, prover *proof.Prover, settings Settings) (*Plan, error) {
	started := time.Now()
	report, err := prover.Check(ctx, settings.Snapshot.Tree)
	if err != nil {
		return nil, err
	}
	if report.Undecided != "" {
		return nil, noAnswer(report.Undecided)
	}
	if err := proof.BrokenBase(report.Broken); err != nil {
		return nil, err
	}
	chosen, warnings, err := settings.choose(report.Findings)
	if err != nil {
		return nil, err
	}
	plan := &Plan{
		DryRun: true, Counts: Counts{Found: len(chosen), Skipped: len(chosen)}, Model: cmp.Or(settings.Model, providers.None),
		Checks: prover.Checks.Names(), Tests: append([]string{}, prover.Tests.Names()...), Rules: []PlannedRule{}, Findings: []PlannedEntry{},
		Warnings: append(append([]string{}, report.Dropped...), warnings...), Sandbox: prover.Sandbox(),
	}
	files, err := prover.Repo.Files(ctx, settings.Snapshot.Tree)
	if err != nil {
		return nil, err
	}
	uneditable := uneditableIn(files)
	made, err := runFixers(ctx, prover.Repo, prover, prover, files.Tree(), report.Findings, fixersOf(prover, chosen), settings.UnsafeEdits)
	if err != nil {
		return nil, err
	}
	plan.Warnings = append(plan.Warnings, made.Warnings...)
	wanted := map[string]bool{}
	for _, f := range chosen {
		wanted[f.ID] = settings.Rejected[f.ID] == ""
	}
	offered, _ := narrow(newSources(files), made.byFinding(), report.Findings, wanted)
	var forModel []finding.Finding
	rounds := 0
	for _, f := range chosen {
		_, rejected := settings.Rejected[f.ID]
		planned := PlannedEntry{Finding: f, HasEdit: !rejected && (settings.mayTry(f.Fix) || offered[f.ID] != nil)}
		planned.UnsafeEdit = !rejected && !planned.HasEdit && f.Fix != nil
		plan.add(planned)
		if planned.HasEdit {
			rounds = 1
		} else if !rejected && plan.Model != providers.None && uneditable(f.Path) == nil {
			forModel = append(forModel, f)
		}
	}
	slices.SortStableFunc(plan.Rules, func(a, b PlannedRule) int { return b.Found - a.Found })
	plan.addExamples(&settings, newSources(files), offered)
	for i, f := range plan.Findings {
		plan.Findings[i].Finding = settings.shown(f.Finding)
	}
	tasks, waves := estimateWaves(batches(forModel, codetools.NewOutline(files).ScopeOf))
	plan.Estimate = Estimate{Effort: Effort{CheckRuns: 1 + rounds + waves}, Requests: tasks, CheckSeconds: time.Since(started).Seconds()}
	plan.Estimate.InputTokens, plan.Estimate.OutputTokens = tasks*requestTokens, tasks*replyTokens
	if !prover.Tests.Empty() {
		plan.Estimate.TestRuns = plan.Estimate.CheckRuns
	}
	return plan, nil
}

// Price adds to the estimate what its requests cost, and the budget that a run would have. The model may be nil.
func (e *Estimate) Price(model *providers.Model, budget float64) {
	switch {
	case model == nil:
		e.CostUSD = new(0.0)
	case model.Price != nil:
		e.CostUSD = new(model.Price.Cost(provider.Usage{InputTokens: e.InputTokens, OutputTokens: e.OutputTokens}))
		e.BudgetUSD = max(cmp.Or(budget, agent.DefaultBudget), 0)
	case budget == 0:
		e.BudgetTokens = agent.DefaultTokens
	}
}

func (p *Plan) add(planned PlannedEntry) {
	p.Findings = append(p.Findings, planned)
	i := slices.IndexFunc(p.Rules, func(r PlannedRule) bool { return r.Rule == planned.Rule })
	if i < 0 {
		i, p.Rules = len(p.Rules), append(p.Rules, PlannedRule{Rule: planned.Rule})
	}
	if p.Rules[i].Found++; planned.HasEdit {
		p.Rules[i].WithEdit++
	}
}

func estimateWaves(all []*batch) (tasks, waves int) {
	byRule := map[string]int{}
	for _, b := range all {
		byRule[b.rule]++
		tasks++
	}
	for _, total := range byRule {
		needed := 0
		for done := (tally{}); done.hits < total; needed++ {
			done.hits += done.allowance()
		}
		waves = max(waves, needed)
	}
	return tasks, waves
}
