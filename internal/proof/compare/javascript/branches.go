package javascript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
	"github.com/pawl/pawl/internal/text"
)

const maxQuoted = 40

func (in *instrumenter) quote(n *syntax.Node) string {
	return text.Clip(strings.Join(strings.Fields(in.Source(n)), " "), maxQuoted)
}

// wrap passes an expression's value through a function of the runtime.
func (in *instrumenter) wrap(n *syntax.Node, through string, id int) {
	in.insert(n.Start, " __pawl.%s(%d, (", through, id)
	in.expression(n)
	in.insert(n.End, "))")
}

// branch instruments an expression that may or may not be evaluated.
func (in *instrumenter) branch(n *syntax.Node, needed bool) {
	if n != nil {
		in.wrap(n, "hit", in.sites(n, needed || in.changes(n) > 0, in.quote(n)))
	}
}

func (in *instrumenter) test(n *syntax.Node, needed bool) {
	in.wrap(n, "test", in.sites(n, needed, "a true "+in.quote(n), "a false "+in.quote(n)))
}

func (in *instrumenter) nullish(n *syntax.Node, needed bool) {
	in.wrap(n, "given", in.sites(n, needed, "a value for "+in.quote(n), "null or undefined for "+in.quote(n)))
}

func (in *instrumenter) expression(n *syntax.Node) {
	switch {
	case n == nil, n.Is(syntax.Enum):
	case n.Is(syntax.Function):
		in.function(n)
	case n.Is(syntax.Class):
		in.class(n)
	case n.Is(syntax.Conditional):
		needed := in.changes(n, n.Kids[1:]...) > 0
		in.expression(n.Kids[0])
		in.branch(n.Kids[1], needed)
		in.branch(n.Kids[2], needed)
	case n.Is(syntax.Binary):
		in.binary(n)
	case n.Is(syntax.Declarator), n.Is(syntax.Assign):
		if in.pattern(n.Kids[0]); len(n.Text) == 3 && strings.Contains("&&= ||= ??=", n.Text) {
			in.branch(n.Kids[1], in.changes(n) > 0)
		} else {
			in.expression(n.Kids[1])
		}
	case n.Is(syntax.Access) && n.Has(syntax.Optional):
		in.nullish(n.Kids[0], in.changed[in.TokenAt(n.Kids[0].End)])
		in.expression(n.Kids[1])
	case (n.Is(syntax.New) || n.Is(syntax.Call)) && n.Kids[0].Is(syntax.Name) && strings.HasSuffix(n.Kids[0].Text, "Error"):
		in.insert(n.Start, " __pawl.meant(-1, ")
		in.expressions(n.Kids)
		in.insert(n.End, ")")
	default:
		in.expressions(n.Kids)
	}
}

func (in *instrumenter) expressions(list []*syntax.Node) {
	for _, n := range list {
		in.expression(n)
	}
}

func (in *instrumenter) pattern(n *syntax.Node) {
	switch {
	case n == nil:
	case n.Is(syntax.Assign), n.Is(syntax.Parameter):
		in.pattern(n.Kids[0])
		in.branch(n.Kids[1], false)
	case n.Is(syntax.Member):
		in.expression(n.Kids[0])
		in.pattern(n.Kids[1])
	case n.Is(syntax.Array), n.Is(syntax.Object), n.Is(syntax.Spread):
		for _, kid := range n.Kids {
			in.pattern(kid)
		}
	default:
		in.expression(n)
	}
}

func (in *instrumenter) binary(n *syntax.Node) {
	left, right := n.Kids[0], n.Kids[1]
	switch needed := in.changes(n, right) > 0; {
	case n.Text == "??":
		in.nullish(left, needed)
		in.branch(right, false)
	case n.Text == "&&" || n.Text == "||":
		in.test(left, needed)
		in.branch(right, false)
	case orderings[n.Text] != nil || slices.Contains(equalities, n.Text):
		in.comparison(n, false)
	default:
		in.expressions(n.Kids)
	}
}

var equalities = []string{"==", "!=", "===", "!=="}

// orderings gives, for each operator, which of below, at and above a loop that counts up to it never meets.
var orderings = map[string][]int{"<": {2}, "<=": {}, ">": {0}, ">=": {}}

func (in *instrumenter) comparison(n *syntax.Node, inLoop bool) {
	left, right := n.Kids[0], n.Kids[1]
	var outcomes []string
	for _, relation := range []string{"below", "equal to", "above"} {
		outcomes = append(outcomes, fmt.Sprintf("%s %s %s", in.quote(left), relation, in.quote(right)))
	}
	switch {
	case orderings[n.Text] == nil:
		outcomes[0], outcomes[2] = fmt.Sprintf("%s other than %s", in.quote(left), in.quote(right)), ""
	case in.isLeast(right, left):
		outcomes[0] = ""
	case in.isLeast(left, right):
		outcomes[2] = ""
	}
	for _, unmet := range orderings[n.Text] {
		if inLoop {
			outcomes[unmet] = ""
		}
	}
	in.insert(n.Start, " __pawl.compare(%d, (", in.sites(n, in.changes(n) > 0, outcomes...))
	in.expression(left)
	in.splices = append(in.splices, splice{at: n.At, drop: len(n.Text), text: fmt.Sprintf("), %q, (", n.Text)})
	in.expression(right)
	in.insert(n.End, "))")
}

// isLeast reports whether a constant is the least that a length or a search can give.
func (in *instrumenter) isLeast(constant, of *syntax.Node) bool {
	switch of = of.Bare(); in.Source(constant) {
	case "0":
		return slices.Contains([]string{"length", "size", "byteLength"}, nameOf(of))
	case "-1":
		return of.Is(syntax.Call) && strings.Contains(strings.ToLower(nameOf(of.Kids[0])), "index")
	}
	return false
}

func (in *instrumenter) function(n *syntax.Node) {
	in.depth++
	defer func() { in.depth-- }()
	for _, parameter := range n.Parameters() {
		in.pattern(parameter)
	}
	callable, index, body := -1, -1, n.Last()
	if id, known := in.probe.catalog.ofCode[n]; known {
		callable = id
	}
	if owner := in.owners[in.TokenAt(n.Start)]; owner.code == n {
		if id, known := in.probe.entered[owner]; known {
			index = id
		}
	}
	enter := fmt.Sprintf("__pawl.enter(%d, %d, %d)", callable, index, in.sites(n, in.changes(n, inner(body)...) > 0, "the function"))
	if body.Is(syntax.Block) {
		in.insert(bodyStart(body), ";%s;", enter)
		in.statements(body.Kids)
		return
	}
	in.insert(body.Start, "(%s,", enter)
	in.branch(body, false)
	in.insert(body.End, ")")
}

// class also lets the runtime read the private fields that both sides have.
func (in *instrumenter) class(n *syntax.Node) {
	in.expression(n.Kids[0])
	var fields []string
	for _, member := range n.Kids[1:] {
		in.expression(member.Kids[0])
		switch content := member.Last(); {
		case content.Is(syntax.Block):
			in.statements(content.Kids)
		case content.Is(syntax.Function), member.Has(syntax.Method | syntax.Static):
			in.expression(content)
		default:
			in.depth++
			in.branch(content, false)
			in.depth--
			isShared := slices.ContainsFunc(in.other.Tokens, func(t syntax.Token) bool { return t.Text == member.Text })
			if strings.HasPrefix(member.Text, "#") && isShared {
				fields = append(fields, fmt.Sprintf("%q: this.%s", member.Text, member.Text))
			}
		}
	}
	if len(fields) > 0 {
		in.insert(n.End-1, `;[Symbol.for("pawl.private")]() { return {%s}; }`, strings.Join(fields, ", "))
	}
}
