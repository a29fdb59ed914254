package app

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/text"
)

// CheckOptions say what to check.
type CheckOptions struct {
	// Paths and From, a saved report, are as the user typed them.
	Paths []string
	From  string
	// Rules, if any, are those to list.
	Rules []string
	// Enable names rules to turn on beside those of the config.
	Enable []string
	// UpdateBaseline starts a baseline, or drops from it what is gone. AcceptNew also adds what is new.
	UpdateBaseline, AcceptNew bool
	Sandbox                   string
}

// Check runs the project's checks on a copy of the working tree.
func (a *App) Check(ctx context.Context, options CheckOptions) (*check.Result, error) {
	project, err := a.OpenProject(ctx, ProjectOptions{Sandbox: options.Sandbox, AllFiles: true})
	if err != nil {
		return nil, err
	}
	defer project.Close()
	paths, err := a.ProjectPaths(project, options.Paths)
	if err != nil {
		return nil, err
	}
	if _, err := project.enable(ctx, options.Enable); err != nil {
		return nil, err
	}
	result := &check.Result{Prefix: project.Base.Prefix(), Checks: []string{}, Findings: []finding.Finding{}, Warnings: []string{}}
	if options.From != "" {
		err = a.readReport(project, options.From, result)
	} else {
		err = a.runChecks(ctx, project, paths, result)
	}
	if err != nil {
		return nil, err
	}
	inPaths := func(name string) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, func(dir string) bool { return preset.Within(dir, name) })
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return !inPaths(f.Path) })
	result.Unread = slices.DeleteFunc(result.Unread, func(p finding.Problem) bool { return p.Path != "" && !inPaths(p.Path) })
	covered := func(name, path string) bool {
		unread := func(p finding.Problem) bool { return p.Tool == name && (p.Path == "" || p.Path == path) }
		if slices.ContainsFunc(result.Unread, unread) {
			return false
		}
		retired := options.From == "" && !slices.Contains(project.Checks.Names(), name)
		return inPaths(path) && (retired || slices.Contains(result.Checks, name))
	}
	if result.Baseline, err = settleBaseline(project, result.Findings, covered, options); err != nil {
		return nil, err
	}
	if len(options.Rules) > 0 {
		if err := project.Checks.RequireRules(ctx, project.Pool, options.Rules, result.Findings); err != nil {
			return nil, err
		}
		result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return !slices.ContainsFunc(options.Rules, f.IsOf) })
	}
	result.Counts = check.Count(result.Findings)
	return result, nil
}

func (a *App) readReport(project *Project, typed string, result *check.Result) error {
	if typed == "-" {
		typed = "/dev/stdin"
	}
	findings, dropped, err := project.Checks.ReadReport(a.Path(typed), project.Base, project.Repo.Dir)
	if len(findings) > 0 {
		result.Findings = findings
	}
	for _, f := range findings {
		if !slices.Contains(result.Checks, f.Check) {
			result.Checks = append(result.Checks, f.Check)
		}
	}
	result.Warnings = append(result.Warnings, dropped...)
	return err
}

func (a *App) runChecks(ctx context.Context, project *Project, paths []string, result *check.Result) error {
	if err := project.Checks.Require(); err != nil {
		return err
	}
	a.Observer.Emit(run.Event{Type: run.PhaseEntered, Phase: "check", Message: "Running " + strings.Join(project.Checks.Listed(), ", ")})
	report, err := completeReport(ctx, project, paths)
	if err != nil {
		a.Observer.Emit(run.Event{Type: run.WorkflowFailed, Phase: "check"})
		return err
	}
	a.Observer.Emit(run.Event{Type: run.WorkflowCompleted, Phase: "check"})
	result.Fixers = project.Checks.Fixers()
	result.Checks, result.Unread = append(result.Checks, report.Ran...), report.Unread
	result.Findings, result.Warnings = append(result.Findings, report.Findings...), append(result.Warnings, report.Dropped...)
	return nil
}

// requireRules refuses a rule that no check has on, and a project whose only check is a guess that cannot run.
// The prover keeps the report for the run.
func requireRules(ctx context.Context, project *Project, rules []string) error {
	if len(rules) == 0 && project.Checks.Chosen() {
		return nil
	}
	report, err := project.Prover.Check(ctx, project.Base.Tree())
	if err != nil || report.Undecided != "" || len(report.Broken) > 0 {
		return err // The run says what is wrong.
	}
	if len(report.Ran) == 0 {
		return failure.Usage("no check can run: %s", strings.Join(report.Dropped, "; "))
	}
	return project.Checks.RequireRules(ctx, project.Pool, rules, report.Findings)
}

// completeReport fails for a report that may lack findings.
func completeReport(ctx context.Context, project *Project, paths []string) (check.Report, error) {
	checkout, err := project.Pool.Borrow(ctx, project.Snapshot.Tree)
	if err != nil {
		return check.Report{}, err
	}
	defer checkout.Release()
	report, err := project.Checks.Run(ctx, checkout, check.Options{Paths: paths, Listed: true})
	switch {
	case err != nil:
		return report, err
	case report.Undecided != "":
		return report, failure.Usage("%s", report.Undecided)
	case len(report.Broken) > 0:
		const shown = 10
		var list strings.Builder
		for _, problem := range report.Broken[:min(len(report.Broken), shown)] {
			list.WriteString("\n  " + text.Clip(text.Line(problem.String()), 500))
		}
		return report, failure.Usage("the code does not compile or load; mend %s first, since broken code hides findings:%s", text.Count(len(report.Broken), "error"), &list)
	}
	return report, nil
}

// settleBaseline compares the baseline with the findings, and writes it if asked to.
func settleBaseline(project *Project, findings []finding.Finding, covered func(check, path string) bool, options CheckOptions) (*check.BaselineState, error) {
	old, update := project.Checks.Baseline(), options.UpdateBaseline || options.AcceptNew
	if old == nil && !update {
		return nil, nil
	}
	baseline := old.Shrink(findings, covered)
	state := &check.BaselineState{Size: old.Len(), Gone: old.Len() - baseline.Len(), Updated: update}
	if !update {
		return state, nil
	}
	if old == nil || options.AcceptNew {
		baseline.Accept(findings)
	}
	state.Size, state.Added = baseline.Len(), baseline.Len()-(old.Len()-state.Gone)
	return state, replaceFile(filepath.Join(project.Repo.Dir, check.BaselineFile), baseline.Encode())
}

// replaceFile writes a file whole or not at all, and never through a symlink.
func replaceFile(name string, content []byte) error {
	if err := disk.WriteFile(name, content, 0o644); err != nil {
		return failure.Usage("cannot write %s: %w", filepath.Base(name), err).Try("make the project's folder writable")
	}
	return nil
}
