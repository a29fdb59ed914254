package preset

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/vendored"
)

// A Marker is a file that shows a tool to be in use.
type Marker struct {
	Files []string `json:"files"`
	// Containing is what the file must hold, if its name is not enough.
	Containing Pattern `json:"containing"`
}

// A Condition holds in a folder that has one of When's markers, in it or above it, and none of Unless's.
type Condition struct {
	When   []Marker `json:"when"`
	Unless []Marker `json:"unless"`
}

// Holds reports whether it does.
func (c Condition) Holds(files *git.Files, dir string) bool {
	return Marked(files, dir, c.When) && !Marked(files, dir, c.Unless)
}

// Sources says which files a tool reads.
type Sources struct {
	Extensions []string `json:"extensions"`
	// Interpreters tell a script that has no extension by its #! line.
	Interpreters []string `json:"interpreters"`
}

// Has reports whether a regular file of the project is such a source. With no extensions, any is.
func (s Sources) Has(files *git.Files, name string) bool {
	if mode := files.Mode(name); mode != git.ModeFile && mode != git.ModeExecutable {
		return false
	}
	if path.Ext(name) != "" || len(s.Interpreters) == 0 {
		return s.Names(name)
	}
	const largestScript = 1 << 20
	if files.Size(name) > largestScript {
		return false
	}
	content, _ := files.Read(name)
	return slices.Contains(s.Interpreters, source.Interpreter(string(content[:min(len(content), 200)])))
}

// Names reports whether a file is such a source by its name alone.
func (s Sources) Names(name string) bool {
	return len(s.Extensions) == 0 || slices.Contains(s.Extensions, path.Ext(name))
}

// Dirs returns the folders of the project in which the linter runs when pawl.yaml names none.
func (l *Linter) Dirs(files *git.Files) []string {
	if l.Module != "" {
		if modules := markedDirs(files, []Marker{{Files: []string{l.Module}}}); len(modules) > 0 {
			return modules
		}
	}
	return []string{"."}
}

// In returns the linter as it runs in a folder with some arguments.
func (l *Linter) In(files *git.Files, dir string, args []string) *Linter {
	for _, variant := range l.variants {
		if (Condition{variant.When, variant.Except}).Holds(files, dir) && !slices.ContainsFunc(args, variant.NotWith.Matches) {
			return variant
		}
	}
	return l
}

var neverLints = regexp.MustCompile(`^(-[hV]|--?(help|version|init|watch|print-config|show-?[cC]onfig))$`)

// Recognise reports whether a command lints with the tool, and returns its arguments, and its program if that is one of Programs.
func (l *Linter) Recognise(words []string) (program string, args []string, ok bool) {
	for _, start := range l.Runs {
		prefix := strings.Fields(start)
		if len(words) < len(prefix) || !slices.Equal(words[:len(prefix)], prefix) {
			continue
		}
		if slices.Contains(l.Programs, words[0]) {
			program = words[0]
		}
		args = words[len(prefix):]
		return program, args, !slices.ContainsFunc(args, l.OtherUse.Matches) && !slices.ContainsFunc(args, neverLints.MatchString)
	}
	return "", nil, false
}

// HasDirective reports whether a file's content has one of the tool's directives.
func (l *Linter) HasDirective(content []byte) bool {
	return slices.ContainsFunc(l.Directives, func(directive Pattern) bool { return directive.Match(content) })
}

// A Detection is a linter that a project shows signs of.
type Detection struct {
	Linter *Linter
	// Dirs is empty for a linter whose place another takes everywhere.
	Dirs []string
}

// Detect returns the linters that the project's own files call for.
func Detect(files *git.Files) []Detection {
	found := map[string][]string{}
	for _, linter := range Linters() {
		found[linter.Name] = linter.detect(files)
	}
	var detections []Detection
	for _, linter := range Linters() {
		replaced := func(dir string) bool {
			return slices.ContainsFunc(linter.Unless, func(other string) bool { return slices.Contains(found[other], dir) })
		}
		if dirs := found[linter.Name]; len(dirs) > 0 {
			detections = append(detections, Detection{linter, slices.DeleteFunc(slices.Clone(dirs), replaced)})
		}
	}
	return detections
}

func (l *Linter) detect(files *git.Files) []string {
	if l.Module != "" {
		return slices.DeleteFunc(l.Dirs(files), func(dir string) bool { return !Marked(files, dir, l.Detect) })
	}
	var outermost []string
	for _, dir := range markedDirs(files, l.Detect) {
		if !slices.ContainsFunc(outermost, func(outer string) bool { return Within(outer, dir) }) {
			outermost = append(outermost, dir)
		}
	}
	return outermost
}

// markedDirs returns the folders that hold a marker, each before those below it. One above the
// project counts for the project.
func markedDirs(files *git.Files, markers []Marker) []string {
	var dirs []string
	for _, name := range files.Paths() {
		if dir := path.Dir(name); dir != "." && isMarker(files, name, markers) && !IsForeign(name) && !isHidden(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	if Marked(files, ".", markers) {
		dirs = slices.Insert(dirs, 0, ".")
	}
	return slices.Compact(dirs)
}

// Marked reports whether dir or a folder above it, up to the repository's top, holds a marker.
func Marked(files *git.Files, dir string, markers []Marker) bool {
	for _, folder := range Ancestors(files, dir) {
		for _, marker := range markers {
			if slices.ContainsFunc(marker.Files, func(name string) bool { return marker.isAt(files, path.Join(folder, name)) }) {
				return true
			}
		}
	}
	return false
}

// Ancestors returns dir and the folders above it, up to the repository's top.
func Ancestors(files *git.Files, dir string) []string {
	dirs := []string{dir}
	for path.Join(files.Prefix(), dir) != "." {
		dir = path.Join(dir, "..")
		dirs = append(dirs, dir)
	}
	return dirs
}

// IsMarker reports whether a file is a sign of the linter.
func (l *Linter) IsMarker(files *git.Files, name string) bool {
	return isMarker(files, name, l.Detect)
}

func isMarker(files *git.Files, name string, markers []Marker) bool {
	return slices.ContainsFunc(markers, func(m Marker) bool { return slices.Contains(m.Files, path.Base(name)) && m.isAt(files, name) })
}

func (m Marker) isAt(files *git.Files, name string) bool {
	if files.Mode(name) == 0 || m.Containing.Regexp == nil {
		return files.Mode(name) != 0
	}
	content, _ := files.Read(name)
	return m.Containing.Matches(text.Decode(content))
}

// IsForeign reports whether a file is a dependency's or a fixture, and so not the project's own code.
func IsForeign(name string) bool {
	return source.IsTestData(name) || vendored.Has(name) || slices.Contains(copiedScripts, path.Base(name))
}

// copiedScripts are put into a project by its build tools.
var copiedScripts = strings.Fields(`gradlew mvnw config.guess config.sub depcomp install-sh ltmain.sh`)

func isHidden(dir string) bool {
	return strings.Contains("/"+dir, "/.") || strings.Contains("/"+dir, "/_")
}

// Within reports whether name is dir or lies below it.
func Within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
