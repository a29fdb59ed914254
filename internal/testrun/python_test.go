package testrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

const (
	pySign = `def sign(n):  # RAN
    if n < 0:  # RAN
        return sum([  # UNRUN
            1,  # UNRUN
            -2,  # UNRUN
            0,  # UNRUN
        ])
    return max([  # RAN
        1,  # RAN
        0,  # RAN
        0,  # RAN
    ])
`
	pySignTests = `import pytest
from lib import sign

@pytest.mark.parametrize("n", [1, 2])
def test_sign(n):
    assert sign(n) == 1

def test_bad():
    assert sign(-1) == 5

@pytest.mark.xfail
def test_known():
    assert False

@pytest.fixture
def leaky():
    yield
    raise OSError("in teardown")

def test_leaky(leaky):
    pass
`
)

func TestPytest_Slow(t *testing.T) {
	testkit.Need(t, "pytest")
	t.Parallel()
	project := files{"lib.py": pySign, "tests/test_lib.py": pySignTests, "pytest.ini": "[pytest]\naddopts = -x\n"}
	want := outcomes{
		"tests/test_lib.py::test_sign[1]": Passed, "tests/test_lib.py::test_sign[2]": Passed, "tests/test_lib.py::test_bad": Failed,
		"tests/test_lib.py::test_known": Skipped, "tests/test_lib.py::test_leaky": Failed,
	}
	options := Options{Coverage: true, Tolerated: []string{"tests/test_lib.py::test_bad", "tests/test_lib.py::test_leaky"}}
	p := newProject(t, project)
	report := p.run(nil, options)
	wantTests(t, report, want)
	wantText(t, "output", report.Output["tests/test_lib.py::test_bad"], "assert -1 == 5")
	wantCoverage(t, report, "lib.py", pySign)
	const one = "tests/test_lib.py::test_sign[2]"
	wantTests(t, p.run(nil, Options{Only: []string{one}}), outcomes{one: Passed})
	wantBroken(t, p.run(files{"lib.py": "x = 1\ndef sign(:\n"}, Options{}), "lib.py", 2, "SyntaxError")
	wantBroken(t, p.run(files{"lib.py": string(Canary("lib.py", nil))}, Options{}), "lib.py", 1, "on purpose")
	wantBroken(t, p.run(files{"conftest.py": "import nothing\n"}, Options{}), "conftest.py", 1, "No module named")
	wantTests(t, p.run(files{"lib.py": "import os\ndef sign(n): os._exit(0)\n"}, Options{}), outcomes{"tests/test_lib.py::test_sign[1]": Failed})
}

func TestALongTestCostsOnlyItsOwnLaterLines(t *testing.T) {
	testkit.Need(t, "pytest")
	t.Parallel()
	p := newProject(t, files{
		"pytest.ini":  "",
		"lib.py":      "def step():\n    return 1\ndef late():\n    return 2\ndef other():\n    return 3\n",
		"test_lib.py": "import lib\ndef test_long():\n    for _ in range(99999): lib.step()\n    lib.late()\ndef test_next(): lib.other()\n",
	})
	ran := p.run(nil, Options{Coverage: true}).Coverage["lib.py"]
	same(t, "the lines that ran", [3]bool{ran[2], ran[4], ran[6]}, [3]bool{true, false, true})
}

func TestPytestSeesAnEditOfTheSameSizeAtOnce(t *testing.T) {
	testkit.Need(t, "pytest")
	t.Parallel()
	p := newProject(t, files{"api/setup.py": "", "api/lib.py": "X = 1\n", "api/test_lib.py": "import lib\ndef test_x(): assert lib.X == 1\n"})
	wantTests(t, p.run(nil, Options{}), outcomes{"api/test_lib.py::test_x": Passed})
	wantTests(t, p.run(files{"api/lib.py": "X = 2\n"}, Options{}), outcomes{"api/test_lib.py::test_x": Failed})
}

func TestPytestNoticesTheOriginal(t *testing.T) {
	testkit.Need(t, "pytest", "bwrap")
	t.Parallel()
	dir := testkit.Repo(t, files{"src/lib.py": "X = 1\n"})
	testkit.Write(t, dir, files{"test_lib.py": "import sys\nsys.path.insert(0, '" + dir + "/src')\nimport lib\ndef test_x(): assert lib.X == 1\n"})
	patch := files{"src/lib.py": "X = 2\n"}
	same(t, "ran the original without a sandbox", openProject(t, dir, "off").run(patch, Options{}).RanOriginal, true)
	report := openProject(t, dir, "require").run(patch, Options{})
	same(t, "ran the original in the sandbox", report.RanOriginal, false)
	wantTests(t, report, outcomes{"test_lib.py::test_x": Failed})
}

// Such a launcher exits 1, as a failing test does.
func TestPythonWithoutPytestIsNoFailingTest(t *testing.T) {
	testkit.Need(t, "python3")
	t.Parallel()
	dir := testkit.Repo(t, files{"test_a.py": "def test_a(): pass\n", ".gitignore": ".venv\n"})
	check(t, exec.Command("python3", "-m", "venv", "--without-pip", filepath.Join(dir, ".venv")).Run())
	check(t, os.WriteFile(filepath.Join(dir, ".venv/bin/pytest"), []byte("#!"+dir+"/.venv/bin/python\nimport pytest\n"), 0o755))
	if _, err := openProject(t, dir, "auto").try(nil, Options{}); err == nil || !strings.Contains(err.Error(), "need pytest") {
		t.Errorf("got %v, want pytest named as missing", err)
	}
}

func TestUnittest(t *testing.T) {
	testkit.Need(t, "python3")
	t.Parallel()
	p := newProject(t, files{"lib.py": pySign, "tests/test_lib.py": `import unittest
import lib
class T(unittest.TestCase):
    def test_good(self): self.assertEqual(lib.sign(1), 1)
    def test_old(self):
        with self.subTest(1): self.assertEqual(lib.sign(-1), 5)
    @unittest.skip("later")
    def test_later(self): pass
`})
	const class = "tests/test_lib.py::T::"
	report := p.run(nil, Options{Coverage: true, Tolerated: []string{class + "test_old"}})
	wantTests(t, report, outcomes{class + "test_good": Passed, class + "test_old": Failed, class + "test_later": Skipped})
	same(t, "the runner", p.suite.Names(), []string{"unittest"})
	wantText(t, "output", report.Output[class+"test_old"], "!= 5")
	wantCoverage(t, report, "lib.py", pySign)
	wantTests(t, p.run(nil, Options{Only: []string{class + "test_good"}}), outcomes{class + "test_good": Passed})
	wantBroken(t, p.run(files{"lib.py": "\nimport gone\n"}, Options{}), "lib.py", 2, "No module named 'gone'")
}
