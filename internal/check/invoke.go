package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/check/gosource"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

// A toolCommand is a command of a preset's tool, and the file that its report goes to, if not to stdout.
type toolCommand struct {
	proc.Command
	report string
}

// command builds every command line of a preset's tool: words from the preset, then its defaults, the check's own
// arguments, and the targets. It first takes the steps that the tool needs.
func (p *pass) command(ctx context.Context, c *check, words, targets []string) (toolCommand, error) {
	scratch, err := os.MkdirTemp(p.checkout.Scratch, c.linter.Name)
	if err != nil {
		return toolCommand{}, err
	}
	cache, report := scratch, filepath.Join(scratch, "report")
	if !p.Fresh {
		cache = p.checkout.CacheDir(c.linter.Name)
	}
	replacer := strings.NewReplacer("{cache}", cache, "{report}", report)
	fill := func(words []string) []string {
		filled := make([]string, len(words))
		for i, word := range words {
			filled[i] = replacer.Replace(word)
		}
		return filled
	}
	command := toolCommand{Command: proc.Command{Dir: c.dir, Timeout: c.timeout, Env: c.environment(p.checkout.Files, fill(c.linter.Env))}}
	if strings.Contains(strings.Join(words, " "), "{report}") {
		command.report = report
	}
	enabling, enablingPassed, err := p.turnOn(c)
	if err != nil {
		return toolCommand{}, err
	}
	prepared, err := p.prepare(ctx, c, command.Command, fill)
	own, passed := c.args, c.linter.Passed
	if i := slices.Index(own, "--"); i >= 0 {
		own, passed = own[:i], slices.Concat(own[i+1:], passed)
	}
	command.Args = slices.Concat(fill(words), c.defaults(p.checkout.Files), prepared, own, enabling, targets)
	if passed = slices.Concat(passed, enablingPassed); len(passed) > 0 {
		command.Args = slices.Concat(command.Args, []string{"--"}, passed)
	}
	if program, missing := c.findProgram(p.checkout); missing == nil && words[0] == c.linter.Command[0] {
		command.Args[0] = program
	}
	return command, err
}

// prepare takes the steps that a tool needs, and returns the arguments that go with them.
func (p *pass) prepare(ctx context.Context, c *check, command proc.Command, fill func([]string) []string) (args []string, err error) {
	for _, step := range c.linter.Prepare {
		if !step.Holds(p.checkout.Files, c.dir) {
			continue
		}
		command.Args, p.disturbed = fill(step.Command), true
		// If it fails, the tool does without it, or says in its own words what is wrong.
		result, err := p.checkout.Run(ctx, command)
		if err != nil && !errors.Is(err, exec.ErrNotFound) {
			return nil, err
		}
		if err == nil && result.ExitCode == 0 {
			args = append(args, fill(step.Args)...)
		}
	}
	return args, nil
}

// findProgram returns the first of the tool's programs that is installed.
func (c *check) findProgram(checkout *checkout.Checkout) (program string, err error) {
	for _, program = range slices.Concat([]string{cmp.Or(c.program, c.linter.Command[0]), c.linter.Command[0]}, c.linter.Programs) {
		if _, err = checkout.LookPathIn(c.dir, program); err == nil {
			break
		}
	}
	return program, err
}

// environment returns the tool's settings. A bare name passes on pawl's own value.
func (c *check) environment(files *git.Files, settings []string) []string {
	var env []string
	for _, setting := range settings {
		if strings.Contains(setting, "=") {
			env = append(env, setting)
		} else if value, ok := os.LookupEnv(setting); ok {
			env = append(env, setting+"="+value)
		}
	}
	if c.linter.Seen == "go" && gosource.OutsideWorkspace(files, preset.Ancestors(files, c.dir)) {
		env = append(env, "GOWORK=off")
	}
	return append(env, c.env...)
}

func (c *check) defaults(files *git.Files) []string {
	var args []string
	for _, d := range c.linter.Defaults {
		wanted := []string{path.Join(globEscaper.Replace(c.dir), d.If)}
		isWanted := func(name string) bool { return !preset.IsForeign(name) && matchesAny(wanted, name) }
		if slices.ContainsFunc(files.Paths(), isWanted) && !slices.ContainsFunc(c.args, d.Unless.Matches) {
			args = append(args, d.Args...)
		}
	}
	return args
}

// invoke runs a preset's tool with extra arguments. It returns no report if the tool failed, and then the pass says why.
func (p *pass) invoke(ctx context.Context, c *check, extra, targets []string) (*parse.Report, error) {
	command, err := p.command(ctx, c, slices.Concat(c.linter.Command, extra), targets)
	if err != nil {
		return nil, err
	}
	if _, err := p.takeReports(c); err != nil {
		return nil, err
	}
	p.disturbed = p.disturbed || c.linter.Writes || c.linter.Reports != ""
	result, err := p.runSparing(ctx, c, command.Command)
	if err != nil || p.stopped(c, result) {
		return nil, err
	}
	printed, aside := result.Stdout, string(result.Stderr)
	switch {
	case c.linter.Stderr:
		printed = slices.Concat(printed, []byte("\n"), result.Stderr)
	case c.linter.Reports != "":
		if printed, err = p.takeReports(c); err != nil {
			return nil, err
		}
		aside = result.Output()
	}
	if c.linter.Harmless.Regexp != nil {
		aside = c.linter.Harmless.ReplaceAllString(aside, "")
	}
	if (result.ExitCode != 0 || len(printed) == 0) && c.linter.TooOld.Matches(aside) {
		return nil, exec.ErrNotFound
	}
	report, unreadable := p.read(c, printed, command.report)
	if unreadable == nil {
		report.Diagnostics = append(report.Diagnostics, c.skipped(aside)...)
	}
	found := unreadable == nil && len(report.Diagnostics) > 0 && (c.linter.AnyExit || slices.Contains(c.linter.Found, result.ExitCode))
	switch {
	case !found && !slices.Contains(c.linter.Clean, result.ExitCode):
		if broken := p.loadErrors(c, result); len(broken) > 0 {
			p.Broken = append(p.Broken, broken...)
			return report, nil
		}
		p.failed(c, result, fmt.Sprintf("exited with code %d", result.ExitCode))
	case unreadable != nil:
		p.failed(c, result, "left a report that cannot be read: "+unreadable.Error())
	case c.linter.Failed.Matches(aside):
		p.failed(c, result, "did not finish")
	default:
		return report, nil
	}
	return nil, nil
}

// runSparing runs a tool, and once more without the spare flags that it complains of.
func (p *pass) runSparing(ctx context.Context, c *check, command proc.Command) (proc.Result, error) {
	result, err := p.checkout.Run(ctx, command)
	refused := func(flag string) bool {
		return slices.Contains(c.linter.Spare, flag) && bytes.Contains(result.Stderr, []byte(strings.TrimPrefix(flag, "--no-")))
	}
	if err != nil || result.ExitCode == 0 || !slices.ContainsFunc(command.Args, refused) {
		return result, err
	}
	command.Args = slices.DeleteFunc(slices.Clone(command.Args), refused)
	return p.checkout.Run(ctx, command)
}

// takeReports returns, one after another, the reports that a tool wrote among the files, and removes them.
func (p *pass) takeReports(c *check) (all []byte, err error) {
	if c.linter.Reports == "" {
		return nil, nil
	}
	root, err := os.OpenRoot(p.checkout.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	names, err := doublestar.Glob(root.FS(), path.Join(globEscaper.Replace(c.dir), c.linter.Reports), doublestar.WithNoFollow())
	for _, name := range names {
		content, unread := p.checkout.ReadFile(name)
		all, err = append(append(all, content...), '\n'), errors.Join(err, unread, root.Remove(name))
	}
	return all, err
}

// loadErrors returns the faults in the code for which a tool gave up, if that is why it did.
func (p *pass) loadErrors(c *check, result proc.Result) []finding.Problem {
	if crashed(result) || checkout.DownloadHint(result.Output()) != "" {
		return nil
	}
	stderr := string(result.Stderr)
	problems := p.project.ProblemsIn(c.name, stderr, c.dir)
	if len(problems) == 0 && c.linter.Unloadable.Matches(stderr) {
		return []finding.Problem{{Tool: c.name, Message: strings.TrimSpace(c.linter.Unloadable.FindString(stderr))}}
	}
	return problems
}
