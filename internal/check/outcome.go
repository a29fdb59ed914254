package check

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/finding/locate"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

var stackTrace = regexp.MustCompile(`(?m)^(Traceback \(most recent call last\)|panic: |goroutine \d+ \[|Exception in thread |thread '.*panicked|\s+at .*:\d+(:\d+)?\)?$|.*Segmentation fault)`)

// crashed reports whether a tool was killed, or died with a stack trace.
func crashed(result proc.Result) bool {
	return result.ExitCode > 128 || result.ExitCode != 0 && stackTrace.Match(result.Stderr)
}

// stopped reports whether pawl had to end a tool, and notes why.
func (p *pass) stopped(c *check, result proc.Result) bool {
	switch {
	case result.TimedOut:
		p.undecided("the check %s timed out after %s; give it a longer `timeout` in pawl.yaml", c.name, c.timeout)
	case result.Flooded:
		p.undecided("the check %s printed more than the limit of %d MiB", c.name, proc.DefaultMaxOutput>>20)
	case result.Exceeded != "":
		p.undecided("the check %s %s", c.name, result.Exceeded)
	}
	p.cutShort = p.cutShort || result.Stopped()
	return result.Stopped()
}

// failed notes that a tool gave no answer, with its own last words.
func (p *pass) failed(c *check, result proc.Result, how string) {
	if hint := checkout.DownloadHint(result.Output()); hint != "" {
		how += "; " + hint
	}
	if said := excerpt(cmp.Or(strings.TrimSpace(string(result.Stderr)), string(result.Stdout))); said != "" {
		how += "\n" + said
	}
	p.undecided("the check %s %s", c.name, how)
}

// excerpt returns the start and the end of a tool's output, indented.
func excerpt(output string) string {
	const each = 6
	lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) > 2*each+1 {
		lines = append(append(lines[:each:each], "…"), lines[len(lines)-each:]...)
	}
	for i, line := range lines {
		lines[i] = "  " + text.Clip(line, 300)
	}
	return strings.Join(lines, "\n")
}

// read parses the report that a tool printed or, if file is set, wrote there.
func (p *pass) read(c *check, printed []byte, file string) (*parse.Report, error) {
	printed, err := p.output(printed, file)
	if err != nil {
		return nil, err
	}
	return parse.Read(bytes.NewReader(printed), c.reading)
}

func (p *pass) output(printed []byte, file string) ([]byte, error) {
	if file == "" {
		return printed, nil
	}
	written, err := p.checkout.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it was not written")
	}
	return written, err
}

// locate puts a report of this check in the project's terms.
func (c *check) locate(project *locate.Project, report *parse.Report) locate.Located {
	linters := byTool(func(tool string) *preset.Linter { return cmp.Or(c.linter, linterOf(tool, report.Format)) })
	for i := range report.Diagnostics {
		d := &report.Diagnostics[i]
		c.claim(d, linters(d.Tool))
	}
	return project.Locate(report.Diagnostics, c.dir)
}

// claim makes a diagnostic the check's own. linter is what wrote it, if pawl has a preset for that.
func (c *check) claim(d *parse.Diagnostic, linter *preset.Linter) {
	tool := cmp.Or(d.Tool, c.name)
	d.Tool, d.Unit = c.name, cmp.Or(c.unit, d.Unit)
	if linter != nil {
		tool = cmp.Or(linter.Kinds, linter.Name)
		if c.linter != nil && linter.ShortRule.Matches(d.Rule) {
			d.Rule = linter.ShortRule.FindStringSubmatch(d.Rule)[1]
		}
		d.Unit = cmp.Or(d.Unit, parse.Units[linter.Columns])
		d.Broken = d.Broken || !d.Suppressed && linter.Broken.Matches(d.Rule)
	}
	d.Kind = preset.KindOf(tool, d.Rule, d.SubRule)
}

// linterOf returns the preset of the tool that a report names, or whose own format it has.
func linterOf(tool, format string) *preset.Linter {
	for _, name := range []string{tool, format} {
		if linters := preset.Find(name); len(linters) == 1 {
			return linters[0]
		}
	}
	return nil
}

// byTool remembers answers by the tool's name: a report repeats a few names many times.
func byTool[T any](answer func(tool string) T) func(string) T {
	answers := map[string]T{}
	return func(tool string) T {
		known, ok := answers[tool]
		if !ok {
			known = answer(tool)
			answers[tool] = known
		}
		return known
	}
}
