package guard

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"

	"github.com/pawl/pawl/internal/source"
)

// A goTree is a Go file as its own parser reads it.
type goTree struct {
	file      *ast.File
	positions *token.FileSet
	byLine    map[int][]ast.Node
	info      *types.Info
}

func (in *inspection) goTree(f *source.File) *goTree {
	if in.goTrees[f] != nil {
		return in.goTrees[f]
	}
	t := &goTree{positions: token.NewFileSet(), byLine: map[int][]ast.Node{}}
	// What does not parse is the syntax guard's to report.
	if t.file, _ = parser.ParseFile(t.positions, f.Path, f.Text, parser.SkipObjectResolution); t.file != nil {
		for node := range ast.Preorder(t.file) {
			line := t.positions.PositionFor(node.Pos(), false).Line
			t.byLine[line] = append(t.byLine[line], node)
		}
	}
	in.goTrees[f] = t
	return t
}

func (t *goTree) startingOn(line int) []ast.Node { return t.byLine[line] }

// object resolves a name within the file. Imported packages are known by name and path, and are empty.
func (t *goTree) object(name *ast.Ident) types.Object {
	if t.info == nil {
		t.info = &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
		config := types.Config{Importer: emptyPackages{}, FakeImportC: true, Error: func(error) {}}
		_, _ = config.Check("", t.positions, []*ast.File{t.file}, t.info) // Errors are expected of one file alone.
	}
	return t.info.ObjectOf(name)
}

type emptyPackages struct{}

var majorVersion = lazy(`/v\d+$`)

func (emptyPackages) Import(name string) (*types.Package, error) {
	empty := types.NewPackage(name, path.Base(majorVersion().ReplaceAllString(name, "")))
	empty.MarkComplete()
	return empty, nil
}

// owner says what stands before a dot: a package's path, or a type of one, as in "sync.WaitGroup". It
// is "" where that is left to inference.
func (t *goTree) owner(expression ast.Expr) string {
	switch x := expression.(type) {
	case *ast.SelectorExpr:
		return t.owner(x.Sel)
	case *ast.Ident:
		return t.ownerOf(t.object(x))
	}
	return ""
}

func (t *goTree) ownerOf(object types.Object) string {
	if imported, ok := object.(*types.PkgName); ok {
		return imported.Imported().Path()
	}
	variable, ok := object.(*types.Var)
	if !ok || !variable.Pos().IsValid() {
		return ""
	}
	for _, node := range t.startingOn(t.positions.PositionFor(variable.Pos(), false).Line) {
		if named, ok := declaredType(node, variable.Pos()).(*ast.SelectorExpr); ok && t.owner(named.X) != "" {
			return t.owner(named.X) + "." + named.Sel.Name
		}
	}
	return ""
}

// declaredType is the type, without its pointer, that a node writes out for the name at a position.
func declaredType(node ast.Node, name token.Pos) (declared ast.Expr) {
	if name < node.Pos() || name >= node.End() {
		return nil
	}
	switch n := node.(type) {
	case *ast.Field:
		declared = n.Type
	case *ast.ValueSpec:
		declared = n.Type
	case *ast.AssignStmt:
		value := n.Rhs[0]
		if address, ok := value.(*ast.UnaryExpr); ok {
			value = address.X
		}
		if literal, ok := value.(*ast.CompositeLit); ok && len(n.Lhs) == 1 {
			declared = literal.Type
		}
	}
	if pointer, ok := declared.(*ast.StarExpr); ok {
		return pointer.X
	}
	return declared
}
