// Package preset holds what pawl knows about each linter and formatter. Each is one YAML file in
// linters/ or formatters/, named after it.
package preset

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"

	"github.com/pawl/pawl/internal/check/mark"
)

//go:embed linters formatters kinds catalogs
var data embed.FS

// A Linter says how to run one tool and read its report.
type Linter struct {
	Name string `json:"-"`
	// Aliases are further names for `use`. Several presets may share one.
	Aliases []string `json:"aliases"`
	// Install is the next step when the tool is missing.
	Install string `json:"install"`

	// Detect holds the signs that a project uses the tool; one is enough.
	Detect []Marker `json:"detect"`
	// Runs holds how the project's own commands for the tool start, and the ids of its pre-commit hooks.
	Runs []string `json:"runs"`
	// OtherUse matches an argument with which such a command does not lint, and Drops one that pawl must not take over.
	OtherUse Pattern `json:"other_use"`
	Drops    Pattern `json:"drops"`
	// HookArgs are those of its pre-commit hook, which is then always handed the files by name.
	HookArgs []string `json:"hook_args"`
	// EachUse runs the tool plainly and in each of the project's ways, and not only in the foremost.
	EachUse bool `json:"each_use"`
	// BySources lets sources alone show the tool: if one has a directive of it, or the project has no other check.
	BySources bool `json:"by_sources"`
	// Unless names presets that, when detected in the same folder, take this one's place.
	Unless []string `json:"unless"`
	// Optional lets the other checks go on if the detected tool cannot run.
	Optional bool `json:"optional"`
	// Guess says that the signs do not show that the project has chosen the tool.
	Guess bool `json:"guess"`
	// Types marks a type checker, which judges patches even if pawl.yaml names other checks.
	Types bool `json:"types"`
	// Module names the file that marks a module. The tool runs once in each.
	Module string `json:"module"`
	// Config holds patterns for the names of the files that configure the tool.
	Config []string `json:"config"`
	// Includes finds, in such a file, the paths of further config. Its first group holds one, or a list.
	Includes Pattern `json:"includes"`
	Sources  Sources `json:"sources"`

	// Command and Env may hold {cache}, a folder that is kept, and {report}, a file to read in place of stdout.
	Command []string `json:"command"`
	Env     []string `json:"env"`
	// Spare holds flags of Command that older versions refuse, and that pawl can do without.
	Spare []string `json:"spare"`
	// Programs take the same arguments as Command's. One is used if the project names it, or if that is missing.
	Programs []string `json:"programs"`
	// Fix rewrites files to clear findings, for a tool whose report has no edits. UnsafeFix also makes the doubtful changes.
	Fix       []string `json:"fix"`
	UnsafeFix []string `json:"unsafe_fix"`
	// Reports is a glob of the files that the tool writes its report to, and Writes says that it leaves other files behind.
	Reports string `json:"reports"`
	Writes  bool   `json:"writes"`
	// Prepare holds what must run in the checkout first.
	Prepare []Step `json:"prepare"`
	// Defaults are arguments that the user's own may replace.
	Defaults []Default `json:"defaults"`
	// Targets end the command, unless the user's arguments name some. {sources} is every source file, and {tops}
	// the folder's entries that hold one, for a tool that would else walk into what git ignores.
	Targets []string `json:"targets"`
	// OwnTargets holds the signs that the tool's config names what to read, so that Targets are left out.
	OwnTargets []Marker `json:"own_targets"`
	// TargetFlags matches the flags that name what to read.
	TargetFlags Pattern `json:"target_flags"`
	// Passed are arguments for the program that the tool drives, which go after "--".
	Passed []string `json:"passed"`
	// Scope is what the tool can be narrowed to: "files", "packages", or nothing.
	Scope string `json:"scope"`
	// Clean and Found are the exit codes of a run without findings, and the further ones of a run with some.
	Clean []int `json:"clean"`
	Found []int `json:"found"`
	// AnyExit says that a run with findings may have any exit code.
	AnyExit bool `json:"any_exit"`

	Format  string  `json:"format"`
	Pattern Pattern `json:"pattern"`
	// Columns is what the tool counts in a common format, such as SARIF, whose report does not say.
	Columns string `json:"columns"`
	// ShortRule's first group is the usual name of a rule that the report names at length.
	ShortRule Pattern `json:"short_rule"`
	// Kinds names the file in kinds/, if it is not the preset's own.
	Kinds string `json:"kinds"`
	// Broken matches the rules that stand for a syntax or load error.
	Broken Pattern `json:"broken"`
	// EachFile says that such an error keeps the tool from that file alone.
	EachFile bool `json:"each_file"`
	// Skipped matches, on stderr, the path of a file that was not read, and then the reason.
	Skipped Pattern `json:"skipped"`
	// Stderr says that the report may come on stderr.
	Stderr bool `json:"stderr"`
	// Unloadable matches, on stderr, a load error that names no line.
	Unloadable Pattern `json:"unloadable"`
	// TooOld matches what a version that cannot serve says on stderr. It counts as missing.
	TooOld Pattern `json:"too_old"`
	// Failed matches output beside the report that voids it, whatever the exit code, unless Harmless matches that too.
	Failed   Pattern `json:"failed"`
	Harmless Pattern `json:"harmless"`

	// Seen is how to learn which files were read: "report", "sources", "go", or "list" for List's output.
	Seen string `json:"seen"`
	// List holds the arguments with which the tool prints the files that it would read.
	List []string `json:"list"`
	// Directives are patterns for the tool's suppression comments.
	Directives []Pattern `json:"directives"`
	// Marks are the ways to hide one finding, the narrowest first.
	Marks []*mark.Form `json:"marks"`
	// Reveal holds the arguments with which the tool ignores its directives.
	Reveal []string `json:"reveal"`

	Rules  Rules  `json:"rules"`
	Enable Enable `json:"enable"`
	// Explain is a command that prints the documentation of {rule}.
	Explain []string `json:"explain"`
	// Formatters run in this order on edited files.
	Formatters []string `json:"formatters"`

	// Variants replace some of the fields above. Each is used where one of its When is, and none of its Except,
	// unless NotWith matches an argument.
	Variants []yaml.MapSlice `json:"variants"`
	When     []Marker        `json:"when"`
	Except   []Marker        `json:"except"`
	NotWith  Pattern         `json:"not_with"`
	variants []*Linter
}

// Rules says how to learn whether the tool has a rule on.
type Rules struct {
	// Command prints them, perhaps for one {file}. List's first group is the part that names them, and Each's an id in it.
	Command []string `json:"command"`
	List    Pattern  `json:"list"`
	Each    Pattern  `json:"each"`
	// Bare says that the command takes none of the check's arguments.
	Bare bool `json:"bare"`
	// Within holds, for a rule that is itself a linter, the form of its own ids.
	Within map[string]Pattern `json:"within"`
	// Form is what an id looks like, for a tool that cannot be asked.
	Form Pattern `json:"form"`
}

// A Step is a command that the tool needs to have run, if its condition holds.
type Step struct {
	Condition `json:",inline"`
	Command   []string `json:"command"`
	// Args tell the tool where the step's result is.
	Args []string `json:"args"`
}

// A Default is arguments that are added unless one of the user's matches Unless.
type Default struct {
	Args   []string `json:"args"`
	Unless Pattern  `json:"unless"`
	// If is a glob that a file below the check's folder must match.
	If string `json:"if"`
}

// A Formatter says how to run a tool that rewrites the files named after its command.
type Formatter struct {
	Name    string   `json:"-"`
	Sources Sources  `json:"sources"`
	Command []string `json:"command"`
	Config  []string `json:"config"`
	// Detect holds the signs that the project has chosen the formatter, and Unless those that it has chosen another.
	Detect []Marker `json:"detect"`
	Unless []Marker `json:"unless"`
	// Guess lets it run without a sign, on files that it would have left as they were before the edit.
	Guess bool `json:"guess"`
}

// A Pattern is a regular expression. The zero Pattern matches nothing.
type Pattern struct{ *regexp.Regexp }

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (p *Pattern) UnmarshalYAML(unmarshal func(any) error) (err error) {
	var written string
	if err = unmarshal(&written); err == nil {
		p.Regexp, err = regexp.Compile(written)
	}
	return err
}

// Matches reports whether s holds a match.
func (p Pattern) Matches(s string) bool { return p.Regexp != nil && p.MatchString(s) }

// Linters returns every linter, sorted by name.
var Linters = sync.OnceValue(func() []*Linter {
	linters := load("linters", func(name string) *Linter { return &Linter{Name: name, Clean: []int{0}} })
	for _, linter := range linters {
		for _, fields := range linter.Variants {
			variant := *linter
			written, _ := yaml.Marshal(fields)
			decode(linter.Name, written, &variant)
			linter.variants = append(linter.variants, &variant)
		}
	}
	return linters
})

// Formatters returns every formatter, sorted by name.
var Formatters = sync.OnceValue(func() []*Formatter {
	return load("formatters", func(name string) *Formatter { return &Formatter{Name: name} })
})

// decode panics on a bad file, which is part of the program and which any test of it meets.
func decode(name string, content []byte, into any) {
	if err := yaml.UnmarshalWithOptions(content, into, yaml.Strict()); err != nil {
		panic(fmt.Sprintf("preset %s: %v", name, err))
	}
}

func load[T any](folder string, create func(name string) *T) []*T {
	names, _ := fs.Glob(data, folder+"/*.yaml")
	all := make([]*T, len(names))
	for i, name := range names {
		content, _ := data.ReadFile(name)
		all[i] = create(strings.TrimSuffix(path.Base(name), ".yaml"))
		decode(name, content, all[i])
	}
	return all
}

// Find returns the linters that a name stands for, however it is capitalised or hyphenated.
func Find(name string) []*Linter {
	return slices.DeleteFunc(slices.Clone(Linters()), func(l *Linter) bool { return !l.Is(name) })
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

func plainName(name string) string { return strings.ToLower(separators.Replace(name)) }

// Is reports whether name is one of the linter's names.
func (l *Linter) Is(name string) bool {
	same := func(known string) bool { return plainName(known) == plainName(name) }
	return same(l.Name) || slices.ContainsFunc(l.Aliases, same)
}

// Names returns the names of all linters.
func Names() []string {
	var names []string
	for _, linter := range Linters() {
		names = append(names, linter.Name)
	}
	return names
}

// Companions returns the linter's formatters, in the order in which they run.
func (l *Linter) Companions() []*Formatter {
	var companions []*Formatter
	for _, name := range l.Formatters {
		companions = append(companions, Formatters()[slices.IndexFunc(Formatters(), func(f *Formatter) bool { return f.Name == name })])
	}
	return companions
}
