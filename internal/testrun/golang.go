package testrun

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
)

var goRunner = &runner{
	name:    "go",
	program: "go",
	install: "install Go",
	detect:  detectGo,
	prepare: prepareGo,
	start:   firstGoStep,
	cover:   coverGo,
	canSkip: true,
}

// detectGo finds the module at the top, and each one below it that has tests.
func detectGo(files *git.Files) []string {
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
func goModules(files *git.Files) []string {
	dirs := foldersWith(files, "go.mod")
	if _, ok := findAbove(files, ".", "go.mod"); ok && !slices.Contains(dirs, ".") {
		dirs = append(dirs, ".")
	}
	return dirs
}

// prepareGo spares `go test` its own vetting where go vet is the project's check anyway.
func prepareGo(t *target, files *git.Files, project *config.Project) {
	if project.Checks == nil && len(ownFiles(files, ".golangci.*")) == 0 {
		t.Args = append([]string{"-vet=off"}, t.Args...)
	}
}

func goPatterns(a *attempt) []string {
	var patterns []string
	modules := goModules(a.checkout.Files)
	for _, name := range a.scope() {
		switch module := nearest(modules, path.Join(a.Dir, name)); {
		case module != a.Dir && contains(a.Dir, module):
			return []string{"./..."} // It is another module's, which this one may import.
		case a.checkout.Files.IsDir(path.Join(a.Dir, name)):
			patterns = append(patterns, "./"+name+"/...")
		case strings.HasSuffix(name, ".go"):
			patterns = append(patterns, "./"+path.Dir(name))
		default:
			return []string{"./..."}
		}
	}
	if patterns == nil {
		patterns = slices.DeleteFunc(slices.Clone(a.Args), func(arg string) bool { return !isGoPattern(arg) })
	}
	if len(patterns) == 0 {
		return []string{"./..."}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

func isGoPattern(arg string) bool { return arg == "." || strings.HasPrefix(arg, "./") }

// measuredPackages returns the folders of the packages whose lines are asked about.
func measuredPackages(a *attempt) map[string]bool {
	dirs := map[string]bool{}
	for _, name := range a.checkout.Files.Paths() {
		isSource := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		if a.options.Coverage && isSource && (a.options.Measured == nil || a.options.Measured(name)) {
			dirs[path.Dir(name)] = true
		}
	}
	return dirs
}

// maxCovered keeps the list of measured packages within one argument.
const maxCovered = 500

// coveredPackages names packages by their folders, which a downloaded copy of their module does not match.
// Too many are named by their modules.
func coveredPackages(a *attempt, measured map[string]bool) string {
	dirs, below := slices.Sorted(maps.Keys(measured)), ""
	if len(dirs) > maxCovered {
		dirs, below = goModules(a.checkout.Files), "/..."
	}
	var patterns []string
	for _, dir := range dirs {
		if rel, err := filepath.Rel(a.Dir, dir); err == nil && !strings.Contains(rel, ",") {
			patterns = append(patterns, "./"+filepath.ToSlash(rel)+below)
		}
	}
	return strings.Join(patterns, ",")
}

// Beside returns the tests of a report that stand in one package with some files of tests, by file. It returns
// nil if other tests too may notice an edit to those files: only in Go can nothing else import them.
func (s *Suite) Beside(report *Report, files []string) map[string][]string {
	// Two targets in one folder differ in their tags or packages, which a narrower run would mix up.
	isOther := func(t *target) bool {
		return t.runner != goRunner || slices.ContainsFunc(s.targets, func(twin *target) bool { return twin != t && twin.Dir == t.Dir })
	}
	isShared := func(name string) bool { return !strings.HasSuffix(name, "_test.go") || isForeign(name) }
	if slices.ContainsFunc(s.targets, isOther) || slices.ContainsFunc(files, isShared) {
		return nil
	}
	byFolder, byFile := map[string][]string{}, map[string][]string{}
	for name := range report.Tests {
		if match := goTestName.FindStringSubmatch(name); match != nil {
			dir := cmp.Or(match[1], ".")
			byFolder[dir] = append(byFolder[dir], name)
		}
	}
	for _, name := range files {
		if byFile[name] = byFolder[path.Dir(name)]; byFile[name] == nil {
			return nil
		}
	}
	return byFile
}

// goFolders maps the import paths of the project's modules to their folders.
type goFolders map[string]string

func newGoFolders(files *git.Files) goFolders {
	folders := goFolders{}
	for _, dir := range goModules(files) {
		manifest, _ := findAbove(files, dir, "go.mod")
		content, _ := files.Read(manifest)
		below, _ := filepath.Rel(path.Join(files.Prefix(), path.Dir(manifest)), path.Join(files.Prefix(), dir))
		folders[path.Join(modfile.ModulePath(content), filepath.ToSlash(below))] = dir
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
