package app

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/testrun"
)

// ProjectOptions say which project to open, and as of when.
type ProjectOptions struct {
	Sandbox string
	// Dir, Snapshot and Config are what a run recorded. Each that is unset is found afresh.
	Dir      string
	Snapshot *git.Snapshot
	Config   *config.Project
	// Base is the revision whose config, checks and tests judge. The default is the snapshot.
	Base string
	// AllFiles has the snapshot take private files too, for work that reaches no model and no branch.
	// A Base implies it, as any file may be part of the patch.
	AllFiles bool
}

// A Project is a repository with the parts that judge changes to it.
type Project struct {
	Repo     *git.Repo
	Snapshot git.Snapshot
	// Base is the tree that Config, Checks and Tests were read from.
	Base   *git.Files
	Config config.Project
	Pool   *checkout.Pool
	Checks *check.Suite
	Tests  *testrun.Suite
	Prover *proof.Prover
	// plain is the prover that Prover was before rules were turned on, if any were.
	plain *proof.Prover
}

// OpenProject opens the project around the app's folder. The caller must close it.
func (a *App) OpenProject(ctx context.Context, options ProjectOptions) (*Project, error) {
	options.AllFiles = options.AllFiles || options.Base != ""
	if options.Dir != "" && !holdsRepository(ctx, options.Dir) {
		return nil, failure.Usage("the run's project is no longer at %s", options.Dir).Try("if you have moved it, run this again from its new folder")
	}
	if options.Dir != "" {
		return a.openProjectAt(ctx, options.Dir, options)
	}
	top, err := git.TopLevel(ctx, a.Dir)
	if err != nil {
		return nil, err
	}
	if !disk.Exists(a.Store.ProjectDir(git.IDOf(top))) {
		a.followMove(ctx)
	}
	// A package of a workspace has a manifest of its own, but its linter's config lies further up.
	dirs := projectDirs(a.Dir, top)
	for _, dir := range dirs[:len(dirs)-1] {
		project, err := a.openProjectAt(ctx, dir, options)
		if err != nil || project.Checks.Chosen() {
			return project, err
		}
		project.Close()
	}
	project, err := a.openProjectAt(ctx, dirs[len(dirs)-1], options)
	if err != nil || len(dirs) == 1 || project.Checks.Chosen() {
		return project, err
	}
	project.Close()
	return a.openProjectAt(ctx, dirs[0], options)
}

var manifests = []string{"go.mod", "go.work", "Cargo.toml", "pom.xml", "pyproject.toml", "package.json"}

// projectDirs lists the folders from dir up to top that may be the project, nearest first.
// A pawl.yaml settles it.
func projectDirs(dir, top string) []string {
	var dirs []string
	for ; ; dir = filepath.Dir(dir) {
		has := func(name string) bool {
			_, err := os.Stat(filepath.Join(dir, name))
			return err == nil
		}
		switch {
		case has(config.FileName):
			return []string{dir}
		case dir == top || dir == filepath.Dir(dir):
			return append(dirs, top)
		case slices.ContainsFunc(manifests, has):
			dirs = append(dirs, dir)
		}
	}
}

func (a *App) openProjectAt(ctx context.Context, dir string, options ProjectOptions) (*Project, error) {
	repo, err := a.openRepo(ctx, dir, options.AllFiles)
	if err != nil {
		return nil, err
	}
	p := &Project{Repo: repo}
	if err = p.load(ctx, options, a.User); err == nil {
		p.Pool, err = a.openPool(ctx, p, options.Sandbox)
	}
	if err != nil {
		repo.Close()
		return nil, err
	}
	p.Pool.Trust(p.Base.Tree())
	p.Prover = &proof.Prover{Repo: repo, Pool: p.Pool, Checks: p.Checks, Tests: p.Tests, Protect: p.Config.Protect, Observer: a.Observer}
	return p, nil
}

func (a *App) openPool(ctx context.Context, p *Project, mode string) (*checkout.Pool, error) {
	user := a.User.Sandbox
	if mode == "" || mode == "auto" {
		mode = user.Mode
	}
	pool, err := checkout.NewPool(ctx, p.Repo, checkout.PoolOptions{
		Dir: a.Store.ProjectDir(p.Repo.ID()), Sandbox: mode, Network: user.Network, Env: user.Env, Paths: user.Paths,
		Limits:  sandbox.Limits{MemoryBytes: int64(user.MemoryMB) << 20, Processes: user.Processes, TmpBytes: int64(user.TmpMB) << 20},
		LeftOut: p.Snapshot.LeftOut,
	})
	if err == nil && a.ForAgent {
		if err = pool.RequireConsent(); err != nil {
			pool.Close()
		}
	}
	return pool, err
}

// admit is for a project that a run is about to be made of. It fails if a model's code would run
// unconfined without the user's consent.
func (a *App) admit(p *Project, withModel bool) error {
	if notice := p.Snapshot.LeftOutNotice(); notice != "" {
		a.Observer.Logf(run.Warning, "git", "%s", notice)
	}
	if withModel {
		return p.Pool.RequireConsent()
	}
	return nil
}

func (p *Project) load(ctx context.Context, options ProjectOptions, user config.User) (err error) {
	switch {
	case options.Snapshot != nil:
		p.Snapshot = *options.Snapshot
	case options.AllFiles:
		p.Snapshot, err = p.Repo.SnapshotAll(ctx)
	default:
		p.Snapshot, err = p.Repo.Snapshot(ctx)
	}
	if err != nil {
		return err
	}
	var base git.Tree
	if options.Base != "" {
		if base, err = p.Repo.Resolve(ctx, options.Base); err != nil {
			return err
		}
	}
	if p.Base, err = p.Repo.Files(ctx, cmp.Or(base, p.Snapshot.Tree)); err != nil {
		return err
	}
	if options.Config != nil {
		p.Config = *options.Config
	} else if p.Config, err = config.LoadProject(func(name string) ([]byte, error) { return p.readConfig(ctx, name) }, user); err != nil {
		return err
	}
	if p.Checks, err = check.Load(p.Base, &p.Config); err != nil {
		return err
	}
	p.Tests, err = testrun.Load(p.Base, &p.Config)
	return err
}

// readConfig reads from the base, or from the disk if git ignores the file, so that no tree has it.
func (p *Project) readConfig(ctx context.Context, name string) ([]byte, error) {
	working, err := p.Repo.Files(ctx, p.Snapshot.Tree)
	if err != nil {
		return nil, err
	}
	if p.Base.Mode(name) == 0 && working.Mode(name) == 0 {
		return os.ReadFile(filepath.Join(p.Repo.Dir, name))
	}
	return p.Base.Read(name)
}

// Close ends the project's child processes.
func (p *Project) Close() {
	p.Pool.Close()
	p.Repo.Close()
	p.Prover.Observer.Logf(run.Debug, "git", "all its commands in %s", git.Spent().Round(time.Millisecond))
}

// ProjectPaths returns typed paths relative to the project. Each must name a file or folder in it.
func (a *App) ProjectPaths(project *Project, typed []string) ([]string, error) {
	var paths []string
	for _, name := range typed {
		// People who write Go name a folder and all below it as folder/...
		absolute := a.Path(filepath.FromSlash(strings.TrimSuffix(name, "...")))
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			absolute = resolved
		}
		relative, err := filepath.Rel(project.Repo.Dir, absolute)
		if err != nil || !filepath.IsLocal(relative) {
			return nil, failure.Usage("%s is outside the project, %s", name, project.Repo.Dir).Try("name a path inside it, or another project with -C")
		}
		relative = filepath.ToSlash(relative)
		if relative != "." && project.Base.Mode(relative) == 0 && !project.Base.IsDir(relative) {
			return nil, failure.Usage("the project has no file or folder %s", name).Try("check its spelling, and that git tracks it or, if it is source, does not ignore it")
		}
		paths = append(paths, relative)
	}
	return paths, nil
}
