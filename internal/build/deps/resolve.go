package deps

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

const timeout = 15 * time.Minute

// A Resolution is what came of a request.
type Resolution struct {
	// Files are the manifests and lockfiles as the package managers left them.
	Files git.Edits `json:"files,omitempty"`
	// Installed are the packages that tests must find in the project, since no shared cache holds them.
	Installed []Folder `json:"installed,omitempty"`
	// Failure is the resolver's message, if it failed.
	Failure string `json:"failure,omitempty"`
}

// A Folder holds installed packages.
type Folder struct {
	// Name is its place in the project, and Source where it is.
	Name   string `json:"name"`
	Source string `json:"source"`
	// Variable is the search path that must lead to it, if one must.
	Variable string `json:"variable,omitempty"`
}

// unresolved is a package manager's refusal, which the change's author can mend.
type unresolved string

func (u unresolved) Error() string { return string(u) }

// A workshop is a copy of the base with the changed manifests, in which one manager runs.
type workshop struct {
	*Request
	Manifest
	resolution *Resolution
	// project is the user's folder, root its copy, and dir where the manager runs in either.
	project, root, dir string
	run                func(args ...string) error
}

// Resolve fetches what the request asks for. It works in root, a folder that must stay for as long
// as the packages are needed, and does not change the user's project.
func (r *Request) Resolve(ctx context.Context, repo *git.Repo, root string) (*Resolution, error) {
	if err := r.copyTo(root); err != nil {
		return nil, fmt.Errorf("copy the project to resolve its dependencies: %w", err)
	}
	resolution := &Resolution{Files: git.Edits{}}
	var written []string
	for _, m := range r.Manifests {
		w := &workshop{Request: r, Manifest: m, resolution: resolution, project: repo.Dir, root: root, dir: path.Dir(m.Path)}
		if m.manager.locks != nil && m.manager != goModules {
			w.dir = cmp.Or(r.folderWith(m.Path, m.manager.locks[0]), w.dir)
		}
		w.run = func(args ...string) error { return run(ctx, w.path("."), args) }
		err := m.manager.resolve(w)
		if refusal, ok := errors.AsType[unresolved](err); ok {
			return &Resolution{Failure: strings.ReplaceAll(string(refusal), root+string(filepath.Separator), "")}, nil
		} else if err != nil {
			return nil, err
		}
		written = append(written, m.Path)
		for _, lock := range m.manager.locks {
			written = append(written, path.Join(w.dir, lock))
		}
	}
	for _, name := range written {
		_, notIgnored := repo.Git(ctx, nil, "check-ignore", "--quiet", "--", repo.FromTop(name))
		if content, err := os.ReadFile(filepath.Join(root, name)); err == nil && notIgnored != nil {
			resolution.Files[name] = content
		}
	}
	return resolution, ctx.Err()
}

// copyTo writes the base's regular files, and over them only the change's manifests and Go files: its
// other files could be the resolver's settings, and those may name programs to run.
func (r *Request) copyTo(root string) error {
	if err := disk.EmptyDir(root); err != nil {
		return err
	}
	files := git.Edits{}
	for _, name := range r.base.Paths() {
		if r.base.Mode(name) != git.ModeSymlink {
			files[name], _ = r.base.Read(name)
		}
	}
	for _, change := range r.changes {
		if extension := path.Ext(change.Path); extension == ".go" || extension == ".rs" {
			files[change.OldPath] = nil
			files[change.Path] = change.After
		}
	}
	for _, m := range r.Manifests {
		files[m.Path] = m.After
	}
	for name, content := range files {
		if content == nil || !filepath.IsLocal(name) {
			continue
		}
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (w *workshop) path(name string) string { return filepath.Join(w.root, w.dir, name) }

func (w *workshop) provide(name, variable string) {
	folder := Folder{Name: name, Source: filepath.Join(w.root, name), Variable: variable}
	if disk.IsDir(folder.Source) && !slices.Contains(w.resolution.Installed, folder) {
		w.resolution.Installed = append(w.resolution.Installed, folder)
	}
}

var (
	// registrySetting matches the variables by which a user points a package manager at a registry.
	registrySetting = regexp.MustCompile(`(?i)^(npm_config_|pip_|uv_|cargo_|maven_|goproxy=|\w+_ca_bundle=|https?_proxy=)`)
	login           = regexp.MustCompile(`://[^/\s]*@`)
)

func run(ctx context.Context, dir string, args []string) error {
	settings := slices.DeleteFunc(os.Environ(), func(pair string) bool { return !registrySetting.MatchString(pair) })
	env := proc.ScrubbedEnv(append(settings, "GOWORK=off", "NO_COLOR=1")...)
	result, err := proc.Run(ctx, proc.Command{Args: args, Dir: dir, Env: env, Timeout: timeout})
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return failure.Usage("the new dependencies need %s, which is not on PATH", args[0]).Try("install it, and resume")
	case err != nil:
		return err
	case result.TimedOut:
		return fmt.Errorf("%s did not resolve the dependencies within %s", args[0], timeout)
	case result.ExitCode != 0:
		output := bytes.TrimSpace(slices.Concat(result.Stderr, result.Stdout))
		return unresolved(args[0] + ": " + text.Clip(login.ReplaceAllString(string(output), "://"), 2000))
	}
	return nil
}
