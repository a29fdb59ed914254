package check

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/finding/locate"
	"github.com/pawl/pawl/internal/finding/parse"
)

func TestKindsGoByExactID(t *testing.T) {
	golangci := func(linter, said string) string {
		return `{"Issues": [{"FromLinter": "` + linter + `", "Text": "` + said + `"}]}`
	}
	own, err := loadKinds(map[string]string{"G304": "keep", "lint:mine": "change", "revive": "change", "revive:exported": "keep"})
	if err != nil {
		t.Fatal(err)
	}
	for report, want := range map[string]finding.Finding{
		golangci("errcheck", "Error: not checked"):                    {Kind: finding.Change},
		golangci("gosec", "G204: Subprocess launched"):                {SubRule: "G204", Kind: finding.Change},
		golangci("gosec", "G304: Potential file inclusion"):           {SubRule: "G304"},
		golangci("govet", "lostcancel: not used"):                     {SubRule: "lostcancel", Kind: finding.Change},
		golangci("govet", "shadow: of errcheck, G204 or lostcancel"):  {SubRule: "shadow"},
		golangci("staticcheck", "SA4006: never used"):                 {SubRule: "SA4006"},
		golangci("revive", "exported: needs a comment"):               {SubRule: "exported"},
		golangci("revive", "var-naming: a_b"):                         {SubRule: "var-naming", Kind: finding.Change},
		`[{"filename": "a", "code": "B006", "location": {"row": 1}}]`: {Kind: finding.Change},
		`[{"filename": "a", "code": "B007", "location": {"row": 1}}]`: {},
		"a:1: so [mine]": {Kind: finding.Change},
		"a:1: so [B006]": {},
	} {
		parsed, err := parse.Read(strings.NewReader(report), parse.Options{})
		if err != nil {
			t.Fatal(err)
		}
		project := &locate.Project{Read: func(string) ([]byte, error) { return nil, nil }, Mode: func(string) uint32 { return 0o100644 }}
		got := (&check{name: "lint", dir: "."}).locate(project, parsed).Findings[0]
		if got.SubRule != want.SubRule || own.of(&got) != want.Kind {
			t.Errorf("%s: sub-rule %q of kind %q, want %q of kind %q", report, got.SubRule, own.of(&got), want.SubRule, want.Kind)
		}
	}
	if _, err := loadKinds(map[string]string{"a": "chnage"}); err == nil {
		t.Error("a misspelt kind was accepted")
	}
}
