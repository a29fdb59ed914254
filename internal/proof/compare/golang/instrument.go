package golang

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/textdiff"
)

// A footer is a line that is added to the end of a file. If it does not compile, it is dropped with the hooks of its owner.
type footer struct {
	text  string
	owner *decl
}

func (p *planner) register(f *file, owner *decl, format string, args ...any) {
	p.footers[f] = append(p.footers[f], footer{"func init() { pawlprobe." + fmt.Sprintf(format, args...) + " }", owner})
}

// packages lists those that hold targets, with the ones of their module that they import.
func (p *planner) packages(side textdiff.Side) (all []*pkg) {
	for _, t := range p.targets {
		for _, k := range t.decls[side].file.pkg.withImports() {
			all = addOnce(all, k)
		}
	}
	return all
}

// instrument finds the hooks for both sides, and with them each target's needs.
func (p *planner) instrument() {
	marked := map[*decl]bool{}
	for _, t := range p.targets {
		for _, d := range slices.Concat(t.decls[:], t.helpers) {
			marked[d] = true
		}
	}
	for _, side := range sides {
		first := p.sites
		p.addCaptures(side)
		for _, k := range p.packages(side) {
			p.addResponseStub(k)
			for _, d := range k.decls {
				p.hook(side, d, marked[d])
			}
		}
		for _, t := range p.targets {
			for _, d := range append([]*decl{t.decls[side]}, t.helpers...) {
				for _, need := range d.needs {
					if need.ID < first {
						continue
					}
					if t.Needs = append(t.Needs, need); side == textdiff.Old && t.spec != nil {
						t.spec.Needs = append(t.spec.Needs, need.ID)
					}
				}
			}
		}
	}
	for _, t := range p.targets {
		// The new code's lines are the ones that a reader has in front of them.
		slices.SortStableFunc(t.Needs, func(a, b site) int { return strings.Count(a.What, "old code") - strings.Count(b.What, "old code") })
	}
}

func (p *planner) hook(side textdiff.Side, d *decl, marked bool) {
	project := p.projects[side]
	switch d.kind {
	case token.CONST:
		return
	case token.TYPE:
		for _, text := range project.stubFor(d) {
			p.footers[d.file] = append(p.footers[d.file], footer{text: text})
		}
		return
	case token.VAR:
		for _, name := range d.names {
			if name != "_" {
				p.register(d.file, d, "Variable(%q, &%s)", d.file.pkg.path+"."+name, name)
			}
		}
	}
	h := &hooker{
		project: project, decl: d, side: side, marked: marked, sites: &p.sites,
		conditions: map[ast.Expr]bool{}, loopTests: map[ast.Expr]bool{}, paths: map[ast.Expr]string{}, orders: map[string]int{},
	}
	h.walk(d.node)
}

// addCaptures registers each target, and has it capture its calls. The other methods of its type capture their receivers.
func (p *planner) addCaptures(side textdiff.Side) {
	donors := map[string]int{}
	for _, t := range p.targets {
		d := t.decls[side]
		if t.spec == nil {
			continue
		}
		for _, instance := range p.projects[side].instancesOf(d) {
			p.register(d.file, d, "Register(%d, %s)", t.id, instance)
		}
		p.registerConstants(side, t)
		capture(d, t.id, parameters(d.function()))
		if !t.spec.Method {
			continue
		}
		receiver := func(d *decl) string { return d.file.pkg.path + " " + types.ExprString(d.function().Recv.List[0].Type) }
		if donors[receiver(d)] == 0 {
			donors[receiver(d)] = -1 - len(donors)
			for _, other := range d.file.pkg.decls {
				if f := other.function(); f != nil && f.Recv != nil && f.Body != nil && receiver(other) == receiver(d) {
					capture(other, donors[receiver(d)], parameters(f)[:1])
				}
			}
		}
		t.spec.Donor = donors[receiver(d)]
	}
}

func capture(d *decl, id int, names []string) {
	arguments := fmt.Sprint(id)
	for _, name := range names {
		if name == "_" {
			arguments += ", nil"
		} else {
			arguments += ", &" + name
		}
	}
	at := d.function().Body.Lbrace + 1
	d.hooks = append(d.hooks, insertion{at, at, fmt.Sprintf("if pawlprobe.Enter(%d) { defer pawlprobe.Capture(%s)() };", id, arguments)})
}

// registerConstants lets the compiler tell the values, such as http.StatusOK or sql.ErrNoRows, with which a target compares.
func (p *planner) registerConstants(side textdiff.Side, t *target) {
	d, project := t.decls[side], p.projects[side]
	var operands []ast.Expr
	for n := range ast.Preorder(d.node) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			operands = append(operands, n.X, n.Y)
		case *ast.SwitchStmt:
			for _, clause := range n.Body.List {
				operands = append(operands, clause.(*ast.CaseClause).List...)
			}
		case *ast.CallExpr:
			if from, name := project.foreign(n.Fun); from == "errors" && name == "Is" {
				operands = append(operands, n.Args...)
			}
		}
	}
	for _, operand := range operands {
		from, name := project.foreign(operand)
		if from == "" || from == "math" {
			continue
		}
		if name = from + "." + name; !slices.Contains(t.decls[1-side].foreign, name) && !slices.Contains([]string{"io", "context"}, from) {
			p.oneSided[name] = true
		}
		p.register(d.file, nil, "Constant(%d, %q, %s)", t.id, name, d.file.text(operand))
	}
}

// A rewrite is a file with its hooks.
type rewrite struct {
	source []byte
	// shift is the number of lines that were added at the top, and footerAt the line of the first footer.
	shift, footerAt int
}

// rewrite leaves out the hooks and the footers that were dropped.
func (p *planner) rewrite(f *file, dropped map[any]bool) rewrite {
	end := f.syntax.Name.End()
	hooks := []insertion{{end, end, fmt.Sprintf("; import pawlprobe %q", f.pkg.module.path+"/"+runtimeFolder)}}
	for _, d := range f.decls {
		if !dropped[d] {
			hooks = append(hooks, d.hooks...)
		}
	}
	var out bytes.Buffer
	var r rewrite
	// Hooks are generic. Go 1.21 allows that, and still has the old rule for loop variables.
	if v := f.pkg.module.goVersion; v == "" || version.Compare("go"+v, "go1.18") < 0 {
		line, blanks := raisedConstraint(f)
		out.WriteString(line + "\n\n")
		r.shift, hooks = 2, append(hooks, blanks...)
	}
	slices.SortStableFunc(hooks, func(a, b insertion) int { return cmp.Compare(a.from, b.from) })
	done := len(f.source) - len(bytes.TrimPrefix(f.source, []byte("\ufeff")))
	for _, hook := range hooks {
		out.Write(f.source[done:max(done, f.lines.Offset(hook.from))])
		out.WriteString(hook.text)
		done = max(done, f.lines.Offset(hook.to))
	}
	out.Write(f.source[done:])
	out.WriteString("\nfunc init() { pawlprobe.Start() }\n")
	r.footerAt = bytes.Count(out.Bytes(), []byte("\n")) + 1
	for _, line := range p.footers[f] {
		if !dropped[line] && !dropped[line.owner] {
			out.WriteString(line.text)
		}
		out.WriteString("\n")
	}
	r.source = out.Bytes()
	return r
}

// raisedConstraint returns a build constraint that asks for Go 1.21 as well, and what blanks the file's own.
func raisedConstraint(f *file) (line string, blanks []insertion) {
	var all constraint.Expr = &constraint.TagExpr{Tag: "go1.21"}
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if own, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < f.syntax.Package {
				all, blanks = &constraint.AndExpr{X: all, Y: own}, append(blanks, insertion{comment.Pos(), comment.End(), "//"})
			}
		}
	}
	return "//go:build " + all.String(), blanks
}
