package check

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

func TestLintersRunAsTheProjectSaysThatItRunsThem(t *testing.T) {
	dir := testkit.Repo(t, map[string]string{"src/a.py": "", "src/a.ts": "", "docs/conf.py": "", "tests/b.py": "", "conf.json": ""})
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	base, _ := repo.Resolve(t.Context(), "HEAD")
	type files = map[string]string
	scripts := func(all string) files { return files{"package.json": `{"scripts": {` + all + `}}`} }
	hooks := func(all string) files { return files{".pre-commit-config.yaml": "repos: [{hooks: [" + all + "]}]"} }
	steps := func(all string) files {
		return files{".github/workflows/ci.yml": "jobs: {lint: {steps: [" + all + "]}}"}
	}
	with := func(project files, name, content string) files { project[name] = content; return project }
	for _, c := range []struct {
		project files
		want    string
	}{
		{scripts(`"lint": "npx eslint --fix --format stylish -c conf.json --cache src", "fix": "eslint ."`), "eslint -c conf.json src"},
		{scripts(`"lint:a": "eslint src", "lint:b": "pnpm exec eslint --max-warnings 0 tests"`), "eslint src tests"},
		{scripts(`"lint": "yarn eslint", "eslint": "eslint 'src/**/*.ts'"`), "eslint src/**/*.ts"},
		{scripts(`"lint": "oxlint $FILES", "fmt": "ruff format src", "v": "eslint --version"`), "oxlint"},
		{scripts(`"build": "tsc --outDir lib", "types": "tsgo --noEmit -p conf.json"`), "tsc; tsc -p conf.json"},
		{scripts(`"lint": "(cd docs && eslint .) && biome check --write --unsafe src"`), "biome src"},
		{files{"tox.ini": "[testenv:lint]\ndeps = pylint\ncommands =\n  - python -m flake8 {posargs:src}\n  mypy --strict {toxinidir}/src"}, "flake8 src; mypy --strict ./src"},
		{files{"pyproject.toml": "[tool.tox.env.a]\ncommands = [['ruff', 'check', {replace = 'posargs', default = ['src']}]]"}, "ruff src"},
		{files{"Makefile": "SRC := src\nSRC += tests\nlint:\n\t@uv run --group dev ruff check --fix $(SRC)\n\tpip install flake8"}, "ruff src tests"},
		{files{"Makefile": "lint:\n\t./lint.sh", "lint.sh": "cd \"$(dirname \"$0\")\"\npylint -j 2 src/*.py \"$@\""}, "pylint src/a.py"},
		{hooks("{id: ruff, args: [--fix, --select, F]}, {id: ruff-format}"), "ruff --select F"},
		{hooks("{id: mypy, args: [], exclude: '(?x) ^( docs/ | tests/ )'}"), "mypy < src/a.py"},
		{files{"noxfile.py": "def lint(session):\n    session.run(\n        'ruff', \"check\",  # it's quick\n        'src', *session.posargs, silent=True)\n    session.run('mypy', *PATHS)"}, "mypy; ruff src"},
		{files{"pyproject.toml": "[tool.hatch.envs.a.scripts]\nlint = ['ruff check {args:src}']\n[tool.pdm.scripts]\ntypes = {cmd = 'mypy tests'}"}, "mypy tests; ruff src"},
		{files{"justfile": "set quiet := true\nlint *args:\n  @uv run ruff check src\n  mypy {{args}}"}, "mypy; ruff src"},
		{files{"go.mod": "", "Makefile": "lint:\n\tgo run honnef.co/go/tools/cmd/staticcheck@latest ./..."}, "go-fix; go-vet; staticcheck ./..."},
		{with(steps("{run: ./lint}"), "lint", "#!/bin/sh\nexport ALL='src tests'\nBIN=venv/bin/\n${BIN}mypy $ALL"), "mypy src tests"},
		{steps("{uses: astral-sh/ruff-action@v3, with: {args: check src}}, {run: \"mypy -p '${{ matrix.a }}'\"}, {run: flake8, working-directory: docs}"), "mypy; ruff src"},
		{with(steps("{run: cargo clippy --benches --features src -- -Dclippy::pedantic}"), "Cargo.toml", ""), "clippy -- -Dclippy::pedantic"},
		{with(steps("{run: ruff check tests}"), "Makefile", "fix:\n\truff check src"), "ruff src"},
		{files{"ruff.toml": "", "tox.ini": "[flake8]"}, "ruff"},
		{files{"ruff.toml": "", "tox.ini": "[flake8]\n[testenv]\ncommands = flake8 src"}, "flake8 src; ruff"},
		{files{"gradlew": "#!/bin/sh\n# shellcheck disable=SC2034\n"}, ""},
		{files{"bin/tool": "#!/bin/bash\n"}, "shellcheck < bin/tool"},
		{files{"a.sh": "", "ruff.toml": ""}, "ruff"},
		{files{"a.sh": "# shellcheck disable=SC2086", "ruff.toml": ""}, "ruff; shellcheck < a.sh"},
	} {
		edits := git.Edits{}
		for name, content := range c.project {
			edits[name] = []byte(content)
		}
		tree, _ := repo.Write(t.Context(), base, edits)
		project, _ := repo.Files(t.Context(), tree)
		checks, err := loadChecks(project, &config.Project{})
		var got []string
		for _, one := range checks {
			words := append([]string{one.name}, one.args...)
			if one.namesFiles() && len(one.targets) == 0 {
				words = slices.Concat(words, []string{"<"}, one.sources(project))
			}
			got = append(got, strings.Join(words, " "))
		}
		if strings.Join(got, "; ") != c.want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", slices.Collect(maps.Values(c.project)), got, err, c.want)
		}
	}
}

func TestALinterWithNoPresetIsNamed(t *testing.T) {
	repo, err := git.Open(t.Context(), testkit.Repo(t, map[string]string{"Makefile": "lint:\n\tpython -m bandit -r a\n\tbandit -r b\n"}))
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	tree, _ := repo.Resolve(t.Context(), "HEAD")
	files, _ := repo.Files(t.Context(), tree)
	if got := strangersOf(files); len(got) != 1 || !strings.HasPrefix(got[0], "bandit, which Makefile names") {
		t.Errorf("got %q", got)
	}
}
