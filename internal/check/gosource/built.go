// Package gosource answers questions about Go source in a git tree, with no child process.
package gosource

import (
	"bytes"
	"go/build"
	"io"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/pawl/pawl/internal/git"
)

// Built returns the files that the pattern ./... takes in, in dir and with these build tags.
func Built(files *git.Files, dir string, tags []string) []string {
	context := build.Default
	context.BuildTags, context.JoinPath = tags, path.Join
	context.CgoEnabled = context.CgoEnabled && hasCompiler()
	context.OpenFile = func(name string) (io.ReadCloser, error) {
		content, err := files.Read(name)
		return io.NopCloser(bytes.NewReader(content)), err
	}
	var built []string
	for _, name := range files.Paths() {
		if path.Ext(name) != ".go" || !inModule(files, dir, path.Dir(name)) {
			continue
		}
		// A file whose head cannot be parsed is read, and reported.
		if matches, err := context.MatchFile(path.Dir(name), path.Base(name)); matches || err != nil {
			built = append(built, name)
		}
	}
	return built
}

// hasCompiler tells whether the go command turns cgo on by default.
var hasCompiler = sync.OnceValue(func() bool {
	return slices.ContainsFunc([]string{"gcc", "clang"}, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
})

func inModule(files *git.Files, module, dir string) bool {
	for ; dir != module; dir = path.Dir(dir) {
		name := path.Base(dir)
		if name == "testdata" || name == "vendor" || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") || files.Mode(dir+"/go.mod") != 0 {
			return false
		}
	}
	return true
}

// OutsideWorkspace reports whether the nearest go.work leaves out the nearest module, in which the go
// command then refuses to work. ancestors are a folder and those above it.
func OutsideWorkspace(files *git.Files, ancestors []string) bool {
	nearest := func(name string) int {
		return slices.IndexFunc(ancestors, func(dir string) bool { return files.Mode(path.Join(dir, name)) != 0 })
	}
	module, work := nearest("go.mod"), nearest("go.work")
	if module < 0 || work < 0 {
		return false
	}
	content, _ := files.Read(path.Join(ancestors[work], "go.work"))
	parsed, err := modfile.ParseWork("go.work", content, nil)
	return err == nil && !slices.ContainsFunc(parsed.Use, func(use *modfile.Use) bool {
		return path.IsAbs(use.Path) || path.Join(files.Prefix(), ancestors[work], use.Path) == path.Join(files.Prefix(), ancestors[module])
	})
}
