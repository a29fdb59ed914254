package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/locate"
)

// Options say how to run a suite.
type Options struct {
	// Paths narrows the tools that can be narrowed; the others still report on everything. Nil is all.
	Paths []string
	// Checks names the only ones to run. Nil is all.
	Checks []string
	// Audit also fills Seen and Suppressed.
	Audit bool
	// Fresh keeps the tools from their own caches.
	Fresh bool
	// Listed leaves out the checks that only judge patches.
	Listed bool
}

// A Report is what the checks say of one tree.
type Report struct {
	// Findings and Suppressed, which directives hide, are sorted and have their ids.
	Findings, Suppressed []finding.Finding
	// Broken holds the errors that kept a tool from reading some code, and so hide findings.
	Broken []finding.Problem
	// Unread holds what went unchecked through no fault of a patch: a file that is as it was and that a tool
	// cannot parse, or, with no path, a tool that the project configures and that cannot run.
	Unread []finding.Problem
	// Undecided says which tool crashed, timed out or was not understood. The findings are then incomplete.
	Undecided string
	// Dropped names what was left out: all that is unread, edits that were wrong, an expired exemption.
	Dropped []string
	// Seen holds the files that each check read, where that is known.
	Seen map[string]map[string]bool
	// Ran names the checks that ran.
	Ran []string
}

func (r *Report) add(more Report) {
	if r.Findings == nil {
		r.Findings = more.Findings // Large reports are not copied.
	} else {
		r.Findings = append(r.Findings, more.Findings...)
	}
	r.Suppressed, r.Broken = append(r.Suppressed, more.Suppressed...), append(r.Broken, more.Broken...)
	r.Unread, r.Dropped = append(r.Unread, more.Unread...), append(r.Dropped, more.Dropped...)
	r.Undecided, r.Ran = cmp.Or(r.Undecided, more.Undecided), append(r.Ran, more.Ran...)
	for name, files := range more.Seen {
		if r.Seen[name] == nil {
			r.Seen[name] = files
		} else {
			maps.Copy(r.Seen[name], files)
		}
	}
}

// A pass is one run of a suite over one checkout.
type pass struct {
	Options
	Report
	suite    *Suite
	checkout *checkout.Checkout
	project  *locate.Project
	// disturbed is set while the checkout may hold what a command wrote.
	disturbed bool
	// overlaid are the config files that were rewritten in the checkout, to turn rules on.
	overlaid []string
	// cutShort and unread, the files that it cannot parse, are about the check that is running.
	cutShort bool
	unread   map[string]bool
}

func (s *Suite) newPass(checkout *checkout.Checkout, options Options) *pass {
	project := newProject(checkout.Files, []string{checkout.Root, checkout.Dir}, checkout.Original(), checkout.Dir)
	return &pass{Options: options, Report: Report{Seen: map[string]map[string]bool{}}, suite: s, checkout: checkout, project: project}
}

// Run runs every check. Its error is a missing tool or the context's; a tool that fails makes the report undecided.
func (s *Suite) Run(ctx context.Context, checkout *checkout.Checkout, options Options) (Report, error) {
	p := s.newPass(checkout, options)
	p.Dropped = slices.Clone(s.notices)
	if err := p.runChecks(ctx); err != nil {
		return Report{}, err
	}
	if err := p.runRules(ctx, s); err != nil {
		return Report{}, err
	}
	if len(s.rules) > 0 {
		p.Ran = append(p.Ran, houseRules)
	}
	p.Findings, p.Suppressed = s.settle(p.Findings, p.project), s.settle(p.Suppressed, p.project)
	p.Broken, p.Unread, p.Dropped, p.Ran = distinct(p.Broken), distinct(p.Unread), distinct(p.Dropped), distinct(p.Ran)
	return p.Report, nil
}

func (p *pass) runChecks(ctx context.Context) error {
	var failed []setback
	var ran []*check
	for _, c := range p.suite.checks {
		if c.judgeOnly && p.Listed || p.Checks != nil && !slices.Contains(p.Checks, c.name) {
			continue
		}
		if why, idle := p.suite.standing.idle(c); idle {
			p.passOver(c, why)
			continue
		}
		own, err := p.runApart(ctx, c)
		missing := errors.Is(err, exec.ErrNotFound)
		if err != nil && !missing {
			return err
		}
		if s := (setback{c, own, missing}); p.mayExcuse(s) {
			failed = append(failed, s)
			continue
		}
		if missing {
			return c.missing()
		}
		p.suite.standing.worked(c)
		p.add(own)
		ran = append(ran, c)
	}
	p.Ran = p.suite.namesOf(ran)
	return p.excuse(failed, ran)
}

// runApart runs one check, and returns what it alone has to say.
func (p *pass) runApart(ctx context.Context, c *check) (Report, error) {
	whole := p.Report
	defer func() { p.Report = whole }()
	p.Report, p.cutShort, p.unread = Report{Seen: map[string]map[string]bool{}}, false, map[string]bool{}
	run := p.runPreset
	if c.linter == nil {
		run = p.runCommand
	}
	if err := p.restore(ctx); err != nil {
		return p.Report, err
	}
	started := time.Now()
	err := run(ctx, c)
	if len(p.Paths) == 0 {
		p.suite.took.Store(c, time.Since(started))
	}
	return p.Report, err
}

// restore undoes what an earlier command did, such as a linter that fixes as it goes, so that each judges the tree itself.
func (p *pass) restore(ctx context.Context) error {
	if !p.disturbed {
		return nil
	}
	p.disturbed = false
	return p.checkout.Restore(ctx)
}

func (p *pass) undecided(format string, args ...any) {
	p.Undecided = cmp.Or(p.Undecided, fmt.Sprintf(format, args...))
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
		f.Exempt, f.Baselined, f.Kind = s.exempts(f), s.baseline.has(f.ID), s.kinds.of(f)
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
