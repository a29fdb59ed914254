package config

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/pawl/pawl/internal/failure"
)

const sample = `checks:
  - use: ruff
    timeout: 90s
rules:
  - {id: größe, files: "**/*.go", forbid: 'x\('}
exempt:
  - {rule: errcheck, paths: ["gen/**"], reason: generated, expires: 2027-06-30}
`

func parsed(t *testing.T, content string, user User) string {
	t.Helper()
	project, err := ParseProject(FileName, []byte(content), user)
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(project)
	return string(encoded)
}

func TestAFileAsPeopleSaveItGivesTheCleanResult(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	clean := parsed(t, sample, User{})
	if !strings.Contains(clean, `"expires":"2027-06-30"`) || !strings.Contains(clean, `"files":["**/*.go"]`) {
		t.Fatalf("the clean file gave %s", clean)
	}
	for name, saved := range map[string]string{
		"BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": string(wide),
		"document marker": "# Ours.\n---\n" + sample, "no last line end": strings.TrimSpace(sample),
	} {
		if got := parsed(t, saved, User{}); got != clean {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"checks: []\ntest: []\n":                        `pawl.yaml:2: unknown key "test"; did you mean "tests"?`,
		"checks:\n  - use: ruff\n    arg: x\n":          `pawl.yaml:3: unknown key "arg"`,
		"checks: ruff\n":                                "pawl.yaml:1",
		"checks:\n  - use: ruff\n    timeout: a week\n": "pawl.yaml:3",
		"protect: [a\n":                                 "pawl.yaml:1",
		"protect: []\nprotect: []\n":                    "pawl.yaml:2",
		"model: anthropic\n":                            "pawl.yaml:1",
		"sandbox: {network: true}\n":                    "pawl.yaml:1",
	} {
		_, err := ParseProject(FileName, []byte(content), User{})
		if failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", content, err, want)
		}
	}
}

func TestTheUsersSettingsFillOnlyWhatTheProjectLeavesOut(t *testing.T) {
	user := User{Project: Project{Checks: []Check{{Use: "mypy"}}, Protect: []string{"db/**"}}}
	if got := parsed(t, "checks: [{use: ruff}]", user); got != `{"checks":[{"use":"ruff"}],"protect":["db/**"]}` {
		t.Errorf("got %s", got)
	}
}

func FuzzParseProject(f *testing.F) {
	f.Add(sample)
	f.Add("a: &a [*a]\nchecks: *a\n")
	f.Add("checks:\n  - &one {use: ruff}\n  - <<: *one\n")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := ParseProject(FileName, []byte(content), User{}); err != nil && failure.ExitCode(err) != failure.ExitUsage {
			t.Errorf("not a usage error: %v", err)
		}
	})
}
