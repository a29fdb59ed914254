package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/pawl/pawl/internal/config"
)

var update = flag.Bool("update", false, "add to api.txt what the docs name, and rewrite pawl.schema.json")

const (
	module     = "github.com/pawl/pawl"
	apiFile    = "../api.txt"
	schemaFile = "../pawl.schema.json"
	updateHint = "run: go test ./e2e -run TestSurface -update"
)

// jsonRoots are the types that people's programs and files depend on, each under a name that outlives it.
var jsonRoots = map[string]string{
	"pawl.yaml":       "config.Project",
	"config.yaml":     "config.User",
	"run":             "run.State",
	"log":             "app.Log",
	"replay":          "app.Replay",
	"fix":             "fix.Result",
	"dry-run":         "fix.Plan",
	"prove":           "proof.Proof",
	"report":          "cli.writtenReport",
	"pr":              "cli.published",
	"check":           "check.Result",
	"mcp-check":       "mcpserver.checkOutput",
	"mcp-prove":       "mcpserver.proveOutput",
	"mcp-fix":         "mcpserver.fixOutput",
	"mcp-check-input": "mcpserver.checkInput",
	"mcp-prove-input": "mcpserver.proveInput",
	"mcp-fix-input":   "mcpserver.fixInput",
	"build":           "build.Result",
	"cancel":          "cancel.Result",
	"hook-install":    "cli.hookSettings",
	"review":          "cli.reviewed",
	"fleet":           "fleet.Status",
	"validate":        "app.Validation",
	"prune":           "app.Pruned",
}

// TestSurfaceKeepsWhatTheDocsShowed_Slow holds the program to api.txt: the commands, flags, config keys, Go API and
// JSON fields that released docs name. Anything else may change. Updating adds lines and never removes one.
func TestSurfaceKeepsWhatTheDocsShowed_Slow(t *testing.T) {
	t.Parallel()
	saved, err := os.ReadFile(apiFile)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(saved), func(r rune) bool { return r == '\n' })
	present := append(commandLines(t), typeLines(t)...)
	for _, line := range promised {
		if !slices.Contains(present, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
	if *update {
		pages := readPages(t)
		added := slices.DeleteFunc(present, func(line string) bool { return !documented(line, pages) })
		write(t, apiFile, strings.Join(slices.Compact(slices.Sorted(slices.Values(append(promised, added...)))), "\n")+"\n")
	}
}

var (
	codeInDocs = regexp.MustCompile("(?s)```.*?```|`[^`]+`")
	goName     = regexp.MustCompile(`\b[A-Z]\w*`)
	nameInDocs = regexp.MustCompile(`-{0,2}\w[\w-]*`)
)

// readPages returns the names that each page of the user docs shows as code. The example provider is part
// of the page that links to it.
func readPages(t *testing.T) (pages [][]string) {
	read := func(pattern string) (texts []string) {
		files, _ := filepath.Glob(pattern) // The patterns are sound.
		for _, file := range files {
			content, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if filepath.Base(file) != "architecture.md" {
				texts = append(texts, string(content))
			}
		}
		return texts
	}
	for _, page := range append(read("../README.md"), read("../docs/*.md")...) {
		code := codeInDocs.FindAllString(page, -1)
		if strings.Contains(page, "examples/provider") {
			code = append(code, goName.FindAllString(strings.Join(read("../examples/provider/*.go"), "\n"), -1)...)
		}
		pages = append(pages, nameInDocs.FindAllString(strings.Join(code, " "), -1))
	}
	return pages
}

// documented reports whether one page shows every name in a line of the surface. It knows no context, so it
// errs towards a promise.
func documented(line string, pages [][]string) bool {
	var names []string
	switch words := strings.Split(line, " "); words[0] {
	case "command":
		names = words[1:min(len(words), 3)]
	case "flag":
		names = words[len(words)-1:]
	case "go":
		// The docs ask for an implementation of provider.Provider, which needs every type of its package.
		if names = strings.Split(words[1], "."); names[0] == "provider" {
			names = names[:1]
		}
	case "json":
		names = nameInDocs.FindAllString(words[2], -1)
	}
	return slices.ContainsFunc(pages, func(page []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(page, name) })
	})
}

func TestSurfaceOfTheConfigIsInTheSchema(t *testing.T) {
	t.Parallel()
	schema, err := exec.Command("pawl", "schema").Output()
	if err != nil || !json.Valid(schema) {
		t.Fatal(err, string(schema))
	}
	if *update {
		write(t, schemaFile, string(schema))
	} else if saved, _ := os.ReadFile(schemaFile); string(saved) != string(schema) {
		t.Errorf("pawl.schema.json is out of date; %s", updateHint)
	}
	for written, valid := range map[string]bool{
		"checks: [{use: ruff, timeout: 1m30s}]\ntests: [{run: make, timeout: 90}]":            true,
		"rules: [{id: a, files: '*.go', forbid: x}, {id: b, files: [a, b], require: y}]":      true,
		"exempt: [{rule: errcheck, paths: [gen/**], reason: generated, expires: 2027-06-30}]": true,
		"test: []":                        false,
		"model: openai":                   false,
		"checks: ruff":                    false,
		"tests: [{run: a, timeout: 1 h}]": false,
	} {
		_, err := config.ParseProject(config.FileName, []byte(written), config.User{})
		if bySchema := validateConfig(t, written); (err == nil) != valid || (bySchema == nil) != valid {
			t.Errorf("%s: pawl says %v, the schema says %v", written, err, bySchema)
		}
	}
}

func write(t *testing.T, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

var helpFlag = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)`)

// commandLines lists a command's own flags, and those of the commands below it.
func commandLines(t *testing.T, path ...string) []string {
	name := strings.Join(append([]string{"pawl"}, path...), " ")
	lines := []string{"command " + name}
	own, _, _ := strings.Cut(help(t, path...), "\nGlobal Flags:")
	above, flags, _ := strings.Cut(own, "\nFlags:")
	for _, match := range helpFlag.FindAllStringSubmatch(flags, -1) {
		for _, spelling := range match[1:] {
			if spelling != "" && match[2] != "--help" {
				lines = append(lines, fmt.Sprintf("flag %s %s", name, spelling))
			}
		}
	}
	for _, child := range regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) +[A-Z]`).FindAllStringSubmatch(above, -1) {
		if child[1] != "pawl" && child[1] != "help" && !slices.Contains(path, child[1]) {
			lines = append(lines, commandLines(t, append(slices.Clip(path), child[1])...)...)
		}
	}
	return lines
}

func typeLines(t *testing.T) (lines []string) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax, Dir: ".."}, ".", "./provider/...", "./internal/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("load the packages:", err)
	}
	internal := map[string]*types.Scope{}
	for _, p := range loaded {
		if strings.HasPrefix(p.PkgPath, module+"/internal/") {
			internal[p.Name] = p.Types.Scope()
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				lines = append(lines, apiLines("go "+p.Name+"."+name, object)...)
			}
		}
	}
	for label, root := range jsonRoots {
		pkg, name, _ := strings.Cut(root, ".")
		if internal[pkg] == nil || internal[pkg].Lookup(name) == nil {
			t.Fatalf("jsonRoots names %s, which is gone", root)
		}
		lines = append(lines, jsonLines("json "+label+" ", internal[pkg].Lookup(name).Type(), nil)...)
	}
	return lines
}

// parameterName matches what a signature may change freely.
var parameterName = regexp.MustCompile(`([(,] ?)\w+ `)

func spell(t types.Type) string {
	return parameterName.ReplaceAllString(types.TypeString(t, (*types.Package).Name), "$1")
}

// apiLines gives each field and method a line. An interface is one line, since a new method breaks its implementers.
func apiLines(name string, object types.Object) []string {
	if _, ok := object.(*types.TypeName); !ok {
		return []string{name + " " + spell(object.Type())}
	}
	lines := []string{name + " " + spell(object.Type().Underlying())}
	if structure, ok := object.Type().Underlying().(*types.Struct); ok {
		lines = []string{name + " struct"}
		for field := range structure.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" "+spell(field.Type()))
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, name+"."+method.Obj().Name()+" "+spell(method.Type()))
		}
	}
	return lines
}

// jsonLines lists the fields below a path, with their kinds. A root within another is listed once, as itself.
func jsonLines(path string, t types.Type, within []string) (lines []string) {
	name := spell(t)
	if slices.Contains(within, name) || len(within) > 0 && (name == "run.State" || name == "fix.Result" || name == "config.Project") {
		return []string{path + " " + labelOf(name)}
	}
	if types.NewMethodSet(t).Lookup(nil, "MarshalText") != nil {
		return []string{path + " string"}
	}
	switch shape := t.Underlying().(type) {
	case *types.Pointer:
		return jsonLines(path, shape.Elem(), within)
	case *types.Slice:
		return jsonLines(path+"[]", shape.Elem(), within)
	case *types.Map:
		return jsonLines(path+".*", shape.Elem(), within)
	case *types.Struct:
		if !strings.HasSuffix(path, " ") {
			lines = append(lines, path+" object")
		}
		for i := range shape.NumFields() {
			field, at := shape.Field(i), path
			key, _, _ := strings.Cut(reflect.StructTag(shape.Tag(i)).Get("json"), ",")
			if key == "" && !field.Embedded() {
				key = field.Name()
			}
			if key != "" {
				at += "." + key
			}
			if key != "-" && (field.Exported() || field.Embedded()) {
				lines = append(lines, jsonLines(at, field.Type(), append(slices.Clip(within), name))...)
			}
		}
		return lines
	}
	return []string{path + " " + spell(t.Underlying())}
}

func labelOf(typeName string) string {
	for label, root := range jsonRoots {
		if root == typeName {
			return "(as " + label + ")"
		}
	}
	return "(recursive)"
}
