package golang

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl/pawl/internal/git"
)

// A project is the Go packages of one tree, loaded as they are asked for.
//
// They are type-checked against empty stand-ins for the packages of other modules and of the standard library.
// That needs no build, and resolves every name that the project itself declares.
type project struct {
	files    *git.Files
	fset     *token.FileSet
	info     *types.Info
	packages map[string]*pkg
	// byObject finds the declaration of a package-level object or a method, and methods finds those of one name.
	byObject map[types.Object]*decl
	methods  map[string][]*decl
}

type module struct{ dir, path, goVersion string }

type pkg struct {
	dir, path, name string
	module          module
	files           []*file
	// excluded is the text of the files that build constraints leave out.
	excluded []byte
	types    *types.Package
	imports  []*pkg
	decls    []*decl
	byKey    map[string]*decl
}

type file struct {
	path   string
	source []byte
	syntax *ast.File
	lines  *token.File
	pkg    *pkg
	decls  []*decl
	// changed marks the lines that the other side lacks.
	changed map[int]bool
}

func newProject(files *git.Files) *project {
	return &project{
		files: files, fset: token.NewFileSet(), packages: map[string]*pkg{},
		byObject: map[types.Object]*decl{}, methods: map[string][]*decl{},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
	}
}

// moduleOf looks no higher than the project, since only the project's own folders can be written.
func (p *project) moduleOf(dir string) (module, bool) {
	for up := 0; up <= strings.Count(path.Join(p.files.Prefix(), dir), "/")+1; up++ {
		root := path.Join(dir, strings.Repeat("../", up))
		content, err := p.files.Read(path.Join(root, "go.mod"))
		if err != nil || content == nil {
			continue
		}
		parsed, err := modfile.ParseLax("go.mod", content, nil)
		if err != nil || parsed.Module == nil {
			break
		}
		m := module{dir: root, path: parsed.Module.Mod.Path}
		if parsed.Go != nil {
			m.goVersion = parsed.Go.Version
		}
		// A project that is part of a module is treated as the module, so that the probe is put inside it.
		if above := strings.Count(root+"/", "../"); above > 0 {
			parts := strings.Split(strings.Trim(p.files.Prefix(), "/"), "/")
			m.dir, m.path = ".", path.Join(m.path, path.Join(parts[max(len(parts)-above, 0):]...))
		}
		return m, true
	}
	return module{}, false
}

// load returns the package in a folder, or nil if there is none that can be built.
func (p *project) load(dir string) *pkg {
	if known, ok := p.packages[dir]; ok {
		return known
	}
	p.packages[dir] = nil // This ends a cycle of imports.
	m, ok := p.moduleOf(dir)
	if !ok || strings.HasPrefix(dir, "..") {
		return nil
	}
	k := &pkg{dir: dir, module: m, path: m.path, byKey: map[string]*decl{}}
	if dir != m.dir {
		k.path += "/" + strings.TrimPrefix(dir, m.dir+"/")
	}
	var syntax []*ast.File
	for _, name := range p.files.List(dir) {
		if f := p.parse(k, path.Join(dir, path.Base(name))); f != nil {
			k.files, k.name, syntax = append(k.files, f), f.syntax.Name.Name, append(syntax, f.syntax)
		}
	}
	if len(k.files) == 0 {
		return nil
	}
	config := types.Config{Importer: importer{p, k}, FakeImportC: true, Error: func(error) {}}
	k.types, _ = config.Check(k.path, p.fset, syntax, p.info)
	for _, f := range k.files {
		p.declare(f)
	}
	for _, d := range k.decls {
		p.resolve(d)
	}
	p.packages[dir] = k
	return k
}

func (p *project) parse(k *pkg, name string) *file {
	if !(Language{}).Reads(name) {
		return nil
	}
	source, err := p.files.Read(name)
	if err != nil {
		return nil
	}
	context := build.Default
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(source)), nil }
	syntax, err := parser.ParseFile(p.fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
	if built, _ := context.MatchFile(k.dir, path.Base(name)); !built || err != nil {
		k.excluded = append(k.excluded, source...)
		return nil
	}
	return &file{path: name, source: source, syntax: syntax, lines: p.fset.File(syntax.Pos()), pkg: k}
}

func (p *project) file(name string) *file {
	if k := p.load(path.Dir(name)); k != nil {
		if i := slices.IndexFunc(k.files, func(f *file) bool { return f.path == name }); i >= 0 {
			return k.files[i]
		}
	}
	return nil
}

type importer struct {
	project *project
	from    *pkg
}

func (i importer) Import(importPath string) (*types.Package, error) {
	m := i.from.module
	if rest, ok := strings.CutPrefix(importPath+"/", m.path+"/"); ok {
		if k := i.project.load(path.Join(m.dir, rest)); k != nil && k.module == m {
			i.from.imports = append(i.from.imports, k)
			return k.types, nil
		}
	}
	empty := types.NewPackage(importPath, guessName(importPath))
	empty.MarkComplete()
	return empty, nil
}

var decoration = regexp.MustCompile(`[/.]v\d+$|[-.]go$`)

func guessName(importPath string) string {
	name := path.Base(decoration.ReplaceAllString(importPath, ""))
	return strings.ReplaceAll(strings.TrimPrefix(name, "go-"), "-", "")
}

// foreign returns the package of a selector such as os.Exit, if the project does not hold it, or else "".
func (p *project) foreign(e ast.Expr) (importPath, name string) {
	selector, ok := e.(*ast.SelectorExpr)
	if !ok {
		return "", ""
	}
	id, _ := selector.X.(*ast.Ident)
	if imported, ok := p.info.Uses[id].(*types.PkgName); ok && imported.Imported().Scope().Len() == 0 {
		return imported.Imported().Path(), selector.Sel.Name
	}
	return "", ""
}

// withImports returns a package, and those of its module that it imports.
func (k *pkg) withImports() []*pkg {
	all := []*pkg{k}
	for i := 0; i < len(all); i++ {
		for _, imported := range all[i].imports {
			if !slices.Contains(all, imported) {
				all = append(all, imported)
			}
		}
	}
	return all
}

func (f *file) line(pos token.Pos) int { return f.lines.PositionFor(pos, false).Line }

func (f *file) text(n ast.Node) string {
	return string(f.source[f.lines.Offset(n.Pos()):f.lines.Offset(n.End())])
}

func (f *file) changedBetween(from, to token.Pos) bool {
	for line, last := f.line(from), f.line(to); line <= last; line++ {
		if f.changed[line] {
			return true
		}
	}
	return false
}

func (f *file) usesC() bool {
	return slices.ContainsFunc(f.syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}
