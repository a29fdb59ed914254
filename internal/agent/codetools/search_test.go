package codetools

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/providers"
)

func TestRegexSearch(t *testing.T) {
	d := over(t, filesOf(t, tree{
		"a.go": "package a\r\n\r\nfunc Needle() {}\r\n", "pkg/b.py": "needle = 1\n", "pkg/deep/c.go": "// needle\n",
		"node_modules/x/i.js": "needle\n", ".venv/lib/m.py": "needle\n", "logo.png": "\x89needle\x00\x01\x02",
		"many.txt": numberedLines(500), "min.js": strings.Repeat("é", 5000) + "hay" + strings.Repeat("é", 5000),
		"wide.txt": strings.Repeat("wide "+strings.Repeat("<", 150)+"\n", 100),
	}))
	d.ok("search_code", args{"pattern": "needle"}, "3 matches\na.go:3: func Needle() {}\npkg/b.py:1: needle = 1\npkg/deep/c.go:1: // needle")
	d.ok("search_code", args{"pattern": `\{\}$`}, "1 match\n")
	d.ok("search_code", args{"pattern": `^func`}, "1 match\n")
	d.ok("search_code", args{"pattern": `(?-i)Needle`}, "1 match\n")
	d.ok("search_code", args{"pattern": "absent"}, "0 matches")
	for glob, want := range (tree{
		"*.go": "2 matches", "**/*.{go,py}": "3 matches", "pkg": "2 matches", "./pkg/": "2 matches", "pkg/*.py": "1 match",
		"a.go": "1 match", "node_modules/**": "i.js",
	}) {
		d.ok("search_code", args{"pattern": "needle", "file_pattern": glob}, want)
	}
	d.ok("search_code", args{"pattern": "this is"}, "the first 20 matches; there are more")
	d.ok("search_code", args{"pattern": "this is", "max_results": 9999}, "the first 100 matches")
	d.ok("search_code", args{"pattern": "needle", "max_results": 3}, "SUCCESS: 3 matches")
	d.ok("search_code", args{"pattern": "hay"}, "éhayé")
	if size := agent.WireSize(d.ok("search_code", args{"pattern": "wide", "max_results": 100}, "there are more")); size > maxResultBytes+100 {
		t.Errorf("a result of %d bytes", size)
	}

	d.ok("edit_file", byText("a.go", "Needle", "Pin"))
	d.ok("write_file", args{"path": "new.go", "content": "pin"})
	d.ok("search_code", args{"pattern": `\bpin`}, "a.go:3", "new.go:1")

	d.fails("search_code", args{"pattern": "f("}, "bad regex", "missing closing )")
	d.fails("search_code", args{}, "pattern is required")
	d.fails("search_code", args{"pattern": "x", "max_results": -1}, "positive")
	d.fails("search_code", args{"pattern": "x", "file_pattern": "[a"}, "not a glob")
	d.fails("search_code", args{"pattern": "x", "search_type": "fuzzy"}, "neither regex nor semantic")
}

var library = tree{
	"http.go":  "package lib\n\nfunc parseHTTPHeader(line string) {}\n\nfunc closeConnection() {}\n",
	"retry.py": "def retry_with_backoff(call):\n    pass\n\n\ndef sleep():\n    pass\n",
}

func meaning(query string) args { return args{"pattern": query, "search_type": "semantic"} }

func best(result string) string { return strings.Split(result, "\n")[1] }

func TestSemanticSearchWithoutEmbeddingsSaysWhatItIs(t *testing.T) {
	d := drive(t, Project{Files: filesOf(t, library), Embeddings: NewEmbeddings(nil, "")}, Task{})
	result := d.ok("search_code", meaning("parsing of http headers"), "not by meaning", "no embedding model is configured")
	holds(t, best(result), "http.go:3-4", "parseHTTPHeader")
	lacks(t, result, "retry.py")
	holds(t, best(d.ok("search_code", meaning("retries with backoff ("))), "retry.py:1-4")
	d.ok("search_code", meaning("zebra"), "0 passages")
}

func embedder(t *testing.T, server *modeltest.Server, cache string) *Embeddings {
	user := server.User()
	user.Embeddings = modeltest.ModelName
	model, err := providers.OpenEmbedder(user)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = model.Close() })
	return NewEmbeddings(model, cache)
}

func TestEmbeddingsAreCachedByContent(t *testing.T) {
	server, cache, files := modeltest.New(t, nil), t.TempDir(), filesOf(t, library)
	// search stands for a new run, and returns the texts that it paid for.
	search := func(edit args) []string {
		server.Play(nil)
		d := drive(t, Project{Files: files, Embeddings: embedder(t, server, cache)}, Task{})
		if edit != nil {
			d.ok("edit_file", edit)
		}
		holds(t, best(d.ok("search_code", meaning("close connection"), "ranked by embeddings")), "closeConnection")
		return server.Embedded()
	}
	if bought := search(nil); len(bought) != 6 {
		t.Errorf("the first search embedded %q, want the query and five passages", bought)
	}
	if bought := search(nil); len(bought) != 0 {
		t.Errorf("the second search embedded %q", bought)
	}
	if bought := search(byText("retry.py", "def sleep", "\n\ndef nap")); !slices.Equal(bought, []string{"def nap():\n    pass"}) {
		t.Errorf("after an edit, the search embedded %q", bought)
	}
	saved, _ := filepath.Glob(filepath.Join(cache, "*"))
	for _, file := range saved {
		if err := os.Truncate(file, 100); err != nil {
			t.Fatal(err)
		}
	}
	if bought := search(nil); len(bought) != 6 {
		t.Errorf("with a torn cache, the search embedded %q", bought)
	}
}

func TestSemanticSearchOutlivesItsModel(t *testing.T) {
	server, files := modeltest.New(t, nil), filesOf(t, library)
	d := drive(t, Project{Files: files, Embeddings: embedder(t, server, t.TempDir())}, Task{})
	d.project.Embeddings.save("package lib", []float32{1, 2})
	holds(t, best(d.ok("search_code", meaning("close connection"), "not by meaning", "not like those cached")), "closeConnection")
	server.RequireKey("made-up")
	holds(t, best(d.ok("search_code", meaning("http header"), "not by meaning", "the embedding model failed")), "parseHTTPHeader")
}

func TestOneSearchEmbedsABoundedAmount(t *testing.T) {
	server := modeltest.New(t, nil)
	files := filesOf(t, tree{"a.txt": strings.ReplaceAll(numberedLines(maxEmbedded+500), "\n", "\n\n"), "z.txt": "close connection\n"})
	d := drive(t, Project{Files: files, Embeddings: embedder(t, server, t.TempDir())}, Task{})
	holds(t, best(d.ok("search_code", meaning("connection"), "among the 2000")), "z.txt")
	if bought := len(server.Embedded()); bought != maxEmbedded+1 {
		t.Errorf("embedded %d texts", bought)
	}
}

func TestAnEmbeddingModelThatIsDownIsAskedOnce(t *testing.T) {
	server := modeltest.New(t, nil)
	d := drive(t, Project{Files: filesOf(t, library), Embeddings: embedder(t, server, t.TempDir())}, Task{})
	server.RequireKey("made-up")
	d.ok("search_code", meaning("http header"), "not by meaning", "401")
	server.RequireKey("")
	d.ok("search_code", meaning("close connection"), "not by meaning", "401")
	if asked := server.Embedded(); len(asked) > 0 {
		t.Errorf("it was asked again, for %q", asked)
	}
}
