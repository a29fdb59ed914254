package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A decl is a function, a method, or a package-level type, variable or constant.
type decl struct {
	// key pairs it with its version on the other side.
	key   string
	kind  token.Token
	names []string
	node  ast.Node
	file  *file
	// first is the line of its comment, if it has one.
	first, last int

	uses, users []*decl
	// selected are the names of the fields and methods that it mentions, and foreign what it takes from other modules.
	selected, foreign []string
	// assigned says that some function other than init sets the variable.
	assigned bool

	hooks []insertion
	needs []site
}

func (d *decl) function() *ast.FuncDecl {
	f, _ := d.node.(*ast.FuncDecl)
	return f
}

func (d *decl) changed() bool { return d.file.changedBetween(d.node.Pos(), d.node.End()) }

func (d *decl) isSame(other *decl) bool {
	return d.kind == other.kind && d.file.path == other.file.path && d.file.text(d.node) == other.file.text(other.node)
}

func (d *decl) exported() bool { return slices.ContainsFunc(d.names, token.IsExported) }

func (p *project) declare(f *file) {
	add := func(kind token.Token, node ast.Node, doc *ast.CommentGroup, owner string, ids ...*ast.Ident) {
		d := &decl{kind: kind, node: node, file: f, first: f.line(node.Pos()), last: f.line(node.End())}
		if doc != nil {
			d.first = f.line(doc.Pos())
		}
		for _, id := range ids {
			d.names = append(d.names, id.Name)
			if object := p.info.Defs[id]; object != nil {
				p.byObject[object] = d
			}
		}
		if d.key = owner + strings.Join(d.names, ","); d.key == "init" || d.key == "_" {
			d.key = fmt.Sprint(d.key, " ", f.path, " ", len(f.decls))
		}
		if owner != "" {
			p.methods[d.names[0]] = append(p.methods[d.names[0]], d)
		}
		f.decls, f.pkg.decls, f.pkg.byKey[d.key] = append(f.decls, d), append(f.pkg.decls, d), d
	}
	for _, declaration := range f.syntax.Decls {
		switch n := declaration.(type) {
		case *ast.FuncDecl:
			owner := ""
			if name := receiverName(n); name != "" {
				owner = name + "."
			}
			add(token.FUNC, n, n.Doc, owner, n.Name)
		case *ast.GenDecl:
			if ids := enumerated(n); ids != nil {
				add(n.Tok, n, n.Doc, "", ids...)
				continue
			}
			for _, spec := range n.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					add(n.Tok, spec, spec.Doc, "", spec.Names...)
				case *ast.TypeSpec:
					add(n.Tok, spec, spec.Doc, "", spec.Name)
				}
			}
		}
	}
}

// enumerated returns the names in a group of constants whose values depend on their places, or nil.
func enumerated(group *ast.GenDecl) (ids []*ast.Ident) {
	if group.Tok != token.CONST {
		return nil
	}
	placed := false
	for _, spec := range group.Specs {
		value := spec.(*ast.ValueSpec)
		ids, placed = append(ids, value.Names...), placed || len(value.Values) == 0
	}
	for n := range ast.Preorder(group) {
		if id, ok := n.(*ast.Ident); placed || ok && id.Name == "iota" {
			return ids
		}
	}
	return nil
}

func receiverName(f *ast.FuncDecl) string {
	if f.Recv == nil || len(f.Recv.List) == 0 {
		return ""
	}
	if id := rootOf(f.Recv.List[0].Type); id != nil {
		return id.Name
	}
	return ""
}

// rootOf returns the name with which an expression such as a.b[c].d() starts, or nil.
func rootOf(e ast.Expr) *ast.Ident {
	for {
		switch n := e.(type) {
		case *ast.Ident:
			return n
		case *ast.SelectorExpr:
			e = n.X
		case *ast.IndexExpr:
			e = n.X
		case *ast.IndexListExpr:
			e = n.X
		case *ast.StarExpr:
			e = n.X
		case *ast.ParenExpr:
			e = n.X
		case *ast.CallExpr:
			e = n.Fun
		default:
			return nil
		}
	}
}

// calledByLibraries are the methods that the standard library calls on the values that it is given.
var calledByLibraries = []string{"String", "Error", "Unwrap", "Is", "Len", "Less", "Swap", "MarshalJSON", "UnmarshalJSON", "Read", "Write"}

// resolve finds what a declaration uses. A method of an unknown type is taken for every method of that name.
func (p *project) resolve(d *decl) {
	use := func(others ...*decl) {
		for _, other := range others {
			if other != nil && other != d && !slices.Contains(d.uses, other) {
				d.uses, other.users = append(d.uses, other), append(other.users, d)
			}
		}
	}
	selectors := map[*ast.Ident]bool{}
	for n := range ast.Preorder(d.node) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			selected := n.Sel
			selectors[selected] = true
			if from, name := p.foreign(n); from != "" {
				d.foreign = append(d.foreign, from+"."+name)
				continue
			}
			d.selected = append(d.selected, selected.Name)
			if _, isField := p.info.Uses[selected].(*types.Var); !isField && p.declOf(selected) == nil {
				use(p.methods[selected.Name]...)
			}
		case *ast.Ident:
			if use(p.declOf(n)); p.info.Uses[n] == nil && p.info.Defs[n] == nil && !selectors[n] {
				use(d.file.pkg.byKey[n.Name])
			}
		case *ast.AssignStmt:
			p.markAssigned(d, n.Lhs...)
		case *ast.IncDecStmt:
			p.markAssigned(d, n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				p.markAssigned(nil, n.X)
			}
		}
	}
	if d.kind == token.TYPE {
		for _, name := range calledByLibraries {
			use(d.file.pkg.byKey[d.key+"."+name])
		}
	}
}

func (p *project) declOf(id *ast.Ident) *decl {
	object := p.info.Uses[id]
	if f, ok := object.(*types.Func); ok {
		object = f.Origin()
	}
	return p.byObject[object]
}

func (p *project) markAssigned(by *decl, targets ...ast.Expr) {
	for _, target := range targets {
		if d := p.declOf(rootOf(target)); d != nil && (by == nil || by.names[0] != "init") {
			d.assigned = true
		}
	}
}

// signature is the text of a function's types, without its names.
func signature(f *ast.FuncDecl) string {
	var text strings.Builder
	for _, list := range []*ast.FieldList{f.Recv, f.Type.TypeParams, f.Type.Params, f.Type.Results} {
		if text.WriteString("|"); list == nil {
			continue
		}
		for _, field := range list.List {
			text.WriteString(strings.Repeat(types.ExprString(field.Type)+",", max(len(field.Names), 1)))
		}
	}
	return strings.ReplaceAll(text.String(), "interface{}", "any")
}

// parameters names the receiver and the parameters, with "_" for those that have no name.
func parameters(f *ast.FuncDecl) (names []string) {
	for _, list := range []*ast.FieldList{f.Recv, f.Type.Params} {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			if len(field.Names) == 0 {
				names = append(names, "_")
			}
			for _, id := range field.Names {
				names = append(names, id.Name)
			}
		}
	}
	return names
}
