package equiv

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A goFile is cut into units. A function is what it compiles to. Other declarations, and generic
// functions, are compiled where they are used, perhaps in another module, so they are their tokens.
type goFile struct {
	name, seenAs string
	content      []byte
	listing      *goListing
	// usedElsewhere are the words of files in the package that the compiler did not read.
	usedElsewhere map[string]bool

	positions *token.FileSet
	scope     string
	found     []unit
	// nameless counts the declarations that may repeat, as _ and init.
	nameless int
	// lastCall is the last variable whose value calls something. The order of those is part of the program.
	lastCall string
}

func (f *goFile) units() ([]unit, error) {
	f.positions = token.NewFileSet()
	tree, err := parser.ParseFile(f.positions, f.name, f.content, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	f.scope = path.Dir(f.name) + " " + tree.Name.Name + " "
	f.put(tree.Name, unit{name: f.name + " package", source: tree.Name.Name, inert: true})
	for _, declaration := range tree.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			f.addFunction(d)
		case *ast.GenDecl:
			f.addGroup(d)
		}
	}
	return f.found, nil
}

func (f *goFile) put(node ast.Node, u unit) {
	u.first, u.last = f.line(node.Pos()), f.line(node.End())
	f.found = append(f.found, u)
}

func (f *goFile) line(at token.Pos) int { return f.positions.PositionFor(at, false).Line }

// declare adds the unit of a name. The same tokens in another file may mean other imports.
func (f *goFile) declare(node ast.Node, name string, u unit) {
	u.name, u.source, u.word = f.scope+name, digest(f.name, u.source), lastName(name)
	if name == "_" || name == "init" {
		f.nameless++
		u.name, u.inert = fmt.Sprint(f.name, " ", name, f.nameless), false
	}
	u.inert = u.inert && !token.IsExported(name) && name != "main" && types.Universe.Lookup(name) == nil && !f.usedElsewhere[name]
	f.put(node, u)
}

func (f *goFile) addFunction(d *ast.FuncDecl) {
	name, receiver := d.Name.Name, f.typesIn(d.Recv)
	if d.Recv != nil {
		name = receiver + "." + name
	}
	u := unit{source: f.tokens(d), inert: d.Recv == nil}
	place := fmt.Sprint(f.seenAs, ":", f.line(d.Pos()))
	code := f.listing.codeOf(place, d.Name.Name)
	u.calls = f.listing.namesIn(place)
	if code != "" && d.Type.TypeParams == nil && !strings.Contains(receiver, "[") {
		// Code names a type that the function declares, and does not spell it out.
		parts := []string{code, f.typesIn(d.Type.Params), f.typesIn(d.Type.Results)}
		ast.Inspect(d, func(node ast.Node) bool {
			if local, ok := node.(*ast.TypeSpec); ok {
				parts = append(parts, f.tokens(local))
			}
			return true
		})
		u.code = digest(parts...)
	}
	f.declare(d, name, u)
}

// typesIn spells a list of parameters without their names.
func (f *goFile) typesIn(list *ast.FieldList) string {
	var spelt []string
	for _, field := range cmp.Or(list, &ast.FieldList{}).List {
		spelt = append(spelt, slices.Repeat([]string{f.tokens(field.Type)}, max(len(field.Names), 1))...)
	}
	return strings.Join(spelt, ", ")
}

// addGroup gives each constant the lines of its whole group, since a change to one may move the others.
func (f *goFile) addGroup(group *ast.GenDecl) {
	var value string
	for index, spec := range group.Specs {
		switch s := spec.(type) {
		case *ast.ImportSpec:
			f.addImport(s)
		case *ast.TypeSpec:
			f.declare(s, s.Name.Name, unit{source: "type " + f.tokens(s), inert: true})
		case *ast.ValueSpec:
			if group.Tok == token.VAR {
				f.addVariables(group, s)
				continue
			}
			if len(s.Values) > 0 {
				value = f.between(s.Names[len(s.Names)-1].End(), s.End())
			}
			for position, name := range s.Names {
				spelt := fmt.Sprint("const ", position, " ", strings.ReplaceAll(value, "iota", "iota#"+strconv.Itoa(index)))
				f.declare(group, name.Name, unit{source: spelt, inert: true})
			}
		}
	}
}

func (f *goFile) addVariables(group *ast.GenDecl, spec *ast.ValueSpec) {
	spelt := "var " + f.tokens(spec)
	for node := range ast.Preorder(spec) {
		if _, calls := node.(*ast.CallExpr); calls {
			spelt, f.lastCall = spelt+" after "+f.lastCall, spec.Names[0].Name
			break
		}
	}
	for _, name := range spec.Names {
		f.declare(group, name.Name, unit{source: spelt})
	}
}

func (f *goFile) addImport(spec *ast.ImportSpec) {
	imported, _ := strconv.Unquote(spec.Path.Value)
	name := path.Base(strings.TrimSuffix(imported, "/v2"))
	if spec.Name != nil {
		name = spec.Name.Name
	}
	inert := source.IsQuietGoImport(imported) && name != "_" && name != "."
	if !inert {
		name += " " + imported
	}
	f.put(spec, unit{name: f.name + " import " + name, source: imported, inert: inert})
}

func (f *goFile) tokens(node ast.Node) string { return f.between(node.Pos(), node.End()) }

// between spells some code without its layout, with each literal by its value and any for interface{}.
func (f *goFile) between(from, to token.Pos) string {
	code := f.content[f.positions.PositionFor(from, false).Offset:f.positions.PositionFor(to, false).Offset]
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	var words []string
	for {
		_, kind, literal := s.Scan()
		closes := kind == token.RBRACE || kind == token.RPAREN || kind == token.RBRACK || kind == token.EOF
		if last := len(words) - 1; closes && last >= 0 && (words[last] == ";" || words[last] == ",") {
			words = words[:last]
		}
		switch {
		case kind == token.EOF:
			return strings.Join(words, " ")
		case kind == token.RBRACE && len(words) >= 2 && slices.Equal(words[len(words)-2:], []string{"interface", "{"}):
			words = append(words[:len(words)-2], "any")
		case kind == token.IDENT:
			words = append(words, literal)
		case kind.IsLiteral():
			words = append(words, kind.String()+":"+constant.MakeFromLiteral(literal, kind, 0).ExactString())
		default:
			words = append(words, kind.String())
		}
	}
}
