package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

// standing remembers which of the optional checks can run. Each runs on every tree or on none, or else its
// findings would seem to go by themselves.
type standing struct {
	mu sync.Mutex
	// why is "" for a check that has run, and else says why it cannot.
	why map[*check]string
}

func (s *standing) idle(c *check) (why string, idle bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.why[c], s.why[c] != ""
}

func (s *standing) worked(c *check) { s.settle(c, "") }

func (s *standing) hasWorked(c *check) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	why, known := s.why[c]
	return known && why == ""
}

// settle keeps the first word on a check.
func (s *standing) settle(c *check, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.why == nil {
		s.why = map[*check]string{}
	}
	if _, known := s.why[c]; !known {
		s.why[c] = why
	}
}

// Hold binds the suite to the checks that ran when a run began: those must run, and other optional ones do not.
func (s *Suite) Hold(ran []string) {
	for _, c := range s.checks {
		if (c.optional || c.nested) && !slices.Contains(ran, c.name) && !slices.Contains(ran, c.fullName()) {
			s.standing.settle(c, "it could not run when the run began")
		} else {
			s.standing.worked(c)
		}
	}
}

// namesOf names the checks that ran, in full where another of the same name did not.
func (s *Suite) namesOf(ran []*check) []string {
	var names []string
	for _, c := range ran {
		leftOut := func(other *check) bool { return other.name == c.name && !slices.Contains(ran, other) }
		if slices.ContainsFunc(s.checks, leftOut) {
			names = append(names, c.fullName())
		} else {
			names = append(names, c.name)
		}
	}
	return names
}

func (c *check) fullName() string {
	return strings.Join(slices.Concat([]string{c.name}, c.args, []string{"in", relativeTo(".", c.dir)}), " ")
}

// A setback is a check that gave no usable answer.
type setback struct {
	check   *check
	report  Report
	missing bool
}

// mayExcuse reports whether a check failed in a way that no patch is to blame for, and need not stop the others.
func (p *pass) mayExcuse(s setback) bool {
	c := s.check
	if !c.optional && !c.nested || p.suite.standing.hasWorked(c) {
		return false
	}
	excusable := func(problem finding.Problem) bool { return c.optional || checkout.DownloadHint(problem.Message) != "" }
	failed := slices.ContainsFunc(s.report.Broken, excusable) || s.report.Undecided != "" && !p.cutShort
	return s.missing || failed && p.checkout.Files.Tree() == p.suite.base.Tree()
}

// canDoWithout reports whether what ran is enough to go on with. A type checker is no stand-in for the project's linter.
func (p *pass) canDoWithout(s setback, ran []*check) bool {
	c := s.check
	if c.judgeOnly || len(p.suite.rules) > 0 || c.guessed && s.missing && !p.Listed {
		return true
	}
	return slices.ContainsFunc(ran, func(other *check) bool {
		lints := other.linter == nil || !other.linter.Types
		return !other.judgeOnly && (lints || c.linter.Types || c.guessed)
	})
}

// excuse passes over checks that cannot run, where others can do without them.
func (p *pass) excuse(failed []setback, ran []*check) error {
	for _, s := range failed {
		// Of all that a tool said as it failed, the last line is likeliest to be the cause.
		c, lines := s.check, strings.Split(s.report.Undecided, "\n")
		why := strings.Replace(strings.Join(slices.Compact([]string{lines[0], lines[len(lines)-1]}), ": "), "the check "+c.name, "it", 1)
		switch excused := p.canDoWithout(s, ran); {
		case !excused && s.missing:
			return c.missing()
		case !excused:
			p.add(s.report)
			continue
		case s.missing:
			why = "it is not installed, or too old; " + c.linter.Install
		case len(s.report.Broken) > 0:
			why = cmp.Or(checkout.DownloadHint(fmt.Sprint(s.report.Broken)), "it stops at "+s.report.Broken[0].String())
		}
		why = text.Clip(text.Line(why), 600)
		p.suite.standing.settle(c, why)
		p.passOver(c, why)
	}
	return nil
}

func (p *pass) passOver(c *check, why string) {
	p.Dropped = append(p.Dropped, fmt.Sprintf("%s did not run: %s", c.label(), why))
	if !c.guessed {
		p.Unread = append(p.Unread, finding.Problem{Tool: c.name, Message: why})
	}
}

func (c *check) label() string {
	if c.dir == "." {
		return c.name
	}
	return c.name + " in " + c.dir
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
		if _, err := c.findProgram(checkout); err != nil {
			missing[c.name] = c.missing()
		}
	}
	return missing
}
