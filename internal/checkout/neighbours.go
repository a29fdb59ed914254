package checkout

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/text"
)

// manifestReaders list the folders that a build file names. Each such folder must hold
// a build file too, so that a manifest cannot open just any folder to the sandbox.
var manifestReaders = map[string]func(content []byte) (dirs []string, marker string){
	"go.mod":     goFolders,
	"go.work":    goFolders,
	"Cargo.toml": matchFolders(`\bpath\s*=\s*["']([^"']+)["']`, "Cargo.toml"),
	"pom.xml":    matchFolders(`<(?:relativePath|module)>\s*([^<]+?)(?:/pom\.xml)?\s*</`, "pom.xml"),
}

// goFolders reads go.mod and go.work alike: any word that is a path is one.
func goFolders(content []byte) (dirs []string, marker string) {
	for _, word := range goWords.FindAllString(string(content), -1) {
		if word = strings.Trim(word, "\"`"); !strings.HasPrefix(word, "//") && modfile.IsDirectoryPath(word) {
			dirs = append(dirs, word)
		}
	}
	return dirs, "go.mod"
}

var goWords = regexp.MustCompile("//.*|\"[^\"\n]*\"|`[^`\n]*`|[^\\s()]+")

func matchFolders(pattern, marker string) func([]byte) ([]string, string) {
	paths := regexp.MustCompile(pattern)
	return func(content []byte) (dirs []string, _ string) {
		for _, match := range paths.FindAllSubmatch(content, -1) {
			dirs = append(dirs, string(match[1]))
		}
		return dirs, marker
	}
}

// neighbours is what the build reads outside the repository, by absolute path.
type neighbours struct {
	top      string
	folders  []string
	files    []string
	editable []string // folders of the repository that a Python environment imports from
}

func findNeighbours(repo *git.Repo, u *untracked, goWork string) *neighbours {
	n := &neighbours{top: repo.Top}
	for _, manifest := range u.manifests {
		n.readManifest(manifest)
	}
	if filepath.IsAbs(goWork) && !disk.Within(n.top, goWork) {
		n.files = append(n.files, goWork)
		if disk.Exists(goWork + ".sum") {
			n.files = append(n.files, goWork+".sum")
		}
		n.readManifest(goWork)
	}
	for _, dir := range disk.Ancestors(n.top) {
		n.addFolder(filepath.Join(dir, "node_modules"))
	}
	for _, dir := range u.folders {
		if filepath.Base(dir) == "node_modules" {
			n.readLinkedPackages(dir)
		}
	}
	for _, env := range pythonEnvs(u) {
		n.readEditableInstalls(env)
	}
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PYTHONPATH")), filepath.SplitList(os.Getenv("NODE_PATH"))) {
		n.addFolder(dir)
	}
	return n
}

// addFolder reports whether dir is new and may be shown.
func (n *neighbours) addFolder(dir string) bool {
	resolved := disk.RealPath(dir)
	if !filepath.IsAbs(dir) || !disk.IsDir(dir) || disk.Within(n.top, resolved) || sandbox.IsPrivate(resolved) || slices.Contains(n.folders, dir) {
		return false
	}
	n.folders = append(n.folders, dir)
	return true
}

func (n *neighbours) readManifest(name string) {
	read := manifestReaders[filepath.Base(name)]
	if read == nil {
		read = goFolders // GOWORK may name any file.
	}
	content, _ := os.ReadFile(name)
	dirs, marker := read(content)
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(filepath.Dir(name), dir)
		}
		if manifest := filepath.Join(dir, marker); disk.Exists(manifest) && n.addFolder(filepath.Clean(dir)) {
			n.readManifest(manifest)
		}
	}
}

// readLinkedPackages finds what `npm link` and file: dependencies point to.
func (n *neighbours) readLinkedPackages(modules string) {
	entries, _ := os.ReadDir(modules)
	for _, e := range entries {
		name := filepath.Join(modules, e.Name())
		if e.IsDir() && strings.HasPrefix(e.Name(), "@") {
			n.readLinkedPackages(name)
		} else if e.Type()&os.ModeSymlink != 0 && disk.Exists(filepath.Join(name, "package.json")) {
			n.addFolder(disk.RealPath(name))
		}
	}
}

// pythonEnvs lists the environments in which the project may be installed.
func pythonEnvs(u *untracked) []string {
	envs := slices.DeleteFunc(slices.Clone(u.folders), func(dir string) bool { return !isPythonEnv(dir) })
	envs = slices.AppendSeq(envs, maps.Values(u.managedEnvs))
	envs = append(envs, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))
	for _, tool := range []string{"python", "python3", "pytest"} {
		if found, ok := searchPath(filepath.SplitList(os.Getenv("PATH")), tool); ok {
			envs = append(envs, filepath.Dir(filepath.Dir(found)), filepath.Dir(filepath.Dir(disk.RealPath(found))))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		envs = append(envs, filepath.Join(home, ".local"))
	}
	slices.Sort(envs)
	return slices.DeleteFunc(slices.Compact(envs), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// finderMapping finds a package's place in the import hook that setuptools writes.
var finderMapping = regexp.MustCompile(`'[\w.]+': '([^']+)'`)

func (n *neighbours) readEditableInstalls(env string) {
	for _, name := range disk.Glob(env, "[lL]ib/{python*/,}site-packages/{*.pth,__editable__*finder.py}") {
		content, _ := os.ReadFile(name)
		if strings.HasSuffix(name, ".pth") {
			for line := range strings.Lines(text.Decode(content)) {
				n.addImportPath(strings.TrimSpace(line), strings.TrimSpace(line))
			}
		}
		for _, match := range finderMapping.FindAllStringSubmatch(string(content), -1) {
			n.addImportPath(match[1], filepath.Dir(match[1]))
		}
	}
}

func (n *neighbours) addImportPath(source, importFrom string) {
	if !filepath.IsAbs(source) {
		return
	}
	if dir := disk.RealPath(importFrom); disk.Within(n.top, dir) && !slices.Contains(n.editable, importFrom) {
		n.editable = append(n.editable, importFrom)
	}
	n.addFolder(source)
}
