package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const functionsPerFile, filesPerPackage = 50, 10

// goModule returns a module of n functions with a test of them all. Body gives each function's
// parameter type and result, which must come to the function's number.
func goModule(n int, body func(i int) (parameter, result string)) map[string]string {
	files := map[string]*strings.Builder{}
	add := func(name, opening, format string, args ...any) {
		if files[name] == nil {
			files[name] = &strings.Builder{}
			files[name].WriteString(opening)
		}
		fmt.Fprintf(files[name], format, args...)
	}
	for i := range n {
		file := i / functionsPerFile
		pkg := fmt.Sprintf("p%d", file/filesPerPackage)
		parameter, result := body(i)
		add(fmt.Sprintf("%s/f%d.go", pkg, file), "package "+pkg+"\n", "\nfunc F%d(x int, _ %s) int {\n\treturn %s\n}\n", i, parameter, result)
		add(pkg+"/sum_test.go", "package "+pkg+"\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tsum := 0\n", "\tsum += F%d(0, 0) - %d\n", i, i)
	}
	module := map[string]string{"go.mod": "module example.com/backlog\n\ngo 1.24\n"}
	for name, content := range files {
		if strings.HasSuffix(name, "_test.go") {
			content.WriteString("\tif sum != 0 {\n\t\tt.Fail()\n\t}\n}\n")
		}
		module[name] = content.String()
	}
	return module
}

// houseLinter reports each " + N // pad" in the files that it is given. With edits=1, it offers to delete it.
const houseLinter = `BEGIN { printf "{\"diagnostics\":[" }
match($0, / \+ [0-9] (\/\/|#) pad/) {
	range = sprintf("{\"start\":{\"line\":%d,\"column\":%d},\"end\":{\"line\":%d,\"column\":%d}}", FNR, RSTART, FNR, RSTART + RLENGTH)
	printf "%s{\"message\":\"padding\",\"code\":{\"value\":\"pad\"},\"location\":{\"path\":\"%s\",\"range\":%s}", comma, FILENAME, range
	printf "%s}\n", edits ? ",\"suggestions\":[{\"range\":" range ",\"text\":\"\"}]" : ""
	comma = ","
}
END { print "]}" }
`

// withHouseLinter makes houseLinter a module's only check.
func withHouseLinter(module map[string]string, edits int) map[string]string {
	module["lint.awk"] = houseLinter
	module["pawl.yaml"] = fmt.Sprintf("checks:\n  - {name: house, run: awk -v edits=%d -f lint.awk p*/*.go, format: rdjson}\n", edits)
	return module
}

// padded returns a module with one finding in each function. For a bad one, the padding matters.
func padded(n int, bad func(i int) bool) map[string]string {
	return goModule(n, func(i int) (string, string) {
		if bad(i) {
			return "int", fmt.Sprintf("x + %d + 1 // pad", i-1)
		}
		return "int", fmt.Sprintf("x + %d + 0 // pad", i)
	})
}

// onePerFile returns a module with n files that have a finding each, and no edits for them.
func onePerFile(n int) map[string]string {
	module := map[string]string{"go.mod": "module example.com/backlog\n\ngo 1.24\n"}
	test := "package p\n\nimport \"testing\"\n\nfunc TestAll(t *testing.T) {\n"
	for i := range n {
		module[fmt.Sprintf("p/f%d.go", i)] = fmt.Sprintf("package p\n\nfunc F%d(x int) int {\n\treturn x + %d + 0 // pad\n}\n", i, i)
		test += fmt.Sprintf("\tif F%d(0) != %d {\n\t\tt.Fail()\n\t}\n", i, i)
	}
	module["p/all_test.go"] = test + "}\n"
	return withHouseLinter(module, 0)
}

// commit makes a repository of files in a new folder.
func (b *bench) commit(ctx context.Context, files map[string]string) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "repo-")
	if err != nil {
		return "", err
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return "", err
		}
	}
	return dir, git(ctx, dir, "init -q", "add -A", "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm backlog")
}

func git(ctx context.Context, dir string, commands ...string) error {
	for _, command := range commands {
		if out, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, strings.Fields(command)...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w\n%s", command, err, out)
		}
	}
	return nil
}
