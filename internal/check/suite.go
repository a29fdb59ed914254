// Package check runs a project's linters and house rules in a checkout, and says what they found.
// What differs between linters is data, in package preset.
package check

import (
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
)

// A Suite is a project's checks as one tree defines them. It judges any tree by that definition,
// so that a patch cannot change its own judge. It is safe for concurrent use.
type Suite struct {
	// base is the tree that defines it.
	base       *git.Files
	checks     []*check
	rules      []*rule
	exemptions []exemption
	baseline   *Baseline
	kinds      kinds
	// config holds globs of the files that the checks take their orders from.
	config []string
	// styles say whose formatters to use where.
	styles []preset.Detection
	// notices are about the config itself, and come with every report.
	notices []string

	standing standing
	// took holds how long each check last ran, and unreadable pairs a check's name with each file that it cannot parse.
	docs, formatted, repairs, took, unreadable sync.Map
}

// Load returns the checks that pawl.yaml names, or else those that the project's files call for.
func Load(files *git.Files, project *config.Project) (*Suite, error) {
	s := &Suite{base: files}
	var err error
	if s.checks, err = loadChecks(files, project); err != nil {
		return nil, err
	}
	if s.rules, err = loadRules(project.Rules); err != nil {
		return nil, err
	}
	if s.exemptions, s.notices, err = loadExemptions(project.Exempt, time.Now()); err != nil {
		return nil, err
	}
	if project.Checks == nil {
		s.notices = append(s.notices, strangersOf(files)...)
	}
	if s.kinds, err = loadKinds(project.Kinds); err != nil {
		return nil, err
	}
	if s.baseline, err = loadBaseline(files); err != nil {
		return nil, err
	}
	s.config, s.styles = s.findConfig(files), s.findStyles(files)
	return s, nil
}

// Empty reports whether there is nothing to run.
func (s *Suite) Empty() bool { return len(s.checks) == 0 && len(s.rules) == 0 }

// Chosen reports whether the project has chosen any check, and pawl has not merely guessed one from its sources.
func (s *Suite) Chosen() bool {
	return len(s.rules) > 0 || slices.ContainsFunc(s.checks, func(c *check) bool { return !c.guessed })
}

// Names returns the names that findings give as their check.
func (s *Suite) Names() []string {
	var names []string
	for _, c := range s.checks {
		if !slices.Contains(names, c.name) {
			names = append(names, c.name)
		}
	}
	if len(s.rules) > 0 {
		names = append(names, houseRules)
	}
	return names
}

// Judges names the type checkers that pawl.yaml leaves out. They judge every patch, but their findings are no backlog.
func (s *Suite) Judges() []string {
	var names []string
	for _, c := range s.checks {
		if c.judgeOnly {
			names = append(names, c.name)
		}
	}
	return distinct(names)
}

// Listed is Names without Judges.
func (s *Suite) Listed() []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool { return slices.Contains(s.Judges(), name) })
}

// Require returns a usage error if no check lists findings.
func (s *Suite) Require() error {
	if len(s.Listed()) > 0 {
		return nil
	}
	if strangers := strangersOf(s.base); len(strangers) > 0 {
		return failure.Usage("no check found: %s", strangers[0])
	}
	return failure.Usage("no check found: the project has no go.mod, Cargo.toml or shell script, and neither configures nor runs a linter that pawl knows").
		Try("add your linter's config, or name the linter under `checks` in pawl.yaml; `pawl init` writes a start")
}

// IsConfig reports whether a file tells the checks what to do.
func (s *Suite) IsConfig(path string) bool { return matchesAny(s.config, path) }

// Directives returns patterns of the comments that hide findings from the suite's linters.
func (s *Suite) Directives() []string {
	var patterns []string
	for _, linter := range s.linters() {
		for _, directive := range linter.Directives {
			patterns = append(patterns, directive.String())
		}
	}
	return patterns
}

func (s *Suite) linters() []*preset.Linter {
	var linters []*preset.Linter
	for _, c := range s.checks {
		if c.linter != nil && !slices.ContainsFunc(linters, c.is) {
			linters = append(linters, c.linter)
		}
	}
	return linters
}
