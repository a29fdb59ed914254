package check

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/check/declared"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/finding/parse"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/text"
)

const defaultTimeout = 15 * time.Minute

// A check is one tool in one folder: a preset, or else a shell command. Several may share a name.
type check struct {
	name, dir string
	timeout   time.Duration
	reading   parse.Options
	unit      parse.Unit

	linter *preset.Linter
	args   []string
	// targets are those of args that say what to read. With a hook, that is what pre-commit would hand to the tool.
	targets []string
	hook    *declared.Hook
	// program and env are from the project's own command for the tool.
	program string
	env     []string
	// optional is set for a detected tool that need not stop the others, and guessed if the project has not even chosen it.
	optional, guessed bool
	// nested is set for a tool that was detected below the project's top, where dependencies are often not installed.
	nested bool
	// judgeOnly is set for a type checker that pawl.yaml leaves out.
	judgeOnly bool
	// enabled are on beside the rules of its config.
	enabled Rules

	script, fixer, output string
	exitCodes             []int
}

// loadChecks returns the checks that entries name, with the project's type checkers. With none, it detects them all.
func loadChecks(files *git.Files, project *config.Project) ([]*check, error) {
	entries, survey := project.Checks, newSurvey(files)
	var checks []*check
	var off []*preset.Linter
	for _, entry := range entries {
		more, err := configured(survey, entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Source, err)
		}
		if entry.Off {
			off = append(off, preset.Find(entry.Use)...)
		} else {
			checks = append(checks, more...)
		}
	}
	named, listed := slices.Clone(checks), entries != nil && (len(checks) > 0 || len(off) == 0)
	for _, found := range survey.detect(len(project.Rules) == 0) {
		linter := found.Linter
		if slices.Contains(off, linter) || listed && !linter.Types {
			continue
		}
		for _, dir := range found.Dirs {
			if !slices.ContainsFunc(named, func(c *check) bool { return c.is(linter) && c.dir == dir }) {
				c := check{timeout: defaultTimeout, optional: found.optional, guessed: found.guessed, nested: dir != ".", judgeOnly: listed}
				if slices.ContainsFunc(named, func(c *check) bool { return c.name == linter.Name }) {
					c.name = linter.Name + " (detected)"
				}
				checks = append(checks, survey.checksOf(c, linter, dir)...)
			}
		}
	}
	return checks, nil
}

func (c *check) is(linter *preset.Linter) bool {
	return c.linter != nil && c.linter.Name == linter.Name
}

func (c check) using(files *git.Files, linter *preset.Linter, dir string) *check {
	linter, c.targets = linter.In(files, dir, c.args), targetsIn(files, dir, c.args)
	if slices.Contains(linter.Targets, "{tops}") && slices.Equal(c.targets, []string{"."}) {
		c.args, c.targets = withoutTargets(c.args, c.targets), nil
	}
	c.name, c.dir, c.linter = cmp.Or(c.name, linter.Name), dir, linter
	c.reading = parse.Options{Format: linter.Format, Pattern: linter.Pattern.Regexp}
	return &c
}

func configured(survey *survey, entry config.Check) ([]*check, error) {
	files := survey.files
	c := check{name: entry.Name, dir: path.Clean(slashed(entry.Dir)), timeout: entry.Timeout.Or(defaultTimeout), args: entry.Args, fixer: entry.Fix}
	switch {
	case entry.Use != "" && entry.Run != "":
		return nil, failure.Usage("a check has both `use` and `run`").Try("keep one of them")
	case entry.Use == "" && strings.TrimSpace(entry.Run) == "":
		return nil, failure.Usage("a check has neither `use` nor `run`").Try("name a preset with `use`, or a command with `run`")
	case entry.Off && entry.Run != "":
		return nil, failure.Usage("`off` is for presets").Try("remove the check instead")
	case c.dir != "." && (!files.IsDir(c.dir) || preset.Within("..", c.dir)):
		return nil, failure.Usage("dir %q is not a folder of the project", entry.Dir).Try("give a path relative to pawl.yaml")
	case entry.Run != "":
		return []*check{&c}, c.takeCommand(entry)
	case entry.Format+entry.Output+entry.Columns+entry.Pattern != "" || len(entry.Errorformat)+len(entry.ExitCodes) > 0:
		return nil, failure.Usage("the preset %s knows how to read its tool", entry.Use).Try("give it only name, args, fix, dir and timeout, or use `run`")
	}
	linters := preset.Find(entry.Use)
	if len(linters) == 0 {
		return nil, failure.Usage("unknown preset %q", entry.Use).Try("%s", text.Suggest(entry.Use, preset.Names()))
	}
	var checks []*check
	for _, linter := range linters {
		dirs := []string{c.dir}
		if entry.Dir == "" {
			dirs = linter.Dirs(files)
		}
		for _, dir := range dirs {
			checks = append(checks, survey.checksOf(c, linter, dir)...)
		}
	}
	return checks, nil
}

func (c *check) takeCommand(entry config.Check) (err error) {
	c.name = cmp.Or(entry.Name, path.Base(strings.Fields(entry.Run)[0]))
	c.script, c.output, c.exitCodes = entry.Run, slashed(entry.Output), entry.ExitCodes
	if len(entry.Args) > 0 {
		return failure.Usage("`args` is for presets").Try("write the arguments into `run`")
	}
	if c.unit = parse.Units[entry.Columns]; c.unit == 0 && entry.Columns != "" {
		return failure.Usage("unknown columns %q", entry.Columns).Try("use bytes, codepoints or utf16")
	}
	c.reading, err = readingOf(entry)
	return err
}

func readingOf(entry config.Check) (parse.Options, error) {
	reading := parse.Options{Format: entry.Format, Errorformat: entry.Errorformat}
	if entry.Format != "" && !slices.Contains(parse.Formats(), entry.Format) {
		return reading, failure.Usage("unknown format %q", entry.Format).Try("%s", text.Suggest(entry.Format, parse.Formats()))
	}
	if len(entry.Errorformat) > 0 {
		if reading.Format = cmp.Or(reading.Format, parse.Errorformat); reading.Format != parse.Errorformat {
			return reading, failure.Usage("`errorformat` does not go with the format %s", reading.Format).Try("drop one of them")
		}
		if err := parse.CheckErrorformat(entry.Errorformat); err != nil {
			return reading, failure.Usage("errorformat: %w", err).Try("write patterns such as %q", "%f:%l:%c: %m")
		}
	}
	if entry.Pattern == "" {
		return reading, nil
	}
	if reading.Format = cmp.Or(reading.Format, parse.Lines); reading.Format != parse.Lines {
		return reading, failure.Usage("`pattern` does not go with the format %s", reading.Format).Try("drop one of them")
	}
	var err error
	if reading.Pattern, err = regexp.Compile(entry.Pattern); err != nil {
		return reading, failure.Usage("pattern: %w", err).Try(regexpHint)
	}
	if reading.Pattern.SubexpIndex("path") < 0 {
		return reading, failure.Usage("the pattern has no group named path").Try("write it as (?P<path>...)")
	}
	return reading, nil
}

const regexpHint = "write a regular expression in RE2 syntax, between single quotes"

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }
