package checkout

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/vendored"
)

// What git ignores reaches a checkout only if one of these lists names it.
var (
	generatedFolders = strings.Fields(`*.egg-info dist gen generated __generated__ .svelte-kit`)
	// packageOutputs are generated folders if the package.json beside them mentions them.
	packageOutputs = strings.Fields(`lib build out esm cjs types`)
	generatedFiles = strings.Fields(`
		*.pb.* *_pb2.py* *_pb2_grpc.py* *_pb.js *_pb.ts *.gen.* *.generated.* *_gen.go _version.py *.d.ts
		*.so *.dylib *.pyd *.node *.wasm maven-wrapper.jar Gemfile.lock`)
	generatedHeader = regexp.MustCompile(`(?i)code generated|generated (by|from|file)|@generated|auto-?generated`)

	unneededFolders = strings.Fields(`.* __pycache__ target build out coverage htmlcov tmp logs`)
)

// maxIgnoredFiles bounds the search of one ignored folder, and how much of one is copied.
const maxIgnoredFiles = 5000

// untracked is what the user's checkout needs to build, yet no tree holds:
// ignored files from the lists above, and the contents of submodules. Its paths
// are absolute.
type untracked struct {
	folders   []string // dependencies: shown, never copied
	files     []string // copied
	manifests []string // tracked or not: they may name folders outside the repository
	strays    []string // repositories inside the user's that it does not track
	pnpMaps   []string // Yarn's .pnp.cjs
	hasGo     bool
	// managedEnvs holds, by a project's folder, the virtualenv that a package manager keeps for it.
	managedEnvs map[string]string

	alsoWanted []string // the user's own globs
	state      string   // pawl's own folder, which may lie in the repository
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// survey looks through the repository at top. Of a submodule, the tracked files and the untracked source
// are copied; of a repository that is itself untracked, only the source.
func (u *untracked) survey(ctx context.Context, top string, nested bool) error {
	stray := slices.ContainsFunc(u.strays, func(dir string) bool { return disk.Within(dir, top) })
	known, err := git.ListFiles(ctx, top, "-t", "--cached", "--stage")
	if err != nil {
		return err
	}
	for _, record := range known { // "? PATH", or "H MODE ID STAGE\tPATH"
		name := record[2:]
		if record[0] != '?' {
			_, name, _ = strings.Cut(record, "\t")
		}
		full := filepath.Join(top, filepath.FromSlash(name))
		switch {
		case strings.HasPrefix(record[2:], "160000 ") || strings.HasSuffix(name, "/"):
			if disk.Exists(filepath.Join(full, ".git")) {
				if record[0] == '?' {
					u.strays = append(u.strays, full)
				}
				_ = u.survey(ctx, full, true) // A broken one stays empty, as in a fresh clone.
			}
		case record[0] == '?' && path.Base(name) == git.VenvMarker && path.Dir(name) != ".":
			u.folders = append(u.folders, filepath.Dir(full))
		case !nested:
			u.note(full)
		case !stray && record[0] != '?', git.Shareable(top, name):
			u.addFile(full)
		}
	}
	ignored, err := git.ListFiles(ctx, top, "--ignored", "--directory")
	for _, name := range ignored {
		budget := maxIgnoredFiles
		u.consider(top, filepath.Join(top, filepath.FromSlash(name)), true, &budget)
	}
	return err
}

func (u *untracked) note(name string) {
	u.hasGo = u.hasGo || strings.HasSuffix(name, ".go")
	switch base, dir := filepath.Base(name), filepath.Dir(name); {
	case manifestReaders[base] != nil:
		u.manifests = append(u.manifests, name)
	case base == ".pnp.cjs":
		u.pnpMaps = append(u.pnpMaps, name)
	case (base == "pyproject.toml" || base == "Pipfile") && !isPythonEnv(filepath.Join(dir, ".venv")):
		if env := managedEnv(dir); env != "" {
			u.managedEnvs[dir] = env
		}
	}
}

func (u *untracked) addFile(name string) {
	u.note(name)
	u.files = append(u.files, name)
}

// consider takes what is needed of an ignored file or folder. One that git
// listed stands beside tracked files; any other is in an ignored folder.
func (u *untracked) consider(top, name string, listed bool, budget *int) {
	base := filepath.Base(name)
	rel, _ := disk.Relative(top, name)
	inDependencies := listed && slices.ContainsFunc(strings.Split(rel, "/"), vendored.IsFolder)
	*budget--
	switch dir := disk.IsDir(name); {
	case *budget < 0 || disk.Within(u.state, name) || slices.ContainsFunc(u.folders, func(folder string) bool { return disk.Within(folder, name) }):
	case dir && (inDependencies || isDependencyFolder(name)):
		u.folders = append(u.folders, name)
	case dir && (isGeneratedFolder(name) || u.userWants(name)):
		u.addFolder(name)
	case dir:
		if matchesAny(unneededFolders, base) || disk.RealPath(name) != name {
			return
		}
		entries, _ := os.ReadDir(name)
		for _, e := range entries {
			u.consider(top, filepath.Join(name, e.Name()), false, budget)
		}
	case u.userWants(name):
		u.addFile(name)
	case sandbox.IsSecret(base):
	case inDependencies || matchesAny(generatedFiles, base) || isGeneratedSource(name),
		listed && (git.HasSettingsName(base) || strings.HasPrefix(base, ".pnp.") || isCompiledIn(base)):
		u.addFile(name)
	}
}

func (u *untracked) userWants(name string) bool {
	return slices.ContainsFunc(u.alsoWanted, func(pattern string) bool {
		matched, _ := doublestar.PathMatch(pattern, name)
		return matched
	})
}

// addFolder copies a generated folder, which a build may write anew, unless it is too big.
func (u *untracked) addFolder(dir string) {
	var files []string
	_ = filepath.WalkDir(dir, func(name string, d os.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !sandbox.IsSecret(d.Name()) {
			files = append(files, name)
		}
		if len(files) > maxIgnoredFiles {
			return filepath.SkipAll
		}
		return nil
	})
	if len(files) > maxIgnoredFiles || disk.RealPath(dir) != dir {
		u.folders = append(u.folders, dir)
	} else {
		u.files = append(u.files, files...)
	}
}

func isDependencyFolder(dir string) bool {
	return vendored.IsFolder(filepath.Base(dir)) || isPythonEnv(dir) ||
		slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir)
}

func isPythonEnv(dir string) bool {
	return disk.Exists(filepath.Join(dir, git.VenvMarker)) || disk.Exists(filepath.Join(dir, "conda-meta"))
}

func isGeneratedFolder(dir string) bool {
	base := filepath.Base(dir)
	if !slices.Contains(packageOutputs, base) {
		return matchesAny(generatedFolders, base)
	}
	manifest, _ := os.ReadFile(filepath.Join(dir, "..", "package.json"))
	return strings.Contains(string(manifest), base+"/")
}

// isCompiledIn reports a file without which the package beside it may not compile.
func isCompiledIn(base string) bool {
	return strings.HasSuffix(base, ".rs") || strings.HasSuffix(base, ".go") && !strings.HasSuffix(base, "_test.go")
}

func isGeneratedSource(name string) bool {
	if !git.HasSourceName(name) {
		return false
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	header, _ := io.ReadAll(io.LimitReader(file, 1024))
	return generatedHeader.Match(header)
}
