//go:build full

package testrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

// installed returns a repository in which a package manager has run.
func installed(t *testing.T, content files, command ...string) string {
	t.Helper()
	testkit.Need(t, command[0])
	dir := testkit.Repo(t, content)
	install := exec.Command(command[0], command[1:]...)
	install.Dir = dir
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return dir
}

func TestYarnPlugAndPlay(t *testing.T) {
	testkit.Need(t, "npm")
	registry, err := exec.Command("npm", "config", "get", "registry").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("YARN_GLOBAL_FOLDER", t.TempDir())
	dir := installed(t, files{
		".gitignore": ".pnp.*\n.yarn\n", "yarn.lock": "",
		".yarnrc.yml": "enableImmutableInstalls: false\nnpmRegistryServer: " + string(registry),
		"package.json": `{"scripts": {"test": "yarn semver 1.2.3 && node --test"},
			"devDependencies": {"semver": "7.6.0", "debug": "4.3.4"}}`,
		"a.test.js": "require('node:test')('loads', () => { require('debug'); });",
	}, "yarn", "install")
	for _, sandbox := range []string{"auto", "off"} {
		wantTests(t, openProject(t, dir, sandbox).run(nil, Options{}), outcomes{"a.test.js > loads": Passed})
	}
}

func TestAWorkspaceIsBuiltBeforeItsMembersTests(t *testing.T) {
	testkit.Need(t, "pnpm")
	p := newProject(t, files{
		"pnpm-workspace.yaml": "packages: [a]\n",
		// The filter matches the root too, and the member's build calls the pinned pnpm again.
		"package.json": `{"name": "@x/root", "packageManager": "pnpm@9.0.0",
			"scripts": {"pretest": "pnpm run build", "build": "pnpm --filter '@x/*' run build", "test": "pnpm -r run test"}}`,
		"a/package.json": `{"name": "@x/a", "scripts": {"build": "pnpm run copy", "copy": "cat source >> built", "test": "cat built"}}`,
		"a/source":       "ok 1 old\n",
	})
	wantTests(t, p.run(files{"a/source": "ok 1 new\n"}, Options{}), outcomes{"a: new": Passed})
}

func TestPoetrysOwnEnvironment(t *testing.T) {
	envs := t.TempDir()
	t.Setenv("POETRY_VIRTUALENVS_PATH", envs)
	dir := installed(t, files{
		"pyproject.toml": "[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = \">=3.9\"\niniconfig = \"2.0.0\"\n",
		"test_a.py":      "import unittest, iniconfig\nclass T(unittest.TestCase):\n    def test_a(self): pass\n",
	}, "poetry", "install")
	wantTests(t, openProject(t, dir, "auto").run(nil, Options{}), outcomes{"test_a.py::T::test_a": Passed})
}

func TestTheEnvironmentThatUvIsToldToUse(t *testing.T) {
	t.Setenv("UV_PROJECT_ENVIRONMENT", filepath.Join(t.TempDir(), "env"))
	dir := installed(t, files{
		"pyproject.toml": "[project]\nname = \"a\"\nversion = \"1\"\ndependencies = [\"iniconfig==2.0.0\"]\n",
		"test_a.py":      "import unittest, iniconfig\nclass T(unittest.TestCase):\n    def test_a(self): pass\n",
	}, "uv", "sync")
	wantTests(t, openProject(t, dir, "auto").run(nil, Options{}), outcomes{"test_a.py::T::test_a": Passed})
}

func TestTheMavenWrapperRunsOnlyOnceItHasItsMaven(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	dir := testkit.Repo(t, files{"mvnw": "", ".mvn/wrapper/maven-wrapper.properties": "distributionUrl=https://example.com/apache-maven-0.1-bin.zip\n"})
	check(t, os.Chmod(filepath.Join(dir, "mvnw"), 0o755))
	p := openProject(t, dir, "off")
	checkout, err := p.pool.Borrow(t.Context(), p.base.Tree())
	check(t, err)
	defer checkout.Release()
	isWrapper := func() bool { found, _ := checkout.LookPath("mvn"); return filepath.Base(found) == "mvnw" }
	same(t, "before the download", isWrapper(), false)
	bin := filepath.Join(home, ".m2/wrapper/dists/apache-maven-0.1/abc/bin")
	check(t, os.MkdirAll(bin, 0o755))
	check(t, os.WriteFile(filepath.Join(bin, "mvn"), nil, 0o755))
	same(t, "after it", isWrapper(), true)
}

func TestMavensMirrorReachesTheSandboxWithoutItsLogin(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	check(t, os.Mkdir(filepath.Join(home, ".m2"), 0o755))
	check(t, os.WriteFile(filepath.Join(home, ".m2", "settings.xml"), []byte(`<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
<servers><server><id>house</id><password>made-up</password></server></servers>
<mirrors><mirror><id>house</id><url>https://me:made-up@example.com/m</url><mirrorOf>*</mirrorOf></mirror></mirrors></settings>`), 0o600))
	p := newProject(t, files{"pawl.yaml": "tests:\n  - run: cat ~/.m2/settings.xml; false\n"})
	for _, said := range p.run(nil, Options{}).Output {
		wantText(t, "the settings", said, "<mirror><id>house</id><url>https://example.com/m</url><mirrorOf>*</mirrorOf></mirror>")
		same(t, "the login is there", strings.Contains(said, "made-up"), false)
		return
	}
	t.Fatal("nothing was printed")
}
