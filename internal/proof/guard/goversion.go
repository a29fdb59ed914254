package guard

import (
	_ "embed"
	"go/ast"
	"go/build/constraint"
	"go/types"
	"go/version"
	"path"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/source"
)

// goAPI has a line for each release and package: "go1.13 errors As Is Unwrap", or "go1.17 testing T.Setenv".
// TestGoAPIIsCurrent writes it, with -update, from the api folder of the Go distribution.
//
//go:embed goapi.txt
var goAPI string

// goReleases gives, for "errors.Is", the release that added it.
var goReleases = sync.OnceValue(func() map[string]string {
	releases := map[string]string{}
	for line := range strings.Lines(goAPI) {
		words := strings.Fields(line)
		for _, name := range words[2:] {
			releases[words[1]+"."+name] = words[0]
		}
	}
	return releases
})

var goDirective = lazy(`(?m)^go\s+(\d+\.\d+)`)

var goVersion = &Guard{
	Name: "go-version",
	Doc:  "The patch uses a part of Go's library that the release in go.mod lacks. The compiler checks only the language.",
	file: checkGoVersion,
}

func checkGoVersion(e *edit) {
	if e.after.Language != source.Go || len(e.written) == 0 {
		return
	}
	allowed, tree := e.oldestGo(), e.goTree(e.after)
	for _, hunk := range e.lines {
		for line := hunk.NewStart + 1; line <= hunk.NewEnd && allowed != ""; line++ {
			for _, node := range tree.startingOn(line) {
				selector, ok := node.(*ast.SelectorExpr)
				if !ok || strings.Contains(e.before.Text, types.ExprString(selector)) {
					continue
				}
				if needed := goReleases()[tree.owner(selector.X)+"."+selector.Sel.Name]; version.Compare(needed, allowed) > 0 {
					const detail = "%s needs %s, but go.mod allows %s"
					e.object(review(substance, detail, "use what that release has"), line, types.ExprString(selector), needed, allowed)
				}
			}
		}
	}
}

// oldestGo is the oldest release that builds the patched file, or "" if no go.mod says.
func (e *edit) oldestGo() string {
	for folder := path.Dir(e.Path); ; folder = path.Dir(folder) {
		if content, found := e.patched(path.Join(folder, "go.mod")); found {
			match := goDirective().FindSubmatch(content)
			if match == nil {
				return ""
			}
			allowed := "go" + string(match[1])
			if guard, err := constraint.Parse("//go:build " + buildConstraint(e.after)); err == nil && version.Compare(constraint.GoVersion(guard), allowed) > 0 {
				return constraint.GoVersion(guard)
			}
			return allowed
		}
		if folder == path.Dir(folder) {
			return ""
		}
	}
}

// patched reads a file as the patch leaves it.
func (in *inspection) patched(name string) (content []byte, found bool) {
	if e := in.byOldPath[name]; e != nil {
		return e.After, e.Path == name && !e.isDeleted()
	}
	if in.Base == nil {
		return nil, false
	}
	content, err := in.Base.Read(name)
	return content, err == nil
}
