package check

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/locate"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

// newProject returns a project that tools know by roots, and whose files that git does not track are in folders.
func newProject(files *git.Files, roots []string, folders ...string) *locate.Project {
	untracked := func(name string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool {
			_, err := os.Lstat(filepath.Join(folder, name))
			return err == nil
		})
	}
	return &locate.Project{Read: files.Read, Mode: files.Mode, Untracked: untracked, Prefix: files.Prefix(), Roots: slices.Compact(roots)}
}

// take adds what a check found, and accounts for all that is not a finding in the project.
func (p *pass) take(c *check, located locate.Located) {
	if c.linter != nil {
		// A preset ran on this very checkout, so a full path that leads elsewhere is a dependency's.
		located.Disown(func(f finding.Finding) bool { return filepath.IsAbs(f.Path) })
	}
	if why := p.suite.unplaced(located); why != "" {
		p.undecided("the check %s %s", c.name, why)
	}
	if c.linter != nil && c.linter.EachFile {
		p.setAsideUnread(c, &located)
	}
	if !p.Audit {
		located.Suppressed = nil
	}
	p.add(Report{Findings: located.Findings, Suppressed: located.Suppressed, Broken: located.Broken, Dropped: located.Warnings()})
}

// unplaced describes the findings that are in no file, unless an exemption covers them.
func (s *Suite) unplaced(located locate.Located) string {
	lost := slices.DeleteFunc(slices.Clone(located.Unplaced), func(f finding.Finding) bool { return s.exempts(&f) })
	if len(lost) == 0 {
		return ""
	}
	return fmt.Sprintf("has %s in no file of the project, such as %s in %s; "+
		"paths must be absolute or start at the check's `dir`, or else exempt them in pawl.yaml",
		text.Count(len(lost), "finding"), text.Line(lost[0].Rule), text.Clip(text.Line(lost[0].Path), 200))
}

// setAsideUnread takes out the files that a tool cannot parse and that no patch has touched. An edit to one is still broken code.
func (p *pass) setAsideUnread(c *check, located *locate.Located) {
	unread := map[string]bool{}
	located.Broken = slices.DeleteFunc(located.Broken, func(problem finding.Problem) bool {
		name := problem.Path
		if p.checkout.Files.Mode(name) == 0 || p.checkout.Files.ID(name) != p.suite.base.ID(name) {
			return false
		}
		if !unread[name] && !p.suite.exempts(&finding.Finding{Path: name}) {
			p.Unread = append(p.Unread, problem)
			p.Dropped = append(p.Dropped, "a file that cannot be read is left alone: "+text.Clip(text.Line(problem.String()), 500))
		}
		if !unread[name] {
			// Were a patch to make one more file unreadable, findings could hide there as they do behind a directive.
			hidden := finding.Finding{Check: c.name, Rule: "unreadable", Path: name, Message: problem.Message}
			located.Suppressed = append(located.Suppressed, hidden)
		}
		unread[name], p.unread[name] = true, true
		p.suite.unreadable.Store([2]string{c.name, name}, true)
		return true
	})
	located.Findings = slices.DeleteFunc(located.Findings, func(f finding.Finding) bool { return unread[f.Path] })
	maps.DeleteFunc(p.Seen[c.name], func(name string, _ bool) bool { return unread[name] })
}

// skipped returns, as load errors, the files that a tool says on the side that it did not read.
func (c *check) skipped(output string) []parse.Diagnostic {
	if c.linter.Skipped.Regexp == nil {
		return nil
	}
	var all []parse.Diagnostic
	for _, match := range c.linter.Skipped.FindAllStringSubmatch(output, -1) {
		all = append(all, parse.Diagnostic{Path: match[1], Message: match[2], Broken: true})
	}
	return all
}

var (
	complaint = regexp.MustCompile(`(?i)\b(warn(ings?)?|errors?|fail(ed|ures?)?|violations?|problems?|issues?|offen[cs]es?)\b`)
	// denial matches a complaint's word where it says that there is none, or is part of a flag.
	denial    = regexp.MustCompile(`(?i)\b(no|0|zero|without)( \w+){1,2}( (or|and) \w+)?|\w+[:=] ?0\b|(^|\s)--?\S+`)
	lineMark  = regexp.MustCompile(`(?i)\bline:? ?\d|\w[:(,] ?\d`)
	pathRun   = regexp.MustCompile(`[^\s"'<>=:,;()\[\]]+`)
	escapeRun = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
)

// unheard returns a line that may be a finding, from output in which none was understood. Where the project
// has named the format, that takes a file and a line number; else a file or a word of complaint will do.
func (p *pass) unheard(c *check, output string) string {
	namesFile := func(word string) bool {
		name, known := p.project.Path(strings.TrimRight(word, "."), c.dir)
		return known && !p.suite.IsConfig(name)
	}
	for line := range strings.Lines(escapeRun.ReplaceAllString(output, "")) {
		line = text.Clip(line, 2000)
		hasFile := slices.ContainsFunc(pathRun.FindAllString(line, -1), namesFile)
		suspect := hasFile && lineMark.MatchString(line)
		if c.reading.Format == "" {
			suspect = hasFile || complaint.MatchString(denial.ReplaceAllString(line, " "))
		}
		if suspect {
			return text.Clip(text.Line(line), 200)
		}
	}
	return ""
}
