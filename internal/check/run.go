package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/locate"
	"github.com/pawl/pawl/internal/git"
)

// Options say how to run a suite.
type Options struct {
	// Paths narrows the tools that can be narrowed; the others still report on everything. Nil is all.
	Paths []string
	// Audit also fills Seen and Suppressed.
	Audit bool
	// Fresh keeps the tools from their own caches.
	Fresh bool
}

// A Report is what the checks say of one tree.
type Report struct {
	// Findings and Suppressed, which directives hide, are sorted and have their ids.
	Findings, Suppressed []finding.Finding
	// Broken holds the errors that kept a tool from reading some code, and so hide findings.
	Broken []finding.Problem
	// Undecided says which tool crashed or timed out. The findings are then incomplete.
	Undecided string
	// Dropped names what was left out: paths and edits that were wrong, a tool that is not there, an expired exemption.
	Dropped []string
	// Seen holds the files that each check read, where that is known.
	Seen map[string]map[string]bool
	// Skipped names the detected checks whose tools are not installed.
	Skipped []string
}

// A pass is one run of a suite over one checkout.
type pass struct {
	Options
	Report
	checkout *checkout.Checkout
	project  *locate.Project
	// disturbed is set once a command of the project's own has had the checkout.
	disturbed bool
}

// Run runs every check. Its error is a missing tool or the context's; a tool that fails makes the report undecided.
func (s *Suite) Run(ctx context.Context, checkout *checkout.Checkout, options Options) (Report, error) {
	p := &pass{Options: options, checkout: checkout, project: newProject(checkout.Files, checkout.Root, checkout.Dir)}
	p.Dropped, p.Seen = slices.Clone(s.notices), map[string]map[string]bool{}
	// Presets go first, since a command of the project's own may rewrite the files.
	for _, run := range []func(context.Context, *Suite) error{p.runPresets, p.runCommands, p.runRules} {
		if err := run(ctx, s); err != nil {
			return Report{}, err
		}
	}
	p.Findings, p.Suppressed = s.settle(p.Findings, p.project), s.settle(p.Suppressed, p.project)
	p.Broken, p.Dropped = distinct(p.Broken), distinct(p.Dropped)
	return p.Report, nil
}

func newProject(files *git.Files, roots ...string) *locate.Project {
	return &locate.Project{Read: files.Read, Mode: files.Mode, Roots: slices.Compact(roots)}
}

func (p *pass) runPresets(ctx context.Context, s *Suite) error {
	for _, c := range s.checks {
		if c.linter == nil {
			continue
		}
		err := p.runPreset(ctx, c)
		if errors.Is(err, exec.ErrNotFound) {
			if !c.optional || len(p.Skipped)+1 == len(s.checks)+len(s.rules) {
				return c.missing()
			}
			p.Skipped = append(p.Skipped, c.name)
			p.Dropped = append(p.Dropped, fmt.Sprintf("%s is not installed, or too old, so it did not run; %s", c.name, c.linter.Install))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *check) missing() error {
	return failure.Usage("the check %s needs %s, which is not installed, or too old", c.name, c.linter.Command[0]).
		Try("%s, or list the checks that you want in pawl.yaml", c.linter.Install)
}

// Missing returns, by check, the error that its tool is not installed. It runs nothing, and so passes over shell commands.
func (s *Suite) Missing(checkout *checkout.Checkout) map[string]error {
	missing := map[string]error{}
	for _, c := range s.checks {
		if c.linter == nil {
			continue
		}
		if _, err := checkout.LookPathIn(c.dir, c.linter.Command[0]); err != nil {
			missing[c.name] = c.missing()
		}
	}
	return missing
}

func (p *pass) runCommands(ctx context.Context, s *Suite) error {
	for _, c := range s.checks {
		if c.linter != nil {
			continue
		}
		if err := p.runCommand(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) undecided(format string, args ...any) {
	p.Undecided = cmp.Or(p.Undecided, fmt.Sprintf(format, args...))
}

func (p *pass) take(located locate.Located) {
	if p.Findings == nil {
		p.Findings = located.Findings
	} else {
		p.Findings = append(p.Findings, located.Findings...)
	}
	p.Broken, p.Dropped = append(p.Broken, located.Broken...), append(p.Dropped, located.Dropped...)
	if p.Audit {
		p.Suppressed = append(p.Suppressed, located.Suppressed...)
	}
}

// settle sorts findings, gives them their ids, and marks those that the project has accepted.
func (s *Suite) settle(findings []finding.Finding, project *locate.Project) []finding.Finding {
	// A tool that builds a file twice, with tests and without, reports its findings twice.
	// Without a column, two equal findings may be two places on the line.
	slices.SortStableFunc(findings, finding.Compare)
	findings = slices.CompactFunc(findings, func(a, b finding.Finding) bool {
		return a.Column > 0 && a.EndLine == b.EndLine && finding.Compare(a, b) == 0
	})
	finding.Identify(findings, project.LineText)
	for i := range findings {
		f := &findings[i]
		f.Exempt = slices.ContainsFunc(s.exemptions, func(e exemption) bool { return e.covers(f) })
		f.Baselined, f.Kind = s.baseline.has(f.ID), s.kinds.of(f)
	}
	return findings
}

func distinct[T comparable](all []T) []T {
	met := map[T]bool{}
	return slices.DeleteFunc(all, func(item T) bool {
		repeated := met[item]
		met[item] = true
		return repeated
	})
}
