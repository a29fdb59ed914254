package ddl

import "slices"

func (s *Schema) alterTable(c *cursor) error {
	c.accept("if", "exists")
	table := s.table(c)
	if table == nil {
		return nil // pg_dump alters views and sequences by this statement too.
	}
	c.accept("*")
	for _, action := range c.list() {
		if err := s.alter(table, &action); err != nil {
			return err
		}
	}
	return nil
}

func (s *Schema) alter(table *Table, c *cursor) error {
	switch {
	case c.accept("add"):
		c.accept("column")
		c.accept("if", "not", "exists")
		return s.add(table, c)
	case c.accept("drop", "constraint"):
		c.accept("if", "exists")
		table.dropKey(c.next().text)
	case c.accept("drop"):
		c.accept("column")
		c.accept("if", "exists")
		table.dropColumn(c.next().text)
	case c.accept("rename", "to"):
		s.move(table, Name{Schema: table.Name.Schema, Table: c.next().text})
	case c.accept("set", "schema"):
		s.move(table, Name{Schema: c.next().text, Table: table.Name.Table})
	case c.accept("rename", "constraint"):
	case c.accept("rename"):
		c.accept("column")
		from, _, to := c.next(), c.next(), c.next()
		table.renameColumn(from.text, to.text)
	case c.accept("alter"):
		c.accept("column")
		if column := table.Column(c.next().text); column != nil {
			s.alterColumn(column, c)
		}
	case c.accept("enable", "row", "level", "security"):
		table.RowSecurity = true
	case c.accept("disable", "row", "level", "security"):
		table.RowSecurity = false
	}
	return nil
}

func (s *Schema) alterColumn(column *Column, c *cursor) {
	switch {
	case c.accept("type"), c.accept("set", "data", "type"):
		column.Type = s.columnType(c)
	case c.accept("set", "not", "null"):
		column.NotNull = true
	case c.accept("drop", "not", "null"):
		column.NotNull = false
	case c.accept("set", "default"):
		column.setDefault(*c)
	case c.accept("drop", "default"), c.accept("drop", "identity"):
		column.Default, column.Identity = "", false
	case c.accept("add", "generated"):
		column.setGenerated(c)
	}
}

func (s *Schema) move(table *Table, to Name) {
	for _, other := range s.Tables {
		for i, key := range other.Keys {
			if key.References == table.Name {
				other.Keys[i].References = to
			}
		}
	}
	table.Name = to
}

func (t *Table) dropColumn(name string) {
	t.Columns = slices.DeleteFunc(t.Columns, func(column *Column) bool { return column.Name == name })
	t.Keys = slices.DeleteFunc(t.Keys, func(key Key) bool { return slices.Contains(key.Columns, name) })
	t.PolicyColumns = slices.DeleteFunc(t.PolicyColumns, func(column string) bool { return column == name })
}

func (t *Table) renameColumn(from, to string) {
	if column := t.Column(from); column != nil {
		column.Name = to
	}
	rename := func(names []string) {
		if i := slices.Index(names, from); i >= 0 {
			names[i] = to
		}
	}
	rename(t.PolicyColumns)
	for _, key := range t.Keys {
		rename(key.Columns)
	}
}
