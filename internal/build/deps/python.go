package deps

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawl/pawl/internal/disk"
)

// Both install wheels alone: building a source archive runs its code.
var (
	uv = &manager{
		name: "uv", manifests: []string{"pyproject.toml"}, locks: []string{"uv.lock"},
		applies: func(has func(string) bool) bool { return has("uv.lock") },
		read:    readPython, vet: vetRequirements, resolve: lockAndInstall,
	}
	pip = &manager{
		name: "pip", manifests: []string{"pyproject.toml", "requirements*.txt", "*-requirements.txt"},
		applies: func(has func(string) bool) bool { return !has("poetry.lock") && !has("pdm.lock") },
		read:    readPython, vet: vetRequirements, resolve: installWheels,
	}
)

// sitePackages has a name that pytest and Python's linters pass over.
const sitePackages = ".pawl/site-packages"

const anyVersion = "(any version)"

var (
	requirementName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*`)
	fromIndex       = regexp.MustCompile(`^(?:\[[\w, .-]*\])?\s*(?:$|[(<>=!~;][^@]*$)`)
	remark          = regexp.MustCompile(`(?m)(?:^|\s)#.*$|\s--hash=\S+|\\$`)
)

func readPython(name, content string) (map[string]string, error) {
	lines := strings.Split(remark.ReplaceAllString(content, ""), "\n")
	if path.Ext(name) == ".toml" {
		var manifest struct {
			Project struct {
				Dependencies []any
				Optional     map[string][]any `toml:"optional-dependencies"`
			}
			Groups map[string][]any `toml:"dependency-groups"`
			Tool   struct {
				UV struct {
					Dev []any `toml:"dev-dependencies"`
				}
			}
		}
		if err := toml.Unmarshal([]byte(content), &manifest); err != nil {
			return nil, err
		}
		entries := slices.Concat(manifest.Project.Dependencies, manifest.Tool.UV.Dev)
		for _, groups := range []map[string][]any{manifest.Project.Optional, manifest.Groups} {
			for _, group := range groups {
				entries = append(entries, group...)
			}
		}
		lines = nil
		for _, entry := range entries {
			if line, ok := entry.(string); ok {
				lines = append(lines, line)
			}
		}
	}
	versions := map[string]string{}
	for _, line := range slices.Compact(slices.Sorted(slices.Values(lines))) {
		if line = strings.TrimSpace(line); line != "" {
			name := cmp.Or(requirementName.FindString(line), line)
			versions[name] = strings.TrimSpace(versions[name] + "\n" + cmp.Or(strings.TrimSpace(line[len(name):]), anyVersion))
		}
	}
	return versions, nil
}

var archive = regexp.MustCompile(`(?i)\.(?:zip|tar|[tg]?gz|t?bz2?|t?xz|t?lz|lzma)$`)

func vetRequirements(_ *Request, m Manifest) error {
	for _, d := range m.Dependencies {
		for version := range strings.Lines(d.Version) {
			if !requirementName.MatchString(d.Name) || archive.MatchString(d.Name) || !fromIndex.MatchString(strings.TrimSpace(version)) {
				return fmt.Errorf("%s is no plain requirement, and installing it could run its code; name a version in the index", d.Name)
			}
		}
	}
	return nil
}

func lockAndInstall(w *workshop) error {
	if err := w.run("uv", "lock", "--no-build", "--python", w.python()); err != nil {
		return err
	}
	// The locked versions bind what is installed.
	const locked = "pawl-locked.txt"
	err := w.run("uv", "export", "--frozen", "--quiet", "--no-emit-local", "--no-hashes", "--all-packages", "--output-file", locked)
	if err != nil {
		return err
	}
	return w.install("uv", "pip", "install", "--no-build", "--python", w.python(), "--constraint", locked)
}

func installWheels(w *workshop) error {
	options := []string{"install", "--only-binary=:all:", "--upgrade", "--no-compile", "--disable-pip-version-check"}
	// -I keeps a module of the project's from standing in for pip.
	if w.run(w.python(), "-I", "-m", "pip", "--version") == nil {
		return w.install(append([]string{w.python(), "-I", "-m", "pip"}, options...)...)
	}
	if _, err := exec.LookPath("uv"); err == nil {
		return w.install("uv", "pip", "install", "--no-build", "--python", w.python())
	}
	return w.install(append([]string{"pip", "--python", w.python()}, options...)...)
}

// install puts the new requirements beside the user's environment, and not into it. They go by way of
// a file, so that none is taken for an option.
func (w *workshop) install(command ...string) error {
	const wanted = "pawl-wanted.txt"
	var lines string
	for _, d := range w.Manifest.Dependencies {
		for version := range strings.Lines(d.Version) {
			lines += d.Name + strings.TrimSuffix(strings.TrimSpace(version), anyVersion) + "\n"
		}
	}
	if lines == "" {
		return nil
	}
	if err := os.WriteFile(w.path(wanted), []byte(lines), 0o600); err != nil {
		return err
	}
	err := w.run(append(command, "--target", filepath.Join(w.root, sitePackages), "--requirement", wanted)...)
	w.provide(sitePackages, "PYTHONPATH")
	return err
}

// python is the interpreter that the tests use.
func (w *workshop) python() string {
	for dir := w.dir; ; dir = path.Dir(dir) {
		for _, env := range []string{".venv", "venv"} {
			if name := filepath.Join(w.project, dir, env, "bin", "python"); disk.Exists(name) {
				return name
			}
		}
		if dir == "." {
			return "python3"
		}
	}
}
