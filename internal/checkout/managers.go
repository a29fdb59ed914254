package checkout

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/sandbox"
)

// managerEnv keeps package managers from fetching a pinned version of themselves, or installing before a script.
// pnpm hands npm's settings on to a script's own pnpm only if they are in capitals.
var managerEnv = strings.Fields(`
	NPM_CONFIG_UPDATE_NOTIFIER=false NPM_CONFIG_MANAGE_PACKAGE_MANAGER_VERSIONS=false NPM_CONFIG_PACKAGE_MANAGER_STRICT=false
	NPM_CONFIG_VERIFY_DEPS_BEFORE_RUN=false pnpm_config_verify_deps_before_run=false pnpm_config_pm_on_fail=ignore
	COREPACK_ENABLE_NETWORK=0 COREPACK_ENABLE_AUTO_PIN=0 UV_NO_SYNC=1`)

// managedEnv returns the virtualenv that uv, Poetry or Pipenv keeps elsewhere for the project in dir, or "".
func managedEnv(dir string) string {
	if env := os.Getenv("UV_PROJECT_ENVIRONMENT"); env != "" {
		if !filepath.IsAbs(env) {
			env = filepath.Join(dir, env)
		}
		if isPythonEnv(env) {
			return env
		}
	}
	home, _ := os.UserHomeDir()
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	for _, marker := range disk.Glob(cmp.Or(os.Getenv("WORKON_HOME"), filepath.Join(data, "virtualenvs")), "*/.project") {
		if project, _ := os.ReadFile(marker); strings.TrimSpace(string(project)) == dir {
			return filepath.Dir(marker)
		}
	}
	return poetryEnv(dir)
}

// poetryEnv finds NAME-HASH-pyVERSION, where the hash is of the project's path.
func poetryEnv(dir string) string {
	cache, _ := os.UserCacheDir()
	cache = cmp.Or(os.Getenv("POETRY_CACHE_DIR"), filepath.Join(cache, "pypoetry"))
	envs := cmp.Or(os.Getenv("POETRY_VIRTUALENVS_PATH"), filepath.Join(cache, "virtualenvs"))
	sum := sha256.Sum256([]byte(disk.RealPath(dir)))
	hash := "-" + base64.URLEncoding.EncodeToString(sum[:])[:8]
	var chosen map[string]struct{ Minor string }
	content, _ := os.ReadFile(filepath.Join(envs, "envs.toml"))
	_ = toml.Unmarshal(content, &chosen) // Only `poetry env use` writes it.
	version := "*"
	for name, env := range chosen {
		if strings.HasSuffix(name, hash) {
			version = env.Minor
		}
	}
	if found := disk.Glob(envs, "*"+hash+"-py"+version); len(found) > 0 {
		return found[len(found)-1]
	}
	return ""
}

var mavenDistribution = regexp.MustCompile(`(?m)^\s*distributionUrl\s*=.*/([^/\s]+?)(-bin)?\.(zip|tar\.gz)`)

// mavenWrapper finds mvnw in dir or above it, if it has its Maven already: it would else download that.
func (c *Checkout) mavenWrapper(dir string) (string, bool) {
	for _, parent := range c.upFrom(dir) {
		wrapper := c.seen(filepath.Join(parent, "mvnw"))
		settings, _ := os.ReadFile(filepath.Join(parent, ".mvn", "wrapper", "maven-wrapper.properties"))
		if name := mavenDistribution.FindSubmatch(settings); name != nil && disk.IsExecutable(c.onHost(wrapper)) {
			return wrapper, slices.ContainsFunc([]string{os.Getenv("HOME"), sandbox.AccountHome()}, func(home string) bool {
				return len(disk.Glob(filepath.Join(home, ".m2", "wrapper", "dists"), string(name[1])+"{,-bin}/*/{,*/}bin/mvn")) > 0
			})
		}
	}
	return "", false
}

// upFrom returns the user's own paths of the project's folder dir and of those above it, up to the repository's top.
func (c *Checkout) upFrom(dir string) []string {
	outside := func(parent string) bool { return !disk.Within(c.pool.repo.Top, parent) }
	return slices.DeleteFunc(disk.Ancestors(filepath.Join(c.pool.repo.Dir, dir, "_")), outside)
}

// managersEnv returns what the package managers would set for a command that they start in dir.
func (c *Checkout) managersEnv(dir string) []string {
	env := slices.Clone(managerEnv)
	if c.Offline() {
		env = append(env, "NPM_CONFIG_FETCH_RETRIES=0") // Else a download takes minutes to fail.
	}
	for _, parent := range slices.Backward(c.upFrom(dir)) {
		if venv := c.pool.untracked.managedEnvs[parent]; venv != "" {
			env = append(env, "VIRTUAL_ENV="+c.seen(venv))
		}
		if c.pool.pnp.roots[parent] {
			env = append(env, "NODE_OPTIONS="+c.pnpOptions(parent))
		}
		// Bundler's own note of this may stand beside a login.
		if gems := filepath.Join(parent, "vendor", "bundle"); disk.IsDir(gems) {
			env = append(env, "BUNDLE_PATH="+c.seen(gems))
		}
	}
	return env
}
