// Package config reads a project's pawl.yaml and the user's own settings.
package config

import (
	"errors"
	"io/fs"
)

// FileName is the name of a project's config.
const FileName = "pawl.yaml"

// Project is what a repository may say about itself. It cannot pick a model, spend money or loosen the sandbox.
type Project struct {
	Checks  []Check           `json:"checks,omitzero" jsonschema:"The linters to run. If given, only type checkers are detected."`
	Tests   []Test            `json:"tests,omitzero" jsonschema:"The test suites to run. If given, none is detected."`
	Rules   []Rule            `json:"rules,omitempty" jsonschema:"House rules, checked beside the linters."`
	Exempt  []Exemption       `json:"exempt,omitempty" jsonschema:"Findings that are accepted, each with a reason."`
	Kinds   map[string]string `json:"kinds,omitempty" jsonschema:"The kind of each rule: change if its fix must change what the code does, or else keep."`
	Protect []string          `json:"protect,omitempty" jsonschema:"Globs of files that no patch may change."`
	Build   Build             `json:"build,omitzero" jsonschema:"Defaults for pawl build."`
}

// A Check is a preset or a command that reports findings.
type Check struct {
	Source  Position `json:"-"`
	Use     string   `json:"use,omitempty" jsonschema:"The name of a preset."`
	Off     bool     `json:"off,omitempty" jsonschema:"Keeps the preset from running, though the project is seen to use it."`
	Args    []string `json:"args,omitempty" jsonschema:"More arguments for the preset's tool."`
	Name    string   `json:"name,omitempty" jsonschema:"What findings call this check."`
	Run     string   `json:"run,omitempty" jsonschema:"A shell command that prints a report."`
	Fix     string   `json:"fix,omitempty" jsonschema:"A shell command that rewrites files to clear findings. pawl splits the result into patches and proves them."`
	Format  string   `json:"format,omitempty" jsonschema:"The format of that report."`
	Dir     string   `json:"dir,omitempty" jsonschema:"The folder to run in, relative to the project."`
	Timeout Duration `json:"timeout,omitempty" jsonschema:"How long one run may take, such as 90s or 10m."`

	Output      string `json:"output,omitempty" jsonschema:"The file that the command writes its report to, if not to stdout."`
	ExitCodes   []int  `json:"exit_codes,omitempty" jsonschema:"The exit codes with which the command has run to its end, findings or not."`
	Columns     string `json:"columns,omitempty" jsonschema:"What the report's columns count: bytes, codepoints or utf16."`
	Pattern     string `json:"pattern,omitempty" jsonschema:"For the format lines: a regular expression with the groups path, line, column, severity, rule and message."`
	Errorformat List   `json:"errorformat,omitempty" jsonschema:"For the format errorformat: Vim's patterns, or the name of a stock set."`
}

// A Test is a preset or a command that runs a test suite.
type Test struct {
	Source  Position `json:"-"`
	Use     string   `json:"use,omitempty" jsonschema:"The name of a test runner."`
	Args    []string `json:"args,omitempty" jsonschema:"More arguments for the runner."`
	Run     string   `json:"run,omitempty" jsonschema:"A shell command, judged by its exit code and any TAP output."`
	JUnit   string   `json:"junit,omitempty" jsonschema:"The JUnit XML file that the command writes."`
	LCOV    string   `json:"lcov,omitempty" jsonschema:"The LCOV coverage report that the command writes."`
	Dir     string   `json:"dir,omitempty" jsonschema:"The folder to run in, relative to the project."`
	Timeout Duration `json:"timeout,omitempty" jsonschema:"How long one run may take, such as 90s or 10m."`
}

// A Rule is a house rule. It has one of Forbid, Require, RequireFiles, ForbidFiles and Command.
type Rule struct {
	Source       Position `json:"-"`
	ID           string   `json:"id" jsonschema:"What findings call this rule."`
	Files        List     `json:"files,omitempty" jsonschema:"Globs of the files that the rule reads."`
	Exclude      List     `json:"exclude,omitempty" jsonschema:"Globs of files that the rule passes over."`
	Forbid       string   `json:"forbid,omitempty" jsonschema:"A regular expression; each match is a finding."`
	Require      string   `json:"require,omitempty" jsonschema:"A regular expression that each file must match."`
	RequireFiles List     `json:"require_files,omitempty" jsonschema:"Globs that must each match a file."`
	ForbidFiles  List     `json:"forbid_files,omitempty" jsonschema:"Globs that must match no file."`
	Command      string   `json:"command,omitempty" jsonschema:"A shell command that must exit 0."`
	Message      string   `json:"message,omitempty" jsonschema:"What a finding says."`
	Severity     string   `json:"severity,omitempty" jsonschema:"error, warning or info."`
}

// An Exemption accepts the findings of a rule in some files.
type Exemption struct {
	Source  Position `json:"-"`
	Rule    string   `json:"rule,omitempty" jsonschema:"The rule to exempt."`
	Paths   List     `json:"paths,omitempty" jsonschema:"Globs of the files where it is exempt."`
	Reason  string   `json:"reason" jsonschema:"Why."`
	Expires string   `json:"expires,omitempty" jsonschema:"The last day on which the exemption holds, as YYYY-MM-DD."`
}

// LoadProject reads pawl.yaml through read, and fills what it leaves out from the user's settings.
func LoadProject(read func(path string) ([]byte, error), user User) (Project, error) {
	data, err := read(FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return user.Project, nil
	}
	if err != nil {
		return Project{}, err
	}
	return ParseProject(FileName, data, user)
}

// ParseProject is LoadProject for a config that is already in memory.
func ParseProject(name string, data []byte, user User) (Project, error) {
	var project Project
	if err := decode(name, data, &project, userOnlyKeys()); err != nil {
		return Project{}, err
	}
	inherit(&project.Checks, user.Checks)
	inherit(&project.Tests, user.Tests)
	inherit(&project.Rules, user.Rules)
	inherit(&project.Exempt, user.Exempt)
	inherit(&project.Protect, user.Protect)
	if project.Kinds == nil {
		project.Kinds = user.Kinds
	}
	project.Build = project.Build.over(user.Build)
	return project, nil
}

func inherit[T any](own *[]T, fallback []T) {
	if *own == nil {
		*own = fallback
	}
}
