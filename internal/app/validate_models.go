package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/providers"
)

// tryModels tries side by side the models that runs would use, and those that the user has only configured.
func (a *App) tryModels(ctx context.Context, options ValidateOptions) []Trial {
	used, spare := options.Only, []string(nil)
	if len(used) == 0 {
		used, spare = []string{cmp.Or(options.Model, a.User.Model)}, slices.Sorted(maps.Keys(a.User.Providers))
	}
	var specs []string
	for _, spec := range slices.Concat(used, spare) {
		name, _, _ := strings.Cut(spec, ":")
		covered := func(earlier string) bool {
			return earlier == spec || (spec == name && strings.HasPrefix(earlier, name+":"))
		}
		if spec != "" && !slices.ContainsFunc(specs, covered) {
			specs = append(specs, spec)
		}
	}
	trials := make([]Trial, len(specs))
	var all sync.WaitGroup
	for i, spec := range specs {
		budget := 0.0
		if slices.Contains(used, spec) {
			budget = cmp.Or(options.Budget, a.User.Budget)
		}
		all.Go(func() { trials[i] = a.tryModel(ctx, spec, budget) })
	}
	all.Wait()
	if len(options.Only) > 0 {
		return trials
	}
	if used[0] == "" {
		trials = append(trials, advised("provider", providers.None, "", failure.Usage("no model is chosen, so fix makes only the linters' own edits").
			Try("give --model, or set model in your config; see pawl providers")))
	}
	if embedder, err := providers.OpenEmbedder(a.User); embedder != nil || err != nil {
		if err == nil {
			err = errors.Join(embedder.Validate(ctx), embedder.Close())
		}
		trials = append(trials, tried("provider", "embeddings", a.User.Embeddings, err))
	}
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
