package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"

	"github.com/pawl/pawl/internal/proof/compare/golang/probe"
)

const maxStrings, maxNumbers = 120, 60

type rankedConstant struct {
	constant.Value
	rank int
}

// constantsIn ranks the constants on changed lines first, and the texts of messages last.
func (p *project) constantsIn(d *decl, distance int) (found []rankedConstant) {
	messages := map[ast.Expr]bool{}
	for n := range ast.Preorder(d.node) {
		e, ok := n.(ast.Expr)
		if !ok || d.kind == token.TYPE {
			continue
		}
		if call, ok := e.(*ast.CallExpr); ok && len(call.Args) > 0 {
			if from, _ := p.foreign(call.Fun); from == "fmt" || from == "errors" || from == "log" {
				messages[call.Args[0]], messages[call.Args[min(1, len(call.Args)-1)]] = true, true
			}
		}
		value, rank := p.info.Types[e].Value, 2*distance+1
		if id, ok := e.(*ast.Ident); ok && value == nil {
			value = constantValue(p.info.Defs[id])
		}
		if d.file.changedBetween(e.Pos(), e.End()) && distance == 0 {
			rank = 0
		}
		if messages[e] {
			rank += 2 * near
		}
		if literal, ok := e.(*ast.BasicLit); ok {
			value = constant.MakeFromLiteral(literal.Value, literal.Kind, 0)
			if code, exact := constant.Int64Val(constant.ToInt(value)); literal.Kind == token.CHAR && exact {
				found = append(found, rankedConstant{constant.MakeString(string(rune(code))), rank})
			}
		}
		if value != nil {
			found = append(found, rankedConstant{value, rank})
		}
	}
	return found
}

func constantValue(object any) constant.Value {
	if c, ok := object.(interface{ Val() constant.Value }); ok {
		return c.Val()
	}
	return nil
}

func addConstants(spec *probe.Function, constants []rankedConstant) {
	slices.SortStableFunc(constants, func(a, b rankedConstant) int { return a.rank - b.rank })
	var texts []string
	for _, c := range constants {
		switch c.Kind() {
		case constant.String:
			if text := constant.StringVal(c.Value); text != "" && len(text) < 200 && len(texts) < maxStrings {
				texts = addOnce(texts, text)
			}
		case constant.Int, constant.Float:
			text := c.String()
			if whole := constant.ToInt(c.Value); whole.Kind() == constant.Int {
				text = whole.ExactString()
			}
			if len(spec.Numbers) < maxNumbers {
				spec.Numbers = addOnce(spec.Numbers, text)
			}
		}
	}
	for _, text := range texts {
		spec.Strings = append(spec.Strings, []byte(text))
	}
}
