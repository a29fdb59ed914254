package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/declared"
	"github.com/pawl/pawl/internal/git"
)

// strangers are linters with no preset, by the names of their programs and pre-commit hooks.
var strangers = strings.Fields(`
	bandit brakeman cppcheck cpplint detekt golint hadolint jshint ktlint luacheck phpcs phpstan pycodestyle pydocstyle
	pyflakes pyrefly revive sqlfluff standardrb swiftlint tflint tslint ty vulture yamllint`)

// strangersOf names the linters that the project says it runs and that pawl cannot run unless told how.
func strangersOf(files *git.Files) (notices []string) {
	note := func(name, file string) {
		notices = append(notices, fmt.Sprintf("%s, which %s names, has no preset and did not run; give its command under `checks` in pawl.yaml", name, file))
	}
	left := slices.Clone(strangers)
	for _, command := range declared.Read(files, ".") {
		if i := slices.Index(left, command.Words[0]); i >= 0 {
			note(left[i], command.File)
			left = slices.Delete(left, i, i+1)
		}
	}
	if pom, _ := files.Read("pom.xml"); strings.Contains(string(pom), "spotbugs") {
		note("SpotBugs", "pom.xml")
	}
	return notices
}
