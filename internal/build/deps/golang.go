package deps

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl/pawl/internal/text"
)

var goModules = &manager{
	name: "go", manifests: []string{"go.mod"}, locks: []string{"go.sum"},
	read: readGoMod, vet: vetImports,
	resolve: func(w *workshop) error { return w.run("go", "mod", "tidy") },
}

func readGoMod(name, content string) (map[string]string, error) {
	// The go command takes a query such as "latest" for a version, and writes down what it finds.
	const query = "-query-"
	parsed, err := modfile.Parse(name, []byte(content), func(module, version string) (string, error) {
		if version == "latest" {
			major := "v0"
			if last := path.Base(strings.ReplaceAll(module, ".v", "/v")); strings.Trim(last, "0123456789") == "v" {
				major = last
			}
			return major + ".0.0" + query + version, nil
		}
		return version, nil
	})
	if err != nil {
		return nil, err
	}
	versions := map[string]string{}
	for _, required := range parsed.Require {
		_, asked, isQuery := strings.Cut(required.Mod.Version, query)
		if versions[required.Mod.Path] = required.Mod.Version; isQuery {
			versions[required.Mod.Path] = asked
		}
	}
	for _, replaced := range parsed.Replace {
		versions[replaced.Old.Path] += " => " + replaced.New.String()
	}
	return versions, nil
}

// vetImports keeps go mod tidy from fetching a module that the code imports and the manifest does not show.
func vetImports(r *Request, m Manifest) error {
	required, _ := readGoMod(m.Path, text.Decode(m.After))
	modules := append(slices.Collect(maps.Keys(required)), modfile.ModulePath(m.After))
	for _, change := range r.changes {
		inModule := path.Dir(m.Path) == "." || strings.HasPrefix(change.Path, path.Dir(m.Path)+"/")
		if path.Ext(change.Path) != ".go" || change.After == nil || !inModule {
			continue
		}
		parsed, _ := parser.ParseFile(token.NewFileSet(), change.Path, change.After, parser.ImportsOnly) // The compiler reports its errors.
		for _, imported := range parsed.Imports {
			name := strings.Trim(imported.Path.Value, "\"`")
			host, _, _ := strings.Cut(name, "/")
			provides := func(module string) bool { return strings.HasPrefix(name+"/", module+"/") }
			if strings.Contains(host, ".") && !slices.ContainsFunc(modules, provides) {
				return fmt.Errorf("no module that it requires provides %s, which %s imports", name, change.Path)
			}
		}
	}
	return nil
}
