package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/run"
)

// openModel returns the model that spec names, or nil for none, and logs its retries. It contacts nothing.
func (a *App) openModel(spec string) (*providers.Model, error) {
	model, err := providers.Open(spec, a.User)
	if model != nil {
		model.OnRetry = func(err error, wait time.Duration) {
			a.Observer.Logf(run.Warning, "provider", "%s: %v; trying again in %v", spec, err, wait.Round(100*time.Millisecond))
		}
	}
	return model, err
}

// readyModel is openModel for a run that is about to be made: the model must also have a price if
// there is a budget, and pass validation.
func (a *App) readyModel(ctx context.Context, spec string, budget float64, skipValidation bool) (*providers.Model, error) {
	model, err := a.openModel(spec)
	if model == nil {
		return nil, err
	}
	if !skipValidation {
		if err = model.Validate(ctx); providers.Busy(err) {
			err = nil // The run waits that out.
		}
	}
	if err = cmp.Or(err, agent.CheckBudget(model, budget)); err != nil {
		return nil, errors.Join(err, model.Close())
	}
	return model, nil
}

// CheckModel fails as a run with this model would before it is made.
func (a *App) CheckModel(ctx context.Context, spec string, budget float64, skipValidation bool) error {
	model, err := a.readyModel(ctx, spec, budget, skipValidation)
	return errors.Join(err, model.Close())
}

// checkEmbedder fails before a run is made if the config names no usable model for embeddings. It contacts nothing.
func (a *App) checkEmbedder() error {
	embedder, err := providers.OpenEmbedder(a.User)
	return errors.Join(err, embedder.Close())
}

// openEmbedder returns the model for semantic search, or nil. It warns of one that the budget will not let be asked.
func (a *App) openEmbedder(budget float64) (*providers.Model, error) {
	embedder, err := providers.OpenEmbedder(a.User)
	if unpriced := agent.CheckBudget(embedder, budget); unpriced != nil {
		a.Observer.Logf(run.Warning, "provider", "semantic search will rank by identifiers: %v", unpriced)
	}
	return embedder, err
}

// budgetOr returns the budget that was given, or else the one in the user's config.
func (a *App) budgetOr(given float64) float64 { return cmp.Or(given, float64(a.User.Budget)) }
