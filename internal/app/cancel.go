package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
)

// CancelOptions say what to cancel, and how.
type CancelOptions struct {
	// Service is a name, the path of a service file, or the address of an account page.
	Service string
	// Auto lets Model choose the steps.
	Auto           bool
	Model          string
	MaxTurns       int
	Budget         float64
	SkipValidation bool
	DryRun         bool
	NoCheckpoint   bool
	Headless       bool
	ProfileDir     string
}

// Cancel ends a subscription. Once there is a run, it returns its view even with an error.
func (a *App) Cancel(ctx context.Context, options CancelOptions) (run.View, error) {
	settings, err := a.cancelSettings(options)
	if err != nil {
		return nil, err
	}
	model, err := a.readyModel(ctx, settings.Model, settings.Budget, options.SkipValidation)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	r, err := a.Store.Create(cancel.Job, settings.Service.Name, settings)
	if err != nil {
		return nil, err
	}
	return a.drive(ctx, r, func(ctx context.Context, a *App, r *run.Run) error { return a.runCancel(ctx, r, model) })
}

func (a *App) cancelSettings(options CancelOptions) (cancel.Settings, error) {
	found, err := service.Find(options.Service, a.Path(options.Service))
	if errors.Is(err, service.ErrUnknown) {
		if h, runErr := a.Store.Read(options.Service); runErr == nil {
			err = failure.Usage("%s names a run, and pawl cancel ends a subscription", options.Service).Try("to end the run, use pawl abort %s", h.ID)
		}
	}
	settings := cancel.Settings{
		Service: found, MaxTurns: options.MaxTurns,
		DryRun: options.DryRun, NoCheckpoint: options.NoCheckpoint, Headless: options.Headless,
	}
	if options.Auto {
		settings.Model, settings.Budget = cmp.Or(options.Model, a.User.Model), a.budgetOr(options.Budget)
	}
	if options.ProfileDir != "" {
		settings.ProfileDir = a.Path(options.ProfileDir)
	}
	switch {
	case err != nil:
	case options.MaxTurns < 1:
		err = failure.Usage("--max-turns is %d", options.MaxTurns).Try("give it a number from 1 up")
	case options.Auto && (settings.Model == "" || settings.Model == providers.None):
		err = failure.Usage("--auto needs a model").Try("name one with --model or PAWL_MODEL, or leave out --auto to follow the recorded steps")
	case !options.Auto && found.Unwritten():
		err = failure.Usage("an address has no recorded steps").Try("add --auto and a model to find them")
	case !options.Auto && len(found.Steps) == 0:
		err = failure.Usage("the service %s has no recorded steps", found.Name).Try("add --auto and a model to find them")
	}
	return settings, err
}

func (a *App) runCancel(ctx context.Context, r *run.Run, model *providers.Model) error {
	return cancel.Run(ctx, r, cancel.Parts{
		Model: model, Observer: a.Observer, Asker: a.Asker, Profiles: filepath.Join(a.Store.Home, "browser"),
	})
}

func cancelJob() job {
	return job{
		view: func(h *run.History) (run.View, error) { return cancel.View(h) },
		resume: func(ctx context.Context, a *App, r *run.Run) error {
			var settings cancel.Settings
			if err := r.Settings(&settings); err != nil {
				return err
			}
			model, err := a.openModel(settings.Model)
			if err != nil {
				return err
			}
			defer model.Close()
			return a.runCancel(ctx, r, model)
		},
		replay: func(ctx context.Context, _ *App, scratch *run.Run) (string, error) {
			return cancel.Replay(ctx, scratch)
		},
	}
}
