package testrun

import (
	"crypto/sha256"
	"fmt"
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

// readsUnseen reports whether a package has such an import.
func readsUnseen(_ string, imports []string) bool {
	return slices.ContainsFunc(imports, func(imported string) bool {
		return slices.ContainsFunc(sourceReaders, func(reader string) bool { return imported == reader || strings.HasSuffix(imported, "/"+reader) })
	})
}
