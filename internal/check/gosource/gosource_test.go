package gosource

import (
	"go/format"
	"strings"
	"testing"
)

func TestMendImports(t *testing.T) {
	for name, c := range map[string]struct{ before, after, sibling, want string }{
		"drops what the edit left unused": {
			before: `import ("fmt"; "os"); var _, _ = fmt.Sprint, os.Args`, after: `import ("fmt"; "os"); var _ = os.Args`, want: "os",
		},
		"adds from the standard library":   {after: `var _ = errors.Is`, want: "errors"},
		"adds once what two edits added":   {after: `import "errors"; import "errors"; var _ = errors.Is`, want: "errors"},
		"drops what was added for nothing": {after: `import "errors"`, want: ""},
		"puts back what an edit took out": {
			before: `import yaml "x.io/y"; var _ = yaml.A`, after: `var _ = yaml.A`, want: "x.io/y",
		},
		"follows the package": {after: `var _ = rand.Text`, sibling: `import "crypto/rand"; var _ = rand.Text`, want: "crypto/rand"},
		"but not to a namesake that lacks the name": {
			after: `var _ = errors.Join`, sibling: `import "x.io/errors"; var _ = errors.Wrap`, want: "errors",
		},
		"knows a variable of the package": {after: `var _ = log.Level`, sibling: `var log logger`, want: ""},
		"knows a local variable":          {after: `func f(path T) { path.Clean() }`, want: ""},
		"keeps an import whose name it cannot guess": {
			before: `import "x.io/go.thing"; var _ = thing.A`, after: `import "x.io/go.thing"; var _ = thing.B`, want: "x.io/go.thing",
		},
		"keeps blank imports": {before: `import _ "embed"`, after: `import _ "embed"; var a int`, want: "embed"},
		"knows a versioned path": {
			before: `import "x.io/chi/v5"; var _ = chi.A`, after: `import "x.io/chi/v5"`, want: "",
		},
	} {
		source := func(body string) []byte { return []byte("package a\n\n" + body + "\n") }
		mended := MendImports(source(c.before), source(c.after), func() [][]byte { return [][]byte{source(c.sibling)} })
		var paths []string
		for _, line := range parseFile(mended).imports() {
			paths = append(paths, line.path)
		}
		if got := strings.Join(paths, " "); got != c.want {
			t.Errorf("%s: imports %q, want %q, in:\n%s", name, got, c.want, mended)
		}
	}
}

func FuzzMendedSourceStillParses(f *testing.F) {
	f.Add("package a\nimport \"fmt\" // why\nvar _ = fmt.A", "// Doc.\npackage a // c\nimport \"fmt\" // why\n/* x */ var _ = os.A")
	f.Add("", "package a; var _ = os.A")
	f.Fuzz(func(t *testing.T, before, after string) {
		if _, err := format.Source([]byte(after)); err != nil || parseFile([]byte(after)) == nil {
			return
		}
		if mended := MendImports([]byte(before), []byte(after), func() [][]byte { return nil }); parseFile(mended) == nil {
			t.Fatalf("%q", mended)
		}
	})
}
