package checkout

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/proc"
)

// environment returns the variables of a command that runs in the project's folder dir.
func (c *Checkout) environment(dir string) []string {
	p := c.pool
	env := proc.ScrubbedEnv()
	if p.sandbox != nil {
		env = append(p.sandbox.Env(env), p.golang.sandboxEnv()...)
	}
	if !p.remapped() {
		env = append(env, c.redirections()...)
	}
	// Python would take bytecode for current after an edit of the same size in the same second.
	env = append(env, "PATH="+joinList(c.searchDirs(dir)), "PYTHONDONTWRITEBYTECODE=1")
	env = append(env, c.managersEnv(dir)...)
	for _, setting := range p.options.Env {
		if value, ok := os.LookupEnv(setting); ok {
			env = append(env, setting+"="+value)
		} else if strings.Contains(setting, "=") {
			env = append(env, setting)
		}
	}
	return c.withProvided(env)
}

// Getenv returns a variable as commands in the checkout get it.
func (c *Checkout) Getenv(name string) string { return lastValue(c.environment(""), name) }

func lastValue(env []string, name string) (value string) {
	for _, pair := range env {
		if found, ok := strings.CutPrefix(pair, name+"="); ok {
			value = found
		}
	}
	return value
}

// redirections point at the checkout whatever would lead to the user's own files.
// Bubblewrap needs none, as there the checkout has their path.
func (c *Checkout) redirections() []string {
	var env []string
	for name, more := range map[string][]string{"PYTHONPATH": c.pool.neighbours.editable, "NODE_PATH": nil} {
		dirs := append(filepath.SplitList(os.Getenv(name)), more...)
		for i, dir := range dirs {
			if filepath.IsAbs(dir) {
				dirs[i] = c.seen(disk.RealPath(dir))
			}
		}
		if len(dirs) > 0 {
			env = append(env, name+"="+joinList(dirs))
		}
	}
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		env = append(env, "GOWORK="+c.slot.mirror(work))
	}
	return env
}

// searchDirs is the PATH of a command in dir: the project's own tools, nearest first, then the user's.
func (c *Checkout) searchDirs(dir string) []string {
	var dirs []string
	for _, parent := range c.upFrom(dir) {
		if env := c.pool.untracked.managedEnvs[parent]; env != "" {
			dirs = append(dirs, c.seen(venvBin(env)))
		}
		for _, bin := range []string{pnpBin, filepath.Join("node_modules", ".bin"), venvBin(".venv"), venvBin("venv")} {
			if name := c.seen(filepath.Join(parent, bin)); disk.IsDir(c.onHost(name)) {
				dirs = append(dirs, name)
			}
		}
	}
	if c.pool.sandbox != nil && c.pool.golang.downloaded() {
		dirs = append(dirs, filepath.Join(c.pool.golang.GOROOT, "bin"))
	}
	for _, name := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(name) && !slices.Contains(dirs, c.seen(name)) {
			dirs = append(dirs, c.seen(name))
		}
	}
	return dirs
}

func venvBin(env string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(env, "Scripts")
	}
	return filepath.Join(env, "bin")
}

func joinList(dirs []string) string { return strings.Join(dirs, string(filepath.ListSeparator)) }
