package guard

import (
	goflag "flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/git"
)

var rounds = goflag.Int("rounds", 1200, "how many damaged files to inspect")

func sampleFiles(t testing.TB) []txtar.File {
	archives, _ := filepath.Glob("testdata/projects/*.txtar")
	var files []txtar.File
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if file.Name == "cases" {
				files = append(files, filesOfCases(string(file.Data))...)
			} else {
				files = append(files, file)
			}
		}
	}
	return files
}

var ownFile = regexp.MustCompile(`(?m)^diff (.+)\n((?:[|+-].*\n)+)`)

// filesOfCases gives each file that a case brings, with its old and its new lines.
func filesOfCases(cases string) (files []txtar.File) {
	for _, match := range ownFile.FindAllStringSubmatch(cases, -1) {
		file := txtar.File{Name: match[1]}
		for line := range strings.Lines(match[2]) {
			file.Data = append(file.Data, line[1:]...)
		}
		files = append(files, file)
	}
	return files
}

// oneOfEachFamily are rules that lead to every check of a target.
var oneOfEachFamily = strings.Fields("errcheck S307 assign D103 S110 C901 F821 SC2317 unparam T201 E722 B006 SIM115 prefer-const B018 unconvert UP006 other")

// patchOf claims that a finding on every line was cleared, and one outside the file too.
func patchOf(name, before, after string, seed int) Patch {
	patch := Patch{
		Base: tree{name: before}, BehaviourMayChange: seed%5 == 0, ByLinter: seed%7 == 0,
		Changes: []git.Change{{Path: name, Before: []byte(before), After: []byte(after), OldMode: regularFile, NewMode: regularFile}},
	}
	for i, line := range strings.Split("\n"+before, "\n") {
		rule := oneOfEachFamily[(i+seed)%len(oneOfEachFamily)]
		patch.Targets = append(patch.Targets, finding.Finding{Rule: rule, Path: name, Line: i, Column: seed % 9, Message: strings.TrimSpace(line)})
	}
	return patch
}

func checkRead(t *testing.T, name, before, after string, seed int) {
	patch := patchOf(name, before, after, seed)
	if first, second := Read(patch), Read(patch); slices.ContainsFunc(first.Objections, func(o Objection) bool { return o.Undecided }) {
		t.Fatal(describe(first))
	} else if !reflect.DeepEqual(first.Objections, second.Objections) {
		t.Fatalf("two answers for one patch:\n%s\n%s", describe(first), describe(second))
	}
}

func TestDamagedFilesGetOneAnswer(t *testing.T) {
	files := sampleFiles(t)
	random := rand.New(rand.NewPCG(3, 4))
	damage := func(code string) string {
		words := strings.SplitAfter(code, []string{"\n", "\n", " "}[random.IntN(3)])
		for range 1 + random.IntN(3) {
			words[random.IntN(len(words))] = []string{"", words[random.IntN(len(words))]}[random.IntN(2)]
		}
		return strings.Join(words, "")
	}
	for seed := range *rounds {
		file := files[random.IntN(len(files))]
		before, after := string(file.Data), damage(string(file.Data))
		if seed%3 == 0 {
			before, after = after, before
		}
		if !t.Run("", func(t *testing.T) { t.Log(file.Name, "\n", after); checkRead(t, file.Name, before, after, seed) }) {
			return
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range sampleFiles(f) {
		f.Add(file.Name, string(file.Data), string(file.Data[len(file.Data)/2:]), uint8(1))
	}
	f.Fuzz(func(t *testing.T, name, before, after string, seed uint8) {
		checkRead(t, name, before, after, int(seed))
	})
}

// manyEdits mends n findings in one function and in n small ones, in code and in a test, and n in a script.
func manyEdits(n int) Patch {
	patch := Patch{Base: tree{}}
	for _, name := range []string{"big.js", "big.test.js"} {
		var before strings.Builder
		before.WriteString("test('all', function (t) {\n")
		for i := range 2 * n {
			line := fmt.Sprintf("var v%d = 'text %d' + load(%d); t.equal(v%d, 'is' + %d);", i, i, i, i, i)
			if i == n {
				line = "}); " + line
			} else if i > n {
				line = fmt.Sprintf("function f%d(t, spare) { %s }", i, line)
			}
			before.WriteString(line + "\n")
			patch.Targets = append(patch.Targets,
				finding.Finding{Rule: "prefer-template", Path: name, Line: i + 2, Message: "Use a template instead."},
				finding.Finding{Rule: "no-unused-vars", Path: name, Line: i + 2, Message: "'spare' is defined but never used."})
		}
		after := strings.NewReplacer("var ", "const ", "'is' + ", "`is` + ", ", spare", "", "' + load", "${load", "'text", "`text", "); t.", ")}`; t.").Replace(before.String())
		patch.Changes = append(patch.Changes, git.Change{Path: name, Before: []byte(before.String()), After: []byte(after), OldMode: regularFile, NewMode: regularFile})
	}
	var script strings.Builder
	for i := range n {
		fmt.Fprintf(&script, "cp -r $a out%d\n", i)
		patch.Targets = append(patch.Targets, finding.Finding{Rule: "SC2086", Path: "big.sh", Line: i + 1, Message: "Double quote to prevent globbing."})
	}
	quoted := strings.ReplaceAll(script.String(), "$a", `"$a"`)
	patch.Changes = append(patch.Changes, git.Change{Path: "big.sh", Before: []byte(script.String()), After: []byte(quoted), OldMode: regularFile, NewMode: regularFile})
	return patch
}

func TestThousandsOfHonestEditsPass(t *testing.T) {
	if result := Read(manyEdits(1000)); len(result.Objections) > 0 {
		t.Fatal(result.Objections[0])
	}
}

// BenchmarkGrowth reports what ten times the edits cost; 10 is linear.
func BenchmarkGrowth(b *testing.B) {
	took := func(patch Patch) float64 {
		started := time.Now()
		Read(patch)
		return time.Since(started).Seconds()
	}
	small, large := manyEdits(500), manyEdits(5000)
	var smallTime, largeTime float64
	for b.Loop() {
		smallTime, largeTime = smallTime+took(small), largeTime+took(large)
	}
	b.ReportMetric(largeTime/smallTime, "x-cost-of-10x-edits")
}

type faultyFiles struct{ tree }

func (faultyFiles) Read(string) ([]byte, error) { panic("out of order") }

func TestAFaultInReadingIsReported(t *testing.T) {
	patch := patchOf("a.go", "package a\n", "package a\n\nvar x = 1\n", 1)
	patch.Base = faultyFiles{}
	if got := describe(Read(patch)); !strings.Contains(got, "could not read the patch: out of order") {
		t.Errorf("the failure is %q", got)
	}
}
