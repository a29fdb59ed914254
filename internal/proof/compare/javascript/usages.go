package javascript

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
)

const maxUsages = 24

// usages guesses, for code without types, what the values of each variable or property name may be.
type usages map[string][]*shape

// methodOwners gives the built-in types that have a property.
var methodOwners = func() map[string][]string {
	owners := map[string][]string{}
	for owner, names := range map[string]string{
		"string": `length slice includes indexOf lastIndexOf concat at trim trimStart trimEnd split replace replaceAll
			toLowerCase toUpperCase startsWith endsWith charAt charCodeAt codePointAt substring substr match matchAll
			padStart padEnd repeat localeCompare normalize`,
		"Array": `length slice includes indexOf lastIndexOf concat at map filter reduce reduceRight forEach some every find
			findIndex findLast flat flatMap join push pop shift unshift splice sort reverse toSorted`,
		"number": `toFixed toPrecision`, "Map": `get has`, "Set": `has add`, "Promise": `then`, "RegExp": `test exec`,
		"Date":     `getTime toISOString getFullYear getMonth getDate getDay getHours getUTCFullYear getUTCMonth getUTCDate getUTCDay`,
		"Function": `call apply bind`, "": `toString hasOwnProperty prototype constructor`,
	} {
		for name := range strings.FieldsSeq(names) {
			owners[name] = append(owners[name], owner)
			slices.Sort(owners[name])
		}
	}
	return owners
}()

// builtInArguments gives the type of the first argument of a built-in function, or of all those of an object.
var builtInArguments = map[string]string{
	"Math": "number", "Number.isInteger": "number", "Number.isNaN": "number", "Number.isFinite": "number", "isNaN": "number",
	"Object.keys": "Record", "Object.values": "Record", "Object.entries": "Record", "Object.hasOwn": "Record", "Object.assign": "Record",
	"Array.isArray": "Array", "Array.from": "Array", "Promise.all": "Array", "Set": "Array", "JSON.parse": "string", "path": "string",
	"parseInt": "string", "parseFloat": "string", "Number": "string", "encodeURIComponent": "string", "decodeURIComponent": "string",
}

func usagesIn(f *file) usages {
	u := usages{}
	local := map[string]*syntax.Node{}
	for _, declared := range f.units {
		if declared.code != nil && len(declared.names) > 0 {
			local[strings.TrimPrefix(declared.names[0], ".")] = declared.code
		}
	}
	for n := range f.Root.All() {
		u.add(checked(n), &shape{Kind: "checked"})
		switch n.Kind {
		case syntax.Access:
			u.access(n)
		case syntax.Call, syntax.New:
			u.call(n, local[nameOf(n.Kids[0])])
		case syntax.Binary:
			u.operands(n.Text, n.Kids[0].Bare(), n.Kids[1].Bare())
			u.operands(n.Text, n.Kids[1].Bare(), n.Kids[0].Bare())
		case syntax.Parameter, syntax.Declarator, syntax.Assign:
			u.assignment(n)
		default:
			u.other(n)
		}
	}
	return u
}

// checked returns the expression that a node tests for null or undefined, if it does.
func checked(n *syntax.Node) *syntax.Node {
	isAbsent := func(n *syntax.Node) bool {
		return n.Text == "void" || n.Is(syntax.Name) && (n.Text == "null" || n.Text == "undefined")
	}
	isEquality := n.Is(syntax.Binary) && slices.Contains(equalities, n.Text)
	switch {
	case isEquality && isAbsent(n.Kids[0]):
		return n.Kids[1]
	case isEquality && isAbsent(n.Kids[1]), n.Is(syntax.Unary) && n.Text == "typeof":
		return n.Kids[0]
	case n.Is(syntax.Binary) && n.Text == "??", n.Is(syntax.Assign) && n.Text == "??=":
		return n.Kids[0]
	case (n.Is(syntax.Access) || n.Is(syntax.Call)) && n.Has(syntax.Optional):
		return n.Kids[0]
	}
	return nil
}

func nameOf(n *syntax.Node) string {
	if n = n.Bare(); n.Is(syntax.Name) || n.Is(syntax.Access) {
		return strings.TrimLeft(n.Text, "#")
	}
	return ""
}

func (u usages) add(n *syntax.Node, s *shape) {
	name := nameOf(n)
	isNew := !slices.ContainsFunc(u[name], func(other *shape) bool { return reflect.DeepEqual(s, other) })
	if name != "" && s != nil && isNew && len(u[name]) < maxUsages {
		u[name] = append(u[name], s)
	}
}

func (u usages) access(n *syntax.Node) {
	object := n.Kids[0]
	switch owners := methodOwners[n.Text]; {
	case n.Text == "":
		u.add(object, &shape{Kind: "either", Of: []*shape{named("Array"), named("Record")}})
		u.add(n.Kids[1], &shape{Kind: "either", Of: []*shape{named("string"), named("number")}})
	case owners == nil:
		u.add(object, &shape{Kind: "object", Members: []parameter{{Name: n.Text, Shape: usedAs(n.Text)}}})
	case len(owners) > 1:
		u.add(object, &shape{Kind: "either", Of: []*shape{named(owners[0]), named(owners[1])}})
	case owners[0] != "":
		u.add(object, named(owners[0]))
	}
}

func (u usages) call(n, callee *syntax.Node) {
	target, arguments := n.Kids[0].Bare(), n.Kids[1:]
	u.add(target, named("Function"))
	path := pathOf(target)
	for i, argument := range arguments {
		switch {
		case callee != nil && i < arity(callee):
			u.add(argument, patternShape(callee.Kids[i]))
		case len(path) > 0 && builtInArguments[path[0]] != "" && (i == 0 || len(path) > 1):
			u.add(argument, named(builtInArguments[path[0]]))
		case builtInArguments[strings.Join(path, ".")] != "" && i == 0:
			u.add(argument, named(builtInArguments[strings.Join(path, ".")]))
		case argument.Is(syntax.Function) && target.Is(syntax.Access) && slices.Contains(methodOwners[target.Text], "Array"):
			if item := min(strings.Count(target.Text, "reduce"), 1); item < arity(argument) {
				u.add(target.Kids[0], named("Array", patternShape(argument.Kids[item])))
			}
		}
	}
}

func (u usages) operands(operator string, one, other *syntax.Node) {
	isLiteral := other.Is(syntax.String) || other.Is(syntax.Number)
	switch operator {
	case "===", "!==", "==", "!=":
		if one.Is(syntax.Unary) && one.Text == "typeof" && other.Is(syntax.String) {
			u.add(one.Kids[0], named(other.Text))
		} else if isLiteral {
			u.add(one, literalShape(other))
			u.add(one, valueShape(other))
		}
	case "&&", "||", "??":
		u.add(one, &shape{Kind: "tested"})
		if operator != "&&" {
			u.add(one, valueShape(other))
		}
	case "instanceof":
		if one.Start < other.Start {
			u.add(one, named(nameOf(other)))
		}
	case "+":
		if other.Is(syntax.String) {
			u.add(one, &shape{Kind: "printed"})
		} else if other.Is(syntax.Number) {
			u.add(one, named("number"))
		} else {
			u.add(one, &shape{Kind: "either", Of: []*shape{named("string"), named("number")}})
		}
	case "-", "*", "/", "%", "**", "<", "<=", ">", ">=", "&", "|", "<<", ">>":
		u.add(one, named("number"))
	}
}

func (u usages) assignment(n *syntax.Node) {
	target, given := n.Kids[0], n.Kids[1]
	switch {
	case given == nil:
	case target.Is(syntax.Object), target.Is(syntax.Array):
		u.add(given, patternShape(target))
	case n.Text == "+=" || n.Text == "-=":
		u.add(given, named("number"))
	default:
		u.add(target, valueShape(given.Bare()))
		if nameOf(target) != nameOf(given) && nameOf(target) != "" {
			u.add(given, usedAs(nameOf(target)))
		}
	}
}

func (u usages) other(n *syntax.Node) {
	switch {
	case n.Is(syntax.If), n.Is(syntax.Conditional), n.Is(syntax.Unary) && n.Text == "!":
		u.add(n.Kids[0], &shape{Kind: "tested"})
	case n.Is(syntax.Loop) && n.Text == "of":
		u.add(n.Kids[1], named("Array", patternShape(n.Kids[0])))
	case n.Is(syntax.Loop) && n.Text == "in":
		u.add(n.Kids[1], named("Record"))
	case n.Is(syntax.Template):
		for _, kid := range n.Kids {
			u.add(kid, &shape{Kind: "printed"})
		}
	case n.Is(syntax.Switch):
		for _, arm := range n.Kids[1:] {
			if arm.Kids[0] != nil {
				u.operands("===", n.Kids[0].Bare(), arm.Kids[0])
			}
		}
	case n.Is(syntax.Array), n.Is(syntax.Object):
		for _, kid := range n.Kids {
			if kid.Is(syntax.Spread) {
				u.add(kid.Kids[0], valueShape(n))
			}
		}
	}
}

var valueTypes = map[syntax.Kind]string{
	syntax.String: "string", syntax.Template: "string", syntax.Number: "number", syntax.Array: "Array", syntax.Object: "Record",
	syntax.Function: "Function", syntax.Regexp: "RegExp",
}

// valueShape returns the type of a literal, or nil.
func valueShape(n *syntax.Node) *shape {
	if n.Is(syntax.Name) && (n.Text == "true" || n.Text == "false") {
		return named("boolean")
	}
	if name := valueTypes[n.Kind]; name != "" {
		return named(name)
	}
	return nil
}
