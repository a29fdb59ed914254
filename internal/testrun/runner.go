package testrun

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/vendored"
)

// A runner is what pawl knows about one way of running tests. Only start is required.
type runner struct {
	name    string
	program string   // what it starts, unless a script says
	install string   // what to do if its program is missing
	configs []string // globs of the names of the files that steer it

	// detect returns the folders in which to run it.
	detect func(*git.Files) []string
	// prepare completes a target from the base tree.
	prepare func(*target, *git.Files, *config.Project)
	// start returns the first step of a run, and may queue more.
	start func(*attempt) (step, error)
	// cover records the lines that ran.
	cover func(*attempt)
	// canSkip says that it leaves out the tests in attempt.skip.
	canSkip bool
	// picksByName says that it can follow Options.Only although its tests' names tell no file.
	picksByName bool
	// aside says that, beside another runner, its tests are often a side suite that few developers can run.
	aside bool
	// lastResort says that it is detected only where no runner before it is.
	lastResort bool
	// apart says that its coverage holds nothing of the tests that failed.
	apart bool
}

// A step is a command, and what records its outcomes or queues more steps. What a patch's step writes to a
// cache is gone before the next, so a build and its use must be one step.
type step struct {
	command proc.Command
	read    func(*attempt, proc.Result)
}

// next queues a step ahead of all others.
func (a *attempt) next(s step) { a.queue = slices.Insert(a.queue, 0, s) }

// once starts a runner that needs a single step.
func once(command func(*attempt) (proc.Command, error), read func(*attempt, proc.Result)) func(*attempt) (step, error) {
	return func(a *attempt) (step, error) {
		c, err := command(a)
		return step{c, read}, err
	}
}

// runners are those that `use` can name.
var runners = []*runner{
	goRunner, pytestRunner, unittestRunner, nodeRunner, jestRunner, vitestRunner, cargoRunner, mavenRunner,
	batsRunner, ctestRunner, rspecRunner, minitestRunner, makeRunner,
}

// sampleFolders hold projects whose tests are not this project's.
var sampleFolders = strings.Fields(`.* _* testdata fixture fixtures test-fixtures template templates`)

func isForeign(name string) bool {
	dir := path.Dir(name)
	isSample := func(folder string) bool { return matchesAny(sampleFolders, folder) }
	return vendored.Has(name) || dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), isSample)
}

// ownFiles lists the project's own files whose names match a glob.
func ownFiles(files *git.Files, globs ...string) []string {
	var names []string
	for _, name := range files.Paths() {
		if matchesAny(globs, path.Base(name)) && !isForeign(name) {
			names = append(names, name)
		}
	}
	return names
}

// foldersWith lists the project's own folders that hold a matching file, parents first.
func foldersWith(files *git.Files, globs ...string) []string {
	var dirs []string
	for _, name := range ownFiles(files, globs...) {
		dirs = append(dirs, path.Dir(name))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// contains reports whether name is dir or lies below it.
func contains(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// nearest returns the deepest of dirs that contains name, or "".
func nearest(dirs []string, name string) (found string) {
	for _, dir := range dirs {
		if contains(dir, name) && (found == "" || contains(found, dir)) {
			found = dir
		}
	}
	return found
}

// findAbove looks for a file in dir and the folders above it, up to the repository's top.
func findAbove(files *git.Files, dir, base string) (name string, ok bool) {
	for ; !leavesProject(path.Join(files.Prefix(), dir)); dir = path.Join(dir, "..") {
		if name := path.Join(dir, base); files.Mode(name) != 0 {
			return name, true
		}
	}
	return "", false
}
