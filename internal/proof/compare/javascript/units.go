package javascript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
)

// A role says what a unit is. The runtime knows those up to closure by these names.
type role string

const (
	function    role = "function"
	constructor role = "constructor" // with the rest of its class, but for the methods
	method      role = "method"
	getter      role = "getter"
	setter      role = "setter"
	value       role = "value"
	loading     role = "load"
	closure     role = "closure"
	linkage     role = "linkage" // an import, or a list of exports
	setup       role = "setup"   // a statement that works on the file's own values
	opaque      role = "opaque"  // a statement that works on something else, or only on types
)

// A unit is a part of a file's top level that is paired with its counterpart and answered for as one.
type unit struct {
	role role
	// root is the top-level name that leads to it, or "" for the exports, and path leads on from there.
	root string
	path []string
	// node holds all of it, and code is its function, if it is one.
	node, code *syntax.Node
	// names are those by which other units refer to it. Those of members start with a dot.
	names  []string
	public bool
	// tokens are those that belong to no unit within it.
	tokens   []int
	mentions map[string]bool
	twin     *unit
	file     *file
	// unfit says what it does that the probe cannot see.
	unfit string
	sites []site
}

func (u *unit) isCallable() bool {
	return slices.Contains([]role{function, constructor, method, getter, setter}, u.role)
}

func (u *unit) name() string {
	parts := slices.DeleteFunc(slices.Concat([]string{u.root}, u.path), func(part string) bool { return part == "" || part == "prototype" })
	return cmp.Or(strings.Join(parts, "."), "module.exports")
}

// key pairs a unit with its counterpart.
func (u *unit) key() string {
	switch u.role {
	case linkage, setup, opaque:
		return fmt.Sprint(u.role, u.node.Kind, u.node.Text, u.root)
	case setter:
		return fmt.Sprint(u.role, u.root, u.path)
	}
	return fmt.Sprint(u.root, u.path)
}

// A file is one side of a source file.
type file struct {
	*syntax.File
	path    string
	units   []*unit
	classes map[string]*unit
	// owners and changed have an entry for each token.
	owners  []*unit
	changed []bool
}

func parseFile(name string, content []byte) (*file, error) {
	parsed, err := syntax.Parse(name, string(content))
	if err != nil {
		return nil, err
	}
	f := &file{File: parsed, path: name, classes: map[string]*unit{}}
	f.owners, f.changed = make([]*unit, len(f.Tokens)), make([]bool, len(f.Tokens))
	for _, statement := range f.Root.Kids {
		f.addStatement(statement)
	}
	for i, owner := range f.owners {
		owner.tokens = append(owner.tokens, i)
		owner.mentions[f.mention(i)] = true
	}
	f.findPublic()
	f.findSetup()
	return f, nil
}

// mention is a token as unit.names would have it.
func (f *file) mention(i int) string {
	if i > 0 && (f.Tokens[i-1].Text == "." || f.Tokens[i-1].Text == "?.") {
		return "." + f.Tokens[i].Text
	}
	return f.Tokens[i].Text
}

func (f *file) add(u *unit) *unit {
	u.file, u.mentions = f, map[string]bool{}
	f.units = append(f.units, u)
	for i := f.TokenAt(u.node.Start); i < f.TokenAt(u.node.End); i++ {
		f.owners[i] = u
	}
	return u
}

func (f *file) addStatement(whole *syntax.Node) {
	n, exported := whole, whole.Is(syntax.Export)
	if exported {
		n = whole.Kids[0]
	}
	switch {
	case n.Is(syntax.Import), n.Is(syntax.Exports):
		f.add(&unit{role: linkage, node: whole, names: n.Bound()})
	case n.Is(syntax.Variables):
		for i, declarator := range n.Kids {
			u := &unit{node: declarator, names: declarator.Bound(), public: exported}
			if i == 0 {
				u.node = whole
			}
			if u.root = strings.Join(u.names, ","); declarator.Kids[0].Is(syntax.Name) {
				f.addValue(u, declarator.Kids[1])
			} else {
				f.addValue(u, nil)
			}
		}
	case (n.Is(syntax.Function) || n.Is(syntax.Class) || n.Is(syntax.Enum)) && n.Text != "":
		f.addValue(&unit{node: whole, root: n.Text, names: []string{n.Text}, public: exported}, n)
	case whole.Text == "default" && exported:
		f.addValue(&unit{node: whole, path: []string{"default"}, public: true}, n)
	case n.Is(syntax.Effect) && n.Kids[0].Is(syntax.Assign) && n.Kids[0].Text == "=":
		f.addAssignment(whole, n.Kids[0])
	default:
		f.add(&unit{role: opaque, node: whole})
	}
}

func (f *file) addAssignment(whole, assignment *syntax.Node) {
	path, content := pathOf(assignment.Kids[0]), assignment.Kids[1].Bare()
	if len(path) > 1 && path[0] == "module" {
		path = path[1:]
	}
	isOwn := len(path) > 1 && slices.ContainsFunc(f.units, func(u *unit) bool { return u.root == path[0] && u.role == function })
	switch {
	case len(path) > 0 && path[0] == "exports":
		u := &unit{node: whole, path: path[1:], public: true}
		if len(u.path) > 0 {
			u.names = []string{"." + path[len(path)-1]}
		}
		if content.Is(syntax.Class) && content.Text != "" {
			u.names = append(u.names, content.Text)
		}
		f.addValue(u, content)
	case len(path) == 3 && path[1] == "prototype" && content.Is(syntax.Function) && (isOwn || f.classes[path[0]] != nil):
		for _, u := range f.units {
			if u.root == path[0] && len(u.path) == 0 {
				u.role, f.classes[u.root] = constructor, u
			}
		}
		f.add(&unit{role: method, node: whole, code: content, root: path[0], path: path[1:], names: []string{"." + path[2]}, public: true})
	case isOwn && content.Is(syntax.Function):
		names := []string{"." + path[1]}
		f.add(&unit{role: function, node: whole, code: content, root: path[0], path: path[1:], names: names, public: true})
	default:
		f.add(&unit{role: opaque, node: whole})
	}
}

// pathOf reads a.b.c, and returns nil for anything else.
func pathOf(n *syntax.Node) []string {
	switch n = n.Bare(); {
	case n.Is(syntax.Name):
		return []string{n.Text}
	case n.Is(syntax.Access) && n.Text != "":
		if path := pathOf(n.Kids[0]); path != nil {
			return append(path, n.Text)
		}
	}
	return nil
}

// addValue adds a unit whose role depends on what it holds.
func (f *file) addValue(u *unit, content *syntax.Node) {
	u.role = value
	f.add(u)
	switch content = content.Bare(); {
	case content.Is(syntax.Function):
		u.role, u.code = function, content
	case content.Is(syntax.Class):
		f.addClass(u, content)
	case content.Is(syntax.Object) && u.public:
		for _, member := range content.Kids {
			isPlain := member.Is(syntax.Member) && member.Text != "" && !member.Has(syntax.Getter|syntax.Setter)
			if isPlain && member.Last().Bare().Is(syntax.Function) {
				path := append(slices.Clone(u.path), member.Text)
				f.addValue(&unit{node: member, root: u.root, path: path, names: []string{"." + member.Text}, public: true}, member.Last())
			}
		}
	}
}

func (f *file) addClass(u *unit, class *syntax.Node) {
	u.role = constructor
	f.classes[cmp.Or(u.root, class.Text)] = u
	for _, member := range class.Kids[1:] {
		code := member.Last().Bare()
		if !code.Is(syntax.Function) || member.Text == "" {
			continue
		}
		if member.Text == "constructor" {
			u.code = code
			continue
		}
		m := &unit{role: method, node: member, code: code, root: u.root, names: []string{"." + member.Text}}
		m.path, m.public = slices.Concat(u.path, []string{"prototype", member.Text}), !member.Has(syntax.Private)
		switch {
		case member.Has(syntax.Static) && member.Has(syntax.Getter|syntax.Setter):
			continue
		case member.Has(syntax.Static):
			m.role, m.path = function, slices.Concat(u.path, []string{member.Text})
		case member.Has(syntax.Getter):
			m.role = getter
		case member.Has(syntax.Setter):
			m.role = setter
		}
		f.add(m)
	}
}

var moduleWords = []string{"exports", ".exports", "require"}

// findPublic marks what is exported apart from its declaration, and the globals of a plain script.
func (f *file) findPublic() {
	isModule := slices.ContainsFunc(f.units, func(u *unit) bool {
		return u.role == linkage || u.node.Is(syntax.Export) || u.mentionsAny(moduleWords)
	})
	for _, u := range f.units {
		u.public = u.public || !isModule && u.root != "" && len(u.path) == 0
	}
	for _, exporter := range f.units {
		if !exporter.node.Is(syntax.Exports) && (exporter.role != value || exporter.root != "") {
			continue
		}
		for _, u := range f.units {
			u.public = u.public || u.role != linkage && exporter.mentionsAny(u.names)
		}
	}
}

func (u *unit) mentionsAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return u.mentions[name] })
}

var sharedGlobals = strings.Fields(`process globalThis global window document self navigator customElements require import`)

// findSetup picks out the statements that can work only on the file's own values, and names those.
func (f *file) findSetup() {
	var own, borrowed []string
	for _, u := range f.units {
		if u.role == linkage || u.mentions["require"] && u.role == value {
			borrowed = append(borrowed, u.names...)
		} else if u.root != "" && len(u.path) == 0 {
			own = append(own, u.names...)
		}
	}
	for _, u := range f.units {
		if u.role != opaque || !u.runs() {
			continue
		}
		isDirective := u.node.Is(syntax.Effect) && u.node.Kids[0].Is(syntax.String)
		reachesOut := u.mentionsAny(borrowed) || u.mentionsAny(sharedGlobals) || patchesBuiltIn(u.node, own)
		if isDirective || reachesOut || u.mentions["namespace"] {
			continue
		}
		u.role, u.public = setup, u.mentions["exports"] || u.mentions[".exports"]
		u.names = slices.DeleteFunc(slices.Clone(own), func(name string) bool { return !u.mentions[name] })
	}
}

// patchesBuiltIn reports whether code takes hold of a prototype that is not the file's, other than to borrow a method.
func patchesBuiltIn(code *syntax.Node, own []string) bool {
	for n := range code.All() {
		var path []string
		switch {
		case n.Is(syntax.Assign):
			path = pathOf(n.Kids[0])
		case n.Is(syntax.Call) && len(n.Kids) > 1:
			path = pathOf(n.Kids[1])
		}
		if len(path) > 1 && isCapitalized(path[0]) && !slices.Contains(own, path[0]) {
			return true
		}
	}
	return false
}

func isCapitalized(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// classOf returns the class whose instances have a method.
func (f *file) classOf(member *unit) *unit {
	for _, u := range f.units {
		isAbove := len(u.path) < len(member.path) && slices.Equal(u.path, member.path[:len(u.path)])
		if isAbove && u.role == constructor && u.root == member.root {
			return u
		}
	}
	return nil
}
