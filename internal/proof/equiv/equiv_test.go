package equiv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
	"github.com/pawl/pawl/internal/textdiff"
)

// Each file in testdata is one wave. Its comment names the tools that it needs, and a line of the form
// "MARK«old¦new»", with ¶ for a line break, is one patch: = is the same program, ~ the same with other types, ! another
// program, and ? one that the compiler cannot tell.
func TestEachPatchOfAWaveGetsItsOwnAnswer_Slow(t *testing.T) {
	waves, _ := filepath.Glob("testdata/*.txtar")
	for _, wave := range waves {
		t.Run(filepath.Base(wave), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(wave)
			if err != nil {
				t.Fatal(err)
			}
			testkit.Need(t, strings.Fields(string(archive.Comment))...)
			job, wants := waveOf(t, archive)
			answers, err := Judge(t.Context(), job)
			if err != nil {
				t.Fatal(err)
			}
			for i, answer := range answers {
				if got := markOf(answer); got != wants[i][0] {
					t.Errorf("got %c for %s %s", got, wants[i], answer.Unknown)
				}
			}
		})
	}
}

func markOf(answer Answer) byte {
	switch {
	case answer.Unknown != "":
		return '?'
	case !answer.Same:
		return '!'
	case answer.Retyped:
		return '~'
	}
	return '='
}

func waveOf(t *testing.T, archive *txtar.Archive) (job Job, wants []string) {
	before, after, pieces := map[string]string{}, git.Edits{}, map[string][]textdiff.Hunk{}
	marks := map[string][]string{}
	for _, file := range archive.Files {
		var old, fresh []string
		for line := range strings.Lines(string(file.Data)) {
			head, rest, edited := strings.Cut(line, "«")
			if !edited {
				old, fresh = append(old, line), append(fresh, line)
				continue
			}
			edit, tail, _ := strings.Cut(rest, "»")
			was, now, _ := strings.Cut(strings.ReplaceAll(edit, `¶`, "\n"), "¦")
			hunk := textdiff.Hunk{OldStart: len(old), NewStart: len(fresh)}
			old = append(old, textdiff.Lines([]byte(head[:len(head)-1]+was+tail))...)
			fresh = append(fresh, textdiff.Lines([]byte(head[:len(head)-1]+now+tail))...)
			hunk.OldEnd, hunk.NewEnd = len(old), len(fresh)
			pieces[file.Name], marks[file.Name] = append(pieces[file.Name], hunk), append(marks[file.Name], head[len(head)-1:]+" "+file.Name+": "+edit)
		}
		before[file.Name], after[file.Name] = strings.Join(old, ""), []byte(strings.Join(fresh, ""))
	}
	repo := must(git.Open(t.Context(), testkit.Repo(t, before)))
	t.Cleanup(repo.Close)
	base := must(repo.Resolve(t.Context(), "HEAD"))
	tree := must(repo.Write(t.Context(), base, after))
	job.Trees = [2]*git.Files{must(repo.Files(t.Context(), base)), must(repo.Files(t.Context(), tree))}
	job.Changes = must(repo.Diff(t.Context(), base, tree))
	job.Pool = must(checkout.NewPool(t.Context(), repo, checkout.PoolOptions{Dir: t.TempDir()}))
	t.Cleanup(job.Pool.Close)
	for i, change := range job.Changes {
		for _, hunk := range pieces[change.Path] {
			job.Pieces = append(job.Pieces, []Piece{{i, hunk}})
		}
		wants = append(wants, marks[change.Path]...)
	}
	if len(wants) == 0 {
		t.Fatal("the wave has no patch")
	}
	return job, wants
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestACompilerThatFailsCostsOnlyTheAnswer(t *testing.T) {
	bin := t.TempDir()
	testkit.Write(t, bin, map[string]string{"python3": "#!/bin/sh\necho 'Segmentation fault' >&2; exit 139\n"})
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	job, _ := waveOf(t, txtar.Parse([]byte("-- a.py --\nx = ?«'a'¦\"a\"»\n-- a.sh --\necho =«  ¦»hi\n")))
	answers := must(Judge(t.Context(), job))
	if want := []Answer{{Unknown: "python3 failed: Segmentation fault"}, {Same: true}}; !slices.Equal(answers, want) {
		t.Errorf("got %+v, want %+v", answers, want)
	}
}

func FuzzListings(f *testing.F) {
	f.Add("p.F STEXT size=1\n\t0x0000 00000 (a.go:1)\tTEXT\tp.F(SB)\n\t0x0000 c3\n\trel 1+4 t=R_CALL p.F.func1+0\n")
	f.Add("define void @f() {\n  call @f\n}\n!1 = !DIFile(filename: \"a\", directory: \"/\"\n" +
		`!DISubprogram(name: "f", linkageName: "f", scope: !0, file: !1, line: 1`)
	f.Add("Classfile /A.class\n  this_class: #1 // A\n{\n  void f();\n    Code:\n   0: invokedynamic #1,  0 // InvokeDynamic #0:x\n  line 1: 0\n}\n")
	f.Fuzz(func(t *testing.T, listing string) {
		read := func() (codes []string) {
			codes = []string{parseGoListing([]byte(listing)).codeOf("a.go:1", "F"), parseLLVM(listing).codeOf("/a", 1, 1, "f")}
			return append(codes, parseJavap(listing)["A.class "].codeOf(1, 1, "f")...)
		}
		if !slices.Equal(read(), read()) {
			t.Error("one listing gave two digests")
		}
	})
}
