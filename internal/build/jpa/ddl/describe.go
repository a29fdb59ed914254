package ddl

import (
	"fmt"
	"slices"
	"strings"
)

// String writes the table as one statement, the same however the script came to it.
func (t *Table) String() string {
	var columns, keys []string
	for _, column := range t.Columns {
		columns = append(columns, column.definition())
	}
	for _, key := range t.Keys {
		keys = append(keys, key.definition())
	}
	slices.Sort(keys)
	elements := strings.Join(append(columns, slices.Compact(keys)...), ",\n    ")
	statement := fmt.Sprintf("CREATE TABLE %s (\n    %s\n);\n", t.Name, elements)
	if t.RowSecurity {
		statement += fmt.Sprintf("ALTER TABLE %s ENABLE ROW LEVEL SECURITY;\n", t.Name)
	}
	return statement
}

func (column *Column) definition() string {
	written := column.Name + " " + column.Type.String()
	if column.NotNull {
		written += " NOT NULL"
	}
	switch {
	case column.Identity:
		written += " /* numbered by the database */"
	case column.Computed:
		written += " /* computed, read-only */"
	case column.Default != "":
		written += " DEFAULT " + column.Default
	}
	if len(column.Type.Labels) > 0 {
		written += " /* enum: " + strings.Join(column.Type.Labels, ", ") + " */"
	}
	return written
}

func (key Key) definition() string {
	written := fmt.Sprintf("%s (%s)", strings.ToUpper(string(key.Kind)), strings.Join(key.Columns, ", "))
	switch {
	case key.Kind == Check:
		return "CHECK (" + key.Condition + ")"
	case key.Kind == Foreign:
		return written + " REFERENCES " + key.References.String()
	case key.Condition != "":
		return written + " WHERE " + key.Condition
	}
	return written
}
