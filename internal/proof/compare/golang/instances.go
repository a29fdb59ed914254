package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

const maxInstances = 3

// instancesOf returns expressions for a function or a method. A generic one gets a few sets of type arguments.
func (p *project) instancesOf(d *decl) (instances []string) {
	f := d.function()
	typeParameters, form := f.Type.TypeParams, f.Name.Name+"%s"
	if owner := receiverName(f); owner != "" {
		if t := d.file.pkg.byKey[owner]; t != nil && t.kind == token.TYPE {
			typeParameters = t.node.(*ast.TypeSpec).TypeParams
		}
		if _, isPointer := f.Recv.List[0].Type.(*ast.StarExpr); isPointer {
			owner = "*" + owner
		}
		form = "(" + owner + "%s)." + f.Name.Name
	}
	if typeParameters == nil {
		return []string{fmt.Sprintf(form, "")}
	}
	for i := range maxInstances {
		instances = addOnce(instances, fmt.Sprintf(form, "["+strings.Join(p.typeArguments(typeParameters, i), ", ")+"]"))
	}
	return instances
}

var word = regexp.MustCompile(`[\pL\d_.]+`)

func (p *project) typeArguments(parameters *ast.FieldList, choice int) (arguments []string) {
	var names []string
	for _, field := range parameters.List {
		for _, id := range field.Names {
			choices := p.typesFor(field.Type)
			names, arguments = append(names, id.Name), append(arguments, choices[choice%len(choices)])
		}
	}
	// One argument may be made of others, as in [S ~[]E, E any].
	for range names {
		for i := range arguments {
			arguments[i] = word.ReplaceAllStringFunc(arguments[i], func(name string) string {
				if at := slices.Index(names, name); at >= 0 && at != i {
					return arguments[at]
				}
				return name
			})
		}
	}
	return arguments
}

var knownConstraints = map[string][]string{
	"any": {"int", "string"}, "comparable": {"int", "string"}, "Ordered": {"int", "string", "float64"},
	"Integer": {"int", "uint8"}, "Signed": {"int", "int8"}, "Unsigned": {"uint", "uint8"}, "Float": {"float64", "float32"},
}

// typesFor lists types that satisfy a constraint, the most varied first.
func (p *project) typesFor(constraint ast.Expr) []string {
	switch n := constraint.(type) {
	case *ast.BinaryExpr:
		choices := slices.Concat(p.typesFor(n.X), p.typesFor(n.Y))
		var varied []string
		for _, favourite := range []string{"int", "float64", "string"} {
			if slices.Contains(choices, favourite) {
				varied = append(varied, favourite)
			}
		}
		return append(varied, choices...)
	case *ast.UnaryExpr:
		return []string{types.ExprString(n.X)}
	case *ast.SelectorExpr:
		if known := knownConstraints[n.Sel.Name]; known != nil {
			return known
		}
	case *ast.InterfaceType:
		if len(n.Methods.List) == 0 {
			return knownConstraints["any"]
		}
		if first := n.Methods.List[0]; len(n.Methods.List) == 1 && len(first.Names) == 0 {
			return p.typesFor(first.Type)
		}
	case *ast.Ident:
		if d := p.declOf(n); d != nil && d.kind == token.TYPE {
			if inner, ok := d.node.(*ast.TypeSpec).Type.(*ast.InterfaceType); ok && !hasMethods(inner) {
				return p.typesFor(inner)
			}
		} else if known := knownConstraints[n.Name]; known != nil {
			return known
		}
	}
	return []string{types.ExprString(constraint)}
}

func hasMethods(face *ast.InterfaceType) bool {
	return slices.ContainsFunc(face.Methods.List, func(field *ast.Field) bool { return len(field.Names) > 0 })
}

// stubFor declares a struct that implements an interface with one function for each method, which the probe can fill.
func (p *project) stubFor(d *decl) []string {
	spec := d.node.(*ast.TypeSpec)
	face, ok := spec.Type.(*ast.InterfaceType)
	if !ok || spec.TypeParams != nil || len(face.Methods.List) == 0 || d.names[0] == "_" {
		return nil
	}
	stub := "pawlStub" + d.key
	var fields, methods []string
	for _, field := range face.Methods.List {
		method, ok := field.Type.(*ast.FuncType)
		if !ok {
			if rootOf(field.Type) == nil || types.ExprString(field.Type) == "comparable" {
				return nil // It is a constraint.
			}
			fields = append(fields, types.ExprString(field.Type))
			continue
		}
		name := field.Names[0].Name
		fields = append(fields, "Pawl"+name+" "+types.ExprString(method))
		methods = append(methods, fmt.Sprintf("func (s %s) %s%s", stub, name, forwarding(method, "s.Pawl"+name)))
	}
	if checked, ok := underlying(p.info.TypeOf(face)).(*types.Interface); ok && !checked.IsMethodSet() && !hasMethods(face) {
		return nil
	}
	methods = append(methods, fmt.Sprintf("func init() { pawlprobe.Stub[%s](%s{}) }", d.key, stub))
	return []string{fmt.Sprintf("type %s struct { %s }; %s", stub, strings.Join(fields, "; "), strings.Join(methods, "; "))}
}

// responseStub stands in for an http.ResponseWriter, with the name that a file has for that package in place of %[1]s.
const responseStub = `type pawlStubResponse struct { pawlprobe.Response; Head %[1]s.Header }; ` +
	`func (s *pawlStubResponse) Header() %[1]s.Header { if s.Head == nil { s.Head = %[1]s.Header{} }; return s.Head }; ` +
	`func (s *pawlStubResponse) WriteHeader(n int) { if s.Status == 0 { s.Status, s.Sent = n, s.Header().Clone() } }; ` +
	`func (s *pawlStubResponse) Write(p []byte) (int, error) { s.WriteHeader(200); return s.Writer.Write(p) }; ` +
	`func init() { pawlprobe.Stub[%[1]s.ResponseWriter](&pawlStubResponse{}) }`

// addResponseStub puts it into the first file of a package that could use it.
func (p *planner) addResponseStub(k *pkg) {
	for _, f := range k.files {
		for _, spec := range f.syntax.Imports {
			if name, importPath := importOf(spec); importPath == "net/http" && name != "_" && name != "." {
				p.footers[f] = append(p.footers[f], footer{text: fmt.Sprintf(responseStub, name)})
				return
			}
		}
	}
}

// forwarding returns the signature and the body of a method that calls a function of the same type.
func forwarding(method *ast.FuncType, function string) string {
	var parameters, arguments, results []string
	for _, field := range method.Params.List {
		for range max(len(field.Names), 1) {
			name := fmt.Sprint("pawl", len(parameters))
			parameters = append(parameters, name+" "+types.ExprString(field.Type))
			if _, variadic := field.Type.(*ast.Ellipsis); variadic {
				name += "..."
			}
			arguments = append(arguments, name)
		}
	}
	call := function + "(" + strings.Join(arguments, ", ") + ")"
	if method.Results != nil {
		for _, field := range method.Results.List {
			results = append(results, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
		}
		call = "return " + call
	}
	return fmt.Sprintf("(%s) (%s) { %s }", strings.Join(parameters, ", "), strings.Join(results, ", "), call)
}
