package javascript

import (
	"bytes"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
	"github.com/pawl/pawl/internal/source"
	"github.com/pawl/pawl/internal/vendored"
)

// These bound the unchanged files that are read for their classes and types.
const (
	maxOtherFiles = 2000
	maxOtherSize  = 200 << 10
)

// A callable is a function of the old tree, or something else that a step of an input can name.
type callable struct {
	Role       role        `json:"role"`
	Name       string      `json:"name"`
	Module     string      `json:"module"`
	Root       string      `json:"root"`
	Path       []string    `json:"path"`
	Public     bool        `json:"public"`
	Parameters []parameter `json:"parameters"`
	// Class is the constructor of a method's class, or -1.
	Class int      `json:"class"`
	State []string `json:"state,omitempty"`
}

// A catalog is what the runtime is told of the old tree.
type catalog struct {
	Callables []callable `json:"callables"`
	// Classes gives constructors, and Types declared types, by name. The changed files come first.
	Classes map[string]int    `json:"classes"`
	Types   map[string]*shape `json:"types"`
	// Usages says, by module and name, what the code does with a value.
	Usages map[string]usages `json:"usages"`
	// Private names the properties that TypeScript keeps from callers, on either side.
	Private map[string]bool `json:"private"`

	files  []*file
	ofUnit map[*unit]int
	ofCode map[*syntax.Node]int
	loads  map[string]int
}

func emptyCatalog() *catalog {
	return &catalog{
		Classes: map[string]int{}, Types: map[string]*shape{}, Usages: map[string]usages{},
		Private: map[string]bool{},
		ofUnit:  map[*unit]int{}, ofCode: map[*syntax.Node]int{}, loads: map[string]int{},
	}
}

func newCatalog(tree *git.Files, changes []*change) *catalog {
	c := emptyCatalog()
	for _, change := range changes {
		old := change.sides[0]
		c.addFile(old, true)
		c.notePrivate(old)
		c.notePrivate(change.sides[1])
		c.loads[old.path] = c.add(callable{Role: loading, Name: old.path, Module: old.path, Class: -1})
	}
	others := slices.DeleteFunc(slices.Clone(tree.Paths()), func(name string) bool {
		_, isChanged := c.loads[name]
		return isChanged || !isSource(name) || source.IsTest(name) || tree.Size(name) > maxOtherSize
	})
	for _, name := range others[:min(len(others), maxOtherFiles)] {
		content, err := tree.Read(name)
		declares := func(word string) bool { return bytes.Contains(content, []byte(word)) }
		if err != nil || source.IsGenerated(name, content) || !slices.ContainsFunc(declaringWords, declares) {
			continue
		}
		if f, err := parseFile(name, content); err == nil {
			c.addFile(f, false)
		}
	}
	return c
}

var declaringWords = []string{"class ", ".prototype.", "interface ", "type ", "enum ", "@typedef"}

func isSource(name string) bool { return loaderOf(name) != 0 && !vendored.Has(name) }

func (c *catalog) add(one callable) int {
	one.Path, one.Parameters = append([]string{}, one.Path...), append([]parameter{}, one.Parameters...)
	c.Callables = append(c.Callables, one)
	return len(c.Callables) - 1
}

// addFile takes all of a changed file, and of any other only its classes and types.
func (c *catalog) addFile(f *file, changed bool) {
	declareTypes(f, c.Types)
	if !changed && len(f.classes) == 0 {
		return
	}
	c.files, c.Usages[f.path] = append(c.files, f), usagesIn(f)
	for _, u := range f.units {
		class := f.classOf(u)
		if !changed && u.role != constructor && class == nil || u.role == linkage || u.role == opaque {
			continue
		}
		one := callable{Role: u.role, Name: u.name(), Module: f.path, Root: u.root, Path: u.path, Public: u.public, Class: -1}
		if u.role == setup || len(u.names) > 1 && u.role == value {
			one.Role, one.Root, one.Path = value, "", nil
		}
		if changed && u.role == function {
			one.State = u.state()
		}
		if u.code != nil {
			one.Parameters = parametersOf(f, u.code, f.Before(u.node)+constructorComment(f, u))
			c.ofCode[u.code] = len(c.Callables)
		}
		if id, known := c.ofUnit[class]; known && u.role != function {
			one.Class = id
		}
		c.ofUnit[u] = c.add(one)
	}
	for name, class := range f.classes {
		if _, taken := c.Classes[name]; !taken {
			c.Classes[name] = c.ofUnit[class]
		}
	}
	for n := range f.Root.All() {
		if _, known := c.ofCode[n]; changed && !known && n.Is(syntax.Function) {
			c.ofCode[n] = c.add(callable{Role: closure, Module: f.path, Parameters: parametersOf(f, n, f.Before(n)), Class: -1})
		}
	}
}

// state lists the top-level variables through which a unit may leave something for another, or find it.
func (u *unit) state() (names []string) {
	for _, used := range withMentioned([]*unit{u}) {
		if used.role == value && !used.mentions["require"] && used.mentionsAny([]string{"let", "var", "new", "[", "{"}) {
			names = append(names, used.names...)
		}
	}
	return names
}

func (c *catalog) notePrivate(f *file) {
	for n := range f.Root.All() {
		if n.Has(syntax.Private) && n.Is(syntax.Parameter) {
			c.Private[n.Kids[0].Text] = true
		} else if n.Has(syntax.Private) {
			c.Private[n.Text] = true
		}
	}
}

func constructorComment(f *file, u *unit) string {
	for n := range u.node.All() {
		if u.role == constructor && n.Is(syntax.Member) && n.Last() == u.code {
			return f.Before(n)
		}
	}
	return ""
}
