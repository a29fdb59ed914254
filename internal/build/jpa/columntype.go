package jpa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/build/jpa/ddl"
)

// javaTypes lists what can hold a column's values without loss, the usual choice first.
var javaTypes = map[string][]string{
	"bigint":           {"Long", "long"},
	"integer":          {"Integer", "int"},
	"smallint":         {"Short", "short", "Integer", "int"},
	"numeric":          {"BigDecimal"},
	"real":             {"Float", "float", "Double", "double"},
	"double precision": {"Double", "double"},
	"boolean":          {"Boolean", "boolean"},
	"text":             {"String"},
	"citext":           {"String"},
	"varchar":          {"String"},
	"char":             {"String", "Character", "char"},
	"uuid":             {"UUID"},
	"date":             {"LocalDate"},
	"time":             {"LocalTime"},
	"timetz":           {"OffsetTime"},
	"timestamp":        {"OffsetDateTime", "Instant", "ZonedDateTime", "LocalDateTime"},
	"timestamptz":      {"OffsetDateTime", "Instant", "ZonedDateTime"},
	"bytea":            {"byte[]", "Byte[]"},
}

// textValues are the JDK's own types that Hibernate stores as text.
var textValues = []string{"Currency", "Locale", "URL", "ZoneId", "TimeZone"}

// typeFault says why a field cannot hold a column's values, if it cannot. Types that it does not know pass.
func (in *inspection) typeFault(m mapping, column *ddl.Column) string {
	field, sql := m.field, column.Type
	fitting, isKnown := javaTypes[sql.Name]
	switch {
	case m.isAssociation, field.Has("Convert", "Type", "JdbcTypeCode", "JdbcType"):
		return ""
	case sql.Array:
		if !strings.HasSuffix(field.Type, "[]") && !slices.Contains([]string{"List", "Set", "Collection"}, field.Type) {
			return "it is " + field.Type + ", not an array or a List"
		}
	case sql.Name == "json" || sql.Name == "jsonb":
		if m.given["columnDefinition"] == "" {
			return "map it with @JdbcTypeCode(SqlTypes.JSON)"
		}
	case isKnown && !slices.Contains(fitting, field.Type) && !in.isStoredAs(m, fitting[0]):
		return fmt.Sprintf("it is %s, and should be %s", field.Type, fitting[0])
	}
	return sizeFault(m.given, sql)
}

// isStoredAs reports whether a type that is no plain value, such as an enum, is stored as the plain one.
func (in *inspection) isStoredAs(m mapping, plain string) bool {
	if enumerated, ok := m.field.Annotation("Enumerated"); ok {
		return strings.HasSuffix(enumerated.Arguments["value"], "STRING") == (plain == "String")
	}
	if plain == "String" && slices.Contains(textValues, m.field.Type) {
		return true
	}
	// A converter may apply itself to a type of the project's own.
	return in.lookUp(m.field.Type) != nil && in.lookUp(m.field.Type+"Converter") != nil
}

func sizeFault(given map[string]string, sql ddl.Type) string {
	arguments := map[string][]string{"varchar": {"length"}, "char": {"length"}, "numeric": {"precision", "scale"}}[sql.Name]
	for i, argument := range arguments[:min(len(arguments), len(sql.Size))] {
		if size, err := strconv.Atoi(given[argument]); err == nil && size != sql.Size[i] {
			return fmt.Sprintf("its %s is %d, and should be %d", argument, size, sql.Size[i])
		}
	}
	return ""
}
