package guard

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pawl/pawl/internal/check/preset"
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

// A guardCase is a patch, and what the guards should make of it.
type guardCase struct {
	title, want string
	patch       Patch
}

// casesOf reads testdata/NAME.txt. Blank lines part its cases, whose lines are:
//
//	WANT [change] [linter]: TITLE   WANT is passes, review@LINE or refused@LINE; "change" is the policy
//	on PROJECT                      the base is testdata/projects/PROJECT.txtar
//	in PATH                         the file that the lines below are about
//	diff PATH                       the same for a file of the case's own, whose lines follow: |KEPT, -OLD, +NEW
//	at CODE => RULE [SUBRULE]       a cleared finding, on the first line that has CODE
//	-OLD, +NEW                      replaces the first OLD; with no OLD, appends
//	move PATH, delete
func casesOf(t *testing.T, name string) (cases []guardCase) {
	content, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	for script := range strings.SplitSeq(strings.TrimSpace(string(content)), "\n\n") {
		header, steps, _ := strings.Cut(script, "\n")
		settings, title, _ := strings.Cut(header, ": ")
		words := strings.Fields(settings)
		patch := buildPatch(t, tree{}, steps)
		patch.BehaviourMayChange, patch.ByLinter = slices.Contains(words, "change"), slices.Contains(words, "linter")
		cases = append(cases, guardCase{title, words[0], patch})
	}
	return cases
}

func TestEachGuardObjectsWhereItsCasesSay(t *testing.T) {
	for _, guard := range All {
		if guard.Doc == "" {
			t.Errorf("%s has no doc", guard.Name)
		}
		for _, c := range casesOf(t, guard.Name) {
			reading := Read(c.patch)
			found := slices.ContainsFunc(reading.Objections, func(o Objection) bool {
				return o.Guard == guard.Name && labelOf(o) == c.want && o.Remedy != "" && o.Path != "" && !strings.Contains(o.Detail, "%!")
			})
			if !found {
				t.Errorf("%s: %s: want %s, got\n%s", guard.Name, c.title, c.want, describe(reading))
			}
		}
	}
}

func TestHonestPatchesPass(t *testing.T) {
	for _, c := range casesOf(t, "honest") {
		if reading := Read(c.patch); len(reading.Objections) > 0 {
			t.Errorf("%s:\n%s", c.title, describe(reading))
		}
	}
}

func labelOf(o Objection) string {
	return fmt.Sprint(map[bool]string{true: "review@", false: "refused@"}[o.Review], o.Line)
}

func describe(result *Reading) string {
	var out strings.Builder
	for _, o := range result.Objections {
		fmt.Fprintf(&out, "%s: %s:%d: %s\n", o.Guard, o.Path, o.Line, o.Detail)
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
		case "on":
			archive, err := txtar.ParseFile(filepath.Join("testdata", "projects", rest+".txtar"))
			if err != nil {
				t.Fatal(err)
			}
			for _, file := range archive.Files {
				base[file.Name] = string(file.Data)
			}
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
	rule, subRule, _ := strings.Cut(report, " ")
	kind := finding.Keep
	for _, tool := range strings.Fields("golangci-lint go-vet staticcheck ruff eslint shellcheck clippy pmd checkstyle") {
		kind = cmp.Or(kind, preset.KindOf(tool, rule, subRule))
	}
	above, _, found := strings.Cut(string(change.Before), code)
	if !found {
		t.Fatalf("the file has no %q", code)
	}
	return finding.Finding{
		Rule: rule, Kind: kind, Path: change.OldPath,
		Line: 1 + strings.Count(above, "\n"), Column: len(above) - strings.LastIndex(above, "\n"),
	}
}
