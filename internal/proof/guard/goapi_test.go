package guard

import (
	goflag "flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

var update = goflag.Bool("update", false, "rewrite goapi.txt from the Go distribution on PATH")

// The packages left out are mostly lists of constants, which no fix brings in.
var (
	apiLine     = regexp.MustCompile(`(?m)^pkg ([\w/]+), (?:func|type|var|const|method \(\*?(\w+)[^)]*\)) (\w+)`)
	apiLeftOut  = regexp.MustCompile(`^(syscall|debug/|unicode$)`)
	firstModule = 11
)

func TestGoAPIIsCurrent(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		testkit.Lacking(t, "go")
	}
	var table strings.Builder
	seen := map[string]bool{}
	for minor := 0; ; minor++ {
		release := strings.TrimSuffix(fmt.Sprintf("go1.%d", minor), ".0")
		api, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "api", release+".txt"))
		if err != nil {
			break
		}
		added := map[string][]string{}
		for _, match := range apiLine.FindAllStringSubmatch(string(api), -1) {
			pkg, receiver := match[1], match[2]
			name := strings.TrimPrefix(receiver+"."+match[3], ".")
			if !seen[pkg+"."+name] && !apiLeftOut.MatchString(pkg) {
				seen[pkg+"."+name], added[pkg] = true, append(added[pkg], name)
			}
		}
		for _, pkg := range slices.Sorted(maps.Keys(added)) {
			names := slices.DeleteFunc(slices.Clone(added[pkg]), func(name string) bool {
				receiver, _, isMethod := strings.Cut(name, ".")
				return isMethod && slices.Contains(added[pkg], receiver) // A new type speaks for its methods.
			})
			if minor > firstModule {
				fmt.Fprintln(&table, release, pkg, strings.Join(names, " "))
			}
		}
	}
	switch {
	case table.Len() == 0:
		t.Skip("this Go distribution has no api folder")
	case *update:
		if err := os.WriteFile("goapi.txt", []byte(table.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	case !strings.HasPrefix(table.String(), goAPI) && !strings.HasPrefix(goAPI, table.String()):
		t.Fatal("goapi.txt differs from the Go distribution's api folder; run this test with -update")
	}
}
