package deps

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

func TestRead(t *testing.T) {
	const pom = "<project><properties><v>1</v></properties><dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId>" +
		"<version>${v}</version></dependency></dependencies></project>"
	before := map[string]string{
		"go.mod": "module app\n\nrequire old.dev/a v1.0.0\n", "package.json": `{"version": "1"}`, "requirements.txt": "six # old\n",
		"pyproject.toml": "[project]\n", "Cargo.toml": "[package]\n", "pom.xml": pom,
	}
	repo, err := git.Open(t.Context(), testkit.Repo(t, before))
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	tree, err := repo.Resolve(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	base, err := repo.Files(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, after, want string }{
		{"go.mod", "module app\n\nrequire new.dev/b/v2 latest\n", "[add new.dev/b/v2 latest (go) remove old.dev/a (go)]"},
		{"package.json", `{"version": "2"}`, "[]"},
		{"package.json", `{"devDependencies": {"ms": "^2"}}`, "[add ms ^2 (npm)]"},
		{"package.json", `{"dependencies": {"ms": "vercel/ms"}}`, "comes from git"},
		{"package.json", `{"dependencies": `, "cannot be read"},
		{"requirements.txt", "six\nrich[jupyter]>=13\n", "[add rich [jupyter]>=13 (pip)]"},
		{"requirements.txt", "six\n-e .\n", "no plain requirement"},
		{"requirements.txt", "six\nlocal.tar.gz\n", "no plain requirement"},
		{"pyproject.toml", "[dependency-groups]\ndev = ['a @ file:///a']\n", "no plain requirement"},
		{"pyproject.toml", "[project]\ndependencies = ['attrs']\n", "[add attrs (any version) (pip)]"},
		{"Cargo.toml", "[package]\n[target.'cfg(unix)'.dev-dependencies]\nlibc = '0.2'\n", "[add libc 0.2 (cargo)]"},
		{"pom.xml", strings.Replace(pom, "<v>1", "<v>2", 1), "[change g:a from 1 to 2 (maven)]"},
		{"pom.xml", strings.Replace(pom, "<properties><v>1", "<build><extensions/></build><properties><v>2", 1), "could run their code"},
	} {
		change := git.Change{Path: c.name, Before: []byte(before[c.name]), After: []byte(c.after), NewMode: git.ModeFile}
		request, err := Read(base, []git.Change{change})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(request.Dependencies())
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s %q: got %s, want %s", c.name, c.after, got, c.want)
		}
	}

	_, err = Read(base, []git.Change{
		{Path: "go.mod", Before: []byte(before["go.mod"]), After: []byte("module app\n"), NewMode: git.ModeFile},
		{Path: "a.go", After: []byte("package a\n\nimport _ \"unseen.dev/c\"\n"), NewMode: git.ModeFile},
	})
	if err == nil || !strings.Contains(err.Error(), "unseen.dev/c") {
		t.Errorf("an import that nobody was shown would be fetched: %v", err)
	}
}

func FuzzManifests(f *testing.F) {
	f.Add("six>=1 # a\n[project]\ndependencies = ['a']")
	f.Fuzz(func(t *testing.T, content string) {
		for _, m := range managers {
			versions, _ := m.read(m.manifests[0], content)
			for name, version := range versions {
				if version == "" {
					t.Errorf("%s: %q would pass for a removal", m.name, name)
				}
			}
		}
	})
}
