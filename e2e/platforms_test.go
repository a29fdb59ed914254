//go:build full

package e2e

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// TestOtherSystemsTypeCheck reads the source, which is many times quicker than compiling the SDKs for each.
func TestOtherSystemsTypeCheck(t *testing.T) {
	for _, system := range []string{"darwin", "windows"} {
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
			Env:  append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"),
		}, "../cmd/pawl")
		if err != nil || packages.PrintErrors(loaded) > 0 {
			t.Errorf("pawl does not build for %s: %v", system, err)
		}
	}
}
