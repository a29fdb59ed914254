package ddl

import (
	"fmt"
	"slices"
	"strings"
)

func (s *Schema) create(c *cursor) error {
	c.accept("unlogged")
	switch {
	case c.accept("table"):
		return s.createTable(c)
	case c.accept("domain"):
		s.createType(c, true)
	case c.accept("type"):
		s.createType(c, false)
	case c.accept("unique", "index"):
		s.createUniqueIndex(c)
	case c.accept("policy"):
		s.createPolicy(c)
	}
	return nil
}

func (s *Schema) createTable(c *cursor) error {
	c.accept("if", "not", "exists")
	table := &Table{Name: s.name(c)}
	if s.find(table.Name) != nil || !c.at("(") {
		return nil // A partition, or the result of a query, lists no columns of its own.
	}
	elements, closed := c.group()
	if !closed {
		return fmt.Errorf("the column list of %s is never closed", table.Name)
	}
	if c.accept("inherits") {
		parents, _ := c.group()
		for _, parent := range parents.list() {
			table.copyColumns(s.table(&parent))
		}
	}
	for _, element := range elements.list() {
		if err := s.add(table, &element); err != nil {
			return err
		}
	}
	s.Tables = append(s.Tables, table)
	return nil
}

func (t *Table) copyColumns(from *Table) {
	if from == nil {
		return
	}
	for _, column := range from.Columns {
		t.addColumn(new(*column))
	}
}

func (t *Table) addColumn(column *Column) {
	if t.Column(column.Name) == nil {
		t.Columns = append(t.Columns, column)
	}
}

// add reads a column or a constraint.
func (s *Schema) add(table *Table, c *cursor) error {
	switch {
	case c.accept("like"):
		table.copyColumns(s.table(c))
	case c.at("constraint", "primary", "unique", "foreign", "check"):
		s.readKey(table, c, nil)
	case c.accept("exclude", "using"), c.accept("exclude", "("):
	default:
		return s.readColumn(table, c)
	}
	return nil
}

// clauses are the words that end one part of a column's definition by starting the next.
var clauses = []string{"not", "null", "default", "generated", "collate", "constraint", "primary", "unique", "references", "check"}

func (s *Schema) readColumn(table *Table, c *cursor) error {
	column := &Column{Name: c.next().text}
	if c.done() {
		return fmt.Errorf("the column %s of %s has no type", column.Name, table.Name)
	}
	column.Type = s.columnType(c)
	if base, ok := serials[column.Type.Name]; ok {
		column.Type.Name, column.Identity, column.NotNull = base, true, true
	}
	table.addColumn(column)
	for !c.done() {
		switch {
		case c.accept("not", "null"):
			column.NotNull = true
		case c.accept("default"):
			column.setDefault(c.until(clauses...))
		case c.accept("generated"):
			column.setGenerated(c)
		case c.at("constraint", "primary", "unique", "references", "check"):
			s.readKey(table, c, []string{column.Name})
		case c.accept("set", "default"): // What a foreign key does on a delete.
		default:
			c.next()
		}
	}
	return nil
}

func (column *Column) setDefault(value cursor) {
	if column.Default = value.expression(); strings.HasPrefix(column.Default, "nextval(") {
		column.Default, column.Identity = "", true
	}
}

func (column *Column) setGenerated(c *cursor) {
	c.until("as")
	if c.accept("as", "identity") {
		column.Identity, column.NotNull = true, true
	} else {
		column.Computed = c.accept("as")
	}
	c.group()
}

// readKey reads a constraint. One that stands in a column's definition is on that column.
func (s *Schema) readKey(table *Table, c *cursor, column []string) {
	key := Key{Columns: column}
	if c.accept("constraint") {
		key.name = c.next().text
	}
	suffix := "key"
	switch {
	case c.accept("primary", "key"):
		key.Kind = Primary
	case c.accept("unique"):
		key.Kind = Unique
		c.accept("nulls", "not", "distinct")
	case c.accept("foreign", "key"), c.at("references"):
		key.Kind, suffix = Foreign, "fkey"
	case c.accept("check"):
		condition, _ := c.group()
		key.Kind, key.Condition, suffix = Check, withoutOuterParentheses(condition), "check"
	default:
		return
	}
	if c.at("(") {
		key.Columns = c.names()
	}
	if key.Kind == Foreign && c.accept("references") {
		key.References = s.name(c)
		c.group()
	}
	if key.name == "" && key.Kind == Primary {
		key.name = table.Name.Table + "_pkey"
	} else if key.name == "" {
		key.name = strings.Join(slices.Concat([]string{table.Name.Table}, key.Columns, []string{suffix}), "_")
	}
	table.addKey(key)
}

func withoutOuterParentheses(c cursor) string {
	for {
		rest := c
		inside, ok := rest.group()
		if !ok || !rest.done() {
			return c.expression()
		}
		c = inside
	}
}

func (t *Table) addKey(key Key) {
	t.Keys = append(t.Keys, key)
	for _, column := range t.Columns {
		column.NotNull = column.NotNull || key.Kind == Primary && slices.Contains(key.Columns, column.Name)
	}
}

func (t *Table) dropKey(name string) {
	t.Keys = slices.DeleteFunc(t.Keys, func(key Key) bool { return key.name == name })
}

func (s *Schema) createUniqueIndex(c *cursor) {
	key := Key{Kind: Unique}
	if heading := c.until("on"); !heading.done() {
		key.name = heading.tokens[len(heading.tokens)-1].text
	}
	c.next()
	if table := s.table(c); table != nil {
		c.until("(")
		key.Columns = c.names()
		c.until("where")
		c.next()
		key.Condition = withoutOuterParentheses(*c)
		table.addKey(key)
	}
}

func (s *Schema) createPolicy(c *cursor) {
	c.until("on")
	c.next()
	table := s.table(c)
	for table != nil && !c.done() {
		next := c.next()
		if next.kind != literal && table.Column(next.text) != nil && !slices.Contains(table.PolicyColumns, next.text) {
			table.PolicyColumns = append(table.PolicyColumns, next.text)
		}
	}
}
