package testrun

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/proc"
)

// A goTest is one start of `go test`. Its result may call for another, for some of its packages.
type goTest struct {
	*attempt
	packages []string
	graph    *goGraph
	measured map[string]bool   // the folders of the packages whose lines are asked about
	profile  bool              // measure coverage
	across   bool              // of all those, whichever package the test is in
	fresh    bool              // reuse no result
	noVet    bool              // leave out the vetting that `go test` does
	vetSaid  map[string]string // of each package that did not build with vetting
	loose    bool              // the module is not in the go.work above it
}

func firstGoStep(a *attempt) (step, error) {
	g := goTest{attempt: a, packages: goPatterns(a), fresh: a.options.Fresh, graph: newGoGraph(a.checkout.Files)}
	g.noVet = a.options.NoLint || slices.Contains(a.Args, "-vet=off")
	g.measured = measuredPackages(a)
	g.profile, g.across = len(g.measured) > 0, true
	isApart := func(dir string) bool { return contains(a.Dir, dir) && !g.isMeasuredBy(dir) }
	if g.profile && slices.ContainsFunc(foldersWith(a.checkout.Files, "*.go"), isApart) {
		return g.listStep(), nil
	}
	return g.step(), nil
}

// isMeasuredBy reports whether a package has tests that can run a measured line.
func (g goTest) isMeasuredBy(dir string) bool {
	hasTests := slices.ContainsFunc(g.checkout.Files.List(dir), func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	return hasTests && g.graph.reaches(dir, func(dir string, _ goFiles) bool { return g.measured[dir] })
}

// list is `go list` under the tests' build tags.
func (g goTest) list(packages []string, flags ...string) proc.Command {
	command := proc.Command{Args: append([]string{"go", "list", "-e"}, flags...)}
	for i, arg := range g.Args {
		if strings.HasPrefix(strings.TrimLeft(arg, "-"), "tags") || i > 0 && strings.TrimLeft(g.Args[i-1], "-") == "tags" {
			command.Args = append(command.Args, arg)
		}
	}
	if command.Args = append(command.Args, packages...); g.loose {
		command.Env = []string{"GOWORK=off"}
	}
	return command
}

// listStep sets apart the packages whose tests can run no measured line. Go then reuses their results.
func (g goTest) listStep() step {
	command := g.list(g.packages, "-find", "-f", "{{if or .TestGoFiles .XTestGoFiles}}+{{else}}-{{end}}{{.ImportPath}}")
	return step{command, func(_ *attempt, result proc.Result) {
		covered, plain := g, g
		covered.packages, plain.packages, plain.profile = nil, nil, false
		for line := range bytes.Lines(result.Stdout) {
			if name := strings.TrimSpace(string(line[1:])); line[0] == '+' && g.isMeasuredBy(g.graph.folders.of(name)) {
				covered.packages = append(covered.packages, name)
			} else {
				plain.packages = append(plain.packages, name)
			}
		}
		if result.ExitCode != 0 || len(result.Stdout) == 0 || bytes.Contains(result.Stdout, []byte("...")) {
			g.enqueue() // which will say what is wrong
			return
		}
		covered.enqueue()
		// A run that leaves out the failing tests is only for its coverage.
		if len(g.skip) == 0 {
			plain.enqueue()
		}
	}}
}

// maxPackages keeps a command within the 9,000 arguments that bubblewrap takes.
const maxPackages = 2000

func (g goTest) enqueue() {
	for packages := range slices.Chunk(g.packages, maxPackages) {
		g.packages = packages
		g.queue = append(g.queue, g.step())
	}
}

func (g goTest) step() step {
	command := proc.Command{Args: []string{"go", "test", "-json"}}
	flag := func(wanted bool, flag string) {
		if wanted {
			command.Args = append(command.Args, flag)
		}
	}
	g.profiles++
	// The digest matches no test, and keys Go's cache.
	flag(true, "-run="+goFilter(g.attempt)+"|^"+dataDigest(g.checkout.Files))
	flag(len(g.skip) > 0, "-skip="+anyOf(g.skip))
	flag(g.noVet, "-vet=off")
	flag(g.profile, "-coverprofile="+g.outFile("%d.cover", g.profiles))
	flag(g.profile && g.across, "-coverpkg="+coveredPackages(g.attempt, g.measured))
	flag(g.fresh, "-count=1")
	// Go takes whatever follows a flag that it does not know for the test binary's.
	command.Args = slices.Concat(command.Args, g.packages, slices.DeleteFunc(slices.Clone(g.Args), isGoPattern))
	if g.loose {
		command.Env = []string{"GOWORK=off"}
	}
	return step{command, func(_ *attempt, result proc.Result) { g.read(result) }}
}

var (
	goError       = regexp.MustCompile(`(?m)^(?:vet: )?([^\s#].*?\.(?:go|s|c|h|mod|work)):(\d+)(?::\d+)?: (.+)$`)
	outsideGoWork = regexp.MustCompile(`modules listed in go\.work|not one of the workspace modules`)
)

func (g goTest) read(result proc.Result) {
	if result.ExitCode != 0 && !g.loose && outsideGoWork.MatchString(result.Output()) {
		g.loose = true
		g.enqueue()
		return
	}
	g.packages = nil
	unvetted, alone := g, g
	unvetted.noVet, unvetted.vetSaid, alone.across = true, map[string]string{}, false
	var reused []*goPackage
	packages := parseGoTest(result.Stdout)
	for _, p := range packages {
		name := "package " + p.path
		output := cmp.Or(p.output, string(result.Stderr))
		byAnother := p.culprit != "" && strings.TrimSuffix(p.culprit, "_test") != p.path
		switch {
		case p.unbuilt && byAnother && g.profile && g.across:
			// With -coverpkg, one broken package fails even those that do not import it.
			g.addProblems(output, g.problems(output)...)
			alone.packages = append(alone.packages, p.path)
		case p.unbuilt && !byAnother && !g.noVet:
			// Go tells a complaint of vet's as it does the compiler's, and runs no test after either.
			unvetted.packages, unvetted.vetSaid[p.path] = append(unvetted.packages, p.path), output
		case p.unbuilt:
			g.addBroken(name, output, g.problems(output)...)
		case p.cached && !g.fresh:
			reused = append(reused, p)
		case p.stopped != "":
			g.Undecided = "the tests of " + name + " " + p.stopped
		default:
			g.take(p)
		}
	}
	unvetted.enqueue()
	alone.enqueue()
	// More commands follow, so the exit code must have its last word here.
	if result.ExitCode != 0 && len(packages) > 0 && len(g.Output)+len(unvetted.packages)+len(alone.packages) == 0 {
		g.fail(g.name(), "", fmt.Sprintf("%s\nexit code %d", result.Output(), result.ExitCode))
	}
	g.checkReused(reused)
	if len(packages) == 0 && result.ExitCode != 0 {
		if g.explained = strings.Contains(result.Output(), "no packages to test"); !g.explained {
			g.addBroken(g.name(), result.Output(), g.problems(result.Output())...)
		}
	}
}

func (g goTest) take(p *goPackage) {
	g.add(p.verdicts(cmp.Or(g.graph.folders.of(p.path), p.path))...)
	if complaint, ok := g.vetSaid[p.path]; ok {
		g.record(vetPrefix+"package "+p.path, Failed, g.local(complaint))
	}
}

const vetPrefix = "go vet of "

// IsLint reports whether a name in a report stands for a runner's own linting, and for no test.
func IsLint(name string) bool { return strings.HasPrefix(name, vetPrefix) }

func (g goTest) problems(output string) []finding.Problem {
	if problems := g.problemsIn(goError, output); len(problems) > 0 {
		return problems
	}
	return []finding.Problem{{Message: lastWords(output)}}
}

var goTestName = regexp.MustCompile(`^(?:(.+?)\.)??((?:Test|Example|Fuzz)[\pL\pN_]*)($|/| #)`)

// goFilter matches the tests to run.
func goFilter(a *attempt) string {
	var names []string
	for _, name := range a.options.Only {
		if match := goTestName.FindStringSubmatch(name); match != nil && !slices.Contains(names, match[2]) {
			names = append(names, match[2])
		}
	}
	if names == nil {
		return "."
	}
	return anyOf(names)
}

// goTestFile returns a test file of the package that a test's name points to.
func goTestFile(list func(dir string) []string, name string) string {
	if match := goTestName.FindStringSubmatch(name); match != nil {
		for _, base := range list(cmp.Or(match[1], ".")) {
			if strings.HasSuffix(base, "_test.go") {
				return path.Join(match[1], base)
			}
		}
	}
	return ""
}
