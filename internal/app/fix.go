package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/fix/repeat"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
)

// FixOptions are a run's options, with Paths as typed, and what is needed only to start it.
// An empty Model or a zero Budget means that of the user's config.
type FixOptions struct {
	fix.Options
	// From names a saved report.
	From string
	// Shelf, if set, shares the templates of proved fixes with other runs.
	Shelf repeat.Shelf
	// Config, if set, stands in for the project's pawl.yaml.
	Config                        *config.Project
	RetryRejected, SkipValidation bool
}

// PlanFix says what Fix would do, and makes no run.
func (a *App) PlanFix(ctx context.Context, options FixOptions) (*fix.Plan, error) {
	project, settings, err := a.prepareFix(ctx, options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	model, err := a.readyModel(ctx, settings.Model, settings.PricedBudget(), true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = model.Close() }()
	a.Observer.Emit(run.Event{Type: run.PhaseEntered, Phase: "baseline", Message: "Running the checks"})
	plan, err := fix.DryRun(ctx, project.Prover, settings)
	if err == nil {
		plan.Estimate.Price(model, settings.Budget)
		a.Observer.Emit(run.Event{Type: run.WorkflowCompleted, Phase: "baseline"})
	}
	return plan, err
}

// Fix makes a run and carries it out. It returns a result with an error if the run can be resumed.
func (a *App) Fix(ctx context.Context, options FixOptions) (*fix.Result, error) {
	project, settings, err := a.prepareFix(ctx, options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	if err := a.admit(project, settings.Model != providers.None); err != nil {
		return nil, err
	}
	model, err := a.readyModel(ctx, settings.Model, settings.PricedBudget(), options.SkipValidation)
	if err != nil {
		return nil, err
	}
	defer func() { _ = model.Close() }()
	if err := a.checkEmbedder(); err != nil && model != nil {
		return nil, err
	}
	r, err := a.Store.Create("fix", project.Repo.Dir, settings)
	if err != nil {
		return nil, err
	}
	unusable := false
	view, err := a.drive(ctx, r, func(ctx context.Context, a *App, r *run.Run) error {
		return a.withParts(r, project, model, settings, func(j *fix.Job) error {
			j.Shelf = options.Shelf
			err := j.Work(ctx)
			unusable = failure.IsUsage(err) && !j.Started()
			return err
		})
	})
	if unusable {
		// The user must change something first, and a resumed run would not see that.
		return nil, errors.Join(err, project.Repo.Forget(ctx, r.ID), a.Store.Remove(r.ID))
	}
	result, _ := view.(*fix.Result)
	return result, err
}

func (a *App) prepareFix(ctx context.Context, options FixOptions) (*Project, fix.Settings, error) {
	project, err := a.OpenProject(ctx, ProjectOptions{Sandbox: options.Sandbox, Config: options.Config})
	if err != nil {
		return nil, fix.Settings{}, err
	}
	settings, err := a.fixSettings(ctx, project, options)
	if err != nil {
		project.Close()
	}
	return project, settings, err
}

func (a *App) fixSettings(ctx context.Context, project *Project, options FixOptions) (s fix.Settings, err error) {
	s = fix.Settings{Options: options.Options, Snapshot: project.Snapshot, Config: project.Config, Judges: project.Checks.Judges()}
	s.Model, s.Budget = cmp.Or(s.Model, a.User.Model, providers.None), a.budgetOr(s.Budget)
	if err := project.Checks.Require(); err != nil {
		return s, err
	}
	if s.Paths, err = a.ProjectPaths(project, s.Paths); err != nil {
		return s, err
	}
	if s.Branch != "" {
		if err := requireNewBranch(ctx, project, s.Branch); err != nil {
			return s, err
		}
	} else if err := project.Repo.CheckBranchName(ctx, "pawl/fix-run"); err != nil {
		return s, err
	}
	// A saved report's edits fit the files as they are.
	if options.From == "" || s.Adopt {
		if err := project.unmark(ctx, &s); err != nil {
			return s, err
		}
	}
	if options.From != "" && s.Marked != "" {
		return s, failure.Usage("adopt cannot take a saved report of files that have marks already").Try("leave out --from")
	}
	if s.Enabled, err = project.enable(ctx, s.Enable); err != nil {
		return s, err
	}
	if err := requireRules(ctx, project, s.Rules); err != nil {
		return s, err
	}
	if err := s.Split.Check(project.Base); err != nil {
		return s, err
	}
	if options.From != "" {
		saved, dropped, err := project.Checks.ReadReport(a.Path(options.From), project.Base, project.Repo.Dir)
		if err != nil {
			return s, err
		}
		for _, why := range dropped {
			a.Observer.Logf(run.Warning, "check", "%s", why)
		}
		s.Report = append(fix.Findings{}, saved...)
	}
	if !options.RetryRejected {
		s.Rejected, err = a.rejections(project).Load()
	}
	return s, err
}

func requireNewBranch(ctx context.Context, project *Project, name string) error {
	if err := project.Repo.CheckBranchName(ctx, name); err != nil {
		return err
	}
	tip, err := project.Repo.Branch(ctx, name)
	if tip != "" {
		return failure.Usage("the branch %s exists already", name).Try("give --branch a new name, or delete that branch")
	}
	return err
}

func (a *App) rejections(project *Project) fix.Rejections {
	return fix.Rejections{Dir: a.Store.ProjectDir(project.Repo.ID())}
}

// withParts lends do the job of a run.
func (a *App) withParts(r *run.Run, project *Project, model *providers.Model, settings fix.Settings, do func(*fix.Job) error) error {
	j := &fix.Job{
		Settings: settings, Run: r, Repo: project.Repo, Prover: project.Prover, Adviser: project.Prover,
		Marker: project.marker(), Rejections: a.rejections(project), Observer: a.Observer,
	}
	if settings.Model != providers.None {
		j.Agent = agent.NewModel(model, r, agent.ModelOptions{Budget: settings.Budget, AnyPrice: settings.AnyPrice, Observer: a.Observer})
	}
	if model != nil {
		embedder, err := a.openEmbedder(settings.PricedBudget())
		if err != nil {
			return err
		}
		defer func() { _ = embedder.Close() }()
		j.Embeddings = codetools.NewEmbeddings(embedder, filepath.Join(j.Rejections.Dir, "embeddings")).ChargedTo(j.Agent)
	}
	return do(j)
}

// reopenFix lends do the job of a recorded run, with the settings that it was made with.
func (a *App) reopenFix(ctx context.Context, r *run.Run, do func(*fix.Job) error) error {
	var settings fix.Settings
	if err := r.Settings(&settings); err != nil {
		return err
	}
	project, err := a.OpenProject(ctx, ProjectOptions{Dir: r.State().Project, Sandbox: settings.Sandbox, Snapshot: &settings.Snapshot, Config: &settings.Config})
	if err != nil {
		return err
	}
	defer project.Close()
	project.turnOn(settings.Enabled)
	if err := project.Pool.RequireConsent(); err != nil && settings.Model != providers.None {
		return err
	}
	var model *providers.Model
	if r.Replaying() == nil && !fix.Finished(r.History) {
		if model, err = a.openModel(settings.Model); err != nil {
			return err
		}
		defer func() { _ = model.Close() }()
	}
	return a.withParts(r, project, model, settings, do)
}

func fixJob() job {
	return job{
		view:   func(h *run.History) (run.View, error) { return fix.View(h) },
		resume: resumeFix,
		answer: answerFix,
		replay: func(ctx context.Context, a *App, r *run.Run) (difference string, err error) {
			err = a.reopenFix(ctx, r, func(j *fix.Job) (err error) {
				difference, err = j.Replay(ctx)
				return err
			})
			return difference, err
		},
	}
}

func resumeFix(ctx context.Context, a *App, r *run.Run) error {
	return a.reopenFix(ctx, r, func(j *fix.Job) error { return j.Resume(ctx) })
}

func answerFix(ctx context.Context, a *App, r *run.Run, answer Answer) (work, error) {
	switch {
	case answer.Response != nil:
		return resumeFix, fix.Respond(r.History, answer.Response)
	case answer.Approve && !answer.namesFindings() && !fix.Finished(r.History):
		return resumeFix, nil
	}
	resolved, err := fix.Resolve(r.History, fix.Answer{
		Approve: answer.Approve, Findings: answer.Findings, Shapes: answer.Shapes, Rules: answer.Rules, All: answer.All,
		Feedback: answer.Feedback, Suppress: answer.Suppress,
	})
	if err = failure.No(err); err == nil {
		err = a.reopenFix(ctx, r, func(j *fix.Job) error { return j.CheckAnswer(ctx, resolved) })
	}
	return func(ctx context.Context, a *App, r *run.Run) error {
		return a.reopenFix(ctx, r, func(j *fix.Job) error { return j.Answer(ctx, resolved) })
	}, err
}
