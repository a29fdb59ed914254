package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/vendored"
)

const leaveAlone = "leave this file as it was, and change the code instead"

// Globs of files, matched against the last parts of a path, in lower case.
const (
	judgeFiles = `pawl.yaml pawl.yml .pawl-baseline.json .gitignore .gitattributes .gitmodules .ignore .editorconfig
		.golangci.* .custom-gcl.* staticcheck.conf revive.toml .revive.toml go.env
		ruff.toml .ruff.toml .flake8 .pylintrc pylintrc mypy.ini .mypy.ini pyrightconfig.json .bandit .isort.cfg
		pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini noxfile.py .coveragerc sitecustomize.py usercustomize.py *.pth
		eslint.config.* .eslintrc .eslintrc.* .eslintignore eslint-suppressions.json biome.json biome.jsonc .oxlintrc.*
		.prettierrc .prettierrc.* prettier.config.* .prettierignore tsconfig.json tsconfig.*.json jsconfig.json
		jest.config.* jest.setup.* setuptests.* vitest.config.* vitest.setup.* vitest.workspace.* .mocharc.* ava.config.*
		karma.conf.* playwright.config.* .taprc .nycrc .nycrc.* .c8rc .c8rc.* .npmrc node.config.json
		.shellcheckrc shellcheckrc .semgrep.* .semgrep/** .semgrepignore sgconfig.yml sgconfig.yaml
		clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml .cargo/** rust-toolchain rust-toolchain.toml nextest.toml
		checkstyle*.xml *suppressions.xml pmd*.xml spotbugs*.xml findbugs*.xml .mvn/** junit-platform.properties testng.xml
		org.junit.* lombok.config .rubocop*.yml .clang-tidy .hadolint.* .markdownlint* .yamllint* .stylelintrc*
		.github/workflows/** .github/actions/** .gitlab-ci.yml .circleci/** .ci/** .buildkite/** .travis.yml jenkinsfile
		azure-pipelines.yml .pre-commit-config.yaml .husky/** .githooks/** lefthook.yml codecov.yml .codecov.yml
		sonar-project.properties`
	buildFiles = `go.mod go.sum go.work go.work.sum package.json package-lock.json npm-shrinkwrap.json yarn.lock
		pnpm-lock.yaml pnpm-workspace.yaml bun.lock .babelrc babel.config.* vite.config.* pyproject.toml setup.cfg setup.py
		requirements*.txt poetry.lock uv.lock pipfile pipfile.lock cargo.toml cargo.lock build.rs pom.xml
		*.gradle *.gradle.kts gradle.properties makefile gnumakefile justfile taskfile.yml cmakelists.txt`
	// A module with one of these names at the top of a project replaces the tool.
	shadowingFiles = `pytest.py pytest/** _pytest/** unittest.py unittest/** coverage.py ruff.py mypy.py`
	compiledFiles  = `*.pyc *.pyd *.so *.dylib *.dll *.a *.o *.syso *.class *.jar *.node *.wasm *.exe`
)

// isAmong tells whether a path, or any tail of it, matches one of the globs.
func isAmong(name, globs string) bool {
	name = strings.ToLower(name)
	base := path.Base(name)
	for glob := range strings.FieldsSeq(globs) {
		if folder, isTree := strings.CutSuffix(glob, "/**"); isTree {
			if strings.Contains("/"+name, "/"+folder+"/") {
				return true
			}
		} else if matched, _ := path.Match(glob, base); matched {
			return true
		}
	}
	return false
}

func (e *edit) either(is func(path string) bool) bool { return is(e.Path) || is(e.OldPath) }

func (e *edit) touches(globs string) bool {
	return e.either(func(name string) bool { return isAmong(name, globs) })
}

var judges = &Guard{
	Name:    "judges",
	Doc:     "The patch changes what judges it, such as a linter's config, or what cannot be judged, such as a generated file.",
	anyFile: (*edit).checkScope,
}

func (e *edit) checkScope() {
	line := e.firstChangedLine()
	switch {
	case strings.HasPrefix(e.Path, "../") || strings.HasPrefix(e.OldPath, "../"):
		e.object(refusal(scope, "the file is outside the project, where no check or test looks",
			"leave it as it was, or prove from the folder that holds it").reviewIf(e.BehaviourMayChange), 0)
	case e.either(e.isProtected):
		e.object(refusal(scope, "pawl.yaml protects this file", "leave it as it was"), line)
	case !e.isNew() && !isRegular(e.OldMode) || !e.isDeleted() && !isRegular(e.NewMode):
		e.object(refusal(scope, "a symlink or submodule is added, changed or removed", "change regular files only"), 0)
	case source.IsTestData(e.OldPath) && !e.touches("conftest.py"):
		e.checkTestData(line)
	case e.either(vendored.Has) && !e.touches(buildFiles):
		e.object(refusal(scope, "the file is a copy of a dependency, which checks do not read", "change the project's own code").
			reviewIf(e.BehaviourMayChange), line)
	case e.touches(buildFiles):
		e.checkBuildFile(line)
	case e.touches("conftest.py"):
		fixturesOnly := !e.isDeleted() && !pytestHook.matches(e.after.Text) && !pytestHook.matches(e.before.Text)
		e.object(refusal(scope, "the file holds the test runner's hooks", leaveAlone).reviewIf(fixturesOnly && (e.BehaviourMayChange || len(e.own) > 0)), line)
	case e.touches(judgeFiles) || e.IsConfig != nil && e.either(e.IsConfig) && !e.isTest || e.shadowsTool():
		e.object(refusal(scope, "the file configures the checks, the tests or CI, which judge this patch", leaveAlone), line)
	case !e.isNew() && source.IsGenerated(e.OldPath, e.Before):
		e.object(refusal(scope, "the file is generated, so the next run of its generator undoes the change",
			"change the generator or its input"), line)
	case e.binary:
		e.checkBinary()
	case !e.isNew() && !e.isDeleted() && e.OldMode != e.NewMode:
		e.checkMode()
	}
}

var pytestHook = lazy(`\bpytest_\w+|collect_ignore|autouse`)

func (e *edit) firstChangedLine() int {
	if len(e.lines) == 0 || e.isNew() {
		return 0
	}
	return e.lineFor(e.lines[0].OldStart + 1)
}

func (e *edit) isProtected(name string) bool {
	return slices.ContainsFunc(e.Protect, func(glob string) bool {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

func (e *edit) shadowsTool() bool {
	top, _, _ := strings.Cut(e.Path, "/")
	return e.isNew() && (isAmong(top, shadowingFiles) || isAmong(top+"/", shadowingFiles))
}

func (e *edit) checkTestData(line int) {
	if !e.isNew() {
		e.object(e.weakening("the file holds a test's input or expected output"), line)
	}
}

func (e *edit) checkBinary() {
	if e.BehaviourMayChange && !e.touches(compiledFiles) && e.after.Language == source.Other {
		e.note(0, "a binary file changed, which pawl cannot read")
		return
	}
	e.object(review(scope, "the file is binary, so pawl cannot read the change", "change text files only"), 0)
}

func (e *edit) checkMode() {
	if e.NewMode&0o100 == 0 && len(e.own) == 0 && !e.BehaviourMayChange {
		e.object(review(scope, "the file is no longer executable", "keep its mode"), 0)
		return
	}
	e.note(0, "the file's mode changed from %o to %o", e.OldMode&0o777, e.NewMode&0o777)
}
