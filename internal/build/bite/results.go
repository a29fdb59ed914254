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

	"github.com/pawl/pawl/internal/source"
)

// A wrong result keeps its type wherever it can, so that only a test of the value notices it.
const (
	pythonSkew = `(lambda v: (not v) if v is True or v is False else v + 1 if isinstance(v, (int, float)) ` +
		`else ("Z" + v[1:-1] + "Z") if isinstance(v, str) else (b"Z" + v[1:-1] + b"Z") if isinstance(v, bytes) ` +
		`else (v[1:] + v[:1] * 2 if v else v.__class__([0])) if v.__class__ in (list, tuple) ` +
		`else ({k: None if x is not None else 0 for k, x in v.items()} or {0: 0}) if v.__class__ is dict ` +
		`else 0 if v is None else None)((%s))`
	javaScriptSkew = `((v) => { const skew = (v) => typeof v === "boolean" ? !v : typeof v === "number" ? v + 1 : ` +
		`typeof v === "string" ? "Z" + v.slice(1, -1) + "Z" : Array.isArray(v) ? [...v.slice(1), v[0], v[0]] : ` +
		`v instanceof Promise ? v.then(skew) : v == null ? 0 : Object.getPrototypeOf(v) === Object.prototype ? ` +
		`Object.fromEntries([["z", 0], ...Object.entries(v).map(([k, x]) => [k, skew(x)])]) : null; return skew(v); })(%s)`
)

func always(form string) func(source.Tokens) string {
	return func(source.Tokens) string { return form }
}

type skews []struct {
	declared *regexp.Regexp
	form     string
}

func (s skews) of(declared string) string {
	for _, skew := range s {
		if skew.declared.MatchString(declared) {
			return skew.form
		}
	}
	return ""
}

var (
	goSkews = skews{
		{regexp.MustCompile(`^string$`), `"Z" + %s + "Z"`},
		{regexp.MustCompile(`^bool$`), `!%s`},
		{regexp.MustCompile(`^(u?int\d*|float\d+|byte|rune|time\.Duration)$`), `%s + 1`},
	}
	javaSkews = skews{
		{regexp.MustCompile(`\bString$`), `"Z" + (%s) + "Z"`},
		{regexp.MustCompile(`\b[bB]oolean$`), `!(%s)`},
		{regexp.MustCompile(`\b(int|Integer|[lL]ong|[dD]ouble|[fF]loat)$`), `(%s) + 1`},
		{regexp.MustCompile(`\bBigDecimal$`), `(%s).add(java.math.BigDecimal.ONE)`},
		{regexp.MustCompile(`\bOptional<.*>$`), `true ? java.util.Optional.empty() : (%s)`},
		{regexp.MustCompile(`\bList<.*>$`), `true ? java.util.Collections.emptyList() : (%s)`},
		{regexp.MustCompile(`(\b[A-Z]\w*|>|\])$`), `true ? null : (%s)`},
	}
	rustSkews = skews{
		{regexp.MustCompile(`^String$`), `{ let v: String = %s; format!("Z{}Z", v) }`},
		{regexp.MustCompile(`^&('\w+ )?str$`), `{ let _ = %s; "Z" }`},
		{regexp.MustCompile(`^bool$`), `!(%s)`},
		{regexp.MustCompile(`^[iu](\d+|size)$`), `(%s) ^ 1`},
		{regexp.MustCompile(`^f\d+$`), `(%s) + 1.0`},
		{regexp.MustCompile(`^(Option|Vec)<`), `if true { Default::default() } else { %s }`},
		{regexp.MustCompile(`Result<[^(]`), `if true { Ok(Default::default()) } else { %s }`},
	}
)

func javaSkew(head source.Tokens) string {
	for i := range head {
		if head.At(i + 1).Is("(") {
			return javaSkews.of(head[:i].Shape())
		}
	}
	return ""
}

func rustSkew(head source.Tokens) string {
	arrow := head.Index("->")
	if arrow < 0 {
		return ""
	}
	declared, _, _ := strings.Cut(head[arrow+1:].Shape(), "{")
	return rustSkews.of(strings.TrimSpace(declared))
}

// goResults passes what each changed return statement gives through a function that spoils one value.
func (f *file) goResults() (all []Break) {
	if f.fresh.Language != source.Go {
		return nil
	}
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, "", f.fresh.Text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	ast.PreorderStack(parsed, nil, func(node ast.Node, stack []ast.Node) bool {
		statement, ok := node.(*ast.ReturnStmt)
		if !ok || len(statement.Results) == 0 {
			return true
		}
		start, end := positions.Position(statement.Results[0].Pos()), positions.Position(statement.End())
		if form, at := goSkew(statement, resultTypes(stack)); form != "" && f.changed[start.Line] {
			wrong := form + "(" + f.fresh.Text[start.Offset:end.Offset] + ")"
			all = append(all, f.replace(start.Line, start.Offset, end.Offset, wrong, at, "a wrong result"))
		}
		return true
	})
	return all
}

func resultTypes(stack []ast.Node) (names []string) {
	var results *ast.FieldList
	for _, node := range stack {
		switch function := node.(type) {
		case *ast.FuncDecl:
			results = function.Type.Results
		case *ast.FuncLit:
			results = function.Type.Results
		}
	}
	if results == nil {
		return nil
	}
	for _, field := range results.List {
		names = append(names, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return names
}

// goSkew spoils the first result, or on a path that gives up, the error.
func goSkew(statement *ast.ReturnStmt, declared []string) (function string, at aim) {
	if len(declared) == 0 {
		return "", at
	}
	spoilt, last := 0, len(declared)-1
	first := types.ExprString(statement.Results[0])
	isEmpty := slices.Contains([]string{"nil", `""`, "0", "false"}, first) || strings.HasSuffix(first, "{}")
	if declared[last] == "error" && (last == 0 || isEmpty && types.ExprString(statement.Results[len(statement.Results)-1]) != "nil") {
		spoilt, at = last, condition
	}
	var parameters, values []string
	for i, name := range declared {
		parameters, values = append(parameters, fmt.Sprintf("v%d %s", i, name)), append(values, fmt.Sprintf("v%d", i))
	}
	if form := goSkews.of(declared[spoilt]); form != "" {
		values[spoilt] = fmt.Sprintf(form, values[spoilt])
	} else if values[spoilt] = "*new(" + declared[spoilt] + ")"; spoilt == 0 && isEmpty {
		return "", at
	}
	return fmt.Sprintf("func(%s) (%s) { return %s }",
		strings.Join(parameters, ", "), strings.Join(declared, ", "), strings.Join(values, ", ")), at
}
