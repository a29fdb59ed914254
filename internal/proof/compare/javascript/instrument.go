package javascript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
)

// A site is one that must be reached.
type site struct {
	compare.Site
	// atLoad says that it is in no function.
	atLoad bool
}

// An instrumenter makes each branch and comparison of a file report to runtime/trace.cjs. All of them
// guide the search for inputs; those with a changed token must be reached. A site counts once its code
// has run to its end, so code that throws on both sides before it gets to a change does not reach it.
type instrumenter struct {
	*file
	splices
	probe *probe
	// other is the file's other side, or the file itself if it has not changed.
	other *file
	// before counts the changed tokens before each token.
	before  []int
	depth   int
	foreign []string
}

func (p *probe) instrument(f, other *file) string {
	in := &instrumenter{file: f, probe: p, other: other, before: make([]int, len(f.Tokens)+1), foreign: f.foreignNames()}
	for i, changed := range f.changed {
		if in.before[i+1] = in.before[i]; changed {
			in.before[i+1]++
		}
	}
	in.statements(f.Root.Kids)
	return in.apply(f.Text) + in.exposure()
}

// exposure hands the runtime the top-level names, and says which hold state that both sides start alike.
func (in *instrumenter) exposure() string {
	var getters, state []string
	for _, u := range in.units {
		if u.root == "" || len(u.path) > 0 {
			continue
		}
		isAlike := in.other == in.file || u.twin != nil && slices.Equal(significant(u.words()), significant(u.twin.words()))
		for _, name := range u.names {
			getters = append(getters, fmt.Sprintf("%q: () => %s", name, name))
			if u.role == value && isAlike && !u.mentions["require"] && !slices.Contains(in.foreign, name) {
				state = append(state, fmt.Sprintf("%q", name))
			}
		}
	}
	return fmt.Sprintf("\n;__pawl.expose(%q, {%s}, [%s]);\n", in.path, strings.Join(getters, ", "), strings.Join(state, ", "))
}

func significant(words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(slightWords, word) })
}

// changes counts the changed tokens in a node, less those in some nodes within it.
func (in *instrumenter) changes(n *syntax.Node, except ...*syntax.Node) int {
	if n == nil {
		return 0
	}
	count := in.before[in.TokenAt(n.End)] - in.before[in.TokenAt(n.Start)]
	for _, inner := range except {
		count -= in.changes(inner)
	}
	return count
}

// sites numbers the outcomes of a node, and returns the first number. An outcome that reads "" is not needed.
func (in *instrumenter) sites(n *syntax.Node, needed bool, outcomes ...string) int {
	first := in.probe.sites
	in.probe.sites += len(outcomes)
	for i, outcome := range outcomes {
		if needed && outcome != "" {
			owner := in.owners[in.TokenAt(n.Start)]
			what := fmt.Sprintf("%s on line %d", outcome, in.Line(n.Start))
			owner.sites = append(owner.sites, site{compare.Site{ID: first + i, What: what}, in.depth == 0})
		}
	}
	return first
}

func (in *instrumenter) statements(list []*syntax.Node) {
	for _, n := range list {
		in.statement(n)
	}
}

// inner lists the statements in a body, without its braces.
func inner(bodies ...*syntax.Node) (statements []*syntax.Node) {
	for _, body := range bodies {
		if body.Is(syntax.Block) {
			statements = append(statements, body.Kids...)
		} else if body != nil {
			statements = append(statements, body)
		}
	}
	return statements
}

func (in *instrumenter) statement(n *syntax.Node) {
	switch n.Kind {
	case syntax.Block, syntax.Labeled, syntax.Namespace:
		in.statements(n.Kids)
	case syntax.Export:
		if n.Kids[0].Is(syntax.Variables) {
			in.statement(n.Kids[0])
		} else {
			in.expression(n.Kids[0])
		}
	case syntax.Effect, syntax.Variables:
		if n.Kids[0].Is(syntax.String) {
			return
		}
		in.noteForeignCall(n)
		in.expression(n)
		in.insert(n.End, ";__pawl.hit(%d);", in.sites(n, in.changes(n) > 0, "the statement"))
	case syntax.Jump:
		in.jump(n)
	case syntax.If:
		in.test(n.Kids[0], in.changes(n, inner(n.Kids[1:]...)...) > 0)
		in.body(n.Kids[1], "")
		in.body(n.Kids[2], "")
	case syntax.Loop:
		in.loop(n)
	case syntax.Switch:
		in.switchStatement(n)
	case syntax.Try:
		in.statement(n.Kids[0])
		if handler := n.Kids[2]; handler != nil {
			needed := in.changes(n, inner(n.Kids[0], handler, n.Kids[3])...) > 0
			in.body(handler, fmt.Sprintf("__pawl.hit(%d);", in.sites(handler, needed, "the catch")))
		}
		in.body(n.Kids[3], "")
	case syntax.Function, syntax.Class:
		in.expression(n)
	}
}

// body gives a statement braces if it has none, and something to do first.
func (in *instrumenter) body(n *syntax.Node, first string) {
	switch {
	case n == nil:
	case n.Is(syntax.Block):
		in.insert(n.Start+1, "%s", first)
		in.statements(n.Kids)
	default:
		in.insert(n.Start, "{%s", first)
		in.statement(n)
		in.insert(n.End, "}")
	}
}

func (in *instrumenter) jump(n *syntax.Node) {
	id := in.sites(n, in.changes(n) > 0, "the "+n.Text)
	switch given := n.Kids[0]; {
	case given != nil && n.Text == "throw":
		in.wrap(given, "meant", id)
	case given != nil && n.Text == "return":
		in.wrap(given, "hit", id)
	default:
		in.insert(n.Start, "__pawl.hit(%d);", id)
	}
}

func (in *instrumenter) loop(n *syntax.Node) {
	body := n.Last()
	if n.Text == "do" {
		body = n.Kids[0]
	}
	needed := in.changes(n, inner(body)...) > 0
	for i, kid := range n.Kids {
		switch isTest := n.Text == "for" && i == 1 || n.Text == "while" || n.Text == "do"; {
		case kid == body:
			in.body(body, fmt.Sprintf("__pawl.turn(%d);", in.sites(n, needed, "the body of the loop")))
		case isTest && kid.Is(syntax.Binary) && orderings[kid.Text] != nil:
			in.comparison(kid, true)
		default:
			in.expression(kid)
		}
	}
}

func (in *instrumenter) switchStatement(n *syntax.Node) {
	subject, arms := n.Kids[0], n.Kids[1:]
	all := in.changes(n, arms...) > 0
	in.wrap(subject, "choose", 0)
	if !slices.ContainsFunc(arms, func(arm *syntax.Node) bool { return arm.Kids[0] == nil }) && len(arms) > 0 {
		in.insert(arms[0].Start, "default: __pawl.hit(%d); break;", in.sites(n, all, "a value with no case"))
	}
	for _, arm := range arms {
		id := in.sites(arm, all || in.changes(arm, arm.Kids[1:]...) > 0, "the case")
		if arm.Kids[0] == nil {
			in.insert(arm.At, "__pawl.hit(%d);", id)
		} else {
			in.wrap(arm.Kids[0], "match", id)
		}
		in.statements(arm.Kids[1:])
	}
}
