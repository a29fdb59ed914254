package guard

import (
	_ "embed"
	"go/build/constraint"
	"go/version"
	"maps"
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

var (
	goDirective  = lazy(`(?m)^go\s+(\d+\.\d+)`)
	majorVersion = lazy(`/v\d+$`)
)

// checkGoVersion finds a use of the standard library that the module's oldest Go lacks. The compiler
// checks the language against go.mod, but not the library.
func (e *edit) checkGoVersion() {
	if e.after.Language != source.Go || len(e.added) == 0 {
		return
	}
	allowed := e.goVersion()
	if allowed == "" {
		return
	}
	owners := goImports(e.after)
	maps.Copy(owners, libraryVariables(e.after, owners))
	for _, s := range e.written() {
		for i, t := range s.Tokens {
			isVariable := strings.Contains(owners[t.Text], ".")
			if t.Kind != source.Name || owners[t.Text] == "" || !s.Tokens.At(i+1).Is(".") || s.Tokens.At(i-1).Is(".") && !isVariable {
				continue
			}
			name := s.Tokens.At(i + 2).Text
			needed := goReleases()[owners[t.Text]+"."+name]
			if needed != "" && version.Compare(needed, allowed) > 0 && !usesSelector(e.before, t.Text, name) {
				e.object(review(substance, "%s.%s needs %s, but go.mod allows %s", "use what that release has"), t.Line, t.Text, name, needed, allowed)
			}
		}
	}
}

func usesSelector(f *source.File, qualifier, name string) bool {
	for i, t := range f.Tokens {
		if t.Is(name) && f.Tokens.At(i-2).Is(qualifier) {
			return true
		}
	}
	return false
}

// libraryVariables gives the type, as in "sync.WaitGroup", of each name that a file declares with one
// imported type and no other. A type that is left to inference stays unknown.
func libraryVariables(f *source.File, packages map[string]string) map[string]string {
	types := map[string]string{}
	for i, t := range f.Tokens {
		if t.Kind != source.Name || packages[t.Text] == "" || !f.Tokens.At(i+1).Is(".") || f.Tokens.At(i+3).Is("(") {
			continue
		}
		at := i - 1
		if f.Tokens.At(at).Is("*") || f.Tokens.At(at).Is("&") {
			at--
		}
		if f.Tokens.At(at).Is(":=") && f.Tokens.At(i+3).Is("{") {
			at--
		}
		if name := f.Tokens.At(at); name.Kind == source.Name && name.Line == t.Line && packages[name.Text] == "" {
			declared := packages[t.Text] + "." + f.Tokens.At(i+2).Text
			if other, twice := types[name.Text]; twice && other != declared {
				declared = ""
			}
			types[name.Text] = declared
		}
	}
	return types
}

// goImports gives the path of each imported package by the name that the file knows it by.
func goImports(f *source.File) map[string]string {
	packages := map[string]string{}
	for _, s := range f.Statements {
		last := len(s.Tokens) - 1
		if imported := s.Tokens.At(last); s.Kind == source.Import && imported.Kind == source.String {
			name := path.Base(majorVersion().ReplaceAllString(imported.Text, ""))
			if alias := s.Tokens.At(last - 1); alias.Kind == source.Name {
				name = alias.Text
			}
			packages[name] = imported.Text
		}
	}
	return packages
}

// goVersion is the oldest release that builds the patched file, or "" if no go.mod says.
func (e *edit) goVersion() string {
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
