package testrun

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/source"
)

// bashTrace is read by each bash that starts. It sends the shell's own trace to a file for that process and test.
// Of bats's many scripts, only the one that runs a test is traced.
const bashTrace = `case $0 in */bats-exec-test) ;; */bats-core/bats* | */bin/bats) return ;; esac
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 403)) || return 0
[[ $0 != */bats-exec-test ]] || BATS_TEST_NUMBER=${*: -2:1}
eval 'exec {BASH_XTRACEFD}>>"$PAWL_TRACE.${BATS_TEST_NUMBER-0}.$$.trace"' || return 0
echo "$PWD" >&"$BASH_XTRACEFD"
PS4='+@${BASH_SOURCE-}@${LINENO}@ '
set -x
`

// withBashTrace has bash log the commands that it runs, to files named LABEL.TEST.PROCESS.trace.
func withBashTrace(a *attempt, command proc.Command, label string) (proc.Command, error) {
	command.Env = slices.Concat(command.Env, []string{"BASH_ENV=" + a.outFile("trace.bash"), "PAWL_TRACE=" + a.outFile("%s", label)})
	return command, os.WriteFile(a.outFile("trace.bash"), []byte(bashTrace), 0o600)
}

// A hit is a command that bash ran: its line, and its first word.
type hit struct {
	line int
	word string
}

var tracedCommand = regexp.MustCompile(`^\++@(.+?)@(\d+)@ '?(\[\[?|\(\(|[^\s'=+\[]*)`)

// bashHits reads the traces whose names start as a glob says. It leaves out the tests' own scripts.
func (a *attempt) bashHits(glob string) map[string]map[hit]bool {
	hits := map[string]map[hit]bool{}
	a.eachOut(glob+".trace", func(content []byte) {
		dir, content, _ := bytes.Cut(content, []byte("\n"))
		names := map[string]string{}
		for line := range bytes.Lines(content) {
			script, _, _ := bytes.Cut(bytes.TrimLeft(line, "+@"), []byte("@"))
			if name, known := names[string(script)]; known && name == "" {
				continue
			}
			match := tracedCommand.FindSubmatch(line)
			if match == nil {
				continue
			}
			name, known := names[string(match[1])]
			if !known {
				name = a.tracedScript(string(dir), string(match[1]))
				names[string(match[1])] = name
			}
			if number, _ := strconv.Atoi(string(match[2])); name != "" {
				if hits[name] == nil {
					hits[name] = map[hit]bool{}
				}
				hits[name][hit{number, string(match[3])}] = true
			}
		}
	})
	return hits
}

// tracedScript returns the project's file that a shell, started in dir, knew by this name, or "".
func (a *attempt) tracedScript(dir, name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	rel, inside := disk.Relative(a.checkout.Root, filepath.Clean(name))
	if inside {
		rel, inside = disk.Relative(a.checkout.Dir, disk.RealPath(filepath.Join(a.checkout.Dir, rel)))
	}
	if rel = filepath.ToSlash(rel); !inside || a.checkout.Files.Mode(rel) == 0 || source.IsTest(rel) || slices.Contains(a.named, rel) {
		return ""
	}
	return rel
}

func (a *attempt) addHits(hits map[string]map[hit]bool) {
	for name, more := range hits {
		if a.hits[name] == nil {
			a.hits[name] = map[hit]bool{}
		}
		maps.Copy(a.hits[name], more)
	}
}

// coverBash turns the hits into lines. A line has run only if each command on it has.
func coverBash(a *attempt) {
	for name, hits := range a.hits {
		content, _ := a.checkout.Files.Read(name)
		file, err := syntax.NewParser().Parse(bytes.NewReader(content), name)
		if err != nil {
			continue
		}
		words := map[int][]string{}
		for h := range hits {
			words[h.line] = append(words[h.line], h.word)
		}
		lines := map[int]bool{}
		for node := range syntax.Preorder(file) {
			word, first, last := tracedAs(node)
			ran := false
			// Which of a command's lines bash names differs by version, and in a substitution may be another's.
			for line := first; first > 0 && line <= last; line++ {
				ran = ran || slices.Contains(words[line], word) || word == "" && len(words[line]) > 0
			}
			for line := first; first > 0 && line <= last; line++ {
				others, known := lines[line]
				lines[line] = ran && (others || !known)
			}
		}
		a.Coverage[name] = lines
	}
}

// tracedAs returns the word with which a command's trace starts, or "" if that is known only when it runs, and
// its lines. They are 0 for what is no command.
func tracedAs(node syntax.Node) (word string, first, last int) {
	statement, ok := node.(*syntax.Stmt)
	if !ok {
		return "", 0, 0
	}
	end := statement.End()
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if len(command.Args) == 0 {
			word = command.Assigns[0].Name.Value
		} else if word = command.Args[0].Lit(); word != "[" && strings.ContainsAny(word, `\=+[~*`) {
			word = ""
		}
	case *syntax.DeclClause:
		word = command.Variant.Value
	case *syntax.TestClause:
		word = "[["
	case *syntax.ArithmCmd:
		word = "(("
	case *syntax.CaseClause:
		word, end = "case", command.Word.End()
	case *syntax.ForClause:
		end = command.Loop.End()
	default:
		return "", 0, 0
	}
	return word, int(statement.Pos().Line()), int(end.Line())
}
