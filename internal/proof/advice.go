package proof

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
	"github.com/pawl/pawl/internal/text"
)

// TryChecks tells a model what the checks say of its edits, in a file or folder or else in the files
// that it is working on. That is advice, never evidence.
func (p *Prover) TryChecks(ctx context.Context, base *git.Files, edits git.Edits, path string, targets []finding.Finding) (output string, passed bool) {
	scope := slices.Sorted(maps.Keys(edits))
	for _, f := range targets {
		scope = append(scope, f.Path)
	}
	if path != "" {
		scope = []string{path}
	}
	tree, err := p.repaired(ctx, base, edits)
	if err != nil {
		return err.Error(), false
	}
	before, err := p.Check(ctx, base.Tree())
	if err != nil {
		return err.Error(), false
	}
	after := before
	if tree != base.Tree() {
		slices.Sort(scope)
		if after, err = p.runChecks(ctx, tree, check.Options{Paths: slices.Compact(scope)}); err != nil {
			return err.Error(), false
		}
	}
	diff, err := p.Diff(ctx, base.Tree(), tree)
	if err != nil {
		return err.Error(), false
	}
	lines := troubles(after.Undecided, after.Broken)
	matching := diff.Follow(before.Findings, after.Findings)
	list := func(label string, f finding.Finding) {
		lines = append(lines, fmt.Sprintf("%s: %s [%s] %s", label, f.Place(), f.Rule, brief(f.Message)))
	}
	for i, successor := range matching.Successor {
		if successor >= 0 && slices.ContainsFunc(targets, func(f finding.Finding) bool { return f.ID == before.Findings[i].ID }) {
			list("still there", after.Findings[successor])
		}
	}
	for _, i := range matching.New {
		if !after.Findings[i].Exempt {
			list("new", after.Findings[i])
		}
	}
	return strings.Join(lines, "\n"), len(lines) == 0
}

// TryTests is TryChecks for the tests. Those that fail without the edits too are not held against them.
func (p *Prover) TryTests(ctx context.Context, base *git.Files, edits git.Edits, path string) (output string, passed bool) {
	if p.Tests.Empty() {
		return "the project has no tests", true
	}
	var options testrun.Options
	if path != "" {
		options.Paths = []string{path}
	}
	tree, err := p.repaired(ctx, base, edits)
	if err != nil {
		return err.Error(), false
	}
	before, err := p.testBase(ctx, base.Tree())
	if err != nil {
		return err.Error(), false
	}
	after, err := p.runTests(ctx, tree, options)
	if err != nil {
		return err.Error(), false
	}
	lines := troubles(after.Undecided, after.Broken)
	for _, name := range namesWith(after, testrun.Failed) {
		if before.Tests[name] != testrun.Failed {
			lines = append(lines, name+" fails\n"+text.Clip(strings.TrimSpace(after.Output[name]), maxTestOutput))
		}
	}
	if len(lines) > 0 {
		return strings.Join(lines, "\n"), false
	}
	return text.Count(len(namesWith(after, testrun.Passed)), "test") + " passed", true
}

// Repair mends the imports and the formatting of edited files.
func (p *Prover) Repair(ctx context.Context, base *git.Files, edits git.Edits) (git.Edits, error) {
	if len(edits) == 0 {
		return edits, nil
	}
	return p.Checks.Repair(ctx, p.Pool, base, edits)
}

// RuleDoc returns what a finding's linter says of its rule, if it can.
func (p *Prover) RuleDoc(ctx context.Context, tree git.Tree, f finding.Finding) string {
	return p.Checks.RuleDoc(ctx, p.Pool, tree, f)
}

// RulesOn returns the rules that a fix of a finding could trip.
func (p *Prover) RulesOn(ctx context.Context, f finding.Finding) []string {
	return p.Checks.RulesOn(ctx, p.Pool, f)
}

func (p *Prover) repaired(ctx context.Context, base *git.Files, edits git.Edits) (git.Tree, error) {
	edits, err := p.Repair(ctx, base, edits)
	if err != nil {
		return "", err
	}
	return p.Repo.Write(ctx, base.Tree(), edits)
}

func troubles(undecided string, broken []finding.Problem) []string {
	var lines []string
	if undecided != "" {
		lines = append(lines, undecided)
	}
	for _, problem := range broken {
		lines = append(lines, problem.String())
	}
	return lines
}
