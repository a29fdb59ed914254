package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/git"
)

// ReadReport returns the findings and edits of a saved report, in any format. root is the project's
// folder. A finding takes the name of the suite's check that could have reported it, if there is one.
func (s *Suite) ReadReport(path string, files *git.Files, root string) (findings []finding.Finding, dropped []string, err error) {
	report, err := s.parseSaved(path)
	if err != nil {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		return nil, nil, failure.Usage("cannot read the report %s: %w", path, err).Try("save the linter's whole output, as SARIF or its own JSON")
	}
	project := newProject(files, []string{root}, root)
	dropped = slices.Clone(s.notices)
	if elsewhere := project.AdoptRoot(report.Diagnostics); elsewhere != "" {
		dropped = append(dropped, fmt.Sprintf("the report was made in %s, which pawl takes to be this project", elsewhere))
	}
	linters := byTool(func(tool string) *preset.Linter { return linterOf(tool, report.Format) })
	authors := byTool(func(tool string) *check { return s.author(tool, report.Format) })
	for i := range report.Diagnostics {
		d := &report.Diagnostics[i]
		authors(d.Tool).claim(d, linters(d.Tool))
	}
	located := project.Locate(report.Diagnostics, ".")
	if len(located.Broken) > 0 {
		return nil, nil, failure.Usage("the report %s is of code that does not compile or load: %s", path, located.Broken[0]).
			Try("mend that and save the report again, since broken code hides findings")
	}
	if why := s.unplaced(located); why != "" {
		return nil, nil, failure.Usage("the report %s %s", path, why)
	}
	return s.settle(located.Findings, project), append(dropped, located.Warnings()...), nil
}

// parseSaved falls back on the patterns of the project's own checks, which no report can announce.
func (s *Suite) parseSaved(path string) (*parse.Report, error) {
	readings := []parse.Options{{}}
	for _, c := range s.checks {
		if c.reading.Pattern != nil || c.reading.Format == parse.Errorformat {
			readings = append(readings, c.reading)
		}
	}
	for _, reading := range append(readings, parse.Options{Format: parse.Errorformat}) {
		report, err := parseFile(path, reading)
		if err != nil || len(report.Diagnostics) > 0 || !isText(report.Format) {
			return report, err
		}
	}
	return nil, errors.New("it is empty, or holds no finding in a format that pawl reads")
}

func parseFile(path string, reading parse.Options) (*parse.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > parse.MaxBytes {
		return nil, parse.ErrTooLarge
	}
	return parse.Read(file, reading)
}

// author returns the check that a saved report most likely came from.
func (s *Suite) author(tool, format string) *check {
	likelihoods := []func(*check) bool{
		func(c *check) bool { return c.name == tool || c.linter != nil && c.linter.Is(tool) },
		func(c *check) bool { return c.reading.Format == format && (c.linter == nil || tool == "") },
		func(c *check) bool { return len(s.checks) == 1 && (tool == "" || c.linter == nil) },
	}
	for _, likely := range likelihoods {
		if i := slices.IndexFunc(s.checks, likely); i >= 0 && tool != houseRules {
			return s.checks[i]
		}
	}
	return &check{name: cmp.Or(tool, "report")}
}
