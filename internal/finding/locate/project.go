// Package locate holds a tool's diagnostics against the project's files. It turns the tool's paths
// into the project's and its columns into byte offsets, and names whatever does not fit.
package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/vendored"
)

// A Project is the files that reports speak of. It is not safe for goroutines.
type Project struct {
	// Read returns a file's content, and Mode its git mode or 0.
	Read func(path string) ([]byte, error)
	Mode func(path string) uint32
	// Untracked, if set, reports whether a file is there that git does not track.
	Untracked func(path string) bool
	// Prefix is the project's folder in its repository.
	Prefix string
	// Roots are the absolute names under which tools may know the project.
	Roots []string

	sources map[string]*source
	paths   map[[2]string]resolved
}

// Located is a report in the project's terms.
type Located struct {
	Findings, Suppressed []finding.Finding
	// Elsewhere are findings in files that are not the project's: dependencies, ignored files, the rest of the repository.
	// Unplaced ones are in no file that is known; their paths are the tool's.
	Elsewhere, Unplaced []finding.Finding
	Broken              []finding.Problem
	// Dropped names the edits that were wrong, and the code that a tool read only in part.
	Dropped []string
}

// Locate converts diagnostics whose Tool is their check's name and whose paths are relative to dir.
func (p *Project) Locate(diagnostics []parse.Diagnostic, dir string) Located {
	located := Located{Findings: make([]finding.Finding, 0, len(diagnostics))}
	for _, d := range diagnostics {
		if d.Broken {
			located.Broken = append(located.Broken, p.problems(d, dir)...)
			continue
		}
		f, known := p.finding(d, dir)
		switch {
		case d.Partial && known:
			// Were that to spread, a finding could hide in it as it does behind a directive.
			located.Suppressed = append(located.Suppressed, f)
			located.Dropped = append(located.Dropped, fmt.Sprintf("%s could not parse all of %s", f.Check, f.Place()))
		case d.Suppressed && known:
			located.Suppressed = append(located.Suppressed, f)
		case d.Suppressed, d.Partial:
		case known && strings.HasPrefix(f.Path, "../"), !known && (vendored.Has(f.Path) || p.isUntracked(f.Path)):
			located.Elsewhere = append(located.Elsewhere, f)
		case !known:
			located.Unplaced = append(located.Unplaced, f)
		default:
			var err error
			if f.Fix, err = p.fix(d, dir); err != nil {
				located.Dropped = append(located.Dropped, fmt.Sprintf("%s: the edit for %s was dropped: %v", f.Check, f.Selector(), err))
			}
			located.Findings = append(located.Findings, f)
		}
	}
	return located
}

func (p *Project) finding(d parse.Diagnostic, dir string) (f finding.Finding, known bool) {
	f = finding.Finding{
		Check: d.Tool, Rule: cmp.Or(d.Rule, d.Tool), SubRule: d.SubRule, Kind: d.Kind, Severity: cmp.Or(d.Severity, finding.Warning),
		Message: cmp.Or(p.withoutRoots(d.Message), d.Rule, d.Tool),
	}
	if f.Path, known = p.Path(d.Path, dir); d.Path == "" {
		f.Path = dir
		return f, true
	}
	if d.Start.Kind == parse.Column {
		f.Line, f.Column = max(d.Start.Line, 0), max(d.Start.Index, 0)
	} else if known {
		f.Line, f.Column = p.source(f.Path).place(d.Start, cmp.Or(d.Unit, d.Usual, parse.CodePoints))
	}
	if d.EndLine > f.Line {
		f.EndLine = d.EndLine
	}
	return f, known
}

// withoutRoots keeps the checkout's own path out of messages, and so out of ids.
func (p *Project) withoutRoots(message string) string {
	for _, root := range p.Roots {
		if strings.Contains(message, root) {
			message = strings.NewReplacer(root+"/", "", root+`\`, "").Replace(message)
		}
	}
	return message
}

func (p *Project) isUntracked(name string) bool {
	return p.Untracked != nil && !isAbsolute(name) && p.Untracked(name)
}

// Disown moves to Elsewhere the unplaced findings that are known not to be the project's.
func (l *Located) Disown(foreign func(finding.Finding) bool) {
	l.Unplaced = slices.DeleteFunc(l.Unplaced, func(f finding.Finding) bool {
		if foreign(f) {
			l.Elsewhere = append(l.Elsewhere, f)
		}
		return foreign(f)
	})
}

// Warnings names all that was left out for a known reason.
func (l *Located) Warnings() []string {
	counts := map[[2]string]int{}
	for _, f := range l.Elsewhere {
		counts[[2]string{f.Check, f.Path}]++
	}
	var lines []string
	for key, count := range counts {
		lines = append(lines, fmt.Sprintf("%s: %s is not a file of the project; left out %s there", key[0], key[1], text.Count(count, "finding")))
	}
	slices.Sort(lines)
	return append(lines, l.Dropped...)
}

// LineText returns a line of a file, for finding.Identify.
func (p *Project) LineText(path string, line int) []byte { return p.source(path).lineText(line) }

func (p *Project) source(path string) *source {
	if known, ok := p.sources[path]; ok {
		return known
	}
	if p.sources == nil {
		p.sources = map[string]*source{}
	}
	content, _ := p.Read(path) // what cannot be read has no line that an edit could fit
	p.sources[path] = newSource(content)
	return p.sources[path]
}
