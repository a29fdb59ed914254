package owners

import (
	"strings"
	"testing"
)

const sample = "# Who reads what.\r\n" + `*            @all
*.py         @py @data   # both are asked
/lib/core/   @acme/core
guide/*      writer@example.com
tools/       @tools
**/cache     @cache
/web/        @web
/web/vendor
/web/old     @WEB @web
/api/**      @api
my\ files/   @space
/\[id\]/     @route
/{a,b}.txt   @braces
!keep.py     @negation
*.[ch]       @range
*.rs         nobody
`

func TestTheLastPatternThatMatchesNamesTheOwners(t *testing.T) {
	file := Parse(sample)
	for path, want := range map[string]string{
		"README":              "@all",
		"a/b/keep.py":         "@data @py",
		"a.PY":                "@all",
		"lib/core/x/y.py":     "@acme/core",
		"x/lib/core/y":        "@all",
		"lib/core":            "@all",
		"guide/start.md":      "writer@example.com",
		"guide/deep/start.md": "@all",
		"x/guide/start.md":    "@all",
		"x/tools/y/z":         "@tools",
		"x/tools":             "@all",
		"cache":               "@cache",
		"x/cache/y/z":         "@cache",
		"web/app.js":          "@web",
		"web/old/x.js":        "@web",
		"web/vendor/x.js":     "",
		"api/v1/x":            "@api",
		"api":                 "@all",
		"my files/x":          "@space",
		"[id]/page":           "@route",
		"a.txt":               "@all",
		"{a,b}.txt":           "@braces",
		"main.c":              "@all",
		"main.rs":             "@all",
	} {
		if got := strings.Join(file.Of(path), " "); got != want {
			t.Errorf("%s is owned by %q, want %q", path, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, "web/app.js")
	f.Fuzz(func(t *testing.T, content, path string) {
		for _, name := range Parse(content).Of(path) {
			if !strings.Contains(content, name) || !strings.Contains(name, "@") {
				t.Errorf("%q is no owner", name)
			}
		}
	})
}
