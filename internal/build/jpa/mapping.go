package jpa

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/jpa/ddl"
	"github.com/pawl/pawl/internal/build/jpa/java"
	"github.com/pawl/pawl/internal/text"
)

// baseColumns are what a base class is taken to map when its source is not in the project.
var baseColumns = []string{"id", "public_id", "created_at", "updated_at", "version", "is_active"}

// A mapping ties one field to one column.
type mapping struct {
	owner  *sourceType
	field  java.Variable
	column string
	// given holds the arguments of the field's @Column or @JoinColumn.
	given         map[string]string
	isAssociation bool
}

func (m mapping) writes() bool {
	return !m.field.Has("MapsId") && (m.given["insertable"] != "false" || m.given["updatable"] != "false")
}

// entityMappings is what an entity maps, itself and through the classes that it extends or embeds.
type entityMappings struct {
	mappings []mapping
	// assumed are the columns left to classes whose source is not in the project.
	assumed []string
	visited []*sourceType
}

func (in *inspection) checkMapping() {
	entity := in.lookUp(in.Entity)
	if entity == nil {
		for _, declared := range in.changed {
			if path.Base(declared.path) == in.Entity+".java" {
				in.report(declared.path, declared.Line, "the file declares no class %s", in.Entity)
			}
		}
		return
	}
	var found entityMappings
	in.collect(&found, entity, nil)
	if !slices.ContainsFunc(found.visited, func(declared *sourceType) bool { return declared.isChanged }) {
		return
	}
	in.checkTableName(entity)
	mapped, writers := map[*ddl.Column]bool{}, map[*ddl.Column]string{}
	for _, m := range found.mappings {
		column := in.checkColumn(m)
		mapped[column] = true
		if other := writers[column]; column != nil && m.writes() && other != "" && other != m.field.Name {
			in.report(m.owner.path, m.field.Line, "%s and %s both write the column %s: give one insertable = false, updatable = false",
				other, m.field.Name, column.Name)
		} else if m.writes() {
			writers[column] = m.field.Name
		}
	}
	for _, column := range in.Table.Columns {
		if !mapped[column] && !slices.Contains(found.assumed, column.Name) && !in.isLeftToTheDatabase(column) {
			in.report(entity.path, entity.Line, "no field maps the column %s (%s) of %s", column.Name, column.Type, in.Table.Name)
		}
	}
}

func (in *inspection) isLeftToTheDatabase(column *ddl.Column) bool {
	return column.Computed || column.Type.Name == "tsvector" || column.Name == in.TenantColumn && column.Default != ""
}

func (in *inspection) checkTableName(entity *sourceType) {
	if !entity.Has("Entity") {
		in.report(entity.path, entity.Line, "%s lacks @Entity", entity.Name)
	}
	table, _ := entity.Annotation("Table")
	got := ddl.Name{Schema: entity.identifier(table.Arguments["schema"]), Table: entity.identifier(table.Arguments["name"])}
	if schema, name, ok := strings.Cut(got.Table, "."); ok {
		got = ddl.Name{Schema: schema, Table: name}
	}
	want := in.Table.Name
	if want.InDefaultSchema() {
		got.Schema = cmp.Or(got.Schema, want.Schema)
	}
	if got.Table = cmp.Or(got.Table, snake(entity.Name)); !strings.EqualFold(got.String(), want.String()) {
		in.report(entity.path, entity.Line, "%s must map its table with @Table(schema = %q, name = %q)", entity.Name, want.Schema, want.Table)
	}
}

// checkColumn returns the column that a field maps, or nil if the table has none of that name.
func (in *inspection) checkColumn(m mapping) *ddl.Column {
	var names []string
	for _, column := range in.Table.Columns {
		if strings.EqualFold(column.Name, m.column) || column.Name == snake(m.column) {
			if fault := in.typeFault(m, column); fault != "" && m.owner.isChanged {
				in.report(m.owner.path, m.field.Line, "%s does not fit the column %s (%s): %s", m.field.Name, column.Name, column.Type, fault)
			}
			return column
		}
		names = append(names, column.Name)
	}
	in.report(m.owner.path, m.field.Line, "%s maps the column %s, which %s does not have: %s",
		m.field.Name, m.column, in.Table.Name, text.Suggest(m.column, names))
	return nil
}

// collect gathers the mappings of a class. overrides holds the @Column that replaces a field's own.
func (in *inspection) collect(found *entityMappings, declared *sourceType, overrides map[string]map[string]string) {
	const maxClasses = 64 // Ends a cycle, which the compiler will report.
	if found.visited = append(found.visited, declared); len(found.visited) > maxClasses {
		return
	}
	if parent := in.lookUp(declared.Extends); parent != nil && parent.Has("MappedSuperclass", "Entity") {
		in.collect(found, parent, withOverrides(overrides, declared.Annotations))
	} else if parent == nil && declared.Extends != "" {
		found.assumed = append(found.assumed, baseColumns...)
		if strings.Contains(declared.Extends, "Tenant") {
			found.assumed = append(found.assumed, in.TenantColumn)
		}
	}
	for _, field := range persistentFields(declared) {
		if embedded := in.lookUp(field.Type); embedded != nil && embedded.Has("Embeddable") {
			in.collect(found, embedded, withOverrides(nil, field.Annotations))
		} else {
			found.mappings = append(found.mappings, mappingsOf(declared, field, overrides[field.Name])...)
		}
	}
}

func withOverrides(outer map[string]map[string]string, annotations []java.Annotation) map[string]map[string]string {
	overrides := map[string]map[string]string{}
	for _, override := range repeated(annotations, "AttributeOverride") {
		if len(override.Nested) > 0 {
			overrides[override.Arguments["name"]] = override.Nested[0].Arguments
		}
	}
	for name, column := range outer {
		overrides[name] = column
	}
	return overrides
}

// repeated returns the annotations of a name, whether they stand alone or inside their plural.
func repeated(annotations []java.Annotation, name string) []java.Annotation {
	var found []java.Annotation
	for _, annotation := range annotations {
		switch annotation.Name {
		case name:
			found = append(found, annotation)
		case name + "s":
			found = append(found, annotation.Nested...)
		}
	}
	return found
}

func mappingsOf(owner *sourceType, field java.Variable, override map[string]string) []mapping {
	toOne, isAssociation := field.Annotation("ManyToOne", "OneToOne")
	if toOne.Arguments["mappedBy"] != "" || field.Has("OneToMany", "ManyToMany", "ElementCollection", "JoinTable", "Formula") {
		return nil
	}
	annotation, implicit := "Column", snake(field.Name)
	if isAssociation {
		annotation, implicit = "JoinColumn", implicit+"_id"
	}
	columns := repeated(field.Annotations, annotation)
	if override != nil || len(columns) == 0 && !field.Has("MapsId") {
		columns = []java.Annotation{{Arguments: override}}
	}
	var mappings []mapping
	for _, column := range columns {
		name := cmp.Or(owner.identifier(column.Arguments["name"]), implicit)
		mappings = append(mappings, mapping{owner: owner, field: field, column: name, given: column.Arguments, isAssociation: isAssociation})
	}
	return mappings
}

// persistentFields returns the fields that JPA stores, each with the annotations of its getter too.
func persistentFields(declared *sourceType) []java.Variable {
	var fields []java.Variable
	for _, field := range declared.Fields {
		for _, method := range declared.Methods {
			if method.Name == "get"+pascal(field.Name) || method.Name == "is"+pascal(field.Name) {
				field.Annotations = slices.Concat(field.Annotations, method.Annotations)
			}
		}
		if !field.Has("static", "transient", "Transient") {
			fields = append(fields, field)
		}
	}
	return fields
}

// identifier returns the SQL name in an annotation's argument, which may be quoted or a constant of the class.
func (t *sourceType) identifier(written string) string {
	for _, field := range t.Fields {
		if field.Has("static") && field.Value != "" && (written == field.Name || written == t.Name+"."+field.Name) {
			written = field.Value
		}
	}
	return strings.NewReplacer(`"`, "", "`", "").Replace(written)
}
