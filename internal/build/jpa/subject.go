// Package jpa knows multi-tenant JPA code: which table an entity is for, how that table keeps its
// tenants apart, and what can be checked of the code without running it.
package jpa

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/jpa/ddl"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

// Files is a read-only view of a project.
type Files interface {
	Paths() []string
	Read(path string) ([]byte, error)
}

// A Tenancy is how a table stands to tenants.
type Tenancy string

// The classes of table.
const (
	TenantScoped Tenancy = "tenant-scoped"
	Global       Tenancy = "global"
	TenantItself Tenancy = "tenant"
)

// A Subject is the entity to be built, and its table.
type Subject struct {
	Entity  string     `json:"entity"`
	Table   *ddl.Table `json:"table"`
	Tenancy Tenancy    `json:"tenancy"`
	// TenantColumn is what the schema calls it, even if this table has none.
	TenantColumn string `json:"tenant_column"`
	// Related are the tables that its foreign keys refer to.
	Related []*ddl.Table `json:"-"`
}

// NewSubject finds an entity's table in a schema. Of entity and table, one may be empty, as may tenantColumn.
func NewSubject(schema *ddl.Schema, entity, table, tenantColumn string) (*Subject, error) {
	found, err := findTable(schema, entity, table)
	if err != nil {
		return nil, err
	}
	if tenantColumn != "" && !anyTableHas(schema, tenantColumn) {
		return nil, failure.Usage("no table has the tenant column %q", tenantColumn).Try("check --tenant-column")
	}
	s := &Subject{Entity: cmp.Or(entity, entityName(found.Name.Table)), Table: found}
	s.TenantColumn = cmp.Or(tenantColumn, guessTenantColumn(schema, found))
	s.Tenancy = s.classify(schema)
	for _, other := range schema.Tables {
		if other != found && slices.ContainsFunc(found.Keys, func(key ddl.Key) bool { return key.References == other.Name }) {
			s.Related = append(s.Related, other)
		}
	}
	return s, nil
}

func findTable(schema *ddl.Schema, entity, given string) (*ddl.Table, error) {
	wanted := strings.ReplaceAll(given, `"`, "")
	matches, all := map[string]*ddl.Table{}, []string{}
	for _, table := range schema.Tables {
		name := table.Name.String()
		all = append(all, name)
		if strings.EqualFold(wanted, name) || strings.EqualFold(wanted, table.Name.Table) || wanted == "" && isTableFor(table.Name.Table, entity) {
			matches[name] = table
		}
	}
	names := slices.Sorted(maps.Keys(matches))
	switch {
	case len(names) == 1:
		return matches[names[0]], nil
	case len(names) > 1:
		return nil, failure.Usage("%q could mean %s", cmp.Or(given, entity), strings.Join(names, " or ")).Try("choose with --table SCHEMA.NAME")
	case given == "":
		return nil, failure.Usage("the schema has no table that is named after %s", entity).
			Try("choose with --table from %s", text.Clip(strings.Join(all, ", "), 400))
	}
	return nil, failure.Usage("the schema has no table %q", given).Try("%s", text.Clip(text.Suggest(given, all), 400))
}

var usualTenantColumns = []string{"tenant_id", "client_id"}

// guessTenantColumn trusts the table's own policy first, then the usual names, then other tables' policies.
func guessTenantColumn(schema *ddl.Schema, subject *ddl.Table) string {
	if column := policyColumn(subject); column != "" {
		return column
	}
	for _, usual := range usualTenantColumns {
		if anyTableHas(schema, usual) {
			return usual
		}
	}
	for _, table := range schema.Tables {
		if column := policyColumn(table); column != "" {
			return column
		}
	}
	return usualTenantColumns[0]
}

func policyColumn(table *ddl.Table) string {
	var keys []string
	for _, column := range table.PolicyColumns {
		if slices.Contains(usualTenantColumns, column) {
			return column
		}
		if _, refers := table.Referenced(column); refers || strings.HasSuffix(column, "_id") && column != "public_id" {
			keys = append(keys, column)
		}
	}
	if len(keys) != 1 || table.Column(usualTenantColumns[0]) != nil {
		return ""
	}
	return keys[0]
}

func anyTableHas(schema *ddl.Schema, column string) bool {
	return slices.ContainsFunc(schema.Tables, func(table *ddl.Table) bool { return table.Column(column) != nil })
}

func (s *Subject) classify(schema *ddl.Schema) Tenancy {
	isReferredTo := slices.ContainsFunc(schema.Tables, func(table *ddl.Table) bool {
		target, ok := table.Referenced(s.TenantColumn)
		return ok && target == s.Table.Name
	})
	switch {
	case isReferredTo, isTableFor(s.Table.Name.Table, strings.TrimSuffix(s.TenantColumn, "_id")):
		return TenantItself
	case s.Table.Column(s.TenantColumn) != nil:
		return TenantScoped
	}
	return Global
}
