package testrun

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/source"
)

// Go reuses a passing result while the test binary, and the files that it saw
// the tests open, stay the same. It does not see what a child process reads,
// what is read before the first test, or what lies outside the module. This
// file closes those gaps, through which a patch could pass on the base's result.

// dataDigest stands for every file that is not compiled in.
func dataDigest(files *git.Files) string {
	digest := sha256.New()
	for _, name := range files.Paths() {
		if !strings.HasSuffix(name, ".go") || isForeign(name) {
			_, _ = fmt.Fprintln(digest, name, files.Mode(name), files.ID(name))
		}
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

// sourceReaders are the standard packages through which a test may build or read Go files that are not compiled into it.
var sourceReaders = strings.Fields(`os/exec go/build go/parser go/importer net/http/cgi plugin`)

// readsSource matches code that may do so without them: it names a Go file, or starts a process by hand.
var readsSource = regexp.MustCompile("\\.go\\$?[\"`]|\\.(StartProcess|ForkExec)\\(|(syscall|unix)\\.Exec\\(")

// checkReused takes the results that Go has reused, and runs again each package whose tests may have read
// other source. Go is asked what the libraries that they use can do.
func (g goTest) checkReused(reused []*goPackage) {
	libraries := map[string]bool{}
	for _, p := range reused {
		g.graph.reaches(g.graph.folders.of(p.path), func(_ string, files goFiles) bool {
			for _, imported := range files.imports {
				if own := g.graph.folders.of(imported); own == "" && !source.IsStandardGo(imported) || own != "" && len(g.checkout.Files.List(own)) == 0 {
					libraries[imported] = true
				}
			}
			return false
		})
	}
	if len(libraries) == 0 || len(libraries) > maxPackages {
		g.takeUnless(reused, libraries)
		return
	}
	command := g.list(slices.Sorted(maps.Keys(libraries)), "-f", `{{if not .Incomplete}}{{.ImportPath}} {{join .Deps " "}}{{end}}`)
	g.queue = append(g.queue, step{command, func(_ *attempt, result proc.Result) {
		for line := range strings.Lines(string(result.Stdout)) {
			if words := strings.Fields(line); len(words) > 0 && !slices.ContainsFunc(words, isSourceReader) {
				delete(libraries, words[0])
			}
		}
		g.takeUnless(reused, libraries)
	}})
}

func isSourceReader(importPath string) bool { return slices.Contains(sourceReaders, importPath) }

// takeUnless is checkReused once it is known which libraries may read source.
func (g goTest) takeUnless(reused []*goPackage, readers map[string]bool) {
	readsUnseen := func(_ string, files goFiles) bool {
		return files.readsSource || slices.ContainsFunc(files.imports, func(imported string) bool { return readers[imported] || isSourceReader(imported) })
	}
	g.packages, g.fresh = nil, true
	for _, p := range reused {
		if dir := g.graph.folders.of(p.path); dir == "" || g.graph.reaches(dir, readsUnseen) {
			g.packages = append(g.packages, p.path)
		} else {
			g.take(p)
		}
	}
	g.enqueue()
}
