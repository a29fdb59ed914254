package git

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// An untracked file may reach a model or a branch only if these lists allow it. No list of secrets' names is ever whole.
var (
	sourceExtensions = strings.Fields(`
		.go .s .rs .py .pyi .pyw .pyx .js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .astro .css .scss .less
		.sh .bash .ksh .dash .bats .java .kt .kts .scala .groovy .c .h .cc .cpp .cxx .hh .hpp .m .mm
		.cs .swift .rb .rake .php .pl .lua .ex .exs .hs .ml .dart .zig .proto .cmake`)
	// settingsFiles say how source is built and checked.
	settingsFiles = strings.Fields(`
		pawl.yaml .pawl-baseline.json .gitignore .gitattributes .editorconfig .tool-versions Makefile CMakeLists.txt
		go.mod go.sum go.work go.work.sum .golangci.* staticcheck.conf
		Cargo.toml Cargo.lock clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml
		pyproject.toml setup.cfg tox.ini ruff.toml .ruff.toml mypy.ini .mypy.ini pytest.ini .python-version py.typed
		.flake8 .pylintrc pyrightconfig.json
		package.json package-lock.json tsconfig*.json jsconfig.json .nvmrc eslint.config.* .eslintrc* .eslintignore
		.prettierrc* .prettierignore biome.json biome.jsonc .oxlintrc.json .stylelintrc* .markdownlint*
		pom.xml checkstyle.xml .clang-tidy .clang-format Gemfile .rubocop.yml .shellcheckrc .semgrep.y*ml sgconfig.yml`)
)

// HasSourceName reports whether a file's extension is that of a programming language.
func HasSourceName(name string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(path.Ext(name)))
}

// HasSettingsName reports whether a file is, by its name, the settings of a build tool or a linter.
func HasSettingsName(name string) bool {
	return slices.ContainsFunc(settingsFiles, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name))
		return matched
	})
}

func (r *Repo) shareable(name string) bool { return Shareable(r.Top, name) }

// Shareable reports whether an untracked file of the repository at top is source,
// or settings for its tools. A hidden file, or one in a hidden folder, is not taken for source.
func Shareable(top, name string) bool {
	switch {
	case HasSettingsName(name):
		return true
	case strings.Contains("/"+name, "/."):
		return false
	case path.Ext(name) == "":
		return isScript(filepath.Join(top, filepath.FromSlash(name)))
	}
	return HasSourceName(name)
}

func isScript(name string) bool {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	opening, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(opening) == "#!"
}
