package testrun

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/workspace"
)

var goRunner = &runner{
	name:    "go",
	program: "go",
	install: "install Go",
	detect:  detectGo,
	prepare: prepareGo,
	command: func(a *attempt) (proc.Command, error) { return goTest(a, goPatterns(a)), nil },
	read:    readGo,
	cover:   coverGo,
	canSkip: true,
}

// detectGo finds the module at the top, and each one below it that has tests.
func detectGo(files *workspace.Files) []string {
	modules := goModules(files)
	var dirs []string
	for _, name := range ownFiles(files, "*.go") {
		dir := nearest(modules, name)
		if (dir == "." || dir != "" && strings.HasSuffix(name, "_test.go")) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// goModules lists the folders of modules. The top counts if the project is part of a larger one.
func goModules(files *workspace.Files) []string {
	dirs := foldersWith(files, "go.mod")
	if _, ok := findAbove(files, ".", "go.mod"); ok && !slices.Contains(dirs, ".") {
		dirs = append(dirs, ".")
	}
	return dirs
}

// prepareGo spares `go test` its own vetting where go vet is the project's check anyway.
func prepareGo(t *target, files *workspace.Files, project *config.Project) {
	if project.Checks == nil && len(ownFiles(files, ".golangci.*")) == 0 {
		t.Args = append([]string{"-vet=off"}, t.Args...)
	}
}

func goPatterns(a *attempt) []string {
	var patterns []string
	for _, name := range a.scope() {
		switch {
		case a.checkout.Files.IsDir(path.Join(a.Dir, name)):
			patterns = append(patterns, "./"+name+"/...")
		case strings.HasSuffix(name, ".go"):
			patterns = append(patterns, "./"+path.Dir(name))
		default:
			return []string{"./..."}
		}
	}
	if patterns == nil && !slices.ContainsFunc(a.Args, isGoPattern) {
		return []string{"./..."}
	}
	return patterns
}

func isGoPattern(arg string) bool { return arg == "." || strings.HasPrefix(arg, "./") }

// goTest returns the command that tests packages; with none, those that the config names.
func goTest(a *attempt, packages []string, flags ...string) proc.Command {
	args := []string{"go", "test", "-json"}
	if a.options.Fresh {
		args = append(args, "-count=1")
	} else {
		args = append(args, "-run=.|"+dataDigest(a.checkout.Files)) // matches every test, and keys Go's cache
	}
	if a.options.Coverage {
		a.profiles++
		args = append(args, "-coverprofile="+a.outFile("%d.cover", a.profiles))
	}
	if a.options.Coverage && len(a.Broken) == 0 {
		args = append(args, "-coverpkg="+coveredPackages(a))
	}
	if len(a.skip) > 0 {
		args = append(args, "-skip="+anyOf(a.skip))
	}
	// Go takes whatever follows a flag that it does not know for the test binary's.
	own := a.Args
	if len(packages) > 0 {
		own = slices.DeleteFunc(slices.Clone(own), isGoPattern)
	}
	return proc.Command{Args: slices.Concat(args, flags, packages, own)}
}

// coveredPackages names every module by its folder, which a downloaded copy of it does not match.
func coveredPackages(a *attempt) string {
	patterns := []string{"./..."}
	for _, dir := range goModules(a.checkout.Files) {
		if rel, err := filepath.Rel(a.Dir, dir); err == nil && !contains(a.Dir, dir) && !strings.Contains(rel, ",") {
			patterns = append(patterns, filepath.ToSlash(rel)+"/...")
		}
	}
	return strings.Join(patterns, ",")
}

var (
	goError        = regexp.MustCompile(`(?m)^(?:vet: )?([^\s#].*?\.(?:go|s|c|h|mod|work)):(\d+)(?::\d+)?: (.+)$`)
	outsideGoWork  = regexp.MustCompile(`modules listed in go\.work|not one of the workspace modules`)
	goVetComplaint = regexp.MustCompile(`(?m)^# \[`)
)

func readGo(a *attempt, result proc.Result) {
	if result.ExitCode != 0 && outsideGoWork.MatchString(result.Output()) && !slices.Contains(a.setEnv, "GOWORK=off") {
		a.setEnv = append(a.setEnv, "GOWORK=off")
		a.queue = append(a.queue, goTest(a, goPatterns(a)))
		return
	}
	packages, folders := parseGoTest(result.Stdout), newGoFolders(a.checkout.Files)
	var unvetted, stale, dragged []string
	coveredAll := a.options.Coverage && len(a.Broken) == 0
	for _, p := range packages {
		dir := cmp.Or(folders.of(p.path), p.path)
		name := "package " + p.path
		switch {
		case p.unbuilt && goVetComplaint.MatchString(p.output) && a.Tests["go vet of "+name] == "":
			a.record("go vet of "+name, Failed, a.local(p.output))
			unvetted = append(unvetted, p.path)
		case p.unbuilt && coveredAll && p.culprit != "" && p.culprit != p.path:
			// With -coverpkg, one broken package fails those too that do not import it.
			a.addProblems(p.output, goProblems(a, p.output)...)
			dragged = append(dragged, p.path)
		case p.unbuilt:
			output := cmp.Or(p.output, string(result.Stderr))
			a.addBroken(name, output, goProblems(a, output)...)
		case p.cached && readsUnseen(a.checkout.Files, folders, dir):
			stale = append(stale, p.path)
		case p.stopped != "":
			a.Undecided = "the tests of " + name + " " + p.stopped
		default:
			a.add(p.verdicts(dir)...)
		}
	}
	if len(unvetted) > 0 {
		a.queue = append(a.queue, goTest(a, unvetted, "-vet=off", "-count=1"))
	}
	if stale = append(stale, dragged...); len(stale) > 0 {
		a.queue = append(a.queue, goTest(a, stale, "-count=1"))
	}
	if output := result.Output(); len(packages) == 0 && result.ExitCode != 0 {
		if strings.Contains(output, "no packages to test") {
			a.explained = true
		} else {
			a.addBroken(a.name(), output, goProblems(a, output)...)
		}
	}
}

func goProblems(a *attempt, output string) []finding.Problem {
	if problems := a.problemsIn(goError, output); len(problems) > 0 {
		return problems
	}
	return []finding.Problem{{Message: lastWords(output)}}
}

// goFolders maps the import paths of the project's modules to their folders.
type goFolders map[string]string

func newGoFolders(files *workspace.Files) goFolders {
	folders := goFolders{}
	for _, dir := range goModules(files) {
		manifest, _ := findAbove(files, dir, "go.mod")
		content, _ := files.Read(manifest)
		below, _ := filepath.Rel(path.Join(files.Prefix(), path.Dir(manifest)), path.Join(files.Prefix(), dir))
		folders[path.Join(modfile.ModulePath(text.UTF8(content)), filepath.ToSlash(below))] = dir
	}
	return folders
}

// of returns the place in the project of a package or of a file in one, or "".
func (f goFolders) of(importPath string) string {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if dir, ok := f[module]; ok {
			return path.Join(dir, importPath[len(module):])
		}
	}
	return ""
}
