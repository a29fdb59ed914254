package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

// The exit codes of a shell that cannot start a program.
const (
	exitNotExecutable = 126
	exitNotFound      = 127
)

// passedOn is what make says when its recipe exits 1; it then exits 2 itself.
var passedOn = regexp.MustCompile(`(?m)^g?make.*\*\*\* .*Error 1$`)

// runCommand runs a check that pawl.yaml gives as a shell command.
func (p *pass) runCommand(ctx context.Context, c *check) error {
	file, err := p.clearOutput(c)
	if err != nil {
		return err
	}
	result, ran, err := p.shell(ctx, c)
	if !ran {
		return err
	}
	report, err := p.read(c, result.Stdout, file)
	if err == nil && file == "" && isText(report.Format) && len(result.Stderr) > 0 {
		report, err = p.withStderr(c, report, result.Stderr)
	}
	switch {
	case crashed(result):
		p.failed(c, result, fmt.Sprintf("crashed, with exit code %d", result.ExitCode))
	case err != nil:
		p.failed(c, result, fmt.Sprintf("exited with code %d, and its report cannot be read: %v", result.ExitCode, err))
	case !c.finished(result, report):
		p.failed(c, result, fmt.Sprintf("exited with code %d after %s, which pawl takes for a crash; if it is none, list the code under the check's `exit_codes`",
			result.ExitCode, text.Count(len(report.Diagnostics), "finding")))
	case len(report.Diagnostics) == 0 && !report.Recognised():
		p.doubtSilence(c, result, file)
	default:
		p.take(c, c.locate(p.project, report))
	}
	return nil
}

// doubtSilence makes sure that a command in whose output no finding was understood had none to tell.
func (p *pass) doubtSilence(c *check, result proc.Result, file string) {
	output, _ := p.output([]byte(result.Output()), file) // It has just been read.
	if line := p.unheard(c, text.Decode(output)); line != "" {
		p.undecided("the check %s printed what may be a finding, in no format that pawl reads: %s; "+
			"give the check a `pattern`, or `format: lines` if that is only a log", c.name, line)
	}
}

// shell runs a check's script, and reports whether it came to an end of its own.
func (p *pass) shell(ctx context.Context, c *check) (result proc.Result, ran bool, err error) {
	if !p.checkout.Files.IsDir(c.dir) {
		p.undecided("the check %s cannot run, as its folder %s is gone", c.name, c.dir)
		return result, false, nil
	}
	p.disturbed = true
	result, err = p.checkout.Run(ctx, proc.Command{Args: []string{"sh", "-c", c.script}, Dir: c.dir, Timeout: c.timeout})
	if err != nil || p.stopped(c, result) {
		return result, false, err
	}
	if result.ExitCode == exitNotFound || result.ExitCode == exitNotExecutable {
		return result, false, failure.Usage("the check %s cannot start: %s", c.name, text.Clip(text.Line(string(result.Stderr)), 300)).
			Try("install the tool or correct the command in pawl.yaml; a script must be executable, and not ignored by git")
	}
	return result, true, nil
}

// clearOutput removes the check's report file, so that a committed one cannot pass for today's.
func (p *pass) clearOutput(c *check) (string, error) {
	if c.output == "" {
		return "", nil
	}
	root, err := os.OpenRoot(p.checkout.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file := path.Join(c.dir, c.output)
	if err := root.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", failure.Usage("the output of the check %s: %w", c.name, err).Try("name a file inside the project")
	}
	return file, nil
}

func isText(format string) bool { return format == parse.Lines || format == parse.Errorformat }

// withStderr adds the findings that a tool printed on stderr, as compilers do. Logs go there too,
// so only lines that name a file of the project count.
func (p *pass) withStderr(c *check, report *parse.Report, stderr []byte) (*parse.Report, error) {
	reading := c.reading
	reading.Format = report.Format
	more, err := parse.Read(bytes.NewReader(stderr), reading)
	if err != nil {
		return nil, err
	}
	for _, d := range more.Diagnostics {
		if _, known := p.project.Path(d.Path, c.dir); known {
			report.Diagnostics = append(report.Diagnostics, d)
		}
	}
	return report, nil
}

// finished tells a tool that exits with an error because it found something from one that broke off.
func (c *check) finished(result proc.Result, report *parse.Report) bool {
	switch {
	case len(c.exitCodes) > 0:
		return result.ExitCode == 0 || slices.Contains(c.exitCodes, result.ExitCode)
	case result.ExitCode == 0:
		return true
	case len(report.Diagnostics) == 0:
		return false
	}
	// Lines have no end mark, so an unusual code with a complaint beside it may mean that some are missing.
	return !isText(report.Format) || result.ExitCode == 1 || len(bytes.TrimSpace(result.Stderr)) == 0 || passedOn.Match(result.Stderr)
}
