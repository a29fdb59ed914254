package source

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
)

func (f *File) goSpans() []span {
	tree, err := parser.ParseFile(token.NewFileSet(), "", f.Text, parser.SkipObjectResolution)
	if err != nil {
		f.SyntaxError = &SyntaxError{Line: 1, Message: err.Error()}
		if list, ok := errors.AsType[scanner.ErrorList](err); ok && len(list) > 0 {
			f.SyntaxError = &SyntaxError{Line: f.lineOf(list[0].Pos.Offset), Message: list[0].Msg}
		}
		return nil
	}
	cutter := goCutter{start: tree.FileStart}
	cutter.add(tree.Package, tree.Name.End())
	for _, declaration := range tree.Decls {
		cutter.add(declaration.Pos(), declaration.End())
	}
	ast.Inspect(tree, cutter.visit)
	return cutter.spans
}

type goCutter struct {
	start token.Pos
	spans []span
}

func (c *goCutter) add(from, to token.Pos) {
	c.spans = append(c.spans, span{int(from - c.start), int(to - c.start)})
}

func (c *goCutter) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BlockStmt:
		c.block(node.List)
	case *ast.CaseClause:
		c.block(node.Body)
	case *ast.CommClause:
		c.block(node.Body)
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			if node.Lparen.IsValid() {
				c.add(spec.Pos(), spec.End())
			}
		}
	case *ast.StructType:
		c.fields(node.Fields)
	case *ast.InterfaceType:
		c.fields(node.Methods)
	}
	return true
}

func (c *goCutter) fields(fields *ast.FieldList) {
	for _, field := range fields.List {
		c.add(field.Pos(), field.End())
	}
}

// block cuts an if from its else, so that each arm is a statement.
func (c *goCutter) block(statements []ast.Stmt) {
	for _, statement := range statements {
		from := statement.Pos()
		for arm, ok := statement.(*ast.IfStmt); ok && arm.Else != nil; arm, ok = arm.Else.(*ast.IfStmt) {
			c.add(from, arm.Body.End())
			from = arm.Body.End()
		}
		c.add(from, statement.End())
	}
}
