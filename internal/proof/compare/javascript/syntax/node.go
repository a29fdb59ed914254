// Package syntax parses JavaScript, TypeScript and JSX into a tree that knows its byte offsets and its types.
//
// The Go parsers at hand read no TypeScript, and esbuild shows no tree. This one accepts more than the
// language does: whether a program is valid is for esbuild to say.
package syntax

import "iter"

// A Kind is a class of nodes. Its comment lists the node's Kids, of which any may be nil.
type Kind uint8

// The statements.
const (
	Block     Kind = iota // statements; a whole file too
	Variables             // Declarators; Text is the keyword
	If                    // test, then, else
	Loop                  // by Text: for: init, test, update, body; of, in: target, source, body; while: test, body; do: body, test
	Switch                // subject, Cases
	Case                  // test, statements
	Try                   // block, caught, handler, finalizer
	Jump                  // value; Text is return, throw, break or continue
	Labeled               // statement
	Effect                // expression
	Import                // Specifiers; Text is the module
	Export                // declaration or value; Text is "default" or ""
	Exports               // Specifiers; Text is the module that they come from, if any
	Alias                 // none: an interface or a type, named by Text
	Enum                  // Members
	Namespace             // block
	Erased                // none: an empty statement, an overload or an ambient declaration

	Declarator // target, value
	Specifier  // the Name in this file; Text is the name outside it
	Function   // Parameters, body; Text is its name
	Parameter  // target, default
	Class      // parent, Members; Text is its name
	Member     // computed key, value; Text is the key

	Name        // none; keywords such as this and null too
	String      // none; Text is without quotes, and with escapes as written
	Number      // none
	Regexp      // none
	Template    // Strings and expressions
	Array       // elements
	Object      // Members and Spreads
	Spread      // value
	Unary       // operand; await and yield too
	Binary      // left, right; the comma too
	Assign      // target, value
	Conditional // test, then, else
	Call        // callee, arguments; a tagged template too
	New         // callee, arguments
	Access      // object, computed key; Text is the key
	Wrapped     // value, in parentheses or a type assertion
	Element     // the tag, if it is a Name, and all values in the JSX

	TypeName     // arguments; Text is "" for a type that is not understood
	TypeLiteral  // a String or a Number
	TypeUnion    // options
	TypeBoth     // parts
	TypeTuple    // elements
	TypeObject   // Members, whose Text is "" for an index signature
	TypeFunction // the result
)

// A Flag is a modifier of a node.
type Flag uint16

// The flags.
const (
	Arrow Flag = 1 << iota
	Async
	Generator
	Static
	Getter
	Setter
	Method
	Private
	Optional
	Rest
	Decorated
)

// A Node is the bytes [Start, End) of a file.
type Node struct {
	Kind       Kind
	Flags      Flag
	Start, End int
	Text       string
	// At is where the operator of a Binary starts, or where the colon of a Case ends.
	At   int
	Kids []*Node
	// Type is the declared type of a Declarator, Parameter, Member or Alias.
	Type *Node
}

// Is reports whether there is a node, and it is of this kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Has reports whether the node has any of the flags.
func (n *Node) Has(flags Flag) bool { return n.Flags&flags != 0 }

// Last returns the last kid, which is the body of a Function.
func (n *Node) Last() *Node { return n.Kids[len(n.Kids)-1] }

// Parameters returns those of a Function.
func (n *Node) Parameters() []*Node { return n.Kids[:len(n.Kids)-1] }

// Bare returns an expression without its parentheses and type assertions.
func (n *Node) Bare() *Node {
	for n.Is(Wrapped) {
		n = n.Kids[0]
	}
	return n
}

// All yields the node and all below it, parents first.
func (n *Node) All() iter.Seq[*Node] { return func(yield func(*Node) bool) { n.walk(yield) } }

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, kid := range n.Kids {
		if !kid.walk(yield) {
			return false
		}
	}
	return true
}

// Bound lists the names that a binding pattern declares.
func (n *Node) Bound() (names []string) {
	switch {
	case n.Is(Name):
		return []string{n.Text}
	case n.Is(Member):
		return n.Kids[1].Bound()
	case n.Is(Assign), n.Is(Spread), n.Is(Parameter), n.Is(Declarator), n.Is(Specifier):
		return n.Kids[0].Bound()
	case n.Is(Array), n.Is(Object), n.Is(Variables), n.Is(Import):
		for _, kid := range n.Kids {
			names = append(names, kid.Bound()...)
		}
	}
	return names
}
