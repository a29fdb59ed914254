// Package java reads the declarations of a Java file: types, fields, methods and their annotations.
// It skips bodies and never fails, as judging syntax is the compiler's job.
package java

import (
	"slices"
	"strings"
)

// A Declaration is what types, fields, methods and parameters have in common.
type Declaration struct {
	Name        string
	Line        int
	Annotations []Annotation
	Modifiers   []string
}

// A Type is a class, interface, enum or record. A record's components are its fields.
type Type struct {
	Declaration
	Kind string
	// Extends is the simple name of the superclass, or of the first parent interface.
	Extends string
	Fields  []Variable
	Methods []Method
}

// A Variable is a field or a parameter.
type Variable struct {
	Declaration
	// Type is a simple name without type arguments, such as List or byte[].
	Type string
	// Value is a field's initializer, if that is a string.
	Value string
}

// A Method is a method or a constructor.
type Method struct {
	Declaration
	Parameters []Variable
}

// An Annotation has a simple name. Its arguments are strings without their quotes, or else as written.
type Annotation struct {
	Name      string
	Arguments map[string]string
	// Nested holds the annotations among its arguments.
	Nested []Annotation
}

// Annotation returns the first annotation that has one of these names.
func (d Declaration) Annotation(names ...string) (Annotation, bool) {
	for _, annotation := range d.Annotations {
		if slices.Contains(names, annotation.Name) {
			return annotation, true
		}
	}
	return Annotation{}, false
}

// Has reports whether the declaration has one of these annotations or modifiers.
func (d Declaration) Has(names ...string) bool {
	_, annotated := d.Annotation(names...)
	return annotated || slices.ContainsFunc(d.Modifiers, func(modifier string) bool { return slices.Contains(names, modifier) })
}

// Simple returns a name without what qualifies it.
func Simple(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// A File is the declarations of one source file, nested types among them.
type File struct {
	Package string
	Types   []Type
}

// Parse reads a source file.
func Parse(source string) File {
	p := parser{tokens: lex(source)}
	p.members(&Type{}, 0)
	return p.file
}
