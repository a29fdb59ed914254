package standards

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/config"
)

type memory map[string]string

func (m memory) Paths() []string { return slices.Sorted(maps.Keys(m)) }

func (m memory) Read(path string) ([]byte, error) {
	if content, ok := m[path]; ok {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

var files = memory{
	"docs/_universal/all.md": "\ufeffAll\r\n",
	"docs/api/web.md":        "Web",
	"docs/domain/db.md":      "Db",
	"rules/a.rules.yml":      "title: A\njava:\n  style:\n    JV-002: 'm: Two.'\n    JV-001: 'C: One.'\n  JVM-001: 'M: Other.'\n",
	"rules/b.rules.yml":      "JV-001: 'M: Again.'\n",
	"bad/x.rules.yml":        "JV-001: Severity is missing\n",
}

func TestBundle(t *testing.T) {
	for want, source := range map[string]config.Standards{
		"## _universal/all.md\n\nAll\n\n## domain/db.md\n\nDb\n": {Use: "scoped-layer-fs", Path: "docs"},
		"## api/web.md\n\nWeb\n": {Use: "scoped-layer-fs", Path: "./docs/", Layers: map[string]config.List{
			universal: {"api/web.md"}, "domain": {"api/web.md"}, "api": {"domain/db.md"},
		}},
		"## a.rules.yml\n\n- **JV-001** (critical): One.\n- **JV-002** (minor): Two.\n": {Use: "yaml-rules", Path: "rules", Files: config.List{"a.*"}},
	} {
		var bundle Bundle
		err := bundle.Add(files, []config.Standards{source}, Selection{Layers: []string{"domain"}, Prefixes: []string{"JV"}})
		if err != nil || bundle.String() != want {
			t.Errorf("got %q, %v; want %q", bundle.String(), err, want)
		}
	}
}

func TestARuleDefinedTwiceWarns(t *testing.T) {
	var bundle Bundle
	if err := bundle.Add(files, []config.Standards{{Use: "yaml-rules", Path: "rules"}}, Selection{}); err != nil || len(bundle.Warnings) != 1 {
		t.Errorf("got %v, %v", bundle.Warnings, err)
	}
}

func TestUnusableSourcesAreErrors(t *testing.T) {
	for want, source := range map[string]config.Standards{
		`did you mean "yaml-rules"`: {Use: "yaml-rule", Path: "rules"},
		"missing or empty":          {Use: "yaml-rules", Path: "../rules"},
		"no file in":                {Use: "yaml-rules", Path: "docs"},
		"the rule JV-001 must be":   {Use: "yaml-rules", Path: "bad"},
		"holds no .md file":         {Use: "scoped-layer-fs", Path: "rules"},
		"docs/gone.md":              {Use: "scoped-layer-fs", Path: "docs", Layers: map[string]config.List{"api": {"gone.md"}}},
	} {
		if err := new(Bundle).Add(files, []config.Standards{source}, Selection{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
