package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/check/preset"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/text"
)

var (
	configFlag = regexp.MustCompile(`^(-c|-f|-r|-R|--?(config|conf|rcfile|config-file|config-path|rule|rules|rulesdir|ruleset|project|ignore-path|baseline))$`)
	// interpreter matches programs whose first operand is the code to run, or the report itself.
	interpreter = regexp.MustCompile(`^((ba|da|k|z)?sh|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|pwsh|source|\.|cat|run)$`)
	wrapper     = regexp.MustCompile(`^(env|exec|command|time|nice|xargs|npx|uv|poetry|go|\w+=.*|-.*)$`)
	// taskFiles hold the commands of the task runners.
	taskFiles = map[string][]string{
		"make": {"Makefile", "makefile", "GNUmakefile"}, "just": {"justfile", "Justfile"}, "task": {"Taskfile.yml"},
		"npm": {"package.json"}, "pnpm": {"package.json"}, "yarn": {"package.json"},
	}
	pathWord    = regexp.MustCompile(`[^\s"',\[\]]+`)
	globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)
)

// findConfig returns globs of the files that decide what the checks report.
func (s *Suite) findConfig(files *git.Files) []string {
	named := map[string]bool{BaselineFile: true}
	for _, c := range s.checks {
		for _, name := range configArguments(files, c.dir, c.args) {
			named[name] = true
		}
		findScripts(files, c.dir, c.script, named)
		findScripts(files, c.dir, c.fixer, named)
	}
	for _, r := range s.rules {
		findScripts(files, ".", r.Command, named)
	}
	for _, linter := range s.linters() {
		findIncludes(files, linter, named)
	}
	var globs []string
	for name := range named {
		globs = append(globs, globEscaper.Replace(name))
	}
	for _, linter := range s.linters() {
		patterns := slices.Clone(linter.Config)
		for _, formatter := range linter.Companions() {
			patterns = append(patterns, formatter.Config...)
		}
		for _, pattern := range patterns {
			globs = append(globs, "**/"+pattern)
		}
	}
	return globs
}

// findIncludes adds what a linter's config files take in, and what that takes in.
func findIncludes(files *git.Files, linter *preset.Linter, named map[string]bool) {
	if linter.Includes.Regexp == nil {
		return
	}
	pending := slices.DeleteFunc(slices.Clone(files.Paths()), func(name string) bool {
		return !named[name] && !linter.IsMarker(files, name) && !matchesAny(linter.Config, path.Base(name))
	})
	for ; len(pending) > 0; pending = pending[1:] {
		content, _ := files.Read(pending[0])
		for _, match := range linter.Includes.FindAllStringSubmatch(text.Decode(content), -1) {
			for _, word := range pathWord.FindAllString(match[1], -1) {
				for _, ending := range []string{"", ".js", ".json"} {
					name := path.Join(path.Dir(pending[0]), word+ending)
					if !named[name] && !preset.Within(name, pending[0]) && files.ID(name) != "" {
						named[name], pending = true, append(pending, name)
					}
				}
			}
		}
	}
}

// configArguments returns the files and folders of the project that flags such as --config name.
func configArguments(files *git.Files, dir string, args []string) []string {
	var names []string
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		name := path.Join(dir, value)
		// To grep, -r and -c are followed by the very code that it reads.
		isCode := len(flag) == len("-c") && (files.IsDir(name) || source.LanguageOf(name, nil) != source.Other && !strings.Contains(name, "conf"))
		if configFlag.MatchString(flag) && name != dir && files.ID(name) != "" && !isCode {
			names = append(names, name)
		}
	}
	return names
}

// findScripts adds the files that a shell script runs or takes its config from, but not those that it merely reads.
func findScripts(files *git.Files, dir, script string, named map[string]bool) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return
	}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		words := make([]string, len(call.Args))
		for i, word := range call.Args {
			words[i] = literal(word.Parts)
		}
		for _, name := range append(programs(dir, words), configArguments(files, dir, words)...) {
			if named[name] || name == dir || files.ID(name) == "" {
				continue
			}
			named[name] = true
			if content, _ := files.Read(name); source.LanguageOf(name, content) == source.Shell {
				findScripts(files, dir, text.Decode(content), named)
				findScripts(files, path.Dir(name), text.Decode(content), named)
			}
		}
		return true
	})
}

// programs returns the paths that a simple command may run.
func programs(dir string, words []string) []string {
	var names []string
	interpreted := false
	for _, word := range words {
		switch {
		case interpreter.MatchString(path.Base(word)):
			interpreted = true
		case wrapper.MatchString(word):
		case interpreted || strings.Contains(word, "/"):
			return append(names, path.Join(dir, word))
		default:
			for _, name := range taskFiles[word] {
				names = append(names, path.Join(dir, name))
			}
			return names
		}
	}
	return names
}

// literal returns a word without its quotes and expansions: "$(dirname "$0")/rules.py" gives "/rules.py".
func literal(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(part.Value)
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(literal(part.Parts))
		}
	}
	return word.String()
}
