// Package declared reads the commands that a project says it runs: package scripts, task runners, Maven plugins,
// pre-commit hooks and GitHub workflows. It runs none of them.
package declared

import (
	"path"
	"regexp"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/vendored"
)

// A Command is one program with its arguments, less what merely launches it.
type Command struct {
	// File is where it is written, and Task the script, target or environment that it belongs to.
	File, Task string
	Dir        string
	// Words start with the program's bare name, or with a hook's id.
	Words, Env []string
	// Inexact is set if some argument is known only when it runs.
	Inexact bool
	// InCI is set for a workflow's command, which may rest on what its job has set up.
	InCI bool
	// Hook is set for a pre-commit hook that is handed files.
	Hook *Hook
}

// A Hook says which files pre-commit hands to a command.
type Hook struct {
	// Only must all match a file, and Except none.
	Only, Except []*regexp.Regexp
	// OwnArgs says that the project has replaced the hook's usual arguments.
	OwnArgs bool
}

// Takes reports whether the hook gets a file, which is named from the repository's top.
func (h *Hook) Takes(name string) bool {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }
	misses := func(pattern *regexp.Regexp) bool { return !matches(pattern) }
	return !slices.ContainsFunc(h.Except, matches) && !slices.ContainsFunc(h.Only, misses)
}

// readers are in the order of their say: a script names its paths, where a hook takes whatever is committed.
var readers = []struct {
	// names may be globs, but for their folder.
	names []string
	read  func(r *reader, content string)
}{
	{[]string{"package.json"}, (*reader).packageScripts},
	{[]string{"tox.ini", "setup.cfg"}, (*reader).toxINI},
	{[]string{"tox.toml", "pyproject.toml"}, (*reader).toxTOML},
	{[]string{"pyproject.toml"}, (*reader).pyprojectTasks},
	{[]string{"noxfile.py"}, (*reader).noxfile},
	{[]string{"GNUmakefile", "Makefile", "makefile"}, (*reader).makefile},
	{[]string{"[jJ]ustfile", ".justfile"}, (*reader).justfile},
	{[]string{"pom.xml"}, (*reader).mavenPlugins},
	{[]string{".pre-commit-config.yaml"}, (*reader).preCommit},
	{[]string{".github/workflows/*.yml", ".github/workflows/*.yaml"}, (*reader).workflow},
}

const maxFileBytes = 1 << 20

// Read returns the commands that the files in a folder declare, the most telling first. What it cannot read it passes over.
func Read(files *git.Files, dir string) []Command {
	var all []Command
	listed := map[string][]string{}
	for _, kind := range readers {
		for _, name := range matching(files, dir, kind.names) {
			r := &reader{files: files, file: name, dir: dir, followed: map[string]bool{}, listed: listed}
			if content := r.content(r.file); content != "" {
				kind.read(r, content)
				all = append(all, r.commands...)
			}
		}
	}
	return all
}

func matching(files *git.Files, dir string, globs []string) (names []string) {
	for _, glob := range globs {
		folder := path.Join(dir, path.Dir(glob))
		for _, name := range files.List(folder) {
			if matched, _ := path.Match(path.Base(glob), name); matched {
				names = append(names, path.Join(folder, name))
			}
		}
	}
	return names
}

// A reader collects the commands of one file.
type reader struct {
	files           *git.Files
	file, dir, task string
	commands        []Command
	// tasks are the names that a package manager would take for scripts, and followed the shell scripts already read.
	tasks, followed map[string]bool
	// listed holds the entries below each folder in which a glob was met.
	listed map[string][]string
}

func (r *reader) content(name string) string {
	if r.files.Size(name) > maxFileBytes || vendored.Has(name) || source.IsTestData(name) {
		return ""
	}
	content, _ := r.files.Read(name)
	return text.Decode(content)
}
