package guard

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	// judgeSection matches the parts of a TOML or INI build file that configure a linter or a test runner.
	judgeSection = lazy(`^(tool[.:])?(ruff|mypy|pytest|coverage|pylint|flake8|pycodestyle|pyright|bandit|black|isort|tox)\b` +
		`|^(workspace\.)?lints\b|^(lib|package)\.(test|doctest|harness|autotests)\b|^test\.(test|harness)\b|entry-points\.pytest`)
	judgeKeys   = source.Words("eslintConfig eslintIgnore prettier jest vitest mocha ava tap nyc c8 xo standard")
	judgeScript = lazy(`^(pre|post)?(test|lint|check|typecheck)`)
	judgeLine   = lazy(`(?i)skipTests|testFailureIgnore|test\.skip|test\.failure|<skip>|<exclude|failOnViolation|failsOnError|ignoreFailures|^ignore\b`)
)

// checkBuildFile lets a person accept a new dependency, but nobody a change
// to the tool settings that share its file.
func (e *edit) checkBuildFile(line int) {
	switch name := path.Base(e.Path); {
	case name == "go.mod" && e.isNew() && e.holdsGoCode(path.Dir(e.Path)):
		e.object(refusal(analysed, "a new go.mod takes this folder's packages out of the module that is checked and tested",
			"remove it, and fix the code where it is"), 0)
	case !slices.Equal(judgeSettings(e.before), judgeSettings(e.after)):
		e.object(refusal(scope, "the change is to settings of the checks or the tests, which judge this patch",
			"leave those settings as they were, and change the code instead"), line)
	default:
		e.object(refusal(scope, "the file decides how the project is built and what it depends on", leaveAlone).
			reviewIf(e.BehaviourMayChange || len(e.own) > 0), line)
	}
}

func (e *edit) holdsGoCode(folder string) bool {
	return e.Base != nil && slices.ContainsFunc(e.Base.Paths(), func(name string) bool {
		return strings.HasPrefix(name, folder+"/") && strings.HasSuffix(name, ".go")
	})
}

// judgeSettings picks from a build file what configures checks and tests.
func judgeSettings(f *source.File) []string {
	if path.Base(f.Path) == "package.json" {
		return packageSettings(f.Text)
	}
	var settings []string
	section := ""
	for line := range strings.Lines(f.Text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[' && strings.HasSuffix(line, "]") && !strings.Contains(line, ","):
			section = strings.Trim(line, "[] ") + "."
		case judgeSection.matches(strings.ReplaceAll(section+line, `"`, "")), judgeLine.matches(line):
			settings = append(settings, section+line)
		}
	}
	return settings
}

func packageSettings(content string) []string {
	var manifest map[string]any
	if json.Unmarshal([]byte(content), &manifest) != nil {
		return nil
	}
	scripts, _ := manifest["scripts"].(map[string]any)
	maps.DeleteFunc(scripts, func(name string, _ any) bool { return !judgeScript.matches(name) })
	maps.DeleteFunc(manifest, func(key string, _ any) bool { return !judgeKeys[key] })
	maps.Copy(manifest, scripts)
	settings, err := json.Marshal(manifest)
	if err != nil || len(manifest) == 0 {
		return nil
	}
	return []string{string(settings)}
}
