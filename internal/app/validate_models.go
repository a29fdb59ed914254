package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers"
)

// tryConfiguredModels tries the models that runs would use, and those that the user has only configured.
func (a *App) tryConfiguredModels(ctx context.Context, chosen string, budget float64) []Trial {
	var trials []Trial
	used := []string{chosen}
	if chosen == "" {
		none := failure.Usage("no model is chosen, so fix makes only the linters' own edits").Try("give --model, or set model in your config; see pawl providers")
		used, trials = nil, append(trials, advised("provider", providers.None, "", none))
	}
	// Without the chosen model, which is tried anyway, the workflow names only its own.
	user := a.User
	user.Model = ""
	workflow, err := build.NewWorkflow(build.Choices{}, user)
	if err != nil {
		trials = append(trials, tried("config", "workflow", "", err))
	}
	used = append(used, slices.DeleteFunc(workflow.Models(), func(spec string) bool { return spec == chosen })...)
	spare := slices.DeleteFunc(slices.Sorted(maps.Keys(user.Providers)), func(name string) bool {
		return slices.ContainsFunc(used, func(spec string) bool { return strings.HasPrefix(spec+":", name+":") })
	})
	trials = slices.Concat(trials, a.tryModels(ctx, used, budget), a.tryModels(ctx, spare, 0))
	if embedder, err := providers.OpenEmbedder(user); embedder != nil || err != nil {
		if err == nil {
			err = errors.Join(embedder.Validate(ctx), embedder.Close())
		}
		trial := tried("provider", "embeddings", user.Embeddings, err)
		if unpriced := agent.CheckBudget(embedder, budget); err == nil && unpriced != nil {
			trial = advised("provider", "embeddings", user.Embeddings, unpriced)
		}
		trials = append(trials, trial)
	}
	return trials
}

func (a *App) tryModels(ctx context.Context, specs []string, budget float64) []Trial {
	trials := make([]Trial, len(specs))
	var all sync.WaitGroup
	for i, spec := range specs {
		all.Go(func() { trials[i] = a.tryModel(ctx, spec, budget) })
	}
	all.Wait()
	return trials
}

func (a *App) tryModel(ctx context.Context, spec string, budget float64) Trial {
	model, err := providers.Open(spec, a.User)
	if model == nil {
		return tried("provider", spec, "no model", err)
	}
	defer func() { _ = model.Close() }()
	if err = model.Validate(ctx); err == nil {
		err = agent.CheckBudget(model, budget)
	}
	if about, _ := providers.Describe(spec, a.User); err == nil && len(about.Ignored) > 0 {
		return advised("provider", spec, "", failure.Usage("ready, but it does not read %s", strings.Join(about.Ignored, ", ")).
			Try("see its keys with pawl providers %s", about.Name))
	}
	t := tried("provider", spec, strings.TrimSuffix("ready: "+model.Info().Model, ": "), err)
	t.Detail = strings.TrimPrefix(t.Detail, spec+": ")
	return t
}
