package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/app"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/fix/repeat"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/pullrequest"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

const (
	setupTimeout = time.Hour
	// maxListed keeps an outcome small; the counts of a repository are always whole.
	maxListed = 150
)

// An attempt is one try at one repository.
type attempt struct {
	*Worker
	assignment
	campaign, dir string
	// earlier is the last word of the attempts before this one.
	earlier Outcome
	repo    *git.Repo

	mu      sync.Mutex
	outcome Outcome
}

func (a *attempt) run(ctx context.Context) error {
	options, err := a.options()
	if err != nil {
		return err
	}
	if err := a.prepare(ctx); err != nil {
		return err
	}
	// Templates quote source, so they go from one repository to the next on the worker's disk.
	options.Shelf = repeat.Shelf(filepath.Join(campaignDir(a.App.Store, a.campaign), "templates"))
	local := *a.App
	local.Dir, local.Observer, local.Asker = a.repo.Dir, a.observe, nil
	if a.Plan.DryRun {
		plan, err := local.PlanFix(ctx, options)
		if err == nil {
			a.update(func(o *Outcome) { o.Counts = plan.Counts })
		}
		return discreet(err, false)
	}
	result, err := local.Fix(ctx, options)
	if err != nil {
		return discreet(err, result != nil)
	}
	if result.Status != run.Done {
		return failure.Usage("the model %s waits for a person", options.Model).Try("name one that answers by itself")
	}
	a.update(func(o *Outcome) { o.take(result, a.dir) })
	return a.publish(ctx, result)
}

var sandboxModes = []string{"off", "auto", "require"}

func (a *attempt) options() (app.FixOptions, error) {
	options := app.FixOptions{Options: a.Plan.Fix, SkipValidation: a.Plan.SkipValidation}
	options.Sandbox = sandboxModes[max(slices.Index(sandboxModes, a.Sandbox), slices.Index(sandboxModes, options.Sandbox), 0)]
	options.Model, options.Branch = cmp.Or(options.Model, providers.None), a.branch()
	if options.Budget > 0 || a.Broke {
		if options.Budget -= a.earlier.BudgetUsed; options.Budget < leastShare {
			options.Model, options.Budget = providers.None, 0
			a.update(func(o *Outcome) { o.Note = "the budget was spent, so no model was asked" })
		}
	}
	if a.Plan.Setup != "" && !slices.Contains(a.AllowedSetups, a.Plan.Setup) {
		return options, failure.Usage("this worker does not allow the campaign's set-up command").Try("start it with --allow-setup and that very command")
	}
	if a.Plan.Config == "" {
		return options, nil
	}
	project, err := config.ParseProject(config.FileName, []byte(a.Plan.Config), a.App.User)
	options.Config = &project
	return options, err
}

// branch is the same for every attempt, so that a repeated push replaces the earlier one.
func (a *attempt) branch() string {
	name := "pawl/fix-" + a.campaign
	if a.Plan.PR {
		name = pullrequest.DefaultBranch
	}
	if name = cmp.Or(a.Plan.Fix.Branch, name); a.Entry.Shared && a.Entry.Base != "" {
		name += "-" + unfitForFolder.ReplaceAllString(a.Entry.Base, "-")
	}
	return name
}

// passing matches what git says of a failure that may go away by itself.
var passing = regexp.MustCompile(`(?i)could not resolve|timed out|failed to connect|connection (reset|refused|closed)|early EOF|hung up|RPC failed|error: (429|5\d\d)|no space left`)

func (a *attempt) prepare(ctx context.Context) (err error) {
	a.update(func(o *Outcome) { o.Phase = "clone" })
	if err := os.RemoveAll(a.dir); err != nil {
		return err
	}
	if err := git.Clone(ctx, a.Entry.source(), a.Entry.Base, a.dir); err != nil && passing.MatchString(err.Error()) {
		return err
	} else if err != nil {
		return failure.Usage("%w", err).Try("check the URL, the branch and this worker's git credentials")
	}
	if a.repo, err = git.Open(ctx, a.dir); err != nil {
		return err
	}
	if a.Plan.PR {
		if err := pullrequest.Check(ctx, a.repo, pullrequest.Options{Branch: a.branch()}); err != nil {
			return err
		}
	}
	if a.Plan.Setup == "" {
		return nil
	}
	a.update(func(o *Outcome) { o.Phase = "setup" })
	done, err := proc.Run(ctx, proc.Command{
		Args: []string{"sh", "-c", a.Plan.Setup}, Dir: a.dir, Env: proc.ScrubbedEnv(a.App.User.Sandbox.Env...), Timeout: setupTimeout, Adopt: true,
	})
	if err != nil {
		return err
	}
	if done.ExitCode != 0 {
		summary := fmt.Sprintf("the set-up command exited %d", done.ExitCode)
		return private{summary, fmt.Errorf("%s: %s", summary, text.Clip(done.Output(), 2000))}
	}
	return a.repo.Disown(ctx)
}

// discreet keeps on the worker what tools and models said. Mistakes in the set-up quote no source.
func discreet(err error, started bool) error {
	for _, quoting := range []error{proof.ErrBrokenBase, fix.ErrNoAnswer} {
		if errors.Is(err, quoting) {
			return private{quoting.Error(), err}
		}
	}
	switch {
	case !started:
		return err
	case failure.ExitCode(err) == failure.ExitUnreachable:
		return private{"the model failed", err}
	}
	return private{"the run stopped", err}
}

func (a *attempt) publish(ctx context.Context, result *fix.Result) error {
	if result.Branch == nil || !a.Plan.Push && !a.Plan.PR {
		return nil
	}
	a.update(func(o *Outcome) { o.Phase = "push" })
	if !a.Plan.PR {
		err := pullrequest.Push(ctx, a.repo, *result.Branch, result.Head, result.Tip)
		a.update(func(o *Outcome) { o.Pushed = err == nil })
		return err
	}
	opened, err := a.App.Publish(ctx, result, pullrequest.Options{Branch: *result.Branch})
	if err == nil {
		a.update(func(o *Outcome) { o.Pushed, o.PullRequest = true, opened.URL })
	}
	return err
}

// cleanUp removes the checkouts, and the clone too unless it holds something that is nowhere else.
func (a *attempt) cleanUp(failed error) {
	if a.repo != nil {
		a.repo.Close()
		if _, _, err := checkout.Prune(a.App.Store.ProjectDir(a.repo.ID())); err != nil {
			a.App.Observer.Logf(run.Warning, "worker", "%v", err)
		}
	}
	a.update(func(o *Outcome) {
		if o.Branch != nil && !o.Pushed || failed == nil && o.Counts.Escalated+o.ByHand > 0 {
			return
		}
		if err := os.RemoveAll(a.dir); err == nil {
			o.Dir = ""
		}
	})
}

func (a *attempt) observe(event run.Event) {
	switch {
	case event.Type == run.PhaseEntered:
		a.update(func(o *Outcome) { o.Phase, o.Run = event.Phase, cmp.Or(event.Run, o.Run) })
	case event.Type == "" && event.Level != "":
		a.App.Observer.Logf(run.Debug, event.Component, "%s: %s", a.Entry.URL, event.Message)
	}
}

func (a *attempt) update(change func(*Outcome)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.outcome)
}

// sofar returns the outcome, with the cost that the run's journal has by now.
func (a *attempt) sofar() Outcome {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.outcome.Run == "" || cmp.Or(a.Plan.Fix.Model, providers.None) == providers.None {
		return a.outcome
	}
	if history, err := a.App.Store.Read(a.outcome.Run); err == nil {
		a.outcome.CostUSD, a.outcome.BudgetUsed = nil, a.earlier.BudgetUsed+agent.Spent(history)
		if cost := history.State().Usage.CostUSD; cost != nil && a.earlier.CostUSD != nil {
			a.outcome.CostUSD = new(*a.earlier.CostUSD + *cost)
		}
	}
	return a.outcome
}

func (o *Outcome) take(result *fix.Result, dir string) {
	o.Branch, o.Counts, o.Run, o.Dir = result.Branch, result.Counts, result.ID, dir
	if a := result.Adoption; a != nil {
		o.Marked, o.ByHand = a.Marked, len(a.ByHand)+len(a.Unmarked)
	}
	o.Rules = result.Rules[:min(len(result.Rules), maxListed)]
	for _, e := range result.Escalations[:min(len(result.Escalations), maxListed)] {
		o.Escalations = append(o.Escalations, Cause{Cause: e.Cause, Rule: e.Rule, Obligation: e.Obligation, Findings: len(e.Findings), Repos: 1})
	}
}
