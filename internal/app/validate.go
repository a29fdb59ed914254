package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/standards"
	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// ValidateOptions are the settings that a run would have. What is unset comes from the config.
type ValidateOptions struct {
	Model, Sandbox string
	Budget         float64
	// Only names models to try, and nothing else is tried then.
	Only []string
}

// A Validation says what works here, and how to mend the rest.
type Validation struct {
	AllPassed bool    `json:"all_passed"`
	Results   []Trial `json:"results"`
}

// A Trial is one thing that was tried.
type Trial struct {
	Area string `json:"area"` // config, check, tests, sandbox, standards, browser or provider
	Name string `json:"name"`
	// Passed is false if a run would stop here. With Warning, pawl works but can do less.
	Passed  bool   `json:"passed"`
	Warning bool   `json:"warning"`
	Detail  string `json:"detail"`
	Mend    string `json:"mend,omitempty"`

	exit int
}

// tried passes with detail if err is nil.
func tried(area, name, detail string, err error) Trial {
	t := Trial{Area: area, Name: name, Passed: err == nil, Detail: detail}
	if err != nil {
		t.Detail, t.exit = err.Error(), failure.ExitUsage
	}
	if known, ok := errors.AsType[*failure.Error](err); ok {
		t.Detail, t.Mend, t.exit = strings.TrimSuffix(t.Detail, "; "+known.Hint), known.Hint, known.Exit
	}
	return t
}

// advised is tried for what only some jobs need.
func advised(area, name, detail string, err error) Trial {
	t := tried(area, name, detail, err)
	t.Passed, t.Warning = true, err != nil
	return t
}

// Validate tries the config, the tools, the sandbox and the providers. It generates nothing and
// makes no run. Beside the Validation, its error is the first thing that the user must mend.
func (a *App) Validate(ctx context.Context, options ValidateOptions) (*Validation, error) {
	v, budget := &Validation{}, a.budgetOr(options.Budget)
	if len(options.Only) > 0 {
		v.Results = a.tryModels(ctx, options.Only, budget)
	} else {
		v.Results = slices.Concat([]Trial{userConfigTrial()}, a.tryProject(ctx, options.Sandbox), []Trial{tryBrowser(ctx)},
			a.tryConfiguredModels(ctx, cmp.Or(options.Model, a.User.Model), budget))
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	failed := slices.DeleteFunc(slices.Clone(v.Results), func(t Trial) bool { return t.Passed })
	if v.AllPassed = len(failed) == 0; v.AllPassed {
		return v, nil
	}
	first, fail := slices.MinFunc(failed, func(a, b Trial) int { return a.exit - b.exit }), failure.Usage
	if first.exit == failure.ExitUnreachable {
		fail = failure.Unreachable
	}
	return v, fail("%s to mend; %s %s: %s", text.Count(len(failed), "thing"), first.Area, first.Name, first.Detail)
}

// userConfigTrial cannot fail, as there is no App until that file has been read.
func userConfigTrial() Trial {
	if _, err := os.Stat(config.UserFile()); err != nil {
		return tried("config", "user", "none at "+config.UserFile(), nil)
	}
	return tried("config", "user", config.UserFile(), nil)
}

func (a *App) tryProject(ctx context.Context, sandbox string) []Trial {
	if _, err := git.TopLevel(ctx, a.Dir); err != nil {
		return []Trial{advised("config", "project", "", err)}
	}
	judge := advised
	if sandbox == "require" {
		judge, sandbox = tried, "auto"
	}
	project, err := a.OpenProject(ctx, ProjectOptions{Sandbox: sandbox})
	if err != nil {
		return []Trial{tried("config", "project", "", err)}
	}
	defer project.Close()
	trials := append([]Trial{tried("config", "project", project.Repo.Dir, nil)}, a.tryTools(ctx, project)...)
	if sources := project.Config.Build.Standards; len(sources) > 0 {
		err := new(standards.Bundle).Add(project.Base, sources, standards.Selection{})
		trials = append(trials, tried("standards", "project", text.Count(len(sources), "folder"), err))
	}
	if sandboxed, why := project.Pool.Sandboxed(); !sandboxed {
		err = failure.Usage("checks and tests run without a sandbox: %s", why).Try("%s", project.Pool.SandboxRemedy())
	} else if why != "" {
		err = failure.Usage("%s", why).Try("%s", project.Pool.SandboxRemedy())
	}
	return append(trials, judge("sandbox", "bubblewrap", "checks and tests run inside it", err))
}

func (a *App) tryTools(ctx context.Context, project *Project) []Trial {
	checkout, err := project.Pool.Borrow(ctx, project.Base.Tree())
	if err != nil {
		return []Trial{tried("check", "checkout", "", err)}
	}
	defer checkout.Release()
	a.Observer.Emit(run.Event{Type: run.PhaseEntered, Phase: "check", Message: "Running the checks"})
	trials, missing := tryChecks(ctx, project.Checks, checkout), project.Tests.Missing(checkout)
	for _, name := range project.Tests.Names() {
		trials = append(trials, tried("tests", name, "found, not run", missing[name]))
	}
	if project.Tests.Empty() {
		none := failure.Usage("no tests were found, so no fix can be tested").Try("name them under tests in %s", config.FileName)
		trials = append(trials, advised("tests", "none", "", none))
	}
	return trials
}

// tryChecks runs the checks, as only that shows a config that a linter refuses.
func tryChecks(ctx context.Context, checks *check.Suite, checkout *checkout.Checkout) (trials []Trial) {
	if checks.Empty() {
		return []Trial{advised("check", "none", "", checks.Require())}
	}
	missing := checks.Missing(checkout)
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		trials = append(trials, tried("check", name, "", missing[name]))
	}
	if trials != nil {
		return trials
	}
	report, err := checks.Run(ctx, checkout, check.Options{})
	if err == nil && report.Undecided != "" {
		err = failure.Usage("%s", report.Undecided).Try("mend the tool's own config, or its entry under checks in %s", config.FileName)
	}
	err = cmp.Or(err, proof.BrokenBase(report.Broken))
	return []Trial{tried("check", strings.Join(checks.Names(), ", "), "ran, with "+text.Count(len(report.Findings), "finding"), err)}
}

func tryBrowser(ctx context.Context) Trial {
	programs, err := browser.FindPrograms(ctx)
	return advised("browser", "for cancel", programs.Browser, err)
}
