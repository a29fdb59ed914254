package declared

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/source"
)

const (
	// unknown stands for a part of a word that is known only when the command runs, and unknownVariable for one in a script.
	unknown         = "\x00"
	unknownVariable = "${UNKNOWN}"
)

var (
	launcher = regexp.MustCompile(`^(npx|pnpx|bunx|npm|pnpm|yarn|bun|uv|uvx|pipx|poetry|pdm|pipenv|hatch|bundle|env|cross-env|time|xargs|` +
		`python[\d.]*|(ba)?sh|run|exec|dlx|tool|--|-m|-y|-s|--(yes|silent|no|no-install|frozen|locked|no-sync|dev|all-extras|all-groups))$`)
	launcherOption = regexp.MustCompile(`^--(group|only-group|extra|with|python|from|package)(=.*)?$`)
	assignment     = regexp.MustCompile(`^\w+=`)
	versionSuffix  = regexp.MustCompile(`(@|==).*`)
)

// script reads the simple commands of a shell script that starts in dir.
func (r *reader) script(script, dir string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return
	}
	var outer []string
	known := variables{}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			if last := len(outer) - 1; outer[last] != "" {
				dir = outer[last]
			}
			outer = outer[:len(outer)-1]
			return true
		case *syntax.Subshell, *syntax.CmdSubst:
			outer = append(outer, dir) // A cd within it ends with it.
			return true
		case *syntax.DeclClause:
			known.assign(node.Args)
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				known.assign(node.Assigns)
			}
			dir = r.call(node, dir, known)
		}
		outer = append(outer, "")
		return true
	})
}

// call reads one simple command, and returns the folder that the next runs in.
func (r *reader) call(call *syntax.CallExpr, dir string, known variables) string {
	var words []string
	for _, assign := range call.Assigns {
		if assign.Value != nil {
			words = append(words, assign.Name.Value+"="+known.literal(assign.Value.Parts))
		}
	}
	for _, word := range call.Args {
		words = append(words, r.expand(word, dir, known)...)
	}
	if len(words) == 2 && words[0] == "cd" {
		if strings.Contains(words[1], unknown) {
			return r.dir // Scripts do this to get to the project's top.
		}
		return path.Join(dir, words[1])
	}
	r.add(Command{Dir: dir, Words: words})
	return dir
}

// add keeps a command, without its launchers. For a shell script of the project, it keeps the commands in that.
func (r *reader) add(c Command) {
	c.File, c.Task = r.file, r.task
	launched := false
	for ; len(c.Words) > 0; c.Words = c.Words[1:] {
		word := c.Words[0]
		switch {
		case assignment.MatchString(word):
			c.Env = append(c.Env, word)
		case len(c.Words) > 1 && launcherOption.MatchString(word) && !strings.Contains(word, "="),
			len(c.Words) > 1 && word == "go" && (c.Words[1] == "run" || c.Words[1] == "tool"):
			c.Words = c.Words[1:]
		case launcher.MatchString(path.Base(word)), launcherOption.MatchString(word), word == unknown:
			launched, c.Inexact = true, c.Inexact || word == "xargs"
		case launched && r.tasks[word] && word != r.task, r.follow(path.Join(c.Dir, word), c.Dir):
			return
		default:
			c.Words = append([]string{versionSuffix.ReplaceAllString(path.Base(word), "")}, c.Words[1:]...)
			c.Inexact = c.Inexact || strings.Contains(strings.Join(c.Words, ""), unknown)
			r.commands = append(r.commands, c)
			return
		}
	}
}

func (r *reader) follow(name, dir string) bool {
	content := r.content(name)
	if content == "" || source.LanguageOf(name, []byte(content)) != source.Shell {
		return false
	}
	if !r.followed[name] {
		r.followed[name] = true
		r.script(content, dir)
	}
	return true
}

// expand returns what the shell makes of a word: nothing for the caller's own arguments, and files for a bare glob.
func (r *reader) expand(word *syntax.Word, dir string, known variables) []string {
	if written := word.Lit(); strings.ContainsAny(written, "*?") && !strings.HasPrefix(written, "-") {
		var matches []string
		for _, name := range r.entries(dir) {
			if doublestar.MatchUnvalidated(path.Clean(written), name) {
				matches = append(matches, name)
			}
		}
		if len(matches) > 0 {
			return matches
		}
	}
	value := known.literal(word.Parts)
	if _, bare := word.Parts[0].(*syntax.ParamExp); bare || value == "" {
		return strings.Fields(value)
	}
	return []string{value}
}

// entries lists the files and folders below dir, as named from it.
func (r *reader) entries(dir string) []string {
	names, listed := r.listed[dir]
	if listed {
		return names
	}
	for _, name := range r.files.Paths() {
		if dir != "." {
			var below bool
			if name, below = strings.CutPrefix(name, dir+"/"); !below {
				continue
			}
		}
		for ; name != "." && !strings.HasPrefix(name, "."); name = path.Dir(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	r.listed[dir] = slices.Compact(names)
	return r.listed[dir]
}

var escaped = regexp.MustCompile(`\\(.)`)

// variables hold what a script has last given to each name.
type variables map[string]string

func (v variables) assign(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		if assign.Name == nil || assign.Naked {
			continue
		}
		value := ""
		if assign.Value != nil {
			value = v.literal(assign.Value.Parts)
		}
		if assign.Append || assign.Array != nil || len(value) > maxRecipe {
			value = unknown
		}
		v[assign.Name.Value] = value
	}
}

func (v variables) value(of *syntax.ParamExp) string {
	if of.Param == nil {
		return unknown
	}
	plain := of.Exp == nil && of.Repl == nil && of.Slice == nil && !of.Length && !of.Excl
	if value, set := v[of.Param.Value]; set && plain || of.Param.Value == "@" {
		return value
	}
	return unknown
}

func (v variables) literal(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(escaped.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			word.WriteString(strings.ReplaceAll(part.Value, unknownVariable, unknown))
		case *syntax.DblQuoted:
			word.WriteString(v.literal(part.Parts))
		case *syntax.ParamExp:
			word.WriteString(v.value(part))
		default:
			word.WriteString(unknown)
		}
	}
	return word.String()
}
