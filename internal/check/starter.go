package check

import (
	"slices"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
)

// Detect returns the entries for pawl.yaml that stand for what would run without one, and those
// for tools that the project configures but that would not run. missing is from Suite.Missing.
func Detect(files *git.Files, missing map[string]error) (active, idle []config.Check) {
	for _, found := range newSurvey(files).detect(true) {
		linter := found.Linter
		entries := []config.Check{{Use: linter.Name}}
		if len(found.Dirs) > 0 && !slices.Equal(found.Dirs, linter.Dirs(files)) {
			entries = nil
			for _, dir := range found.Dirs {
				entries = append(entries, config.Check{Use: linter.Name, Dir: dir})
			}
		}
		if len(found.Dirs) == 0 || found.optional && missing[linter.Name] != nil {
			idle = append(idle, entries...)
		} else {
			active = append(active, entries...)
		}
	}
	return active, idle
}
