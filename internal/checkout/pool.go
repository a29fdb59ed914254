package checkout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/sandbox"
)

// PoolOptions say where a project's checkouts live and what commands in them may reach.
type PoolOptions struct {
	Dir     string   // the project's folder in pawl's state
	Sandbox string   // auto (the default), require or off
	Network bool     // whether the sandbox shares the machine's network
	Env     []string // NAME to pass a variable on, or NAME=value
	Paths   []string // more to show: absolute paths, or globs of the project's ignored files
	Limits  sandbox.Limits
	// LeftOut are untracked files that no tree holds. Checkouts get of them what they get of ignored files.
	LeftOut []string
}

const (
	maxCheckouts = 3 // each is a full copy, with caches of its own
	lockRetry    = 50 * time.Millisecond

	checkoutsFolder = "checkouts"
	goCacheFolder   = "go-build"
	poolLock        = "pool.lock"
)

// A Pool lends checkouts of one repository. It is safe for concurrent use, and
// several processes may each have one on the same folder.
type Pool struct {
	repo      *git.Repo
	options   PoolOptions
	inUse     *flock.Flock // shared with other pools; keeps Prune away
	untracked *untracked
	// provided are the packages that Provide shows, by the user's path; ownFolders are the dependency folders without them.
	provided   map[string]Packages
	ownFolders []string
	neighbours *neighbours
	pnp        plugAndPlay
	golang     goSetup
	gitView    gitView
	sandbox    *sandbox.Sandbox // nil if there is none
	lack       error            // why there is no sandbox, or only a weaker one

	vacancies chan struct{}
	mu        sync.Mutex
	slots     []*slot
	trusted   map[git.Tree]bool
}

// NewPool looks at what the project needs to build, and at whether it can be sandboxed.
func NewPool(ctx context.Context, repo *git.Repo, options PoolOptions) (*Pool, error) {
	if !slices.Contains([]string{"", "auto", "require", "off"}, options.Sandbox) {
		return nil, failure.Usage("unknown sandbox mode %q", options.Sandbox).Try("use auto, require or off")
	}
	if l := options.Limits; min(l.MemoryBytes, int64(l.Processes), l.TmpBytes) < 0 {
		return nil, failure.Usage("a limit of the sandbox is negative").Try("correct it under sandbox in your config")
	}
	p := &Pool{repo: repo, options: options, vacancies: make(chan struct{}, maxCheckouts), trusted: map[git.Tree]bool{}}
	if err := p.openDir(ctx); err != nil {
		return nil, fmt.Errorf("cannot use %s for checkouts: %w", options.Dir, err)
	}
	if err := p.survey(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Pool) openDir(ctx context.Context) error {
	dir, err := filepath.Abs(p.options.Dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return err
	}
	p.options.Dir = disk.RealPath(dir)
	// Should the folder lie inside a repository, it is nobody's untracked work.
	if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return err
	}
	p.inUse = flock.New(filepath.Join(dir, poolLock))
	_, err = p.inUse.TryRLockContext(ctx, lockRetry)
	return err
}

func (p *Pool) survey(ctx context.Context) error {
	p.untracked = &untracked{state: p.options.Dir, managedEnvs: map[string]string{}}
	for _, pattern := range p.options.Paths {
		if !filepath.IsAbs(pattern) {
			p.untracked.alsoWanted = append(p.untracked.alsoWanted, filepath.Join(p.repo.Dir, pattern))
		}
	}
	if err := p.untracked.survey(ctx, p.repo.Top, false); err != nil {
		return err
	}
	for _, name := range p.options.LeftOut {
		p.untracked.consider(p.repo.Top, filepath.Join(p.repo.Dir, name), true, new(maxIgnoredFiles))
	}
	if p.untracked.hasGo {
		p.golang = findGo(ctx, p.repo.Dir)
	}
	p.neighbours = findNeighbours(p.repo, p.untracked, p.golang.GOWORK)
	p.pnp = findPlugAndPlay(p.untracked.pnpMaps)
	for dir := range p.pnp.caches {
		// A map is the project's to write, so it opens nothing but Yarn's own folder of archives.
		if filepath.Base(dir) == "cache" && len(disk.Glob(dir, "*-npm-*.zip")) > 0 {
			p.neighbours.addFolder(dir)
		}
	}
	if err := p.chooseSandbox(ctx); err != nil {
		return err
	}
	var objects []string
	for _, m := range p.objectMounts() {
		objects = append(objects, m.Target)
	}
	var err error
	p.gitView, err = newGitView(ctx, p.repo, objects)
	return err
}

// Trust marks a tree as the user's own work, and no patch that is yet to be judged.
// Only the tests of such a tree may add to the caches that later commands read.
func (p *Pool) Trust(tree git.Tree) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trusted[tree] = true
}

// Borrow returns a checkout that holds exactly tree. It waits while three are
// out, so goroutines that may run side by side must not each hold one while
// they ask for another.
func (p *Pool) Borrow(ctx context.Context, tree git.Tree) (*Checkout, error) {
	return p.borrow(ctx, tree, 0)
}

// BorrowForTests is Borrow with a liking for another checkout. So checks and tests that run side by side
// each come back to the caches that they filled.
func (p *Pool) BorrowForTests(ctx context.Context, tree git.Tree) (*Checkout, error) {
	return p.borrow(ctx, tree, 1)
}

func (p *Pool) borrow(ctx context.Context, tree git.Tree, preferred int) (*Checkout, error) {
	files, err := p.repo.Files(ctx, tree)
	if err != nil {
		return nil, err
	}
	select {
	case p.vacancies <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s, trusted, err := p.takeSlot(tree, preferred)
	if err != nil {
		<-p.vacancies
		return nil, fmt.Errorf("cannot make a checkout in %s: %w", p.options.Dir, err)
	}
	c := &Checkout{Files: files, Dir: s.mirror(p.repo.Dir), Scratch: s.scratch(), pool: p, slot: s, trusted: trusted}
	c.Root = c.seen(p.repo.Dir)
	if err := s.hold(ctx, files); err != nil {
		c.Release()
		return nil, fmt.Errorf("cannot fill pawl's checkout: %w", err)
	}
	return c, nil
}

// takeSlot takes the first free slot if the preferred one is busy.
func (p *Pool) takeSlot(tree git.Tree, preferred int) (s *slot, trusted bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isFree := func(s *slot) bool { return !s.busy }
	for len(p.slots) <= preferred || !slices.ContainsFunc(p.slots, isFree) {
		if s, err = claimSlot(p.repo, filepath.Join(p.options.Dir, checkoutsFolder)); err != nil {
			return nil, false, err
		}
		s.extras = p.extrasFor(s)
		p.slots = append(p.slots, s)
	}
	if s = p.slots[preferred]; s.busy {
		s = p.slots[slices.IndexFunc(p.slots, isFree)]
	}
	s.busy = true
	return s, p.trusted[tree], nil
}

func (p *Pool) giveBack(s *slot) {
	p.mu.Lock()
	s.busy = false
	p.mu.Unlock()
	<-p.vacancies
}

// Close leaves the checkouts on disk for the next pool. All must have been released.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		if !s.busy {
			s.save()
		}
		_ = s.lock.Unlock()
	}
	p.slots = nil
	_ = p.inUse.Unlock()
}

// Prune removes the checkouts and caches in a project's folder, and returns the
// bytes that this freed. While any pool is open there it removes nothing, and
// reports that the folder is busy.
func Prune(dir string) (freed int64, busy bool, err error) {
	lock := flock.New(filepath.Join(dir, poolLock))
	locked, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return 0, false, nil
	} else if err != nil || !locked {
		return 0, err == nil, err
	}
	defer func() { _ = lock.Unlock() }()
	freed = DiskUse(dir)
	return freed, false, errors.Join(disk.RemoveAll(filepath.Join(dir, checkoutsFolder)), disk.RemoveAll(filepath.Join(dir, goCacheFolder)))
}

// DiskUse returns the bytes that Prune would free.
func DiskUse(dir string) (bytes int64) {
	for _, name := range []string{checkoutsFolder, goCacheFolder} {
		_ = filepath.Walk(filepath.Join(dir, name), func(_ string, info fs.FileInfo, _ error) error {
			if info != nil && info.Mode().IsRegular() {
				bytes += info.Size()
			}
			return nil
		})
	}
	return bytes
}
