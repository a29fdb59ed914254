package gosource

import (
	"bytes"
	_ "embed"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// standard lists the standard library. Of two packages with one name, it has the more usual.
//
//go:embed standard.txt
var standard string

// A file is parsed source, with the names that it takes from outside itself.
type file struct {
	*ast.File
	positions *token.FileSet
	// selected holds, for each such name, what follows its dot.
	selected map[string]map[string]bool
}

func parseFile(content []byte) *file {
	f := &file{positions: token.NewFileSet(), selected: map[string]map[string]bool{}}
	var err error
	if f.File, err = parser.ParseFile(f.positions, "", content, parser.ParseComments); err != nil {
		return nil
	}
	ast.Inspect(f.File, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				if f.selected[name.Name] == nil {
					f.selected[name.Name] = map[string]bool{}
				}
				f.selected[name.Name][selector.Sel.Name] = true
			}
		}
		return true
	})
	return f
}

// An importLine is an import: alias is "" where it has none.
type importLine struct{ alias, path string }

func (f *file) imports() []importLine {
	lines := make([]importLine, len(f.Imports))
	for i, spec := range f.Imports {
		lines[i].path, _ = strconv.Unquote(spec.Path.Value)
		if spec.Name != nil {
			lines[i].alias = spec.Name.Name
		}
	}
	return lines
}

var (
	decoration   = regexp.MustCompile(`^go-|[-.].*$`)
	majorVersion = regexp.MustCompile(`/v\d+$`)
)

// name guesses the name that an import binds, as the package itself is not at hand.
func (l importLine) name() string {
	if l.alias != "" {
		return l.alias
	}
	return decoration.ReplaceAllString(path.Base(majorVersion.ReplaceAllString(l.path, "")), "")
}

// MendImports drops the imports that an edit left unused and adds those that it needs. It goes by
// what the edit changed, so a wrong guess at a package's name cannot harm code that compiled.
// goimports would need the files on disk, and would search the user's module cache.
func MendImports(before, after []byte, siblings func() [][]byte) []byte {
	old, f := parseFile(before), parseFile(after)
	if f == nil {
		return after
	}
	if old == nil {
		old = &file{File: &ast.File{}}
	}
	nameEnd, headerEnd := f.nameEnd(), f.headerEnd()
	changed := f.dropUnused(old)
	for _, line := range f.missing(old, siblings) {
		changed = astutil.AddNamedImport(f.positions, f.File, line.alias, line.path) || changed
	}
	var printed bytes.Buffer
	if !changed || format.Node(&printed, f.positions, f.File) != nil {
		return after
	}
	mended := parseFile(printed.Bytes())
	if mended == nil {
		return after
	}
	// Printing lays out the whole file, so only its imports are taken.
	return slices.Concat(after[:nameEnd], printed.Bytes()[mended.nameEnd():mended.headerEnd()], after[headerEnd:])
}

func (f *file) nameEnd() int { return f.positions.PositionFor(f.Name.End(), false).Offset }

// headerEnd returns the offset after the package clause, the imports and a comment on their last line.
func (f *file) headerEnd() int {
	end := f.Name.End()
	for _, declaration := range f.Decls {
		if general, ok := declaration.(*ast.GenDecl); ok && general.Tok == token.IMPORT {
			end = general.End()
		}
	}
	lines := f.positions.File(end)
	for _, group := range f.Comments {
		if group.Pos() >= end && lines.Line(group.Pos()) == lines.Line(end) {
			end = group.End()
		}
	}
	return lines.Offset(end)
}

func (f *file) dropUnused(old *file) (changed bool) {
	met := map[importLine]bool{}
	for _, line := range f.imports() {
		name := line.name()
		isNew := !slices.Contains(old.imports(), line) && (line.alias != "" || line.path == standardPath(name))
		unused := f.selected[name] == nil && name != "_" && name != "." && line.path != "C" && (old.selected[name] != nil || isNew)
		if unused || met[line] {
			changed = astutil.DeleteNamedImport(f.positions, f.File, line.alias, line.path) || changed
		}
		// Two edits may each add the same import, and deleting takes both.
		if !unused && met[line] {
			astutil.AddNamedImport(f.positions, f.File, line.alias, line.path)
		}
		met[line] = true
	}
	return changed
}

// missing returns imports for the names that the edit left without one.
func (f *file) missing(old *file, siblings func() [][]byte) []importLine {
	var lines []importLine
	var others []*file
	for _, name := range slices.Sorted(maps.Keys(f.selected)) {
		_, imported := f.importOf(name)
		former, wasImported := old.importOf(name)
		switch {
		case imported, !wasImported && old.selected[name] != nil:
		case wasImported:
			lines = append(lines, former)
		default:
			if others == nil {
				others = f.samePackage(siblings())
			}
			if line, ok := f.resolve(name, others); ok {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func (f *file) importOf(name string) (importLine, bool) {
	for _, line := range f.imports() {
		if line.name() == name || line.alias == "" && path.Base(line.path) == name {
			return line, true
		}
	}
	return importLine{}, false
}

func (f *file) samePackage(contents [][]byte) []*file {
	others := []*file{}
	for _, content := range contents {
		if other := parseFile(content); other != nil && other.Name.Name == f.Name.Name {
			others = append(others, other)
		}
	}
	return others
}

// resolve prefers the import from which another file of the package takes the same thing, then the
// standard library, then any import of that name in the package.
func (f *file) resolve(name string, others []*file) (importLine, bool) {
	if slices.ContainsFunc(others, func(other *file) bool { return other.Scope.Lookup(name) != nil }) {
		return importLine{}, false
	}
	best := importLine{path: standardPath(name)}
	for _, other := range others {
		line, ok := other.importOf(name)
		for member := range f.selected[name] {
			if ok && other.selected[name][member] {
				return line, true
			}
		}
		if ok && best.path == "" {
			best = line
		}
	}
	return best, best.path != ""
}

func standardPath(name string) string {
	for known := range strings.FieldsSeq(standard) {
		if path.Base(known) == name {
			return known
		}
	}
	return ""
}
