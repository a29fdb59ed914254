package check_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/testkit"
)

func TestDetection(t *testing.T) {
	for want, content := range map[string]files{
		"":                              {"pyproject.toml": "[tool.ruffle]\n", "testdata/go.mod": "", "node_modules/x/.eslintrc": ""},
		"go-fix go-vet":                 {"go.mod": ""},
		"golangci-lint":                 {"a/go.mod": "", "b/go.mod": "", ".golangci.toml": "", "staticcheck.conf": ""},
		"go-fix go-vet golangci-lint":   {"a/go.mod": "", "b/go.mod": "", "b/.golangci.yml": ""},
		"mypy ruff":                     {"pyproject.toml": "\ufeff[tool.ruff.lint]\r\n[tool.mypy]\r\n"},
		"clippy eslint mypy shellcheck": {"web/package.json": `{"eslintConfig": {}}`, "core/Cargo.toml": "", "setup.cfg": "[mypy]\n", ".shellcheckrc": ""},
		"go-vet rules":                  {"ruff.toml": "", "pawl.yaml": "checks: [{use: Go Vet}]\nrules: [{id: a, forbid: a}]"},
		"rules":                         {"go.mod": "", "pawl.yaml": "checks: []\nrules: [{id: a, forbid: a}]"},
	} {
		same(t, "checks", strings.Join(open(t, content).suite.Names(), " "), want)
	}
}

func TestBadConfigNamesItsLineAndTheNextStep(t *testing.T) {
	for settings, want := range map[string]string{
		"checks:\n- use: rufff":                                  `did you mean "ruff"?`,
		"checks:\n- name: a":                                     "neither `use` nor `run`",
		"checks:\n- {use: ruff, run: a}":                         "both",
		"checks:\n- {use: ruff, format: sarif}":                  "knows how to read",
		"checks:\n- {use: ruff, dir: ../other}":                  "not a folder of the project",
		"checks:\n- {run: a, args: [b]}":                         "into `run`",
		"checks:\n- {run: a, format: sraif}":                     `did you mean "sarif"?`,
		"checks:\n- {run: a, columns: chars}":                    "codepoints",
		"checks:\n- {run: a, pattern: '(.*)'}":                   "no group named path",
		"checks:\n- {run: a, errorformat: nothing}":              "no stock errorformat",
		"checks:\n- {run: a, errorformat: '%f:%'}":               "unfinished",
		"rules:\n- {id: a}":                                      "exactly one",
		"rules:\n- {id: a, forbid: x, require: y}":               "exactly one",
		"rules:\n- {id: '', forbid: x}":                          "no id",
		"rules:\n- {id: a, forbid: '(?=x)'}":                     "RE2",
		"rules:\n- {id: a, forbid: x, files: '['}":               "not a glob",
		"rules:\n- {id: a, forbid: x, severity: grave}":          "error, warning or info",
		"rules: [{id: a, forbid: x},\n  {id: a, forbid: y}]":     "already defined at pawl.yaml:1",
		"exempt:\n- {rule: a, reason: ' '}":                      "no reason",
		"exempt:\n- {reason: all}":                               "no rule and no paths",
		"exempt:\n- {rule: a, reason: b, expires: '2027-02-30'}": "YYYY-MM-DD",
	} {
		_, err := tryOpen(t, testkit.Repo(t, files{"pawl.yaml": settings}), "off")
		if failure.ExitCode(err) != failure.ExitUsage {
			t.Errorf("%s: got %v", settings, err)
			continue
		}
		contains(t, "the error for "+settings, err.Error(), "pawl.yaml:2", want)
	}
}

func TestAChecksOwnFilesAreConfigButTheCodeThatItReadsIsNot(t *testing.T) {
	content := files{
		"pawl.yaml": `checks:
- run: LC_ALL=C bash "tools/my lint.sh" src/a.sh | sort
- run: grep -rn -f banned.txt TODO src/b.py; grep -r src/b.py
- run: make lint
- {use: ruff, args: [--config, conf/strict.toml]}
- {use: eslint}
rules: [{id: a, command: python3 -B tools/audit.py src/b.py}]`,
		"tools/my lint.sh": `python3 "$(dirname "$0")/rules.py" "$@"`, "tools/rules.py": "", "tools/audit.py": "", "banned.txt": "", "Makefile": "",
		"conf/strict.toml": `extend = "base.toml"`, "conf/base.toml": "",
		"eslint.config.js": `const own = require("./conf/plugin")`, "conf/plugin.js": "",
		"src/a.sh": "", "src/b.py": "", "tools/other.py": "",
	}
	suite := open(t, content).suite
	code := slices.DeleteFunc(slices.Sorted(maps.Keys(content)), suite.IsConfig)
	same(t, "what is not config", code, []string{"pawl.yaml", "src/a.sh", "src/b.py", "tools/other.py"})
	if !suite.IsConfig("src/ruff.toml") || !suite.IsConfig(check.BaselineFile) {
		t.Error("config that does not exist yet is not known")
	}
}

func TestHouseRules(t *testing.T) {
	report := open(t, files{
		"pawl.yaml": `rules:
- {id: todo, forbid: 'TODO$', exclude: docs/, severity: info}
- {id: two-lines, files: "src/*.txt", forbid: 'a\nb'}
- {id: licence, files: ["**/*.go"], require: '^// Licence', message: Add the header.}
- {id: needed, require_files: [README.md, "docs/*.md", src]}
- {id: secrets, forbid_files: "**/.env"}
- {id: passes, command: "true"}
- {id: fails, command: "echo out of date; exit 3"}
- {id: places, command: "echo src/a.txt:2: here >&2; exit 1"}
- {id: unmatched, files: "*.go", forbid: x}
# TODO
`,
		"src/a.txt": "\ufeffa\r\nb é TODO\r\n", "src/wide.txt": "\xff\xfeT\x00O\x00D\x00O\x00", "src/zero.txt": "\x00\nTODO", "image.png": "\x89\x00TODO",
		"docs/a.md": "TODO", "src/a.go": "// Licence", "src/b.go": "", "src/.env": "",
	}).run(nil)
	same(t, "findings", selectors(report.Findings), []string{
		"fails@.", "needed@README.md", "secrets@src/.env", "two-lines@src/a.txt:1", "places@src/a.txt:2", "todo@src/a.txt:2",
		"licence@src/b.go", "todo@src/wide.txt:1", "todo@src/zero.txt:2",
	})
	contains(t, "the command's finding", report.Findings[0].Message, "out of date")
	same(t, "the last line of a match", report.Findings[3].EndLine, 2)
	same(t, "a column, in characters", report.Findings[5].Column, 5)
	same(t, "a message", report.Findings[6].Message, "Add the header.")
	contains(t, "the warnings", strings.Join(report.Dropped, "\n"), "pawl.yaml:10: the rule unmatched matches no file")
}

func TestAnExemptionHoldsThroughItsLastDay(t *testing.T) {
	day := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.DateOnly) }
	report := open(t, files{
		"pawl.yaml": `rules: [{id: no-x, forbid: x}, {id: no-y, forbid: y}]
exempt:
- {rule: no-x, paths: [gen/**], reason: generated}
- {rule: "no-*", paths: today, reason: soon, expires: ` + day(0) + `}
- {paths: [late], reason: soon, expires: ` + day(-1) + `}`,
		"gen/a/b": "xy", "generic": "x", "today": "y", "late": "x",
	}).run(nil)
	var stillOpen []string
	for _, f := range report.Findings {
		if f.Open() {
			stillOpen = append(stillOpen, f.Selector())
		}
	}
	same(t, "open findings", stillOpen, []string{"no-y@gen/a/b:1", "no-x@generic:1", "no-x@late:1"})
	contains(t, "the warnings", strings.Join(report.Dropped, "\n"), "pawl.yaml:5: the exemption of late expired on "+day(-1))
}

// The stored file must never be written anew: it holds the layout and the ids that users have committed.
func TestABaselineOfVersion1StillMatches(t *testing.T) {
	stored := string(must(os.ReadFile("testdata/baseline-v1.json")))
	for _, saved := range []string{stored, "\ufeff" + strings.ReplaceAll(stored, "\n", "\r\n")} {
		p := open(t, files{
			"pawl.yaml": "rules: [{id: no-todo, forbid: TODO, message: Over 3 <days> old.}]", check.BaselineFile: saved,
			"src/a.txt": "moved down\n  TODO é\nTODO é\nTODO é\n",
		})
		var baselined []bool
		for _, f := range p.run(nil).Findings {
			baselined = append(baselined, f.Baselined)
		}
		same(t, "baselined", baselined, []bool{true, true, false})
		same(t, "the file, written again", string(p.suite.Baseline().Encode()), stored)
	}
}

func TestADamagedBaselineIsAnError(t *testing.T) {
	for saved, want := range map[string]string{
		"": "damaged", `{"version": 1, "findings": [`: "damaged", "[]": "damaged", "{}": "damaged", "<<<<<<< ours": "damaged",
		`{"version": 1, "findings": [{}]}`: "damaged", `{"version": 2, "findings": {}}`: "upgrade pawl",
	} {
		if _, err := tryOpen(t, testkit.Repo(t, files{check.BaselineFile: saved}), "off"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", saved, err)
		}
	}
}
