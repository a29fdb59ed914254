package bite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/testkit"
	"github.com/pawl/pawl/internal/testrun"
)

type files = map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bench returns what tries changes to a project with its real test runner, and sums up what they showed.
func bench(t *testing.T, project files) func(plan string, change files) string {
	testkit.Need(t, "bwrap")
	ctx := t.Context()
	repo := must(git.Open(ctx, testkit.Repo(t, project)))
	t.Cleanup(repo.Close)
	base := must(repo.Files(ctx, must(repo.SnapshotAll(ctx)).Tree))
	suite := must(testrun.Load(base, new(must(config.LoadProject(base.Read, config.User{})))))
	pool := must(checkout.NewPool(ctx, repo, checkout.PoolOptions{Dir: t.TempDir(), Sandbox: "auto"}))
	t.Cleanup(pool.Close)
	pool.Trust(base.Tree())
	run := func(ctx context.Context, tree git.Tree, options testrun.Options) (*testrun.Report, error) {
		borrowed := must(pool.Borrow(ctx, tree))
		defer borrowed.Release()
		report, err := suite.Run(ctx, borrowed, options)
		return &report, err
	}
	before := must(run(ctx, base.Tree(), testrun.Options{}))
	return func(plan string, change files) string {
		edits := git.Edits{}
		for name, content := range change {
			edits[name] = []byte(content)
		}
		tree := must(repo.Write(ctx, base.Tree(), edits))
		trial := Trial{
			Repo: repo, Tree: tree, Changes: must(repo.Diff(ctx, base.Tree(), tree)), Plan: plan, Run: run, IsTest: source.IsTest,
			Keep: func(string) bool { return false }, Before: before, After: must(run(ctx, tree, testrun.Options{})),
		}
		if len(trial.After.Output) > 0 {
			t.Fatalf("the change fails its own tests: %v", trial.After.Output)
		}
		r := must(trial.Judge(ctx))
		t.Log(r.Breaks)
		return summary(r)
	}
}

func summary(r *Result) string {
	var parts []string
	for kind, names := range map[string][]string{"unchecked": r.Unchecked, "unshown": r.Unshown, "untried": r.Untried} {
		for _, name := range names {
			parts = append(parts, kind+" "+name)
		}
	}
	if parts == nil && len(r.Biting) > 0 {
		return "bites"
	}
	return strings.Join(slices.Sorted(slices.Values(parts)), ", ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPythonTrials_Slow(t *testing.T) {
	testkit.Need(t, "python3")
	const head = "import unittest\nimport app\n\n\nclass T(unittest.TestCase):\n    def test_old(self):\n        app.clamp(1)\n"
	try := bench(t, files{"app.py": "def clamp(x):\n    return max(x, 0)\n", "test_app.py": head})
	const code = `from dataclasses import dataclass
saved = []


def clamp(x):
    return min(max(x, 0), limit())


def limit():
    return 5 * 2


@dataclass
class Point:
    x: int


def parse(text):
    return Point(int(text))


def shout(word):
    out = ""
    out += word.upper()
    return out


def save(word):
    saved.append(word)
`
	with := func(lines ...string) files {
		return files{"app.py": code, "test_app.py": head + "\n    def test_new(self):\n        " + strings.Join(lines, "\n        ") + "\n"}
	}
	const plan = "Cap `clamp` at `limit()`. Add `parse`, `shout` and `app.save`."
	expect(t, try(plan, with("assert app.limit() == 10", "assert app.clamp(5) == 5", `assert app.parse("1") is not None`,
		`assert isinstance(app.parse("1"), app.Point)`, `assert app.shout("hi")`)),
		"unchecked parse, unchecked save, unchecked shout, unshown clamp")
	expect(t, try(plan, with("assert app.clamp(50) == 10", `assert app.parse("1").x == 1`, `assert "HI" in app.shout("oh hi there")`,
		`app.save("a")`, `assert app.saved == ["a"]`)), "bites")
}

func TestJavaScriptTrials_Slow(t *testing.T) {
	testkit.Need(t, "node")
	try := bench(t, files{"package.json": `{"type": "module", "scripts": {"test": "node --test"}}`})
	with := func(checks string) files {
		return files{
			"app.js": "export function parse(text) {\n  return new URL(text);\n}\n",
			"app.test.js": `import assert from "node:assert"; import test from "node:test"; import { parse } from "./app.js";` +
				"\ntest(\"new\", () => {\n  const url = parse(\"file:///a\");\n  " + checks + "\n});\n",
		}
	}
	expect(t, try("", with("assert.ok(url instanceof URL);")), "unchecked parse")
	expect(t, try("", with(`assert.equal(url.pathname, "/a");`)), "bites")
}

func TestWhatIsLeftUntriedIsNamed(t *testing.T) {
	ctx := t.Context()
	repo := must(git.Open(ctx, testkit.Repo(t, files{"app.py": ""})))
	t.Cleanup(repo.Close)
	base := must(repo.SnapshotAll(ctx)).Tree
	var code, plan strings.Builder
	for i := range maxRuns + 1 {
		fmt.Fprintf(&code, "def f%d(x):\n    return x\n", i)
		fmt.Fprintf(&plan, "`f%d` ", i)
	}
	tree := must(repo.Write(ctx, base, git.Edits{"app.py": []byte(code.String())}))
	passes := &testrun.Report{Tests: map[string]testrun.Outcome{"t": testrun.Passed}}
	fails := &testrun.Report{Tests: map[string]testrun.Outcome{"t": testrun.Failed}}
	trial := Trial{
		Repo: repo, Tree: tree, Changes: must(repo.Diff(ctx, base, tree)), Plan: plan.String(), Before: fails, After: passes,
		IsTest: source.IsTest, Keep: source.IsTest,
		Run: func(_ context.Context, on git.Tree, _ testrun.Options) (*testrun.Report, error) {
			return map[bool]*testrun.Report{true: passes, false: fails}[on == tree], nil
		},
	}
	expect(t, summary(must(trial.Judge(ctx))), fmt.Sprintf("untried f%d", maxRuns))
}

func TestNamesInAPlan(t *testing.T) {
	names := namesIn("Add `Store.save` and `load(path)` to `src/keep.py`, like other.\n```py\nsample()\n```\nThen `a::b`.")
	expect(t, strings.Join(slices.Sorted(maps.Keys(names)), " "), "b load save")
}

func TestAConstructorNeedsNoTestOfItsOwn(t *testing.T) {
	const java = "class Order {\n  Order(int n) {\n    this.n = n;\n  }\n  void pay() {\n    bank.pay(n);\n  }\n  int total() {\n    return n;\n  }\n}\n"
	change := read([]git.Change{{Path: "Order.java", After: []byte(java), NewMode: git.ModeFile}}, source.IsTest)
	change.asked = source.Words("Order pay total")
	var order []string
	for _, target := range change.targets(nil) {
		order = append(order, fmt.Sprint(target.name, " ", target.needed()))
	}
	expect(t, strings.Join(order, ", "), "Order.total true, Order.pay true, Order.Order false")
}
