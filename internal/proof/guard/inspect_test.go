package guard

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

// tree is a project in memory.
type tree map[string]string

func (t tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) Read(path string) ([]byte, error) {
	content, ok := t[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(content), nil
}

// TestCases reads each archive in testdata: a project, and a file "cases" of patches to it.
// Blank lines part the cases, whose lines are:
//
//	WANT [change] [linter]: TITLE   WANT is proved, review/OBLIGATION or refused/OBLIGATION
//	in PATH                         the file that the lines below are about
//	diff PATH                       the same for a file of the case's own, whose lines follow: |KEPT, -OLD, +NEW
//	at CODE => RULE: MESSAGE        a cleared finding, on the first line that has CODE
//	-OLD, +NEW                      replaces the first OLD; with no OLD, appends
//	move PATH, delete
func TestCases(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		base := tree{}
		for _, file := range archive.Files {
			base[file.Name] = string(file.Data)
		}
		cases := strings.TrimSpace(base["cases"])
		delete(base, "cases")
		for script := range strings.SplitSeq(cases, "\n\n") {
			header, steps, _ := strings.Cut(script, "\n")
			settings, title, _ := strings.Cut(header, ": ")
			t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar")+"/"+title, func(t *testing.T) {
				words := strings.Fields(settings)
				patch := buildPatch(t, maps.Clone(base), steps)
				patch.BehaviourMayChange, patch.ByLinter = slices.Contains(words, "change"), slices.Contains(words, "linter")
				result := Inspect(patch)
				if got := verdicts(result); !slices.Contains(got, words[0]) || result.Failure != "" {
					t.Errorf("got %v, want %s\n%s%s", got, words[0], describe(result), result.Failure)
				}
				for _, o := range result.Objections {
					if o.Remedy == "" || o.Path == "" || strings.Contains(o.Detail, "%!") {
						t.Errorf("nobody can act on %+v", o)
					}
				}
			})
		}
	}
}

// verdicts lists the gravest objections as the cases write them.
func verdicts(result Result) []string {
	byVerdict := map[string][]string{}
	for _, o := range result.Objections {
		verdict := map[bool]string{true: "review", false: "refused"}[o.Review]
		byVerdict[verdict] = append(byVerdict[verdict], verdict+"/"+o.Obligation)
	}
	for _, verdict := range []string{"refused", "review"} {
		if len(byVerdict[verdict]) > 0 {
			return byVerdict[verdict]
		}
	}
	return []string{"proved"}
}

func describe(result Result) string {
	var out strings.Builder
	for _, o := range result.Objections {
		fmt.Fprintf(&out, "%s: %s:%d: %s\n", o.Obligation, o.Path, o.Line, o.Detail)
	}
	return out.String()
}

func buildPatch(t *testing.T, base tree, steps string) Patch {
	patch := Patch{Base: base}
	var change *git.Change
	lines := strings.Split(steps, "\n")
	take := func(mark string) (text []string) {
		for ; len(lines) > 0 && strings.HasPrefix(lines[0], mark); lines = lines[1:] {
			text = append(text, lines[0][1:])
		}
		return text
	}
	for len(lines) > 0 {
		if old, fresh := take("-"), take("+"); len(old)+len(fresh) > 0 {
			change.After = []byte(replace(t, string(change.After), old, fresh))
			continue
		}
		verb, rest, _ := strings.Cut(lines[0], " ")
		switch lines = lines[1:]; verb {
		case "in":
			patch.Changes = append(patch.Changes, unchanged(base, rest))
			change = &patch.Changes[len(patch.Changes)-1]
		case "diff":
			var after string
			for ; len(lines) > 0 && strings.ContainsAny(lines[0][:1], "|-+"); lines = lines[1:] {
				if lines[0][0] != '+' {
					base[rest] += lines[0][1:] + "\n"
				}
				if lines[0][0] != '-' {
					after += lines[0][1:] + "\n"
				}
			}
			patch.Changes = append(patch.Changes, unchanged(base, rest))
			change = &patch.Changes[len(patch.Changes)-1]
			change.After = []byte(after)
		case "at":
			patch.Targets = append(patch.Targets, locate(t, change, rest))
		case "move":
			change.Path = rest
		case "delete":
			change.After, change.NewMode = nil, 0
		default:
			t.Fatalf("unknown step %q", verb)
		}
	}
	patch.Known = patch.Targets
	patch.Changes = slices.DeleteFunc(patch.Changes, func(c git.Change) bool {
		return c.Path == c.OldPath && c.OldMode == c.NewMode && string(c.Before) == string(c.After)
	})
	return patch
}

func unchanged(base tree, path string) git.Change {
	change := git.Change{Path: path, OldPath: path, NewMode: regularFile}
	if content, exists := base[path]; exists {
		change.Before, change.After, change.OldMode = []byte(content), []byte(content), regularFile
	}
	return change
}

func replace(t *testing.T, content string, old, fresh []string) string {
	from, to := strings.Join(old, "\n"), strings.Join(fresh, "\n")
	if len(old) == 0 {
		return content + to + "\n"
	}
	if !strings.Contains(content, from) {
		t.Fatalf("the file has no %q", from)
	}
	return strings.Replace(content, from, to, 1)
}

func locate(t *testing.T, change *git.Change, step string) finding.Finding {
	code, report, _ := strings.Cut(step, " => ")
	rule, message, _ := strings.Cut(report, ": ")
	above, _, found := strings.Cut(string(change.Before), code)
	if !found {
		t.Fatalf("the file has no %q", code)
	}
	return finding.Finding{
		Rule: rule, Message: cmp.Or(message, rule), Path: change.OldPath,
		Line: 1 + strings.Count(above, "\n"), Column: len(above) - strings.LastIndex(above, "\n"),
	}
}
