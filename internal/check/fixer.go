package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

// A fixer goes over the code several times, but one that takes this much longer than its check is going in circles.
const (
	fixerPatience = 20
	leastPatience = time.Minute
)

func (c *check) hasFixer() bool { return c.fixer != "" || c.linter != nil && len(c.linter.Fix) > 0 }

// Fixers names the checks whose edits come from a command that rewrites files, and not from their report.
func (s *Suite) Fixers() []string {
	var names []string
	for _, c := range s.checks {
		if c.hasFixer() && !c.judgeOnly {
			names = append(names, c.name)
		}
	}
	return distinct(names)
}

// Rewrite runs a check's fixer on a tree, and returns the files that it changed. What it does wrong costs its edits and
// a warning: all of them if it breaks off, and else those to config and to files that it has garbled.
func (s *Suite) Rewrite(ctx context.Context, pool *checkout.Pool, tree git.Tree, name string, unsafe bool) (git.Edits, []string, error) {
	checkout, err := pool.Borrow(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	defer checkout.Release()
	p := s.newPass(checkout, Options{})
	for _, c := range s.checks {
		if _, idle := s.standing.idle(c); idle || c.name != name || !c.hasFixer() || !checkout.Files.IsDir(c.dir) {
			continue
		}
		why, err := p.runFixer(ctx, c, unsafe)
		if err != nil {
			return nil, nil, err
		}
		if why != "" {
			return nil, []string{fmt.Sprintf("the fixer of %s %s, so none of its edits is used", c.label(), why)}, nil
		}
	}
	edits, warnings := p.rewritten(name)
	return edits, warnings, nil
}

// runFixer returns why a fixer did not come to its end, if it did not. Most exit with an error if findings are left.
func (p *pass) runFixer(ctx context.Context, c *check, unsafe bool) (why string, err error) {
	commands := []proc.Command{{Args: []string{"sh", "-c", c.fixer}, Dir: c.dir}}
	if c.fixer == "" {
		if commands, err = p.fixCommands(ctx, c, unsafe); err != nil {
			return "", err
		}
	}
	for _, command := range commands {
		command.Timeout = c.timeout
		if took, ok := p.suite.took.Load(c); ok {
			command.Timeout = min(c.timeout, max(leastPatience, fixerPatience*took.(time.Duration)))
		}
		result, err := p.checkout.Run(ctx, command)
		switch {
		case errors.Is(err, exec.ErrNotFound):
			return "is not installed", nil
		case err != nil:
			return "", err
		case result.TimedOut:
			return fmt.Sprintf("had not ended after %s", command.Timeout.Round(time.Millisecond)), nil
		case result.Stopped(), crashed(result), result.ExitCode == exitNotFound, result.ExitCode == exitNotExecutable:
			return fmt.Sprintf("broke off with exit code %d (%s)", result.ExitCode, text.Clip(text.Line(excerpt(result.Output())), 300)), nil
		}
	}
	return "", nil
}

func (p *pass) fixCommands(ctx context.Context, c *check, unsafe bool) ([]proc.Command, error) {
	words, sources := c.linter.Fix, c.sources(p.checkout.Files)
	if unsafe && len(c.linter.UnsafeFix) > 0 {
		words = c.linter.UnsafeFix
	}
	if len(sources) == 0 {
		return nil, nil
	}
	var commands []proc.Command
	for _, targets := range c.batches(p.checkout.Files, sources, nil) {
		command, err := p.command(ctx, c, words, targets)
		if err != nil {
			return nil, err
		}
		commands = append(commands, command.Command)
	}
	return commands, nil
}

// rewritten returns the project's own text files that differ in the checkout. New, deleted and unreadable files are left out.
func (p *pass) rewritten(fixer string) (edits git.Edits, warnings []string) {
	files := p.checkout.Files
	edits = git.Edits{}
	for _, name := range files.Paths() {
		if mode := files.Mode(name); mode != git.ModeFile && mode != git.ModeExecutable || preset.IsForeign(name) {
			continue
		}
		if _, unreadable := p.suite.unreadable.Load([2]string{fixer, name}); unreadable {
			continue
		}
		before, _ := files.Read(name)
		after, err := p.checkout.ReadFile(name)
		if err != nil || bytes.Equal(before, after) || slices.Contains(p.overlaid, name) || bytes.HasPrefix(before, []byte(lfsPointer)) {
			continue
		}
		// Line ends are kept, unless to change them is all that the fixer did.
		if isPlainText(after) && (!bytes.Equal(plain(before), plain(after)) || !utf8.Valid(before)) {
			after = likeOriginal(before, plain(after))
		}
		switch {
		case p.suite.IsConfig(name):
			warnings = append(warnings, fmt.Sprintf("the fixer of %s changed %s, which configures a check; that edit is not used", fixer, name))
		case slices.Contains(before, 0) || !isPlainText(after) || bytes.Equal(before, after):
			warnings = append(warnings, fmt.Sprintf("the fixer of %s would change the encoding of %s; that edit is not used", fixer, name))
		default:
			edits[name] = after
		}
	}
	return edits, warnings
}

// lfsPointer starts a file that stands for another, which a checkout holds in its place.
const lfsPointer = "version https://git-lfs."
