package golang

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/internal/textdiff"
)

// An insertion puts text in the place of the source from one position to another. It adds no line.
type insertion struct {
	from, to token.Pos
	text     string
}

type site = compare.Site

// A hooker finds the hooks of one declaration.
//
// All code counts its steps, and has its effects guarded. Code that is marked also reports the sites that it reaches.
type hooker struct {
	*project
	*decl
	side   textdiff.Side
	marked bool
	sites  *int
	// conditions are the expressions that choose a branch, each with whether it is changed.
	conditions map[ast.Expr]bool
	loopTests  map[ast.Expr]bool
	// paths are the arguments that name files, each with its hook.
	paths map[ast.Expr]string
	// orders gives comparisons of the same operands the same sites, since an earlier one may take an outcome from a later one.
	orders map[string]int
}

func (h *hooker) insert(at token.Pos, format string, args ...any) {
	h.hooks = append(h.hooks, insertion{at, at, fmt.Sprintf(format, args...)})
}

func (h *hooker) newSites(count int) int {
	*h.sites += count
	return *h.sites - count
}

func (h *hooker) need(id int, at token.Pos, what string) {
	line := fmt.Sprintf("line %d", h.decl.file.line(at))
	if h.side == textdiff.Old {
		line += " of the old code"
	}
	h.needs = append(h.needs, site{ID: id, What: what + line})
}

func (h *hooker) changedAt(from, to token.Pos) bool { return h.decl.file.changedBetween(from, to) }

func (h *hooker) hit(at token.Pos, needed bool, what string) {
	if !h.marked {
		return
	}
	id := h.newSites(1)
	if h.insert(at, "pawlprobe.Hit(%d);", id); needed {
		h.need(id, at, what)
	}
}

func (h *hooker) walk(node ast.Node) {
	var closers []insertion
	ast.Inspect(node, func(n ast.Node) bool {
		if n == nil {
			if last := closers[len(closers)-1]; last.text != "" {
				h.hooks = append(h.hooks, last)
			}
			closers = closers[:len(closers)-1]
			return false
		}
		if h.isConstant(n) {
			return false
		}
		closers = append(closers, insertion{n.End(), n.End(), h.enter(n)})
		return true
	})
}

func (h *hooker) isConstant(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.GenDecl:
		return n.Tok != token.VAR
	case *ast.ArrayType:
		return true
	case ast.Expr:
		return h.info.Types[n].Value != nil && h.paths[n] == ""
	}
	return false
}

// enter adds the hooks that go before or into a node, and returns the text that goes after it.
func (h *hooker) enter(node ast.Node) (closer string) {
	switch n := node.(type) {
	case *ast.FuncDecl:
		if n.Body != nil {
			h.insert(n.Body.Lbrace+1, "pawlprobe.Tick();")
		}
	case *ast.FuncLit:
		h.insert(n.Body.Lbrace+1, "pawlprobe.Tick();")
	case *ast.GoStmt:
		if closure, ok := n.Call.Fun.(*ast.FuncLit); ok {
			h.insert(closure.Body.Lbrace+1, "defer pawlprobe.Contain();")
		}
	case *ast.BlockStmt:
		h.statements(n.List)
	case *ast.CaseClause:
		h.hit(n.Colon+1, h.changedAt(n.Pos(), n.Colon), "the case on ")
		h.statements(n.Body)
	case *ast.CommClause:
		h.hit(n.Colon+1, h.changedAt(n.Pos(), n.Colon), "the case on ")
		h.statements(n.Body)
	case *ast.IfStmt:
		h.conditions[n.Cond] = h.changedAt(n.Pos(), n.Body.Lbrace)
		if next, ok := n.Else.(*ast.IfStmt); ok && h.guardFor(next) != "" {
			h.insert(next.Pos(), "{%s", h.guardFor(next))
			return "}"
		}
	case *ast.ForStmt:
		if h.insert(n.Body.Lbrace+1, "pawlprobe.Tick();"); n.Cond != nil {
			h.conditions[n.Cond], h.loopTests[n.Cond] = h.changedAt(n.Pos(), n.Body.Lbrace), true
		}
	case *ast.RangeStmt:
		h.rangeLoop(n)
	case *ast.SwitchStmt:
		h.switchCases(n, n.Body, n.Tag == nil)
	case *ast.TypeSwitchStmt:
		h.switchCases(n, n.Body, false)
	case ast.Expr:
		return h.expression(n)
	}
	return ""
}

func (h *hooker) statements(list []ast.Stmt) {
	for i, statement := range list {
		last := statement.End()
		for n := range ast.Preorder(statement) {
			if block, ok := n.(*ast.BlockStmt); ok {
				last = block.Lbrace
				break
			}
		}
		switch statement.(type) {
		case *ast.CaseClause, *ast.CommClause:
			return
		}
		if changed := h.changedAt(statement.Pos(), last); changed || i == 0 {
			h.hit(statement.Pos(), changed, "")
		}
		if guard := h.guardFor(statement); guard != "" {
			h.insert(statement.Pos(), "%s", guard)
		}
	}
}

func (h *hooker) rangeLoop(n *ast.RangeStmt) {
	h.insert(n.Body.Lbrace+1, "pawlprobe.Tick();")
	h.hit(n.Body.Lbrace+1, h.changedAt(n.Pos(), n.Body.Lbrace), "the body of the loop on ")
	t := h.info.TypeOf(n.X)
	if t == nil || n.Tok != token.DEFINE {
		return
	}
	if _, isMap := t.Underlying().(*types.Map); !isMap {
		return
	}
	names := []string{"pawlKey", "pawlValue"}
	for i, e := range []ast.Expr{n.Key, n.Value} {
		if id, ok := e.(*ast.Ident); ok && id.Name != "_" {
			names[i] = id.Name
		}
	}
	h.hooks = append(h.hooks, insertion{n.Key.Pos(), n.X.Pos(), fmt.Sprintf("pawlCursor, %s, %s := pawlprobe.Range(", names[0], names[1])})
	h.insert(n.Body.Lbrace, "); pawlCursor.Next(&%s, &%s); ", names[0], names[1])
}

func (h *hooker) switchCases(n ast.Stmt, body *ast.BlockStmt, tagless bool) {
	changed, hasDefault := h.changedAt(n.Pos(), body.Lbrace), false
	headChanged := changed
	for _, statement := range body.List {
		clause := statement.(*ast.CaseClause)
		clauseChanged := h.changedAt(clause.Pos(), clause.Colon)
		changed, hasDefault = changed || clauseChanged, hasDefault || clause.List == nil
		if headChanged && !clauseChanged {
			h.hit(clause.Colon+1, true, "the case on ")
		}
		for _, e := range clause.List {
			if tagless {
				h.conditions[e] = clauseChanged
			}
		}
	}
	if h.marked && !hasDefault && !tagless {
		h.insert(body.Lbrace+1, "default:")
		h.hit(body.Lbrace+1, changed, "a value with no case in the switch on ")
	}
}

func (h *hooker) expression(e ast.Expr) (closer string) {
	changed, isCondition := h.conditions[e]
	changed = changed || h.changedAt(e.Pos(), e.End())
	switch n := e.(type) {
	case *ast.ParenExpr:
		if isCondition {
			h.conditions[n.X], isCondition = changed, false
		}
	case *ast.UnaryExpr:
		if isCondition && n.Op == token.NOT {
			h.conditions[n.X], isCondition = changed, false
		}
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			h.conditions[n.X], h.conditions[n.Y] = changed, changed
			return ""
		}
		isCondition = n.Op.Precedence() == token.EQL.Precedence()
	}
	if isCondition && h.marked {
		id, about := h.newSites(2), h.describe(e)
		if h.insert(e.Pos(), "pawlprobe.Cond(%d, ", id); changed {
			h.need(id, e.Pos(), about+" as true on ")
			h.need(id+1, e.Pos(), about+" as false on ")
		}
		closer = ")"
	}
	if hook := h.paths[e]; hook != "" {
		h.insert(e.Pos(), "pawlprobe.%s(", hook)
		closer = ")"
	}
	return h.operation(e, changed) + closer
}

func (h *hooker) describe(e ast.Expr) string { return text.Clip(types.ExprString(e), 60) }

var orderings = map[token.Token]string{token.LSS: "Less", token.LEQ: "AtMost", token.GTR: "Greater", token.GEQ: "AtLeast"}

// operation hooks what the probe must do in the code's place: an ordering, or a use of the surroundings.
func (h *hooker) operation(e ast.Expr, changed bool) (closer string) {
	switch n := e.(type) {
	case *ast.BinaryExpr:
		if orderings[n.Op] != "" && h.marked {
			h.ordering(n, changed)
			return ")"
		}
	case *ast.CallExpr:
		from, name := h.project.foreign(n.Fun)
		for _, argument := range n.Args[:min(pathArguments[from+"."+name], len(n.Args))] {
			h.paths[argument] = "Path"
		}
		if slices.Contains(readsPath, from+"."+name) && len(n.Args) > 0 {
			h.paths[n.Args[0]] = "Name"
		}
	case *ast.SelectorExpr:
		if from, name := h.project.foreign(n); slices.Contains(fakes, from+"."+name) {
			h.insert(n.Pos(), "pawlprobe.Swap(")
			return ", pawlprobe." + name + ")"
		}
	}
	return ""
}

func (h *hooker) ordering(n *ast.BinaryExpr, changed bool) {
	key := types.ExprString(n.X) + " and " + types.ExprString(n.Y)
	if _, ok := h.orders[key]; !ok {
		h.orders[key] = h.newSites(3)
	}
	id := h.orders[key]
	h.insert(n.Pos(), "pawlprobe.%s(%d, ", orderings[n.Op], id)
	h.hooks = append(h.hooks, insertion{n.OpPos, n.OpPos + token.Pos(len(n.Op.String())), ","})
	// A loop ends at the first value that fails its test, so it never gets further.
	possible := []bool{!h.isFloor(n.X, n.Y) && !h.loopTests[n], true, !h.isFloor(n.Y, n.X) && !h.loopTests[n]}
	for i, relation := range []string{"below", "equal to", "above"} {
		if changed && possible[i] {
			h.need(id+i, n.Pos(), fmt.Sprintf("%s %s %s on ", h.describe(n.X), relation, h.describe(n.Y)))
		}
	}
}

// isFloor reports whether bound is a constant that e cannot be below.
func (h *hooker) isFloor(e, bound ast.Expr) bool {
	limit := types.ExprString(bound)
	if value := h.info.Types[bound].Value; value != nil && value.Kind() == constant.Int {
		limit = value.ExactString()
	}
	if limit != "0" {
		return limit == "-1" // The least that a search or a comparison returns.
	}
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		name := types.ExprString(call.Fun)
		name = name[strings.LastIndexByte(name, '.')+1:]
		if slices.Contains([]string{"len", "cap", "Len", "Count", "RuneCountInString", "NArg", "NFlag"}, name) {
			return true
		}
	}
	basic, ok := underlying(h.info.TypeOf(e)).(*types.Basic)
	return ok && basic.Info()&types.IsUnsigned != 0
}

func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	return t.Underlying()
}
