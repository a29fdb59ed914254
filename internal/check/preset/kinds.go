package preset

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/finding"
)

// changeRules holds, for each tool, the ids in its file in kinds/: the rules that cannot be satisfied unless the compiled
// program changes. A rule whose honest fix may compile the same (types, names, comments, dead code) does not belong there.
var changeRules = sync.OnceValue(func() map[string]map[string]bool {
	tools := map[string]map[string]bool{}
	names, _ := fs.Glob(data, "kinds/*.txt")
	for _, name := range names {
		content, _ := data.ReadFile(name)
		ids := map[string]bool{}
		for line := range strings.Lines(string(content)) {
			line, _, _ = strings.Cut(line, "#")
			for _, id := range strings.Fields(line) {
				ids[id] = true
			}
		}
		tools[plainName(strings.TrimSuffix(path.Base(name), ".txt"))] = ids
	}
	return tools
})

// KindOf returns the kind of a tool's rule. A rule with a sub-rule is itself a tool, as gosec is within golangci-lint.
func KindOf(tool, rule, subRule string) finding.Kind {
	if changeRules()[plainName(tool)][rule] || subRule != "" && changeRules()[plainName(rule)][subRule] {
		return finding.Change
	}
	return finding.Keep
}
