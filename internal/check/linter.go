package check

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/gosource"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
)

// batchSize keeps a command line within what the system and the sandbox allow.
const batchSize = 2000

func (p *pass) runPreset(ctx context.Context, c *check) error {
	if !p.checkout.Files.IsDir(c.dir) {
		p.see(c, nil)
		return nil
	}
	sources := c.sources(p.checkout.Files)
	if c.linter.Seen == "go" || c.linter.Seen == "sources" {
		p.see(c, sources)
	}
	if len(sources) == 0 {
		p.see(c, nil)
		_, err := p.checkout.LookPathIn(c.dir, c.linter.Command[0])
		return err
	}
	for _, targets := range c.batches(p.checkout.Files, sources, p.Paths) {
		report, err := p.invoke(ctx, c, nil, targets)
		if err != nil || report == nil {
			return err
		}
		located := c.locate(p.project, report)
		p.take(located)
		if c.linter.Seen == "report" && len(p.Paths)+len(report.Diagnostics)+len(p.known(c, report.Seen)) == 0 {
			p.Dropped = append(p.Dropped, fmt.Sprintf("%s read no file in %s, so it can find nothing; give it `args` or `dir` in pawl.yaml", c.name, c.dir))
		}
		if err := p.audit(ctx, c, sources, targets, report, located); err != nil {
			return err
		}
	}
	return nil
}

// sources returns the files that the linter is likely to read.
func (c *check) sources(files *git.Files) []string {
	if c.linter.Seen == "go" {
		return gosource.Built(files, c.dir, c.goTags(files))
	}
	var sources []string
	for _, name := range files.Paths() {
		if preset.Within(c.dir, name) && !preset.IsForeign(name) && c.linter.Sources.Has(files, name) {
			sources = append(sources, name)
		}
	}
	return sources
}

// batches returns the targets of each run of the tool. There is none if paths leaves it nothing to read.
func (c *check) batches(files *git.Files, sources, paths []string) [][]string {
	named := func(name string) bool {
		return slices.ContainsFunc(paths, func(dir string) bool { return preset.Within(dir, name) })
	}
	switch {
	case c.argsNameTargets(files), preset.Marked(files, c.dir, c.linter.OwnTargets):
		return [][]string{nil}
	case len(paths) > 0 && c.linter.Scope != "" && !named(c.dir):
		sources = slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return !named(name) })
	case !slices.Contains(c.linter.Targets, "{sources}"):
		return [][]string{c.linter.Targets}
	}
	targets := make([]string, len(sources))
	for i, name := range sources {
		if c.linter.Scope == "packages" {
			name = path.Dir(name) // One file of a package gives false type errors.
		}
		targets[i] = relativeTo(c.dir, name)
	}
	slices.Sort(targets)
	return slices.Collect(slices.Chunk(slices.Compact(targets), batchSize))
}

// relativeTo spells a path below dir so that no tool takes it for a flag or an import path.
func relativeTo(dir, name string) string {
	if name == dir {
		return "."
	}
	return "./" + strings.TrimPrefix(name, dir+"/")
}

// argsNameTargets reports whether the user's arguments say what to read. A path after a flag may be its value.
func (c *check) argsNameTargets(files *git.Files) bool {
	for i, arg := range c.args {
		name := path.Join(c.dir, strings.TrimSuffix(arg, "..."))
		isValue := i > 0 && strings.HasPrefix(c.args[i-1], "-") && !strings.Contains(c.args[i-1], "=")
		if !isValue && arg != "" && (files.IsDir(name) || c.linter.Sources.Has(files, name)) || strings.HasSuffix(arg, "/...") {
			return true
		}
	}
	return false
}

// command returns the preset's command line, and the file that its report goes to, if not to stdout.
func (p *pass) command(c *check, extra, targets []string) (command proc.Command, reportFile string, err error) {
	scratch, err := os.MkdirTemp(p.checkout.Scratch, c.linter.Name)
	if err != nil {
		return command, "", err
	}
	cache := scratch
	if !p.Fresh {
		cache = p.checkout.CacheDir(c.linter.Name)
	}
	if strings.Contains(strings.Join(c.linter.Command, " "), "{report}") {
		reportFile = filepath.Join(scratch, "report")
	}
	fill := strings.NewReplacer("{cache}", cache, "{report}", reportFile)
	command = proc.Command{Dir: c.dir, Timeout: c.timeout}
	for _, word := range c.linter.Command {
		command.Args = append(command.Args, fill.Replace(word))
	}
	for _, setting := range c.linter.Env {
		command.Env = append(command.Env, fill.Replace(setting))
	}
	if c.linter.Seen == "go" && gosource.OutsideWorkspace(p.checkout.Files, preset.Ancestors(p.checkout.Files, c.dir)) {
		command.Env = append(command.Env, "GOWORK=off")
	}
	command.Args = slices.Concat(command.Args, c.defaults(p.checkout.Files), extra, c.args, targets)
	if len(c.linter.Passed) > 0 && !slices.Contains(c.args, "--") {
		command.Args = append(command.Args, "--")
	}
	command.Args = append(command.Args, c.linter.Passed...)
	return command, reportFile, nil
}

func (c *check) defaults(files *git.Files) []string {
	var args []string
	for _, d := range c.linter.Defaults {
		wanted := []string{path.Join(globEscaper.Replace(c.dir), d.If)}
		if slices.ContainsFunc(files.Paths(), func(name string) bool { return !preset.IsForeign(name) && matchesAny(wanted, name) }) && !slices.ContainsFunc(c.args, d.Unless.Matches) {
			args = append(args, d.Args...)
		}
	}
	return args
}

// invoke runs a preset's tool. It returns no report if the tool failed, and then the pass says why.
func (p *pass) invoke(ctx context.Context, c *check, extra, targets []string) (*parse.Report, error) {
	command, reportFile, err := p.command(c, extra, targets)
	if err != nil {
		return nil, err
	}
	result, err := p.checkout.Run(ctx, command)
	if err != nil || p.stopped(c, result) {
		return nil, err
	}
	if result.ExitCode != 0 && c.linter.TooOld.Matches(string(result.Stderr)) {
		return nil, exec.ErrNotFound
	}
	printed := result.Stdout
	if c.linter.Stderr {
		printed = slices.Concat(printed, []byte("\n"), result.Stderr)
	}
	report, unreadable := p.read(c, printed, reportFile)
	found := unreadable == nil && len(report.Diagnostics) > 0 && slices.Contains(c.linter.Found, result.ExitCode)
	switch {
	case !found && !slices.Contains(c.linter.Clean, result.ExitCode):
		if broken := p.loadErrors(c, result); len(broken) > 0 {
			p.Broken = append(p.Broken, broken...)
			return report, nil
		}
		p.failed(c, result, fmt.Sprintf("exited with code %d", result.ExitCode))
	case unreadable != nil:
		p.failed(c, result, "left a report that cannot be read: "+unreadable.Error())
	case c.linter.Failed.Matches(string(result.Stderr)):
		p.failed(c, result, "did not finish")
	default:
		return report, nil
	}
	return nil, nil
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
