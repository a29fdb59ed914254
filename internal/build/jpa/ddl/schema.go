// Package ddl reads the tables that a PostgreSQL script leaves behind, whether a person, pg_dump or a
// migration tool wrote it. Statements that shape no table are skipped.
package ddl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const defaultSchema = "public"

// A Name is a table's name with its schema.
type Name struct {
	Schema string `json:"schema"`
	Table  string `json:"table"`
}

func (n Name) String() string { return n.Schema + "." + n.Table }

// InDefaultSchema reports whether the table can be found without naming its schema.
func (n Name) InDefaultSchema() bool { return n.Schema == defaultSchema }

// A Table is a table as the script leaves it.
type Table struct {
	Name        Name      `json:"name"`
	Columns     []*Column `json:"columns"`
	Keys        []Key     `json:"keys,omitempty"`
	RowSecurity bool      `json:"row_security,omitempty"`
	// PolicyColumns are the columns that a row-level security policy mentions.
	PolicyColumns []string `json:"policy_columns,omitempty"`
}

// A Column is one column of a table.
type Column struct {
	Name    string `json:"name"`
	Type    Type   `json:"type"`
	NotNull bool   `json:"not_null,omitempty"`
	Default string `json:"default,omitempty"`
	// Identity marks a column that a sequence numbers, and Computed one that can never be written.
	Identity bool `json:"identity,omitempty"`
	Computed bool `json:"computed,omitempty"`
}

// A KeyKind is what a Key demands of its columns.
type KeyKind string

// The kinds of Key.
const (
	Primary KeyKind = "primary key"
	Unique  KeyKind = "unique"
	Foreign KeyKind = "foreign key"
	Check   KeyKind = "check"
)

// A Key is a constraint of a table, or a unique index.
type Key struct {
	Kind       KeyKind  `json:"kind"`
	Columns    []string `json:"columns,omitempty"`
	References Name     `json:"references,omitzero"`
	Condition  string   `json:"condition,omitempty"`
	name       string
}

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column {
	for _, column := range t.Columns {
		if column.Name == name {
			return column
		}
	}
	return nil
}

// Referenced returns the table that a column alone refers to, if it is a foreign key.
func (t *Table) Referenced(column string) (Name, bool) {
	for _, key := range t.Keys {
		if key.Kind == Foreign && slices.Equal(key.Columns, []string{column}) {
			return key.References, true
		}
	}
	return Name{}, false
}

// A Schema is the tables that the scripts read so far have made. The zero value holds none.
type Schema struct {
	Tables []*Table

	searchPath string
	// types holds the domains and enums, by their names without a schema.
	types map[string]Type
}

// rollback opens the part of a migration that undoes it, for goose, sql-migrate and dbmate.
var rollback = regexp.MustCompile(`(?im)^--\s*(?:\+goose\s+down|\+migrate\s+down|migrate:down)\b`)

// Read applies a script to the schema.
func (s *Schema) Read(script string) error {
	if at := rollback.FindStringIndex(script); at != nil {
		script = script[:at[0]]
	}
	s.searchPath = defaultSchema
	statements, err := split(script)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if err := s.apply(&statement); err != nil {
			return fmt.Errorf("line %d: %w", statement.line, err)
		}
	}
	return nil
}

func (s *Schema) apply(c *cursor) error {
	switch {
	case c.accept("create"):
		return s.create(c)
	case c.accept("alter", "table"):
		return s.alterTable(c)
	case c.accept("drop", "table"):
		c.accept("if", "exists")
		for _, item := range c.list() {
			dropped := s.table(&item)
			s.Tables = slices.DeleteFunc(s.Tables, func(t *Table) bool { return t == dropped })
		}
	case c.accept("drop", "index"):
		c.accept("concurrently")
		c.accept("if", "exists")
		index := s.name(c)
		for _, table := range s.Tables {
			table.dropKey(index.Table)
		}
	case c.accept("set"):
		s.setSearchPath(c)
	case c.accept("do"):
		return s.applyBlock(c)
	}
	return nil
}

func (s *Schema) setSearchPath(c *cursor) {
	c.acceptAny("local", "session")
	if !c.accept("search_path") || !c.acceptAny("to", "=") {
		return
	}
	s.searchPath = defaultSchema
	for _, item := range c.list() {
		first, _, _ := strings.Cut(item.next().text, ",")
		if first != "" && first != "$user" && first != "default" {
			s.searchPath = first
			return
		}
	}
}

// applyBlock applies the statements in a DO block, which migrations use to make a change only once.
func (s *Schema) applyBlock(c *cursor) error {
	body := slices.IndexFunc(c.tokens, func(t token) bool { return t.kind == literal })
	if body < 0 {
		return nil
	}
	statements, err := split(c.tokens[body].text)
	for _, statement := range statements {
		statement.until("alter", "create")
		if err == nil {
			err = s.apply(&statement)
		}
	}
	return err
}

// name reads a name that may be qualified.
func (s *Schema) name(c *cursor) Name {
	name := Name{Schema: s.searchPath, Table: c.next().text}
	for c.accept(".") {
		name = Name{Schema: name.Table, Table: c.next().text}
	}
	return name
}

// table reads a name and returns its table, or nil.
func (s *Schema) table(c *cursor) *Table {
	c.accept("only")
	return s.find(s.name(c))
}

func (s *Schema) find(name Name) *Table {
	for _, table := range s.Tables {
		if table.Name == name {
			return table
		}
	}
	return nil
}
