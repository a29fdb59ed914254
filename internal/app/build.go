package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/build/profile"
	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
)

// BuildOptions are what the user asks of a build. What is unset comes from the config.
type BuildOptions struct {
	build.Choices
	// Profile is a name or a folder.
	Profile string
	profile.Typed
	MaxIterations  int
	Budget         float64
	Sandbox        string
	Branch         string
	TaskID         string
	Apply          bool
	SkipValidation bool
}

// Build starts a build, and carries it on until it ends or a person is needed.
// No run is made unless the inputs, the standards, the tools and every model are in order.
func (a *App) Build(ctx context.Context, options BuildOptions) (run.View, error) {
	settings, dir, err := a.buildSettings(ctx, options)
	if err != nil {
		return nil, err
	}
	r, err := a.Store.Create(build.Job, dir, settings)
	if err != nil {
		return nil, err
	}
	return a.drive(ctx, r, buildWork(build.Resume))
}

func (a *App) buildSettings(ctx context.Context, options BuildOptions) (settings build.Settings, dir string, err error) {
	workflow, err := build.NewWorkflow(options.Choices, a.User)
	if err != nil {
		return settings, "", err
	}
	project, err := a.OpenProject(ctx, ProjectOptions{Sandbox: options.Sandbox})
	if err != nil {
		return settings, "", err
	}
	defer project.Close()
	if err := a.admit(project, true); err != nil {
		return settings, "", err
	}
	dir, defaults := project.Repo.Dir, project.Config.Build
	chosen, err := a.findProfile(dir, options.Profile, defaults.Profile)
	if err != nil {
		return settings, "", err
	}
	brief, err := chosen.Prepare(profile.Request{Typed: options.Typed, Dir: a.Dir, Files: project.Base, ProjectDir: dir, Config: defaults})
	if err != nil {
		return settings, "", err
	}
	settings = build.Settings{
		Brief: brief, Snapshot: project.Snapshot, Config: project.Config, Workflow: workflow,
		MaxIterations: cmp.Or(options.MaxIterations, defaults.MaxIterations, build.DefaultMaxIterations),
		Budget:        a.budgetOr(options.Budget), Sandbox: options.Sandbox,
		Branch: options.Branch, Apply: options.Apply, TaskID: options.TaskID,
	}
	settings.Config.Rules = slices.Concat(project.Config.Rules, brief.Rules)
	settings.Config.Protect = slices.Concat(project.Config.Protect, brief.Protect)
	if project.Checks.Empty() && project.Tests.Empty() {
		settings.Warnings = []string{"the project has no checks and no tests, so nothing will compile or run the code"}
	}
	if err := checkBuildSettings(ctx, project, settings); err != nil {
		return settings, dir, err
	}
	return settings, dir, a.checkReady(ctx, project, settings, options.SkipValidation)
}

// checkReady finds a model that cannot be reached, a missing tool or a broken base before any answer is paid for.
func (a *App) checkReady(ctx context.Context, project *Project, settings build.Settings, skipValidation bool) error {
	for _, spec := range settings.Workflow.Models() {
		model, err := a.readyModel(ctx, spec, settings.Budget, skipValidation)
		if err = errors.Join(err, model.Close()); err != nil {
			return err
		}
	}
	if err := a.checkEmbedder(); err != nil || skipValidation {
		return err
	}
	a.Observer.Logf(run.Info, build.Job, "running the checks and tests on the project as it is")
	_, err := project.Prover.Baseline(ctx, project.Snapshot.Tree)
	return err
}

func checkBuildSettings(ctx context.Context, project *Project, settings build.Settings) error {
	if settings.MaxIterations < 1 {
		return failure.Usage("max_iterations is %d", settings.MaxIterations).Try("allow 1 or more")
	}
	if _, err := check.Load(project.Base, &settings.Config); err != nil || settings.Branch == "" {
		return err
	}
	if tip, err := project.Repo.Branch(ctx, settings.Branch); err != nil {
		return err
	} else if tip != "" {
		return failure.Usage("the branch %q exists already", settings.Branch).Try("pick another name with --branch")
	}
	return project.Repo.CheckBranchName(ctx, settings.Branch)
}

func buildJob() job {
	return job{
		view:   func(h *run.History) (run.View, error) { return build.View(h) },
		resume: buildWork(build.Resume),
		answer: func(_ context.Context, _ *App, r *run.Run, given Answer) (work, error) {
			if given.namesFindings() {
				return nil, failure.Usage("a build has gates, not findings").Try("leave out --finding, --shape, --rule and --all")
			}
			answer := build.Answer{Approve: given.Approve, Feedback: given.Feedback, Response: given.Response}
			return buildWork(answer.Give), answer.Check(r.History)
		},
		replay: func(ctx context.Context, a *App, scratch *run.Run) (difference string, err error) {
			err = buildWork(func(ctx context.Context, r *run.Run, parts build.Parts) (err error) {
				difference, err = build.Replay(ctx, r, parts)
				return err
			})(ctx, a, scratch)
			return difference, err
		},
	}
}

// buildWork gives do the parts of a build, made from the run's own settings.
func buildWork(do func(context.Context, *run.Run, build.Parts) error) work {
	return func(ctx context.Context, a *App, r *run.Run) (err error) {
		var settings build.Settings
		if err := r.Settings(&settings); err != nil {
			return err
		}
		project, err := a.OpenProject(ctx, ProjectOptions{Sandbox: settings.Sandbox, Dir: r.State().Project, Snapshot: &settings.Snapshot, Config: &settings.Config})
		if err != nil {
			return err
		}
		defer project.Close()
		if err := project.Pool.RequireConsent(); err != nil {
			return err
		}
		var opened []*providers.Model
		defer func() {
			for _, model := range opened {
				err = errors.Join(err, model.Close())
			}
		}()
		var embeddings *codetools.Embeddings
		if r.Replaying() == nil {
			embedder, err := a.openEmbedder(settings.Budget)
			if err != nil {
				return err
			}
			opened, embeddings = append(opened, embedder), codetools.NewEmbeddings(embedder, filepath.Join(a.Store.ProjectDir(project.Repo.ID()), "embeddings"))
			// A build makes one request at a time, so the journal is all that its budgets need to share.
			embeddings.ChargedTo(agent.NewModel(embedder, r, agent.ModelOptions{Budget: settings.Budget, Observer: a.Observer}))
		}
		return do(ctx, r, build.Parts{
			Repo: project.Repo, Observer: a.Observer, Embeddings: embeddings,
			Prover: project.Prover,
			Breakage: func(ctx context.Context, base, tree git.Tree) (string, error) {
				return project.Prover.Breakage(ctx, proof.Claim{Base: base, Tree: tree, Policy: proof.Change})
			},
			RunCheck: func(ctx context.Context, edits git.Edits, path string) (string, bool) {
				return project.Prover.TryChecks(ctx, project.Base, edits, path, nil)
			},
			RunTests: func(ctx context.Context, edits git.Edits, path string) (string, bool) {
				return project.Prover.TryTests(ctx, project.Base, edits, path)
			},
			Repair: func(ctx context.Context, files *git.Files, edits git.Edits) (git.Edits, error) {
				return project.Checks.Repair(ctx, project.Pool, files, edits)
			},
			Model: func(spec string) (*providers.Model, error) {
				model, err := a.openModel(spec)
				opened = append(opened, model)
				return model, err
			},
		})
	}
}
