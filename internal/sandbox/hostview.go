package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/disk"
)

// systemPaths are shown to every command. Nothing else is, unless a tool or the build needs it.
var systemPaths = strings.Fields(`
	/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /etc/resolv.conf /opt /nix/store /gnu/store /sys/devices/system/cpu`)

// installMarkers tell a folder that holds an installation and nothing personal.
// All the files of one marker must be there.
var installMarkers = [][]string{
	{"pyvenv.cfg"},
	{"conda-meta"},
	{"shims", "versions"}, // pyenv, rbenv and their kin
	{"shims", "installs"}, // asdf, mise
	{"VERSION", "pkg/tool"},
	{"include/node"},
	{"release", "bin/java"},
	{"bin/mvn", "boot"},
	{"Cellar"},
	{"tools/image"}, // Volta
}

// A hostView collects the parts of the host that the sandbox shows.
type hostView struct {
	top     string
	mounts  []Mount
	visited map[string]bool
}

func newHostView(top string) *hostView { return &hostView{top: top, visited: map[string]bool{}} }

// homes returns HOME and the account's own home, which differ under sudo and in CI.
func homes() []string {
	var dirs []string
	for _, dir := range []string{os.Getenv("HOME"), AccountHome()} {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// AccountHome returns the home in the system's list of accounts, whatever HOME says.
var AccountHome = sync.OnceValue(func() string {
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return ""
})

// IsPrivate reports a folder that must never be shown whole: a home, the
// temporary folder, or anything above those.
func IsPrivate(dir string) bool {
	return slices.ContainsFunc(append(homes(), os.TempDir(), "/tmp"), func(private string) bool { return disk.Within(dir, disk.RealPath(private)) })
}

// follow resolves a path, and repeats in the sandbox each symlink on the way.
func (v *hostView) follow(name string) string {
	const maxLinks = 40
	resolved, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0 && links < maxLinks; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		links++
		v.mounts = append(v.mounts, Mount{Kind: link, Source: target, Target: next})
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}

// add mounts a host path in its own place, if it exists and is not private.
func (v *hostView) add(kind Kind, name string) {
	if !filepath.IsAbs(name) || !disk.Exists(name) {
		return
	}
	if name = v.follow(name); !disk.Within(v.top, name) && (!IsPrivate(name) || slices.Contains(systemPaths, name)) {
		v.mounts = append(v.mounts, Mount{Kind: kind, Source: name, Target: name})
	}
}

// addSystem shows the system, and hides the homes, which may lie inside it.
func (v *hostView) addSystem() {
	for _, name := range systemPaths {
		v.add(shown, name)
	}
	v.mounts = append(v.mounts, Mount{Kind: Hidden, Target: "/tmp"}, Mount{Kind: Hidden, Target: "/var/tmp"})
	for _, home := range homes() {
		if home = v.follow(home); disk.IsDir(home) && home != "/" && !disk.Within(v.top, home) && !holdsSystemTools(home) {
			v.mounts = append(v.mounts, Mount{Kind: Hidden, Target: home})
		}
	}
}

// holdsSystemTools tells the homes of system accounts, such as /bin and /usr/sbin.
func holdsSystemTools(dir string) bool {
	return slices.Contains(systemPaths, dir) || slices.Contains(systemPaths, strings.TrimPrefix(dir, "/usr"))
}

// addToolFolder shows a folder of programs, with what they and its symlinks need.
func (v *hostView) addToolFolder(dir string) {
	if !filepath.IsAbs(dir) || !disk.IsDir(dir) {
		return
	}
	if dir = v.follow(dir); v.visited[dir] {
		return
	}
	v.visited[dir] = true
	whole := !IsPrivate(dir) && !disk.Within(dir, v.top)
	if whole {
		v.add(shown, dir)
		v.addInstallation(dir)
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.Type()&fs.ModeSymlink != 0 || !whole {
			v.addTool(filepath.Join(dir, e.Name()))
		}
	}
}

// addTool shows one program and the installation that it is part of.
func (v *hostView) addTool(name string) {
	if !disk.IsExecutable(name) || inSystem(name) && inSystem(disk.RealPath(name)) {
		return
	}
	v.add(shown, name)
	if dir := filepath.Dir(disk.RealPath(name)); filepath.Base(dir) == "bin" {
		v.addToolFolder(dir)
	} else {
		v.addInstallation(dir)
	}
}

func inSystem(name string) bool {
	return strings.HasPrefix(name, "/usr/") && !slices.ContainsFunc(homes(), func(home string) bool { return home != "/" && disk.Within(home, name) })
}

// addInstallation shows what the programs in dir load. Unless a marker vouches
// for a folder above, that is only the libraries beside dir: ~/.cargo has a
// token beside its bin, and ~/.local has keyrings.
func (v *hostView) addInstallation(dir string) {
	for _, parent := range append([]string{dir}, disk.Ancestors(dir)...) {
		if v.visited["install "+parent] || IsPrivate(parent) || disk.Within(parent, v.top) {
			break
		}
		v.visited["install "+parent] = true
		if filepath.Base(parent) == "node_modules" || isInstallation(parent) {
			v.add(shown, parent)
		}
	}
	prefix := filepath.Dir(dir)
	if filepath.Base(dir) != "bin" || IsPrivate(prefix) {
		return
	}
	for _, name := range []string{"lib", "lib64", "libexec", "include", "share"} {
		if name != "share" || filepath.Base(prefix) != ".local" {
			v.add(shown, filepath.Join(prefix, name))
		}
	}
}

func isInstallation(dir string) bool {
	return slices.ContainsFunc(installMarkers, func(marker []string) bool {
		return !slices.ContainsFunc(marker, func(name string) bool { return !disk.Exists(filepath.Join(dir, name)) })
	})
}

var secretFiles = strings.Fields(`.env .env.* *.env .envrc .npmrc .netrc .pypirc *.pem *.key *.p12 id_rsa* id_ed25519*`)

// IsSecret reports a file name that is kept out even of a folder that a build needs.
func IsSecret(base string) bool {
	return slices.ContainsFunc(secretFiles, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, base)
		return matched
	})
}

// addNeighbour shows a folder that the build reads, without its secrets and history.
func (v *hostView) addNeighbour(dir, emptyFile string) {
	v.add(shown, dir)
	dir = disk.RealPath(dir)
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.Name() == ".git" || IsSecret(e.Name()) {
			v.mask(filepath.Join(dir, e.Name()), e, emptyFile)
		}
	}
}

// etcSecrets are readable by all, yet often hold tokens.
var etcSecrets = []string{"/etc/environment", "/etc/gitconfig", "/etc/npmrc", "/etc/pip.conf"}

// narrowEtc hides what only root may read, which matters when pawl is root.
func (v *hostView) narrowEtc(emptyFile string) {
	root := os.Geteuid() == 0
	_ = filepath.WalkDir("/etc", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		info, err := d.Info()
		secret := slices.Contains(etcSecrets, name) || root && err == nil && info.Mode()&0o004 == 0
		if secret {
			v.mask(name, d, emptyFile)
		}
		if d.IsDir() && name != "/etc" && (secret || !root) {
			return filepath.SkipDir
		}
		return nil
	})
}

func (v *hostView) mask(name string, d fs.DirEntry, emptyFile string) {
	if d.IsDir() {
		v.mounts = append(v.mounts, Mount{Kind: Hidden, Target: name})
	} else if d.Type().IsRegular() {
		v.mounts = append(v.mounts, Mount{Kind: ReadOnly, Source: emptyFile, Target: name})
	}
}

// namedTools shows the programs that a command names by absolute path, also inside a shell command.
func (v *hostView) namedTools(args []string) []Mount {
	named := &hostView{top: v.top, visited: maps.Clone(v.visited)}
	for _, arg := range args {
		words := strings.FieldsFunc(arg, func(c rune) bool { return strings.ContainsRune(" \t\n'\";&|()<>=", c) })
		for _, word := range append(words, arg) {
			if filepath.IsAbs(word) && !disk.Within(v.top, word) {
				named.addTool(word)
			}
		}
	}
	return named.mounts
}
