package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/check/declared"
	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/git"
)

var (
	// pathFlag is followed by a path that is its value, and no target.
	pathFlag = regexp.MustCompile(`^(-[cpPrRiIo]|--?[\w-]*(config|conf|rc|ignore|exclude|project|rules?|ruleset|paths?|pattern|dir|file|` +
		`location|executable|package|module|relative-to|require|output))$`)
	switchFlag = regexp.MustCompile(`^--(no|force|with)-`)
	// ownFlag is about fixing, printing, caching or which changes to look at, all of which pawl decides.
	ownFlag = regexp.MustCompile(`^(-[foqvw]|--?(no-?)?(fix.*|auto-?correct.*|write|unsafe.*|apply.*|diff|format|formatter|reporter|out(put)?.*|` +
		`message-format|msg-template|max-(warnings|diagnostics|issues-per-linter|same-issues)|cache.*|exit-.*|deny-warnings|error-on-warnings|` +
		`quiet|silent|verbose|colou?rs?|pretty|statistics|count|benchmark|show-.*|tee|score|reports|timeout|staged|changed|since|new.*|` +
		`install-types|non-interactive|junit-xml|noEmit|incremental))(=.*)?$`)

	lintTask  = regexp.MustCompile(`(?i)^(testenv:)?(lint|check|type-?check|types?|typing|style)$`)
	checkTask = regexp.MustCompile(`(?i)lint|check|typ(e|ing)|test|style|flake|mypy`)
	otherTask = regexp.MustCompile(`(?i)fix|format|watch|staged|build|doc`)
)

// targetsIn returns the arguments that say what to read.
func targetsIn(files *git.Files, dir string, args []string) []string {
	var targets []string
	for i, arg := range args {
		if arg == "--" {
			break
		}
		isValue := i > 0 && takesPath(args[i-1])
		if !isValue && isTarget(files, dir, arg) {
			targets = append(targets, arg)
		}
	}
	return targets
}

func takesPath(flag string) bool { return pathFlag.MatchString(flag) && !switchFlag.MatchString(flag) }

func isTarget(files *git.Files, dir, word string) bool {
	if word == "" || word[0] == '-' {
		return false
	}
	isGlob := strings.Contains(word, "*") && strings.ContainsAny(word, "./")
	return isGlob || strings.HasSuffix(word, "/...") || files.ID(path.Join(dir, word)) != ""
}

// A use is one way in which a project says that it runs a linter.
type use struct {
	declared.Command
	program string
	args    []string
}

// usesOf returns the commands that lint with a linter in dir, with the arguments that pawl can take over.
func usesOf(files *git.Files, linter *preset.Linter, dir string, commands []declared.Command) []use {
	var uses []use
	for _, command := range commands {
		program, args, ok := linter.Recognise(command.Words)
		if !ok || command.Dir != dir {
			continue
		}
		if command.InCI && len(uses) > 0 && !uses[0].InCI {
			break // What developers run has the say.
		}
		if command.InCI && len(linter.Passed) > 0 {
			// A build tool's own arguments are about the job's toolchain and features.
			args = args[slices.Index(append(slices.Clone(args), "--"), "--"):]
		}
		u := use{Command: command, program: program}
		if u.args, ok = usable(files, linter, dir, args); !ok || command.Inexact {
			u.args, u.Inexact = nil, true
		}
		if command.Hook != nil && !command.Hook.OwnArgs {
			u.args = append(u.args, linter.HookArgs...)
		}
		uses = append(uses, u)
	}
	return uses
}

// usable drops the arguments that pawl sets itself. It fails for a path that the project does not have.
func usable(files *git.Files, linter *preset.Linter, dir string, args []string) (kept []string, ok bool) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		isFlag, afterFlag := strings.HasPrefix(arg, "-"), i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		switch {
		case arg == "--":
			return append(kept, args[i:]...), true
		case isFlag && (ownFlag.MatchString(arg) || linter.Drops.Matches(arg) || slices.Contains(linter.Command, arg)):
			valued := i+1 < len(args) && !strings.Contains(arg, "=") && !strings.HasPrefix(args[i+1], "-")
			if valued && (takesPath(arg) || !isTarget(files, dir, args[i+1])) {
				i++
			}
		case isFlag, afterFlag, isTarget(files, dir, arg), strings.Contains(arg, ":check@"):
			kept = append(kept, arg)
		default:
			return nil, false
		}
	}
	return kept, true
}

// foremost returns the use that stands for the project's linting: that of its most telling file and task, with the
// targets of the like ones beside it.
func foremost(files *git.Files, uses []use) use {
	rank := func(u use) int {
		switch {
		case u.Inexact:
			return 4
		case otherTask.MatchString(u.Task):
			return 3
		case u.File != uses[0].File || !checkTask.MatchString(u.Task):
			return 2
		case !lintTask.MatchString(u.Task):
			return 1
		}
		return 0
	}
	best := slices.MinFunc(uses, func(a, b use) int { return rank(a) - rank(b) })
	flags, targets := best.split(files)
	for _, u := range uses {
		ownFlags, own := u.split(files)
		if u.File != best.File || rank(u) > max(rank(best), 1) || !slices.Equal(flags, ownFlags) {
			continue
		}
		if len(own) == 0 || len(targets) == 0 {
			best.args = flags // One of them reads everything.
			return best
		}
		best.args = slices.Concat(best.args, slices.DeleteFunc(own, func(target string) bool { return slices.Contains(best.args, target) }))
	}
	return best
}

func (u use) split(files *git.Files) (flags, targets []string) {
	targets = targetsIn(files, u.Dir, u.args)
	return withoutTargets(u.args, targets), targets
}

func withoutTargets(args, targets []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return slices.Contains(targets, arg) })
}
