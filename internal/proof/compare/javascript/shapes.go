package javascript

import (
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
)

// A shape is a type, as the runtime reads it. See Shape in runtime/types.d.ts.
type shape struct {
	Kind    string      `json:"kind"`
	Name    string      `json:"name,omitempty"`
	Of      []*shape    `json:"of,omitempty"`
	Members []parameter `json:"members,omitempty"`
	Value   any         `json:"value,omitempty"`
}

// A parameter is one of a function, or a member of an object.
type parameter struct {
	Name     string `json:"name"`
	Shape    *shape `json:"shape"`
	Optional bool   `json:"optional,omitempty"`
	Rest     bool   `json:"rest,omitempty"`
	// Declared says that the shape is the programmer's, and no guess.
	Declared bool `json:"declared,omitempty"`
}

func named(name string, of ...*shape) *shape { return &shape{Kind: "name", Name: name, Of: of} }

// usedAs stands for whatever the file does with values of this name.
func usedAs(name string) *shape { return &shape{Kind: "usage", Name: name} }

var shapeKinds = map[syntax.Kind]string{
	syntax.TypeName: "name", syntax.TypeUnion: "union", syntax.TypeBoth: "both", syntax.TypeTuple: "tuple", syntax.TypeFunction: "function",
}

func shapeOf(n *syntax.Node) *shape {
	switch {
	case n == nil:
		return named("")
	case n.Is(syntax.TypeLiteral):
		return literalShape(n.Kids[0])
	case n.Is(syntax.TypeObject):
		s := &shape{Kind: "object"}
		for _, m := range n.Kids {
			s.Members = append(s.Members, parameter{Name: m.Text, Shape: shapeOf(m.Type), Optional: m.Has(syntax.Optional), Declared: true})
		}
		return s
	}
	s := &shape{Kind: shapeKinds[n.Kind], Name: n.Text}
	for _, kid := range n.Kids {
		s.Of = append(s.Of, shapeOf(kid))
	}
	return s
}

func literalShape(n *syntax.Node) *shape {
	if number, ok := numberOf(n.Text); ok && n.Is(syntax.Number) {
		return &shape{Kind: "literal", Value: number}
	}
	return &shape{Kind: "literal", Value: unescape(n.Text)}
}

var (
	parameterTag = regexp.MustCompile(`@(?:param|prop|property)\s+\{(.*?)\}\s+(\[?)([\w$.]+)`)
	typedefTag   = regexp.MustCompile(`@typedef\s+\{(.*)\}\s+(\w+)((?s:.*?))\*/`)
)

func declareTypes(f *file, types map[string]*shape) {
	declare := func(name string, s *shape) {
		if types[name] == nil {
			types[name] = s
		}
	}
	for n := range f.Root.All() {
		switch n.Kind {
		case syntax.Alias:
			declare(n.Text, shapeOf(n.Type))
		case syntax.Enum:
			declare(n.Text, enumShape(n))
		}
	}
	for _, tag := range typedefTag.FindAllStringSubmatch(f.Text, -1) {
		if members := documented(tag[3]); len(members) > 0 {
			declare(tag[2], &shape{Kind: "object", Members: members})
		} else {
			declare(tag[2], shapeOf(syntax.ParseType(tag[1])))
		}
	}
}

func enumShape(enum *syntax.Node) *shape {
	s, next := &shape{Kind: "union"}, 0.0
	for _, member := range enum.Kids {
		option := &shape{Kind: "literal", Value: next}
		if given := member.Last(); given.Is(syntax.String) || given.Is(syntax.Number) {
			option = literalShape(given)
		}
		if number, ok := option.Value.(float64); ok {
			next = number + 1
		}
		s.Of = append(s.Of, option)
	}
	return s
}

// documented reads the parameters or properties in a JSDoc comment.
func documented(comment string) (parameters []parameter) {
	for _, tag := range parameterTag.FindAllStringSubmatch(comment, -1) {
		text, optional := strings.CutSuffix(strings.TrimPrefix(tag[1], "..."), "=")
		text, nullable := strings.CutPrefix(text, "?")
		s := shapeOf(syntax.ParseType(text))
		if nullable {
			s = &shape{Kind: "union", Of: []*shape{s, named("null")}}
		}
		parameters = append(parameters, parameter{Name: tag[3], Shape: s, Optional: optional || tag[2] != "", Declared: true})
	}
	return parameters
}

func parametersOf(f *file, code *syntax.Node, comment string) (parameters []parameter) {
	tags := documented(comment)
	for _, n := range code.Parameters() {
		p := parameter{Shape: patternShape(n.Kids[0]), Optional: n.Has(syntax.Optional) || n.Kids[1] != nil, Rest: n.Has(syntax.Rest)}
		if n.Kids[0].Is(syntax.Name) {
			p.Name = f.Source(n.Kids[0])
		}
		for _, tag := range tags {
			if tag.Name == p.Name {
				p.Shape, p.Declared, p.Optional = tag.Shape, true, p.Optional || tag.Optional
				if p.Rest && tag.Shape.Name != "Array" {
					p.Shape = named("Array", tag.Shape)
				}
			}
		}
		if n.Type != nil {
			p.Shape, p.Declared = shapeOf(n.Type), true
		}
		parameters = append(parameters, p)
	}
	return parameters
}

// patternShape is what a binding pattern can take apart.
func patternShape(n *syntax.Node) *shape {
	switch {
	case n.Is(syntax.Name):
		return usedAs(n.Text)
	case n.Is(syntax.Assign), n.Is(syntax.Spread), n.Is(syntax.Parameter), n.Is(syntax.Declarator), n.Is(syntax.Variables):
		return patternShape(n.Kids[0])
	case n.Is(syntax.Array):
		s := &shape{Kind: "tuple"}
		for _, kid := range n.Kids {
			s.Of = append(s.Of, patternShape(kid))
		}
		return s
	case n.Is(syntax.Object):
		s := &shape{Kind: "object"}
		for _, m := range n.Kids {
			if m.Is(syntax.Member) && m.Text != "" {
				s.Members = append(s.Members, parameter{Name: m.Text, Shape: patternShape(m.Last()), Optional: m.Last().Is(syntax.Assign)})
			}
		}
		return s
	}
	return named("")
}
