package bite

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// In these forms %[1]s is the value, %[2]s its type, and %[3]s the type that it points to.
var goSkews = skews{
	{regexp.MustCompile(`^string$`), wrongText + `%.0[1]s`, result},
	{regexp.MustCompile(`^bool$`), `!%[1]s`, result},
	{regexp.MustCompile(`^(u?int\d*|float\d+|byte|rune|time\.Duration)$`), `%[1]s + 1`, result},
	{regexp.MustCompile(`^\[\]`), `make(%[2]s, len(%[1]s)+1)`, result},
	{regexp.MustCompile(`^map\[`), `%[2]s{}`, blank},
	{regexp.MustCompile(`^\*`), `new(%[3]s)`, blank},
	{regexp.MustCompile(`^(any|interface\{\})$`), `struct{}{}%.0[1]s`, result},
	{regexp.MustCompile(`^(func\(|chan\b|<-|interface\{)`), `nil%.0[1]s`, absence},
	{regexp.MustCompile(`^([A-Z]\d?$|\[|struct\{)`), `*new(%[2]s)`, blank},
	// A name may be an interface's, whose blank is nil. A struct that embeds it is not.
	{regexp.MustCompile(``), `func() %[2]s { z := *new(%[2]s); if interface{}(z) == nil { ` +
		`return interface{}(struct{ %[2]s }{}).(%[2]s) }; return z }()`, blank},
}

// goResults passes what each changed return statement gives through a function that spoils one value.
// It also leaves out each call that gives only an error.
func (f *file) goResults() (all []Break) {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, "", f.fresh.Text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	wrap := func(from, to ast.Node, before, after string, at aim, what string) {
		if start, end := positions.Position(from.Pos()), positions.Position(to.End()); f.changed[start.Line] {
			all = append(all, f.replace(start.Line, start.Offset, end.Offset, before+f.fresh.Text[start.Offset:end.Offset]+after, at, what))
		}
	}
	leaveOut := func(call ast.Expr) {
		wrap(call, call, "func() error { if false { return ", " }; return nil }()", effect, "the call left out")
	}
	ast.PreorderStack(parsed, nil, func(node ast.Node, stack []ast.Node) bool {
		switch s := node.(type) {
		case *ast.AssignStmt:
			if len(s.Lhs) == 1 && types.ExprString(s.Lhs[0]) == "err" && doesWork(s.Rhs[0]) {
				leaveOut(s.Rhs[0])
			}
		case *ast.ReturnStmt:
			declared, function := resultTypes(stack)
			if len(s.Results) == 0 || len(declared) == 0 {
				break
			}
			if slices.Equal(declared, []string{"error"}) && doesWork(s.Results[0]) {
				leaveOut(s.Results[0])
			}
			if form, at := goSkew(s, declared); form != "" {
				if function == nil && at.isResult() {
					at = value // A closure's result is not its function's.
				} else if at == blank && (function.Recv != nil || function.Type.Params.NumFields() > 0) {
					at = result
				}
				wrap(s.Results[0], s, form+"(", ")", at, "a wrong result")
			}
		}
		return true
	})
	return all
}

var makesError = regexp.MustCompile(`(?i)err|wrap`)

// doesWork tells a call that may fail from one that only makes an error.
func doesWork(expression ast.Expr) bool {
	call, ok := expression.(*ast.CallExpr)
	return ok && !makesError.MatchString(types.ExprString(call.Fun))
}

// resultTypes returns those of the innermost function, and that function unless it is a closure.
func resultTypes(stack []ast.Node) (names []string, declaration *ast.FuncDecl) {
	var results *ast.FieldList
	for _, node := range stack {
		switch function := node.(type) {
		case *ast.FuncDecl:
			results, declaration = function.Type.Results, function
		case *ast.FuncLit:
			results, declaration = function.Type.Results, nil
		}
	}
	if results == nil {
		return nil, nil
	}
	for _, field := range results.List {
		names = append(names, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return names, declaration
}

// goSkew spoils the first result, or on a path that gives up, the error.
func goSkew(statement *ast.ReturnStmt, declared []string) (function string, at aim) {
	var parameters, values []string
	for i, name := range declared {
		parameters, values = append(parameters, fmt.Sprintf("v%d %s", i, name)), append(values, fmt.Sprintf("v%d", i))
	}
	first, last := types.ExprString(statement.Results[0]), len(declared)-1
	isEmpty := slices.Contains([]string{"nil", `""`, "0", "false"}, first) || strings.HasSuffix(first, "{}")
	fails := types.ExprString(statement.Results[len(statement.Results)-1]) != "nil"
	switch s := goSkews.of(declared[0]); {
	case declared[last] == "error" && fails && (last == 0 || isEmpty):
		values[last], at = "*new(error)", condition
	case first == "nil", isEmpty && s.aim != result:
		return "", at
	default:
		values[0], at = fmt.Sprintf(s.form, values[0], declared[0], strings.TrimPrefix(declared[0], "*")), s.aim
		if _, isLiteral := statement.Results[0].(*ast.BasicLit); at == result && (isLiteral || first == "true" || first == "false") {
			at = value
		}
	}
	return fmt.Sprintf("func(%s) (%s) { return %s }",
		strings.Join(parameters, ", "), strings.Join(declared, ", "), strings.Join(values, ", ")), at
}
