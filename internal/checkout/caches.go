package checkout

import (
	"cmp"
	"context"
	"encoding/json"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/checkout/gocache"
	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/sandbox"
)

// goSetup is the user's `go env`. It is empty for a project without Go.
type goSetup struct {
	GOROOT, GOVERSION, GOCACHE, GOMODCACHE, GOPATH, GOWORK, GOENV string
}

// findGo asks in the project, so that the answer is that of the toolchain that
// go.mod selects. If go.mod is broken, the checks will say so.
func findGo(ctx context.Context, project string) (setup goSetup) {
	args := []string{"go", "env", "-json", "GOROOT", "GOVERSION", "GOCACHE", "GOMODCACHE", "GOPATH", "GOWORK", "GOENV"}
	for _, env := range [][]string{proc.ScrubbedEnv(), proc.ScrubbedEnv("GOTOOLCHAIN=local")} {
		result, err := proc.Run(ctx, proc.Command{Args: args, Dir: project, Env: env, Timeout: defaultTimeout})
		if err != nil || json.Unmarshal(result.Stdout, &setup) == nil {
			break
		}
	}
	return setup
}

// downloaded reports a toolchain that go.mod asked for. Switching to it needs the network.
func (g goSetup) downloaded() bool { return g.GOMODCACHE != "" && disk.Within(g.GOMODCACHE, g.GOROOT) }

// layered reports whether the toolchain knows GOCACHEPROG.
func (g goSetup) layered() bool {
	release, _, _ := strings.Cut(g.GOVERSION, " ")
	return !version.IsValid(release) || version.Compare(release, "go1.24") >= 0
}

// sandboxEnv repeats the user's settings, whose file the sandbox hides.
func (g goSetup) sandboxEnv() []string {
	if g.GOROOT == "" {
		return nil
	}
	var env []string
	settings, _ := os.ReadFile(g.GOENV)
	for line := range strings.Lines(string(settings)) {
		name, _, _ := strings.Cut(line, "=")
		if pair := strings.TrimSpace(line); proc.Harmless(pair) && os.Getenv(name) == "" {
			env = append(env, pair)
		}
	}
	if g.downloaded() {
		env = append(env, "GOTOOLCHAIN=local", "GOROOT="+g.GOROOT)
	}
	return append(env, "GOPATH="+g.GOPATH, "GOMODCACHE="+g.GOMODCACHE)
}

// cacheAccess is what one command may read and write of the caches.
type cacheAccess struct {
	env    []string
	mounts []sandbox.Mount
}

func (c *Checkout) caches(why purpose) cacheAccess {
	suspect := why == probing || why == testing && !c.trusted
	root := c.cacheRoot(why != checking)
	own := sandbox.Mount{Kind: sandbox.Writable, Source: root, Target: root}
	disposes := c.pool.sandbox != nil && c.pool.sandbox.Disposes()
	switch {
	case why == probing && !disposes:
		own.Source = makeDir(c.slot.throwaway(), "test-cache")
		for _, dir := range disk.Glob(root, "*") {
			makeDir(own.Source, filepath.Base(dir))
		}
	// An empty cache must be written by someone, or every run would build from nothing.
	case why == probing, suspect && disposes && len(disk.Glob(root, "*/*")) > 0:
		own.Kind = sandbox.Disposable
	}
	access := cacheAccess{mounts: []sandbox.Mount{own}}
	if c.pool.golang.GOROOT != "" {
		// A go that knows no layers starts cold in the throwaway cache, which is too dear for every patch.
		c.addGoCache(&access, why == probing || suspect && c.pool.golang.layered())
	}
	if c.pool.golang.GOROOT != "" && why == checking {
		c.addLintCache(&access)
	}
	return access
}

// addLintCache lets golangci-lint read what it has learnt in the user's own runs.
func (c *Checkout) addLintCache(access *cacheAccess) {
	all, _ := os.UserCacheDir()
	users := cmp.Or(os.Getenv("GOLANGCI_LINT_CACHE"), filepath.Join(all, "golangci-lint"))
	self, err := proc.RoleArgs(gocache.LintRole)
	if err != nil || !filepath.IsAbs(users) || !disk.IsDir(users) {
		return
	}
	if c.pool.sandbox != nil {
		layer := c.pool.bringIn(sandbox.ReadOnly, users, "lint-cache")
		// The Go cache has brought the program in.
		access.mounts, users, self[0] = append(access.mounts, layer), layer.Target, c.pool.bringIn(sandbox.ReadOnly, self[0], "pawl").Target
	}
	access.env = append(access.env, "GOLANGCI_LINT_CACHEPROG="+quoteForGo(append(self, users)))
}

// addGoCache layers the project's build cache over the user's, and for suspect
// code a throwaway one over both.
func (c *Checkout) addGoCache(access *cacheAccess, suspect bool) {
	golang := c.pool.golang
	layers := []string{makeDir(c.pool.options.Dir, goCacheFolder)}
	if suspect {
		layers = []string{c.slot.throwaway(), layers[0]}
	}
	// Under a temporary HOME, the account's own cache is the warm one.
	for _, users := range []string{golang.GOCACHE, filepath.Join(sandbox.AccountHome(), ".cache", "go-build")} {
		if filepath.IsAbs(users) && disk.IsDir(users) && !slices.Contains(layers, users) {
			layers = append(layers, users)
		}
	}
	self, err := proc.RoleArgs(gocache.Role)
	if c.pool.sandbox != nil && err == nil {
		for i, layer := range layers {
			kind := sandbox.ReadOnly
			if i == 0 {
				kind = sandbox.Writable
			}
			m := c.pool.bringIn(kind, layer, "go-build-"+strconv.Itoa(i))
			access.mounts, layers[i] = append(access.mounts, m), m.Target
		}
		program := c.pool.bringIn(sandbox.ReadOnly, self[0], "pawl")
		access.mounts, self[0] = append(access.mounts, program), program.Target
	}
	access.env = append(access.env, "GOCACHE="+layers[0])
	if err == nil {
		access.env = append(access.env, "GOCACHEPROG="+quoteForGo(append(self, layers...)))
	}
}

// quoteForGo joins words as the go command splits them: by quotes, with no escapes.
func quoteForGo(words []string) string {
	for i, word := range words {
		quote := `'`
		if strings.Contains(word, quote) {
			quote = `"`
		}
		words[i] = quote + word + quote
	}
	return strings.Join(words, " ")
}

var missingDownloads = []struct {
	symptom *regexp.Regexp
	command string
}{
	{regexp.MustCompile(`disabled by GOPROXY=off|pkg/mod\S*: read-only file system`), "go mod download"},
	{regexp.MustCompile(`--offline was specified|using offline mode \(--offline\)|offline mode \(via`), "cargo fetch"},
	{regexp.MustCompile(`in offline mode and the artifact`), "mvn test"},
}

// DownloadHint returns the next step if a command's output says that a
// dependency has not been downloaded, and otherwise "".
func DownloadHint(output string) string {
	for _, missing := range missingDownloads {
		if missing.symptom.MatchString(filepath.ToSlash(output)) {
			return "the sandbox downloads nothing: run `" + missing.command + "` in the project once, then try again"
		}
	}
	return ""
}
