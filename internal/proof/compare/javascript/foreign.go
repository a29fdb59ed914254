package javascript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
)

// watchedModules are those of Node.js whose effects the runtime sees or refuses.
var watchedModules = strings.Fields(`assert buffer child_process console crypto events fs os path process
	querystring stream timers url util`)

func isPackage(module string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(module, "node:"), "/")
	return !strings.HasPrefix(module, ".") && !slices.Contains(watchedModules, first)
}

// foreignNames lists the top-level names that stand for a package, or for something that one made.
func (f *file) foreignNames() (names []string) {
	for _, u := range f.units {
		if u.node.Is(syntax.Import) && isPackage(u.node.Text) {
			names = append(names, u.names...)
		}
		for n := range u.node.All() {
			if u.role == value && n.Is(syntax.Declarator) {
				if isForeign(n.Kids[1], names) {
					names = append(names, u.names...)
				}
				break
			}
		}
	}
	return names
}

// isForeign reports whether a chain of accesses and calls starts at a package.
func isForeign(n *syntax.Node, names []string) bool {
	switch n = n.Bare(); {
	case n.Is(syntax.Name):
		return slices.Contains(names, n.Text)
	case n.Is(syntax.Call) && nameOf(n.Kids[0]) == "require" && len(n.Kids) > 1 && n.Kids[1].Is(syntax.String):
		return isPackage(n.Kids[1].Text)
	case n.Is(syntax.Call), n.Is(syntax.New), n.Is(syntax.Access), n.Is(syntax.Assign), n.Is(syntax.Unary):
		return isForeign(n.Kids[0], names)
	}
	return false
}

// noteForeignCall marks a unit in which a changed statement uses a package for its effect alone.
// That effect may lie in the package's own memory.
func (in *instrumenter) noteForeignCall(statement *syntax.Node) {
	if !statement.Is(syntax.Effect) || !isForeign(statement.Kids[0], in.foreign) {
		return
	}
	callbacks := slices.DeleteFunc(slices.Clone(statement.Kids[0].Kids), func(n *syntax.Node) bool { return !n.Is(syntax.Function) })
	if in.changes(statement, callbacks...) > 0 {
		unfit := fmt.Sprintf("the effect of %s is within a package, where pawl cannot see it", in.quote(statement.Kids[0]))
		in.owners[in.TokenAt(statement.Start)].unfit = unfit
	}
}
