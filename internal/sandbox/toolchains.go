package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/disk"
)

// homeTools are the parts of a home that version managers and test runners read.
var homeTools = strings.Fields(`
	.tool-versions .python-version .config/mise/config.toml .local/lib .cache/node/corepack .cache/pypoetry/virtualenvs
	.gem/ruby .local/share/gem/ruby .ruby-version`)

// homeCaches are downloads that their tools expect to be able to write.
var homeCaches = strings.Fields(`.m2/repository .m2/wrapper .gradle/caches .gradle/wrapper`)

// addToolchains shows the user's tools and their downloads, and returns the
// variables that lead to them.
func (s *Sandbox) addToolchains() (env []string, err error) {
	v := s.view
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		v.addToolFolder(dir)
	}
	for _, dir := range append([]string{os.Getenv("JAVA_HOME")}, s.needs.Toolchains...) {
		if dir != "" {
			v.addToolFolder(filepath.Join(dir, "bin"))
		}
	}
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "GEM_HOME", "GEM_PATH"} {
		for _, path := range filepath.SplitList(os.Getenv(name)) {
			v.add(shown, path)
		}
	}
	for _, home := range homes() {
		for _, name := range homeTools {
			v.add(shown, filepath.Join(home, name))
		}
		for _, name := range homeCaches {
			v.add(Disposable, filepath.Join(home, name))
		}
		if err := s.addMaven(home); err != nil {
			return nil, err
		}
	}
	return s.addRust()
}

var cargoToken = regexp.MustCompile(`(?m)^.*\b(token|secret-key)\s*=.*$`)

// addRust shows toolchains and crates, but not the credentials beside them.
func (s *Sandbox) addRust() (env []string, err error) {
	if rustup := toolHome("RUSTUP_HOME", ".rustup", "toolchains"); rustup != "" {
		s.view.add(shown, rustup)
		env = append(env, "RUSTUP_HOME="+rustup)
	}
	cargo := toolHome("CARGO_HOME", ".cargo", "registry")
	if cargo == "" {
		return env, nil
	}
	s.view.add(Disposable, filepath.Join(cargo, "registry"))
	s.view.add(Disposable, filepath.Join(cargo, "git"))
	for _, name := range []string{"config", "config.toml"} {
		// It names the mirror under which the crates were downloaded.
		if settings, readErr := os.ReadFile(filepath.Join(cargo, name)); readErr == nil && err == nil {
			err = s.addFile(filepath.Join(s.view.follow(cargo), name), cargoToken.ReplaceAll(settings, nil))
		}
	}
	return append(env, "CARGO_HOME="+cargo), err
}

// toolHome finds a tool's folder: by its variable, or in the first home where it holds content.
func toolHome(variable, name, content string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	for _, home := range homes() {
		if dir := filepath.Join(home, name); disk.IsDir(filepath.Join(dir, content)) {
			return dir
		}
	}
	return ""
}
