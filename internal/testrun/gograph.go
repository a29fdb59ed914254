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
	packages map[goBuild]goFiles
}

type goBuild struct {
	dir       string
	withTests bool
}

// goFiles is what the files of one package say.
type goFiles struct {
	imports     []string
	readsSource bool
}

func newGoGraph(files *git.Files) *goGraph {
	return &goGraph{files: files, folders: newGoFolders(files), packages: map[goBuild]goFiles{}}
}

// reaches reports whether the tests in dir are built from a package of the project that is wanted.
func (g *goGraph) reaches(dir string, wanted func(dir string, files goFiles) bool) bool {
	queue, seen := []string{dir}, map[string]bool{dir: true}
	for ; len(queue) > 0; queue = queue[1:] {
		files := g.read(goBuild{queue[0], queue[0] == dir})
		if wanted(queue[0], files) {
			return true
		}
		for _, imported := range files.imports {
			if own := g.folders.of(imported); own != "" && !seen[own] {
				queue, seen[own] = append(queue, own), true
			}
		}
	}
	return false
}

func (g *goGraph) read(build goBuild) goFiles {
	found, known := g.packages[build]
	if known {
		return found
	}
	for _, base := range g.files.List(build.dir) {
		if !strings.HasSuffix(base, ".go") || !build.withTests && strings.HasSuffix(base, "_test.go") {
			continue
		}
		content, _ := g.files.Read(path.Join(build.dir, base))
		found.readsSource = found.readsSource || readsSource.Match(content)
		if file, err := parser.ParseFile(token.NewFileSet(), base, content, parser.ImportsOnly); err == nil {
			for _, spec := range file.Imports {
				found.imports = append(found.imports, strings.Trim(spec.Path.Value, "\"`"))
			}
		}
	}
	slices.Sort(found.imports)
	found.imports = slices.Compact(found.imports)
	g.packages[build] = found
	return found
}
