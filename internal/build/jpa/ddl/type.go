package ddl

import (
	"strconv"
	"strings"
)

// A Type is a column's type under its shortest usual name, such as varchar or timestamptz.
type Type struct {
	Name string `json:"name"`
	// Size is the length, or the precision and scale.
	Size  []int `json:"size,omitempty"`
	Array bool  `json:"array,omitempty"`
	// Labels are the values of an enum.
	Labels []string `json:"labels,omitempty"`
}

func (t Type) String() string {
	written := t.Name
	if len(t.Size) > 0 {
		sizes := make([]string, len(t.Size))
		for i, size := range t.Size {
			sizes[i] = strconv.Itoa(size)
		}
		written += "(" + strings.Join(sizes, ",") + ")"
	}
	if t.Array {
		written += "[]"
	}
	return written
}

var (
	synonyms = map[string]string{
		"int": "integer", "int4": "integer", "int2": "smallint", "int8": "bigint", "bool": "boolean", "decimal": "numeric",
		"float4": "real", "float": "double precision", "float8": "double precision", "character": "char", "bpchar": "char",
		"character varying": "varchar", "char varying": "varchar", "bit varying": "varbit",
	}
	serials = map[string]string{
		"serial": "integer", "serial4": "integer", "bigserial": "bigint", "serial8": "bigint",
		"smallserial": "smallint", "serial2": "smallint",
	}
)

func readType(c *cursor) Type {
	t := Type{Name: c.next().text}
	for c.accept(".") {
		t.Name = c.next().text
	}
	if c.at("varying", "precision") {
		t.Name += " " + c.next().text
	}
	sizes, _ := c.group()
	for _, item := range sizes.list() {
		if size, err := strconv.Atoi(item.next().text); err == nil {
			t.Size = append(t.Size, size)
		}
	}
	if c.accept("with", "time", "zone") {
		t.Name += "tz"
	}
	c.accept("without", "time", "zone")
	t.Array = c.accept("array")
	for c.accept("[") {
		c.until("]")
		t.Array = c.accept("]")
	}
	if usual, ok := synonyms[t.Name]; ok {
		t.Name = usual
	}
	if t.Name == "numeric" && len(t.Size) == 1 {
		t.Size = append(t.Size, 0)
	}
	return t
}

// columnType is readType with the script's own domains and enums resolved.
func (s *Schema) columnType(c *cursor) Type {
	written := readType(c)
	declared, ok := s.types[written.Name]
	if !ok {
		return written
	}
	declared.Array = declared.Array || written.Array
	return declared
}

// createType reads a domain or an enum.
func (s *Schema) createType(c *cursor, domain bool) {
	declared := Type{Name: s.name(c).Table}
	name := declared.Name
	c.accept("as")
	if domain {
		declared = s.columnType(c)
	} else if c.accept("enum") {
		declared.Labels = c.names()
	}
	if s.types == nil {
		s.types = map[string]Type{}
	}
	s.types[name] = declared
}
