package testrun

import (
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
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

// sourceReaders are the imports through which a test may build or read Go files that are not compiled into it.
var sourceReaders = strings.Fields(`os/exec go/build go/parser go/packages testscript scripttest gexec icmd analysistest`)

// readsUnseen reports whether the package in dir, or one of the project that it imports, has such an import.
func readsUnseen(files *git.Files, folders goFolders, dir string) bool {
	seen := []string{dir}
	for i := 0; i < len(seen); i++ {
		for _, imported := range goImports(files, seen[i], i == 0) {
			if slices.ContainsFunc(sourceReaders, func(reader string) bool { return strings.HasSuffix("/"+imported, "/"+reader) }) {
				return true
			}
			if own := folders.of(imported); own != "" && !slices.Contains(seen, own) {
				seen = append(seen, own)
			}
		}
	}
	return false
}

func goImports(files *git.Files, dir string, withTests bool) []string {
	var imports []string
	for _, base := range files.List(dir) {
		if !strings.HasSuffix(base, ".go") || !withTests && strings.HasSuffix(base, "_test.go") {
			continue
		}
		content, _ := files.Read(path.Join(dir, base))
		if file, err := parser.ParseFile(token.NewFileSet(), base, content, parser.ImportsOnly); err == nil {
			for _, spec := range file.Imports {
				imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
			}
		}
	}
	return imports
}
