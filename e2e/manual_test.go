package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/testkit"
)

// TestManual_Slow holds the manual to the program; CONTRIBUTING.md says what each kind of block must do.
func TestManual_Slow(t *testing.T) {
	t.Parallel()
	top, _ := filepath.Glob("../*.md")
	docs, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(top, docs...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			checkLinks(t, filepath.Dir(page), fence.ReplaceAllString(string(content), ""))
			script := ""
			for _, block := range fence.FindAllStringSubmatch(string(content), -1) {
				switch kind, code := block[1], block[2]; {
				case kind == "sh":
					script += runnable(t, code)
				case kind == "sh norun":
					checkFlags(t, code)
				case kind == "bash", kind == "shell", kind == "console":
					t.Errorf("a %s block is not tested; make it sh, or sh norun", kind)
				case kind == "yaml" && strings.HasPrefix(code, "# .github/workflows/"):
					checkWorkflow(t, code)
				case kind == "yaml" && strings.HasPrefix(code, "# pawl.yaml"):
					checkConfig(t, code)
				}
			}
			if script != "" {
				runInFreshClone(t, script)
			}
		})
	}
}

var (
	fence        = regexp.MustCompile("(?ms)^ *```([^\n]*)\n(.*?)^ *```$")
	codeSpan     = regexp.MustCompile("`[^`\n]*`")
	relativeLink = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	exitComment  = regexp.MustCompile(`\bexits (\d+)`)
	runWord      = regexp.MustCompile(`(\s)RUN(\s|$)`)
)

func checkLinks(t *testing.T, dir, prose string) {
	for _, link := range relativeLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose, ""), -1) {
		if _, err := os.Stat(filepath.Join(dir, link[1])); err != nil {
			t.Errorf("a link leads nowhere: %v", err)
		}
	}
}

func parseShell(t *testing.T, code string) *syntax.File {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(code), "")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, code)
	}
	return file
}

const scriptPrelude = `set -o pipefail
newest_run() { pawl list --json | grep -o '"run":"[^"]*"' | sed -n '1s/.*:"\(.*\)"/\1/p'; }
`

// runnable returns a block as a script that stops at the first command with the wrong exit code.
func runnable(t *testing.T, code string) (script string) {
	for _, statement := range parseShell(t, code).Stmts {
		want := "0"
		for _, comment := range statement.Comments {
			if match := exitComment.FindStringSubmatch(comment.Text); match != nil {
				want = match[1]
			}
		}
		var printed strings.Builder
		if err := syntax.NewPrinter().Print(&printed, statement); err != nil {
			t.Fatal(err)
		}
		shown, _ := syntax.Quote("$ "+printed.String(), syntax.LangBash)
		script += fmt.Sprintf("echo %s\n%s\ncode=$?; [ $code = %s ] || { echo \"exit code $code, want %[3]s\"; exit 1; }\n",
			shown, runWord.ReplaceAllString(printed.String(), `${1}"$$(newest_run)"${2}`), want)
	}
	return script
}

func runInFreshClone(t *testing.T, script string) {
	work := t.TempDir()
	shell := exec.CommandContext(t.Context(), "bash", "-c", scriptPrelude+script)
	shell.Dir, shell.Env = freshClone(t), userEnv(work)
	if err := os.Mkdir(filepath.Join(work, ".home"), 0o700); err != nil {
		t.Fatal(err)
	}
	if out, err := shell.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// freshClone commits a copy of the project as it is on disk, so that uncommitted edits are tested too.
func freshClone(t *testing.T) string {
	if exec.Command("git", "-C", "..", "rev-parse", "--git-dir").Run() != nil {
		testkit.Lacking(t, "a git clone of pawl")
	}
	files := map[string]string{}
	for name := range strings.SplitSeq(testkit.Git(t, "..", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		if content, err := os.ReadFile(filepath.Join("..", name)); err == nil {
			files[name] = string(content)
		}
	}
	return testkit.Repo(t, files)
}

// checkFlags gives each call of pawl in a block to the real parser, which --help stops before it acts.
func checkFlags(t *testing.T, code string) {
	for node := range syntax.Preorder(parseShell(t, code)) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, word := range call.Args {
			literal, _ := expand.Literal(nil, word) // What only a shell could expand stands for some value.
			words = append(words, cmp.Or(literal, "1"))
		}
		if len(words) > 2 && strings.Join(words[:3], " ") == "go run ./cmd/pawl" {
			words = words[2:]
		}
		if len(words) > 1 && filepath.Base(words[0]) == "pawl" {
			help(t, words[1:]...)
		}
	}
}

func help(t *testing.T, args ...string) string {
	pawl := exec.CommandContext(t.Context(), "pawl", append(args, "--help")...)
	pawl.Dir, pawl.Env = "..", userEnv(t.TempDir())
	out, err := pawl.CombinedOutput()
	if err != nil {
		t.Errorf("pawl %s: %s", strings.Join(args, " "), out)
	}
	return string(out)
}

// checkWorkflow lints a workflow with this project's action in the place of the published one, so that
// its inputs are checked too.
func checkWorkflow(t *testing.T, workflow string) {
	t.Run("workflow", func(t *testing.T) {
		testkit.Need(t, "actionlint")
		action, err := os.ReadFile("../action.yml")
		if err != nil {
			t.Fatal(err)
		}
		lint := exec.CommandContext(t.Context(), "actionlint")
		lint.Dir = testkit.Repo(t, map[string]string{
			"action.yml":                 string(action),
			".github/workflows/pawl.yml": regexp.MustCompile(`pawl/pawl@\S+`).ReplaceAllString(workflow, "./"),
		})
		if out, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}

func checkConfig(t *testing.T, written string) {
	if _, err := config.ParseProject(config.FileName, []byte(written), config.User{}); err != nil {
		t.Error(err)
	}
	if err := validateConfig(t, written); err != nil {
		t.Errorf("%v in:\n%s", err, written)
	}
}

func validateConfig(t *testing.T, written string) error {
	schema, err := config.Schema()
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	var value any
	encoded, err := yaml.YAMLToJSON([]byte(written))
	if err != nil || json.Unmarshal(encoded, &value) != nil {
		t.Fatalf("%v in:\n%s", err, written)
	}
	return resolved.Validate(value)
}
