package testrun

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
)

// A goGraph tells which of a project's packages import which, under any build tags. It names them by folder.
type goGraph struct {
	files    *git.Files
	folders  goFolders
	packages map[string]*goImports
}

// goImports are the import paths in a package's own files, and in those and its tests.
type goImports struct{ own, withTests []string }

func newGoGraph(files *git.Files) *goGraph {
	return &goGraph{files: files, folders: newGoFolders(files), packages: map[string]*goImports{}}
}

// reaches reports whether the tests in dir are built from a package of the project that is wanted.
func (g *goGraph) reaches(dir string, wanted func(dir string, imports []string) bool) bool {
	queue, seen := []string{dir}, map[string]bool{dir: true}
	for ; len(queue) > 0; queue = queue[1:] {
		imports := g.importsOf(queue[0]).own
		if queue[0] == dir {
			imports = g.importsOf(dir).withTests
		}
		if wanted(queue[0], imports) {
			return true
		}
		for _, imported := range imports {
			if own := g.folders.of(imported); own != "" && !seen[own] {
				queue, seen[own] = append(queue, own), true
			}
		}
	}
	return false
}

func (g *goGraph) importsOf(dir string) *goImports {
	if known := g.packages[dir]; known != nil {
		return known
	}
	found := &goImports{}
	for _, base := range g.files.List(dir) {
		if !strings.HasSuffix(base, ".go") {
			continue
		}
		content, _ := g.files.Read(path.Join(dir, base))
		file, err := parser.ParseFile(token.NewFileSet(), base, content, parser.ImportsOnly)
		if err != nil {
			continue
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, "\"`")
			if found.withTests = append(found.withTests, imported); !strings.HasSuffix(base, "_test.go") {
				found.own = append(found.own, imported)
			}
		}
	}
	slices.Sort(found.own)
	slices.Sort(found.withTests)
	g.packages[dir] = &goImports{slices.Compact(found.own), slices.Compact(found.withTests)}
	return g.packages[dir]
}
