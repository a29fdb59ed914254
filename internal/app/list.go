package app

import (
	"slices"

	"github.com/pawl/pawl/internal/build"
	"github.com/pawl/pawl/internal/run"
)

// ListOptions narrow a list of runs. The zero value keeps them all.
type ListOptions struct {
	Status  run.Status
	Profile string
	Limit   uint
}

// List returns the runs that options keep, newest first.
func (a *App) List(options ListOptions) ([]run.State, error) {
	runs, err := a.Store.List()
	runs = slices.DeleteFunc(runs, func(r run.State) bool {
		return options.Status != "" && r.Status != options.Status || options.Profile != "" && a.profileOf(r) != options.Profile
	})
	if options.Limit > 0 {
		runs = runs[:min(options.Limit, uint(len(runs)))]
	}
	return runs, err
}

// profileOf returns "" for a run that is no build, or cannot be read.
func (a *App) profileOf(r run.State) string {
	if r.Job != build.Job {
		return ""
	}
	var settings build.Settings
	if h, err := a.Store.Read(r.ID); err != nil || h.Settings(&settings) != nil {
		return ""
	}
	return settings.Brief.Profile
}
