package declared

import (
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

func FuzzReaders(f *testing.F) {
	repo, err := git.Open(f.Context(), testkit.Repo(f, map[string]string{"a.sh": "sh a.sh; lint *"}))
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(repo.Close)
	tree, _ := repo.Resolve(f.Context(), "HEAD")
	files, err := repo.Files(f.Context(), tree)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		`{"scripts": {"a": "(cd x; npx --from) && A= ./a.sh"}}`, "A = $(A) $(A)\nall:\n\t$(A)", "[testenv]\ncommands = a {posargs:b} {c}",
		"[env.a]\ncommands = [[], [1, {replace = 'posargs'}]]", "repos: [{hooks: [{id: a, exclude: '(?x)('}]}]", "<project><build>",
		"def a(s):\n  session.run('b', *c, d=1)", "a b:\n  @c {{d}}", "jobs: {a: {steps: [{run: 'A=$A$A; b $A'}]}}", "[tool.a.tasks]\nb = [{cmd = 'c'}]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, kind := range readers {
			r := &reader{files: files, dir: ".", followed: map[string]bool{}, listed: map[string][]string{}}
			kind.read(r, content)
			for _, command := range r.commands {
				if len(command.Words) == 0 {
					t.Errorf("%v gives a command with no program", kind.names)
				}
			}
		}
	})
}
