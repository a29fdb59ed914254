package check

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/declared"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
)

// A survey is what a project's own files say of its linters.
type survey struct {
	files    *git.Files
	commands map[string][]declared.Command
}

func newSurvey(files *git.Files) *survey {
	return &survey{files: files, commands: map[string][]declared.Command{}}
}

// uses returns how the project runs a linter in dir, going by the files there and at its top.
func (s *survey) uses(linter *preset.Linter, dir string) []use {
	var all []declared.Command
	for _, folder := range slices.Compact([]string{dir, "."}) {
		if _, read := s.commands[folder]; !read {
			s.commands[folder] = declared.Read(s.files, folder)
		}
		all = append(all, s.commands[folder]...)
	}
	return usesOf(s.files, linter, dir, all)
}

// A detection is a linter that the project uses in some folders.
type detection struct {
	preset.Detection
	// optional and guessed are as for a check.
	optional, guessed bool
}

// detect returns the linters that the project configures or says that it runs. alone says that it has no house rules.
func (s *survey) detect(alone bool) []detection {
	configured := preset.Detect(s.files)
	var found, fallbacks []detection
	for _, linter := range preset.Linters() {
		d := detection{Detection: preset.Detection{Linter: linter}, optional: true}
		i := slices.IndexFunc(configured, func(c preset.Detection) bool { return c.Linter == linter })
		runsAtTop := len(s.uses(linter, ".")) > 0 && slices.Contains(linter.Dirs(s.files), ".")
		switch {
		case i >= 0:
			d = detection{configured[i], linter.Optional, linter.Guess}
			// Another takes the place of a tool that is only configured, not of one that the project goes on running.
			replaced := len(d.Dirs) == 0
			if runsAtTop && (replaced && linter.Optional || !replaced && linter.Module == "" && !linter.Types) {
				d.Dirs = []string{"."}
			}
		case runsAtTop:
			d.Dirs = []string{"."}
		case linter.BySources:
			d.Dirs, d.guessed = []string{"."}, true
			if some, directed := s.sourcesOf(linter); !directed {
				if some {
					fallbacks = append(fallbacks, d)
				}
				continue
			}
		default:
			continue
		}
		found = append(found, d)
	}
	if alone && len(found) == 0 {
		return fallbacks
	}
	return found
}

// sourcesOf reports whether the project has sources for a linter besides its tests, and whether one holds a directive of it.
func (s *survey) sourcesOf(linter *preset.Linter) (some, directed bool) {
	for _, name := range (&check{dir: ".", linter: linter}).sources(s.files) {
		content, _ := s.files.Read(name)
		if some = some || !source.IsTest(name); linter.HasDirective(content) {
			return true, true
		}
	}
	return some, false
}

// checksOf returns a linter's checks in a folder: as c has it if that has arguments, and else as the project runs it.
func (s *survey) checksOf(c check, linter *preset.Linter, dir string) []*check {
	uses := s.uses(linter, dir)
	if len(c.args) > 0 || len(uses) == 0 {
		return []*check{c.using(s.files, linter, dir)}
	}
	chosen := []use{foremost(s.files, uses)}
	if linter.EachUse {
		chosen = append([]use{{program: chosen[0].program}}, uses...)
	}
	var checks []*check
	for _, u := range chosen {
		if slices.ContainsFunc(checks, func(other *check) bool { return slices.Equal(other.args, u.args) }) {
			continue
		}
		c.args, c.program, c.hook = u.args, u.program, u.Hook
		c.env = slices.DeleteFunc(slices.Clone(u.Env), func(setting string) bool {
			name, _, _ := strings.Cut(setting, "=")
			return !slices.Contains(linter.Env, name)
		})
		checks = append(checks, c.using(s.files, linter, dir))
	}
	return checks
}
